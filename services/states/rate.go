package states

import (
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
	"drover/services/events"
	"drover/services/jobs"
	"drover/services/nodes"
)

// rateNodes sets the compliance of locked nodes to the worst of their configurations, and their flags to those of any.
func rateNodes(tx *database.Tx, ids []uuid.UUID) error {
	statuses := database.Array(nodes.Statuses)
	return tx.Exec(`
		UPDATE node_states s SET compliance = r.status, overdue = r.overdue, restless = r.restless, unheard = r.unheard
		FROM (
			SELECT id, COALESCE(( ?::text[])[min(array_position(?::text[], status))], 'Unknown') AS status,
				COALESCE(bool_or(`+lapsed+`), false) AS overdue, COALESCE(bool_or(restless <> '{}'), false) AS restless,
				COALESCE(bool_or(status = 'Unknown' AND revision IS NOT NULL), false) AS unheard
			FROM unnest(?::uuid[]) id LEFT JOIN assignments ON node_id = id GROUP BY id
		) r
		WHERE s.node_id = r.id AND (s.compliance, s.overdue, s.restless, s.unheard) <> (r.status, r.overdue, r.restless, r.unheard)`,
		statuses, statuses, database.Array(ids)).Error
}

const (
	// lapsed is the condition for an assignment whose check is overdue.
	lapsed = "revision IS NOT NULL AND overdue_at < now()"
	// unflagged has the nodes that have yet to be marked so. It reads every assignment, since an index on that time would make each report dearer.
	unflagged = "FROM node_states WHERE NOT overdue AND node_id IN (SELECT node_id FROM assignments WHERE " + lapsed + ")"
	flagChunk = 1000
)

// overdueWorker marks the nodes that time alone has made overdue.
func (s *Service) overdueWorker() jobs.Worker {
	return jobs.Worker{
		Task: jobs.FlagOverdue, Every: 10 * time.Second, Due: "SELECT DISTINCT domain_id " + unflagged,
		Run: jobs.Drain(s.db, func(tx *database.Tx, actor models.Actor) (more bool, err error) {
			var ids []uuid.UUID
			if err := tx.Raw("SELECT node_id "+unflagged+" AND domain_id = ? ORDER BY node_id LIMIT ? FOR UPDATE", actor.DomainID, flagChunk).Scan(&ids).Error; err != nil {
				return false, err
			}
			events.Wake(tx, actor.DomainID)
			return len(ids) == flagChunk, rateNodes(tx, ids)
		}),
	}
}
