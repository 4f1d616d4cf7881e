package operations

import (
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/nodes"
)

// watch judges the nodes that the operation is at work on.
func (o *operation) watch() error {
	var trials []trial
	err := o.tx.Raw(`
		SELECT m.node_id, m.node_name, m.state, m.message, m.well_at, m.started_at, m.ending, m.said, m.drifted, n.id IS NOT NULL AS present, n.online,
			CASE WHEN s.server_id IS NULL THEN s.presence_at END AS offline_at,
			(SELECT answer FROM requests WHERE (operation_id, node_id, kind) = (m.operation_id, m.node_id, ?) LIMIT 1) AS answer,
			m.boot_id <> '' AND EXISTS (SELECT FROM node_facts WHERE node_id = m.node_id AND facts->>'boot_id' NOT IN ('', m.boot_id)) AS booted,
			(SELECT json_agg(json_build_object('id', c.id, 'name', c.name, 'asked_at', q.created_at, 'answer', q.answer) ORDER BY c.name)
				FROM assignments a JOIN configurations c ON c.id = a.configuration_id
				LEFT JOIN requests q ON (q.operation_id, q.node_id, q.configuration_id) = (m.operation_id, m.node_id, c.id)
				WHERE m.boot_id <> '' AND a.node_id = m.node_id AND a.revision IS NOT NULL) AS checks
		FROM operation_nodes m LEFT JOIN node_readings n ON n.id = m.node_id LEFT JOIN node_states s ON s.node_id = m.node_id
		WHERE m.operation_id = ? AND m.state = 'working'`, o.requestKind(), o.ID).Scan(&trials).Error
	if err != nil || len(trials) == 0 {
		return err
	}
	var moved []progress
	var rechecked []uuid.UUID
	var requests []gateway.Request
	// A batch starts at one moment, and only one is under way.
	deadline := o.clock.Deadline(trials[0].StartedAt, o.limit())
	for _, t := range trials {
		p, recheck := o.judge(t, o.clock)
		if p != t.Progress {
			moved = append(moved, p)
		}
		if !recheck {
			continue
		}
		rechecked = append(rechecked, p.NodeID)
		for _, c := range t.Checks {
			request := o.request(p.NodeID, protocol.RequestCheck, deadline)
			request.ConfigurationID, request.Configuration = c.ID, c.Name
			requests = append(requests, request)
		}
	}
	if err := o.move(moved); err != nil {
		return err
	}
	if len(rechecked) > 0 {
		err := o.tx.Exec("DELETE FROM requests WHERE operation_id = ? AND kind = 'check' AND node_id = ANY (?::uuid[])", o.ID, database.Array(rechecked)).Error
		if err != nil {
			return err
		}
	}
	if err := gateway.Ask(o.tx, requests); err != nil {
		return err
	}
	return o.extend(deadline)
}

func (o *operation) request(nodeID uuid.UUID, kind protocol.RequestKind, expires time.Time) gateway.Request {
	return gateway.Request{ID: uuid.New(), NodeID: nodeID, OperationID: &o.ID, Kind: kind, ExpiresAt: expires}
}

// extend keeps the requests open until a deadline that a freeze or an outage has put off.
func (o *operation) extend(deadline time.Time) error {
	var ids []uuid.UUID
	err := o.tx.Raw("UPDATE requests SET expires_at = ? WHERE operation_id = ? AND answer IS NULL AND expires_at < ? RETURNING node_id",
		deadline, o.ID, deadline.Add(-time.Second)).Scan(&ids).Error
	if err != nil {
		return err
	}
	return nodes.Notify(o.tx, ids)
}

// move stores how nodes stand. For those that have ended, it withdraws what they were asked, and says so on their timelines.
func (o *operation) move(moved []progress) error {
	if len(moved) == 0 {
		return nil
	}
	var ended []uuid.UUID
	var lines []models.Event
	for i := range moved {
		p := &moved[i]
		if p.Message = models.Text(p.Message, maxMessage); p.State == models.MemberWorking {
			continue
		}
		level := map[models.MemberState]models.Level{models.MemberFailed: models.Error, models.MemberSkipped: models.Warning}[p.State]
		line := o.event(level, "node_"+string(p.State), "%s", p.State)
		if p.Message != "" {
			line.Message += ": " + p.Message
		}
		ended, lines = append(ended, p.NodeID), append(lines, line.On(models.NodeRef{ID: p.NodeID, Name: p.NodeName}))
	}
	err := o.tx.Exec(`
		WITH withdrawn AS (DELETE FROM requests WHERE operation_id = ? AND node_id = ANY (?::uuid[]))
		UPDATE operation_nodes m SET (state, message, well_at, ended_at) = (p.state, p.message, p.well_at, CASE WHEN p.state <> 'working' THEN now() END)
		FROM json_populate_recordset(NULL::operation_nodes, ?::json) p WHERE m.operation_id = ? AND m.node_id = p.node_id`,
		o.ID, database.Array(ended), database.JSON(moved), o.ID).Error
	if err != nil {
		return err
	}
	events.Wake(o.tx, o.DomainID)
	return events.Record(o.tx, lines...)
}

// send starts a batch. The change of each node's state and its request commit together, so no node is asked twice.
func (o *operation) send(members []member) error {
	ids, requests, lines := make([]uuid.UUID, len(members)), make([]gateway.Request, len(members)), make([]models.Event, len(members))
	for i, m := range members {
		ids[i], requests[i] = m.NodeID, o.request(m.NodeID, o.requestKind(), o.clock.Now.Add(o.limit()))
		requests[i].BootID, lines[i] = m.BootID, o.event(models.Info, "node_started", "its turn has come, as %s asked", o.Author).On(m.ref())
		if m.Clustered && o.Kind != spec.CommandOperation {
			lines[i].Message += "; its cluster's health recovery is held for it meanwhile"
		}
	}
	if err := gateway.Ask(o.tx, requests); err != nil {
		return err
	}
	err := o.tx.Exec(`
		UPDATE operation_nodes m SET state = 'working', batch = ?, message = ?, started_at = ?,
			boot_id = COALESCE((SELECT boot_id FROM requests WHERE (operation_id, node_id) = (m.operation_id, m.node_id)), ''),
			drifted = ARRAY(SELECT configuration_id::text FROM assignments WHERE node_id = m.node_id AND status = 'NotCompliant')
		WHERE operation_id = ? AND node_id = ANY (?::uuid[])`, o.Batch, awaitingOutcome, o.clock.Now, o.ID, database.Array(ids)).Error
	if err != nil {
		return err
	}
	return events.Record(o.tx, lines...)
}
