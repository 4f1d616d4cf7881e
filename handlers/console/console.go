// Package console serves the web console.
//
// An area is one file here and one package in views. Its pages are loaders, which
// router.page also runs again to keep an open page current; its forms are actions,
// or an editor if they save a definition.
package console

import (
	"context"
	"log/slog"

	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"drover/handlers/live"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/database"
	"drover/services/events"
	"drover/services/fleetfile"
	"drover/services/gateway"
	"drover/services/inventory"
	"drover/services/nodes"
	"drover/services/policies"
	"drover/services/secrets"
	"drover/services/states"
	"drover/static"
)

// Deps are the services that the handlers call.
type Deps struct {
	DB        *database.DB
	Auth      *auth.Service
	Nodes     *nodes.Service
	States    *states.Service
	Inventory *inventory.Service
	Vault     *secrets.Vault
	Policies  *policies.Service
	Events    *events.Service
	Gateway   *gateway.Gateway
	Fleet     *fleetfile.Service
	Log       *slog.Logger
}

// Console holds the pages' handlers.
type Console struct {
	Deps
	hub *live.Hub
}

// New returns a console.
func New(deps Deps) *Console { return &Console{Deps: deps, hub: live.NewHub(deps.Auth.URL())} }

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

// Mount adds the console's routes, and the headers that protect a browser to every route.
func (s *Console) Mount(e *echo.Echo) {
	e.Use(middleware.SecureWithConfig(middleware.SecureConfig{
		ContentSecurityPolicy: contentSecurityPolicy, ContentTypeNosniff: "nosniff", XFrameOptions: "DENY", ReferrerPolicy: "same-origin",
	}))
	e.GET(static.Prefix+"*", echo.WrapHandler(static.Handler()))

	r := router{s, e}
	s.mountSignIn(r)
	r.page("/", spec.PermitRead, s.overview)
	s.mountNodes(r)
	s.mountTags(r)
	s.mountModels(r)
	s.mountPolicies(r)
	s.mountActiveModels(r)
	s.mountTemplates(r)
	s.mountConfigurations(r)
	s.mountSecrets(r)
	s.mountReports(r)
	s.mountInventory(r)
	r.page("/logs", spec.PermitLogs, s.logs)
	s.mountSettings(r)
}

// Run keeps open pages current until ctx ends.
func (s *Console) Run(ctx context.Context) error {
	s.hub.Run(ctx)
	return nil
}
