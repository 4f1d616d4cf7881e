package query

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"drover/models/spec"
)

// Limits on the text of one filter, which also has at most maxFilters terms.
const (
	// maxPhrase is below maxValueLength, so a text that was cut to that is refused and never half read.
	maxPhrase       = 4000
	maxPhraseValues = 200
	maxNesting      = 10
)

// signs spells the operators, each before those that it starts with.
var signs = []struct {
	text     string
	operator Operator
	not      bool
}{
	{":>=", AtLeast, false}, {":<=", AtMost, false}, {":>", Greater, false}, {":<", Less, false},
	{"!=", Equal, true}, {"<>", Equal, true}, {"≠", Equal, true},
	{">=", AtLeast, false}, {"=>", AtLeast, false}, {"≥", AtLeast, false},
	{"<=", AtMost, false}, {"=<", AtMost, false}, {"≤", AtMost, false},
	{">", Greater, false}, {"<", Less, false}, {"==", Equal, false}, {"=", Equal, false}, {":", Equal, false},
}

// address is an IPv6 or hardware address, whose colons follow no field.
var address = regexp.MustCompile(`^(?i)[0-9a-f]{0,4}(:[0-9a-f.*]{0,15}){2,}$`)

// parser reads a filter. After its first fault it sees only the end of the text.
type parser struct {
	language      *Language
	text          []rune
	at            int
	terms, values int
	err           error
	// open is the word or value that runs up to the end of the text, for suggestions.
	open *Term
}

// Parse reads a filter's text. It checks the grammar; Schema.Condition checks the fields and values.
func (l *Language) Parse(text string) (Filter, error) {
	p := &parser{language: l, text: []rune(text)}
	tree := p.whole()
	return tree, p.err
}

func (p *parser) fail(at int, format string, args ...any) {
	if p.err == nil {
		p.err = faultAt(at, format, args...)
	}
	p.at = len(p.text)
}

func (p *parser) whole() (f Filter) {
	if len(string(p.text)) > maxPhrase {
		p.err = fmt.Errorf("a filter has at most %d bytes", maxPhrase)
		return f
	}
	if i := slices.IndexFunc(p.text, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }); i >= 0 {
		p.fail(i, "%q cannot be part of a filter", p.text[i])
	}
	if p.skip(); p.ended() {
		// What only looks blank must not come to mean every row.
		if strings.TrimSpace(string(p.text)) != "" {
			p.fail(0, "the filter has no condition")
		}
		return f
	}
	if f = p.any(0); !p.ended() {
		p.fail(p.at, "this bracket closes nothing")
	}
	return f
}

func (p *parser) ended() bool { return p.at >= len(p.text) }

func (p *parser) sees(runes string) bool {
	return !p.ended() && strings.ContainsRune(runes, p.text[p.at])
}

func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

// skip passes spaces, and reports whether there were any.
func (p *parser) skip() bool { return p.while(isBlank) != "" }

func (p *parser) while(fits func(rune) bool) string {
	start := p.at
	for !p.ended() && fits(p.text[p.at]) {
		p.at++
	}
	return string(p.text[start:p.at])
}

func (p *parser) take(texts ...string) bool {
	for _, text := range texts {
		if runes := []rune(text); slices.Equal(p.text[p.at:min(p.at+len(runes), len(p.text))], runes) {
			p.at += len(runes)
			return true
		}
	}
	return false
}

func (p *parser) bare() string {
	return p.while(func(r rune) bool { return !isBlank(r) && !strings.ContainsRune("(),|", r) })
}

// keyword takes a word such as "or". Alone, it is the start of a search for "oracle".
func (p *parser) keyword(words ...string) bool {
	start := p.at
	word := p.bare()
	if slices.Contains(words, strings.ToLower(word)) && word != strings.TrimSpace(string(p.text)) {
		if p.ended() {
			p.open = &Term{Values: []Literal{{Text: word, At: start}}}
		}
		return true
	}
	p.at = start
	return false
}

func (p *parser) or() bool { return p.take("||", "|") || p.keyword("or") }

func (p *parser) any(depth int) Filter {
	branch := []Filter{p.all(depth)}
	for p.or() {
		branch = append(branch, p.all(depth))
	}
	if len(branch) == 1 {
		return branch[0]
	}
	return Filter{Any: branch}
}

func (p *parser) all(depth int) Filter {
	var branch []Filter
	for {
		branch = append(branch, p.one(depth))
		p.while(func(r rune) bool { return isBlank(r) || r == ',' })
		if ahead := *p; p.ended() || p.sees(")") || ahead.or() {
			break
		}
		p.keyword("and", "&&", "&")
	}
	if len(branch) == 1 {
		return branch[0]
	}
	return Filter{All: branch}
}

func (p *parser) one(depth int) (f Filter) {
	not := false
	for p.skip(); p.take("-", "!", "–", "—", "−") || p.keyword("not"); p.skip() {
		not = !not
	}
	start, ahead := p.at, *p
	switch {
	case p.ended() || p.sees("),") || ahead.or() || ahead.keyword("and", "&&", "&"):
		p.fail(start, "a condition is missing here")
	case !p.take("("):
		f = p.term()
	case depth == maxNesting:
		p.fail(start, "brackets nest at most %d deep", maxNesting)
	default:
		if f = p.any(depth + 1); !p.take(")") {
			p.fail(start, "this bracket is never closed")
		}
	}
	f.Not = f.Not != not
	return f
}

func (p *parser) term() Filter {
	t := &Term{Operator: Equal, At: p.at}
	if p.terms++; p.terms > maxFilters {
		p.fail(p.at, "a filter has at most %d conditions", maxFilters)
	}
	f, ahead := Filter{Term: t}, *p
	if !address.MatchString(ahead.bare()) {
		ahead = *p
		if key, operator, not, ok := ahead.head(); ok {
			t.Key, t.Operator, f.Not, p.at = key, operator, not, ahead.at
			if len(key) == 0 {
				p.fail(t.At, "a field is missing before the sign; to search for this, put it in quotes")
			} else if slices.Contains(key, "") {
				p.fail(t.At, "a name is missing beside a dot")
			}
		}
	}
	// In "tag: status:ERROR" the value was left out, as by an unset variable.
	if p.skip() && p.seesTerm() || !p.value(t) {
		p.fail(t.At, "%s needs a value", spell(t.Key))
	}
	for more := true; more; {
		more = p.alternative() && p.value(t)
	}
	return f
}

// head reads a key and the sign after it.
func (p *parser) head() (key []string, operator Operator, not, ok bool) {
	if !p.ended() && unicode.IsLetter(p.text[p.at]) {
		key = p.key()
	}
	p.skip()
	for _, sign := range signs {
		if p.take(sign.text) {
			return key, sign.operator, sign.not, true
		}
	}
	return nil, "", false, false
}

func (p *parser) key() []string {
	key := []string{strings.ToLower(p.while(inName))}
	for p.take(".") {
		if p.sees(doubleQuotes + singleQuotes) {
			key = append(key, p.quoted())
		} else {
			key = append(key, p.while(inName))
		}
	}
	return key
}

// seesTerm reports whether a condition on one of the language's fields comes next.
func (p *parser) seesTerm() bool {
	ahead := *p
	ahead.take("-", "!")
	key, _, _, ok := ahead.head()
	return ok && len(key) > 0 && p.language.trait(key[0]) != nil
}

// alternative takes the comma or bar before one more value. It leaves one that comes before another condition.
func (p *parser) alternative() bool {
	start := p.at
	if p.take("|") && !p.sees("|(") && !p.skip() && !p.seesTerm() {
		return true
	}
	p.at = start
	if p.skip(); p.take(",") && (!p.skip() || !p.seesTerm()) {
		return true
	}
	p.at = start
	return false
}

// value adds the next value to a term, if there is one.
func (p *parser) value(t *Term) bool {
	value := Literal{At: p.at, Quoted: p.sees(doubleQuotes + singleQuotes)}
	sound := p.err == nil
	if value.Quoted {
		value.Text = p.quoted()
	} else {
		value.Text = p.bare()
	}
	if sound && p.ended() && (!value.Quoted || p.err != nil) {
		p.open = &Term{Key: t.Key, Operator: t.Operator, Values: []Literal{value}}
	}
	if !value.Quoted && value.Text == "" {
		return false
	}
	if !value.Quoted && len(t.Key) > 0 {
		value.Text += p.unit(value.Text, t.Operator != Equal || p.language.isTime(t.Key[0]))
	}
	if p.values++; p.values > maxPhraseValues {
		p.fail(value.At, "a filter has at most %d values", maxPhraseValues)
	}
	t.Values = append(t.Values, value)
	return true
}

// unit takes what belongs to a number after a space, as in "16 GiB" and "2 days ago".
// Unless a measure is expected, a word such as "d" is left to be searched for.
func (p *parser) unit(number string, expected bool) (unit string) {
	ahead := *p
	if ahead.skip() && decimal.MatchString(number) {
		word := ahead.bare()
		_, sized := quantity(number + word)
		_, timeErr := spec.ParseDuration(number + word)
		if word != "" && unicode.IsLetter([]rune(word)[0]) && (sized && len(word) > 1 || expected && (sized || timeErr == nil)) {
			unit, p.at = word, ahead.at
		}
	}
	if ahead = *p; expected && ahead.skip() && strings.EqualFold(ahead.bare(), "ago") {
		p.at = ahead.at
	}
	return unit
}

// quoted reads up to a quote of the kind that it starts with. A backslash before a quote or another backslash makes that text.
func (p *parser) quoted() string {
	start, closers := p.at, singleQuotes
	if p.sees(doubleQuotes) {
		closers = doubleQuotes
	}
	var text []rune
	for p.at++; !p.ended(); p.at++ {
		if p.sees(closers) {
			p.at++
			return string(text)
		}
		if p.take(`\`) && !p.sees(closers+`\`) {
			p.at--
		}
		text = append(text, p.text[p.at])
	}
	p.fail(start, "this quote is never closed")
	return string(text)
}
