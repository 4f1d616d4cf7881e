package spec

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"
)

// maxMarks bounds the tree that the YAML parser builds before its values can be counted.
const maxMarks = 300_000

// marks counts what could start a value in YAML or JSON, were none of it inside a text.
func marks(text []byte) (n int) {
	for _, mark := range []string{":", "?", "- ", "-\t", "-\n", "-\r"} {
		n += bytes.Count(text, []byte(mark))
	}
	// Within brackets the parser may hold every token until they close.
	for _, mark := range []string{",", "[", "{"} {
		n += 3 * bytes.Count(text, []byte(mark))
	}
	return n
}

var blockHeader = regexp.MustCompile(`\s[|>][-+\d]{0,2}\s*$`)

const tracer = '~'

// marksAreText reports whether a file is within maxMarks but for its blocks of text. Only the parser knows
// what is one, so it reads a copy with tracers for the marks in doubt, all of which must turn up in such blocks.
func marksAreText(data []byte) bool {
	probe, tracers := bytes.ReplaceAll(data, []byte{tracer}, []byte("x")), 0
	// margin is that of the block that a line is in: -1 outside one, and 0 before its first line.
	margin := -1
	for line := range bytes.Lines(probe) {
		text := bytes.TrimLeft(line, " ")
		if len(bytes.TrimSpace(text)) == 0 {
			continue
		}
		indent := len(line) - len(text)
		if margin == 0 {
			margin = indent
		}
		if margin <= 0 || indent < margin {
			if margin = -1; blockHeader.Match(line[max(0, len(line)-40):]) {
				margin = 0
			}
			continue
		}
		for i, b := range text {
			if strings.IndexByte(",:[{?-", b) >= 0 {
				text[i] = tracer
				tracers++
			}
		}
	}
	input := &rationed{LimitedReader: io.LimitedReader{R: bytes.NewReader(probe)}}
	loader, err := yaml.NewLoader(input)
	for err == nil && tracers > 0 {
		input.N, input.marks = MaxDocument+readAhead, maxMarks
		var doc yaml.Node
		err = loader.Load(&doc)
		tracers -= tracersIn(&doc)
		if err == nil && tracers == 0 {
			return restIsWithinMarks(loader, input)
		}
	}
	return false
}

func restIsWithinMarks(loader *yaml.Loader, input *rationed) bool {
	for range MaxFileValues {
		input.N, input.marks = MaxDocument+readAhead, maxMarks
		if err := loader.Load(new(yaml.Node)); err != nil {
			return errors.Is(err, io.EOF) && input.marks >= 0
		}
	}
	return false
}

func tracersIn(y *yaml.Node) (n int) {
	if y.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		n = strings.Count(y.Value, string(tracer))
	}
	for _, child := range y.Content {
		n += tracersIn(child)
	}
	return n
}
