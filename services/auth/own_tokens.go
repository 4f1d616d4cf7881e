package auth

import (
	"context"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// MaxOwnTokens is how many API tokens one user can have.
const MaxOwnTokens = 100

var errNoUser = models.Refuse(models.Conflict, "this is for users, and you came in with a token that belongs to none")

func ownTokens(db *gorm.DB, actor models.Actor) *gorm.DB {
	return tokensOf(db, actor).Where("user_id = ?", actor.UserID)
}

// OwnTokens lists the sessions of the actor's user, and their API tokens in this domain.
func (s *Service) OwnTokens(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Token], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Token]{}, err
	}
	return query.Run[models.Token](ownTokens(s.db.Read(ctx), actor), TokenSchema, list)
}

// CreateOwnToken makes an API token for a user of any role.
func (s *Service) CreateOwnToken(ctx context.Context, actor models.Actor, in spec.Token) (models.IssuedToken, error) {
	if actor.UserID == uuid.Nil {
		return models.IssuedToken{}, errNoUser
	}
	if in.Kind != "" && in.Kind != spec.TokenAPI {
		return models.IssuedToken{}, spec.Invalid("kind", "a user's own token is an API token")
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (models.IssuedToken, error) { return s.createToken(tx, actor, in) })
}

// RevokeOwnToken ends one of OwnTokens.
func (s *Service) RevokeOwnToken(ctx context.Context, actor models.Actor, ref string) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error { return revoke(tx, actor, ownTokens(tx.DB, actor), ref) })
}

// bindToUser makes an API token that a user makes theirs. One that is made with
// another token ends with that, or a token that leaked could outlive its revoking.
func bindToUser(tx *database.Tx, actor models.Actor, token *models.Token) error {
	if actor.UserID == uuid.Nil || token.Kind != spec.TokenAPI {
		return nil
	}
	token.UserID = &actor.UserID
	// The lock keeps a token from being made just behind the end of its user's rights.
	if err := tx.Lock("people"); err != nil {
		return err
	}
	maker, err := readCredential(tx.DB, actor.DomainID, "t.id = ?", actor.ID)
	switch {
	case err != nil:
		return err
	case maker.ActsIn != actor.DomainID:
		return models.Refuse(models.Unauthenticated, "your access has just been revoked")
	case maker.Kind == spec.TokenAPI:
		token.ParentID = &maker.ID
	default:
		token.ParentID = maker.ParentID
	}
	var count int64
	if err := tx.Table("tokens").Where("user_id = ? AND kind = 'api'", actor.UserID).Count(&count).Error; err != nil || count < MaxOwnTokens {
		return err
	}
	return spec.Invalid("name", "a user has at most %d API tokens; revoke one first", MaxOwnTokens)
}
