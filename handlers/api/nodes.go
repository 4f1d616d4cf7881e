package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
)

// Retag adds and removes tags on a selection of nodes.
type Retag struct {
	Nodes      []string `json:"nodes" doc:"Names, ids or short ids"`
	AddTags    []string `json:"add_tags,omitempty"`
	RemoveTags []string `json:"remove_tags,omitempty"`
}

// Retagged is the answer to a Retag.
type Retagged struct {
	Changed int `json:"changed" doc:"How many of the nodes were not so already"`
}

func (s *server) mountNodes() {
	show(s, route{path: "/nodes/{ref}", id: "show-node", summary: "Show a node with its facts", needs: spec.PermitRead}, s.Nodes.Get)
	handle(s, route{
		method: http.MethodPatch, path: "/nodes/{ref}", id: "update-node", summary: "Rename a node, or edit its role, tags, metadata or taint",
		needs: spec.PermitOperate, params: []*huma.Param{ifVersionParam}, body: bodyOf[spec.NodeUpdate](s),
	}, s.updateNode)
	handle(s, route{
		method: http.MethodPost, path: "/nodes/tags", id: "tag-nodes", summary: "Add and remove tags on several nodes, all or nothing",
		needs: spec.PermitOperate, body: bodyOf[Retag](s),
	}, s.retag)
}

func (s *server) updateNode(c *call) (models.NodeDetail, error) {
	base, err := c.ifVersion()
	if err != nil {
		return models.NodeDetail{}, err
	}
	return withBody(c, func(in spec.NodeUpdate) (models.NodeDetail, error) {
		return s.Nodes.Update(c.ctx, c.actor, c.ref, in, base)
	})
}

func (s *server) retag(c *call) (Retagged, error) {
	return withBody(c, func(in Retag) (Retagged, error) {
		if in.Nodes == nil {
			return Retagged{}, spec.Invalid("nodes", "a list of nodes is required")
		}
		changed, err := s.Nodes.Retag(c.ctx, c.actor, in.Nodes, in.AddTags, in.RemoveTags)
		return Retagged{changed}, err
	})
}
