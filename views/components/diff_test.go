package components

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

// Whatever a file holds, each of its lines is shown, and on the right side.
func TestADiffShowsBothTexts(t *testing.T) {
	awkward := []string{"-- a", "++ b", "--- a", "+++ b", "@@ -1 +1 @@", "diff x", `\ y`, "", "plain"}
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (all []string) {
		// Three lines always fit in the context of one hunk.
		for range 1 + random.IntN(3) {
			all = append(all, awkward[random.IntN(len(awkward))])
		}
		return all
	}
	for range 2000 {
		before, after := text(), text()
		if slices.Equal(before, after) {
			continue
		}
		diff := udiff.Unified("a", "b", strings.Join(before, "\n")+"\n", strings.Join(after, "\n")+"\n")
		var old, fresh, files []string
		for _, line := range parseDiff("diff one\n" + diff + "diff two\n" + diff) {
			if line.kind == lineKept || line.kind == lineRemoved {
				old = append(old, line.text[1:])
			}
			if line.kind == lineKept || line.kind == lineAdded {
				fresh = append(fresh, line.text[1:])
			}
			if line.kind == lineFile {
				files = append(files, line.text)
			}
		}
		if !slices.Equal(old, slices.Repeat(before, 2)) || !slices.Equal(fresh, slices.Repeat(after, 2)) || !slices.Equal(files, []string{"one", "two"}) {
			t.Fatalf("%s\nreads as %q to %q in %q", diff, old, fresh, files)
		}
	}
}
