package spec

import (
	"bytes"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

// readAhead allows for what the YAML parser buffers beyond the end of a document.
const readAhead = 16 << 10

const quoteHint = "a value that starts with {{ is a mapping to YAML: put it in quotes"

var (
	bareBraces = regexp.MustCompile(`(^|[:,\[-])\s*\{\{`)
	tabIndent  = regexp.MustCompile(`^ *\t`)
	// These come with text that was copied from a web page.
	noBreakSpace = regexp.MustCompile(`^ *-?\x{A0}|:\x{A0}`)
	bareBang     = regexp.MustCompile(`^[\s-]*\w+:\s+!`)
	jsonComment  = regexp.MustCompile(`(?m)^\s*//.*\n\s*["{\[]`)
)

// rationed is an io.LimitedReader that does not count spaces: indenting a text, as
// an export does, must not make it too large. They add nothing to the tree.
type rationed struct {
	io.LimitedReader
	// marks is how many more there may be.
	marks int
}

func (r *rationed) Read(p []byte) (int, error) {
	n, err := r.LimitedReader.Read(p)
	r.N += int64(bytes.Count(p[:n], []byte(" ")))
	if r.marks -= marks(p[:n]); r.marks < 0 {
		return 0, io.ErrShortBuffer
	}
	return n, err
}

func readYAML(data []byte) ([]*node, Errors) {
	// Files joined with cat bring a byte order mark each.
	if mark := []byte("\n\ufeff"); bytes.Contains(data, mark) {
		data = bytes.ReplaceAll(data, mark, []byte("\n"))
	}
	return loadYAML(data, maxMarks)
}

func loadYAML(data []byte, mostMarks int) ([]*node, Errors) {
	// Rationing the input refuses a huge document before its tree is built.
	input := &rationed{LimitedReader: io.LimitedReader{R: bytes.NewReader(data)}}
	loader, err := yaml.NewLoader(input)
	if err != nil {
		return nil, position{}.fault("%s", err)
	}
	var roots []*node
	for total, values := 0, 0; ; {
		input.N, input.marks = MaxDocument+readAhead, mostMarks
		var doc yaml.Node
		err := loader.Load(&doc)
		switch {
		case input.N == 0:
			return nil, position{line: doc.Line}.tooLarge("document", MaxDocument)
		case input.marks < 0 && marksAreText(data):
			return loadYAML(data, math.MaxInt)
		case input.marks < 0:
			return nil, position{}.fault("the document has more than %d values, or in YAML more than %d of the marks : ? - , [ { outside blocks of text, of which the last three count thrice", MaxValues, maxMarks)
		case errors.Is(err, io.EOF):
			return roots, nil
		case err != nil:
			return nil, syntaxFault(data, err)
		}
		c := converter{anchors: map[*yaml.Node]*anchored{}}
		root, errs := c.convert(doc.Content[0], 0)
		if errs != nil {
			return nil, errs
		}
		if total += c.size; total > MaxFile {
			return nil, root.tooLarge("file, with its aliases expanded,", MaxFile)
		}
		if values += c.values; values > MaxFileValues {
			return nil, root.fault("the file has more than %d values, with any aliases expanded", MaxFileValues)
		}
		roots = append(roots, root)
	}
}

// syntaxFault rewords a parser's error, and names the usual causes.
func syntaxFault(data []byte, err error) Errors {
	var load *yaml.LoadError
	if !errors.As(err, &load) {
		return position{}.fault("%s", err)
	}
	at := position{load.Mark.Line, load.Mark.Column}
	if load.Mark.Line == 0 {
		at = position{line: 1 + bytes.Count(data[:min(load.Mark.Index, len(data))], []byte("\n"))}
	}
	switch line := lineOf(data, at.line); {
	case strings.Contains(load.Message, "depth"):
		return at.tooDeep()
	case bareBraces.Match(line):
		return at.fault("%s; %s", load.Message, quoteHint)
	case bareBang.Match(line):
		return at.fault("%s; put a value that starts with ! in quotes", load.Message)
	case tabIndent.Match(line) && !bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")):
		return at.fault("%s; YAML is indented with spaces, not tabs", load.Message)
	case bytes.HasPrefix(line, []byte("```")):
		return at.fault("this line is a Markdown fence: remove it")
	// The parser takes the next two for the start of a text, and may stumble only after it.
	case noBreakSpace.Match(line) || noBreakSpace.Match(lineOf(data, at.line-1)):
		return at.fault("%s; this line or the one before has a no-break space: type a plain one", load.Message)
	case jsonComment.Match(slices.Concat(lineOf(data, at.line-2), lineOf(data, at.line-1), line)) || bytes.HasPrefix(data, []byte("//")):
		return at.fault("%s; neither JSON nor YAML has // comments: start one with #", load.Message)
	case load.ContextMsg != "" && load.ContextMark.Line > 0 && load.ContextMark.Line != at.line:
		return at.fault("%s %s that starts on line %d", load.Message, load.ContextMsg, load.ContextMark.Line)
	}
	return at.fault("%s", load.Message)
}

func lineOf(data []byte, number int) []byte {
	for line := range bytes.Lines(data) {
		if number--; number == 0 {
			return line
		}
	}
	return nil
}

// converter turns the parser's nodes into ours. An alias costs no work, but is
// charged the size and depth of what it stands for.
type converter struct {
	anchors map[*yaml.Node]*anchored
	size    int
	values  int
	deepest int
}

// anchored is a converted anchor. Its node is nil until the conversion ends.
type anchored struct {
	node                 *node
	size, values, height int
}

func (c *converter) convert(y *yaml.Node, depth int) (*node, Errors) {
	switch {
	case y.Kind == yaml.AliasNode:
		return c.alias(y, depth)
	case y.Anchor == "":
		return c.build(y, depth)
	}
	anchor, size, values, deepest := &anchored{}, c.size, c.values, c.deepest
	c.anchors[y], c.deepest = anchor, depth
	n, errs := c.build(y, depth)
	*anchor = anchored{node: n, size: c.size - size, values: c.values - values, height: c.deepest - depth}
	c.deepest = max(c.deepest, deepest)
	return n, errs
}

func (c *converter) alias(y *yaml.Node, depth int) (*node, Errors) {
	at := position{y.Line, y.Column}
	anchor, known := c.anchors[y.Alias]
	switch {
	case !known:
		return nil, at.fault("the anchor %s is not in this document", Quote(y.Value))
	case anchor.node == nil:
		return nil, at.fault("the anchor %s contains itself", Quote(y.Value))
	}
	n := *anchor.node
	n.position = at
	c.values += anchor.values
	return &n, c.charge(at, anchor.size, depth+anchor.height)
}

func (c *converter) charge(at position, size, depth int) Errors {
	c.size += size
	c.deepest = max(c.deepest, depth)
	switch {
	case depth > MaxDepth:
		return at.tooDeep()
	case c.size > MaxDocument:
		return at.tooLarge("document, with its aliases expanded,", MaxDocument)
	case c.values > MaxValues:
		return at.tooMany()
	}
	return nil
}

func (c *converter) build(y *yaml.Node, depth int) (*node, Errors) {
	n := &node{position: position{y.Line, y.Column}}
	if y.Kind != yaml.ScalarNode {
		depth++
	}
	c.values++
	if errs := c.charge(n.position, 1+len(y.Value), depth); errs != nil {
		return nil, errs
	}
	tag := ""
	// A lone "!" is a tag too. Dropping it would turn the condition "! tls" into its opposite.
	if y.Style&yaml.TaggedStyle != 0 || y.Tag == "!" {
		tag = y.Tag
	}
	switch tag {
	case "", "!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map":
	default:
		return nil, n.fault("the YAML tag %s is not supported; if it is text, put it in quotes", Quote(tag))
	}
	switch y.Kind {
	case yaml.SequenceNode:
		n.kind, n.items = List, make([]*node, len(y.Content))
		for i, child := range y.Content {
			var errs Errors
			if n.items[i], errs = c.convert(child, depth); errs != nil {
				return nil, errs
			}
		}
	case yaml.MappingNode:
		if text, ok := barePlaceholder(y); ok {
			n.kind, n.text = String, text
			return n, c.charge(n.position, len(text), depth)
		}
		return n, c.mapping(n, y, depth)
	default:
		n.kind, n.text = String, y.Value
		if tag != "!!str" && (y.Style == 0 || tag != "") {
			n.kind = plainKind(y.Value)
		}
	}
	return n, nil
}

func (c *converter) mapping(n *node, y *yaml.Node, depth int) Errors {
	n.kind, n.entries = Object, make([]entry, 0, len(y.Content)/2)
	var merged []*node
	for i := 0; i < len(y.Content); i += 2 {
		c.values-- // a key is none
		key, errs := c.convert(y.Content[i], depth)
		if errs != nil {
			return errs
		}
		switch key.kind {
		case Object:
			return n.fault(quoteHint)
		case List:
			return key.fault("a key must be text, not a list")
		}
		if y.Content[i].Style == 0 && strings.HasPrefix(key.text, "\u00a0") {
			return key.fault("this line is indented with no-break spaces: type plain ones")
		}
		value, errs := c.convert(y.Content[i+1], depth)
		switch {
		case errs != nil:
			return errs
		case key.text != "<<" || y.Content[i].Style != 0:
			n.entries = append(n.entries, entry{position: key.position, key: key.text, value: value})
		case value.kind == List:
			merged = append(merged, value.items...)
		default:
			merged = append(merged, value)
		}
	}
	for _, source := range merged {
		if source.kind != Object {
			return source.fault("<< merges mappings, not %s", source.kind)
		}
		base := 1
		if len(n.entries) > 0 {
			base += n.entries[len(n.entries)-1].layer
		}
		for _, e := range source.entries {
			e.layer += base
			n.entries = append(n.entries, e)
		}
	}
	return nil
}

// plainKind types an unquoted scalar. Only JSON's spellings are numbers and
// booleans, so that 0644, 2027-01-01 and no stay as they were written.
func plainKind(text string) Kind {
	switch text {
	case "", "~", "null":
		return Null
	case "true", "false":
		return Boolean
	}
	if _, ok := NumberValue(text); ok {
		return Number
	}
	return String
}

// barePlaceholder recovers an unquoted {{ name }}, which YAML reads as a mapping
// whose only key is a mapping. The columns give back the spaces as they were typed.
func barePlaceholder(outer *yaml.Node) (string, bool) {
	inner, outerEnd, ok := loneKey(outer)
	if !ok {
		return "", false
	}
	name, end, ok := loneKey(inner)
	if !ok || name.Kind != yaml.ScalarNode || name.Style != 0 || name.Anchor != "" ||
		inner.Column != outer.Column+1 || outerEnd != end+1 {
		return "", false
	}
	before, after := name.Column-inner.Column-1, end-name.Column-utf8.RuneCountInString(name.Value)
	if before < 0 || after < 0 {
		return "", false
	}
	return "{{" + strings.Repeat(" ", before) + name.Value + strings.Repeat(" ", after) + "}}", true
}

// loneKey matches {key} on one line, and returns the column of the closing brace.
func loneKey(y *yaml.Node) (key *yaml.Node, end int, ok bool) {
	if y.Kind != yaml.MappingNode || y.Style != yaml.FlowStyle || len(y.Content) != 2 {
		return nil, 0, false
	}
	value := y.Content[1]
	return y.Content[0], value.Column, value.Kind == yaml.ScalarNode && value.Style == 0 && value.Value == "" && value.Line == y.Line
}
