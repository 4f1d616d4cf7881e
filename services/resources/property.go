package resources

import (
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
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
	// Min and Max bound a KindNumber, unless both are zero.
	Min, Max int64
	// Item is the kind of each item of a KindList, or each value of a KindMapping.
	// Unset, any shape is let through for the type's check to judge.
	Item PropertyKind
	Help string

	// valid, if set, judges the cleaned text of the value, or of each item.
	valid func(text string) error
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
	// KindLine is one line of text, such as a name.
	KindLine     PropertyKind = "line"
	KindBool     PropertyKind = "true or false"
	KindNumber   PropertyKind = "whole number"
	KindDuration PropertyKind = "length of time"
	KindURL      PropertyKind = "URL"
	// KindList also takes one value. Unless its items are KindText, commas or lines part that.
	KindList    PropertyKind = "list"
	KindMapping PropertyKind = "mapping"
)

// properties is a state's properties after reading them against a Type.
type properties struct {
	// values holds what was written, under the proper names.
	values spec.Values
	// text holds the cleaned value, or else the default, of each valid property.
	text map[string]string
	// nested holds the cleaned lists and mappings, whose text is empty.
	nested spec.Values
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

// flag, number, duration, list and mapping return a property of their kind, or zero if it has no value.
func (p properties) flag(name string) bool { return p.text[name] == "true" }

func (p properties) number(name string) int64 {
	n, _ := strconv.ParseInt(p.text[name], 10, 64)
	return n
}

func (p properties) duration(name string) time.Duration {
	d, _ := spec.ParseDuration(p.text[name])
	return d
}

func (p properties) list(name string) []string {
	var texts []string
	for _, item := range p.nested[name].Items() {
		texts = append(texts, item.Text())
	}
	return texts
}

func (p properties) mapping(name string) map[string]string {
	texts := map[string]string{}
	for key, field := range p.nested[name].Fields() {
		texts[key] = field.Text()
	}
	return texts
}

func propertyPath(name string) string { return "Properties." + name }

// read leaves written as it is, because states may share it.
func (t *Type) read(written spec.Values, pending func(spec.Value) bool) (properties, error) {
	var errs spec.Errors
	p := properties{values: t.respell(written, &errs), text: map[string]string{}}
	for i := range t.Properties {
		prop := &t.Properties[i]
		value, written := p.values[prop.Name]
		switch {
		case !written || prop.blank(value):
			if prop.Required {
				errs.Add(propertyPath(prop.Name), "is required")
			} else if prop.Default != "" {
				p.text[prop.Name] = prop.Default
			}
		case pending != nil && pending(value):
			p.unknown = append(p.unknown, prop.Name)
		default:
			if err := p.set(*prop, value); err != nil {
				errs.Nest(propertyPath(prop.Name), err)
				p.unknown = append(p.unknown, prop.Name)
			}
		}
	}
	if t.check != nil {
		t.check(p, &errs)
	}
	return p, errs.Err()
}

func (p *properties) set(prop Property, value spec.Value) error {
	if prop.Kind == KindList || prop.Kind == KindMapping {
		cleaned, err := prop.cleanNested(value)
		if err != nil {
			return err
		}
		if p.nested == nil {
			p.nested = spec.Values{}
		}
		p.text[prop.Name], p.nested[prop.Name] = "", cleaned
		return nil
	}
	text, err := prop.clean(value)
	if err != nil {
		return err
	}
	p.text[prop.Name] = text
	if prop.Kind == KindChoice && !value.Equal(spec.StringValue(text)) {
		p.values = maps.Clone(p.values)
		p.values[prop.Name] = spec.StringValue(text)
	}
	return nil
}

// respell returns written under the proper names. A name at fault stays as written.
func (t *Type) respell(written spec.Values, errs *spec.Errors) spec.Values {
	// Nearly always they are spelt so already, and a large template is read several times.
	proper := 0
	for i := range t.Properties {
		if _, ok := written[t.Properties[i].Name]; ok {
			proper++
		}
	}
	if proper == len(written) && proper > 0 {
		return written
	}
	values := make(spec.Values, len(written))
	for _, name := range written.Names() {
		property, known := t.property(name)
		if !known {
			names := make([]string, len(t.Properties))
			for i, p := range t.Properties {
				names[i] = p.Name
			}
			errs.Add(propertyPath(name), "%s has no such property: %s", t.Name, spec.Suggest(name, names))
			values[name] = written[name]
			continue
		}
		proper := property.Name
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

func (p Property) cleanNested(v spec.Value) (spec.Value, error) {
	var errs spec.Errors
	item := p
	item.Kind = p.Item
	clean := func(path string, v spec.Value) spec.Value {
		if p.Item == "" {
			return v
		}
		text, err := item.clean(v)
		errs.Nest(path, err)
		return spec.StringValue(text)
	}
	if p.Kind == KindMapping {
		if v.Kind() != spec.Object {
			return v, fmt.Errorf("must be a mapping, not %s", v.Kind())
		}
		fields := spec.Values{}
		for _, key := range v.Fields().Names() {
			if field := v.Fields()[key]; !item.blank(field) {
				fields[key] = clean(key, field)
			}
		}
		return spec.ObjectValue(fields), errs.Err()
	}

	written := v.Items()
	switch {
	case v.Kind() == spec.List:
	case v.Kind() == spec.Object && p.Item != "":
		return v, errors.New("must be a list, not a mapping")
	case p.Item == "" || p.Item == KindText:
		written = []spec.Value{v}
	default:
		for _, entry := range spec.SplitList(v.Text()) {
			written = append(written, spec.StringValue(entry))
		}
	}
	var items []spec.Value
	for i, one := range written {
		if !item.blank(one) {
			items = append(items, clean(fmt.Sprintf("[%d]", i), one))
		}
	}
	return spec.ListValue(items...), errs.Err()
}

func (p Property) clean(v spec.Value) (string, error) {
	text, err := p.cleanKind(v)
	if err == nil && p.valid != nil {
		err = p.valid(text)
	}
	return text, err
}

func (p Property) cleanKind(v spec.Value) (string, error) {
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
	case KindBool:
		b, err := spec.ParseBool(text)
		return strconv.FormatBool(b), err
	case KindNumber:
		return p.cleanNumber(text)
	case KindDuration:
		_, err := spec.ParseDuration(text)
		return text, err
	case KindURL:
		return text, checkURL(text)
	default:
		return text, nil
	}
}

func (p Property) cleanNumber(text string) (string, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	switch bounded := p.Min != 0 || p.Max != 0; {
	case bounded && (err != nil || n < p.Min || n > p.Max):
		return "", fmt.Errorf("%s is not a whole number from %d to %d", spec.Quote(text), p.Min, p.Max)
	case err != nil:
		return "", fmt.Errorf("%s is not a whole number", spec.Quote(text))
	}
	return strconv.FormatInt(n, 10), nil
}

// checkURL does not repeat the text, which may hold a password.
func checkURL(text string) error {
	if u, err := url.Parse(text); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return errors.New("is not a URL such as https://example.com/path")
	}
	return nil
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
