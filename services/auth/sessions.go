package auth

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
)

// How long a sign-in link and a session last, unless their token expires sooner.
const (
	LinkLife    = time.Hour
	SessionLife = 14 * 24 * time.Hour
)

// LoginLink returns a link that signs one browser in with the actor's name and permissions.
func (s *Service) LoginLink(ctx context.Context, actor models.Actor) (models.LoginLink, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.LoginLink{}, err
	}
	link := models.Token{
		DomainID: actor.DomainID, ParentID: &actor.ID, Kind: spec.TokenLink, Name: actor.Name,
		Permissions: permissionColumn(actor.Permissions), CreatedBy: actor.Name,
	}
	if actor.UserID != uuid.Nil {
		link.UserID = &actor.UserID
	}
	secret, err := database.Try(ctx, s.db, false, func(tx *database.Tx) (string, error) {
		secret, err := issue(tx, &link, LinkLife)
		if err != nil {
			return "", err
		}
		return secret, events.Record(tx, models.Event{Kind: "token.created", Message: "Made a sign-in link"}.About(link.ID, link.Name).By(actor))
	})
	if err != nil {
		return models.LoginLink{}, err
	}
	return models.LoginLink{URL: s.site.URL + "/login?token=" + secret, ExpiresAt: *link.ExpiresAt}, nil
}

// SignIn trades the secret of a sign-in link, which it spends, or an API token for the secret of a session.
func (s *Service) SignIn(ctx context.Context, secret string) (string, error) {
	session, err := database.Try(ctx, s.db, false, func(tx *database.Tx) (string, error) {
		if err := tx.Exec("SELECT FROM tokens WHERE hash = ? FOR UPDATE", hashToken(secret)).Error; err != nil {
			return "", err
		}
		from, err := readCredential(tx.DB, uuid.Nil, "t.hash = ? AND t.kind IN ('link', 'api')", hashToken(secret))
		if err != nil {
			return "", err
		}
		if from.ID == uuid.Nil {
			return "", models.Refuse(models.Unauthenticated, "this link or token is wrong, used, expired or revoked")
		}
		session := models.Token{
			DomainID: from.DomainID, ParentID: &from.ID, UserID: from.UserID, Kind: spec.TokenSession, Name: from.Holder, Permissions: from.Permissions, CreatedBy: from.Holder,
		}
		if from.Kind == spec.TokenLink {
			session.ParentID = from.ParentID
			if err := tx.Delete(&from.Token).Error; err != nil {
				return "", err
			}
		}
		secret, err := issue(tx, &session, SessionLife)
		if err != nil {
			return "", err
		}
		from.Token = session
		actor := from.actor()
		actor.Origin = callerOf(ctx).origin(spec.TokenSession)
		return secret, events.Record(tx, models.Event{Kind: "session.started", Message: "Signed in"}.About(session.ID, session.Name).By(actor))
	})
	if models.Refused(err, models.Unauthenticated) {
		return "", cmp.Or(s.SignInFailed(ctx, "the link or token is wrong, used, expired or revoked"), err)
	}
	return session, err
}

// SignInFailed records a failure that was no guess at a password. Such sign-ins are
// never throttled, but beyond an address's limit their failures are not recorded.
func (s *Service) SignInFailed(ctx context.Context, why string) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		if _, err := addressCounter(ctx).spend(tx.DB); models.Refused(err, models.Throttled) {
			return nil
		} else if err != nil {
			return err
		}
		return recordFailure(tx, account{}, why)
	})
}

// recordFailure names only a user who exists: any other name may be a password in the wrong field.
func recordFailure(tx *database.Tx, user account, why string) error {
	event := models.Event{Kind: "session.failed", Level: models.Warning, Message: "A sign-in failed: " + why}
	if user.ID != uuid.Nil {
		event = event.About(user.ID, user.Name)
		event.Message = "A sign-in as " + user.Name + " failed: " + why
	}
	return announce(tx, models.Actor{Kind: models.ActorStranger, Name: "nobody", Origin: callerOf(tx.Context()).origin(spec.TokenSession)}, user.ID, event)
}

// startSession returns the secret of a user's own session.
func startSession(tx *database.Tx, user account, life time.Duration, message string) (string, error) {
	domains, err := domainsOf(tx.DB, user.ID)
	if err != nil {
		return "", err
	}
	if len(domains) == 0 {
		return "", models.Refuse(models.Forbidden, "you have no role in any domain; ask an admin to grant one to %s", user.Name)
	}
	session := models.Token{DomainID: domains[0], UserID: &user.ID, Kind: spec.TokenSession, Name: user.Name, CreatedBy: user.Name}
	secret, err := issue(tx, &session, life)
	if err == nil {
		err = tx.Exec("UPDATE users SET signed_in_at = now() WHERE id = ?", user.ID).Error
	}
	if err != nil {
		return "", err
	}
	return secret, announce(tx, user.actor(tx.Context()), user.ID, models.Event{Kind: "session.started", Message: message}.About(user.ID, user.Name))
}

// SignOut ends the actor's own session.
func (s *Service) SignOut(ctx context.Context, actor models.Actor) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		ended := tx.Exec("DELETE FROM tokens WHERE id = ? AND kind = 'session'", actor.ID)
		if ended.Error != nil || ended.RowsAffected == 0 {
			return ended.Error
		}
		tx.Hint(accessTopic)
		event := models.Event{Kind: "session.ended", Message: "Signed out"}
		if actor.Roams {
			return announce(tx, actor, actor.UserID, event.About(actor.UserID, actor.Name))
		}
		return events.Record(tx, event.About(actor.ID, actor.Name).By(actor))
	})
}
