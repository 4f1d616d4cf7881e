package auth

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
)

// account is a user's own row.
type account struct {
	ID                         uuid.UUID
	Name, PasswordHash, Issuer string
	Disabled                   bool
}

// readAccount returns the zero account if none fits.
func readAccount(db *gorm.DB, condition string, args ...any) (found account, err error) {
	err = db.Table("users").Where(condition, args...).Scan(&found).Error
	return found, err
}

// actor is the user at the sign-in page, in no domain yet.
func (a account) actor(ctx context.Context) models.Actor {
	return models.Actor{Kind: models.ActorUser, UserID: a.ID, Name: a.Name, Origin: callerOf(ctx).origin(spec.TokenSession)}
}

// changePeople makes a change to users, roles or groups, and then ends whatever rested on a right that is gone.
// One lock covers them all: who may do what to a user depends on every domain's roles and groups.
func changePeople[T any](ctx context.Context, s *Service, change func(*database.Tx) (T, error)) (T, error) {
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (result T, err error) {
		if err := tx.Lock("people"); err != nil {
			return result, err
		}
		if result, err = change(tx); err != nil {
			return result, err
		}
		tx.Hint(accessTopic)
		// They are deleted, not left idle, so that they do not come back with a new role.
		err = tx.Exec(`
			DELETE FROM tokens t WHERE user_id IS NOT NULL AND id NOT IN (
				SELECT k.id FROM (SELECT *, ` + roaming + ` AS roams FROM tokens WHERE user_id IS NOT NULL) k
				JOIN roles r ON r.user_id = k.user_id AND (k.roams OR r.domain_id = k.domain_id)
				JOIN users u ON u.id = k.user_id AND NOT u.disabled)`).Error
		if err != nil {
			return result, err
		}
		return result, tx.Exec(`
			DELETE FROM password_links l
			WHERE EXISTS (SELECT FROM users WHERE id IN (l.user_id, l.maker_user_id) AND disabled)
				OR EXISTS (SELECT FROM roles WHERE user_id = l.user_id AND domain_id <> ALL (l.covers))
				OR maker_user_id IS NOT NULL AND NOT covers <@ ARRAY(SELECT domain_id FROM roles WHERE user_id = l.maker_user_id AND role = 'admin')`).Error
	})
}

// administer is changePeople for an admin.
func administer[T any](ctx context.Context, s *Service, actor models.Actor, change func(*database.Tx) (T, error)) (none T, _ error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return none, err
	}
	return changePeople(ctx, s, change)
}

// domainsOf returns the domains in which a user has a role, the default one first.
func domainsOf(db *gorm.DB, userID uuid.UUID) (ids []uuid.UUID, err error) {
	err = db.Raw("SELECT d.id FROM roles r JOIN domains d ON d.id = r.domain_id WHERE user_id = ? ORDER BY d.name <> ?, lower(d.name)",
		userID, models.DefaultDomain).Scan(&ids).Error
	return ids, err
}

// announce records an event in the actor's domain and in each of a user's. One that belongs to none goes to the default domain.
func announce(tx *database.Tx, actor models.Actor, userID uuid.UUID, event models.Event) error {
	domains, err := domainsOf(tx.DB, userID)
	if actor.DomainID != uuid.Nil && !slices.Contains(domains, actor.DomainID) {
		domains = append(domains, actor.DomainID)
	}
	if err == nil && len(domains) == 0 {
		err = tx.Raw("SELECT id FROM domains WHERE name = ?", models.DefaultDomain).Scan(&domains).Error
	}
	if err != nil {
		return err
	}
	lines := make([]models.Event, len(domains))
	for i, id := range domains {
		actor.DomainID = id
		lines[i] = event.By(actor)
	}
	return events.Record(tx, lines...)
}

func cleanRole(role spec.Role) (spec.Role, error) {
	chosen, err := spec.Choose(string(role), role.Choices())
	return spec.Role(chosen), err
}

// roleEvent records a role before and after. An empty one is none.
func roleEvent(kind, message string, id uuid.UUID, name string, before, after spec.Role) (event models.Event, err error) {
	type held struct {
		Role spec.Role `json:"role"`
	}
	var sides [2]*held
	for i, role := range []spec.Role{before, after} {
		if role != "" {
			sides[i] = &held{role}
		}
	}
	event = models.Event{Kind: kind, Message: message}.About(id, name)
	event.Diff, err = events.Diff(name, sides[0], sides[1])
	return event, err
}
