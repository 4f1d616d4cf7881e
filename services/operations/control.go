package operations

import (
	"context"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/gateway"
	"drover/services/jobs"
)

// control changes an operation at a person's word. Whoever may start operations of any kind gets as far as change.
func (s *Service) control(ctx context.Context, actor models.Actor, ref string, change func(*operation) error) (models.FleetOperation, error) {
	if err := actor.Need(spec.PermitOperate); err != nil && !actor.Can(spec.PermitAuthor) {
		return models.FleetOperation{}, err
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (none models.FleetOperation, _ error) {
		o, err := open(tx, actor, ref)
		if err != nil {
			return none, err
		}
		if err := change(o); err != nil {
			return none, err
		}
		if err := o.store(); err != nil {
			return none, err
		}
		if err := s.jobs.Enqueue(tx, jobs.Operate, o.DomainID); err != nil {
			return none, err
		}
		return o.counts()
	})
}

// Resume lets a halted operation go on. The nodes that have failed are excused, and not tried again.
func (s *Service) Resume(ctx context.Context, actor models.Actor, ref string) (models.FleetOperation, error) {
	return s.control(ctx, actor, ref, func(o *operation) error {
		if err := actor.Need(o.Spec.Needs()); err != nil {
			return err
		}
		if o.State != models.OperationHalted {
			return models.Refuse(models.Conflict, "operation %s is %s, and not halted", o.shortID(), o.State)
		}
		excused := o.tx.Exec("UPDATE operation_nodes SET state = 'excused' WHERE operation_id = ? AND state = 'failed'", o.ID)
		if o.State, o.Reason = models.OperationRunning, "about to go on"; excused.Error != nil {
			return excused.Error
		}
		return o.record(models.Info, "resumed", "resumed, excusing %s", models.Count(int(excused.RowsAffected), "failed node"))
	})
}

// Cancel keeps the waiting nodes from going, and asks those under way to stop. It ends once they have.
func (s *Service) Cancel(ctx context.Context, actor models.Actor, ref string) (models.FleetOperation, error) {
	return s.control(ctx, actor, ref, func(o *operation) error {
		if o.EndedAt != nil {
			return models.Refuse(models.Conflict, "operation %s has ended already: it is %s", o.shortID(), o.State)
		} else if o.State == models.OperationCancelling {
			return nil
		}
		o.State, o.Reason = models.OperationCancelling, actor.Name+" cancelled it"
		if err := o.record(models.Warning, "cancelling", "asked it to stop"); err != nil {
			return err
		}
		err := o.tx.Exec("UPDATE operation_nodes SET state = 'cancelled', message = 'its turn had not come', ended_at = now() WHERE operation_id = ? AND state = 'pending'", o.ID).Error
		if err == nil && o.Chore != nil {
			err = o.stopChores()
		}
		if err != nil {
			return err
		}
		return o.advance()
	})
}

// stopChores puts a stop in the place of each open request.
func (o *operation) stopChores() error {
	var ids []uuid.UUID
	if err := o.tx.Raw("DELETE FROM requests WHERE operation_id = ? AND answer IS NULL RETURNING node_id", o.ID).Scan(&ids).Error; err != nil {
		return err
	}
	stops := make([]gateway.Request, len(ids))
	for i, id := range ids {
		stops[i] = o.request(id, protocol.RequestStop, o.clock.Now.Add(o.limit()))
	}
	return gateway.Ask(o.tx, stops)
}
