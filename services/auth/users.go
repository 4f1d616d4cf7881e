package auth

import (
	"context"
	"fmt"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
)

// UserSchema says how users are filtered and sorted.
var UserSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name"),
		query.Text("name", "name"),
		query.Choice("role", "role", spec.RoleViewer.Choices()...),
		query.Choice("state", "state", "active", "invited", "disabled"),
		query.Sorted("signed_in_at", "COALESCE(signed_in_at, 'epoch')", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// administered is the array of the domains that an admin is admin of, or null for all.
func administered(actor models.Actor) clause.Expr {
	switch {
	case actor.Can(spec.PermitSystem):
		return gorm.Expr("NULL::uuid[]")
	case actor.Roams:
		return gorm.Expr("ARRAY(SELECT domain_id FROM roles WHERE user_id = ? AND role = 'admin')", actor.UserID)
	default:
		return gorm.Expr("ARRAY[?::uuid]", actor.DomainID)
	}
}

// allUsers shows every user as seen from the actor's domain.
func allUsers(db *gorm.DB, actor models.Actor) *gorm.DB {
	return db.Table("(?) AS users", db.Raw(`
		SELECT u.id, u.name, u.issuer, u.signed_in_at, u.created_by, u.created_at, u.home_id,
			CASE WHEN u.disabled THEN 'disabled' WHEN u.issuer = '' AND u.password_hash = '' THEN 'invited' ELSE 'active' END AS state,
			COALESCE(r.role, '') AS role, COALESCE(r.from_group, '') AS from_group, COALESCE(g.role, '') AS granted,
			cardinality(array_remove(held.domains, me.domain_id)) AS other_domains,
			u.id <> me.user_id AND (me.covers IS NULL OR held.domains <@ me.covers AND (u.issuer <> '' OR COALESCE(u.home_id = ANY (me.covers), false))) AS manageable
		FROM (SELECT ?::uuid AS domain_id, ?::uuid AS user_id, ? AS covers) me
		CROSS JOIN users u
		CROSS JOIN LATERAL (SELECT ARRAY(SELECT domain_id FROM roles WHERE user_id = u.id) AS domains) held
		LEFT JOIN roles r ON r.user_id = u.id AND r.domain_id = me.domain_id
		LEFT JOIN granted_roles g ON g.user_id = u.id AND g.domain_id = me.domain_id`, actor.DomainID, actor.UserID, administered(actor)))
}

// usersOf are those with a role in the actor's domain or invited there; for the system permission, everyone.
func usersOf(db *gorm.DB, actor models.Actor) *gorm.DB {
	return allUsers(db, actor).Where("(role <> '' OR home_id = ? OR ?)", actor.DomainID, actor.Can(spec.PermitSystem))
}

// Users lists a domain's users.
func (s *Service) Users(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.User], error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.Page[models.User]{}, err
	}
	return query.Run[models.User](usersOf(s.db.Read(ctx), actor), UserSchema, list)
}

// User returns one of a domain's users.
func (s *Service) User(ctx context.Context, actor models.Actor, ref string) (models.User, error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.User{}, err
	}
	return query.Get[models.User](usersOf(s.db.Read(ctx), actor), "user", ref)
}

// Self returns the actor's own user, or the zero one for a token that has none.
func (s *Service) Self(ctx context.Context, actor models.Actor) (user models.User, err error) {
	err = allUsers(s.db.Read(ctx), actor).Where("id = ?", actor.UserID).Scan(&user).Error
	return user, err
}

// manageable finds a user whose whole account the actor may change.
func manageable(tx *database.Tx, actor models.Actor, ref string) (models.User, error) {
	user, err := query.Get[models.User](usersOf(tx.DB, actor), "user", ref)
	switch {
	case err != nil:
		return user, err
	case user.ID == actor.UserID:
		return user, models.Refuse(models.Conflict, "this is your own account; another admin must do that")
	case !user.Manageable:
		return user, models.Refuse(models.Forbidden, "%s also belongs to a domain in which you are no admin, so you can only change their role here", user.Name)
	}
	return user, nil
}

// Invite makes a user with a role in the actor's domain, and the link at which they choose a password.
func (s *Service) Invite(ctx context.Context, actor models.Actor, in spec.User) (models.PasswordLink, error) {
	return administer(ctx, s, actor, func(tx *database.Tx) (none models.PasswordLink, err error) {
		var errs spec.Errors
		user := models.User{ID: uuid.New()}
		user.Name, err = spec.CleanUserName(in.Name)
		errs.Nest("name", err)
		role, err := cleanRole(in.Role)
		if errs.Nest("role", err); len(errs) > 0 {
			return none, errs
		}
		err = tx.Exec("INSERT INTO users (id, name, home_id, created_by) VALUES ( ?, ?, ?, ?)", user.ID, user.Name, actor.DomainID, actor.Name).Error
		if database.IsDuplicate(err) {
			return none, spec.Invalid("name", "there is already a user %q; if that is the same person, grant them a role instead", user.Name)
		} else if err != nil {
			return none, err
		}
		if err := events.Record(tx, models.Event{Kind: "user.invited", Message: "Invited user " + user.Name}.About(user.ID, user.Name).By(actor)); err != nil {
			return none, err
		}
		if err := setRole(tx, actor, user, role); err != nil {
			return none, err
		}
		return s.passwordLink(tx, actor, user)
	})
}

// Grant gives a user, of whichever domain, a role in the actor's, in place of any granted before.
func (s *Service) Grant(ctx context.Context, actor models.Actor, in spec.Grant) (models.User, error) {
	return administer(ctx, s, actor, func(tx *database.Tx) (user models.User, err error) {
		role, err := cleanRole(in.Role)
		if err != nil {
			return user, spec.Invalid("role", "%s", err)
		}
		if user, err = query.Get[models.User](usersOf(tx.DB, actor), "user", in.User); models.Refused(err, models.NotFound) {
			// A stranger is found by the whole name only.
			name, _ := spec.CleanUserName(in.User)
			user, err = query.Take[models.User](allUsers(tx.DB, actor).Where("name = ?", name), "user", in.User)
		}
		if models.Refused(err, models.NotFound) {
			return user, spec.Invalid("user", "there is no user %s; invite them, or have them sign in once through the identity provider", spec.Quote(in.User))
		} else if err != nil {
			return user, err
		}
		if err := setRole(tx, actor, user, role); err != nil {
			return user, err
		}
		return query.Take[models.User](allUsers(tx.DB, actor).Where("id = ?", user.ID), "user", in.User)
	})
}

// RevokeRole takes away the role that a user was granted in the actor's domain.
func (s *Service) RevokeRole(ctx context.Context, actor models.Actor, ref string) error {
	_, err := administer(ctx, s, actor, func(tx *database.Tx) (models.User, error) {
		user, err := query.Get[models.User](usersOf(tx.DB, actor), "user", ref)
		switch {
		case err != nil:
			return user, err
		case user.Granted == "" && user.FromGroup != "":
			return user, models.Refuse(models.Conflict, "%s has that role through the group %s; change the group, or disable the user", user.Name, user.FromGroup)
		}
		return user, setRole(tx, actor, user, "")
	})
	return err
}

func setRole(tx *database.Tx, actor models.Actor, user models.User, role spec.Role) error {
	switch {
	case role == user.Granted:
		return nil
	case user.ID == actor.UserID:
		return models.Refuse(models.Conflict, "this is your own role; another admin must change it")
	}
	if err := tx.Exec("DELETE FROM granted_roles WHERE user_id = ? AND domain_id = ?", user.ID, actor.DomainID).Error; err != nil {
		return err
	}
	kind, message := "role.revoked", fmt.Sprintf("Took the role %s from %s", user.Granted, user.Name)
	if role != "" {
		kind, message = "role.granted", fmt.Sprintf("Gave %s the role %s", user.Name, role)
		if err := tx.Exec("INSERT INTO granted_roles VALUES ( ?, ?, ?)", user.ID, actor.DomainID, role).Error; err != nil {
			return err
		}
	}
	event, err := roleEvent(kind, message, user.ID, user.Name, user.Granted, role)
	if err != nil {
		return err
	}
	return events.Record(tx, event.By(actor))
}

// Disable shuts a user out of every domain, and ends their sessions and tokens. Their roles stay.
func (s *Service) Disable(ctx context.Context, actor models.Actor, ref string) (models.User, error) {
	return s.setDisabled(ctx, actor, ref, true, models.Event{Kind: "user.disabled", Message: "Disabled user "})
}

// Enable lets a disabled user sign in again.
func (s *Service) Enable(ctx context.Context, actor models.Actor, ref string) (models.User, error) {
	return s.setDisabled(ctx, actor, ref, false, models.Event{Kind: "user.enabled", Message: "Enabled user "})
}

func (s *Service) setDisabled(ctx context.Context, actor models.Actor, ref string, disabled bool, event models.Event) (models.User, error) {
	return administer(ctx, s, actor, func(tx *database.Tx) (models.User, error) {
		user, err := manageable(tx, actor, ref)
		if err != nil || (user.State == models.UserDisabled) == disabled {
			return user, err
		}
		if err := tx.Exec("UPDATE users SET disabled = ? WHERE id = ?", disabled, user.ID).Error; err != nil {
			return user, err
		}
		event := event.About(user.ID, user.Name)
		event.Message += user.Name
		if err := announce(tx, actor, user.ID, event); err != nil {
			return user, err
		}
		return query.Take[models.User](allUsers(tx.DB, actor).Where("id = ?", user.ID), "user", ref)
	})
}

// DeleteUser removes a user with their roles, sessions and tokens. What they did stays on the timeline.
func (s *Service) DeleteUser(ctx context.Context, actor models.Actor, ref string) error {
	_, err := administer(ctx, s, actor, func(tx *database.Tx) (models.User, error) {
		user, err := manageable(tx, actor, ref)
		if err == nil {
			err = announce(tx, actor, user.ID, models.Event{Kind: "user.deleted", Message: "Deleted user " + user.Name}.About(user.ID, user.Name))
		}
		if err != nil {
			return user, err
		}
		return user, tx.Exec("DELETE FROM users WHERE id = ?", user.ID).Error
	})
	return err
}
