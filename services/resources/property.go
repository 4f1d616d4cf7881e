package resources

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"drover/models/spec"
)

// Limits on a path.
const (
	// MaxPath bounds a path or a link's target, in bytes.
	MaxPath = 4095
	// MaxPathName bounds one name in a path, in bytes.
	MaxPathName = 255
	// MaxPathDepth is how many names a path may have.
	MaxPathDepth = 64
)

// Property is one setting of a Type.
type Property struct {
	Name     string
	Kind     PropertyKind
	Required bool
	Default  string
	// Choices are the values that a KindChoice allows.
	Choices []string
	Help    string
}

// PropertyKind says which values a property takes.
type PropertyKind string

// The kinds of property. All but KindText ignore surrounding spaces, and read a blank as unset.
const (
	KindText    PropertyKind = "text"
	KindChoice  PropertyKind = "choice"
	KindPath    PropertyKind = "absolute path"
	KindTarget  PropertyKind = "path"
	KindMode    PropertyKind = "mode"
	KindAccount PropertyKind = "name or number"
)

// properties is a state's properties after reading them against a Type.
type properties struct {
	// values holds what was written, under the proper names.
	values spec.Values
	// text holds the cleaned value, or else the default, of each valid property.
	text map[string]string
	// unknown holds those that were given, but are pending or at fault.
	unknown []string
}

// given reports whether a property has a value, known or not.
func (p properties) given(name string) bool {
	return p.has(name) || slices.Contains(p.unknown, name)
}

// has reports whether a property has a valid value.
func (p properties) has(name string) bool {
	_, ok := p.text[name]
	return ok
}

func propertyPath(name string) string { return "Properties." + name }

// read leaves written as it is, because states may share it.
func (t *Type) read(written spec.Values, pending func(spec.Value) bool) (properties, error) {
	var errs spec.Errors
	p := properties{values: t.respell(written, &errs), text: make(map[string]string, len(t.Properties))}
	for _, prop := range t.Properties {
		value := p.values[prop.Name]
		switch {
		case prop.blank(value):
			if prop.Required {
				errs.Add(propertyPath(prop.Name), "is required")
			} else if prop.Default != "" {
				p.text[prop.Name] = prop.Default
			}
		case pending != nil && pending(value):
			p.unknown = append(p.unknown, prop.Name)
		default:
			text, err := prop.clean(value)
			if err != nil {
				errs.Nest(propertyPath(prop.Name), err)
				p.unknown = append(p.unknown, prop.Name)
				continue
			}
			p.text[prop.Name] = text
			if prop.Kind == KindChoice {
				p.values[prop.Name] = spec.StringValue(text)
			}
		}
	}
	t.check(p, &errs)
	return p, errs.Err()
}

// respell returns written under the proper names. A name at fault stays as written.
func (t *Type) respell(written spec.Values, errs *spec.Errors) spec.Values {
	values := make(spec.Values, len(written))
	for _, name := range written.Names() {
		i := slices.IndexFunc(t.Properties, func(p Property) bool { return strings.EqualFold(p.Name, strings.TrimSpace(name)) })
		if i < 0 {
			names := make([]string, len(t.Properties))
			for i, p := range t.Properties {
				names[i] = p.Name
			}
			errs.Add(propertyPath(name), "%s has no such property: %s", t.Name, spec.Suggest(name, names))
			values[name] = written[name]
			continue
		}
		proper := t.Properties[i].Name
		_, taken := values[proper]
		if _, exact := written[proper]; name != proper && (taken || exact) {
			errs.Add(propertyPath(name), "%s is given twice", proper)
			proper = name
		}
		values[proper] = written[name]
	}
	return values
}

func (p Property) blank(v spec.Value) bool {
	return v.IsZero() || p.Kind != KindText && strings.TrimSpace(v.Text()) == ""
}

func (p Property) clean(v spec.Value) (string, error) {
	if p.Kind == KindText {
		return v.Text(), nil
	}
	if v.Kind() == spec.List || v.Kind() == spec.Object {
		return "", fmt.Errorf("must be a single value, not %s", v.Kind())
	}
	text := strings.TrimSpace(v.Text())
	switch {
	case len(text) > MaxPath:
		return "", fmt.Errorf("has at most %d bytes", MaxPath)
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", fmt.Errorf("%q has a line break or another control character", text)
	}
	switch p.Kind {
	case KindChoice:
		return spec.Choose(text, p.Choices)
	case KindPath:
		return cleanPath(text)
	case KindMode:
		_, err := parseMode(text)
		return text, err
	case KindAccount:
		return text, checkAccount(text)
	default:
		return text, nil
	}
}

func cleanPath(text string) (string, error) {
	if !path.IsAbs(text) {
		return "", fmt.Errorf("%q is not an absolute path: start it with /", text)
	}
	for name := range strings.SplitSeq(text, "/") {
		switch {
		case name == "..":
			// After a link it means something other than it seems to, and inside a
			// parameter it would lead out of the folder that the author chose.
			return "", fmt.Errorf("%q has \"..\" in it: write the path in full", text)
		case len(name) > MaxPathName:
			return "", fmt.Errorf("a name in a path has at most %d bytes", MaxPathName)
		}
	}
	text = path.Clean(text)
	switch {
	case text == "/":
		return "", errors.New("/ itself cannot be managed")
	case strings.Count(text, "/") > MaxPathDepth:
		return "", fmt.Errorf("a path is at most %d names deep", MaxPathDepth)
	}
	return text, nil
}

// parseMode reads digits as octal however they are written, as chmod does.
func parseMode(text string) (int, error) {
	digits := strings.TrimPrefix(strings.ToLower(text), "0o")
	mode, err := strconv.ParseUint(digits, 8, 12)
	if err != nil || len(digits) < 3 {
		return 0, fmt.Errorf("%q is not a mode: write three or four octal digits, such as 0644", text)
	}
	return int(mode), nil
}
