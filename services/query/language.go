package query

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"gorm.io/gorm/clause"

	"drover/models/spec"
)

// Language says what a typed filter, such as "tag:web facts.cpus>8", can ask of one kind of row.
// Its traits are also what the rows can be shown and grouped by.
type Language struct {
	// Noun is what one row is called.
	Noun string
	// Words is the column in which a bare word is sought, beside the start of the id. It is in lower case, with a line for each part.
	Words  string
	Traits []Trait
	// Usual are keys into nested traits, offered to someone who types only their last name.
	Usual []string
}

// Holding is the kind of value that a Trait has.
type Holding int

// The holdings.
const (
	HoldsText Holding = iota
	// HoldsTags is an array of text in lower case.
	HoldsTags
	HoldsChoice
	HoldsFlag
	HoldsNumber
	HoldsTime
	HoldsID
	// HoldsJSON is jsonb of any depth and type, which each dot of a key enters.
	HoldsJSON
)

// Trait is a field of a Language.
type Trait struct {
	Name, Help string
	// Alias is another name that people know it by.
	Alias string
	Holds Holding
	SQL   string
	// Choices are the values of a HoldsChoice, in the order of their groups.
	Choices []string
	// ID is the column of an id by which a HoldsText can be named too.
	ID string
	// Leads says that the first words of a HoldsText name it too, as "debian" does "Debian 12".
	Leads bool
}

// Field returns the filter "q", whose value is a text of the language.
func (l *Language) Field(help string) Field {
	return Field{Name: "q", Help: help, whole: true, match: func(text string) (clause.Expr, error) {
		tree, err := l.Parse(text)
		if err != nil {
			return clause.Expr{}, err
		}
		return Schema{Language: l}.Condition(tree)
	}}
}

func (l *Language) trait(name string) *Trait {
	name = strings.ReplaceAll(name, "-", "_")
	i := slices.IndexFunc(l.Traits, func(t Trait) bool { return t.Name == name || t.Alias != "" && t.Alias == name })
	if i < 0 {
		return nil
	}
	return &l.Traits[i]
}

func (l *Language) isTime(name string) bool {
	t := l.trait(name)
	return t != nil && t.Holds == HoldsTime
}

// nearest returns the key that an unknown name was most likely meant for.
func (l *Language) nearest(name string) (string, bool) {
	var names, lasts []string
	for _, t := range l.Traits {
		names = append(names, t.Name)
	}
	for _, key := range l.Usual {
		lasts = append(lasts, key[strings.LastIndex(key, ".")+1:])
	}
	near, found := spec.Nearest(name, append(names, lasts...))
	if i := slices.Index(lasts, near); found && !slices.Contains(names, near) {
		near = l.Usual[i]
	}
	return near, found
}

// spot is a trait, and the names that lead into it.
type spot struct {
	*Trait
	names []string
}

func (l *Language) spot(key []string) (spot, error) {
	s := spot{l.trait(key[0]), key[1:]}
	switch {
	case s.Trait == nil:
		if near, found := l.nearest(key[0]); found {
			return s, fmt.Errorf("there is no field %s: did you mean %s?", spec.Quote(key[0]), spec.Quote(near))
		}
		return s, fmt.Errorf("there is no field %s", spec.Quote(key[0]))
	case len(key) > maxKeyDepth || len(spell(key)) > maxKeyLength:
		return s, fmt.Errorf("a key has at most %d parts and %d bytes", maxKeyDepth, maxKeyLength)
	case s.Holds != HoldsJSON && len(s.names) > 0:
		return s, fmt.Errorf("%s has no entries, so no dot follows it", s.Name)
	}
	return s, nil
}

// named finds a key that stands alone, as that of a column does.
func (l *Language) named(text string) (spot, error) {
	p := &parser{text: []rune(strings.TrimSpace(text))}
	key := p.key()
	if p.err != nil || !p.ended() || slices.Contains(key, "") || slices.ContainsFunc(p.text, unicode.IsControl) {
		return spot{}, fmt.Errorf("%s is not the name of a field, such as %s", spec.Quote(text), l.Usual[0])
	}
	return l.spot(key)
}

func (s spot) key() []string { return append([]string{s.Name}, s.names...) }

// constant writes text as an SQL constant of letters, digits and escapes only. A sort key cannot take a parameter.
func constant(text string) string {
	var b strings.Builder
	for _, r := range text {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '_' {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, `\+%06X`, r)
		}
	}
	return "U&'" + b.String() + "'"
}

// walk returns a FROM list and the SQL for each jsonb value that it finds at the spot.
// Names match in any letter case, lists are passed through, and a value of another type has no entries.
func (s spot) walk() (from, value string) {
	root := "to_jsonb(" + s.SQL + ")"
	if s.Holds == HoldsTime {
		root = "to_jsonb(to_char(" + s.SQL + ` AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"'))`
	}
	from, value = "(SELECT "+root+" AS root) r", "root"
	for i, name := range s.names {
		from += fmt.Sprintf(` CROSS JOIN jsonb_path_query(%[1]s, 'lax $[*]') o%[2]d
			JOIN jsonb_object_keys(CASE WHEN jsonb_typeof(o%[2]d) = 'object' THEN o%[2]d END) k%[2]d ON lower(k%[2]d) = lower(%[3]s)`, value, i, constant(name))
		value = fmt.Sprintf("(o%d -> k%[1]d)", i)
	}
	return from, value
}

// elements is a FROM list that has each value at the spot as v, with a list giving its elements.
func (s spot) elements() string {
	from, value := s.walk()
	return from + " CROSS JOIN jsonb_path_query(" + value + ", 'lax $[*]') v"
}

// value is the SQL for what a row has at the spot, as jsonb: null, one value or a list of several.
func (s spot) value() string {
	from, value := s.walk()
	return fmt.Sprintf("(SELECT CASE count(*) WHEN 1 THEN jsonb_agg(%s) -> 0 ELSE jsonb_agg(%[1]s) END FROM %s)", value, from)
}

// text is the SQL for the same as one text, which is never null.
func (s spot) text() string {
	return "(SELECT COALESCE(string_agg(" + asText + ", ', '), '') FROM " + s.elements() + ")"
}

// sortKeys order rows by their least number at the spot, then by its text. Rows with no number come before the others.
func (s spot) sortKeys() []Key {
	return []Key{{"(SELECT COALESCE(min(" + asDecimal + "), -1e50) FROM " + s.elements() + ")", "numeric"}, {"lower(left(" + s.text() + ", 200))", "text"}}
}
