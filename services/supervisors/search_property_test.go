package supervisors_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"drover/services/query"
)

// record is a supervisor as plain JSON, by the keys that the test asks for. It shares no code with the query package.
type record map[string]any

// holds reads one condition as the manual words it.
func (r record) holds(key, operator string, operand any) bool {
	stored, present := r[key]
	values, isList := stored.([]any)
	if !isList && present {
		values = []any{stored}
	}
	anyText := func(test func(string) bool) bool {
		return slices.ContainsFunc(values, func(v any) bool { text, ok := v.(string); return ok && test(text) })
	}
	switch operator {
	case "eq":
		return operand == nil && !present || slices.Contains(values, operand)
	case "not":
		return !r.holds(key, "eq", operand)
	case "not_in", "not_contain", "not_contain_in":
		return !r.holds(key, strings.TrimPrefix(operator, "not_"), operand)
	case "in", "contain_in", "regex_in":
		single := cmp.Or(strings.TrimSuffix(strings.TrimSuffix(operator, "in"), "_"), "eq")
		return slices.ContainsFunc(operand.([]any), func(item any) bool { return r.holds(key, single, item) })
	case "exists":
		return present == operand
	case "contain":
		return anyText(func(text string) bool {
			return strings.Contains(strings.ToLower(text), strings.ToLower(operand.(string)))
		})
	case "regex":
		return anyText(regexp.MustCompile("(?i)" + operand.(string)).MatchString)
	}
	return slices.ContainsFunc(values, func(v any) bool {
		c := comparePlain(v, operand)
		return fmt.Sprintf("%T", v) == fmt.Sprintf("%T", operand) && map[string]bool{"lt": c < 0, "lte": c <= 0, "gt": c > 0, "gte": c >= 0}[operator]
	})
}

// comparePlain puts missing values first, then numbers, then text.
func comparePlain(a, b any) int {
	parts := func(v any) (kind int, n float64, text string) {
		switch v := v.(type) {
		case float64:
			return 1, v, ""
		case string:
			return 2, 0, v
		}
		return 0, 0, ""
	}
	kindA, numberA, textA := parts(a)
	kindB, numberB, textB := parts(b)
	return cmp.Or(cmp.Compare(kindA, kindB), cmp.Compare(numberA, numberB), cmp.Compare(textA, textB))
}

type dice struct{ *rand.Rand }

func oneOf[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) text() any {
	return oneOf(d, "a", "A", "ab", "B", "b a", "a%", "a_", `a\`, "a'?", "é", "É", "10", "9")
}
func (d dice) scalar() any { return oneOf(d, d.text(), d.text(), oneOf[any](d, -1.0, 2.5, 9.0, 10.0)) }
func (d dice) value() any  { return oneOf(d, d.scalar(), d.scalar(), d.scalar(), nil) }
func (d dice) regex() any  { return oneOf(d, "^a", "b$", "a.", `\d\d`, `\ba\b`, "^(a|b)+$", "[%_]") }

func (d dice) list(least int, item func() any) any {
	items := []any{}
	for range least + d.IntN(3) {
		items = append(items, item())
	}
	return items
}

// conditions returns a few, and whether each holds for a record.
func (d dice) conditions(t *testing.T) (all []query.Condition, each func(record) []bool) {
	var operands []any
	for range d.IntN(3) {
		operator := oneOf(d, "eq", "not", "lt", "lte", "gt", "gte", "in", "not_in", "exists", "contain", "not_contain", "contain_in", "not_contain_in", "regex", "regex_in")
		operand, special := map[string]any{
			"eq": d.value(), "not": d.value(), "in": d.list(0, d.value), "not_in": d.list(0, d.value), "exists": d.IntN(2) == 0,
			"contain": d.text(), "not_contain": d.text(), "contain_in": d.list(1, d.text), "not_contain_in": d.list(1, d.text),
			"regex": d.regex(), "regex_in": d.list(1, d.regex),
		}[operator]
		if !special {
			operand = d.scalar()
		}
		operands = append(operands, operand)
		all = append(all, query.Condition{Key: oneOf(d, "name", "labels.zone", "tags.one", "tags.many"), Operator: operator, Value: value(string(must(json.Marshal(operand))(t)))})
	}
	return all, func(r record) (results []bool) {
		for i, c := range all {
			results = append(results, r.holds(c.Key, c.Operator, operands[i]))
		}
		return results
	}
}

func TestListsAgreeWithAPlainReadingOfTheLanguage(t *testing.T) {
	r, d := newRig(t), dice{rand.New(rand.NewPCG(6, 2))}
	var records []record
	for _, n := range d.Perm(30) {
		row, tags := record{"name": fmt.Sprint(oneOf(d, "north", "South", "west"), n), "labels.zone": d.text()}, map[string]any{}
		for _, tag := range []string{"one", "many"} {
			if v := map[string]any{"one": d.value(), "many": d.list(0, d.value)}[tag]; d.IntN(4) > 0 {
				row["tags."+tag], tags[tag] = v, v
			}
		}
		r.published(row["name"].(string), row["labels.zone"].(string), string(must(json.Marshal(tags))(t)))
		records = append(records, row)
	}

	narrowed := 0
	for range 400 {
		q := query.Query{Keyword: oneOf(d, "", "", "", "NORTH", " south  est1 "), Page: query.Window{Start: d.IntN(4), Limit: oneOf(d, 0, 0, 5)}}
		var all, some func(record) []bool
		q.Filter, all = d.conditions(t)
		q.FilterOr, some = d.conditions(t)
		for range d.IntN(3) {
			q.Sort = append(q.Sort, query.Order{Field: oneOf(d, "name", "labels.zone", "tags.one"), Descending: d.IntN(2) == 0})
		}

		matching := slices.DeleteFunc(slices.Clone(records), func(row record) bool {
			named := q.Keyword == "" || slices.ContainsFunc(strings.Fields(q.Keyword), func(word string) bool { return row.holds("name", "contain", word) })
			return !named || slices.Contains(all(row), false) || len(q.FilterOr) > 0 && !slices.Contains(some(row), true)
		})
		slices.SortStableFunc(matching, func(a, b record) int {
			if len(q.Sort) == 0 {
				return comparePlain(a["name"], b["name"])
			}
			for _, by := range q.Sort {
				if c := comparePlain(a[by.Field], b[by.Field]); c != 0 && by.Descending {
					return -c
				} else if c != 0 {
					return c
				}
			}
			return 0
		})
		var want, got []string
		for i, row := range matching {
			if start := max(q.Page.Start, 1); q.Page.Limit == 0 || i+1 >= start && i+1 < start+q.Page.Limit {
				want = append(want, row["name"].(string))
			}
		}
		found := must(r.s.FindSupervisors(r.ctx, r.Admin, q))(t)
		for _, s := range found.Items {
			got = append(got, s.Name)
		}
		if !slices.Equal(got, want) || found.Total != len(matching) {
			t.Fatalf("%s\ngot  %v of %d\nwant %v of %d", must(json.Marshal(q))(t), got, found.Total, want, len(matching))
		}
		if len(matching) > 0 && len(matching) < len(records) {
			narrowed++
		}
	}
	if narrowed < 150 {
		t.Errorf("only %d queries chose some rows and not others", narrowed)
	}
}
