package states

import (
	"cmp"
	"database/sql"
	"fmt"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
)

const (
	awaitingReport = "has yet to report"
	wentOffline    = "it went offline and has not come back"
)

// progress is the part of a member that watching moves.
type progress struct {
	NodeID      uuid.UUID          `json:"node_id"`
	State       models.MemberState `json:"state"`
	Message     string             `json:"message"`
	SentAt      time.Time          `json:"sent_at"`
	CompliantAt *time.Time         `json:"compliant_at"`
	RequestID   *uuid.UUID         `json:"request_id"`
}

// trial is a node that is trying the revision, with all that is known of it.
type trial struct {
	Progress progress `gorm:"embedded"`
	NodeName string
	// Revision, Status, Held and Said are its assignment's.
	Revision int
	Status   protocol.Status
	Held     protocol.Held
	Said     string
	// OfflineAt is set once its session is known to have ended.
	OfflineAt *time.Time
	AskedAt   *time.Time
	Answer    *protocol.Answer `gorm:"serializer:json"`
}

// judge returns how a trial stands. A node succeeds only by reporting Compliant, and then saying
// so again when asked after the pause. A new RequestID means that it is to be asked.
func (t trial) judge(revision int, plan spec.Rollout, clock gateway.Clock) progress {
	p, timeout := t.Progress, time.Duration(plan.Timeout)
	end := func(state models.MemberState, format string, args ...any) progress {
		p.State, p.Message = state, fmt.Sprintf(format, args...)
		return p
	}
	status, held, said := t.Status, t.Held, t.Said
	answered := t.Answer != nil && status == protocol.Compliant
	if answered {
		status, held, said = t.Answer.Status, t.Answer.Held, "after the pause, "+t.Answer.Message
	}
	// It will apply the revision when its own clock opens the window. Were it skipped,
	// a fleet whose clocks are a little behind would all be given the revision untried.
	early := held == protocol.HeldByWindow && (status == protocol.NotCompliant || status == protocol.Failed)
	lost := t.OfflineAt != nil && clock.Now.After(clock.Deadline(*t.OfflineAt, gateway.ReconnectGrace))
	switch {
	case t.Revision != revision:
		return end(models.MemberSkipped, "%s", cmp.Or(t.Said, "is no longer a target"))
	case early && lost:
		return end(models.MemberFailed, wentOffline)
	case early:
		return progress{NodeID: p.NodeID, State: p.State, Message: "waits for its window", SentAt: p.SentAt}
	case status == protocol.NotCompliant && held != "":
		return end(models.MemberSkipped, "is %s", held)
	case status == protocol.Failed, status == protocol.NotCompliant:
		return end(models.MemberFailed, "%s", said)
	case answered && t.Answer.Revision == revision:
		return end(models.MemberSucceeded, "")
	case answered:
		return end(models.MemberFailed, "after the pause, it had revision %d", t.Answer.Revision)
	case lost:
		return end(models.MemberFailed, wentOffline)
	case status == protocol.Unknown && p.CompliantAt != nil:
		// It has been given the revision afresh.
		return progress{NodeID: p.NodeID, State: p.State, Message: awaitingReport, SentAt: clock.Now}
	case status == protocol.Unknown && clock.Now.After(clock.Deadline(p.SentAt, timeout)):
		return end(models.MemberFailed, "it did not report within %s", plan.Timeout)
	case status == protocol.Unknown:
		return p
	}
	if p.CompliantAt == nil {
		p.CompliantAt, p.Message = &clock.Now, "is Compliant, and must stay so for "+plan.Pause.String()
	}
	switch {
	case clock.Now.Before(p.CompliantAt.Add(time.Duration(*plan.Pause))), t.AskedAt != nil && clock.Now.Before(t.AskedAt.Add(timeout)):
	case t.AskedAt != nil && clock.Now.After(clock.Deadline(*t.AskedAt, timeout)):
		return end(models.MemberFailed, "it did not answer within %s after the pause", plan.Timeout)
	default:
		// Either the pause is over, or the question ran out during an outage or a freeze.
		p.RequestID, p.Message = new(uuid.New()), "has been asked whether it is still well"
	}
	return p
}

type memberCount struct{ Working, Failed, Total int }

// watch judges the nodes that are trying the revision.
func (r *rollout) watch() (count memberCount, err error) {
	var trials []trial
	err = r.tx.Raw(`
		SELECT m.*, COALESCE(a.revision, 0) AS revision, a.status, a.held, a.message AS said, q.created_at AS asked_at, q.answer,
			CASE WHEN s.server_id IS NULL THEN s.presence_at END AS offline_at
		FROM rollout_nodes m
		LEFT JOIN assignments a USING (node_id, configuration_id)
		LEFT JOIN node_states s USING (node_id)
		LEFT JOIN requests q ON q.id = m.request_id
		WHERE m.configuration_id = ? AND m.state = 'working'`, r.c.ID).Scan(&trials).Error
	if err != nil {
		return count, err
	}
	plan := r.c.Spec.Rollout.WithDefaults()
	var moved []progress
	var requests []gateway.Request
	var lines []models.Event
	for _, t := range trials {
		p := t.judge(r.Revision, plan, r.clock)
		if p == t.Progress {
			continue
		}
		moved = append(moved, p)
		if p.RequestID != nil && p.RequestID != t.Progress.RequestID {
			requests = append(requests, gateway.Request{
				ID: *p.RequestID, NodeID: p.NodeID, Kind: protocol.RequestCheck, ConfigurationID: r.c.ID, Configuration: r.c.Name,
				ExpiresAt: r.clock.Now.Add(time.Duration(plan.Timeout)),
			})
		}
		if p.State == models.MemberFailed {
			lines = append(lines, models.Event{Level: models.Error, Kind: "rollout.failed", Message: fmt.Sprintf("Failed the roll-out of %s, revision %d: %s", r.c.Name, r.Revision, p.Message)}.
				About(r.c.ID, r.c.Name).On(models.NodeRef{ID: p.NodeID, Name: t.NodeName}).By(r.actor))
		}
	}
	if err := r.storeProgress(moved, requests, lines); err != nil {
		return count, err
	}
	// The total is what failures are a share of. A member that has since left the targets still counts in it.
	err = r.tx.Raw(`
		SELECT `+database.Sum("state = 'working'")+` AS working, `+database.Sum("state = 'failed'")+` AS failed,
			(SELECT `+database.Sum("true")+` FROM assignment_tallies WHERE configuration_id = @id) + CASE WHEN `+database.Sum("state = 'failed'")+` = 0 THEN 0 ELSE (
				SELECT count(*) FROM rollout_nodes m WHERE configuration_id = @id
					AND NOT EXISTS (SELECT FROM assignments WHERE (node_id, configuration_id) = (m.node_id, m.configuration_id))) END AS total
		FROM rollout_tallies WHERE configuration_id = @id`, sql.Named("id", r.c.ID)).Scan(&count).Error
	return count, err
}

func (r *rollout) storeProgress(moved []progress, requests []gateway.Request, lines []models.Event) error {
	if len(moved) == 0 {
		return nil
	}
	err := r.tx.Exec(`
		UPDATE rollout_nodes m SET (state, message, sent_at, compliant_at, request_id) = (p.state, p.message, p.sent_at, p.compliant_at, p.request_id)
		FROM json_populate_recordset(NULL::rollout_nodes, ?::json) p WHERE m.configuration_id = ? AND m.node_id = p.node_id`, database.JSON(moved), r.c.ID).Error
	if err != nil {
		return err
	}
	if err := gateway.Ask(r.tx, requests); err != nil {
		return err
	}
	events.Wake(r.tx, r.c.DomainID)
	return events.Record(r.tx, lines...)
}
