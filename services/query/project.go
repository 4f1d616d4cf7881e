package query

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"drover/models/spec"
)

//nolint:unparam // they share the signature of those that can fail
var projections = map[string]func(spec.Value) (spec.Value, error){
	"size":            func(v spec.Value) (spec.Value, error) { return spec.IntValue(int64(len(v.Items()))), nil },
	"sum":             func(v spec.Value) (spec.Value, error) { return sum(spread(v)) },
	"array_to_object": arrayToObject,
	"object_to_array": objectToArray,
}

func (p *pipeline) project(given Project) (step, error) {
	columns, err := parseEach("fields", given.Fields, func(f ProjectField) (column, error) {
		c, err := p.copied(f.Key, f.Name)
		if err != nil || strings.TrimSpace(f.Operator) == "" {
			return c, err
		}
		name, err := chooseOperator(f.Operator, slices.Sorted(maps.Keys(projections)))
		return c.through(projections[name]), err
	})
	if err != nil {
		return nil, err
	} else if len(columns) == 0 {
		return nil, errors.New("project needs fields")
	}
	if given.ExcludeKeys {
		p.groupKeys = nil
	}
	for _, key := range p.groupKeys {
		if !slices.ContainsFunc(columns, func(c column) bool { return c.Name == key.Name }) {
			c, err := p.copied(key.Name, key.Name)
			if err != nil {
				return nil, err
			}
			columns = append(columns, c)
		}
	}
	return func(out *output, rows []spec.Value) error {
		for _, row := range rows {
			built, err := build(columns, row)
			if err == nil {
				err = out.add(built)
			}
			if err != nil {
				return err
			}
		}
		return nil
	}, p.reshape(fieldsOf(columns))
}

func arrayToObject(v spec.Value) (spec.Value, error) {
	if v.IsZero() {
		return v, nil
	}
	fields := spec.Values{}
	for _, item := range spread(v) {
		name, value := item.Fields()["k"], item.Fields()["v"]
		if pair := item.Items(); len(pair) == 2 {
			name, value = pair[0], pair[1]
		}
		if v.Kind() != spec.List || name.Kind() != spec.String {
			return v, errors.New(`array_to_object takes a list of {"k": name, "v": value} or of [name, value]`)
		}
		fields[name.Text()] = value
	}
	return spec.ObjectValue(fields), nil
}

func objectToArray(v spec.Value) (spec.Value, error) {
	if v.IsZero() {
		return v, nil
	} else if v.Kind() != spec.Object {
		return v, errors.New("object_to_array takes a mapping, not " + v.Kind().String())
	}
	var pairs []spec.Value
	for _, name := range v.Fields().Names() {
		pairs = append(pairs, spec.ObjectValue(spec.Values{"k": spec.StringValue(name), "v": v.Fields()[name]}))
	}
	return spec.ListValue(pairs...), nil
}
