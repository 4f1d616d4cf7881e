package spec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on what is read.
const (
	// MaxDocument is the size of one document in bytes: of YAML without its spacing
	// and with its aliases expanded, of JSON without its escapes and spacing. It holds
	// a 4 MiB template with room to spare.
	MaxDocument = 5 << 20
	// MaxFile is the same limit for all the documents of a file together.
	MaxFile = 32 << 20
	// MaxDepth is how deeply lists and mappings may nest.
	MaxDepth = 100
	// MaxFaults is how many faults are listed before the search for more stops.
	MaxFaults = 100
)

const secondDocument = "a second document starts here, but only one is expected"

// Document is a piece of JSON or YAML that is parsed but not yet decoded, and
// knows where its parts were written. As the type of a field, it puts off
// decoding that field until its shape is known.
type Document struct {
	file string
	root *node
}

// position is a place in a file, counted from 1.
type position struct{ line, column int }

// node is one value of a document. Aliases share their anchor's children.
type node struct {
	position
	kind    Kind
	text    string // a scalar as written
	items   []*node
	entries []entry
}

// entry is one key of a mapping. Doubled keys are kept, for the decoder to name.
type entry struct {
	position
	key   string
	value *node
	// layer is 0 for a mapping's own keys, and rises with each mapping merged into
	// it. Entries are in order of layer, and the first with a key wins.
	layer int
}

func (p position) fault(format string, args ...any) Errors {
	return Errors{{Message: fmt.Sprintf(format, args...), Line: p.line, Column: p.column}}
}

func (p position) tooDeep() Errors {
	return p.fault("lists and mappings nest more than %d deep", MaxDepth)
}

func (p position) tooLarge(what string, limit int) Errors {
	return p.fault("the %s is larger than %d MiB", what, limit>>20)
}

// Parse returns the documents of a JSON or YAML file, leaving out empty ones.
// The name of the file is only for messages.
func Parse(file string, data []byte) ([]Document, error) {
	roots, errs := parse(data)
	if errs != nil {
		return nil, errs.inFile(file)
	}
	var docs []Document
	for _, root := range roots {
		if root.kind != Null {
			docs = append(docs, Document{file: file, root: root})
		}
	}
	return docs, nil
}

// Text returns a file that a person saved as UTF-8 without a byte order mark. Its name is only for messages.
func Text(file string, data []byte) ([]byte, error) {
	text, errs := asText(data)
	return text, errs.inFile(file).Err()
}

// asText returns a file as UTF-8 without a byte order mark.
func asText(data []byte) ([]byte, Errors) {
	if len(data) > MaxFile {
		return nil, position{}.tooLarge("file", MaxFile)
	}
	// The transformer would copy even a file that has no mark.
	if len(data) > 0 && data[0] < utf8.RuneSelf {
		return data, checkText(data)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, position{}.fault("%s", err)
	}
	return data, checkText(data)
}

func parse(data []byte) ([]*node, Errors) {
	data, errs := asText(data)
	if errs != nil {
		return nil, errs
	}
	// YAML parsers refuse some valid JSON, such as surrogate pairs and long keys.
	if !json.Valid(data) {
		return readYAML(data)
	}
	root, errs := readJSON(data, MaxDocument, MaxValues, MaxDepth)
	return []*node{root}, errs
}

// checkText finds bytes that are not UTF-8, which the JSON reader would replace unseen.
func checkText(data []byte) Errors {
	if utf8.Valid(data) {
		return nil
	}
	number := 1
	for line := range bytes.Lines(data) {
		if !utf8.Valid(line) {
			break
		}
		number++
	}
	return position{line: number}.fault("this line is not UTF-8 text: save the file as UTF-8")
}

// Decode reads a file of exactly one document into a pointer. The Document it
// returns can Locate the faults that later checks find.
func Decode(file string, data []byte, into any) (Document, error) {
	docs, err := Parse(file, data)
	switch {
	case err != nil:
		return Document{}, err
	case len(docs) == 0:
		return Document{}, position{}.fault("the document is empty").inFile(file)
	case len(docs) > 1:
		return Document{}, docs[1].root.fault(secondDocument).inFile(file)
	}
	return docs[0], docs[0].Decode(into)
}

// IsZero reports whether d was left out or left empty.
func (d Document) IsZero() bool { return d.root == nil || d.root.kind == Null }

// MarshalJSON writes what d holds, with its keys in order.
func (d Document) MarshalJSON() ([]byte, error) {
	var v Value
	if err := d.Decode(&v); err != nil {
		return nil, err
	}
	return v.MarshalJSON()
}

func (es Errors) inFile(file string) Errors {
	for i := range es {
		es[i].File = file
	}
	return es
}
