package states

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/jobs"
)

type reply struct {
	ID      uuid.UUID       `json:"id"`
	NodeID  uuid.UUID       `json:"node_id"`
	Session int64           `json:"session"`
	Answer  protocol.Answer `json:"answer"`
	Digest  string          `json:"digest"`
}

// Answer stores an agent's answer to one of its own requests. A second or late one is dropped.
func (s *Service) Answer(ctx context.Context, session *gateway.Session, answer protocol.Answer) error {
	report := protocol.Report{Revision: answer.Revision, Status: answer.Status, Held: answer.Held, Message: answer.Message, Resources: answer.Resources}
	cleanReport(&report)
	// Without its id, it is the same for nodes that say the same.
	kept := protocol.Answer{Status: report.Status, Held: report.Held, Message: summarise(report, false).message}
	kept.Resources = slices.DeleteFunc(report.Resources, func(r protocol.ResourceResult) bool { return r.Result == protocol.ResultUnchanged })
	text, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	kept.ID, kept.Revision = answer.ID, report.Revision
	_, err = s.answers.Do(ctx, reply{answer.ID, session.Actor.ID, session.Welcome.Session, kept, protocol.Hash(text)})
	return err
}

func (s *Service) storeAnswers(tx *database.Tx, calls []*database.Call[reply, struct{}]) error {
	replies := make([]reply, len(calls))
	for i, call := range calls {
		replies[i] = call.In
	}
	var woken []struct {
		DomainID uuid.UUID
		Checked  bool
	}
	err := tx.Raw(`
		WITH answered AS (
			UPDATE requests q SET answer = r.answer, digest = r.digest, answered_at = now()
			FROM json_to_recordset(?::json) AS r (id uuid, node_id uuid, session bigint, answer json, digest text) JOIN node_states s USING (node_id, session)
			WHERE (q.id, q.node_id) = (r.id, r.node_id) AND q.answer IS NULL AND q.expires_at > now() RETURNING s.domain_id, q.kind
		)
		SELECT domain_id, bool_or(kind = 'check') AS checked FROM answered GROUP BY 1`, database.JSON(replies)).Scan(&woken).Error
	for i := 0; i < len(woken) && err == nil; i++ {
		if events.Wake(tx, woken[i].DomainID); woken[i].Checked {
			err = s.jobs.Enqueue(tx, jobs.RollOut, woken[i].DomainID)
		}
	}
	return err
}
