package backup

import (
	"context"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/query"
)

// StrangerSchema says how strangers are filtered and sorted.
var StrangerSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "address"),
		query.Text("name", "name"),
		query.Flag("known", "known").Describe("Whether the database has its node"),
		query.Sorted("seen_at", "seen_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

func strangers(db *gorm.DB) *gorm.DB {
	return db.Table(`(
		SELECT s.*, COALESCE(d.name, '') AS domain, EXISTS (SELECT FROM nodes WHERE id = s.id) AS known
		FROM strangers s LEFT JOIN domains d ON d.id = s.domain_id WHERE NOT decided) AS strangers`)
}

// Strangers returns a page of the agents, of all domains, that a restore has forgotten.
func (s *Service) Strangers(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Stranger], error) {
	if err := actor.Need(spec.PermitSystem); err != nil {
		return models.Page[models.Stranger]{}, err
	}
	return query.Run[models.Stranger](strangers(s.db.Read(ctx)), StrangerSchema, list)
}

// Waiting counts the strangers, for those who can decide on them.
func (s *Service) Waiting(ctx context.Context, actor models.Actor) (count int, err error) {
	if actor.Can(spec.PermitSystem) {
		err = s.db.Read(ctx).Raw("SELECT count(*) FROM strangers WHERE NOT decided").Scan(&count).Error
	}
	return count, err
}

type stranger struct {
	models.Stranger
	DomainID       uuid.UUID
	CredentialHash []byte
}

// decide takes a stranger off the list. Its actor is in the stranger's domain, if that exists.
func (s *Service) decide(ctx context.Context, actor models.Actor, ref string, verdict func(*database.Tx, models.Actor, stranger) error) (models.Stranger, error) {
	if err := actor.Need(spec.PermitSystem); err != nil {
		return models.Stranger{}, err
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (none models.Stranger, _ error) {
		if err := tx.Lock("restore"); err != nil {
			return none, err
		}
		found, err := query.Get[stranger](strangers(tx.DB), "stranger", ref)
		if err != nil {
			return none, err
		}
		events.Wake(tx, actor.DomainID)
		there := actor
		if found.Domain != "" {
			there.DomainID = found.DomainID
		}
		if err := verdict(tx, there, found); err != nil {
			return none, err
		}
		return found.Stranger, tx.Exec("UPDATE strangers SET decided = true WHERE id = ?", found.ID).Error
	})
}

// Admit lets a stranger in as the node that it was. A node that has to be made has no tags,
// and goes into the actor's domain if its own is gone. After the resume no review holds it back, which the caller must accept.
func (s *Service) Admit(ctx context.Context, actor models.Actor, ref string, unreviewed bool) (models.Stranger, error) {
	return s.decide(ctx, actor, ref, func(tx *database.Tx, actor models.Actor, found stranger) error {
		if safety, err := readSafety(tx.DB); err != nil {
			return err
		} else if !safety.Reviewing() && !unreviewed {
			return models.Refuse(models.Conflict, "%s Admit %s with `%s` to accept that", models.LateAdmission, found.Name, models.Unreviewed)
		}
		if !found.Known {
			blank := nodes.Blank{
				ID: found.ID, Name: found.Name, Status: models.NodeActive, StatusReason: "Admitted after a restore",
				ProfileID: actor.DomainID, PhysicalID: found.ID.String(), Index: models.Orphan, BuiltAt: &found.SeenAt,
			}
			if err := s.nodes.Add(tx, actor, []nodes.Blank{blank}, nil); err != nil {
				return err
			}
		}
		states, err := nodes.Lock(tx, []uuid.UUID{found.ID})
		if err != nil {
			return err
		}
		node := states[found.ID]
		if node == nil {
			return models.Refuse(models.Conflict, "node %s has just been deleted; try again", found.Name)
		}
		if err := nodes.SetCredential(tx, found.ID, found.CredentialHash); err != nil {
			return err
		}
		actor.DomainID = node.DomainID
		line := models.Event{Level: models.Warning, Kind: "node.admitted", Message: "Admitted its agent, which " + found.Story()}
		return events.Record(tx, line.On(node.Ref()).By(actor))
	})
}

// Dismiss has a stranger told that it is deleted. Its agent then enforces nothing, and leaves the machine as it is.
func (s *Service) Dismiss(ctx context.Context, actor models.Actor, ref string) error {
	_, err := s.decide(ctx, actor, ref, func(tx *database.Tx, actor models.Actor, found stranger) error {
		line := models.Event{Level: models.Warning, Kind: "node.dismissed", Message: "Dismissed an agent that " + found.Story()}
		return events.Record(tx, line.On(models.NodeRef{ID: found.ID, Name: found.Name}).By(actor))
	})
	return err
}
