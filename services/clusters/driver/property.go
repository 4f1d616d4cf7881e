package driver

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"drover/models"
	"drover/models/spec"
)

// Clean returns values under their proper names and in their declared kinds, without those that are blank.
func Clean(declared []models.Property, given spec.Values) (spec.Values, error) {
	var errs spec.Errors
	names := make([]string, len(declared))
	for i, p := range declared {
		names[i] = p.Name
	}
	clean, seen := spec.Values{}, map[string]bool{}
	for _, key := range given.Names() {
		name, err := spec.Choose(key, names)
		switch {
		case err != nil && len(names) == 0:
			errs.Add(key, "nothing can be set here")
			continue
		case err != nil:
			errs.Add(key, "there is no such key: %s", spec.Suggest(key, names))
			continue
		case seen[name]:
			errs.Add(key, "%s is given twice", name)
			continue
		}
		value, err := cleanValue(declared[slices.Index(names, name)], given[key])
		errs.Nest(name, err)
		if seen[name] = err != nil || !value.IsZero(); !value.IsZero() {
			clean[name] = value
		}
	}
	for _, p := range declared {
		if p.Required && !seen[p.Name] {
			errs.Add(p.Name, "this is required")
		}
	}
	return clean, errs.Err()
}

// cleanValue returns the zero Value for a blank.
func cleanValue(p models.Property, v spec.Value) (none spec.Value, err error) {
	nested, text := v.Kind() == spec.List || v.Kind() == spec.Object, strings.TrimSpace(v.Text())
	switch {
	case p.Kind == "":
		return v, nil
	case text == "":
		return none, nil
	case p.Kind == models.PropertyList:
		return cleanList(p, v)
	case p.Kind == models.PropertyMap:
		return cleanMap(p, v)
	case nested:
		return none, fmt.Errorf("this must be a single value, not %s", v.Kind())
	case strings.ContainsRune(text, 0):
		return none, fmt.Errorf("this cannot hold a NUL character")
	case len(p.Choices) > 0:
		choice, err := spec.Choose(text, p.Choices)
		return spec.StringValue(choice), err
	case p.Kind == models.PropertyBoolean:
		b, err := spec.ParseBool(text)
		return spec.BoolValue(b), err
	case p.Kind == models.PropertyInteger:
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return none, fmt.Errorf("%s is not a whole number", spec.Quote(text))
		}
		return spec.IntValue(n), nil
	case p.Kind == models.PropertyText:
		return spec.StringValue(v.Text()), nil
	case strings.ContainsAny(text, "\r\n"):
		return none, fmt.Errorf("this must be one line")
	}
	return spec.StringValue(text), nil
}

// element is the declaration of a list's items or a map's values.
func element(p models.Property) models.Property {
	if p.Kind == models.PropertyList && len(p.Fields) > 0 {
		return models.Property{Kind: models.PropertyMap, Fields: p.Fields}
	}
	return models.Property{Kind: p.Item}
}

func cleanList(p models.Property, v spec.Value) (spec.Value, error) {
	items := v.Items()
	if v.Kind() != spec.List {
		items = []spec.Value{v}
	}
	var errs spec.Errors
	var clean []spec.Value
	for i, item := range items {
		value, err := cleanValue(element(p), item)
		if errs.Nest(fmt.Sprintf("[%d]", i), err); !value.IsZero() {
			clean = append(clean, value)
		} else if p.Item == models.PropertyText {
			clean = append(clean, spec.StringValue(item.Text())) // an empty argument is one
		}
	}
	if len(clean) == 0 {
		return spec.Value{}, errs.Err()
	}
	return spec.ListValue(clean...), errs.Err()
}

func cleanMap(p models.Property, v spec.Value) (none spec.Value, err error) {
	if v.Kind() != spec.Object {
		return none, fmt.Errorf("this must be a mapping of keys to values, not %s", v.Kind())
	}
	var errs spec.Errors
	clean := spec.Values{}
	if len(p.Fields) > 0 {
		clean, err = Clean(p.Fields, v.Fields())
		errs.Nest("", err)
	} else {
		for _, key := range v.Fields().Names() {
			value, err := cleanValue(element(p), v.Fields()[key])
			if errs.Nest(key, err); value.IsZero() && p.Item != "" {
				value = spec.StringValue("") // a variable that is set and empty
			}
			clean[key] = value
		}
	}
	if len(clean) == 0 {
		return none, errs.Err()
	}
	return spec.ObjectValue(clean), errs.Err()
}

// WithDefaults returns clean values with the defaults of those that are left out.
func WithDefaults(declared []models.Property, clean spec.Values) spec.Values {
	all := spec.Values{}
	for _, p := range declared {
		if !p.Default.IsZero() {
			all[p.Name] = p.Default
		}
	}
	maps.Copy(all, clean)
	return all
}

// Decode fills a driver's own struct from clean values, by its json tags.
func Decode[T any](clean spec.Values) (out T, err error) {
	err = json.Unmarshal([]byte(spec.ObjectValue(clean).Text()), &out)
	return out, err
}

// Encode returns a struct as values, by its json tags.
func Encode[T any](in T) (values spec.Values, err error) {
	text, err := json.Marshal(in)
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &values)
	return values, err
}
