package template

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"drover/models/spec"
)

// MaxReference is the length of the name in a placeholder, in bytes.
const MaxReference = 1000

const (
	nameSyntax = `[\pL_][\pL\pN_-]*`
	blanks     = " \t"
	// literalHint is the way out for text that only looks like a placeholder.
	literalHint = "to keep the braces as text, set Literal: true on the state"
)

var (
	namePattern      = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + nameSyntax + `$`) })
	referencePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + nameSyntax + `(\.[\pL\pN_:/-]+|\[\d+\])*$`) })
)

// placeholder is a reference between braces, which take up text[start:end].
type placeholder struct {
	start, end int
	reference  string
}

// placeholders finds the references in text. Anything else between braces belongs
// to some other program's templates, and is passed over.
func placeholders(text string) ([]placeholder, error) {
	var found []placeholder
	for at := 0; ; {
		opening := strings.Index(text[at:], "{{")
		if opening < 0 {
			return found, nil
		}
		opening += at
		length := strings.Index(text[opening:], "}}")
		if length < 0 {
			return found, nil
		}
		closing := opening + length
		at = closing + len("}}")
		start := opening + strings.LastIndex(text[opening:closing], "{{")
		reference := strings.Trim(text[start+len("{{"):closing], blanks)
		if !referencePattern().MatchString(reference) {
			continue
		}
		if len(reference) > MaxReference {
			return nil, fmt.Errorf("the name in a placeholder has at most %d characters", MaxReference)
		}
		// Braces that touch the placeholder, as in ${{{ name }}}, are text around it.
		before := text[opening:start]
		before = before[strings.LastIndexByte(before, '\n')+1:]
		if outer := strings.Index(strings.TrimRight(before, "{"), "{{"); outer >= 0 {
			return nil, fmt.Errorf("%s has a placeholder inside other braces; %s", spec.Quote(before[outer:]+text[start:at]), literalHint)
		}
		found = append(found, placeholder{start: start, end: at, reference: reference})
	}
}

// fills reports whether p is all of text but for blanks. A line break is not a blank.
func (p placeholder) fills(text string) bool {
	return len(strings.Trim(text, blanks)) == p.end-p.start
}
