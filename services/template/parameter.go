package template

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"drover/models/spec"
)

// Bind returns a value for each of t's parameters: the one given, else its default,
// in the declared type and within its constraints. Null counts as not given. A
// fault's path is the parameter's name. Binding the result again changes nothing.
func Bind(t spec.Template, given spec.Values) (spec.Values, error) {
	var errs spec.Errors
	names := parameterNames(t)
	for _, name := range given.Names() {
		if _, declared := t.Parameters[name]; !declared && !errs.Full() {
			errs.Add(name, "the template has no such parameter: %s", spec.Suggest(name, names))
		}
	}
	bound := make(spec.Values, len(names))
	for _, name := range names {
		p, v := t.Parameters[name], given[name]
		if v.IsZero() {
			v = p.Default
		}
		if v.IsZero() {
			errs.Add(name, "a value is required, since the parameter has no default")
			continue
		}
		v, err := accept(p, v)
		errs.Nest(name, err)
		bound[name] = v
	}
	if len(errs) > 0 {
		return nil, errs.Capped()
	}
	return bound, nil
}

// cleanParameter checks a declaration, and gives its values the declared type.
func cleanParameter(name string, p *spec.Parameter) error {
	switch {
	case len(name) > spec.MaxName:
		return fmt.Errorf("a parameter's name has at most %d characters", spec.MaxName)
	case !namePattern().MatchString(name):
		return errors.New("a parameter's name starts with a letter or '_', then has letters, digits, '_' and '-'")
	case name == nodeRoot || name == factsRoot || name == itemRoot:
		return fmt.Errorf("%s.* is built in: choose another name", name)
	}
	chosen, err := spec.Choose(string(cmp.Or(p.Type, spec.TypeString)), p.Type.Choices())
	if err != nil {
		return spec.Invalid("Type", "%s", err)
	}
	p.Type = spec.ParameterType(chosen)
	if err := cleanConstraints(p); err != nil || p.Default.IsZero() {
		return err
	}
	v, err := accept(*p, p.Default)
	if err != nil {
		return spec.Invalid("Default", "%s", err)
	}
	p.Default = v
	return nil
}

func accept(p spec.Parameter, v spec.Value) (spec.Value, error) {
	v, err := convert(p.Type, v)
	if err != nil {
		return v, err
	}
	return constrain(p, v)
}

// convert gives v a parameter's type. Forms and the command line have only text to offer.
func convert(to spec.ParameterType, v spec.Value) (spec.Value, error) {
	switch {
	case to == spec.TypeJSON:
		return toJSON(v)
	case to == spec.TypeList:
		return toList(v)
	case !isScalar(v):
		return v, fmt.Errorf("must be a %s, not %s", cmp.Or(to, spec.TypeString), v.Kind())
	case to == spec.TypeNumber:
		number, ok := spec.NumberValue(strings.TrimSpace(v.Text()))
		if !ok {
			return v, fmt.Errorf("%s is not a number such as 8080 or -0.5, without leading zeros or separators", spec.Quote(v.Text()))
		}
		return number, nil
	case to == spec.TypeBoolean:
		b, err := spec.ParseBool(v.Text())
		return spec.BoolValue(b), err
	}
	return spec.StringValue(v.Text()), nil
}

func isScalar(v spec.Value) bool {
	return slices.Contains([]spec.Kind{spec.String, spec.Number, spec.Boolean}, v.Kind())
}

func toJSON(v spec.Value) (spec.Value, error) {
	if v.Kind() != spec.String {
		return v, nil
	}
	parsed, err := parseText(v.Text())
	// Text that is only text stays whole, or each binding would peel a layer of quotes.
	if err == nil && (parsed.Kind() == spec.String || parsed.IsZero()) {
		return v, nil
	}
	return parsed, err
}

func toList(v spec.Value) (spec.Value, error) {
	if v.Kind() == spec.String {
		text := strings.TrimSpace(v.Text())
		if !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "- ") {
			var items []spec.Value
			for _, entry := range spec.SplitList(text) {
				items = append(items, spec.StringValue(entry))
			}
			return spec.ListValue(items...), nil
		}
		var err error
		if v, err = parseText(v.Text()); err != nil {
			return v, err
		}
	}
	switch v.Kind() {
	case spec.List:
		return v, nil
	case spec.Object:
		return v, errors.New("must be a List, not a mapping")
	}
	return spec.ListValue(v), nil
}

// parseText reads a value given as JSON or YAML text. The error is plain, so that
// a line within the text is never taken for a line of the file around it.
func parseText(text string) (spec.Value, error) {
	var v spec.Value
	if _, err := spec.Decode("", []byte(text), &v); err != nil {
		return v, errors.New("the text is not JSON or YAML: " + err.Error())
	}
	return v, nil
}
