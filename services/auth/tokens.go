package auth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
)

// anyTag, among a join token's allowed tags, lets an agent ask for whatever it likes.
const anyTag = "*"

const maxUses = 1 << 30

// TokenSchema says how tokens are filtered and sorted.
var TokenSchema = query.Schema{
	Columns: "*, NOT " + unexpired + ` AS expired, (SELECT name FROM users WHERE id = tokens.user_id) AS "user"`,
	Fields: []query.Field{
		query.Text("name", "name"),
		query.Choice("kind", "kind", spec.TokenAPI.Choices()...),
		query.Text("user", "(SELECT name FROM users WHERE id = tokens.user_id)").SortedBy(nil),
		query.Sorted("created_at", "created_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "created_at", Descending: true}},
	Unique: query.ByID,
}

var tokenNouns = map[spec.TokenKind]string{
	spec.TokenAPI: "API token", spec.TokenJoin: "join token", spec.TokenLink: "sign-in link", spec.TokenSession: "session",
}

// CreateToken makes an API token or a join token.
func (s *Service) CreateToken(ctx context.Context, actor models.Actor, in spec.Token) (models.IssuedToken, error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.IssuedToken{}, err
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (models.IssuedToken, error) { return s.createToken(tx, actor, in) })
}

func (s *Service) createToken(tx *database.Tx, actor models.Actor, in spec.Token) (out models.IssuedToken, err error) {
	if out.Token, err = newToken(actor, in); err != nil {
		return out, err
	}
	if err := bindToUser(tx, actor, &out.Token); err != nil {
		return out, err
	}
	if out.Secret, err = issue(tx, &out.Token, time.Duration(in.Expires)); err != nil {
		return out, err
	}
	if out.Secret, err = pinned(tx, out.Secret); err != nil {
		return out, err
	}
	if out.Kind == spec.TokenJoin {
		if out.Command, err = s.site.joinCommand(out.Secret); err != nil {
			return out, err
		}
	}
	message := fmt.Sprintf("Made %s %s", tokenNouns[out.Kind], out.Name)
	if out.Kind == spec.TokenAPI {
		message += ", allowing " + strings.Join(out.Permissions, ", ")
	}
	return out, events.Record(tx, models.Event{Kind: "token.created", Message: message}.About(out.ID, out.Name).By(actor))
}

func newToken(actor models.Actor, in spec.Token) (models.Token, error) {
	token := models.Token{DomainID: actor.DomainID, Kind: cmp.Or(in.Kind, spec.TokenAPI), MaxUses: in.MaxUses, CreatedBy: actor.Name}
	var errs spec.Errors
	var err error
	token.Name, err = spec.CleanNodeName(in.Name)
	errs.Nest("name", err)
	if in.Expires < 0 {
		errs.Add("expires", "this cannot be negative")
	}
	switch token.Kind {
	case spec.TokenAPI:
		if len(in.Permissions) == 0 {
			in.Permissions = []spec.Permission{spec.PermitRead}
		}
		for _, p := range in.Permissions {
			if !slices.Contains(p.Choices(), string(p)) {
				errs.Add("permissions", "%q is not one of %s", p, strings.Join(p.Choices(), ", "))
			} else if !actor.Can(p) {
				errs.Add("permissions", "you cannot grant %q, which you do not have", p)
			}
		}
		token.Permissions = slices.Compact(slices.Sorted(slices.Values(permissionColumn(in.Permissions))))
		if in.MaxUses != 0 || len(in.Tags)+len(in.AllowedTags) > 0 {
			errs.Add("kind", "only a join token has tags or a number of uses")
		}
	case spec.TokenJoin:
		token.Tags, err = spec.CleanTags(in.Tags)
		errs.Nest("tags", err)
		if slices.ContainsFunc(in.AllowedTags, func(tag string) bool { return strings.TrimSpace(tag) == anyTag }) {
			token.AllowedTags = models.Strings{anyTag}
		} else {
			token.AllowedTags, err = spec.CleanTags(in.AllowedTags)
			errs.Nest("allowed_tags", err)
		}
		if in.MaxUses < 0 || in.MaxUses > maxUses {
			errs.Add("max_uses", "give a number from 1 to %d, or 0 for no limit", maxUses)
		}
		if len(in.Permissions) > 0 {
			errs.Add("permissions", "a join token has no permissions")
		}
	default:
		errs.Add("kind", "this must be api or join")
	}
	return token, errs.Err()
}

// tokensOf are a domain's own, and the sessions that can enter it.
func tokensOf(db *gorm.DB, actor models.Actor) *gorm.DB {
	return db.Table("tokens").Where("node_id IS NULL AND CASE WHEN "+roaming+" THEN user_id IN (SELECT user_id FROM roles WHERE domain_id = ?) ELSE domain_id = ? END",
		actor.DomainID, actor.DomainID)
}

// Tokens lists tokens of every kind, sessions included.
func (s *Service) Tokens(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Token], error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.Page[models.Token]{}, err
	}
	return query.Run[models.Token](tokensOf(s.db.Read(ctx), actor), TokenSchema, list)
}

// Token returns one token.
func (s *Service) Token(ctx context.Context, actor models.Actor, ref string) (models.Token, error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return models.Token{}, err
	}
	return findToken(tokensOf(s.db.Read(ctx), actor), ref)
}

func findToken(from *gorm.DB, ref string) (models.Token, error) {
	from = from.Session(&gorm.Session{})
	// Links and sessions bear the name of their token, so a name means the token first.
	id, err := query.Find(from.Where("kind IN ('api', 'join')"), "token", ref)
	if models.Refused(err, models.NotFound) {
		id, err = query.Find(from, "token", ref)
	}
	if err != nil {
		return models.Token{}, err
	}
	return query.Take[models.Token](from.Select(TokenSchema.Columns).Where("id = ?", id), "token", ref)
}

// RevokeToken ends a token, and the links and sessions that came from it. Nodes that joined with it stay.
func (s *Service) RevokeToken(ctx context.Context, actor models.Actor, ref string) error {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return err
	}
	return s.db.Transact(ctx, func(tx *database.Tx) error { return revoke(tx, actor, tokensOf(tx.DB, actor), ref) })
}

func revoke(tx *database.Tx, actor models.Actor, from *gorm.DB, ref string) error {
	token, err := findToken(from, ref)
	if err != nil {
		return err
	}
	needs := permissionsOf(token)
	if token.Roams() {
		needs = actor.Role.Permissions()
	}
	// Users may revoke what they made with a higher role than they have now.
	if own := actor.Roams && token.UserID != nil && *token.UserID == actor.UserID; !own {
		for _, p := range needs {
			if err := actor.Need(p); err != nil {
				return err
			}
		}
	}
	if err := tx.Delete(&token).Error; err != nil {
		return err
	}
	tx.Hint(accessTopic)
	return events.Record(tx, models.Event{
		Kind: "token.revoked", Message: fmt.Sprintf("Revoked %s %s", tokenNouns[token.Kind], token.Name),
	}.About(token.ID, token.Name).By(actor))
}

// Tidy forgets links, sessions, nodes' tokens and counts of attempts that have expired, and those
// from the identity provider who never got a role. Other tokens stay listed until someone revokes them.
func (s *Service) Tidy(ctx context.Context) error {
	db := s.db.Read(ctx)
	return errors.Join(
		db.Exec("DELETE FROM tokens WHERE (kind IN ('link', 'session') OR node_id IS NOT NULL) AND expires_at < now()").Error,
		db.Exec("DELETE FROM password_links WHERE expires_at < now()").Error,
		db.Exec("DELETE FROM sign_in_attempts WHERE ends_at < now()").Error,
		db.Exec(`DELETE FROM users u WHERE issuer <> '' AND signed_in_at IS NULL AND NOT disabled AND created_at < now() - make_interval(secs => ?)
			AND NOT EXISTS (SELECT FROM roles WHERE user_id = u.id)`, ProviderTrust.Seconds()).Error)
}
