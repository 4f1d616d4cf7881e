package policies

import (
	"fmt"
	"slices"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/clusters"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/jobs"
	"drover/services/nodes"
)

// advanceChunk is how many active models one transaction moves.
const advanceChunk = 500

// runDue is the condition for an active model a whose time has come, or whose node has reported.
const runDue = `a.due_at IS NOT NULL AND (SELECT frozen_at IS NULL FROM installation) AND (a.due_at <= now() OR a.awaited_id IS NOT NULL
	AND a.awaited <> COALESCE((SELECT status FROM assignments WHERE (node_id, configuration_id) = (a.node_id, a.awaited_id)), ''))`

// advance moves some of the domain's active models that are due.
func (s *Service) advance(tx *database.Tx, actor models.Actor) (more bool, err error) {
	if err := tx.FollowDefinitions(actor); err != nil {
		return false, err
	}
	// Two workers would only pick the same rows, and queue for each.
	if err := tx.Lock("advance " + actor.DomainID.String()); err != nil {
		return false, err
	}
	var ids []uuid.UUID
	// A report brings the time forward, so the index finds most. The second look reads every model that waits.
	for _, first := range []string{"a.due_at <= now()", "true"} {
		if err == nil && len(ids) == 0 {
			err = tx.Raw("SELECT node_id FROM active_models a WHERE domain_id = ? AND "+first+" AND "+runDue+" LIMIT ?", actor.DomainID, advanceChunk).Scan(&ids).Error
		}
	}
	if err != nil || len(ids) == 0 {
		return false, err
	}
	var joins bool
	err = tx.Raw(`SELECT EXISTS (SELECT FROM active_models WHERE node_id = ANY (?::uuid[]) AND model @> '{"steps": [{"kind": "join"}]}')`, database.Array(ids)).Scan(&joins).Error
	if err == nil && joins {
		err = clusters.Lock(tx, actor)
	}
	if err != nil {
		return false, err
	}
	runs, m, err := lockRuns(tx, actor, ids)
	if err != nil {
		return false, err
	}
	// A newer server moves those that have a kind of step which this one does not know.
	runs = slices.DeleteFunc(runs, func(r *run) bool {
		return slices.ContainsFunc(r.Model.Steps, func(step models.Step) bool { return kindOf(step) == nil })
	})
	// An attempt that has just begun is looked at once more, for the reason why it waits.
	for moving := runs; len(moving) > 0; {
		if moving, err = s.advanceOnce(tx, actor, m, moving); err != nil {
			return false, err
		}
	}
	return len(runs) == advanceChunk, storeRuns(tx, actor, runs)
}

// advanceOnce looks at runs, moves them, and sets off and returns those that began an attempt.
func (s *Service) advanceOnce(tx *database.Tx, actor models.Actor, m moment, runs []*run) (began []*run, err error) {
	findings := make(map[*run]finding, len(runs))
	for kind, group := range underWay(runs) {
		found, err := kind.look(s, tx, group)
		if err != nil {
			return nil, err
		}
		for i, f := range found {
			findings[group[i]] = f
		}
	}
	for _, r := range runs {
		if r.advance(m, findings[r]) {
			began = append(began, r)
		}
	}
	for kind, group := range underWay(began) {
		if err := kind.begin(s, tx, actor, group); err != nil {
			return nil, err
		}
	}
	return began, nil
}

// Restart starts the models of locked nodes again, because their machines are new. It is a nodes.Follower.
func (s *Service) Restart(tx *database.Tx, actor models.Actor, ids []uuid.UUID) error {
	runs, m, err := lockRuns(tx, actor, ids)
	if err != nil || len(runs) == 0 {
		return err
	}
	for _, r := range runs {
		r.restart(m)
	}
	if err := storeRuns(tx, actor, runs); err != nil {
		return err
	}
	return s.jobs.Enqueue(tx, jobs.Advance, actor.DomainID)
}

// underWay groups the runs that are in an attempt by the kind of their step.
func underWay(runs []*run) map[stepKind][]*run {
	groups := map[stepKind][]*run{}
	for _, r := range runs {
		if kind := kindOf(r.step()); r.BeganAt != nil {
			groups[kind] = append(groups[kind], r)
		}
	}
	return groups
}

// lockRuns locks nodes, and returns their active models and the moment from which it holds them.
func lockRuns(tx *database.Tx, actor models.Actor, nodeIDs []uuid.UUID) (runs []*run, m moment, err error) {
	if _, err := nodes.Lock(tx, nodeIDs); err != nil {
		return nil, m, err
	}
	err = tx.Raw("SELECT a.*, n.name AS node_name FROM active_models a JOIN nodes n ON n.id = a.node_id WHERE a.node_id = ANY (?::uuid[]) ORDER BY a.created_at, a.number",
		database.Array(nodeIDs)).Scan(&runs).Error
	if err != nil {
		return nil, m, err
	}
	m, err = readMoment(tx, actor)
	return runs, m, err
}

func readMoment(tx *database.Tx, actor models.Actor) (moment, error) {
	clock, err := gateway.ReadClock(tx.DB)
	return moment{clock, actor.Name}, err
}

// logColumns are those of active_model_log that the database does not fill in.
const logColumns = "active_model_id, seq, domain_id, time, old_state, state, step_number, step, action, result, actor, since_last_ms, since_first_ms"

// storeRuns writes runs whose nodes are locked, with their new lines and an event for each.
func storeRuns(tx *database.Tx, actor models.Actor, runs []*run) error {
	if len(runs) == 0 {
		return nil
	}
	type logRow struct {
		models.Transition
		DomainID uuid.UUID `json:"domain_id"`
	}
	log := []logRow{}
	var lines []models.Event
	for _, r := range runs {
		for _, t := range r.unsaved {
			log, lines = append(log, logRow{t, r.DomainID}), append(lines, r.event(t).By(actor))
		}
	}
	err := tx.Exec(`
		WITH runs AS (
			INSERT INTO active_models SELECT * FROM json_populate_recordset(NULL::active_models, ?::json)
			ON CONFLICT (id) DO UPDATE SET (state, step_number, attempt, reason, began_at, deadline, awaited_id, awaited, due_at, lines, updated_at, passed) =
				(excluded.state, excluded.step_number, excluded.attempt, excluded.reason, excluded.began_at, excluded.deadline,
				excluded.awaited_id, excluded.awaited, excluded.due_at, excluded.lines, excluded.updated_at, excluded.passed)
		)
		INSERT INTO active_model_log (`+logColumns+`) SELECT `+logColumns+` FROM json_populate_recordset(NULL::active_model_log, ?::json)`, database.JSON(runs), database.JSON(log)).Error
	if err != nil {
		return err
	}
	return events.Record(tx, lines...)
}

// event is a transition's line on the node's timeline, which outlives the active model's own log.
func (r *run) event(t models.Transition) models.Event {
	e := models.Event{
		Time:    t.Time,
		Kind:    "active_model." + string(t.Action),
		Message: fmt.Sprintf("%s, step %d of %d, %s: %s", r.Model.Name, t.StepNumber, len(r.Model.Steps), t.Step, t.Result),
	}
	switch {
	case t.Action == models.ActBind:
		e.Message = fmt.Sprintf("Bound as %s, to model %s: %s", r.title(), r.Model.Name, t.Result)
	case t.State == models.ModelComplete:
		e.Kind, e.Message = "active_model.complete", e.Message+"; the model is complete"
	case t.State == models.ModelFailed:
		e.Kind, e.Level = "active_model.failed", models.Error
	case t.State == models.ModelWaiting:
		e.Kind, e.Message = "active_model.waiting", fmt.Sprintf("%s waits for approval at step %d of %d", r.Model.Name, t.StepNumber, len(r.Model.Steps))
	case t.Action == models.ActTimeout, t.Action == models.ActFail, t.Action == models.ActReport:
		e.Level = models.Warning
	}
	return e.About(r.ID, r.title()).On(models.NodeRef{ID: r.NodeID, Name: r.NodeName})
}
