package auth

import (
	"context"
	"crypto/rand"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// PasswordLinkLife is how long an invitation or a reset link lasts.
const PasswordLinkLife = 3 * 24 * time.Hour

// PasswordPath is the page that those links open.
const PasswordPath = "/login/password"

var errWrongPassword = models.Refuse(models.Unauthenticated, "the name or the password is wrong")

// SignInWithPassword returns the secret of a new session. A name that nobody has, a
// wrong password and a disabled user get the same refusal, after the same work.
func (s *Service) SignInWithPassword(ctx context.Context, name, password string) (string, error) {
	user, err := s.checkPassword(ctx, name, password)
	if err != nil {
		return "", err
	}
	return changePeople(ctx, s, func(tx *database.Tx) (string, error) {
		if err := stillHolds(tx, user); err != nil {
			return "", err
		}
		return startSession(tx, user, SessionLife, "Signed in with a password")
	})
}

// stillHolds refuses if the user was disabled, or the password changed, while it was being checked.
func stillHolds(tx *database.Tx, user account) error {
	now, err := readAccount(tx.DB, "id = ?", user.ID)
	if err == nil && now != user {
		err = errWrongPassword
	}
	return err
}

func (s *Service) checkPassword(ctx context.Context, typed, password string) (account, error) {
	db := s.db.Read(ctx)
	name, _ := spec.CleanUserName(typed) // what is no name is nobody's
	byAddress, byName := addressCounter(ctx), nameCounter(name)
	lastOfAddress, err := byAddress.spend(db)
	if err != nil {
		return account{}, err
	}
	lastOfName, err := byName.spend(db)
	if err != nil {
		return account{}, err
	}
	user, err := readAccount(db, "name = ?", name)
	if err != nil {
		return user, err
	}
	right, err := s.matches(ctx, user.PasswordHash, password)
	if err != nil {
		return user, err
	}
	if right && !user.Disabled {
		if err := byName.clear(db); err != nil {
			return user, err
		}
		return user, byAddress.refund(db)
	}
	why := "the password is wrong"
	switch {
	case user.ID == uuid.Nil:
		why = "no user has that name"
	case user.Disabled:
		why = "the user is disabled"
	}
	if lastOfAddress {
		why += "; more from this address are refused for now"
	} else if lastOfName {
		why += "; more for this name are refused for now"
	}
	// Hanging up must not keep a guess off the record.
	if err := s.db.Transact(context.WithoutCancel(ctx), func(tx *database.Tx) error { return recordFailure(tx, user, why) }); err != nil {
		return user, err
	}
	return user, errWrongPassword
}

// ChangePassword sets the actor's own password, and ends the user's other sessions.
func (s *Service) ChangePassword(ctx context.Context, actor models.Actor, in spec.PasswordChange) error {
	user, err := readAccount(s.db.Read(ctx), "id = ?", actor.UserID)
	switch {
	case err != nil:
		return err
	case user.ID == uuid.Nil:
		return errNoUser
	case user.Issuer != "":
		return models.Refuse(models.Conflict, "your password is kept by %s; change it there", user.Issuer)
	}
	if user, err = s.checkPassword(ctx, user.Name, in.Current); models.Refused(err, models.Unauthenticated) {
		return spec.Invalid("current", "this is not your present password")
	} else if err != nil {
		return err
	}
	hash, err := s.hashPassword(ctx, "new", user.Name, in.New)
	if err != nil {
		return err
	}
	_, err = changePeople(ctx, s, func(tx *database.Tx) (account, error) {
		if err := stillHolds(tx, user); err != nil {
			return user, err
		}
		if err := tx.Exec("DELETE FROM tokens WHERE user_id = ? AND kind IN ('session', 'link') AND id <> ?", user.ID, actor.ID).Error; err != nil {
			return user, err
		}
		return user, storePassword(tx, actor, user, hash, "Changed their password")
	})
	return err
}

func storePassword(tx *database.Tx, actor models.Actor, user account, hash, message string) error {
	err := tx.Exec("WITH spent AS (DELETE FROM password_links WHERE user_id = ?) UPDATE users SET password_hash = ? WHERE id = ?", user.ID, hash, user.ID).Error
	if err != nil {
		return err
	}
	return announce(tx, actor, user.ID, models.Event{Kind: "user.password_set", Message: message}.About(user.ID, user.Name))
}

// ResetLink returns a link at which a user's password is chosen afresh, in place of any made before.
// The present password works until the link is used.
func (s *Service) ResetLink(ctx context.Context, actor models.Actor, ref string) (models.PasswordLink, error) {
	return administer(ctx, s, actor, func(tx *database.Tx) (none models.PasswordLink, _ error) {
		user, err := manageable(tx, actor, ref)
		switch {
		case err != nil:
			return none, err
		case user.Issuer != "":
			return none, models.Refuse(models.Conflict, "%s signs in through %s, and has no password here", user.Name, user.Issuer)
		case user.State == models.UserDisabled:
			return none, models.Refuse(models.Conflict, "%s is disabled; enable them first", user.Name)
		}
		event := models.Event{Kind: "user.reset", Message: "Made a link that sets the password of " + user.Name}.About(user.ID, user.Name)
		if err := announce(tx, actor, user.ID, event); err != nil {
			return none, err
		}
		return s.passwordLink(tx, actor, user)
	})
}

func (s *Service) passwordLink(tx *database.Tx, actor models.Actor, user models.User) (models.PasswordLink, error) {
	secret := "drp_" + rand.Text()
	link := models.PasswordLink{User: user.Name, URL: s.site.URL + PasswordPath + "?token=" + secret}
	if err := tx.Exec("DELETE FROM password_links WHERE user_id = ?", user.ID).Error; err != nil {
		return link, err
	}
	// It ends with the API token behind its maker, but not with their session.
	err := tx.Raw(`
		INSERT INTO password_links (user_id, hash, covers, maker_user_id, maker_token_id, expires_at)
		SELECT ?, ?, ?, (SELECT id FROM users WHERE id = ?),
			(SELECT CASE WHEN kind = 'api' THEN id ELSE parent_id END FROM tokens WHERE id = ?), now() + make_interval(secs => ?)
		RETURNING expires_at`, user.ID, Hash(secret), administered(actor), actor.UserID, actor.ID, PasswordLinkLife.Seconds()).Scan(&link.ExpiresAt).Error
	return link, err
}

func linkedAccount(db *gorm.DB, secret string) (account, error) {
	user, err := readAccount(db, "id = (SELECT user_id FROM password_links WHERE hash = ? AND expires_at > now())", Hash(strings.TrimSpace(secret)))
	if err == nil && user.ID == uuid.Nil {
		err = models.Refuse(models.Unauthenticated, "this link has been used, replaced or revoked, or has expired; ask an admin for another")
	}
	return user, err
}

// LinkedUser returns the name of the user whose password a link sets. It does not spend the link, which a mail scanner may open first.
func (s *Service) LinkedUser(ctx context.Context, secret string) (string, error) {
	user, err := linkedAccount(s.db.Read(ctx), secret)
	return user.Name, err
}

// SetPassword spends a link on a password, and returns the secret of a new session. It ends the
// user's other sessions and their tokens, which whoever knew the old password may have made.
func (s *Service) SetPassword(ctx context.Context, secret, password string) (string, error) {
	user, err := linkedAccount(s.db.Read(ctx), secret)
	if err != nil {
		return "", err
	}
	hash, err := s.hashPassword(ctx, "new", user.Name, password)
	if err != nil {
		return "", err
	}
	return changePeople(ctx, s, func(tx *database.Tx) (string, error) {
		if _, err := linkedAccount(tx.DB, secret); err != nil {
			return "", err
		}
		if err := tx.Exec("DELETE FROM tokens WHERE user_id = ?", user.ID).Error; err != nil {
			return "", err
		}
		if err := nameCounter(user.Name).clear(tx.DB); err != nil {
			return "", err
		}
		if err := storePassword(tx, user.actor(ctx), user, hash, "Set their password by a link"); err != nil {
			return "", err
		}
		return startSession(tx, user, SessionLife, "Signed in with a new password")
	})
}
