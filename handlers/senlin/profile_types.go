package senlin

import (
	"drover/models"
	"drover/models/spec"
)

type support struct {
	Status string `json:"status"`
	// Since is the release of Drover that first had the type.
	Since string `json:"since"`
}

type profileType struct {
	Name    string               `json:"name"`
	Version string               `json:"version,omitempty"`
	Support map[string][]support `json:"support_status"`
	Schema  map[string]property  `json:"schema,omitzero"`
}

func typeOf(t models.ProfileType) profileType {
	name, version := spec.SplitType(t.Name)
	return profileType{Name: name, Version: version, Support: map[string][]support{version: {{"SUPPORTED", "0.1"}}}}
}

type property struct {
	Type        string              `json:"type"`
	Description string              `json:"description"`
	Required    bool                `json:"required"`
	Updatable   bool                `json:"updatable"`
	Default     spec.Value          `json:"default,omitzero"`
	Constraints []constraint        `json:"constraints,omitempty"`
	Schema      map[string]property `json:"schema,omitempty"`
}

type constraint struct {
	Type    string   `json:"type"`
	Allowed []string `json:"constraint"`
}

var propertyTypes = map[models.PropertyKind]string{
	models.PropertyLine: "String", models.PropertyText: "String", models.PropertyInteger: "Integer",
	models.PropertyBoolean: "Boolean", models.PropertyList: "List", models.PropertyMap: "Map",
}

// schemaOf describes properties by name. What is inside one changes as the whole does.
func schemaOf(declared []models.Property, updatable bool) map[string]property {
	schema := map[string]property{}
	for _, p := range declared {
		shown := property{
			Type: propertyTypes[p.Kind], Description: p.Help, Required: p.Required, Default: p.Default,
			Updatable: updatable || p.Change != "" && p.Change != models.ChangeNever,
		}
		if len(p.Choices) > 0 {
			shown.Constraints = []constraint{{"AllowedValues", p.Choices}}
		}
		inner := p.Fields
		switch {
		case p.Kind == models.PropertyList && len(p.Fields) > 0:
			inner = []models.Property{{Name: "*", Kind: models.PropertyMap, Fields: p.Fields}}
		case p.Item != "":
			inner = []models.Property{{Name: "*", Kind: p.Item}}
		}
		shown.Schema = schemaOf(inner, shown.Updatable)
		schema[p.Name] = shown
	}
	return schema
}

func (s *server) listTypes(c *call) (reply, error) {
	all, err := s.Clusters.ProfileTypes(c.ctx, c.actor)
	return found("profile_types", each(all, typeOf)), err
}

func (s *server) showType(c *call) (reply, error) {
	t, err := s.Clusters.ProfileType(c.ctx, c.actor, c.ref)
	return found("profile_type", profileType{Name: t.Name, Support: typeOf(t).Support, Schema: schemaOf(t.Properties, false)}), err
}

func (s *server) listOperations(c *call) (reply, error) {
	type described struct {
		Description string              `json:"description"`
		Parameters  map[string]property `json:"parameters"`
	}
	t, err := s.Clusters.ProfileType(c.ctx, c.actor, c.ref)
	all := map[string]described{}
	for _, op := range t.Operations {
		all[op.Name] = described{op.Help, schemaOf(op.Parameters, false)}
	}
	return found("operations", all), err
}
