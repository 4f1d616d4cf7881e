package auth

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
)

// ProviderTrust is how long after a sign-in at the identity provider the user's tokens work.
// Drover hears of no one who is removed there, so its word must not count for ever.
const ProviderTrust = 30 * 24 * time.Hour

// credential is a token that works, with the domain that it acts in and its user's present role there.
type credential struct {
	models.Token
	ActsIn         uuid.UUID
	Domain, Holder string
	// Source is the name of the API token that it is, or that it came from.
	Source string
	Role   spec.Role
	Idle   bool
}

// roaming is true of a user's own session, which acts in any domain where the user has a role.
const roaming = "(kind = 'session' AND user_id IS NOT NULL AND parent_id IS NULL)"

// readCredential returns the zero credential if none fits. One that roams acts in the preferred domain if it can.
func readCredential(db *gorm.DB, preferred uuid.UUID, condition string, args ...any) (found credential, err error) {
	err = db.Raw(`
		SELECT t.*, d.id AS acts_in, d.name AS domain, COALESCE(u.name, t.name) AS holder, r.role,
			CASE WHEN t.kind = 'api' THEN t.name ELSE (SELECT name FROM tokens WHERE id = t.parent_id) END AS source,
			COALESCE(last_used_at < now() - interval '1 minute', true) AS idle
		FROM (SELECT *, `+roaming+` AS roams FROM tokens) t
		LEFT JOIN users u ON u.id = t.user_id
		LEFT JOIN LATERAL (
			SELECT domain_id, role FROM roles WHERE user_id = t.user_id AND (t.roams OR domain_id = t.domain_id)
			ORDER BY domain_id <> ?, domain_id <> t.domain_id, domain_id LIMIT 1) r ON true
		JOIN domains d ON d.id = COALESCE(r.domain_id, t.domain_id)
		WHERE ? AND `+unexpired+` AND (u.id IS NULL OR
			r.role IS NOT NULL AND NOT u.disabled AND (u.issuer = '' OR u.signed_in_at > now() - make_interval(secs => ?)))`,
		preferred, gorm.Expr(condition, args...), ProviderTrust.Seconds()).Scan(&found).Error
	return found, err
}

func (c credential) actor() models.Actor {
	actor := models.Actor{
		Kind: models.ActorToken, ID: c.ID, Name: c.Holder, DomainID: c.ActsIn, Domain: c.Domain, Permissions: permissionsOf(c.Token), Credential: c.Source,
	}
	switch {
	case c.UserID != nil:
		actor.Kind, actor.UserID, actor.Role, actor.Roams = models.ActorUser, *c.UserID, c.Role, c.Roams()
		if actor.Roams {
			actor.Permissions = c.Role.Permissions()
		} else {
			actor.Permissions = within(actor, c.Role)
		}
	case c.Kind == spec.TokenSession:
		actor.Kind = models.ActorSession
	}
	return actor
}

// within returns what both a token and its user's role allow.
func within(token models.Actor, role spec.Role) []spec.Permission {
	user := models.Actor{Permissions: role.Permissions()}
	if !slices.ContainsFunc(token.Permissions, func(p spec.Permission) bool { return !user.Can(p) }) {
		return token.Permissions
	}
	return slices.DeleteFunc(append([]spec.Permission{spec.PermitRead}, user.Permissions...), func(p spec.Permission) bool { return !token.Can(p) })
}

// Authenticate returns the actor of an API token.
func (s *Service) Authenticate(ctx context.Context, token string) (models.Actor, error) {
	return s.authenticate(ctx, token, spec.TokenAPI, "token")
}

// Session returns the actor of a browser's session.
func (s *Service) Session(ctx context.Context, secret string) (models.Actor, error) {
	return s.authenticate(ctx, secret, spec.TokenSession, "session")
}

func (s *Service) authenticate(ctx context.Context, secret string, kind spec.TokenKind, noun string) (models.Actor, error) {
	var found credential
	hash := hashToken(secret)
	err := s.lookUp(ctx, string(hash), func() (err error) {
		found, err = readCredential(s.db.Read(ctx), uuid.Nil, "t.hash = ? AND t.kind = ?", hash, kind)
		return err
	})
	if err != nil {
		return models.Actor{}, err
	}
	if found.ID == uuid.Nil {
		return models.Actor{}, s.Anonymous(ctx, models.Refuse(models.Unauthenticated, "the %s is missing, wrong, expired or revoked", noun))
	}
	if err := s.count(ctx, string(hash)); err != nil {
		return models.Actor{}, err
	}
	actor := found.actor()
	actor.Origin = callerOf(ctx).origin(kind)
	if found.Idle {
		if err := s.db.Read(ctx).Exec("UPDATE tokens SET last_used_at = now(), address = ? WHERE id = ?", actor.Origin.Address, found.ID).Error; err != nil {
			return models.Actor{}, err
		}
	}
	s.requests.track(ctx, actor)
	return actor, nil
}
