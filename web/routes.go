package web

import (
	"log/slog"
	"net/http"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"drover/handlers/agentapi"
	"drover/handlers/api"
	"drover/handlers/caller"
	"drover/handlers/cloudforet"
	"drover/handlers/console"
	"drover/handlers/deps"
	"drover/handlers/hanlon"
	"drover/handlers/senlin"
	"drover/services/auth"
	"drover/services/integrations"
)

// routes is every way in by HTTP.
type routes struct {
	handler http.Handler
	router  *echo.Echo
	console *console.Console
	agents  *agentapi.Handler
}

func newRoutes(s *services, binary *agentapi.Binary, boots bool, log *slog.Logger) *routes {
	all := deps.Services{
		DB: s.db, Auth: s.auth, Nodes: s.nodes, States: s.states, Inventory: s.inventory, Vault: s.vault, Clusters: s.clusters,
		Images: s.images, Netboot: s.netboot, Supervisors: s.supervisors, Policies: s.policies, Events: s.events, Gateway: s.gateway, Fleet: s.fleet, Boots: boots, Log: log,
		Alerts: s.alerts, Operations: s.operations, Integrations: integrations.New(s.db),
	}
	all.SSO, all.Backup, all.Rotation = s.sso, s.backup, s.rotation
	r := &routes{
		console: console.New(all),
		agents: agentapi.New(agentapi.Deps{
			Nodes: s.nodes, Gateway: s.gateway, States: s.states, Inventory: s.inventory, Supervisors: s.supervisors,
			Operations: s.operations, Images: s.images, Binary: binary, Log: log, MaxAgents: s.maxAgents,
			Room: s.room, Auth: s.auth,
		}),
	}
	e := echo.New()
	r.router = e
	e.HTTPErrorHandler = r.console.HandleError
	e.Use(middleware.RecoverWithConfig(middleware.RecoverConfig{LogErrorFunc: func(c echo.Context, err error, stack []byte) error {
		log.Error("a handler panicked", "route", c.Path(), "error", err, "stack", string(stack))
		return err
	}}))
	mountProbes(e, s, r.agents.Collectors())
	r.agents.Mount(e)
	r.console.API = api.Mount(e, all)
	hanlon.Mount(e, hanlon.Deps{Auth: s.auth, Policies: s.policies, Log: log})
	senlin.Mount(e, senlin.Deps{Auth: s.auth, Clusters: s.clusters, Log: log})
	cloudforet.Mount(e, cloudforet.Deps{Auth: s.auth, Supervisors: s.supervisors, Ready: s.ready, Log: log})
	r.console.Mount(e)

	// A browser's cookie must not let another site post in its name.
	csrf := http.NewCrossOriginProtection()
	// Behind a proxy, the Host header may not be the one that the browser used.
	_ = csrf.AddTrustedOrigin(s.auth.URL()) // the listener has checked its form
	r.handler = caller.Handler(s.auth, s.proxies, s.room.Handler(csrf.Handler(e)))
	return r
}

// Routes lists what a server's main port routes, so that a test can hold every one of them to a rule of access.
func Routes() []*echo.Route {
	log := slog.New(slog.DiscardHandler)
	// Nothing is served, so nothing needs a database.
	return newRoutes(&services{auth: auth.New(nil, auth.Site{})}, nil, false, log).router.Routes()
}
