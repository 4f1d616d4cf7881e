package query

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/lestrrat-go/strftime"

	"drover/models/spec"
)

// reducers work out one value from those of a group's rows, in their order.
//
//nolint:unparam // they share the signature of those that can fail
var reducers = map[string]func([]spec.Value) (spec.Value, error){
	"count":      sum,
	"sum":        sum,
	"average":    average,
	"min":        extreme(slices.MinFunc),
	"max":        extreme(slices.MaxFunc),
	"first":      func(all []spec.Value) (spec.Value, error) { return append(all, spec.Value{})[0], nil },
	"last":       func(all []spec.Value) (spec.Value, error) { return slices.Insert(all, 0, spec.Value{})[len(all)], nil },
	"push":       func(all []spec.Value) (spec.Value, error) { return spec.ListValue(all...), nil },
	"add_to_set": func(all []spec.Value) (spec.Value, error) { return spec.ListValue(different(all)...), nil },
	"merge_objects": func(all []spec.Value) (spec.Value, error) {
		merged := spec.Values{}
		for _, v := range all {
			maps.Copy(merged, v.Fields())
		}
		return spec.ObjectValue(merged), nil
	},
}

func total(all []spec.Value) (total float64, numbers int) {
	for _, v := range all {
		if v.Kind() == spec.Number {
			total, numbers = total+float(v), numbers+1
		}
	}
	return total, numbers
}

func sum(all []spec.Value) (spec.Value, error) {
	total, _ := total(all)
	return number(total)
}

func average(all []spec.Value) (spec.Value, error) {
	if total, numbers := total(all); numbers > 0 {
		return number(total / float64(numbers))
	}
	return spec.Value{}, nil
}

func extreme(pick func([]spec.Value, func(a, b spec.Value) int) spec.Value) func([]spec.Value) (spec.Value, error) {
	return func(all []spec.Value) (spec.Value, error) {
		if all = slices.DeleteFunc(all, spec.Value.IsZero); len(all) == 0 {
			return spec.Value{}, nil
		}
		return pick(all, order), nil
	}
}

func unchanged(v spec.Value) (spec.Value, error) { return v, nil }

// orNull returns the column with null where it finds no value.
func (c column) orNull() column { return column{c.Field, c.through(unchanged).of} }

// reduction is a group's field: what each row gives, and what is made of that.
type reduction struct {
	column
	reduce func([]spec.Value) (spec.Value, error)
}

func (r reduction) over(ctx context.Context, rows []spec.Value) (spec.Value, error) {
	taken := &output{ctx: ctx}
	for _, row := range rows {
		v, found, err := r.of(row)
		if err == nil && found {
			err = taken.add(v)
		}
		if err != nil {
			return v, err
		}
	}
	return r.reduce(taken.rows)
}

func (p *pipeline) group(g Group) (step, error) {
	keys, err := parseEach("keys", g.Keys, p.groupKey)
	if err != nil {
		return nil, err
	}
	reductions, err := parseEach("fields", g.Fields, p.reduction)
	if err != nil {
		return nil, err
	} else if len(keys)+len(reductions) == 0 {
		return nil, errors.New("group needs keys or fields")
	}
	p.groupKeys = fieldsOf(keys)
	fields := fieldsOf(keys)
	for _, r := range reductions {
		fields = append(fields, r.Field)
	}
	return func(out *output, rows []spec.Value) error {
		members, err := partition(out, keys, rows)
		if err != nil {
			return err
		}
		// The rows so far hold their keys, and nothing else has seen them.
		for i, row := range out.rows {
			for _, r := range reductions {
				v, err := r.over(out.ctx, members[i])
				if err == nil {
					err = out.charge(v)
				}
				if err != nil {
					return fmt.Errorf("%s: %w", r.Name, err)
				}
				row.Fields()[r.Name] = v
			}
		}
		return nil
	}, p.reshape(fields)
}

// partition adds a row to out for each combination of the keys, and returns the rows that have it.
func partition(out *output, keys []column, rows []spec.Value) (members [][]spec.Value, _ error) {
	if len(keys) == 0 {
		return [][]spec.Value{rows}, out.add(spec.ObjectValue(spec.Values{}))
	}
	index := map[string]int{}
	for _, row := range rows {
		shared, err := build(keys, row)
		if err != nil {
			return nil, err
		}
		id := identity(shared)
		if _, known := index[id]; known {
			err = context.Cause(out.ctx)
		} else {
			index[id], members, err = len(members), append(members, nil), out.add(shared)
		}
		if err != nil {
			return nil, err
		}
		members[index[id]] = append(members[index[id]], row)
	}
	return members, nil
}

func (p *pipeline) groupKey(key GroupKey) (column, error) {
	c, err := p.copied(key.Key, key.Name)
	if err != nil || key.DateFormat == "" {
		return c.orNull(), err
	}
	format, err := dateFormat(key.DateFormat)
	return c.through(func(v spec.Value) (spec.Value, error) {
		if t, ok := parseTime(v.Text()); ok {
			return format(t), nil
		}
		return spec.Value{}, nil
	}), err
}

func dateFormat(format string) (func(time.Time) spec.Value, error) {
	if part := slices.Index([]string{"year", "month", "day"}, strings.ToLower(strings.TrimSpace(format))); part >= 0 {
		return func(t time.Time) spec.Value {
			return spec.IntValue(int64([]int{t.Year(), int(t.Month()), t.Day()}[part]))
		}, nil
	}
	if len(format) <= maxPatternLength && strings.Contains(format, "%") {
		if layout, err := strftime.New(format, strftime.WithMilliseconds('L')); err == nil {
			return func(t time.Time) spec.Value { return spec.StringValue(layout.FormatString(t)) }, nil
		}
	}
	return nil, fmt.Errorf("date_format is year, month, day or a pattern such as %%Y-%%m-%%d, of at most %d bytes", maxPatternLength)
}

func (p *pipeline) reduction(f GroupField) (r reduction, err error) {
	op, err := chooseOperator(f.Operator, slices.Sorted(maps.Keys(reducers)))
	if err != nil {
		return r, err
	}
	r.reduce = reducers[op]
	switch {
	case len(f.Conditions) > 0 && op != "count" && op != "sum" && op != "average":
		return r, errors.New("only count, sum and average take conditions")
	case len(f.Fields) > 0 && (op != "push" || f.Key != ""):
		return r, errors.New("only push takes fields, and then no key")
	case op == "count":
		r.Field, err = named(f.Name, Plain)
		r.of = func(spec.Value) (spec.Value, bool, error) { return spec.IntValue(1), true, nil }
	case len(f.Fields) > 0:
		r.column, err = p.pushed(f)
	default:
		r.column, err = p.copied(f.Key, f.Name)
	}
	if err != nil {
		return r, err
	}
	if op == "first" || op == "last" {
		r.column = r.orNull()
	}
	meets, err := p.conditions("conditions", f.Conditions, "eq", "not", "gt", "gte", "lt", "lte")
	of := r.of
	r.of = func(row spec.Value) (spec.Value, bool, error) {
		if !meets(row) {
			return spec.IntValue(0), true, nil
		}
		return of(row)
	}
	return r, err
}

// pushed returns the column of the mappings that a field's own fields make.
func (p *pipeline) pushed(f GroupField) (column, error) {
	columns, err := parseEach("fields", f.Fields, func(sub SubField) (column, error) { return p.copied(sub.Key, sub.Name) })
	if err != nil {
		return column{}, err
	}
	field, err := named(f.Name, Nested)
	return column{field, func(row spec.Value) (spec.Value, bool, error) {
		built, err := build(columns, row)
		return built, true, err
	}}, err
}
