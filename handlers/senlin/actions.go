package senlin

import (
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

type action struct {
	ID           uuid.UUID           `json:"id"`
	Name         string              `json:"name"`
	Action       models.ActionKind   `json:"action"`
	Target       uuid.UUID           `json:"target"`
	ClusterID    string              `json:"cluster_id"`
	Cause        string              `json:"cause"`
	Status       models.ActionStatus `json:"status"`
	StatusReason string              `json:"status_reason"`
	Worker       *uuid.UUID          `json:"owner"`
	Interval     int                 `json:"interval"`
	Timeout      seconds             `json:"timeout"`
	StartTime    *float64            `json:"start_time"`
	EndTime      *float64            `json:"end_time"`
	Inputs       spec.Values         `json:"inputs"`
	Outputs      outputs             `json:"outputs"`
	Data         struct{}            `json:"data"`
	DependsOn    []string            `json:"depends_on"`
	DependedBy   []uuid.UUID         `json:"depended_by"`
	CreatedAt    *string             `json:"created_at"`
	UpdatedAt    *string             `json:"updated_at"`
	owner
}

type outputs struct {
	Added   []uuid.UUID `json:"nodes_added,omitempty"`
	Removed []uuid.UUID `json:"nodes_removed,omitempty"`
}

func (c *call) action(a clusters.SenlinAction) action {
	id := func(n models.NodeRef) uuid.UUID { return n.ID }
	shown := action{
		ID: a.ID, Name: a.Name, Action: a.Kind, Target: a.TargetID, ClusterID: orBlank(a.ClusterID), Cause: "RPC Request",
		Status: a.Status, StatusReason: a.StatusReason, Worker: a.Owner, Interval: -1, Timeout: secondsOf(a.Timeout),
		StartTime: epoch(a.StartedAt), EndTime: epoch(a.EndedAt), Inputs: mapping(a.Inputs),
		Outputs:   outputs{each(a.Outputs.NodesAdded, id), each(a.Outputs.NodesRemoved, id)},
		DependsOn: a.PartIDs, DependedBy: []uuid.UUID{}, CreatedAt: stamp(&a.CreatedAt), UpdatedAt: stamp(&a.UpdatedAt), owner: c.owner(a.Actor),
	}
	if a.ParentID != nil {
		shown.Cause, shown.DependedBy = "Derived Action", []uuid.UUID{*a.ParentID}
	}
	return shown
}

func epoch(t *time.Time) *float64 {
	if t == nil {
		return nil
	}
	return new(float64(t.UnixMicro()) / 1e6)
}

func (s *server) listActions(c *call) (reply, error) {
	return listOf(c, "actions", s.read.Actions, c.action)
}

func (s *server) showAction(c *call) (reply, error) {
	a, err := s.read.Action(c.ctx, c.actor, c.ref)
	return found("action", c.action(a)), err
}

// cancelAction does the same with and without force: a target is free only once no driver is at work on it.
func (s *server) cancelAction(c *call) (reply, error) {
	in, err := enveloped[struct {
		Status string `json:"status"`
	}](c, "action")
	if err != nil {
		return reply{}, err
	} else if !strings.EqualFold(strings.TrimSpace(in.Status), string(models.ActionCancelled)) {
		return reply{}, spec.Invalid("status", "the only one that can be set is %s", models.ActionCancelled)
	}
	a, err := s.Clusters.Cancel(c.ctx, c.actor, c.ref)
	if err != nil {
		return reply{}, err
	}
	c.ref = a.ID.String()
	answer, err := s.showAction(c)
	answer.status = http.StatusAccepted
	return answer, err
}
