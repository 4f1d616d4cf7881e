package query

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"drover/models/spec"
)

// Term is one condition of a Language. It holds when what Key has passes Operator with one of the Values.
type Term struct {
	// Key is a field, then the names that lead into it. Without one, the Values are words to search for.
	Key      []string
	Operator Operator
	Values   []Literal
	// At is where it starts in its text, in characters from 0.
	At int
}

// Literal is a value as it was typed. One that is Quoted is only text: no wildcard, number or size.
type Literal struct {
	Text   string
	Quoted bool
	At     int
}

// faultAt is a fault that names its place in a filter's text.
func faultAt(at int, format string, args ...any) error {
	return spec.Errors{{Column: at + 1, Message: fmt.Sprintf("at character %d: ", at+1) + fmt.Sprintf(format, args...)}}
}

// Phones and word processors put typographic quotes in place of plain ones.
const (
	doubleQuotes = `"“”„«»`
	singleQuotes = `'‘’‚`
)

func quote(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r == '\\' || strings.ContainsRune(doubleQuotes, r) {
			b.WriteByte('\\')
		}
		b.WriteRune(r)
	}
	return `"` + b.String() + `"`
}

var plainValue = regexp.MustCompile(`^[\pL\d][\pL\d._:/@+-]*$`)

// Exactly returns the literal that matches text and nothing else, quoted only if it must be.
func Exactly(text string) Literal {
	_, counts := quantity(text)
	_, answers := answerOf(text)
	plain := plainValue.MatchString(text) && (!counts || decimal.MatchString(text)) && (!answers || text == "true" || text == "false")
	return Literal{Text: text, Quoted: !plain}
}

func (l Literal) String() string {
	if l.Quoted {
		return quote(l.Text)
	}
	return l.Text
}

func inName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-/", r)
}

func spell(key []string) string {
	names := slices.Clone(key)
	for i, name := range names {
		if strings.ContainsFunc(name, func(r rune) bool { return !inName(r) }) {
			names[i] = quote(name)
		}
	}
	return strings.Join(names, ".")
}

func (t Term) String() string {
	values := make([]string, len(t.Values))
	for i, value := range t.Values {
		values[i] = value.String()
	}
	sign := string(t.Operator)
	if len(t.Key) == 0 {
		sign = ""
	} else if t.Operator == Equal {
		sign = ":"
	}
	return spell(t.Key) + sign + strings.Join(values, ",")
}

// Phrase writes a tree of terms as the text that Language.Parse reads it from.
func (f Filter) Phrase() string {
	each := func(branch []Filter, bracket func(Filter) bool) (parts []string) {
		for _, inner := range branch {
			if text := inner.Phrase(); bracket(inner) && inner.Term == nil && !inner.Not {
				parts = append(parts, "("+text+")")
			} else {
				parts = append(parts, text)
			}
		}
		return parts
	}
	var text string
	switch {
	case f.Term != nil:
		text = f.Term.String()
	case len(f.Any) > 0:
		text = strings.Join(each(f.Any, func(inner Filter) bool { return len(inner.Any) > 0 }), " or ")
	default:
		text = strings.Join(each(f.All, func(Filter) bool { return true }), " ")
	}
	switch {
	case f.Not && f.Term == nil:
		return "-(" + text + ")"
	case f.Not:
		return "-" + text
	}
	return text
}

// Phrase writes the filters that Parse read from a query string as one text of the schema's Language.
func (s Schema) Phrase(filter Filter) (string, error) {
	var terms, typed []string
	for _, leaf := range filter.All {
		field, err := s.field(leaf.Field, Field.IsFilter)
		if err != nil {
			return "", err
		}
		if field.Name == "q" {
			typed = append(typed, leaf.Values...)
			continue
		}
		term := Term{Key: []string{field.Name}, Operator: Equal}
		for _, value := range field.alternatives(leaf.Values) {
			term.Values = append(term.Values, Exactly(value))
		}
		terms = append(terms, term.String())
	}
	for _, text := range typed {
		tree, err := s.Language.Parse(text)
		if err != nil {
			return "", err
		}
		if len(typed) > 1 || len(terms) > 0 && len(tree.Any) > 0 {
			text = "(" + text + ")"
		}
		terms = append(terms, text)
	}
	return strings.Join(terms, " "), nil
}
