package jobs

import "github.com/prometheus/client_golang/prometheus"

// metrics are this server's, by task. They name no domain.
type metrics struct {
	runs, failures *prometheus.CounterVec
	took, waited   *prometheus.HistogramVec
	due            *prometheus.GaugeVec
}

func newMetrics() metrics {
	task, seconds := []string{"task"}, []float64{.005, .025, .1, .5, 2, 10, 60}
	return metrics{
		runs:     prometheus.NewCounterVec(prometheus.CounterOpts{Name: "drover_task_runs_total", Help: "Runs of background work on this server."}, task),
		failures: prometheus.NewCounterVec(prometheus.CounterOpts{Name: "drover_task_failures_total", Help: "Runs that ended in an error."}, task),
		took:     prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "drover_task_duration_seconds", Help: "How long runs took.", Buckets: seconds}, task),
		waited:   prometheus.NewHistogramVec(prometheus.HistogramOpts{Name: "drover_task_wait_seconds", Help: "How long runs waited for a worker.", Buckets: seconds}, task),
		due:      prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: "drover_task_backlog", Help: "Runs that the last sweep found due."}, task),
	}
}

// Collectors returns the queue's metrics. Call it after Handle, so that each task's counts start at zero.
func (q *Queue) Collectors() []prometheus.Collector {
	m := q.metrics
	for task := range q.workers {
		m.runs.WithLabelValues(string(task))
		m.failures.WithLabelValues(string(task))
	}
	return []prometheus.Collector{m.runs, m.failures, m.took, m.waited, m.due}
}
