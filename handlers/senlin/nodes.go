package senlin

import (
	"context"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
)

type node struct {
	ID           uuid.UUID         `json:"id"`
	Name         string            `json:"name"`
	ClusterID    string            `json:"cluster_id"`
	Index        int               `json:"index"`
	Role         string            `json:"role"`
	ProfileID    uuid.UUID         `json:"profile_id"`
	ProfileName  string            `json:"profile_name"`
	PhysicalID   *string           `json:"physical_id"`
	Status       models.NodeStatus `json:"status"`
	StatusReason string            `json:"status_reason"`
	Metadata     spec.Values       `json:"metadata"`
	Data         nodeData          `json:"data"`
	Dependents   struct{}          `json:"dependents"`
	Tainted      bool              `json:"tainted"`
	InitAt       *string           `json:"init_at"`
	CreatedAt    *string           `json:"created_at"`
	UpdatedAt    *string           `json:"updated_at"`
	Details      spec.Values       `json:"details,omitzero"`
	owner
}

type nodeData struct {
	Recovery string `json:"recovery,omitempty"`
}

func (c *call) node(n models.Node) node {
	return node{
		ID: n.ID, Name: n.Name, ClusterID: orBlank(n.ClusterID), Index: n.Index, Role: n.Role, ProfileID: n.ProfileID, ProfileName: n.Profile,
		PhysicalID: orNull(n.PhysicalID), Status: n.Status, StatusReason: n.StatusReason, Metadata: mapping(n.Metadata),
		Data: nodeData{strings.ToUpper(string(n.Recovery))}, Tainted: n.Tainted,
		InitAt: stamp(&n.CreatedAt), CreatedAt: stamp(n.BuiltAt), UpdatedAt: stamp(&n.UpdatedAt), owner: c.owner(""),
	}
}

func (s *server) listNodes(c *call) (reply, error) { return listOf(c, "nodes", s.read.Nodes, c.node) }

func (s *server) showNode(c *call) (reply, error) {
	n, err := s.read.Node(c.ctx, c.actor, c.ref)
	shown := c.node(n)
	if err == nil && c.flag {
		shown.Details, err = s.details(c.ctx, c.actor, n)
	}
	return found("node", shown), err
}

// details has what the driver says or, under "Error", why it could not tell.
func (s *server) details(ctx context.Context, actor models.Actor, n models.Node) (spec.Values, error) {
	machine, err := s.Clusters.Details(ctx, actor, n.ID.String())
	if machine.Error == "" || n.PhysicalID == "" {
		return machine.Details, err
	}
	return spec.Values{"Error": spec.ObjectValue(spec.Values{"code": spec.IntValue(http.StatusBadGateway), "message": spec.StringValue(machine.Error)})}, err
}

func (s *server) createNode(c *call) (reply, error) {
	in, err := enveloped[struct {
		Name     string      `json:"name"`
		Profile  string      `json:"profile_id"`
		Cluster  string      `json:"cluster_id"`
		Role     string      `json:"role"`
		Metadata spec.Values `json:"metadata"`
	}](c, "node")
	if err != nil {
		return reply{}, err
	}
	a, err := s.Clusters.CreateNode(c.ctx, c.actor, spec.NewNode{Name: in.Name, Profile: in.Profile, Cluster: in.Cluster, Role: in.Role, Metadata: in.Metadata})
	if err != nil {
		return reply{}, err
	}
	return acceptedWith(c, a, s.showNode)
}

func (s *server) updateNode(c *call) (reply, error) {
	in, err := enveloped[struct {
		Name     *string     `json:"name"`
		Role     *string     `json:"role"`
		Metadata spec.Values `json:"metadata"`
		Profile  string      `json:"profile_id"`
		Tainted  *bool       `json:"tainted"`
	}](c, "node")
	if err != nil {
		return reply{}, err
	}
	revision := spec.NodeRevision{NodeUpdate: spec.NodeUpdate{Name: in.Name, Role: in.Role, Tainted: in.Tainted}, Profile: in.Profile}
	// The openstack command sends {} with every update.
	if len(in.Metadata) > 0 {
		revision.Metadata = &in.Metadata
	} else if in.Name == nil && in.Role == nil && in.Tainted == nil && in.Profile == "" {
		return reply{}, errNoChange
	}
	a, err := s.Clusters.UpdateNode(c.ctx, c.actor, c.ref, revision)
	if err != nil {
		return reply{}, err
	}
	return acceptedWith(c, a, s.showNode)
}

// deleting serves the deletion of a node or a cluster, which may be forced in the body or in the query.
func deleting(remove func(context.Context, models.Actor, string, spec.Deletion) (models.Action, error)) func(*call) (reply, error) {
	return func(c *call) (reply, error) {
		in, err := bodyOf[struct {
			Force bool `json:"force"`
		}](c)
		if err != nil {
			return reply{}, err
		}
		a, err := remove(c.ctx, c.actor, c.ref, spec.Deletion{Force: in.Force || c.flag})
		return reply{status: http.StatusAccepted, action: a.ID.String()}, err
	}
}

func (s *server) adopt(c *call) (reply, error) {
	in, err := bodyOf[spec.Adoption](c)
	if err != nil {
		return reply{}, err
	}
	n, err := s.Clusters.Adopt(c.ctx, c.actor, in)
	return found("node", c.node(n.Node)), err
}

func (s *server) previewAdoption(c *call) (reply, error) {
	in, err := bodyOf[spec.Adoption](c)
	if err != nil {
		return reply{}, err
	}
	preview, err := s.Clusters.PreviewAdoption(c.ctx, c.actor, in)
	return found("node_profile", struct {
		Preview  profileSpec `json:"node_preview"`
		Warnings string      `json:"warnings,omitempty"`
	}{specOf(preview.Profile), strings.Join(preview.Warnings, "\n")}), err
}
