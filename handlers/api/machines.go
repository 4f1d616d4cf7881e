package api

import (
	"context"
	"net/http"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

// mountMachines adds the routes of nodes that concern the machines behind them.
func (s *server) mountMachines() {
	type service = *clusters.Service
	startWith(s, route{path: "/nodes", id: "create-node", summary: "Make a node and its machine from a profile; the action's target_id is the node's id"},
		func(on service, ctx context.Context, actor models.Actor, _ string, in spec.NewNode) (models.Action, error) {
			return on.CreateNode(ctx, actor, in)
		})
	show(s, route{path: "/nodes/{ref}/details", id: "show-node-details", summary: "Ask a node's driver about its machine", needs: spec.PermitRead}, s.Clusters.Details)
	s.start(route{path: "/nodes/{ref}/check", id: "check-node", summary: "Set a node's status by what its driver says"}, plain(service.CheckNode))
	startWith(s, route{
		path: "/nodes/{ref}/recover", id: "recover-node", summary: "Reboot, rebuild or recreate a node's machine", body: optionalBodyOf[spec.Recover](s),
	}, service.RecoverNode)
	startWith(s, route{path: "/nodes/{ref}/operations", id: "operate-node", summary: "Run an operation of a node's profile type"}, service.OperateNode)
	startWith(s, route{path: "/nodes/{ref}/update", id: "move-node-to-profile", summary: "Edit a node, and move its machine to another profile of its type"}, service.UpdateNode)
	s.startDeletion(route{
		path: "/nodes/{ref}", id: "delete-node", summary: "Delete a node, and destroy its machine if Drover made or adopted that", orEmpty: true,
	}, service.DeleteNode)

	create(s, route{path: "/nodes/adopt", id: "adopt-node", summary: "Make a node and its profile of a machine that exists", needs: spec.PermitAuthor}, s.Clusters.Adopt)
	handle(s, route{
		method: http.MethodPost, path: "/nodes/adopt/preview", id: "preview-adoption", summary: "Show the profile that adopting a machine would make, and change nothing",
		needs: spec.PermitAuthor, body: bodyOf[spec.Adoption](s),
	}, func(c *call) (models.AdoptionPreview, error) {
		return withBody(c, func(in spec.Adoption) (models.AdoptionPreview, error) {
			return s.Clusters.PreviewAdoption(c.ctx, c.actor, in)
		})
	})
	handle(s, route{
		method: http.MethodPost, path: "/nodes/{ref}/token", id: "create-node-token", summary: "Make a one-time token with which an agent comes up as a node that has none",
		needs: spec.PermitAdmin, status: http.StatusCreated,
	}, func(c *call) (models.IssuedToken, error) { return s.Clusters.JoinToken(c.ctx, c.actor, c.ref) })
}
