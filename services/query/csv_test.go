package query

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestNoCellStartsAFormula(t *testing.T) {
	random, letters := rand.New(rand.NewPCG(4, 4)), []rune("=+-@＝ \t\r\n;\"a\u00a0")
	for range 20_000 {
		var cell []rune
		for range random.IntN(7) {
			cell = append(cell, letters[random.IntN(len(letters))])
		}
		got := inert(string(cell))
		for _, piece := range strings.FieldsFunc(got, func(r rune) bool { return strings.ContainsRune(";\t\r\n", r) }) {
			if strings.IndexAny(strings.TrimLeft(piece, " \"\u00a0"), "=+-@＝") == 0 {
				t.Fatalf("%q became %q", string(cell), got)
			}
		}
		if strings.ReplaceAll(got, "'", "") != string(cell) {
			t.Fatalf("%q lost something: %q", string(cell), got)
		}
	}
}
