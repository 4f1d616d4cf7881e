package nodes_test

import (
	"fmt"
	"math/rand/v2"
	"path"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"drover/models/spec"
	"drover/services/fleettest"
	"drover/services/nodes"
	"drover/services/query"
)

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func randomTerm(r *rand.Rand) *query.Term {
	t := &query.Term{Operator: query.Equal}
	values := []string{"ox", "OX", "o*", "*", "*_*", "8", "8.0", "-2", "true", "no"}
	switch r.IntN(6) {
	case 0:
		values = []string{"ox", "Yak", "x_", "red"}
	case 1:
		t.Key, values = []string{"name"}, []string{"ox_1", "YAK%2", "ox*", "*1*", "*"}
	case 2:
		t.Key, values = []string{"tag"}, []string{"red", "Role:x", "r*", "*"}
	default:
		t.Key = append([]string{pick(r, "facts", "metadata")}, pick(r, []string{"a"}, []string{"A"}, []string{"a", "b c"}, []string{"b c"})...)
		if r.IntN(2) == 0 {
			t.Operator, values = pick(r, query.Less, query.AtMost, query.Greater, query.AtLeast), []string{"8", "-2", "0.5", "100"}
		}
	}
	for range 1 + r.IntN(2) {
		value := query.Literal{Text: pick(r, values...)}
		if t.Operator == query.Equal && !slices.Equal(t.Key, []string{"tag"}) && r.IntN(4) == 0 {
			value = query.Literal{Text: pick(r, value.Text, `q "u” \`, "(or), -x|"), Quoted: true}
		}
		t.Values = append(t.Values, value)
	}
	return t
}

func randomFilter(r *rand.Rand, depth int) query.Filter {
	f := query.Filter{Not: r.IntN(4) == 0}
	if depth == 0 || r.IntN(3) == 0 {
		f.Term = randomTerm(r)
		return f
	}
	branch := pick(r, &f.All, &f.Any)
	for range 2 + r.IntN(2) {
		*branch = append(*branch, randomFilter(r, depth-1))
	}
	return f
}

func randomJSON(r *rand.Rand, depth int) string {
	switch n := r.IntN(5); {
	case depth == 2 || depth == 1 && n == 0:
		return fmt.Sprintf(`{%q: %s, "b c": %s}`, pick(r, "a", "A", "z"), randomJSON(r, depth-1), randomJSON(r, 0))
	case depth == 1 && n == 1:
		return fmt.Sprintf(`[%s, {"b c": %s}]`, randomJSON(r, 0), randomJSON(r, 0))
	}
	return pick(r, `8`, `"8"`, `-2`, `0.5`, `64`, `"Ox"`, `"o*"`, `""`, `"a_b"`, `true`, `false`, `null`, `[]`, `"q \"u” \\"`)
}

func forgetPlaces(f query.Filter) {
	if f.Term != nil {
		f.Term.At = 0
		for i := range f.Term.Values {
			f.Term.Values[i].At = 0
		}
	}
	for _, inner := range slices.Concat(f.All, f.Any) {
		forgetPlaces(inner)
	}
}

func valuesAt(v spec.Value, key []string) (found []spec.Value) {
	items := []spec.Value{v}
	if v.Kind() == spec.List {
		items = v.Items()
	}
	if len(key) == 0 {
		return items
	}
	for _, item := range items {
		for name, inner := range item.Fields() {
			if strings.EqualFold(name, key[0]) {
				found = append(found, valuesAt(inner, key[1:])...)
			}
		}
	}
	return found
}

func passes(v spec.Value, op query.Operator, want query.Literal) bool {
	has, text := strings.ToLower(v.Text()), strings.ToLower(want.Text)
	a, hasErr := strconv.ParseFloat(has, 64)
	b, wantErr := strconv.ParseFloat(text, 64)
	switch {
	case v.IsZero():
		return false
	case op != query.Equal:
		return hasErr == nil && map[query.Operator]bool{query.Less: a < b, query.AtMost: a <= b, query.Greater: a > b, query.AtLeast: a >= b}[op]
	case want.Quoted:
		return has == text
	}
	fits, _ := path.Match(text, has)
	return fits && has != "" || v.Kind() == spec.Number && wantErr == nil && a == b || v.Kind() == spec.Boolean && has == "false" && text == "no"
}

// holds is the language as its manual states it, with no SQL.
func holds(f query.Filter, node spec.Value) bool {
	is := func(inner query.Filter) bool { return holds(inner, node) }
	result := !slices.ContainsFunc(f.All, func(inner query.Filter) bool { return !is(inner) }) && (f.Any == nil || slices.ContainsFunc(f.Any, is))
	if t := f.Term; t != nil {
		result = slices.ContainsFunc(t.Values, func(want query.Literal) bool {
			if t.Key == nil {
				return strings.Contains(node.Fields()["name"].Text()+node.Fields()["tag"].Text(), strings.ToLower(want.Text))
			}
			return slices.ContainsFunc(valuesAt(node, t.Key), func(v spec.Value) bool { return passes(v, t.Operator, want) })
		})
	}
	return result != f.Not
}

func TestPrintedFiltersReadBackAndMatchAsAPlainEvaluatorDoes(t *testing.T) {
	t.Parallel()
	p, r := pasture{fleettest.New(t)}, rand.New(rand.NewPCG(8, 1))
	herd := make([]spec.Value, 20)
	for i := range herd {
		name, facts, metadata := fmt.Sprint(pick(r, "ox_", "yak%"), i), randomJSON(r, 2), randomJSON(r, 2)
		tags := pick(r, []string{}, []string{"red"}, []string{"red", "role:x"})
		p.add(name, facts, metadata, tags...)
		must(0, herd[i].UnmarshalJSON(fmt.Appendf(nil, `{"name": %q, "facts": %s, "metadata": %s, "tag": %s}`,
			name, facts, metadata, strings.ReplaceAll(fmt.Sprintf("%q", tags), " ", ","))))(t)
	}
	for range 250 {
		tree := randomFilter(r, 2)
		text := tree.Phrase()
		read := must(nodes.Language.Parse(text))(t)
		if forgetPlaces(read); !reflect.DeepEqual(read, tree) {
			t.Fatalf("%s reads back as %s", text, read.Phrase())
		}
		var want []string
		for _, node := range herd {
			if holds(tree, node) {
				want = append(want, node.Fields()["name"].Text())
			}
		}
		if slices.Sort(want); p.names(filtered(text)) != strings.Join(want, ";") {
			t.Fatalf("%s finds %s, want %s", text, p.names(filtered(text)), want)
		}
	}
}

func TestAnyTextIsReadOrRefusedWithItsPlace(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(8, 2))
	for range 20_000 {
		text := ""
		for range 1 + r.IntN(8) {
			text += pick(r, "tag", "facts", ".", ":", ">", "!", "=", " ", "(", ")", ",", "|", `"`, "’", `\`, "-", "or", "not", "8", "GiB", "*", "é")
		}
		if _, err := nodes.Language.Parse(text); err != nil && !strings.HasPrefix(err.Error(), "at character ") {
			t.Fatalf("%s gives %v", text, err)
		}
	}
}
