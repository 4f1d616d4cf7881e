package clusters

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/query"
	"drover/services/secrets"
)

// MaxProfiles is how many profiles a domain holds, and MaxProperties the size of one's properties, in bytes of JSON.
const (
	MaxProfiles   = 10_000
	MaxProperties = 1 << 20
)

var profileKind = events.Kind{Name: models.KindProfile, Noun: "profile", Table: "profiles", Limit: MaxProfiles}

// SaveProfile stores a profile. One that is in use keeps its type, connection and properties:
// its machines were made from those, and only an update moves them to others.
func (s *Service) SaveProfile(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Profile]) (change models.Change, err error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return change, err
	}
	if edit.Name, err = spec.CleanWideName(edit.Name); err != nil {
		return change, spec.Invalid("name", "%s", err)
	}
	var stored models.Profile
	if err := query.InDomain(tx.DB, "profile_readings", actor).Where("lower(name) = lower(?)", edit.Name).Scan(&stored).Error; err != nil {
		return change, err
	}
	if err := edit.Follows("profile", stored.Version); err != nil {
		return change, err
	}
	before, err := s.storedProperties(tx.DB, stored)
	if err != nil {
		return change, err
	}
	typ, err := cleanProfile(s.opts.Types, &edit.Spec, before)
	if err != nil {
		return change, err
	}
	if typ.Name == stored.Spec.Type {
		// A second connection must not make a profile that named none ambiguous.
		edit.Spec.Connection = cmp.Or(edit.Spec.Connection, stored.Spec.Connection)
	}
	connection, err := chooseConnection(tx.DB, actor, typ, edit.Spec.Connection)
	if err != nil {
		return change, err
	}
	edit.Spec.Connection = connection.Name
	if err := refuseEditInUse(stored, before, edit.Spec); err != nil {
		return change, err
	}
	differs := !before.Equal(edit.Spec.Properties)
	var secret spec.Values
	edit.Spec.Properties, secret = hide(typ.Properties, edit.Spec.Properties)
	change, err = s.defineSealed(tx, actor, profileKind, secrets.Profiles, differs, []byte(spec.ObjectValue(secret).Text()), func(sealed events.Column) (models.Change, error) {
		return events.Define(tx, actor, profileKind, edit, sealed, events.Column{Name: "type", Value: typ.Name},
			events.Column{Name: "connection_id", Value: uuid.NullUUID{UUID: connection.ID, Valid: connection.ID != uuid.Nil}},
			events.Column{Name: "created_by", Value: cmp.Or(stored.CreatedBy, actor.Name)})
	})
	return change, err
}

// SaveCopyOf is SaveProfile for a profile that starts from another of its type, whose secrets it takes where it has spec.Hidden.
func (s *Service) SaveCopyOf(ref string) database.Saver[spec.Profile] {
	return func(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Profile]) (change models.Change, err error) {
		if err := tx.EditDefinitions(actor); err != nil {
			return change, err
		}
		source, err := findProfile(tx.DB, actor, ref)
		if err != nil {
			return change, err
		} else if source.Type != edit.Spec.Type {
			return change, spec.Invalid("type", "a copy of %s is of type %s", source.Name, source.Type)
		}
		stored, err := s.unseal(source)
		if err != nil {
			return change, err
		}
		if _, err := cleanProfile(s.opts.Types, &edit.Spec, stored); err != nil {
			return change, err
		}
		return s.SaveProfile(tx, actor, edit)
	}
}

func (s *Service) storedProperties(db *gorm.DB, stored models.Profile) (spec.Values, error) {
	if stored.ID == uuid.Nil {
		return spec.Values{}, nil
	}
	p, err := readProfile(db, stored.ID)
	if err != nil {
		return nil, err
	}
	return s.unseal(p)
}

func refuseEditInUse(stored models.Profile, before spec.Values, in spec.Profile) error {
	const advice = "this cannot change while the profile is in use: save it under another name, and update the cluster or node to that"
	switch {
	case stored.BuiltIn:
		return spec.Invalid("name", "%s is built in, and cannot be edited", stored.Name)
	case !stored.InUse():
		return nil
	case in.Type != stored.Spec.Type:
		return spec.Invalid("type", advice)
	case in.Connection != stored.Spec.Connection:
		return spec.Invalid("connection", advice)
	}
	var errs spec.Errors
	both := maps.Clone(before)
	maps.Copy(both, in.Properties)
	for _, name := range both.Names() {
		if !before[name].Equal(in.Properties[name]) {
			errs.Add("properties."+name, advice)
		}
	}
	return errs.Err()
}

// CheckProfile returns the faults that saving a profile would, as far as they can be known without a server.
func CheckProfile(types []driver.Type, edit models.Edit[spec.Profile]) error {
	if _, err := spec.CleanWideName(edit.Name); err != nil {
		return spec.Invalid("name", "%s", err)
	}
	_, err := cleanProfile(types, &edit.Spec, nil)
	return err
}

// cleanProfile cleans all but the connection. A secret that reads as hidden gets its value from
// stored; if that is nil, there is no server to ask, and the secret is left out of the check.
func cleanProfile(types []driver.Type, in *spec.Profile, stored spec.Values) (driver.Type, error) {
	typ, err := findType(types, in.Type)
	if err != nil {
		return typ, spec.Invalid("type", "%s", err)
	}
	in.Type, in.Description, in.Connection = typ.Name, models.Description(in.Description), strings.TrimSpace(in.Connection)
	var errs spec.Errors
	in.Metadata, err = nodes.CleanMetadata(in.Metadata)
	errs.Nest("metadata", err)
	given := maps.Clone(in.Properties)
	for key, value := range given {
		switch name := strings.ToLower(strings.TrimSpace(key)); {
		case !value.Equal(spec.StringValue(spec.Hidden)):
		// After a change of type, a secret must not pass into a property of the same name that is shown.
		case stored != nil && (stored[name].IsZero() || !slices.ContainsFunc(typ.Properties, func(p models.Property) bool { return p.Secret && p.Name == name })):
			errs.Add("properties."+key, "%s stands for a secret that is stored, and this profile has none: give the value", spec.Hidden)
		default:
			given[key] = stored[name]
		}
	}
	switch text := spec.ObjectValue(given).Text(); {
	case len(text) > MaxProperties:
		errs.Add("properties", "these take %d bytes, and the limit is %d", len(text), MaxProperties)
	case strings.Contains(strings.ReplaceAll(text, `\\`, ""), `\u0000`):
		errs.Add("properties", "a value cannot hold a NUL character")
	}
	if len(errs) > 0 {
		return typ, errs
	}
	if in.Properties, err = driver.Clean(typ.Properties, given); err == nil && typ.Check != nil {
		err = typ.Check(driver.WithDefaults(typ.Properties, in.Properties))
	}
	errs.Nest("properties", err)
	return typ, errs.Err()
}

// hide separates the secrets from clean values, and leaves spec.Hidden in their places.
func hide(declared []models.Property, clean spec.Values) (shown, secret spec.Values) {
	shown, secret = maps.Clone(clean), spec.Values{}
	for _, p := range declared {
		if value, given := clean[p.Name]; given && p.Secret {
			shown[p.Name], secret[p.Name] = spec.StringValue(spec.Hidden), value
		}
	}
	return shown, secret
}

// UpdateProfile renames a profile or replaces its metadata.
func (s *Service) UpdateProfile(ctx context.Context, actor models.Actor, ref string, in spec.ProfileUpdate) (models.Profile, error) {
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (p models.Profile, err error) {
		if err := tx.EditDefinitions(actor); err != nil {
			return p, err
		}
		if p, err = query.Get[models.Profile](query.InDomain(tx.DB, "profile_readings", actor), "profile", ref); err != nil {
			return p, err
		}
		p.Spec.Metadata = *cmp.Or(in.Metadata, &p.Spec.Metadata)
		if _, err := s.SaveProfile(tx, actor, models.Edit[spec.Profile]{Name: p.Name, Spec: p.Spec}); err != nil {
			return p, err
		}
		if in.Name != nil {
			err = s.within(tx, actor, func(t *txn) error { return t.renameProfile(p, *in.Name) })
		}
		if err != nil {
			return p, err
		}
		return query.Take[models.Profile](tx.Table("profile_readings").Where("id = ?", p.ID), "profile", ref)
	})
}

func (t *txn) renameProfile(p models.Profile, name string) error {
	name, err := t.rename(profileKind, p.ID, p.Name, name)
	if err != nil || name == p.Name {
		return err
	}
	var users []*cluster
	if err := t.Table("cluster_readings").Where("wanted_id = ?", p.ID).Scan(&users).Error; err != nil {
		return err
	}
	for _, c := range users {
		after := c.Spec
		after.Profile = name
		if _, err := t.amend(c, after); err != nil {
			return err
		}
	}
	return nil
}

// rename gives a profile or a cluster a name that is free, and returns that clean.
func (t *txn) rename(kind events.Kind, id uuid.UUID, before, name string) (string, error) {
	name, err := spec.CleanWideName(name)
	if err != nil {
		return name, spec.Invalid("name", "%s", err)
	} else if name == before {
		return name, nil
	}
	if err := t.Exec("UPDATE "+kind.Table+" SET name = ?, version = version + 1, updated_at = now() WHERE id = ?", name, id).Error; database.IsDuplicate(err) {
		return name, spec.Invalid("name", "there is already a %s %q", kind.Noun, name)
	} else if err != nil {
		return name, err
	}
	return name, t.record(models.Event{Kind: kind.Noun + ".renamed", Message: "Renamed " + kind.Noun + " " + before + " to " + name}.About(id, name))
}

// DeleteProfile removes a profile that no node or cluster uses.
func (s *Service) DeleteProfile(ctx context.Context, actor models.Actor, ref string) error {
	return database.Delete(ctx, s.db, actor, ref, s.RemoveProfile)
}

// RemoveProfile is DeleteProfile within a transaction. It leaves no node.
func (s *Service) RemoveProfile(tx *database.Tx, actor models.Actor, ref string) (models.Reach, error) {
	left := models.ReachOf(nil)
	if err := tx.EditDefinitions(actor); err != nil {
		return left, err
	}
	p, err := query.Get[models.Profile](query.InDomain(tx.DB, "profile_readings", actor), "profile", ref)
	switch {
	case err != nil:
		return left, err
	case p.BuiltIn:
		return left, models.Refuse(models.Conflict, "profile %s is built in", p.Name)
	case len(p.Clusters) > 0:
		return left, models.Refuse(models.Conflict, "profile %s is in use by cluster %s", p.Name, strings.Join(p.Clusters, ", "))
	case p.InUse():
		return left, models.Refuse(models.Conflict, "profile %s is in use by %s", p.Name, models.Count(p.Nodes, "node"))
	}
	if err := query.Bury(tx.DB, "profile_readings", p.ID); err != nil {
		return left, err
	}
	return left, events.Undefine(tx, actor, profileKind, p.ID, p.Name, p.Spec)
}
