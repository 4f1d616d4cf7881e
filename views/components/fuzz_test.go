package components

import (
	"slices"
	"strings"
	"testing"
)

// No line of a file can pass for a header, and so hide a change.
func FuzzDiff(f *testing.F) {
	f.Add("-- a", "++ b")
	f.Add("@@ -1 +1 @@", "diff x\r")
	f.Fuzz(func(t *testing.T, old, fresh string) {
		old, fresh = strings.ReplaceAll(old, "\n", ""), strings.ReplaceAll(fresh, "\n", "")
		var kinds []lineKind
		for _, line := range parseDiff("--- a\n+++ b\n@@ -1,2 +1,2 @@\n " + old + "\n-" + old + "\n+" + fresh + "\n") {
			kinds = append(kinds, line.kind)
		}
		if !slices.Equal(kinds, []lineKind{lineHeading, lineKept, lineRemoved, lineAdded}) {
			t.Fatalf("the lines are of the kinds %v", kinds)
		}
	})
}
