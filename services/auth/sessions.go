package auth

import (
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
	secret, err := database.Try(ctx, s.db, false, func(tx *database.Tx) (string, error) { return issue(tx, &link, LinkLife) })
	if err != nil {
		return models.LoginLink{}, err
	}
	return models.LoginLink{URL: s.site.URL + "/login?token=" + secret, ExpiresAt: *link.ExpiresAt}, nil
}

// SignIn trades the secret of a sign-in link, which it spends, or an API token for the secret of a session.
func (s *Service) SignIn(ctx context.Context, secret string) (string, error) {
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (string, error) {
		var from models.Token
		err := tx.Raw("SELECT * FROM tokens WHERE hash = ? AND kind IN ('link', 'api') AND "+unexpired+" FOR UPDATE", hashToken(secret)).Scan(&from).Error
		if err != nil {
			return "", err
		}
		if from.ID == uuid.Nil {
			return "", models.Refuse(models.Unauthenticated, "this link or token is wrong, used, expired or revoked")
		}
		session := models.Token{
			DomainID: from.DomainID, ParentID: &from.ID, Kind: spec.TokenSession, Name: from.Name, Permissions: from.Permissions, CreatedBy: from.Name,
		}
		if from.Kind == spec.TokenLink {
			session.ParentID = from.ParentID
			if err := tx.Delete(&from).Error; err != nil {
				return "", err
			}
		}
		secret, err := issue(tx, &session, SessionLife)
		if err != nil {
			return "", err
		}
		actor := models.Actor{Kind: models.ActorSession, Name: session.Name, DomainID: session.DomainID}
		return secret, events.Record(tx, models.Event{Kind: "session.started", Message: "Signed in"}.About(session.ID, session.Name).By(actor))
	})
}

// SignOut ends the actor's own session.
func (s *Service) SignOut(ctx context.Context, actor models.Actor) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		ended := tx.Exec("DELETE FROM tokens WHERE id = ? AND kind = 'session'", actor.ID)
		if ended.Error != nil || ended.RowsAffected == 0 {
			return ended.Error
		}
		return events.Record(tx, models.Event{Kind: "session.ended", Message: "Signed out"}.About(actor.ID, actor.Name).By(actor))
	})
}
