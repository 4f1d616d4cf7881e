package policies

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/jobs"
	"drover/services/nodes"
	"drover/services/query"
)

// modelStates lists the states from most to least in need of a person, which is how they sort.
var modelStates = []string{string(models.ModelFailed), string(models.ModelWaiting), string(models.ModelRunning), string(models.ModelComplete)}

// ActiveModelSchema says how active models are filtered and sorted.
var ActiveModelSchema = query.Schema{
	Columns: `id, node_id, name, online, policy_id, policy, number, model_name, state, step, step_number, step_count, attempt, deadline, reason,
		fits, model_changed, policy_deleted, created_at, updated_at`,
	Fields: []query.Field{
		query.Search("name", "policy", "model_name", "step", "reason", "id"),
		query.Ref("node", "node_id", "name"),
		query.Ref("policy", "policy_id", "policy"),
		query.Ref("model", "(model->>'id')::uuid", "model_name"),
		query.Choice("state", "state", modelStates...),
		query.Flag("fits", "fits").Describe("Whether the node still has the policy's tags"),
		query.Flag("model_changed", "model_changed").Describe("Whether the policy would now run other steps"),
		query.Sorted("number", "number", "int"),
		query.Sorted("created_at", "created_at", "timestamptz"),
		query.Sorted("updated_at", "updated_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "policy"}, {Field: "number"}},
	Unique: query.ByID,
}

// LogSchema says how the lines of active models' logs are filtered and sorted.
var LogSchema = query.Schema{
	Fields: append(query.LogFields([]string{"result", "step"}, []string{"node_name", "policy", "action"}, []string{"node_name", "policy", "actor"}),
		query.ID("active_model", "active_model_id"),
		query.Ref("node", "node_id", "node_name"),
		query.Ref("policy", "policy_id", "policy"),
		query.Choice("state", "state", modelStates...),
		query.Text("action", "action"),
	),
	Sort:   []query.Order{{Field: "time"}},
	Unique: []query.Key{{SQL: "active_model_id", Type: "uuid"}, {SQL: "seq", Type: "int"}},
	Large:  true,
}

func activeReadings(db *gorm.DB, actor models.Actor) *gorm.DB {
	return query.InDomain(db, "active_model_readings", actor)
}

// ActiveModels returns a page of active models.
func (s *Service) ActiveModels(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.ActiveModel], error) {
	return listByNode[models.ActiveModel](s.db.Read(ctx), actor, spec.PermitRead, activeReadings, ActiveModelSchema, list)
}

// Details is ActiveModels with each one's model, policy, node and facts. It leaves out logs and the sources of tags.
func (s *Service) Details(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.ActiveModelDetail], error) {
	db, schema := s.db.Read(ctx), ActiveModelSchema
	schema.Columns += ", model, policy_spec, log_lines"
	page, err := listByNode[models.ActiveModelDetail](db, actor, spec.PermitRead, activeReadings, schema, list)
	if err != nil {
		return page, err
	}
	ids := make([]uuid.UUID, len(page.Items))
	for i, a := range page.Items {
		ids[i] = a.NodeID
	}
	found, err := nodes.WithFacts(db, actor, ids)
	for i, id := range ids {
		page.Items[i].Node = found[id]
	}
	return page, err
}

// Log returns a page of every active model's log, merged, oldest first unless asked otherwise.
func (s *Service) Log(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Transition], error) {
	return database.Search(ctx, s.db, func(db *gorm.DB) (models.Page[models.Transition], error) {
		return listByNode[models.Transition](db, actor, spec.PermitLogs, logReadings, LogSchema, list)
	})
}

// MergedLog is Log for an events.Reader.
func MergedLog(actor models.Actor) events.Log {
	return events.Log{Schema: LogSchema, Rows: func(db *gorm.DB) *gorm.DB {
		return query.InDomain(db, `(
			SELECT *, old_state AS move_old_state, state AS move_state, step_number AS move_step_number, step AS move_step, action AS move_action,
				since_last_ms AS move_since_last_ms, since_first_ms AS move_since_first_ms FROM active_model_lines) AS log`, actor)
	}}
}

func listByNode[T any](db *gorm.DB, actor models.Actor, need spec.Permission, from func(*gorm.DB, models.Actor) *gorm.DB, schema query.Schema, list query.List) (models.Page[T], error) {
	if err := actor.Need(need); err != nil {
		return models.Page[T]{}, err
	}
	list, err := nodes.ResolveFilter(db, actor, list)
	if err != nil {
		return models.Page[T]{}, err
	}
	return query.Run[T](from(db, actor), schema, list)
}

func logReadings(db *gorm.DB, actor models.Actor) *gorm.DB {
	return query.InDomain(db, "active_model_lines", actor)
}

// LogOf returns a page of one active model's log.
func (s *Service) LogOf(ctx context.Context, actor models.Actor, ref string, list query.List) (models.Page[models.Transition], error) {
	if err := actor.Need(spec.PermitLogs); err != nil {
		return models.Page[models.Transition]{}, err
	}
	a, err := findActive[models.ActiveModel](s.db.Read(ctx), actor, ref)
	if err != nil {
		return models.Page[models.Transition]{}, err
	}
	return s.Log(ctx, actor, list.Where("active_model", a.ID.String()))
}

// ActiveModel returns an active model with its model, its node and its log.
func (s *Service) ActiveModel(ctx context.Context, actor models.Actor, ref string) (a models.ActiveModelDetail, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return a, err
	}
	return database.View(ctx, s.db, func(db *gorm.DB) (models.ActiveModelDetail, error) { return readActive(db, actor, ref) })
}

func readActive(db *gorm.DB, actor models.Actor, ref string) (a models.ActiveModelDetail, err error) {
	if a, err = findActive[models.ActiveModelDetail](db, actor, ref); err != nil {
		return a, err
	}
	a.Log = []models.Transition{}
	if a.Node, err = nodes.Detail(db, actor, a.NodeID.String()); err != nil || !actor.Can(spec.PermitLogs) {
		return a, err
	}
	err = logReadings(db, actor).Where("active_model_id = ?", a.ID).Order("seq DESC").Limit(models.MaxShownLog).Scan(&a.Log).Error
	slices.Reverse(a.Log)
	return a, err
}

// Tally counts the domain's active models by state.
func (s *Service) Tally(ctx context.Context, actor models.Actor) (tally models.ModelTally, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return tally, err
	}
	err = s.db.Read(ctx).Raw(`
		SELECT `+database.Sum("state = 'running'")+` AS running, `+database.Sum("state = 'waiting'")+` AS waiting,
			`+database.Sum("state = 'complete'")+` AS complete, `+database.Sum("state = 'failed'")+` AS failed,
			(SELECT COALESCE(sum(nodes), 0) FROM node_tallies WHERE domain_id = ? AND tag = ?) - COALESCE(sum(nodes), 0) AS unbound
		FROM model_tallies WHERE domain_id = ?`, actor.DomainID, nodes.EveryNode, actor.DomainID).Scan(&tally).Error
	return tally, err
}

// Approve lets an active model that waits for a person go on.
func (s *Service) Approve(ctx context.Context, actor models.Actor, ref string, in spec.Decision) (models.ActiveModel, error) {
	return s.act(ctx, actor, ref, func(r *run, m moment) error {
		return r.decide(m, models.ActApprove, in.Step, models.Description(in.Comment))
	})
}

// Reject fails an active model that waits for a person. The node stays bound, so no other policy takes it.
func (s *Service) Reject(ctx context.Context, actor models.Actor, ref string, in spec.Decision) (models.ActiveModel, error) {
	return s.act(ctx, actor, ref, func(r *run, m moment) error {
		return r.decide(m, models.ActReject, in.Step, models.Description(in.Comment))
	})
}

// Retry starts a failed active model again at the step that failed.
func (s *Service) Retry(ctx context.Context, actor models.Actor, ref string) (models.ActiveModel, error) {
	return s.act(ctx, actor, ref, (*run).retry)
}

func (s *Service) act(ctx context.Context, actor models.Actor, ref string, move func(*run, moment) error) (models.ActiveModel, error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return models.ActiveModel{}, err
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (a models.ActiveModel, err error) {
		if a, err = findActive[models.ActiveModel](tx.DB, actor, ref); err != nil {
			return a, err
		}
		runs, m, err := lockRuns(tx, actor, []uuid.UUID{a.NodeID})
		if err != nil {
			return a, err
		}
		if len(runs) == 0 || runs[0].ID != a.ID {
			return a, query.NotFound("active model", ref)
		}
		if err := move(runs[0], m); err != nil {
			return a, err
		}
		if err := storeRuns(tx, actor, runs); err != nil {
			return a, err
		}
		if err := s.jobs.Enqueue(tx, jobs.Advance, actor.DomainID); err != nil {
			return a, err
		}
		return findActive[models.ActiveModel](tx.DB, actor, a.ID.String())
	})
}
