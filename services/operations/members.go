package operations

import (
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/batch"
	"drover/services/database"
	"drover/services/gateway"
)

// MaxPlannedBatches is how many batches a plan lists.
const MaxPlannedBatches = 200

// member is a node of an operation, with all that says whether it can go.
type member struct {
	NodeID              uuid.UUID
	NodeName, GroupedBy string
	State               models.MemberState
	Batch               int

	Present, Enrolled, Online, Observe, Paused, Locked, Clustered bool
	// Modelling says that its model is running, and Acting that an action on it is.
	Modelling, Acting bool
	// Rival is another operation that is at work on it. Only commands run side by side.
	Rival *uuid.UUID
	// LeftAt is when it went offline.
	LeftAt    *time.Time
	BootID    string
	Abilities *protocol.Abilities `gorm:"serializer:json"`
}

// members returns the nodes, or some of them, in the order in which they go.
func (o *operation) members(only ...uuid.UUID) (all []member, err error) {
	// One whose server's lease has run out is offline, and not yet marked so.
	err = o.tx.Raw(`
		SELECT m.node_id, m.node_name, m.grouped_by, m.state, m.batch, n.id IS NOT NULL AS present, n.enrolled, n.online, n.observe, n.paused, s.abilities,
			n.cluster_id IS NOT NULL AS clustered,
			CASE WHEN s.server_id IS NULL THEN s.presence_at ELSE now() END AS left_at,
			EXISTS (SELECT FROM machines WHERE node_id = m.node_id AND locked) AS locked,
			EXISTS (SELECT FROM active_models WHERE node_id = m.node_id AND state = 'running') AS modelling,
			EXISTS (SELECT FROM actions WHERE target_id = m.node_id AND ended_at IS NULL) AS acting,
			(SELECT operation_id FROM operated_nodes WHERE node_id = m.node_id AND operation_id <> m.operation_id AND (? OR kind <> 'command') LIMIT 1) AS rival,
			CASE WHEN ? THEN (SELECT facts->>'boot_id' FROM node_facts WHERE node_id = m.node_id) END AS boot_id
		FROM operation_nodes m LEFT JOIN node_readings n ON n.id = m.node_id LEFT JOIN node_states s ON s.node_id = m.node_id
		WHERE m.operation_id = ? AND (? OR m.node_id = ANY (?::uuid[])) ORDER BY m.grouped_by, lower(m.node_name), m.node_id`,
		o.Kind != spec.CommandOperation, o.Kind == spec.RebootOperation, o.ID, len(only) == 0, database.Array(only)).Scan(&all).Error
	return all, err
}

const (
	deleted = "the node was deleted"
	offline = "its agent is offline"
)

// obstacle says why a node cannot go, if it cannot. Busy says that this ends by itself, and is waited for.
func (r row) obstacle(m member) (why string, busy bool) {
	var refusal string
	// Agents rebooted their machines before they listed what they know.
	knows, reboot := r.Kind == spec.RebootOperation, r.Kind == spec.RebootOperation
	if m.Abilities != nil {
		refusal, knows = m.Abilities.Refusals[r.requestKind()]
	}
	switch {
	case !m.Present:
		return deleted, false
	case !m.Enrolled:
		return "it has no agent", false
	case m.Observe:
		return "the agent only observes", false
	case refusal != "":
		return refusal, false
	case m.Paused:
		return "the node is paused", false
	case reboot && m.Locked:
		return "the machine is locked", false
	case m.Rival != nil:
		return "operation " + row{ID: *m.Rival}.shortID() + " is at work on it", true
	case m.Acting && r.Kind != spec.CommandOperation:
		return "an action on it is under way", true
	case !m.Online:
		return offline, false
	case !knows:
		return "its agent is too old for this: upgrade it on the machine, with `drover agent install`", false
	case r.Platform != "" && r.Platform != m.Abilities.Platform:
		return fmt.Sprintf("its agent is for %s, and the server's binary for %s", m.Abilities.Platform, r.Platform), false
	case reboot && m.Modelling:
		return "its model is running", false
	case reboot && m.BootID == "":
		return "its agent has not said which boot it is in", false
	}
	return "", false
}

// awaited says why a node that cannot go is waited for, if it is. One that has just gone offline may be on
// its way back, as all are after a restart of the server.
func (o *operation) awaited(m member) string {
	why, busy := o.obstacle(m)
	if busy || why == offline && m.LeftAt != nil && o.clock.Now.Before(o.clock.Deadline(*m.LeftAt, gateway.ReconnectGrace)) {
		return why
	}
	return ""
}

// standings returns the members as the planner takes them. A forecast counts on those that are only busy.
func (r row) standings(members []member, forecast bool) []batch.Member {
	all := make([]batch.Member, len(members))
	for i, m := range members {
		why, busy := r.obstacle(m)
		all[i] = batch.Member{ID: m.NodeID, State: m.State, Ready: why == "" || forecast && busy, Group: m.GroupedBy, Batch: m.Batch}
	}
	return all
}

// forecast runs the planner to its end, as if every node succeeded.
func (r row) forecast(members []member) models.OperationPlan {
	plan := models.OperationPlan{Batches: []models.PlannedBatch{}, Skipped: []models.SkippedNodes{}}
	all, at := r.standings(members, true), map[uuid.UUID]int{}
	for i, m := range members {
		if at[m.NodeID] = i; all[i].Ready {
			plan.Later++
			continue
		}
		why, _ := r.obstacle(m)
		if !slices.ContainsFunc(plan.Skipped, func(s models.SkippedNodes) bool { return s.Reason == why }) {
			plan.Skipped = append(plan.Skipped, models.SkippedNodes{Reason: why})
		}
		group := &plan.Skipped[slices.IndexFunc(plan.Skipped, func(s models.SkippedNodes) bool { return s.Reason == why })]
		group.Nodes = append(group.Nodes, m.ref())
	}
	for len(plan.Batches) < MaxPlannedBatches {
		step := batch.Next(r.plan(), all)
		if step.Verdict != batch.Start {
			break
		}
		planned := models.PlannedBatch{Canary: step.Canary, Group: step.Group}
		for _, id := range step.Members {
			all[at[id]].State, all[at[id]].Batch = models.MemberSucceeded, len(plan.Batches)+1
			planned.Nodes = append(planned.Nodes, members[at[id]].ref())
		}
		plan.Batches, plan.Later = append(plan.Batches, planned), plan.Later-len(planned.Nodes)
	}
	return plan
}

func (m member) ref() models.NodeRef { return models.NodeRef{ID: m.NodeID, Name: m.NodeName} }
