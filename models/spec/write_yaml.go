package spec

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// YAML writes v as its JSON would read: fields in their order and map keys sorted.
// The same value always gives the same bytes, and Decode reads it back exactly.
func YAML(v any) ([]byte, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	root, errs := readJSON(data, math.MaxInt, math.MaxInt, math.MaxInt)
	if errs != nil {
		return nil, errs
	}
	text, err := root.dumpInPieces(pieceValues)
	if !bytes.ContainsFunc(text, reorders) {
		return text, err
	}
	// The library leaves these as they are, but yamlText has put each in double quotes.
	var escaped []byte
	for _, r := range string(text) {
		if reorders(r) {
			escaped = fmt.Appendf(escaped, `\u%04X`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped, err
}

// reorders reports whether r can make a line read differently from what it holds.
func reorders(r rune) bool { return r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r) }

func (n *node) yaml() *yaml.Node {
	switch n.kind {
	case Null:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: "null"}
	case String:
		return yamlText(n.text)
	case List:
		y := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range n.items {
			y.Content = append(y.Content, item.yaml())
		}
		return y
	case Object:
		y := &yaml.Node{Kind: yaml.MappingNode}
		for _, e := range n.entries {
			y.Content = append(y.Content, yamlText(e.key), e.value.yaml())
		}
		return y
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: n.text}
	}
}

func yamlText(text string) *yaml.Node {
	y := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	_, notBool := ParseBool(text)
	switch {
	case strings.ContainsAny(text, "\r\u0085\u2028\u2029\ufeff") || strings.ContainsFunc(text, reorders):
		// Outside double quotes, a reader takes these for line ends, drops them or is misled.
		y.Style = yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n"):
		y.Style = yaml.LiteralStyle
	case plainKind(text) != String || notBool == nil || text == "<<" || text[0] == '{' || isDigits(text) || strings.HasPrefix(text, "\u00a0"):
		y.Style = yaml.DoubleQuotedStyle
	}
	return y
}
