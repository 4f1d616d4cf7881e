package auth

import (
	"context"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
)

// DomainSchema says how domains are filtered and sorted.
var DomainSchema = query.Schema{
	Fields: []query.Field{query.Text("name", "name"), query.Sorted("created_at", "created_at", "timestamptz")},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// visibleDomains hides even the names of other tenants from all but the system permission.
func visibleDomains(db *gorm.DB, actor models.Actor) *gorm.DB {
	if actor.Can(spec.PermitSystem) {
		return db.Table("domains")
	}
	if actor.Roams {
		return db.Table("domains").Where("id IN (SELECT domain_id FROM roles WHERE user_id = ?)", actor.UserID)
	}
	return db.Table("domains").Where("id = ?", actor.DomainID)
}

// Domains lists the domains that the actor may enter.
func (s *Service) Domains(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Domain], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Domain]{}, err
	}
	return query.Run[models.Domain](visibleDomains(s.db.Read(ctx), actor), DomainSchema, list)
}

// Domain returns one of the domains that the actor may enter.
func (s *Service) Domain(ctx context.Context, actor models.Actor, ref string) (models.Domain, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Domain{}, err
	}
	return query.Get[models.Domain](visibleDomains(s.db.Read(ctx), actor), "domain", ref)
}

// Enter returns the actor acting in the domain that ref names, or unchanged if ref is empty.
func (s *Service) Enter(ctx context.Context, actor models.Actor, ref string) (models.Actor, error) {
	if ref == "" {
		return actor, nil
	}
	domain, err := s.Domain(ctx, actor, ref)
	if err != nil {
		return models.Actor{}, err
	}
	actor.DomainID, actor.Domain = domain.ID, domain.Name
	if actor.Roams {
		held, err := query.Take[struct{ Role spec.Role }](s.db.Read(ctx).Table("roles").Where("user_id = ? AND domain_id = ?", actor.UserID, domain.ID), "domain", ref)
		if err != nil {
			return models.Actor{}, err
		}
		actor.Role, actor.Permissions = held.Role, held.Role.Permissions()
	}
	s.requests.track(ctx, actor)
	return actor, nil
}

// CreateDomain adds an empty domain.
func (s *Service) CreateDomain(ctx context.Context, actor models.Actor, in spec.Domain) (models.Domain, error) {
	if err := actor.Need(spec.PermitSystem); err != nil {
		return models.Domain{}, err
	}
	name, err := spec.CleanName(in.Name)
	if err != nil {
		return models.Domain{}, spec.Invalid("name", "%s", err)
	}
	domain := models.Domain{ID: uuid.New(), Name: name}
	err = s.db.Transact(ctx, func(tx *database.Tx) error {
		if err := tx.Create(&domain).Error; database.IsDuplicate(err) {
			return spec.Invalid("name", "there is already a domain %q", name)
		} else if err != nil {
			return err
		}
		return events.Record(tx, models.Event{Kind: "domain.created", Message: "Made domain " + name}.About(domain.ID, name).By(actor))
	})
	return domain, err
}

// DeleteDomain removes a domain that has no nodes or definitions, and revokes its tokens and roles.
func (s *Service) DeleteDomain(ctx context.Context, actor models.Actor, ref string) error {
	if err := actor.Need(spec.PermitSystem); err != nil {
		return err
	}
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		domain, err := query.Get[models.Domain](tx.Table("domains"), "domain", ref)
		switch {
		case err != nil:
			return err
		case domain.Name == models.DefaultDomain:
			return models.Refuse(models.Conflict, "the default domain cannot be deleted")
		case domain.ID == actor.DomainID:
			return models.Refuse(models.Conflict, "you are acting in domain %s; delete it from another", domain.Name)
		}
		tx.Hint(accessTopic)
		if err := tx.Delete(&domain).Error; database.IsReferenced(err) {
			return models.Refuse(models.Conflict, "domain %s still has nodes or definitions; delete them first", domain.Name)
		} else if err != nil {
			return err
		}
		return events.Record(tx, models.Event{Kind: "domain.deleted", Message: "Deleted domain " + domain.Name}.About(domain.ID, domain.Name).By(actor))
	})
}
