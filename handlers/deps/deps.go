// Package deps names the services that the handlers are given.
package deps

import (
	"log/slog"

	"drover/services/alerts"
	"drover/services/auth"
	"drover/services/backup"
	"drover/services/clusters"
	"drover/services/database"
	"drover/services/events"
	"drover/services/fleetfile"
	"drover/services/gateway"
	"drover/services/images"
	"drover/services/integrations"
	"drover/services/inventory"
	"drover/services/netboot"
	"drover/services/nodes"
	"drover/services/operations"
	"drover/services/policies"
	"drover/services/rotation"
	"drover/services/secrets"
	"drover/services/sso"
	"drover/services/states"
	"drover/services/supervisors"
)

// Services are what the API and the console call.
type Services struct {
	DB   *database.DB
	Auth *auth.Service
	// SSO is nil on a server with no identity provider.
	SSO         *sso.Provider
	Nodes       *nodes.Service
	States      *states.Service
	Inventory   *inventory.Service
	Images      *images.Service
	Vault       *secrets.Vault
	Rotation    *rotation.Service
	Clusters    *clusters.Service
	Supervisors *supervisors.Service
	Netboot     *netboot.Service
	Operations  *operations.Service
	Policies    *policies.Service
	Alerts      *alerts.Service
	Events      *events.Service
	Gateway     *gateway.Gateway
	Fleet       *fleetfile.Service
	Backup      *backup.Service
	// Boots says that this server has a boot listener.
	Boots bool
	// Integrations speaks the formats of Prometheus and Ansible.
	Integrations *integrations.Service
	Log          *slog.Logger
}
