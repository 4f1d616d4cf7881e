package spec

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func randomNode(r *rand.Rand, depth int) *node {
	texts := []string{"", "a", "a\nb\n", "a\n\n", " a\n\n b", "\n", "- null\n", "...\n", "a\n...\n", "\ta\n \n", strings.Repeat("k", 200)}
	n := &node{kind: []Kind{String, List, Object}[r.IntN(min(3, depth+1))], text: texts[r.IntN(len(texts))]}
	for range r.IntN(5) {
		switch n.kind {
		case List:
			n.items = append(n.items, randomNode(r, depth-1))
		case Object:
			n.entries = append(n.entries, entry{key: texts[r.IntN(len(texts))], value: randomNode(r, depth-1)})
		}
	}
	return n
}

func TestYAMLInPiecesIsTheSame(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		n := randomNode(r, 4)
		whole, err := n.dumpInPieces(math.MaxInt)
		pieces, piecesErr := n.dumpInPieces(1 + r.IntN(6))
		if err != nil || piecesErr != nil || !bytes.Equal(whole, pieces) && string(whole) != string(pieces)+"...\n" {
			t.Fatalf("%v, %v:\n%s\nin pieces:\n%s", err, piecesErr, whole, pieces)
		}
	}
}

func TestMarksCountUnlessTheyAreInABlockOfText(t *testing.T) {
	lines := strings.Repeat("  0,0,0,0,0,0,0,0,0,0,\n", maxMarks/9)
	if docs, err := Parse("f", []byte("a: ~\nb: |\n"+lines+"---\nc: d\n")); err != nil || len(docs) != 2 || strings.Count(docs[0].root.entries[1].value.text, ",") <= maxMarks {
		t.Errorf("a block of text: %d documents, %v", len(docs), err)
	}
	for _, text := range []string{"a: [\n" + lines + "  ]", "a: [ # |\n" + lines + "  ]", "a: |\n  ,\n---\na: [\n" + lines + "  ]"} {
		if _, err := Parse("f", []byte(text)); err == nil || !strings.Contains(err.Error(), "of the marks") {
			t.Errorf("%.20q: %v", text, err)
		}
	}
}

func TestCountJSONPassesOverText(t *testing.T) {
	if n, err := CountJSON([]byte(`{"a,\"[": [1, "\\", {"b": 2}]}`)); n != 5 || err != nil {
		t.Error(n, err)
	}
}

func TestOnlyAliasesMakeASmallFileBulky(t *testing.T) {
	for text, bulky := range map[string]bool{
		"a: &x [1]\nb: *x": true, `{"a":&é.1 [1],"b":[*é.1]}`: true,
		"Run: rm /tmp/*.log >/dev/null 2>&1 && true\ncron: '*/5 * * * *'": false,
	} {
		if got := Bulk([]byte(text)); (got == MaxFileValues) != bulky {
			t.Errorf("%q: %d", text, got)
		}
	}
}
