package states

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/schedule"
	"drover/models/spec"
	"drover/services/batch"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/jobs"
	"drover/services/nodes"
)

// rolloutDue is the condition for a roll-out that a worker should look at.
const rolloutDue = "due_at <= clock_timestamp() AND (SELECT frozen_at IS NULL FROM installation)"

// rolloutRow is a configuration's latest change. Whoever writes it holds the lock on the definitions.
type rolloutRow struct {
	ConfigurationID uuid.UUID           `json:"configuration_id"`
	DomainID        uuid.UUID           `json:"domain_id"`
	Revision        int                 `json:"revision"`
	FromRevision    int                 `json:"from_revision"`
	State           models.RolloutState `json:"state"`
	RolledBack      bool                `json:"rolled_back"`
	Reason          string              `json:"reason"`
	Batch           int                 `json:"batch"`
	StartAt         *time.Time          `json:"start_at"`
	DueAt           *time.Time          `json:"due_at"`
	CreatedAt       time.Time           `json:"created_at"`
	UpdatedAt       time.Time           `json:"updated_at"`
}

// rollout is one transaction's work on a roll-out.
type rollout struct {
	rolloutRow
	tx    *database.Tx
	actor models.Actor
	clock gateway.Clock
	c     models.Configuration
	// stored is the row as it was read, so that a look which finds nothing new writes nothing.
	stored rolloutRow
}

func openRollout(tx *database.Tx, actor models.Actor, c models.Configuration) (r *rollout, err error) {
	r = &rollout{tx: tx, actor: actor, c: c}
	if err := tx.Raw("SELECT * FROM rollouts WHERE configuration_id = ?", c.ID).Scan(&r.rolloutRow).Error; err != nil {
		return nil, err
	}
	r.stored = r.rolloutRow
	r.clock, err = gateway.ReadClock(tx.DB)
	return r, err
}

func (r *rollout) store() error {
	if r.rolloutRow == r.stored {
		return nil
	}
	r.UpdatedAt = r.clock.Now
	r.stored = r.rolloutRow
	return r.tx.Exec(`
		INSERT INTO rollouts SELECT * FROM json_populate_record(NULL::rollouts, ?::json)
		ON CONFLICT (configuration_id) DO UPDATE SET (revision, from_revision, state, rolled_back, reason, batch, start_at, due_at, created_at, updated_at) =
			(excluded.revision, excluded.from_revision, excluded.state, excluded.rolled_back, excluded.reason, excluded.batch,
			excluded.start_at, excluded.due_at, excluded.created_at, excluded.updated_at)`, database.JSON(r.rolloutRow)).Error
}

func (r *rollout) record(level models.Level, kind, format string, args ...any) error {
	event := models.Event{Level: level, Kind: "rollout." + kind, Message: fmt.Sprintf("%s, revision %d: ", r.c.Name, r.Revision) + fmt.Sprintf(format, args...)}
	return events.Record(r.tx, event.About(r.c.ID, r.c.Name).By(r.actor))
}

func (r *rollout) forgetNodes() error {
	return r.tx.Exec("DELETE FROM rollout_nodes WHERE configuration_id = ?", r.c.ID).Error
}

// atOnce reports whether a configuration's changes need no batches. One that never writes can break nothing.
func atOnce(c spec.Configuration) bool { return c.Rollout.None || c.Mode == spec.MonitorOnly }

// startRollout sends a new revision on its way, in place of any that is still going out.
func (s *Service) startRollout(tx *database.Tx, actor models.Actor, c models.Configuration) (moved moves, err error) {
	r, err := openRollout(tx, actor, c)
	if err != nil {
		return moved, err
	}
	if err := r.forgetNodes(); err != nil {
		return moved, err
	}
	r.rolloutRow = rolloutRow{
		ConfigurationID: c.ID, DomainID: c.DomainID, Revision: c.Revision, FromRevision: c.Stable,
		State: models.RolloutRunning, Reason: "about to start", DueAt: &r.clock.Now, CreatedAt: r.clock.Now,
	}
	if at := time.Time(c.Spec.StartAt); at.After(r.clock.Now) {
		r.StartAt = &at
		r.waitUntil(at, "starts")
	}
	if r.StartAt != nil || !atOnce(c.Spec) {
		if moved, err = retargetConfiguration(tx, actor, c); err != nil {
			return moved, err
		}
		if r.StartAt != nil || len(moved.targets) > 0 {
			if err := r.store(); err != nil {
				return moved, err
			}
			return moved, s.jobs.Enqueue(tx, jobs.RollOut, c.DomainID)
		}
	}
	left := moved.left
	moved, err = r.promote()
	moved.left = append(moved.left, left...)
	return moved, err
}

// promote makes the revision the stable one, and so gives it to every target.
func (r *rollout) promote() (moves, error) {
	r.State, r.Reason, r.DueAt, r.c.Stable = models.RolloutComplete, "", nil, r.Revision
	if err := r.tx.Exec("UPDATE configurations SET stable = revision WHERE id = ?", r.c.ID).Error; err != nil {
		return moves{}, err
	}
	if err := r.store(); err != nil {
		return moves{}, err
	}
	return retargetConfiguration(r.tx, r.actor, r.c)
}

func (r *rollout) waitUntil(at time.Time, what string) {
	if r.DueAt == nil || !r.DueAt.Equal(at) {
		r.DueAt = &at
	}
	r.Reason = what + " at " + at.UTC().Format("2006-01-02 15:04:05 MST")
}

// rollOut takes each of the domain's roll-outs that is due one step on.
func (s *Service) rollOut(tx *database.Tx, actor models.Actor) (more bool, err error) {
	const due = "FROM configurations c WHERE domain_id = ? AND id IN (SELECT configuration_id FROM rollouts WHERE " + rolloutDue + ")"
	var found bool
	if err := tx.Raw("SELECT EXISTS (SELECT "+due+")", actor.DomainID).Scan(&found).Error; err != nil || !found {
		return false, err
	}
	if err := tx.LockDefinitions(actor); err != nil {
		return false, err
	}
	var configurations []models.Configuration
	if err := tx.Raw("SELECT * "+due+" ORDER BY created_at", actor.DomainID).Scan(&configurations).Error; err != nil {
		return false, err
	}
	for _, c := range configurations {
		r, err := openRollout(tx, actor, c)
		if err == nil {
			err = r.advance()
		}
		if err == nil {
			err = r.store()
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
}

func (r *rollout) advance() error {
	count, err := r.watch()
	switch {
	case err != nil:
		return err
	case r.State == models.RolloutHalted:
		// Those that were under way when it halted are still seen to their end.
		if count.Working == 0 {
			r.DueAt = nil
		}
		return nil
	case batch.Exceeded(r.c.Spec.Rollout, count.Failed, count.Total):
		return r.haltOnFailures()
	case count.Working > 0:
		return nil
	}
	if r.StartAt = nil; atOnce(r.c.Spec) {
		return r.complete()
	}
	members, err := r.members()
	if err != nil {
		return err
	}
	switch step := batch.Next(r.c.Spec.Rollout, members); step.Verdict {
	case batch.Halt:
		return r.haltOnFailures()
	case batch.Complete:
		if expected, err := r.expectsAny(members); err != nil || expected {
			r.Reason = "waits a moment for targets that have just gone offline"
			return err
		}
		return r.complete()
	case batch.WaitForReady:
		r.Reason = "waits for a target that is online and not paused, to try it on"
	case batch.Start:
		return r.start(step)
	case batch.Wait:
	}
	return nil
}

// expectsAny reports whether a member that has yet to go may only be on its way back. After a
// restart of the server that is most of them, and completing would skip their batches.
func (r *rollout) expectsAny(members []batch.Member) (bool, error) {
	var pending []uuid.UUID
	for _, m := range members {
		if m.State == models.MemberPending {
			pending = append(pending, m.ID)
		}
	}
	// One whose server's lease has run out is offline, and not yet marked so.
	var last struct{ At *time.Time }
	err := r.tx.Raw(`
		SELECT max(CASE WHEN s.server_id IS NULL THEN s.presence_at ELSE clock_timestamp() END) AS at
		FROM node_states s JOIN node_readings n ON n.id = s.node_id WHERE n.id = ANY (?::uuid[]) AND NOT n.online`, database.Array(pending)).Scan(&last).Error
	return last.At != nil && r.clock.Now.Before(r.clock.Deadline(*last.At, gateway.ReconnectGrace)), err
}

func (r *rollout) complete() error {
	if err := r.record(models.Info, "complete", "the roll-out is complete"); err != nil {
		return err
	}
	_, err := r.promote()
	return err
}

func (r *rollout) haltOnFailures() error {
	var failed []models.RolloutNode
	err := r.tx.Raw("SELECT node_name, message FROM rollout_nodes WHERE configuration_id = ? AND state = 'failed' ORDER BY batch, node_name", r.c.ID).Scan(&failed).Error
	if err != nil {
		return err
	}
	r.State, r.Reason = models.RolloutHalted, failed[0].NodeName+" failed: "+failed[0].Message
	if len(failed) > 1 {
		r.Reason = fmt.Sprintf("%d nodes failed, such as %s: %s", len(failed), failed[0].NodeName, failed[0].Message)
	}
	return r.record(models.Error, "halted", "the roll-out halted, because %s", r.Reason)
}

// members returns every node that the roll-out has reached or has yet to, in the order in which they go: those
// that an unfinished roll-out left behind, as they need a mended revision most; then the healthy, whose failure means most.
func (r *rollout) members() (members []batch.Member, err error) {
	// One that has broken since its batch is as good a reason to stop.
	err = r.tx.Exec(`
		UPDATE rollout_nodes m SET state = 'failed', message = a.message FROM assignments a
		WHERE m.configuration_id = ? AND m.state = 'succeeded' AND (a.node_id, a.configuration_id) = (m.node_id, m.configuration_id)
			AND a.revision = ? AND a.status = 'Failed'`, r.c.ID, r.Revision).Error
	if err != nil {
		return nil, err
	}
	err = r.tx.Raw(`
		(SELECT node_id AS id, state, false AS ready, grouped_by AS "group", batch FROM rollout_nodes WHERE configuration_id = ?)
		UNION ALL
		(SELECT n.id, 'pending', n.online AND a.held <> 'paused', ?, 0
			FROM assignments a JOIN node_readings n ON n.id = a.node_id
			WHERE a.configuration_id = ? AND NOT n.observe AND NOT a.withheld
				AND NOT EXISTS (SELECT FROM rollout_nodes WHERE (configuration_id, node_id) = (a.configuration_id, a.node_id))
			ORDER BY COALESCE(a.revision <> ?, false) DESC, 4, a.status = 'Compliant' DESC, lower(n.name), n.id)`,
		r.c.ID, GroupOf(r.c.Spec.Rollout.By), r.c.ID, r.c.Stable).Scan(&members).Error
	return members, err
}

// GroupOf is the SQL for the value that a node n has of what a roll-out goes by.
func GroupOf(by string) clause.Expr {
	return gorm.Expr(`CASE WHEN ? = '' THEN '' ELSE left(COALESCE(
		(SELECT facts #>> string_to_array(?, '.') FROM node_facts WHERE node_id = n.id),
		(SELECT min(substr(tag, length(?) + 2)) FROM unnest(n.tags) tag WHERE starts_with(tag, lower(?) || ':')), ''), 200) END`, by, by, by, by)
}

// start gives the revision to a batch, unless it has to wait for a window.
func (r *rollout) start(step batch.Step) error {
	windows, err := schedule.ParseWindows(r.c.Spec.Windows)
	if err != nil {
		return err
	}
	if at, ok := windows.Opens(r.clock.Now); !ok {
		r.State, r.Reason = models.RolloutHalted, "none of its windows will open again"
		return r.record(models.Error, "halted", "the roll-out halted, because %s", r.Reason)
	} else if at.After(r.clock.Now) {
		r.waitUntil(at, "waits for its window, which opens")
		return nil
	}
	if _, err := nodes.Lock(r.tx, step.Members); err != nil {
		return err
	}
	if _, err := reconcile(r.tx, r.actor, []models.Configuration{r.c}, step.Members, true); err != nil {
		return err
	}
	r.Batch++
	err = r.tx.Exec(`
		INSERT INTO rollout_nodes (configuration_id, node_id, node_name, batch, grouped_by, state, message, sent_at)
		SELECT ?, id, name, ?, ?, 'working', ?, ? FROM nodes WHERE id = ANY (?::uuid[])`,
		r.c.ID, r.Batch, step.Group, awaitingReport, r.clock.Now, database.Array(step.Members)).Error
	if err != nil {
		return err
	}
	r.Reason = fmt.Sprintf("batch %d goes to %s", r.Batch, models.Count(len(step.Members), "node"))
	if step.Canary {
		r.Reason = strings.Replace(r.Reason, " goes", ", of canaries, goes", 1)
	}
	if step.Group != "" {
		r.Reason += fmt.Sprintf(" in %s %s", r.c.Spec.Rollout.By, step.Group)
	}
	return r.record(models.Info, "batch", "%s", r.Reason)
}
