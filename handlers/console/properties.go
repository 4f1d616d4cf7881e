package console

import (
	"net/url"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/views/profiles"
)

// propertyText returns a property's value as its field shows it.
func propertyText(value spec.Value) string {
	if value.Kind() != spec.List && value.Kind() != spec.Object {
		return value.Text()
	}
	text, _ := spec.YAML(value) // a Value always encodes
	return string(text)
}

// readProperties decodes the fields that profiles.Properties draws. The service gives each value its kind.
// One that was left alone keeps its stored value, which a field may not be able to spell.
func readProperties(typed url.Values, prefix string, declared []models.Property, stored spec.Values) (spec.Values, error) {
	var errs spec.Errors
	values := spec.Values{}
	for _, p := range declared {
		field := prefix + p.Name
		text := lineEnds.Replace(typed.Get(field))
		value := spec.StringValue(text)
		switch {
		case untouched(typed, field, propertyText(stored[p.Name])):
			value = stored[p.Name]
		case p.Secret && strings.Contains(text, spec.Hidden):
			errs.Add(field, "empty the field before you type a new secret")
		case profiles.Nested(p):
			var parsed struct {
				Value spec.Value `json:"value"`
			}
			for _, fault := range faultsOf(spec.DecodeForm(url.Values{"value": {text}}, &parsed)) {
				errs.Add(field, "%s", fault.Message)
			}
			value = parsed.Value
		}
		if !value.IsZero() {
			values[p.Name] = value
		}
	}
	return values, errs.Err()
}
