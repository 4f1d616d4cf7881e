package clusters

import (
	"context"
	"encoding/json"
	"errors"
	"maps"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/database"
	"drover/services/query"
	"drover/services/secrets"
)

// ProfileSchema says how profiles are filtered and sorted.
var ProfileSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "type", "spec->>'description'"),
		query.Text("name", "name"),
		query.Text("type", "type"),
		query.Sorted("created_at", "created_at", "timestamptz"),
		query.Sorted("updated_at", "updated_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// Profiles returns a page of profiles.
func (s *Service) Profiles(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Profile], error) {
	return page[models.Profile](ctx, s, actor, "profile_readings", ProfileSchema, list)
}

// Names returns the domain's clusters and profiles with only their ids and names, as a menu needs them.
func (s *Service) Names(ctx context.Context, actor models.Actor) (clusters []models.Cluster, profiles []models.Profile, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, nil, err
	}
	named := func(table string) *gorm.DB {
		return query.InDomain(s.db.Read(ctx), table, actor).Select("id, name").Order("lower(name), id").Limit(query.MaxLimit)
	}
	err = errors.Join(named("clusters").Scan(&clusters).Error, named("profiles").Scan(&profiles).Error)
	return clusters, profiles, err
}

// Profile returns one profile.
func (s *Service) Profile(ctx context.Context, actor models.Actor, ref string) (models.Profile, error) {
	return get[models.Profile](ctx, s, actor, "profile_readings", "profile", ref)
}

// ExportProfiles returns every profile but the built-in one, by name.
func (s *Service) ExportProfiles(tx *database.Tx, actor models.Actor) ([]models.Edit[spec.Profile], error) {
	return query.Definitions[spec.Profile](tx.DB, "(SELECT * FROM profiles WHERE id <> domain_id) AS profiles", actor)
}

// profile is the table's row, which costs no count of nodes to read.
type profile struct {
	ID           uuid.UUID
	DomainID     uuid.UUID
	Name, Type   string
	Spec         spec.Profile `gorm:"serializer:json"`
	Sealed       []byte
	ConnectionID *uuid.UUID
}

// findProfile reads the profile that a request's field names.
func findProfile(db *gorm.DB, actor models.Actor, ref string) (profile, error) {
	if ref == "" {
		return profile{}, spec.Invalid("profile", "a profile is required")
	}
	p, err := query.Get[profile](query.InDomain(db, "profiles", actor), "profile", ref)
	return p, inBody("profile", err)
}

func readProfile(db *gorm.DB, id uuid.UUID) (profile, error) {
	return query.Take[profile](db.Table("profiles").Where("id = ?", id), "profile", id.String())
}

// unseal returns a profile's properties with its secrets in the clear.
func (s *Service) unseal(p profile) (spec.Values, error) {
	all := spec.Values{}
	maps.Copy(all, p.Spec.Properties)
	if p.Sealed == nil {
		return all, nil
	}
	text, err := s.key.Open(secrets.Profiles.Of(p.DomainID), p.Sealed)
	if err != nil {
		return nil, err
	}
	return all, json.Unmarshal(text, &all)
}

// supply is a profile made ready for use. A type that makes no machines has no driver.
type supply struct {
	profile
	opened
	typ driver.Type
	// properties are as a driver takes them.
	properties spec.Values
}

func (s *Service) supply(db *gorm.DB, profileID uuid.UUID) (su supply, err error) {
	if su.profile, err = readProfile(db, profileID); err != nil {
		return su, err
	}
	if su.typ, err = s.typeOf(su.Type); err != nil || !su.typ.Makes {
		return su, err
	}
	if su.properties, err = s.unseal(su.profile); err != nil {
		return su, err
	}
	su.properties = driver.WithDefaults(su.typ.Properties, su.properties)
	su.opened, err = s.open(db, su.typ, su.ConnectionID)
	return su, err
}

// agent reports whether its machines start an agent.
func (su supply) agent() bool { return su.typ.Agent != nil && su.typ.Agent(su.properties) }

// machine returns a node as this supply's driver takes it.
func (su supply) machine(n *node) driver.Machine {
	m := driver.Machine{NodeID: n.ID, Name: n.Name, Index: n.Index, ID: n.PhysicalID, Key: n.BuildKey, Properties: su.properties}
	if n.ClusterID != nil {
		m.ClusterID = n.ClusterID.String()
	}
	return m
}

// changeTo returns the most that it takes to move a machine to another profile, or nothing if they are alike.
func (su supply) changeTo(next supply) (change models.PropertyChange, err error) {
	switch {
	case su.Type != next.Type:
		return "", spec.Invalid("profile", "%s is of type %s, and cannot take the place of %s, which is of type %s", next.Name, next.Type, su.Name, su.Type)
	case su.Spec.Connection != next.Spec.Connection:
		return "", spec.Invalid("profile", "%s has another connection than %s, and a machine cannot move between them", next.Name, su.Name)
	}
	rank := map[models.PropertyChange]int{models.ChangeInPlace: 1, models.ChangeRebuild: 2, models.ChangeRecreate: 3}
	var errs spec.Errors
	for _, p := range su.typ.Properties {
		switch {
		case su.properties[p.Name].Equal(next.properties[p.Name]):
		case rank[p.Change] == 0:
			errs.Add("profile", "the property %s differs between %s and %s, and cannot be changed on a machine that exists", p.Name, su.Name, next.Name)
		case rank[p.Change] > rank[change]:
			change = p.Change
		}
	}
	return change, errs.Err()
}
