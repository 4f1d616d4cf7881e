// Package console serves the web console.
package console

import (
	"context"
	"log/slog"

	"github.com/labstack/echo/v4"

	"drover/services/auth"
	"drover/services/database"
	"drover/services/events"
	"drover/services/fleetfile"
	"drover/services/gateway"
	"drover/services/nodes"
	"drover/services/states"
)

// Deps are the services that the handlers call.
type Deps struct {
	DB      *database.DB
	Auth    *auth.Service
	Nodes   *nodes.Service
	States  *states.Service
	Events  *events.Service
	Gateway *gateway.Gateway
	Fleet   *fleetfile.Service
	Log     *slog.Logger
}

// Console holds the pages' handlers.
type Console struct{ Deps }

// New returns a console.
func New(deps Deps) *Console { return &Console{Deps: deps} }

// Mount adds the console's routes.
func (*Console) Mount(*echo.Echo) {}

// Run keeps open pages current until ctx ends.
func (*Console) Run(ctx context.Context) error {
	<-ctx.Done()
	return nil
}

// HandleError answers a request that failed.
func (*Console) HandleError(err error, c echo.Context) { c.Echo().DefaultHTTPErrorHandler(err, c) }
