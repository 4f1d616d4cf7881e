package spec

import (
	"encoding/json"
	"math"
	"strings"

	"go.yaml.in/yaml/v4"
)

// YAML writes v as its JSON would read: fields in their order and map keys sorted.
// The same value always gives the same bytes, and Decode reads it back exactly.
func YAML(v any) ([]byte, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	root, errs := readJSON(data, math.MaxInt, math.MaxInt)
	if errs != nil {
		return nil, errs
	}
	return yaml.Dump(root.yaml(), yaml.WithIndent(2), yaml.WithCompactSeqIndent(false), yaml.WithLineWidth(-1))
}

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
	case strings.ContainsAny(text, "\r\u0085\u2028\u2029\ufeff"):
		// Outside double quotes, a reader takes these for line ends or drops them.
		y.Style = yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n"):
		y.Style = yaml.LiteralStyle
	case plainKind(text) != String || notBool == nil || text == "<<" || text[0] == '{' || isDigits(text):
		y.Style = yaml.DoubleQuotedStyle
	}
	return y
}
