package states

import (
	"context"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/events"
	"drover/services/query"
)

// RunLog is what the programs of a run's configurations printed on its nodes, from its start until each answered.
func (s *Service) RunLog(ctx context.Context, actor models.Actor, id uuid.UUID) (events.Log, error) {
	if err := actor.Need(spec.PermitLogs); err != nil {
		return events.Log{}, err
	}
	run, err := query.Take[models.Run](query.InDomain(s.db.Read(ctx), "runs", actor).Where("id = ?", id), "run", id.String())
	// Agents send output once a second, so the last of it may come after the answer.
	return events.Output(actor, models.OutputEvent, `time BETWEEN ? AND ? AND EXISTS (
		SELECT FROM requests q WHERE q.run_id = ? AND (q.node_id, q.configuration) = (output_lines.node_id, output_lines.configuration)
		AND output_lines.time < COALESCE(q.answered_at + interval '2 seconds', q.expires_at))`, run.CreatedAt, run.ExpiresAt, id), err
}
