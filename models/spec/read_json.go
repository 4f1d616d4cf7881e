package spec

import (
	"bytes"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"
)

// jsonReader turns tokens into nodes, following their place in the text.
type jsonReader struct {
	data     []byte
	tokens   *json.Decoder
	room     int // how many more bytes the values may take
	values   int // how many more there may be
	maxDepth int
	offset   int
	at       position // of data[offset]
}

// readJSON reads data that json.Valid accepts.
func readJSON(data []byte, maxSize, maxValues, maxDepth int) (*node, Errors) {
	r := jsonReader{data: data, tokens: json.NewDecoder(bytes.NewReader(data)), room: maxSize, values: maxValues - 1, maxDepth: maxDepth, at: position{1, 1}}
	r.tokens.UseNumber()
	return r.value(0)
}

// next returns the next token and where it starts.
func (r *jsonReader) next() (json.Token, position, Errors) {
	previousEnd := int(r.tokens.InputOffset())
	for ; r.offset < len(r.data); r.offset++ {
		b := r.data[r.offset]
		if r.offset >= previousEnd && strings.IndexByte(" \t\r\n,:", b) < 0 {
			break
		}
		if b == '\n' {
			r.at = position{r.at.line + 1, 1}
		} else if utf8.RuneStart(b) {
			r.at.column++
		}
	}
	token, err := r.tokens.Token()
	if err != nil {
		return nil, r.at, r.at.fault("%s", err)
	}
	return token, r.at, nil
}

func (r *jsonReader) value(depth int) (*node, Errors) {
	token, at, errs := r.next()
	n := &node{position: at}
	switch token := token.(type) {
	case string:
		n.kind, n.text = String, token
	case json.Number:
		n.kind, n.text = Number, string(token)
	case bool:
		n.kind, n.text = Boolean, strconv.FormatBool(token)
	case json.Delim:
		if n.kind = Object; token == '[' {
			n.kind = List
		}
		errs = r.children(n, depth+1)
	}
	if r.room -= 1 + len(n.text); r.room < 0 && errs == nil {
		errs = at.tooLarge("document", MaxDocument)
	}
	return n, errs
}

func (r *jsonReader) children(n *node, depth int) Errors {
	if depth > r.maxDepth {
		return n.tooDeep()
	}
	for r.tokens.More() {
		if r.values--; r.values < 0 {
			return r.at.tooMany()
		}
		first, errs := r.value(depth)
		if errs != nil {
			return errs
		}
		if n.kind == List {
			n.items = append(n.items, first)
			continue
		}
		value, errs := r.value(depth)
		if errs != nil {
			return errs
		}
		n.entries = append(n.entries, entry{position: first.position, key: first.text, value: value})
	}
	_, _, errs := r.next()
	return errs
}
