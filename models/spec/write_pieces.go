package spec

import (
	"bytes"

	"go.yaml.in/yaml/v4"
)

// pieceValues is how many values the YAML library is given at once. It keeps 300 bytes for each until it is done.
const pieceValues = 2000

func (n *node) dump() ([]byte, error) {
	return yaml.Dump(n.yaml(), yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}

// part returns a list or mapping with only some of n's children.
func (n *node) part(from, to int) *node {
	if n.kind == List {
		return &node{kind: List, items: n.items[from:to]}
	}
	return &node{kind: Object, entries: n.entries[from:to]}
}

// dumpInPieces writes what dump would, with about so many values at a time.
func (n *node) dumpInPieces(most int) (text []byte, _ error) {
	if n.count() <= most {
		return n.dump()
	}
	for from, to, all := 0, 0, len(n.items)+len(n.entries); from < all; from = to {
		values := n.part(from, from+1).count() - 1
		for to = from + 1; to < all; to++ {
			if values += n.part(to, to+1).count() - 1; values > most {
				break
			}
		}
		part := n.part(from, to)
		piece, err := part.dumpPart(most)
		if err != nil {
			return nil, err
		}
		// The library ends a document outright if its last text keeps blank lines.
		if bytes.HasSuffix(piece, []byte("\n...\n")) {
			piece = piece[:len(piece)-len("...\n")]
		}
		text = append(text, piece...)
	}
	return text, nil
}

// dumpPart writes small children together. One large child goes where the library puts a stand-in for it.
func (n *node) dumpPart(most int) ([]byte, error) {
	if len(n.items)+len(n.entries) > 1 || n.count()-1 <= most {
		return n.dump()
	}
	const standInText = "- null\n"
	standIn := &node{kind: List, items: []*node{{}}}
	frame := &node{kind: List, items: []*node{standIn}}
	var child *node
	if n.kind == List {
		child = n.items[0]
	} else {
		child, frame = n.entries[0].value, &node{kind: Object, entries: []entry{{key: n.entries[0].key, value: standIn}}}
	}
	text, err := frame.dump()
	if err != nil {
		return nil, err
	}
	inner, err := child.dumpInPieces(most)
	text = bytes.TrimSuffix(text, []byte(standInText))
	margin, first := bytes.Repeat([]byte(" "), len(text)-bytes.LastIndexByte(text, '\n')-1), true
	for line := range bytes.Lines(inner) {
		if !first && len(line) > 1 {
			text = append(text, margin...)
		}
		text, first = append(text, line...), false
	}
	return text, err
}
