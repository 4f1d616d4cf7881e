package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/query"
)

// Overview says how a domain is doing.
type Overview struct {
	Version      string            `json:"version" doc:"The server's release"`
	Domain       string            `json:"domain"`
	Nodes        models.Fleet      `json:"nodes"`
	ActiveModels models.ModelTally `json:"active_models"`
	Freeze       models.Freeze     `json:"freeze"`
	LastBackup   *models.Backup    `json:"last_backup,omitempty"`
	Rollouts     []OpenRollout     `json:"rollouts" doc:"Those that are running or halted"`
	Withheld     []Withholding     `json:"withheld" doc:"The configurations with secrets that some of their targets may not have"`
	Supervisors  int               `json:"supervisors_waiting" doc:"How many supervisors wait to be registered"`
	Plugins      []models.Plugin   `json:"troubled_plugins" doc:"Those that are failing, have no place or have an upgrade that stopped"`
	Conflicts    int               `json:"identity_conflicts" doc:"How many machines wait for a person to say who they are"`
	Cloned       int               `json:"cloned" doc:"How many nodes have a credential that another machine has too"`
	Strangers    int               `json:"strangers" doc:"How many agents that a restore has forgotten wait, in all domains; 0 without the system permission"`
	Held         []models.Cluster  `json:"held" doc:"The clusters whose recovery holds back"`
}

// OpenRollout is a roll-out that is not complete.
type OpenRollout struct {
	Configuration string `json:"configuration"`
	models.Rollout
}

// Withholding counts the nodes that a configuration is withheld from.
type Withholding struct {
	Configuration string `json:"configuration"`
	Nodes         int    `json:"nodes"`
}

// FreezeRequest is the body that freezes Drover.
type FreezeRequest struct {
	Reason string `json:"reason,omitempty"`
}

func (s *server) mountFleet() {
	handle(s, route{method: http.MethodGet, path: "/overview", id: "overview", summary: "Count the nodes by presence and compliance, and the active models by state, and list the open roll-outs", needs: spec.PermitRead}, s.overview)
	handle(s, route{method: http.MethodGet, path: "/freeze", id: "show-freeze", summary: "Show whether Drover is frozen", needs: spec.PermitRead},
		func(c *call) (models.Freeze, error) { return s.Gateway.Frozen(c.ctx, c.actor) })
	handle(s, route{
		method: http.MethodPut, path: "/freeze", id: "freeze", summary: "Send nothing new to any node, in any domain", needs: spec.PermitSystem, body: optionalBodyOf[FreezeRequest](s),
	}, s.freeze)
	handle(s, route{
		method: http.MethodDelete, path: "/freeze", id: "resume", summary: "End a freeze and send what has changed meanwhile", needs: spec.PermitSystem,
		params: []*huma.Param{param("seen", "After a restore, the digest of the review that was read", oneText)},
	}, func(c *call) (models.Freeze, error) { return s.Backup.Resume(c.ctx, c.actor, c.params.Get("seen")) })
	s.mountBackup()
}

func (s *server) overview(c *call) (o Overview, err error) {
	o = Overview{Version: protocol.Release, Domain: c.actor.Domain, Rollouts: []OpenRollout{}, Withheld: []Withholding{}}
	if o.Nodes, err = s.Nodes.Fleet(c.ctx, c.actor); err != nil {
		return o, err
	}
	if o.ActiveModels, err = s.Policies.Tally(c.ctx, c.actor); err != nil {
		return o, err
	}
	unsettled, err := s.States.Unsettled(c.ctx, c.actor)
	if err != nil {
		return o, err
	}
	for _, one := range unsettled {
		if one.Rollout.State != models.RolloutComplete {
			o.Rollouts = append(o.Rollouts, OpenRollout{one.Name, one.Rollout})
		}
		if one.Withheld > 0 {
			o.Withheld = append(o.Withheld, Withholding{one.Name, one.Withheld})
		}
	}
	held, err := s.Clusters.Clusters(c.ctx, c.actor, query.List{Limit: query.MaxLimit}.Where("held", "true"))
	if err != nil {
		return o, err
	}
	waiting, err := s.Supervisors.Supervisors(c.ctx, c.actor, query.List{Limit: 1}.Where("approved", "false"))
	if err != nil {
		return o, err
	}
	troubled, err := s.Supervisors.Plugins(c.ctx, c.actor, query.List{Limit: query.MaxLimit}.Where("troubled", "true"))
	if err != nil {
		return o, err
	}
	conflicts, err := s.Netboot.Conflicts(c.ctx, c.actor, query.List{Limit: 1})
	if err != nil {
		return o, err
	}
	cloned, err := s.Nodes.List(c.ctx, c.actor, query.List{Limit: 1}.Where("cloned", "true"))
	if err != nil {
		return o, err
	}
	o.Conflicts, o.Cloned = int(conflicts.Total), int(cloned.Total)
	o.Held, o.Supervisors, o.Plugins = held.Items, int(waiting.Total), troubled.Items
	safety, err := s.Backup.Safety(c.ctx, c.actor)
	if err != nil {
		return o, err
	}
	o.LastBackup = safety.Backup
	if o.Strangers, err = s.Backup.Waiting(c.ctx, c.actor); err != nil {
		return o, err
	}
	o.Freeze, err = s.Gateway.Frozen(c.ctx, c.actor)
	return o, err
}

func (s *server) freeze(c *call) (models.Freeze, error) {
	return withOptionalBody(c, func(in FreezeRequest) (models.Freeze, error) { return s.Gateway.Freeze(c.ctx, c.actor, in.Reason) })
}
