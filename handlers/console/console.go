// Package console serves the web console.
//
// An area is one file here and one package in views. Its pages are loaders, which
// router.page also runs again to keep an open page current; its forms are actions,
// or an editor if they save a definition.
package console

import (
	"context"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"drover/handlers/deps"
	"drover/handlers/live"
	"drover/models/spec"
	"drover/static"
	"drover/views/layout"
)

// Console holds the pages' handlers.
type Console struct {
	deps.Services
	// API is the document that the reference shows.
	API *huma.OpenAPI
	hub *live.Hub
}

// New returns a console.
func New(services deps.Services) *Console {
	return &Console{Services: services, hub: live.NewHub(services.Auth.URL())}
}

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
	r.get(layout.PalettePath, spec.PermitRead, s.palette)
	s.mountNodes(r)
	s.mountClusters(r)
	s.mountProfiles(r)
	s.mountActions(r)
	s.mountOperations(r)
	s.mountMachines(r)
	s.mountImages(r)
	s.mountTags(r)
	s.mountModels(r)
	s.mountPolicies(r)
	s.mountActiveModels(r)
	s.mountTemplates(r)
	s.mountConfigurations(r)
	s.mountSecrets(r)
	s.mountReports(r)
	s.mountInventory(r)
	s.mountSupervisors(r)
	s.mountPlugins(r)
	s.mountLogs(r)
	s.mountSettings(r)
	s.mountPeople(r)
	s.mountAccount(r)
	r.page("/audit", spec.PermitLogs, s.audit)
}

// Run keeps open pages current until ctx ends.
func (s *Console) Run(ctx context.Context) error {
	s.hub.Run(ctx)
	return nil
}
