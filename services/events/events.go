// Package events writes and reads the timeline.
package events

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// Limits on one event, in bytes. Longer text is cut.
const (
	MaxMessage = 2 << 10
	MaxDiff    = 64 << 10
)

// Schema says how events are filtered and sorted.
var Schema = query.Schema{
	Columns: "id, time, level, kind, actor, actor_kind, via, address, credential, subject_id, subject_name, node_id, node_name, message, diff",
	Fields: append(query.LogFields([]string{"message", "diff"}, []string{"node_name", "subject_name", "actor", "kind"}, []string{"node_name", "subject_name", "actor"}),
		query.Dotted("kind", "kind"),
		query.Text("actor", "actor"),
		query.Flag("audit", "(via <> '')").SortedBy(nil).Describe("Only what people and their tokens did: true or false"),
		query.Choice("via", "via", string(models.ViaConsole), string(models.ViaAPI), string(models.ViaCLI)).SortedBy(nil),
		query.Text("address", "address").SortedBy(nil).Describe("Only those that came from this IP address"),
		query.Text("credential", "credential").SortedBy(nil).Describe("Only those made with the API token of this name"),
		changeField(),
		query.Ref("node", "node_id", "node_name"),
		query.Ref("subject", "subject_id", "subject_name"),
	),
	Sort:   []query.Order{{Field: "time", Descending: true}},
	Unique: []query.Key{{SQL: "id", Type: "bigint"}},
	Large:  true,
}

func changeField() query.Field {
	field := query.Search("diff").Describe("Words to search for in the before and after")
	field.Name = "change"
	return field
}

// Record adds events, each of which has its actor, to the change that tx holds.
func Record(tx *database.Tx, events ...models.Event) error {
	if len(events) == 0 {
		return nil
	}
	rows := database.NewRows(`time timestamptz, domain_id uuid, level text, kind text, actor text, actor_kind text, via text, address text, credential text,
		subject_id uuid, subject text, node_id uuid, node text, message text, diff text`, len(events))
	for i, e := range events {
		// The time is left to the database, unless the caller has read one from its clock.
		rows.Add(pgtype.Timestamptz{Time: e.Time, Valid: !e.Time.IsZero()}, e.DomainID, string(cmp.Or(e.Level, models.Info)), e.Kind, whole(e.Actor), string(e.ActorKind),
			string(e.Via), e.Address, e.Credential, e.SubjectID, whole(e.SubjectName), e.NodeID, e.NodeName, models.Text(e.Message, MaxMessage), models.Text(e.Diff, MaxDiff))
		if i == 0 || e.DomainID != events[i-1].DomainID {
			tx.Hint(topic(e.DomainID))
		}
	}
	return tx.Exec(`
		INSERT INTO events (time, domain_id, level, kind, actor, actor_kind, via, address, credential, subject_id, subject_name, node_id, node_name, message, diff)
		SELECT COALESCE(time, clock_timestamp()), domain_id, level, kind, actor, actor_kind, via, address, credential, subject_id, subject, node_id, node, message, diff
		FROM ?`, rows.As("e")).Error
}

// whole makes a name storable, whoever chose it.
func whole(name string) string { return models.Text(name, MaxMessage) }

// Wake has a domain's open pages look again, after a change that is not worth an event.
func Wake(tx *database.Tx, domainID uuid.UUID) { tx.Hint(topic(domainID)) }

func topic(domainID uuid.UUID) database.Topic { return database.Topic("events/" + domainID.String()) }

// Service reads the timeline.
type Service struct{ db *database.DB }

// New returns the service.
func New(db *database.DB) *Service { return &Service{db} }

// Subscribe returns a channel that is ready when the actor's domain has new
// events, on any server, and a function that ends the subscription. It is only a
// hint: a follower also looks every PollInterval.
func (s *Service) Subscribe(actor models.Actor) (<-chan struct{}, func()) {
	return s.db.Hints.Subscribe(topic(actor.DomainID))
}

// PollInterval is how long a lost hint may delay a follower.
const PollInterval = 5 * time.Second

// List returns a page of events, newest first unless asked otherwise.
func (s *Service) List(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Event], error) {
	page, _, err := s.Recent(ctx, actor, list)
	return page, err
}

// Recent is List, and also returns the cursor from which Follow yields exactly what List could not see.
func (s *Service) Recent(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Event], Cursor, error) {
	if err := actor.Need(spec.PermitLogs); err != nil {
		return models.Page[models.Event]{}, "", err
	}
	var now database.Snapshot
	page, err := database.Search(ctx, s.db, func(db *gorm.DB) (none models.Page[models.Event], err error) {
		if now, err = database.TakeSnapshot(db); err != nil {
			return none, err
		}
		return query.Run[models.Event](query.InDomain(db, "events", actor), Schema, list)
	})
	return page, position{seen: now}.cursor(), err
}

// Announce puts an event that concerns the whole installation on every domain's timeline.
func Announce(tx *database.Tx, actor models.Actor, event models.Event) error {
	var domains []uuid.UUID
	if err := tx.Raw("SELECT id FROM domains").Scan(&domains).Error; err != nil {
		return err
	}
	lines := make([]models.Event, len(domains))
	for i, id := range domains {
		actor.DomainID = id
		lines[i] = event.By(actor)
	}
	return Record(tx, lines...)
}
