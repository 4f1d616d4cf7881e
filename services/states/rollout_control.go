package states

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/jobs"
	"drover/services/query"
)

// RolloutNodeSchema says how the nodes of a roll-out are filtered and sorted.
var RolloutNodeSchema = query.Schema{
	Fields: []query.Field{
		query.Ref("node", "node_id", "node_name"),
		query.Choice("state", "state", "failed", "working", "excused", "skipped", "pending", "succeeded"),
		query.Sorted("batch", "batch", "int"),
	},
	Sort:   []query.Order{{Field: "state"}, {Field: "batch"}, {Field: "node"}},
	Unique: []query.Key{{SQL: "node_id", Type: "uuid"}},
}

// RolloutNodes returns a page of the targets of a configuration's latest roll-out.
func (s *Service) RolloutNodes(ctx context.Context, actor models.Actor, ref string, list query.List) (models.Page[models.RolloutNode], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.RolloutNode]{}, err
	}
	db := s.db.Read(ctx)
	c, err := FindConfiguration(db, actor, ref)
	if err != nil {
		return models.Page[models.RolloutNode]{}, err
	}
	return query.Run[models.RolloutNode](rolloutMembers(db, c), RolloutNodeSchema, list)
}

// RolloutBatches counts the targets of a configuration's latest roll-out, in the order of its batches.
func (s *Service) RolloutBatches(ctx context.Context, actor models.Actor, ref string) (counts []models.BatchCount, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	db := s.db.Read(ctx)
	c, err := FindConfiguration(db, actor, ref)
	if err != nil {
		return nil, err
	}
	err = rolloutMembers(db, c).Select("batch, state, count(*) AS nodes").Group("batch, state").Order("batch = 0, batch").Scan(&counts).Error
	return counts, err
}

func rolloutMembers(db *gorm.DB, c models.Configuration) *gorm.DB {
	// Once it is complete, a target that went in no batch has the revision without having tried it.
	rows := db.Raw(`
		SELECT node_id, COALESCE(n.name, m.node_name) AS node_name, COALESCE(n.online, false) AS online, COALESCE(m.batch, 0) AS batch,
			COALESCE(m.state, ?) AS state, COALESCE(a.revision, 0) AS revision, COALESCE(m.message, a.message) AS message, a.report_id
		FROM (SELECT * FROM rollout_nodes WHERE configuration_id = ?) m FULL JOIN (SELECT * FROM assignments WHERE configuration_id = ?) a USING (node_id)
		LEFT JOIN node_readings n ON n.id = node_id`,
		map[bool]models.MemberState{true: models.MemberSkipped, false: models.MemberPending}[c.Stable == c.Revision], c.ID, c.ID)
	return db.Table("(?) AS members", rows)
}

// addRollouts fills in how each configuration's latest change stands.
func addRollouts(db *gorm.DB, configurations []models.Configuration, ids []uuid.UUID) error {
	var rows []struct {
		ConfigurationID uuid.UUID
		models.Rollout
		// Unheard counts the targets that have not reported on what they are given.
		Unheard int
		Frozen  bool
	}
	err := db.Raw(`
		SELECT r.*, r.from_revision AS "from", members.*, targets.*, (SELECT frozen_at IS NOT NULL FROM installation) AS frozen FROM rollouts r,
		LATERAL (
			SELECT `+database.Sum("state = 'working'")+` AS working, `+database.Sum("state = 'succeeded'")+` AS succeeded,
				`+database.Sum("state IN ('failed', 'excused')")+` AS failed, `+database.Sum("state = 'skipped'")+` AS skipped
			FROM rollout_tallies WHERE configuration_id = r.configuration_id
		) members,
		LATERAL (
			SELECT `+database.Sum("r.state <> 'complete' AND a.revision IS DISTINCT FROM r.revision")+` AS waiting,
				`+database.Sum("a.status = 'Unknown' AND a.revision IS NOT NULL")+` AS unheard
			FROM assignment_tallies a WHERE a.configuration_id = r.configuration_id
		) targets
		WHERE r.configuration_id = ANY (?::uuid[])`, database.Array(ids)).Scan(&rows).Error
	for _, row := range rows {
		c := &configurations[slices.Index(ids, row.ConfigurationID)]
		c.Rollout = row.Rollout
		// What went to all at once is still on its way until all that are online have reported.
		if row.State == models.RolloutComplete && row.Unheard > 0 && (atOnce(c.Spec) || row.RolledBack) {
			if err := awaitReports(db, c); err != nil {
				return err
			}
		}
		if row.Frozen && c.Rollout.State == models.RolloutRunning {
			c.Rollout.Reason = "Drover is frozen"
		}
	}
	return err
}

func awaitReports(db *gorm.DB, c *models.Configuration) error {
	var silent int
	// The first condition is implied by the rest, but has an index.
	err := db.Raw(`
		SELECT count(*) FROM node_states s JOIN assignments a USING (node_id)
		WHERE s.unheard AND s.server_id IS NOT NULL AND s.domain_id = ? AND s.server_id = ANY (ARRAY(SELECT id FROM servers WHERE lease_until > now()))
			AND a.configuration_id = ? AND a.status = 'Unknown' AND a.revision IS NOT NULL`, c.DomainID, c.ID).Scan(&silent).Error
	if silent > 0 {
		c.Rollout.State, c.Rollout.Waiting, c.Rollout.Reason = models.RolloutRunning, silent, "waits for reports from "+models.Count(silent, "node")
	}
	return err
}

// control changes a configuration's roll-out for a person, and returns the configuration.
func (s *Service) control(ctx context.Context, actor models.Actor, ref string, change func(*rollout) error) (models.Configuration, error) {
	var id uuid.UUID
	err := s.db.Transact(ctx, func(tx *database.Tx) error {
		r, err := takeRollout(tx, actor, ref)
		if err != nil {
			return err
		}
		if id = r.c.ID; r.State == models.RolloutComplete {
			return models.Refuse(models.Conflict, "configuration %s has no roll-out under way", r.c.Name)
		}
		if err := change(r); err != nil {
			return err
		}
		if err := r.store(); err != nil {
			return err
		}
		return s.jobs.Enqueue(tx, jobs.RollOut, actor.DomainID)
	})
	if err != nil {
		return models.Configuration{}, err
	}
	return s.Configuration(ctx, actor, id.String())
}

func takeRollout(tx *database.Tx, actor models.Actor, ref string) (*rollout, error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return nil, err
	}
	if err := tx.LockDefinitions(actor); err != nil {
		return nil, err
	}
	c, err := FindConfiguration(tx.DB, actor, ref)
	if err != nil {
		return nil, err
	}
	return openRollout(tx, actor, c)
}

// Halt stops a roll-out from starting more batches.
func (s *Service) Halt(ctx context.Context, actor models.Actor, ref string) (models.Configuration, error) {
	return s.control(ctx, actor, ref, func(r *rollout) error {
		if r.State == models.RolloutHalted {
			return nil
		}
		r.State, r.Reason, r.DueAt = models.RolloutHalted, actor.Name+" halted it", &r.clock.Now
		return r.record(models.Warning, "halted", "halted the roll-out")
	})
}

// Resume lets a halted roll-out go on, with its failures so far excused. One that waits for its start time starts now.
func (s *Service) Resume(ctx context.Context, actor models.Actor, ref string) (models.Configuration, error) {
	return s.control(ctx, actor, ref, func(r *rollout) error {
		if r.State == models.RolloutRunning && r.StartAt == nil {
			return models.Refuse(models.Conflict, "the roll-out of %s is not halted (%s)", r.c.Name, r.Reason)
		}
		if err := r.tx.Exec("UPDATE rollout_nodes SET state = 'excused' WHERE configuration_id = ? AND state = 'failed'", r.c.ID).Error; err != nil {
			return err
		}
		// Undoing a halt must not bring forward a change that was meant for later.
		if r.State == models.RolloutHalted && r.StartAt != nil && r.StartAt.After(r.clock.Now) {
			r.waitUntil(*r.StartAt, "starts")
		} else {
			r.StartAt, r.DueAt, r.Reason = nil, &r.clock.Now, "about to go on"
		}
		r.State, r.RolledBack = models.RolloutRunning, false
		return r.record(models.Info, "resumed", "resumed the roll-out")
	})
}
