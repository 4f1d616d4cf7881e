package clusters

import (
	"context"
	"net/url"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/database"
	"drover/services/events"
	"drover/services/outbound"
	"drover/services/query"
	"drover/services/secrets"
)

// MaxConnections is how many connections a domain holds, and maxConnection the size of one, in bytes.
const (
	MaxConnections = 200
	maxConnection  = 256 << 10
)

var connectionKind = events.Kind{Name: models.KindConnection, Noun: "connection", Table: "connections", Limit: MaxConnections}

// ConnectionSchema says how connections are filtered and sorted.
var ConnectionSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "spec->>'description'", "spec->>'endpoint'"),
		query.Text("name", "name"),
		query.Choice("kind", "spec->>'kind'", spec.ConnectDocker.Choices()...),
		query.Sorted("updated_at", "updated_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// Connections returns a page of connections.
func (s *Service) Connections(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Connection], error) {
	return page[models.Connection](ctx, s, actor, "connection_readings", ConnectionSchema, list)
}

// Connection returns one connection.
func (s *Service) Connection(ctx context.Context, actor models.Actor, ref string) (models.Connection, error) {
	return get[models.Connection](ctx, s, actor, "connection_readings", "connection", ref)
}

// SaveConnection stores a connection. Only an admin may, for it decides where the server sends requests.
func (s *Service) SaveConnection(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Connection]) (change models.Change, err error) {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return change, err
	}
	if err := tx.LockDefinitions(actor); err != nil {
		return change, err
	}
	if edit.Name, err = spec.CleanName(edit.Name); err != nil {
		return change, spec.Invalid("name", "%s", err)
	}
	var stored models.Connection
	if err := query.InDomain(tx.DB, "connection_readings", actor).Where("lower(name) = lower(?)", edit.Name).Scan(&stored).Error; err != nil {
		return change, err
	}
	var before spec.Connection
	if stored.ID != uuid.Nil {
		if before, _, err = s.unsealConnection(tx.DB, stored.ID); err != nil {
			return change, err
		}
	}
	if err := s.cleanConnection(actor, &edit.Spec, before, len(stored.UsedBy) > 0); err != nil {
		return change, err
	}
	secret := edit.Spec.Secret
	if secret != "" {
		edit.Spec.Secret = spec.Hidden
	}
	return s.defineSealed(tx, actor, connectionKind, secrets.Connections, secret != before.Secret, []byte(secret), func(sealed events.Column) (models.Change, error) {
		return events.Define(tx, actor, connectionKind, edit, sealed)
	})
}

// defineSealed seals a secret for events.DefineSealed.
func (s *Service) defineSealed(tx *database.Tx, actor models.Actor, kind events.Kind, in secrets.Column, differs bool, secret []byte, define func(events.Column) (models.Change, error)) (models.Change, error) {
	sealed, err := s.key.Seal(tx, in.Of(actor.DomainID), secret)
	if err != nil {
		return models.Change{}, err
	}
	return events.DefineSealed(tx, actor, kind, sealed, differs, define)
}

func (s *Service) cleanConnection(actor models.Actor, in *spec.Connection, before spec.Connection, used bool) error {
	var errs spec.Errors
	in.Description = models.Description(in.Description)
	if len(in.Secret)+len(in.CA) > maxConnection {
		return spec.Invalid("secret", "the secret and the certificate have at most %d bytes together", maxConnection)
	}
	for _, field := range []*string{&in.Endpoint, &in.CA, &in.ServerURL, &in.User, &in.Project, &in.Domain, &in.ApplicationCredential, &in.Region} {
		*field = models.Text(strings.TrimSpace(*field), maxConnection)
	}
	// Otherwise whoever may edit a connection could have its secret sent to a server of their own.
	if kept := in.Secret == "" || in.Secret == spec.Hidden; kept && before.Secret != "" && in.Endpoint != before.Endpoint {
		errs.Add("secret", "give the secret again with a new endpoint")
	} else if kept {
		in.Secret = before.Secret
	}
	switch {
	case in.Kind == "":
		errs.Add("kind", "a kind is required: %s", spec.Offer(in.Kind.Choices()))
	case used && in.Kind != before.Kind:
		errs.Add("kind", "this cannot change while profiles use the connection")
	}
	switch u, err := url.Parse(in.Endpoint); {
	case err != nil || u.Scheme == "" || u.Host == "" && u.Scheme != "unix":
		errs.Add("endpoint", "this must be a URL, such as unix:///var/run/docker.sock or https://keystone.example.com:5000/v3")
	case u.User != nil:
		errs.Add("endpoint", "leave the user and password out of the URL, where they would be shown")
	case u.Scheme == "unix" && in.Endpoint != before.Endpoint && !actor.Can(spec.PermitSystem):
		errs.Add("endpoint", "a socket leads to the server's own machine, so it needs the %q permission", spec.PermitSystem)
	}
	_, err := outbound.Trust(in.CA)
	errs.Nest("ca", err)
	if in.ServerURL != "" {
		in.ServerURL, err = protocol.ServerURL(in.ServerURL)
		errs.Nest("server_url", err)
	}
	for _, typ := range s.opts.Types {
		if len(errs) == 0 && typ.Connection == in.Kind {
			_, err := typ.Open(*in)
			errs.Nest("", err)
		}
	}
	return errs.Err()
}

// unsealConnection returns a connection with its secret in the clear, and its version.
func (s *Service) unsealConnection(db *gorm.DB, id uuid.UUID) (spec.Connection, int, error) {
	row, err := query.Take[struct {
		DomainID uuid.UUID
		Spec     spec.Connection `gorm:"serializer:json"`
		Sealed   []byte
		Version  int
	}](db.Table("connections").Where("id = ?", id), "connection", id.String())
	if err != nil {
		return row.Spec, 0, err
	}
	secret, err := s.key.Open(secrets.Connections.Of(row.DomainID), row.Sealed)
	row.Spec.Secret = string(secret)
	return row.Spec, row.Version, err
}

// DeleteConnection removes a connection that no profile uses.
func (s *Service) DeleteConnection(ctx context.Context, actor models.Actor, ref string) error {
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return err
	}
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		if err := tx.LockDefinitions(actor); err != nil {
			return err
		}
		c, err := query.Get[models.Connection](query.InDomain(tx.DB, "connection_readings", actor), "connection", ref)
		if err != nil {
			return err
		}
		if err := query.Unused(tx.Table("(SELECT 'profile ' || name AS used_by FROM profiles WHERE connection_id = ?) AS uses", c.ID), "connection "+c.Name); err != nil {
			return err
		}
		return events.Undefine(tx, actor, connectionKind, c.ID, c.Name, c.Spec)
	})
}

// chooseConnection returns the one that ref names or, without a ref, the only one of the type's kind.
// It returns the zero value for a type that needs none.
func chooseConnection(db *gorm.DB, actor models.Actor, typ driver.Type, ref string) (c models.Connection, err error) {
	all := query.InDomain(db, "connection_readings", actor)
	switch ref = strings.TrimSpace(ref); {
	case typ.Connection == "" && ref == "":
		return c, nil
	case typ.Connection == "":
		return c, spec.Invalid("connection", "%s needs no connection", typ.Name)
	case ref != "":
		if c, err = query.Get[models.Connection](all, "connection", ref); err == nil && c.Spec.Kind != typ.Connection {
			return c, spec.Invalid("connection", "%s is a connection to %s, and %s needs one to %s", c.Name, c.Spec.Kind, typ.Name, typ.Connection)
		}
		return c, inBody("connection", err)
	}
	var found []models.Connection
	switch err := all.Where("spec->>'kind' = ?", typ.Connection).Order("name").Scan(&found).Error; {
	case err != nil:
		return c, err
	case len(found) == 0:
		return c, spec.Invalid("connection", "%s needs a connection of the kind %s, and there is none; an admin can make one", typ.Name, typ.Connection)
	case len(found) > 1:
		return c, spec.Invalid("connection", "there are several connections of the kind %s; name one, such as %s or %s", typ.Connection, found[0].Name, found[1].Name)
	}
	return found[0], nil
}

type openKey struct {
	typeName     string
	connectionID uuid.UUID
}

// opened is a driver, with what the machines that it makes need to know.
type opened struct {
	driver.Driver
	version   int
	serverURL string
}

// open returns a type's driver for a connection, which may be nil. It is kept, because signing in to a cloud is slow.
func (s *Service) open(db *gorm.DB, typ driver.Type, connectionID *uuid.UUID) (o opened, err error) {
	key := openKey{typeName: typ.Name}
	var connection spec.Connection
	if connectionID != nil {
		key.connectionID = *connectionID
		if connection, o.version, err = s.unsealConnection(db, *connectionID); err != nil {
			return o, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if kept, ok := s.opened[key]; ok && kept.version == o.version {
		return kept, nil
	}
	if o.Driver, err = typ.Open(connection); err != nil {
		return o, models.Refuse(models.Conflict, "the connection cannot be used: %s", err)
	}
	o.serverURL = connection.ServerURL
	s.opened[key] = o
	return o, nil
}
