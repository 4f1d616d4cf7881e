// Package api serves /api/v1.
package api

import (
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

// Mount adds the API's routes.
func Mount(*echo.Echo, Deps) {}
