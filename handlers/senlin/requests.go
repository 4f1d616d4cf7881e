package senlin

import (
	"maps"

	"drover/models"
	"drover/models/spec"
)

// recovery is what the recoveries of a node and of a cluster both take.
type recovery struct {
	Operation spec.Recovery `json:"operation"`
	Params    struct {
		Type rebootType `json:"type"`
	} `json:"operation_params"`
	Check bool `json:"check"`
}

type rebootType string

// Choices lists the ways to reboot.
func (rebootType) Choices() []string { return []string{"HARD", "SOFT"} }

func (r recovery) spec() spec.Recover {
	return spec.Recover{Operation: r.Operation, Soft: r.Params.Type == "SOFT", Check: r.Check}
}

var errHost = unsupported("a machine of type %s joined by itself, and Drover cannot recover it", models.HostType)

func (s *server) actOnNode(c *call) (reply, error) {
	type nodeRecovery struct {
		recovery
		DeleteTimeout seconds `json:"delete_timeout"`
		Force         bool    `json:"force_recreate"`
	}
	return act(c, map[string]verb{
		"check": taking(func(struct{}) (models.Action, error) { return s.Clusters.CheckNode(c.ctx, c.actor, c.ref) }),
		"recover": taking(func(in nodeRecovery) (none models.Action, err error) {
			n, err := s.read.Node(c.ctx, c.actor, c.ref)
			switch {
			case err != nil:
				return none, err
			case n.ProfileType == models.HostType:
				return none, errHost
			case in.DeleteTimeout < 0:
				return none, spec.Invalid("delete_timeout", "this cannot be negative")
			}
			how := in.spec()
			how.Force, how.DeleteTimeout = in.Force, in.DeleteTimeout.duration()
			return s.Clusters.RecoverNode(c.ctx, c.actor, n.ID.String(), how)
		}),
	})
}

func (s *server) actOnCluster(c *call) (reply, error) {
	type (
		joining struct {
			Nodes []string `json:"nodes"`
		}
		leaving struct {
			joining
			Destroy bool `json:"destroy_after_deletion"`
		}
		clusterRecovery struct {
			recovery
			// Drover holds the size whatever this says.
			CheckCapacity bool `json:"check_capacity"`
		}
	)
	refused := func(spec.Document) (models.Action, error) { return models.Action{}, errNoPolicies }
	return act(c, map[string]verb{
		"add_nodes": taking(func(in joining) (models.Action, error) {
			return s.Clusters.AddNodes(c.ctx, c.actor, c.ref, spec.Members{Nodes: in.Nodes})
		}),
		"del_nodes": taking(func(in leaving) (models.Action, error) {
			return s.Clusters.RemoveNodes(c.ctx, c.actor, c.ref, spec.Members{Nodes: in.Nodes, Destroy: in.Destroy})
		}),
		"replace_nodes": taking(func(in spec.Replacement) (models.Action, error) {
			return s.Clusters.ReplaceNodes(c.ctx, c.actor, c.ref, in)
		}),
		"resize":    taking(func(in spec.Resize) (models.Action, error) { return s.Clusters.Resize(c.ctx, c.actor, c.ref, in) }),
		"scale_out": taking(func(in spec.Scale) (models.Action, error) { return s.Clusters.ScaleOut(c.ctx, c.actor, c.ref, in) }),
		"scale_in":  taking(func(in spec.Scale) (models.Action, error) { return s.Clusters.ScaleIn(c.ctx, c.actor, c.ref, in) }),
		"check":     taking(func(struct{}) (models.Action, error) { return s.Clusters.CheckCluster(c.ctx, c.actor, c.ref) }),
		"recover": taking(func(in clusterRecovery) (none models.Action, err error) {
			target, err := s.read.Cluster(c.ctx, c.actor, c.ref)
			if err != nil {
				return none, err
			} else if target.ProfileType == models.HostType {
				return none, errHost
			}
			return s.Clusters.RecoverCluster(c.ctx, c.actor, target.ID.String(), in.spec())
		}),
		"policy_attach": refused, "policy_detach": refused, "policy_update": refused, "complete_lifecycle": refused,
	})
}

func (s *server) operateNode(c *call) (reply, error) {
	name, rest, err := verbOf(c, "operation")
	if err != nil {
		return reply{}, err
	}
	op := spec.Operation{Name: name}
	if err := rest.Decode(&op.Parameters); err != nil {
		return reply{}, err
	}
	return accepted(s.Clusters.OperateNode(c.ctx, c.actor, c.ref, op))
}

// operateCluster takes the parameters under "params" or, as the openstack command sends them, beside it.
func (s *server) operateCluster(c *call) (reply, error) {
	name, rest, err := verbOf(c, "operation")
	if err != nil {
		return reply{}, err
	}
	var bare spec.Values
	var parts map[string]spec.Document
	if err := rest.Decode(&bare); err != nil {
		return reply{}, err
	} else if err := rest.Decode(&parts); err != nil {
		return reply{}, err
	}
	var filters struct {
		Name    string `json:"name"`
		Role    string `json:"role"`
		Status  string `json:"status"`
		Profile string `json:"profile_id"`
	}
	var errs spec.Errors
	params := spec.Values{}
	errs.Nest("filters", parts["filters"].Decode(&filters))
	if errs.Nest("params", parts["params"].Decode(&params)); len(errs) > 0 {
		return reply{}, errs
	}
	delete(bare, "filters")
	delete(bare, "params")
	maps.Copy(params, bare)
	return accepted(s.Clusters.OperateCluster(c.ctx, c.actor, c.ref, spec.ClusterOperation{
		Operation: spec.Operation{Name: name, Parameters: params}, Filters: spec.MemberFilters(filters),
	}))
}
