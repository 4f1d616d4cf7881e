package fleetfile

import (
	"reflect"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

// profileSchema gives each profile type its own properties.
func profileSchema() *Schema {
	s := structSchema(reflect.TypeFor[spec.Profile]())
	s.Properties["type"] = &Schema{}
	for _, t := range clusters.AllTypes() {
		bare, _ := spec.SplitType(t.Name)
		properties := propertiesSchema(t.Properties)
		properties.Description = t.Help
		s.Properties["type"].Enum = append(s.Properties["type"].Enum, t.Name, bare)
		s.AllOf = append(s.AllOf, when("type", []string{t.Name, bare}, "properties", properties))
	}
	return s
}

func propertiesSchema(declared []models.Property) *Schema {
	s := object(map[string]*Schema{})
	for _, p := range declared {
		// An export hides a secret.
		value := propertySchema(p)
		if p.Secret {
			value = either(value, &Schema{Enum: []string{spec.Hidden}})
		}
		value.Description, value.Default = p.Help, p.Default.Text()
		if s.Properties[p.Name] = value; p.Required {
			s.Required = append(s.Required, p.Name)
		}
	}
	return s
}

func propertySchema(p models.Property) *Schema {
	element := &Schema{}
	if len(p.Fields) > 0 {
		element = propertiesSchema(p.Fields)
	} else if p.Item != "" {
		element = propertySchema(models.Property{Kind: p.Item})
	}
	switch {
	case len(p.Choices) > 0:
		return &Schema{Enum: p.Choices}
	case p.Kind == models.PropertyBoolean:
		return schemaOf(reflect.TypeFor[bool]())
	case p.Kind == models.PropertyInteger:
		return schemaOf(reflect.TypeFor[int]())
	case p.Kind == models.PropertyList:
		return either(&Schema{Type: []string{"array"}, Items: element}, element)
	case p.Kind == models.PropertyMap && len(p.Fields) > 0:
		return element
	case p.Kind == models.PropertyMap:
		return &Schema{Type: []string{"object"}, Additional: element}
	}
	return either(text(), object(map[string]*Schema{"$file": text(), "$exact": text()}))
}
