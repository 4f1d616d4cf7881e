package web

import (
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"drover/handlers/agentapi"
	"drover/handlers/api"
	"drover/handlers/cloudforet"
	"drover/handlers/console"
	"drover/handlers/deps"
	"drover/handlers/hanlon"
	"drover/handlers/senlin"
)

// routes is every way in by HTTP.
type routes struct {
	handler http.Handler
	console *console.Console
	agents  *agentapi.Handler
}

func newRoutes(s *services, binary *agentapi.Binary, boots bool, log *slog.Logger) *routes {
	all := deps.Services{
		DB: s.db, Auth: s.auth, Nodes: s.nodes, States: s.states, Inventory: s.inventory, Vault: s.vault, Clusters: s.clusters,
		Images: s.images, Netboot: s.netboot, Supervisors: s.supervisors, Policies: s.policies, Events: s.events, Gateway: s.gateway, Fleet: s.fleet, Boots: boots, Log: log,
		Alerts: s.alerts,
	}
	r := &routes{
		console: console.New(all),
		agents:  agentapi.New(agentapi.Deps{Nodes: s.nodes, Gateway: s.gateway, States: s.states, Inventory: s.inventory, Supervisors: s.supervisors, Binary: binary, Log: log}),
	}
	e := echo.New()
	e.HTTPErrorHandler = r.console.HandleError
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{LogErrorFunc: func(c echo.Context, err error, stack []byte) error {
		log.Error("a handler panicked", "route", c.Path(), "error", err, "stack", string(stack))
		return err
	}}))
	mountProbes(e, s)
	r.agents.Mount(e)
	api.Mount(e, all)
	hanlon.Mount(e, hanlon.Deps{Auth: s.auth, Policies: s.policies, Log: log})
	senlin.Mount(e, senlin.Deps{Auth: s.auth, Clusters: s.clusters, Log: log})
	cloudforet.Mount(e, cloudforet.Deps{Auth: s.auth, Supervisors: s.supervisors, Ready: s.ready, Log: log})
	r.console.Mount(e)

	// A browser's cookie must not let another site post in its name.
	csrf := http.NewCrossOriginProtection()
	// Behind a proxy, the Host header may not be the one that the browser used.
	_ = csrf.AddTrustedOrigin(s.auth.URL()) // the listener has checked its form
	r.handler = csrf.Handler(e)
	return r
}
