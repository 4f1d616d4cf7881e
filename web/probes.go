package web

import (
	"context"
	"net/http"
	"regexp"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// mountProbes adds the routes for load balancers and Prometheus. They need no
// token, so they say nothing of any domain.
func mountProbes(e *echo.Echo, s *services, agents []prometheus.Collector) {
	e.GET("/healthz", func(c echo.Context) error { return c.String(http.StatusOK, "ok\n") })
	e.GET("/readyz", func(c echo.Context) error {
		if !s.ready(c.Request().Context()) {
			return c.String(http.StatusServiceUnavailable, "the server is stopping, or the database does not answer\n")
		}
		return c.String(http.StatusOK, "ok\n")
	})

	registry := prometheus.NewRegistry()
	registry.MustRegister(agents...)
	registry.MustRegister(
		collectors.NewGoCollector(collectors.WithGoCollectorRuntimeMetrics(collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile("^/gc/heap/live:bytes$")})),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "drover_agents_connected", Help: "Agents connected to this server."},
			func() float64 { return float64(s.gateway.Connected()) }),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: "drover_database_connections_in_use", Help: "Connections taken from this server's pool."},
			func() float64 { return float64(s.db.Pool.Stat().AcquiredConns()) }),
	)
	// A server that only lists its routes has no workers.
	if s.jobs != nil {
		registry.MustRegister(append(s.jobs.Collectors(), s.alerts.Attempts)...)
	}
	e.GET("/metrics", echo.WrapHandler(promhttp.HandlerFor(registry, promhttp.HandlerOpts{})))
}

// ready reports whether the server can do its work.
func (s *services) ready(ctx context.Context) bool {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	return s.gateway.Ready() && s.db.Pool.Ping(ctx) == nil
}
