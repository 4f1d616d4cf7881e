package fleetfile

import (
	"encoding"
	"reflect"
	"slices"
	"strings"

	"drover/models/spec"
	"drover/services/resources"
)

// Schema is a JSON Schema, draft 7, which is what editors read.
type Schema struct {
	Draft       string             `json:"$schema,omitempty"`
	Title       string             `json:"title,omitempty"`
	Description string             `json:"description,omitempty"`
	Type        []string           `json:"type,omitempty"`
	Enum        []string           `json:"enum,omitempty"`
	Pattern     string             `json:"pattern,omitempty"`
	Default     string             `json:"default,omitempty"`
	Properties  map[string]*Schema `json:"properties,omitempty"`
	Required    []string           `json:"required,omitempty"`
	// Additional is a schema for the values of a mapping, or false for no other keys.
	Additional any       `json:"additionalProperties,omitempty"`
	Items      *Schema   `json:"items,omitempty"`
	AnyOf      []*Schema `json:"anyOf,omitempty"`
	AllOf      []*Schema `json:"allOf,omitempty"`
	If         *Schema   `json:"if,omitempty"`
	Then       *Schema   `json:"then,omitempty"`
}

const draft = "http://json-schema.org/draft-07/schema#"

// DocumentSchema describes one document of a fleet file, in the usual spelling of each key.
func DocumentSchema() *Schema {
	s := object(map[string]*Schema{"kind": {}, "name": text(), "spec": {}}, "kind", "name", "spec")
	s.Draft, s.Title = draft, "A document of a Drover fleet file"
	for _, kind := range offlineKinds() {
		s.Properties["kind"].Enum = append(s.Properties["kind"].Enum, kind.name)
		s.AllOf = append(s.AllOf, when("kind", []string{kind.name}, "spec", schemaOf(kind.spec)))
	}
	return s
}

// TemplateSchema describes a template in a file of its own.
func TemplateSchema() *Schema {
	s := schemaOf(reflect.TypeFor[spec.Template]())
	s.Draft, s.Title = draft, "A Drover state template"
	return s
}

func object(properties map[string]*Schema, required ...string) *Schema {
	return &Schema{Type: []string{"object"}, Properties: properties, Required: required, Additional: false}
}

// text is any scalar, since the decoder takes one as it was written.
func text() *Schema { return &Schema{Type: []string{"string", "number", "boolean"}} }

func either(schemas ...*Schema) *Schema { return &Schema{AnyOf: schemas} }

// when holds the key then to a schema if the key given has one of the values.
func when(given string, values []string, then string, schema *Schema) *Schema {
	return &Schema{
		If:   &Schema{Properties: map[string]*Schema{given: {Enum: values}}, Required: []string{given}},
		Then: &Schema{Properties: map[string]*Schema{then: schema}},
	}
}

func schemaOf(t reflect.Type) *Schema {
	switch value := reflect.New(t).Interface().(type) {
	case *spec.Value:
		return &Schema{}
	case *spec.State:
		return stateSchema()
	case *spec.Profile:
		return profileSchema()
	case *spec.Rollout:
		return either(&Schema{Enum: []string{"none"}}, structSchema(t))
	case *spec.Supervise:
		return either(&Schema{Enum: value.Runtime.Choices()}, structSchema(t))
	case *spec.Install:
		return either(text(), structSchema(t))
	case *spec.Step:
		return either(&Schema{Enum: []string{"approve", "reboot"}}, structSchema(t))
	case interface{ Choices() []string }:
		return &Schema{Enum: value.Choices()}
	case encoding.TextUnmarshaler:
		return text()
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem())
	case reflect.Struct:
		return structSchema(t)
	case reflect.Map:
		return &Schema{Type: []string{"object"}, Additional: schemaOf(t.Elem())}
	case reflect.Slice:
		list := &Schema{Type: []string{"array"}, Items: schemaOf(t.Elem())}
		if t.Elem().Kind() == reflect.String || t.Elem() == reflect.TypeFor[spec.Value]() {
			list.Type = append(list.Type, text().Type...)
		}
		return list
	case reflect.Bool:
		return either(&Schema{Type: []string{"boolean"}}, &Schema{Enum: []string{"yes", "no", "on", "off"}})
	case reflect.String:
		return text()
	case reflect.Float64:
		return &Schema{Type: []string{"number"}}
	default:
		return &Schema{Type: []string{"integer"}}
	}
}

func structSchema(t reflect.Type) *Schema {
	s := object(map[string]*Schema{})
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		if s.Properties[name] = schemaOf(field.Type); options == "" {
			s.Required = append(s.Required, name)
		}
	}
	return s
}

// stateSchema gives each resource type its own properties.
func stateSchema() *Schema {
	s := structSchema(reflect.TypeFor[spec.State]())
	s.Properties["ResourceType"], s.Required = &Schema{}, []string{"ResourceType"}
	for _, t := range resources.Types() {
		names := []string{t.Name, "ACS:" + t.Name}
		properties := object(map[string]*Schema{})
		properties.Description = t.Summary
		for _, p := range t.Properties {
			// Any value may be a placeholder or a file, so only choices can be held to anything.
			value := &Schema{Description: p.Help, Default: p.Default}
			if p.Kind == resources.KindChoice {
				value.AnyOf = []*Schema{{Enum: p.Choices}, {Type: []string{"string"}, Pattern: `\{\{`}}
			}
			if properties.Properties[p.Name] = value; p.Required {
				properties.Required = append(properties.Required, p.Name)
			}
		}
		s.Properties["ResourceType"].Enum = slices.Concat(s.Properties["ResourceType"].Enum, names)
		s.AllOf = append(s.AllOf, when("ResourceType", names, "Properties", properties))
	}
	return s
}
