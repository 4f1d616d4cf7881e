package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"

	"drover/models/spec"
	"drover/services/database"
)

const (
	maxStages = 20
	// valueBytes is about what a value takes in memory, apart from its text.
	valueBytes = 64
)

// Summarise answers a Stat. PostgreSQL filters, and the stages run here on the values that they name.
func Summarise(ctx context.Context, db *database.DB, scope Scope, c Catalogue, stat Stat) (Stats, error) {
	p, err := c.pipeline(stat)
	if err != nil {
		return Stats{}, err
	}
	limited, cancel := context.WithTimeoutCause(ctx, cmp.Or(c.TimeLimit, timeLimit), c.tooSlow())
	defer cancel()
	rows, err := within(ctx, db, c, func(tx *gorm.DB, now time.Time) ([]spec.Value, error) {
		s, err := c.plan(Query{Filter: stat.Filter, FilterOr: stat.FilterOr, Keyword: stat.Keyword, Page: stat.Page}, now)
		if err != nil {
			return nil, err
		}
		return c.load(&output{ctx: limited}, tx, scope(tx).Where(s.where), s.sort, p.needs)
	})
	if err != nil {
		return Stats{}, err
	}
	for _, step := range p.steps {
		out := &output{ctx: limited}
		if err := step(out, rows); ctx.Err() != nil {
			return Stats{}, ctx.Err()
		} else if err != nil {
			return Stats{}, faultIn(err, "stat")
		}
		rows = out.rows
	}
	from, to := stat.Page.bounds(len(rows))
	stats := Stats{Results: append([]spec.Value{}, rows[from:to]...)}
	if stat.Page.Limit > 0 {
		stats.Total = new(len(rows))
	}
	return stats, nil
}

// load reads the matching rows as mappings, which hold only what lies on the paths.
func (c Catalogue) load(out *output, tx, matching *gorm.DB, sort []sorting, paths []path) ([]spec.Value, error) {
	var entries []string
	for _, f := range c.Fields {
		if slices.ContainsFunc(paths, func(p path) bool { return p[0] == f.Name }) {
			entries = append(entries, "'"+f.Name+"', "+f.json)
		}
	}
	rows, err := tx.Raw("?", c.sorted("jsonb_build_object("+strings.Join(entries, ", ")+")", matching, sort)).Rows()
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		var text []byte
		var row spec.Value
		if err := rows.Scan(&text); err != nil {
			return nil, err
		}
		if err := row.UnmarshalJSON(text); err != nil {
			return nil, err
		}
		if err := out.add(keep(row, paths)); err != nil {
			return nil, err
		}
	}
	return out.rows, rows.Err()
}

// output collects the rows of one step, and stops it at the limits.
type output struct {
	ctx   context.Context
	rows  []spec.Value
	bytes int
}

func (o *output) add(rows ...spec.Value) error {
	for _, row := range rows {
		o.rows = append(o.rows, row)
		if err := o.charge(row); err != nil {
			return err
		}
	}
	return nil
}

// charge counts a value as if it shared nothing with others, as it will not once it is sent.
func (o *output) charge(v spec.Value) error {
	if o.weigh(v); o.bytes > maxBytes || len(o.rows) > maxRows {
		return refuse(CodeQuery, "a stage takes and gives at most %d rows and %d MiB; filter first, or name fewer keys", maxRows, maxBytes>>20)
	}
	return context.Cause(o.ctx)
}

func (o *output) weigh(v spec.Value) {
	if o.bytes += valueBytes; o.bytes > maxBytes {
		return
	}
	switch v.Kind() {
	case spec.List:
		for _, item := range v.Items() {
			o.weigh(item)
		}
	case spec.Object:
		for name, field := range v.Fields() {
			o.bytes += len(name)
			o.weigh(field)
		}
	default:
		o.bytes += len(v.Text())
	}
}

// step is a stage that has been checked.
type step func(out *output, rows []spec.Value) error

// pipeline checks stages in order, following which names the rows have after each.
type pipeline struct {
	schema Schema
	steps  []step
	// reshaped says that a stage has replaced the stored fields. Until then, needs collects what is read of them.
	reshaped bool
	needs    []path
	// groupKeys are the fields that a project keeps unasked.
	groupKeys []Field
}

func (p *pipeline) locate(key string) (place, error) {
	at, err := p.schema.locate(key)
	if err == nil && !p.reshaped {
		p.needs = append(p.needs, at.path)
	}
	return at, err
}

// reshape gives the rows new fields.
func (p *pipeline) reshape(fields []Field) error {
	for i, f := range fields {
		if slices.ContainsFunc(fields[:i], func(other Field) bool { return strings.EqualFold(other.Name, f.Name) }) {
			return fmt.Errorf("the name %s is given twice", spec.Quote(f.Name))
		}
	}
	p.schema, p.reshaped = Schema{Fields: fields}, true
	return nil
}

// named returns the field that a stage makes under a name that the caller chose. No SQL is built from it.
func named(name string, shape Shape) (Field, error) {
	if name = strings.TrimSpace(name); name == "" {
		return Field{}, errors.New("a name is required")
	} else if len(name) > maxKeyLength || strings.Contains(name, ".") {
		return Field{}, fmt.Errorf("a name has at most %d bytes, and no dot", maxKeyLength)
	}
	return Field{Name: name, json: "NULL", shape: shape}, nil
}

// shape is that of the value at the place, when a stage copies it.
func (p place) shape() Shape {
	if len(p.path) > 1 {
		return Nested
	}
	return p.field.shape
}

func (c Catalogue) pipeline(stat Stat) (p *pipeline, err error) {
	p = &pipeline{schema: c.Schema}
	switch {
	case len(stat.Aggregate) > maxStages:
		return nil, refuse(CodeQuery, "aggregate takes at most %d stages", maxStages)
	case len(stat.Aggregate) > 0:
		p.steps, err = parseEach("aggregate", stat.Aggregate, p.stage)
	case strings.TrimSpace(stat.Distinct) != "":
		distinct, err := p.distinct(stat.Distinct)
		p.steps = []step{distinct}
		return p, faultIn(err, "distinct")
	default:
		return nil, refuse(CodeRequired, "stat needs aggregate or distinct")
	}
	for i := 0; i < len(c.Fields) && !p.reshaped; i++ {
		p.needs = append(p.needs, path{c.Fields[i].Name})
	}
	return p, err
}

func (p *pipeline) distinct(key string) (step, error) {
	at, err := p.locate(key)
	return func(out *output, rows []spec.Value) error {
		var all []spec.Value
		for _, row := range rows {
			values, _ := at.path.elements(row)
			all = append(all, values...)
		}
		all = different(all)
		slices.SortStableFunc(all, order)
		return out.add(all...)
	}, err
}
