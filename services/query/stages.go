package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"drover/models/spec"
)

func (p *pipeline) stage(s Stage) (step, error) {
	given := []bool{s.Unwind != nil, s.Group != nil, s.Count != nil, !s.Sort.IsZero(), s.Project != nil, s.Limit != nil, s.Skip != nil}
	switch first := slices.Index(given, true); {
	case first < 0 || slices.Contains(given[first+1:], true):
		return nil, errors.New("a stage is one of unwind, group, count, sort, project, limit and skip")
	case s.Unwind != nil:
		return p.unwind(*s.Unwind)
	case s.Group != nil:
		return p.group(*s.Group)
	case s.Count != nil:
		return p.count(*s.Count)
	case s.Project != nil:
		return p.project(*s.Project)
	case s.Limit != nil && *s.Limit < 1, s.Skip != nil && *s.Skip < 0:
		return nil, errors.New("limit is 1 or more, and skip 0 or more")
	case s.Limit != nil:
		return func(out *output, rows []spec.Value) error { return out.add(rows[:min(*s.Limit, len(rows))]...) }, nil
	case s.Skip != nil:
		return func(out *output, rows []spec.Value) error { return out.add(rows[min(*s.Skip, len(rows)):]...) }, nil
	}
	return p.sort(s.Sort)
}

// test reports whether a row meets a stage's conditions.
type test func(row spec.Value) bool

// conditions returns the test that all of them hold.
func (p *pipeline) conditions(list string, conditions []Condition, allowed ...string) (test, error) {
	tests, err := parseEach(list, conditions, func(c Condition) (test, error) {
		at, err := p.locate(c.Key)
		if err != nil {
			return nil, err
		}
		is, err := c.parse(at, allowed, time.Time{})
		passes := is.passes()
		orMissing := is.Operator == Equal && slices.ContainsFunc(is.Operands, spec.Value.IsZero)
		return func(row spec.Value) bool {
			values, found := at.path.elements(row)
			return (orMissing && !found || slices.ContainsFunc(values, passes)) != is.Negated
		}, err
	})
	return func(row spec.Value) bool {
		return !slices.ContainsFunc(tests, func(holds test) bool { return !holds(row) })
	}, err
}

// passes returns the test of one value, for the operators that stages know. Here Contains minds letter case.
func (c Comparison) passes() func(spec.Value) bool {
	if c.Operator == Equal {
		wanted := map[string]bool{}
		for _, operand := range c.Operands {
			wanted[identity(operand)] = true
		}
		return func(v spec.Value) bool { return wanted[identity(v)] }
	}
	return func(v spec.Value) bool {
		return slices.ContainsFunc(c.Operands, func(operand spec.Value) bool {
			if c.Operator == Contains {
				return v.Kind() == spec.String && strings.Contains(v.Text(), operand.Text())
			}
			// Each of <, <=, > and >= is spelt with the outcomes that it accepts.
			return v.Kind() == operand.Kind() && strings.ContainsRune(string(c.Operator), rune("<=>"[order(v, operand)+1]))
		})
	}
}

func (p *pipeline) unwind(u Unwind) (step, error) {
	at, err := p.locate(u.Path)
	if err != nil {
		return nil, faultIn(err, "path")
	}
	wanted, err := p.conditions("filter", u.Filter, "eq", "not", "in", "not_in", "contain", "not_contain", "contain_in", "not_contain_in")
	return func(out *output, rows []spec.Value) error {
		for _, row := range rows {
			list := row
			for _, name := range at.path {
				list = list.Fields()[name]
			}
			if list.IsZero() {
				continue
			}
			for _, item := range spread(list) {
				err := context.Cause(out.ctx)
				if unwound := at.path.replace(row, item); wanted(unwound) {
					err = out.add(unwound)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	}, err
}

func (p *pipeline) count(name string) (step, error) {
	field, err := named(name, Plain)
	if err != nil {
		return nil, err
	}
	p.groupKeys = nil
	return func(out *output, rows []spec.Value) error {
		if len(rows) == 0 {
			return nil
		}
		return out.add(spec.ObjectValue(spec.Values{field.Name: spec.IntValue(int64(len(rows)))}))
	}, p.reshape([]Field{field})
}

func (p *pipeline) sort(given spec.Value) (step, error) {
	orders, err := parseEach("sort", spread(given), func(item spec.Value) (Order, error) {
		key, desc := item.Fields()["key"], item.Fields()["desc"]
		unknown := slices.ContainsFunc(item.Fields().Names(), func(name string) bool { return name != "key" && name != "desc" })
		if unknown || key.Kind() != spec.String || desc.Kind() != spec.Boolean && !desc.IsZero() {
			return Order{}, errors.New(`write {"key": "name", "desc": true}`)
		}
		return Order{key.Text(), desc.Text() == "true"}, nil
	})
	if err != nil {
		return nil, err
	}
	keys, err := parseSorting(p.locate, orders)
	return func(out *output, rows []spec.Value) error {
		// Each line is a row's sort values, and then the row.
		lines := make([][]spec.Value, len(rows))
		for i, row := range rows {
			for _, key := range keys {
				lines[i] = append(lines[i], key.of(row))
			}
			lines[i] = append(lines[i], row)
		}
		slices.SortStableFunc(lines, func(a, b []spec.Value) (c int) {
			for i := 0; i < len(keys) && c == 0; i++ {
				c = keys[i].compare(a[i], b[i])
			}
			return c
		})
		for i, line := range lines {
			rows[i] = line[len(keys)]
		}
		return out.add(rows...)
	}, err
}

func (s sorting) compare(a, b spec.Value) int {
	if s.descending {
		return order(b, a)
	}
	return order(a, b)
}

// of returns what a row sorts by: of a list, the element that comes first.
func (s sorting) of(row spec.Value) spec.Value {
	if values, _ := s.path.elements(row); len(values) > 0 {
		return slices.MinFunc(values, s.compare)
	}
	return spec.Value{}
}

// column is a field that a stage makes from each row. Where it finds no value, the row lacks the field.
type column struct {
	Field
	of func(row spec.Value) (_ spec.Value, found bool, _ error)
}

// copied returns the column that holds a key's value under a name.
func (p *pipeline) copied(key, name string) (column, error) {
	at, err := p.locate(key)
	if err != nil {
		return column{}, err
	}
	field, err := named(name, at.shape())
	return column{field, func(row spec.Value) (spec.Value, bool, error) {
		v, found := at.path.read(row)
		return v, found, nil
	}}, err
}

// through returns the column with each value, or null for none, passed through fn.
func (c column) through(fn func(spec.Value) (spec.Value, error)) column {
	of := c.of
	c.shape, c.of = Nested, func(row spec.Value) (spec.Value, bool, error) {
		v, _, err := of(row)
		if err == nil {
			v, err = fn(v)
		}
		return v, true, err
	}
	return c
}

func fieldsOf(columns []column) (fields []Field) {
	for _, c := range columns {
		fields = append(fields, c.Field)
	}
	return fields
}

// build returns the mapping that the columns make of a row.
func build(columns []column, row spec.Value) (spec.Value, error) {
	built := spec.Values{}
	for _, c := range columns {
		if v, found, err := c.of(row); err != nil {
			return v, fmt.Errorf("%s: %w", c.Name, err)
		} else if found {
			built[c.Name] = v
		}
	}
	return spec.ObjectValue(built), nil
}
