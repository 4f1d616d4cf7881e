package query_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/query"
)

var numbers = query.Catalogue{Schema: query.Schema{
	Fields: []query.Field{query.Compared("n", "n", query.Plain), query.Compared("facts", "facts", query.Nested)},
	Unique: []query.Key{{SQL: "n"}},
}}

type numbered struct{ N int }

// series is the rows that a statement makes.
func series(sql string) query.Scope {
	return func(db *gorm.DB) *gorm.DB { return db.Table("(" + sql + ") AS series") }
}

func overLimit(t *testing.T, err error, words string) {
	t.Helper()
	if r, _ := errors.AsType[*models.Refusal](err); r == nil || r.Code != query.CodeQuery || !strings.Contains(r.Message, words) {
		t.Errorf("got %v, want a refusal with %q", err, words)
	}
}

func TestAnAnswerIsWholeOrRefused(t *testing.T) {
	db, ctx := dbtest.New(t), t.Context()
	many := series("SELECT generate_series(1, 100001) AS n")
	_, err := query.Select[numbered](ctx, db, many, numbers, query.Query{})
	overLimit(t, err, "at most 100000 rows")
	found := must(query.Select[numbered](ctx, db, many, numbers, query.Query{Page: query.Window{Start: 98_000, Limit: 5000}}))(t)
	if len(found.Items) != 2002 || found.Items[0].N != 98_000 || found.Total != 100_001 {
		t.Errorf("the last page has %d rows of %d", len(found.Items), found.Total)
	}

	_, err = query.Select[numbered](ctx, db, series("SELECT generate_series(1, 1100) AS n, repeat('x', 65536) AS facts"), numbers, query.Query{})
	overLimit(t, err, "64 MiB")

	// Each of these stages doubles what the one before it gave.
	double := query.Stage{Group: &query.Group{Fields: []query.GroupField{
		{Name: "facts", Operator: "push", Fields: []query.SubField{{Key: "facts", Name: "a"}, {Key: "facts", Name: "b"}}},
	}}}
	_, err = query.Summarise(ctx, db, series("SELECT 1 AS n, repeat('x', 65536) AS facts"), numbers, query.Stat{Aggregate: slices.Repeat([]query.Stage{double}, 20)})
	overLimit(t, err, "64 MiB")
}

func TestASlowQueryIsStopped(t *testing.T) {
	db, hasty, slow := dbtest.New(t), numbers, series("SELECT 1 AS n FROM pg_sleep(60)")
	hasty.TimeLimit = 50 * time.Millisecond
	_, err := query.Select[numbered](t.Context(), db, slow, hasty, query.Query{})
	overLimit(t, err, "stopped after 50ms")
	_, err = query.Summarise(t.Context(), db, slow, hasty, query.Stat{Distinct: "n"})
	overLimit(t, err, "stopped after 50ms")
}

func TestOneTreeHoldsFiltersComparisonsAndAlternatives(t *testing.T) {
	nodes := query.Schema{
		Fields: append([]query.Field{query.Text("name", "name"), query.Own("q", "")}, numbers.Fields...),
		Sort:   []query.Order{{Field: "name"}},
		Unique: []query.Key{{SQL: "n", Type: "int"}},
	}
	tree := query.Filter{All: []query.Filter{{Field: "q", Values: []string{"taken"}}, {Any: []query.Filter{
		{Field: "name", Values: []string{"first"}},
		{Is: &query.Comparison{Key: "facts.cpus", Operator: query.Greater, Operands: []spec.Value{spec.IntValue(8)}}},
	}}}}
	tree, _ = tree.Take("q")
	tree = must(tree.Replace("name", func(string) (string, error) { return "web1", nil }))(t)
	from := series("SELECT n, 'web' || n AS name, jsonb_build_object('cpus', 4 * n) AS facts FROM generate_series(1, 4) n")(dbtest.New(t).Read(t.Context()))
	if got := must(query.Run[numbered](from, nodes, query.List{Filter: tree}))(t).Items; !slices.Equal(got, []numbered{{1}, {3}, {4}}) {
		t.Errorf("got %v", got)
	}
}
