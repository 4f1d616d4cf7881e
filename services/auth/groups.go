package auth

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
)

// GroupSchema says how groups are filtered and sorted.
var GroupSchema = query.Schema{
	Fields: []query.Field{query.Text("name", "name"), query.Choice("role", "role", spec.RoleViewer.Choices()...)},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

func groupsOf(db *gorm.DB, actor models.Actor) *gorm.DB {
	return db.Table("(SELECT g.*, (SELECT count(*) FROM users u WHERE g.name = ANY (u.groups)) AS members FROM group_roles g) AS mapped").
		Where("domain_id = ?", actor.DomainID)
}

// Groups lists the identity provider's groups that have a role in the actor's domain.
func (s *Service) Groups(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.GroupRole], error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.Page[models.GroupRole]{}, err
	}
	return query.Run[models.GroupRole](groupsOf(s.db.Read(ctx), actor), GroupSchema, list)
}

// Group returns one of them.
func (s *Service) Group(ctx context.Context, actor models.Actor, ref string) (models.GroupRole, error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.GroupRole{}, err
	}
	return query.Get[models.GroupRole](groupsOf(s.db.Read(ctx), actor), "group", ref)
}

// SetGroup gives a group's members a role in the actor's domain, in place of the one that it gave before.
func (s *Service) SetGroup(ctx context.Context, actor models.Actor, in spec.Group) (models.GroupRole, error) {
	return administer(ctx, s, actor, func(tx *database.Tx) (before models.GroupRole, err error) {
		var errs spec.Errors
		name, err := spec.CleanNodeName(in.Name)
		errs.Nest("name", err)
		role, err := cleanRole(in.Role)
		if errs.Nest("role", err); len(errs) > 0 {
			return before, errs
		}
		if err := groupsOf(tx.DB, actor).Where("name = ?", name).Scan(&before).Error; err != nil || before.Role == role {
			return before, err
		}
		err = tx.Exec("INSERT INTO group_roles (id, domain_id, name, role) VALUES ( ?, ?, ?, ?) ON CONFLICT (name, domain_id) DO UPDATE SET role = excluded.role",
			uuid.New(), actor.DomainID, name, role).Error
		if err != nil {
			return before, err
		}
		group, err := query.Take[models.GroupRole](groupsOf(tx.DB, actor).Where("name = ?", name), "group", name)
		if err != nil {
			return group, err
		}
		event, err := roleEvent("role.granted", fmt.Sprintf("Gave the group %s the role %s", name, role), group.ID, name, before.Role, role)
		if err != nil {
			return group, err
		}
		return group, events.Record(tx, event.By(actor))
	})
}

// DeleteGroup takes a group's role in the actor's domain away.
func (s *Service) DeleteGroup(ctx context.Context, actor models.Actor, ref string) error {
	_, err := administer(ctx, s, actor, func(tx *database.Tx) (models.GroupRole, error) {
		group, err := query.Get[models.GroupRole](groupsOf(tx.DB, actor), "group", ref)
		if err == nil {
			err = tx.Exec("DELETE FROM group_roles WHERE id = ?", group.ID).Error
		}
		if err != nil {
			return group, err
		}
		event, err := roleEvent("role.revoked", fmt.Sprintf("Took the role %s from the group %s", group.Role, group.Name), group.ID, group.Name, group.Role, "")
		if err != nil {
			return group, err
		}
		return group, events.Record(tx, event.By(actor))
	})
	return err
}
