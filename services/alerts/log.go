package alerts

import (
	"context"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
)

// DeliverySchema says how deliveries are filtered and sorted.
var DeliverySchema = query.Schema{
	Fields: []query.Field{
		query.Search("summary", "receiver", "result"),
		query.Ref("receiver", "receiver_id", "receiver"),
		query.Choice("state", "state", "pending", "delivered", "failed"),
		query.Choice("kind", "kind", append(spec.AlertDrift.Choices(), models.TestAlert)...),
		query.Moment("since", "created_at", ">="),
		query.Sorted("created_at", "created_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "created_at", Descending: true}},
	Unique: query.ByID,
	Large:  true,
}

// Deliveries returns a page of the delivery log, newest first.
func (s *Service) Deliveries(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Delivery], error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.Page[models.Delivery]{}, err
	}
	return query.Run[models.Delivery](query.InDomain(s.db.Read(ctx), "delivery_readings", actor), DeliverySchema, list)
}

// Delivery returns one delivery.
func (s *Service) Delivery(ctx context.Context, actor models.Actor, ref string) (models.Delivery, error) {
	return findDelivery(s.db.Read(ctx), actor, ref)
}

func findDelivery(db *gorm.DB, actor models.Actor, ref string) (models.Delivery, error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.Delivery{}, err
	}
	return query.Get[models.Delivery](query.InDomain(db, "delivery_readings", actor), "delivery", ref)
}

// Retry queues a failed delivery again, or ends the back-off of one that is pending.
func (s *Service) Retry(ctx context.Context, actor models.Actor, ref string) (models.Delivery, error) {
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (models.Delivery, error) {
		d, err := findDelivery(tx.DB, actor, ref)
		if err != nil {
			return d, err
		} else if d.State == models.DeliveryDelivered {
			return d, models.Refuse(models.Conflict, "this alert has been delivered")
		}
		if err := tx.Exec("UPDATE deliveries SET state = 'pending', due_at = now(), queued_at = now() WHERE id = ? AND state = 'failed'", d.ID).Error; err != nil {
			return d, err
		}
		if err := s.hasten(tx, d.ReceiverID); err != nil {
			return d, err
		}
		line := models.Event{Kind: "receiver.retried", Message: "Sending an alert to " + d.Receiver + " again"}
		if err := events.Record(tx, line.About(d.ReceiverID, d.Receiver).By(actor)); err != nil {
			return d, err
		}
		return findDelivery(tx.DB, actor, d.ID.String())
	})
}
