package operations

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/query"
)

// row is an operation as it is stored.
type row struct {
	ID        uuid.UUID             `json:"id"`
	DomainID  uuid.UUID             `json:"domain_id"`
	Kind      spec.OperationKind    `json:"kind"`
	Name      string                `json:"name"`
	Spec      spec.FleetOperation   `json:"spec" gorm:"serializer:json"`
	Chore     *protocol.Chore       `json:"chore" gorm:"serializer:json"`
	ImageID   *uuid.UUID            `json:"image_id"`
	Platform  string                `json:"platform"`
	State     models.OperationState `json:"state"`
	Reason    string                `json:"reason"`
	Author    string                `json:"author"`
	Batch     int                   `json:"batch"`
	CreatedAt time.Time             `json:"created_at"`
	EndedAt   *time.Time            `json:"ended_at"`
}

// operation is one transaction's work on an operation.
type operation struct {
	row
	tx    *database.Tx
	actor models.Actor
	clock gateway.Clock
}

// lock covers all of a domain's operations, since each must see which nodes the others are at work on.
// It comes after the definitions and before the nodes.
func lock(tx *database.Tx, actor models.Actor) (gateway.Clock, error) {
	if err := tx.Lock("operations " + actor.DomainID.String()); err != nil {
		return gateway.Clock{}, err
	}
	return gateway.ReadClock(tx.DB)
}

func open(tx *database.Tx, actor models.Actor, ref string) (o *operation, err error) {
	o = &operation{tx: tx, actor: actor}
	if o.clock, err = lock(tx, actor); err == nil {
		o.row, err = query.Get[row](query.InDomain(tx.DB, "operations", actor), "operation", ref)
	}
	return o, err
}

// store writes nothing unless something has changed.
func (o *operation) store() error {
	result := o.tx.Exec("UPDATE operations SET (state, reason, batch, ended_at) = (?, ?, ?, ?) WHERE id = ? AND (state, reason, batch) <> (?, ?, ?)",
		o.State, o.Reason, o.Batch, o.EndedAt, o.ID, o.State, o.Reason, o.Batch)
	if result.RowsAffected > 0 {
		events.Wake(o.tx, o.DomainID)
	}
	return result.Error
}

func (r row) shortID() string { return r.ID.String()[:query.ShortestID] }

func (o *operation) event(level models.Level, kind, format string, args ...any) models.Event {
	message := fmt.Sprintf("Operation %s (%s): ", o.shortID(), o.Name) + fmt.Sprintf(format, args...)
	return models.Event{Level: level, Kind: "operation." + kind, Message: message}.About(o.ID, o.Name).By(o.actor)
}

func (o *operation) record(level models.Level, kind, format string, args ...any) error {
	return events.Record(o.tx, o.event(level, kind, format, args...))
}

// plan returns the roll-out with every key set. All at once is one batch that nothing halts.
func (r row) plan() spec.Rollout {
	if all := (&spec.Share{N: 100, Percent: true}); r.Spec.Rollout.None {
		return spec.Rollout{Canary: &spec.Share{}, Batch: all, MaxFailures: all, Pause: new(spec.Duration(0))}.WithDefaults()
	}
	return r.Spec.Rollout.WithDefaults()
}

// pause is how long the server sees a node stay well. For an upgrade the old agent does that, as only it can go back.
func (r row) pause() time.Duration {
	if r.Kind == spec.UpgradeOperation {
		return 0
	}
	return time.Duration(*r.plan().Pause)
}

// limit is how long a node has from the start of its batch. An agent keeps a chore's own timeout, and then has the roll-out's to report.
func (r row) limit() time.Duration {
	limit := r.Spec.Timeout + *r.plan().Pause
	if r.Chore != nil {
		limit += r.plan().Timeout
	}
	return time.Duration(limit)
}

// requestKind is what its nodes are asked. The two sets of names are the same.
func (r row) requestKind() protocol.RequestKind { return protocol.RequestKind(r.Kind) }
