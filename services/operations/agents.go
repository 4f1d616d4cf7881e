package operations

import (
	"context"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/jobs"
	"drover/services/query"
)

const maxMessage = 1000

// heard is an outcome, and who sent it.
type heard struct {
	protocol.Outcome
	NodeID  uuid.UUID `json:"node_id"`
	Session int64     `json:"session"`
}

// Hear stores how one of an agent's own chores stands. Nothing replaces an ending.
func (s *Service) Hear(ctx context.Context, session *gateway.Session, outcome protocol.Outcome) error {
	// Masking may have made the output longer.
	outcome.Message, outcome.Output = models.Text(outcome.Message, maxMessage), models.Text(outcome.Output, 2*protocol.MaxChoreOutput)
	if outcome.Ending = protocol.Ending(models.Text(string(outcome.Ending), maxName)); outcome.ExitStatus != nil && (*outcome.ExitStatus < 0 || *outcome.ExitStatus > 255) {
		outcome.ExitStatus = nil
	}
	_, err := s.outcomes.Do(ctx, heard{outcome, session.Actor.ID, session.Welcome.Session})
	return err
}

func (s *Service) storeOutcomes(tx *database.Tx, calls []*database.Call[heard, struct{}]) error {
	all := make([]heard, len(calls))
	for i, call := range calls {
		all[i] = call.In
	}
	var woken []struct {
		DomainID uuid.UUID
		Ended    bool
	}
	// What comes after the server has given a node up is kept too: it tells what really happened.
	err := tx.Raw(`
		WITH stored AS (
			UPDATE operation_nodes m SET (ending, said, exit_status, output, digest) =
				(COALESCE(r.ending, ''), COALESCE(r.message, ''), r.exit_status, COALESCE(r.output, ''), COALESCE(encode(sha256(convert_to(r.output, 'UTF8')), 'hex'), ''))
			FROM json_to_recordset(?::json) AS r (id uuid, node_id uuid, session bigint, ending text, message text, exit_status integer, output text)
			JOIN node_states s USING (node_id, session)
			WHERE (m.operation_id, m.node_id) = (r.id, r.node_id) AND m.started_at IS NOT NULL AND m.ending = '' RETURNING s.domain_id, m.ending
		)
		SELECT domain_id, bool_or(ending <> '') AS ended FROM stored GROUP BY 1`, database.JSON(all)).Scan(&woken).Error
	for i := 0; i < len(woken) && err == nil; i++ {
		if events.Wake(tx, woken[i].DomainID); woken[i].Ended {
			err = s.jobs.Enqueue(tx, jobs.Operate, woken[i].DomainID)
		}
	}
	return err
}

// Offered refuses a binary unless an agent's node is being upgraded to it. It reports whether that is an image, and not a server's own.
func (s *Service) Offered(ctx context.Context, agent models.Actor, sum string) (image bool, err error) {
	sum = models.Text(sum, 64)
	found, err := query.Take[struct{ Image bool }](s.db.Read(ctx).Table("operations").Select("image_id IS NOT NULL AS image").
		Where("chore->>'sha256' = ? AND id IN (SELECT operation_id FROM operated_nodes WHERE node_id = ?)", sum, agent.ID), "upgrade of this node to the binary", sum)
	return found.Image, err
}
