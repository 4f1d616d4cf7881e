package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/backup"
)

var unreviewedParam = param(models.Unreviewed, "Needed after the resume, when the machine gets what the database has at once", huma.Schema{Type: huma.TypeBoolean})

// mountBackup has no route to a backup itself, which holds the master key.
func (s *server) mountBackup() {
	handle(s, route{method: http.MethodGet, path: "/backup", id: "show-backup", summary: "Show when the database was last backed up and restored", needs: spec.PermitRead},
		func(c *call) (models.Safety, error) { return s.Backup.Safety(c.ctx, c.actor) })
	handle(s, route{method: http.MethodGet, path: "/review", id: "show-review", summary: "Sum up how the fleet differs from a restored database", needs: spec.PermitSystem},
		func(c *call) (models.Review, error) { return s.Backup.Review(c.ctx, c.actor) })
	list(s, route{path: "/review/findings", id: "list-findings", summary: "List what resuming would change, and what the restore stopped, in all domains", needs: spec.PermitSystem},
		backup.FindingSchema, s.Backup.Findings)
	list(s, route{path: "/strangers", id: "list-strangers", summary: "List the agents that a restore has forgotten, in all domains", needs: spec.PermitSystem},
		backup.StrangerSchema, s.Backup.Strangers)
	handle(s, route{
		method: http.MethodPost, path: "/strangers/{ref}/admit", id: "admit-stranger", summary: "Let a stranger in as the node that it was", needs: spec.PermitSystem,
		params: []*huma.Param{unreviewedParam},
	}, s.admit)
	remove(s, route{path: "/strangers/{ref}", id: "dismiss-stranger", summary: "Tell a stranger that it is deleted", needs: spec.PermitSystem}, s.Backup.Dismiss)
}

func (s *server) admit(c *call) (models.Stranger, error) {
	unreviewed, err := c.flag(unreviewedParam)
	if err != nil {
		return models.Stranger{}, err
	}
	return s.Backup.Admit(c.ctx, c.actor, c.ref, unreviewed)
}
