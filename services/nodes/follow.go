package nodes

import (
	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
	"drover/services/jobs"
)

// followChunk is how many changed nodes one transaction follows up.
const followChunk = 1000

// Follower is a later service's part in following up locked nodes whose names, tags or facts have changed.
type Follower func(tx *database.Tx, actor models.Actor, ids []uuid.UUID) error

// Worker follows up changed nodes: the tag rules first, then each follower, in one
// transaction. So no policy or configuration sees a node before it has all its tags.
func (s *Service) Worker(followers ...Follower) jobs.Worker {
	return jobs.Worker{
		Task: jobs.Retarget, Every: jobs.SweepInterval,
		Due: "SELECT DISTINCT domain_id FROM node_states WHERE targets_due_at <= now()",
		Run: jobs.Drain(s.db, func(tx *database.Tx, actor models.Actor) (more bool, err error) {
			if err := tx.FollowDefinitions(actor); err != nil {
				return false, err
			}
			var ids []uuid.UUID
			err = tx.Raw(`
				UPDATE node_states SET targets_due_at = NULL WHERE node_id = ANY (ARRAY(
					SELECT node_id FROM node_states WHERE domain_id = ? AND targets_due_at IS NOT NULL ORDER BY node_id LIMIT ? FOR UPDATE
				)) RETURNING node_id`, actor.DomainID, followChunk).Scan(&ids).Error
			if err != nil || len(ids) == 0 {
				return false, err
			}
			err = ApplyRules(tx, actor.DomainID, ids)
			for i := 0; i < len(followers) && err == nil; i++ {
				err = followers[i](tx, actor, ids)
			}
			return len(ids) == followChunk, err
		}),
	}
}

// markDue has the worker follow locked nodes up.
func (s *Service) markDue(tx *database.Tx, domainID uuid.UUID, ids []uuid.UUID) error {
	if len(ids) == 0 {
		return nil
	}
	if err := tx.Exec("UPDATE node_states SET targets_due_at = now() WHERE node_id = ANY (?::uuid[])", database.Array(ids)).Error; err != nil {
		return err
	}
	return s.jobs.Enqueue(tx, jobs.Retarget, domainID)
}

// CatchUp applies the tag rules to those of the locked nodes that are still due, for a caller that is about to select them by tag.
func CatchUp(tx *database.Tx, domainID uuid.UUID, ids []uuid.UUID) error {
	var due []uuid.UUID
	err := tx.Raw("SELECT node_id FROM node_states WHERE node_id = ANY (?::uuid[]) AND targets_due_at IS NOT NULL", database.Array(ids)).Scan(&due).Error
	if err != nil {
		return err
	}
	return ApplyRules(tx, domainID, due)
}
