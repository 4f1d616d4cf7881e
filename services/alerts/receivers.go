package alerts

import (
	"context"
	"encoding/json"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
	"drover/services/secrets"
)

// MaxReceivers is how many receivers a domain holds.
const MaxReceivers = 50

var receiverKind = events.Kind{Name: models.KindReceiver, Noun: "receiver", Table: "receivers", Limit: MaxReceivers}

// ReceiverSchema says how receivers are filtered and sorted.
var ReceiverSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "spec->>'description'", "target"),
		query.Text("name", "name"),
		query.Choice("type", "spec->>'type'", spec.ByWebhook.Choices()...),
		query.Sorted("updated_at", "updated_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// Receivers returns a page of receivers.
func (s *Service) Receivers(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Receiver], error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.Page[models.Receiver]{}, err
	}
	return query.Run[models.Receiver](query.InDomain(s.db.Read(ctx), "receiver_readings", actor), ReceiverSchema, list)
}

// Receiver returns one receiver.
func (s *Service) Receiver(ctx context.Context, actor models.Actor, ref string) (models.Receiver, error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.Receiver{}, err
	}
	return query.Get[models.Receiver](query.InDomain(s.db.Read(ctx), "receiver_readings", actor), "receiver", ref)
}

// receiver is the table's row.
type receiver struct {
	ID, DomainID uuid.UUID
	Name, Domain string
	Spec         spec.Receiver `gorm:"serializer:json"`
	Sealed       []byte
}

func receivers(db *gorm.DB) *gorm.DB {
	return db.Table("receivers").Select("*, (SELECT name FROM domains WHERE id = domain_id) AS domain")
}

// hidden is what is sealed.
type hidden struct{ URL, Secret string }

// unseal returns a receiver's spec with its URL and secret in the clear.
func (s *Service) unseal(r receiver) (spec.Receiver, error) {
	var h hidden
	text, err := s.key.Open(secrets.Receivers.Of(r.DomainID), r.Sealed)
	if err == nil {
		err = json.Unmarshal(text, &h)
	}
	r.Spec.URL, r.Spec.Secret = h.URL, h.Secret
	return r.Spec, err
}

// SaveReceiver stores a receiver. Only an admin may, for it decides where the server sends requests.
func (s *Service) SaveReceiver(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Receiver]) (change models.Change, err error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return change, err
	}
	if err := tx.LockDefinitions(actor); err != nil {
		return change, err
	}
	var errs spec.Errors
	edit.Name, err = spec.CleanName(edit.Name)
	errs.Nest("name", err)
	var stored receiver
	if err := receivers(tx.DB).Where("domain_id = ? AND lower(name) = lower(?)", actor.DomainID, models.Text(edit.Name, spec.MaxName)).Scan(&stored).Error; err != nil {
		return change, err
	}
	var before spec.Receiver
	if stored.ID != uuid.Nil {
		if before, err = s.unseal(stored); err != nil {
			return change, err
		}
	}
	in := &edit.Spec
	target := clean(in, before, &errs)
	if len(errs) > 0 {
		return change, errs.Capped()
	}
	secret := hidden{in.URL, in.Secret}
	text, _ := json.Marshal(secret) // strings always encode
	for _, field := range []*string{&in.URL, &in.Secret} {
		if *field != "" {
			*field = spec.Hidden
		}
	}
	kinds := models.Strings{}
	for _, kind := range in.Kinds {
		if !in.Disabled {
			kinds = append(kinds, string(kind))
		}
	}
	if text, err = s.key.Seal(tx, secrets.Receivers.Of(actor.DomainID), text); err != nil {
		return change, err
	}
	change, err = events.DefineSealed(tx, actor, receiverKind, text, secret != hidden{before.URL, before.Secret},
		func(sealed events.Column) (models.Change, error) {
			return events.Define(tx, actor, receiverKind, edit, sealed, events.Column{Name: "target", Value: target},
				events.Column{Name: "kinds", Value: kinds}, events.Column{Name: "tags", Value: models.Strings(in.Tags)})
		})
	if err != nil || change.Action == models.Unchanged {
		return change, err
	}
	// A new URL alone leaves the spec as it read, and a new wait moves what is due.
	if err := tx.Exec("UPDATE receivers SET target = ?, due_at = now() WHERE id = ?", target, change.ID).Error; err != nil {
		return change, err
	}
	if err := tx.Exec("DELETE FROM incidents WHERE receiver_id = ? AND kind <> ALL (?::text[])", change.ID, kinds).Error; err != nil {
		return change, err
	}
	if in.Disabled {
		return change, tx.Exec(`UPDATE deliveries SET state = 'failed', result = 'the receiver was disabled', sending = false, due_at = NULL, updated_at = now()
			WHERE receiver_id = ? AND state = 'pending'`, change.ID).Error
	}
	return change, s.hasten(tx, change.ID)
}

// DeleteReceiver removes a receiver with its deliveries.
func (s *Service) DeleteReceiver(ctx context.Context, actor models.Actor, ref string) error {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return err
	}
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		if err := tx.LockDefinitions(actor); err != nil {
			return err
		}
		r, err := query.Get[models.Receiver](query.InDomain(tx.DB, "receiver_readings", actor), "receiver", ref)
		if err != nil {
			return err
		}
		return events.Undefine(tx, actor, receiverKind, r.ID, r.Name, r.Spec)
	})
}
