package secrets

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
)

// MaxValue is the size of a secret's value, in bytes.
const MaxValue = 1 << 20

// A dot would end the name in a placeholder.
var namePattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]*$`)

// Schema says how secrets are filtered and sorted.
var Schema = query.Schema{
	Fields: []query.Field{query.Search("name", "description"), query.Text("name", "name"), query.Sorted("updated_at", "updated_at", "timestamptz")},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// Vault keeps users' secrets. Only Content, which is for agents, returns a value.
type Vault struct {
	db  *database.DB
	key *Key
}

// NewVault returns the vault that key seals.
func NewVault(db *database.DB, key *Key) *Vault { return &Vault{db, key} }

func readings(db *gorm.DB, actor models.Actor) *gorm.DB {
	return query.InDomain(db, `(
		SELECT *, ARRAY(SELECT DISTINCT configuration FROM secret_uses WHERE domain_id = s.domain_id AND secret = lower(s.name) ORDER BY 1) AS used_by,
			ARRAY(SELECT plugin FROM secret_plugins WHERE domain_id = s.domain_id AND secret = lower(s.name) ORDER BY 1) AS plugins
		FROM secrets s) AS secrets`, actor)
}

// Key returns the master key, for services that seal secrets of their own.
func (v *Vault) Key() *Key { return v.key }

// List returns a page of secrets.
func (v *Vault) List(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Secret], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Secret]{}, err
	}
	return query.Run[models.Secret](readings(v.db.Read(ctx), actor), Schema, list)
}

// Get returns one secret.
func (v *Vault) Get(ctx context.Context, actor models.Actor, ref string) (models.Secret, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Secret{}, err
	}
	return query.Get[models.Secret](readings(v.db.Read(ctx), actor), "secret", ref)
}

type storedSecret struct {
	ID                      uuid.UUID
	Name, Description, Hash string
	Version                 int
}

// Store seals a secret, and reports whether its value is new. An empty value keeps the one that is stored.
// The state manager wraps it, to give the new value to the configurations that use it.
func (v *Vault) Store(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Secret]) (change models.Change, newValue bool, err error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return change, false, err
	}
	edit.Name, edit.Spec.Description = strings.TrimSpace(edit.Name), models.Description(edit.Spec.Description)
	var s storedSecret
	if err := query.InDomain(tx.DB, "secrets", actor).Where("lower(name) = lower(?)", models.Text(edit.Name, spec.MaxName)).Scan(&s).Error; err != nil {
		return change, false, err
	}
	if err := check(edit, s); err != nil {
		return change, false, err
	}
	action := models.Updated
	if s.ID == uuid.Nil {
		s, action, newValue = storedSecret{ID: uuid.New(), Name: edit.Name}, models.Created, true
	} else if edit.Spec.Value != "" {
		if newValue, err = v.differs(tx.DB, actor.DomainID, s.Hash, edit.Spec.Value); err != nil {
			return change, false, err
		}
	}
	change = models.NewChange(models.KindSecret, s.Name)
	if change.ID, change.Version = s.ID, s.Version; !newValue && s.Description == edit.Spec.Description {
		return change, false, nil
	}
	body, err := json.Marshal(protocol.Secret{Value: edit.Spec.Value, Salt: rand.Text()})
	if err != nil {
		return change, false, err
	}
	if newValue {
		s.Hash, s.Version = protocol.Hash(body), s.Version+1
	}
	change.Action, change.Version = action, s.Version
	sealed, err := v.key.Seal(tx, placeOf(actor.DomainID, s.Hash), body)
	if err != nil {
		return change, false, err
	}
	err = tx.Exec(`
		WITH secret AS (
			INSERT INTO secrets (id, domain_id, name, description, version, hash, updated_by) VALUES (?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (id) DO UPDATE SET (description, version, hash, updated_by, updated_at) =
				(excluded.description, excluded.version, excluded.hash, excluded.updated_by, now())
			RETURNING hash, id
		)
		INSERT INTO secret_values SELECT hash, id, ? FROM secret ON CONFLICT DO NOTHING`,
		s.ID, actor.DomainID, s.Name, edit.Spec.Description, s.Version, s.Hash, actor.Name, sealed).Error
	if err != nil {
		return change, false, err
	}
	return change, newValue, events.Record(tx, change.Event("secret", fmt.Sprintf(", version %d", s.Version)).By(actor))
}

// check never quotes the value.
func check(edit models.Edit[spec.Secret], stored storedSecret) error {
	var errs spec.Errors
	if len(edit.Name) > spec.MaxName || !namePattern.MatchString(edit.Name) {
		errs.Add("name", "a secret's name is up to %d letters, digits, '_' and '-'", spec.MaxName)
	}
	switch value := edit.Spec.Value; {
	case value == "" && stored.ID == uuid.Nil:
		errs.Add("value", "a value is required")
	case len(value) > MaxValue:
		errs.Add("value", "a value has at most %d bytes", MaxValue)
	case !utf8.ValidString(value):
		errs.Add("value", "this is not UTF-8 text; store binary data as base64")
	}
	if len(errs) > 0 {
		return errs
	}
	return edit.Follows("secret", stored.Version)
}

func (v *Vault) differs(db *gorm.DB, domainID uuid.UUID, hash, value string) (bool, error) {
	var stored protocol.Secret
	body, err := v.Content(db, domainID, hash)
	if err == nil {
		err = json.Unmarshal(body, &stored)
	}
	return stored.Value != value, err
}

func placeOf(domainID uuid.UUID, hash string) Place {
	return Place{secretValues.Of(domainID).purpose + " " + hash}
}

// Content returns the body of a secret section, or nil if the domain has none with this hash.
func (v *Vault) Content(db *gorm.DB, domainID uuid.UUID, hash string) ([]byte, error) {
	var row struct{ Sealed []byte }
	err := db.Raw("SELECT sealed FROM secret_values v JOIN secrets s ON s.id = v.secret_id WHERE v.hash = ? AND s.domain_id = ?", hash, domainID).Scan(&row).Error
	if err != nil || row.Sealed == nil {
		return nil, err
	}
	return v.key.Open(placeOf(domainID, hash), row.Sealed)
}

// Hashes returns the hash of the present value of each secret named, in lower case. A missing one is a refusal.
func Hashes(db *gorm.DB, actor models.Actor, names []string) (map[string]string, error) {
	hashes := map[string]string{}
	if len(names) == 0 {
		return hashes, nil
	}
	var rows []storedSecret
	if err := query.InDomain(db, "secrets", actor).Where("lower(name) = ANY (?::text[])", database.Array(names)).Scan(&rows).Error; err != nil {
		return nil, err
	}
	for _, row := range rows {
		hashes[strings.ToLower(row.Name)] = row.Hash
	}
	for _, name := range names {
		if hashes[name] == "" {
			return nil, models.Refuse(models.NotFound, "the template uses the secret %q, which does not exist; set it first", name)
		}
	}
	return hashes, nil
}

// Delete removes a secret that no configuration or plugin uses, with all its values.
func (v *Vault) Delete(ctx context.Context, actor models.Actor, ref string) error {
	return v.db.Transact(ctx, func(tx *database.Tx) error {
		if err := tx.EditDefinitions(actor); err != nil {
			return err
		}
		s, err := query.Get[models.Secret](readings(tx.DB, actor), "secret", ref)
		if err != nil {
			return err
		}
		if len(s.UsedBy) > 0 {
			return models.Refuse(models.Conflict, "secret %s is in use by configuration %s", s.Name, strings.Join(s.UsedBy, ", "))
		}
		if len(s.Plugins) > 0 {
			return models.Refuse(models.Conflict, "secret %s is in use by plugin %s", s.Name, strings.Join(s.Plugins, ", "))
		}
		if err := tx.Exec("DELETE FROM secrets WHERE id = ?", s.ID).Error; err != nil {
			return err
		}
		return events.Record(tx, models.Event{Kind: "secret.deleted", Message: "Deleted secret " + s.Name}.About(s.ID, s.Name).By(actor))
	})
}
