package nodes_test

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"drover/services/database/dbtest"
	"drover/services/nodes"
	"drover/services/query"
)

// A fault has a place, what is read can be written and read again, and no text becomes SQL.
func FuzzFilter(f *testing.F) {
	for _, text := range []string{
		"zqx tag:zqx,b -(name:zqx* or facts.zqx>=16 GiB)", `facts."zqx'; --".a:“zqx?” | metadata.zqx!=1`, "not online:yes and 52:54:00:aa", "created>2 days ago", "(a", "ip:10.0.0.0/8",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if condition, err := nodes.Schema.Condition(query.Filter{Field: "q", Values: []string{text}}); err == nil {
			dbtest.OnlyPlaceholders(t, condition)
		}
		tree, err := nodes.Language.Parse(text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "at character ") && !strings.Contains(err.Error(), "at most") {
				t.Fatalf("%q has no place", err)
			}
			return
		}
		again, err := nodes.Language.Parse(tree.Phrase())
		if len(text) < 1000 && (err != nil || again.Phrase() != tree.Phrase()) {
			t.Fatalf("it is written as %q, and then as %q, %v", tree.Phrase(), again.Phrase(), err)
		}
	})
}

// The console's links filter by a value that a node reported, whatever that is.
func FuzzExactValue(f *testing.F) {
	for _, text := range []string{"debian", "16GiB", `a "b" \`, "or", "10.0.0.0/8", "tag:a"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, value string) {
		if len(value) > 1000 || !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) {
			return
		}
		text := query.Term{Key: []string{"facts", "a"}, Operator: query.Equal, Values: []query.Literal{query.Exactly(value)}}.String()
		if tree, err := nodes.Language.Parse(text); err != nil || tree.Term == nil || len(tree.Term.Values) != 1 || tree.Term.Values[0].Text != value {
			t.Fatalf("%s is read as %s, %v", text, tree.Phrase(), err)
		}
	})
}
