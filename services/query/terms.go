package query

import (
	"fmt"
	"math/big"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"time"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models/spec"
	"drover/services/database"
)

// The SQL for readings of the jsonb value v, which fail on no type.
const (
	// asDecimal reads text too, since metadata is often stored as that.
	asDecimal = `(CASE WHEN ` + asText + ` ~ '^-{0,1}[0-9]{1,40}([.][0-9]{1,40}){0,1}$' THEN ` + asText + `::numeric END)`
	asVersion = `string_to_array(substring(` + asText + ` FROM '^v{0,1}([0-9]{1,20}([.][0-9]{1,20}){0,9})'), '.')::numeric[]`
)

var (
	decimal  = regexp.MustCompile(`^-?[0-9]{1,40}(\.[0-9]{1,40})?$`)
	sized    = regexp.MustCompile(`^([0-9]{1,20}(?:\.[0-9]{1,20})?)(?:b|([kmgtp])(b|ib|i|))$`)
	version  = regexp.MustCompile(`^[0-9]{1,20}(\.[0-9]{1,20}){2,9}$`)
	dated    = regexp.MustCompile(`^[0-9]{4}-[0-9]{2}-[0-9]{2}`)
	toLike   = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`, `*`, `%`)
	reversed = map[Operator]Operator{Equal: AtLeast, Less: Greater, AtMost: AtLeast, Greater: Less, AtLeast: AtMost}
)

// quantity reads a number or a size, and returns its digits. GB counts in thousands; GiB, Gi and G in 1,024s.
func quantity(text string) (string, bool) {
	m := sized.FindStringSubmatch(strings.ToLower(text))
	if m == nil {
		return text, decimal.MatchString(text)
	}
	n, _ := new(big.Rat).SetString(m[1]) // the pattern admits only numbers
	base := big.NewRat(1024, 1)
	if m[3] == "b" {
		base.SetInt64(1000)
	}
	for i := 0; m[2] != "" && i <= strings.Index("kmgtp", m[2]); i++ {
		n.Mul(n, base)
	}
	return n.FloatString(0), true
}

func answerOf(text string) (yes, ok bool) {
	text = strings.ToLower(text)
	return text == "true" || text == "yes", slices.Contains([]string{"true", "false", "yes", "no"}, text)
}

func (l Literal) wild() bool { return !l.Quoted && strings.Contains(l.Text, "*") }

// fits is the condition that an SQL text is the literal in any letter case. A wildcard never fits an empty text.
func (l Literal) fits(sql string) clause.Expr {
	if l.wild() {
		return gorm.Expr("("+sql+" <> '' AND lower("+sql+") LIKE lower(?))", toLike.Replace(l.Text))
	}
	return gorm.Expr("lower("+sql+") = lower(?)", l.Text)
}

func (l *Language) condition(t Term) (clause.Expr, error) {
	parts := make([]clause.Expr, len(t.Values))
	if len(t.Key) == 0 {
		for i, word := range t.Values {
			if word.Text == "" {
				return clause.Expr{}, faultAt(word.At, "these quotes hold nothing to search for")
			}
			// As words these would match nothing, and their negation everything.
			if !word.Quoted && (strings.Contains(word.Text, "~") || strings.EqualFold(word.Text, "in")) {
				return clause.Expr{}, faultAt(word.At, "there is no such operator: write name:web* or tag:web,db (to search for this word, put it in quotes)")
			}
			parts[i] = l.mentions(word)
		}
		return join(parts, "OR"), nil
	}
	s, err := l.spot(t.Key)
	if err != nil {
		advice := ""
		if s.Trait == nil && t.Operator == Equal && len(t.Key) == 1 {
			advice = " (to search for these words, put them in quotes)"
		}
		return clause.Expr{}, faultAt(t.At, "%s%s", err, advice)
	}
	if t.Operator != Equal && !slices.Contains([]Holding{HoldsNumber, HoldsTime, HoldsJSON}, s.Holds) {
		return clause.Expr{}, faultAt(t.At, "%s has no order, so it takes : or != and not %s", s.Name, t.Operator)
	}
	for i, value := range t.Values {
		if parts[i], err = s.passes(t.Operator, value); err != nil {
			return clause.Expr{}, faultAt(value.At, "%s", err)
		}
	}
	if s.Holds == HoldsJSON {
		return gorm.Expr("EXISTS (SELECT FROM "+s.elements()+" WHERE ?)", join(parts, "OR")), nil
	}
	return join(parts, "OR"), nil
}

// mentions is the condition for a bare word. An id counts only from its start, or any short word would find some by chance.
func (l *Language) mentions(word Literal) clause.Expr {
	if word.wild() {
		return gorm.Expr(l.Words+" ~ lower(?)", strings.ReplaceAll(regexp.QuoteMeta(word.Text), `\*`, `[^\n]*`))
	}
	return gorm.Expr("( ? OR ?)", Holds(l.Words, word.Text), ShortID("id", word.Text))
}

var literally = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)

// Holds is the condition that a column in lower case has a text in it. An index of trigrams serves it.
func Holds(column, text string) clause.Expr {
	return gorm.Expr(column+" LIKE lower(?)", "%"+literally.Replace(text)+"%")
}

func (s spot) passes(op Operator, value Literal) (clause.Expr, error) {
	anything := op == Equal && value.wild() && strings.Trim(value.Text, "*") == ""
	if _, err := netip.ParsePrefix(value.Text); err == nil && !value.Quoted && s.Holds == HoldsText {
		return clause.Expr{}, fmt.Errorf("%s is a network, and %s is compared as text: write a pattern such as 10.0.4.*", value.Text, s.Name)
	}
	switch {
	case s.Holds == HoldsJSON && op == Equal:
		return isValue(value), nil
	case s.Holds == HoldsJSON:
		return comparesTo(op, value)
	case s.Holds == HoldsTags && value.wild():
		return gorm.Expr("EXISTS (SELECT FROM unnest("+s.SQL+") one WHERE ?)", value.fits("one")), nil
	case s.Holds == HoldsTags:
		tag, err := spec.CleanTag(value.Text)
		return gorm.Expr(s.SQL+" @> ?::text[]", database.Array([]string{tag})), err
	case anything || value.wild() && (s.Holds == HoldsID || s.Holds == HoldsChoice):
		return value.fits(s.SQL + "::text"), nil
	case s.Holds == HoldsChoice:
		return Choice(s.Name, s.SQL, s.Choices...).match(value.Text)
	case s.Holds == HoldsFlag:
		return Flag(s.Name, s.SQL).match(value.Text)
	case s.Holds == HoldsID:
		low, high, ok := idRange(value.Text)
		if !ok {
			return clause.Expr{}, fmt.Errorf("%s is not an id, nor its first %d digits or more", spec.Quote(value.Text), ShortestID)
		}
		return gorm.Expr(s.SQL+" BETWEEN ? AND ?", low, high), nil
	case s.Holds == HoldsNumber:
		if !decimal.MatchString(value.Text) {
			return clause.Expr{}, fmt.Errorf("%s is not a number", spec.Quote(value.Text))
		}
		return gorm.Expr(s.SQL+" "+string(op)+" ?::text::numeric", value.Text), nil
	case s.Holds == HoldsTime:
		return fallsAt(s.SQL, op, value.Text)
	case s.Leads && !value.wild():
		return gorm.Expr("starts_with(lower("+s.SQL+") || ' ', lower(?) || ' ')", value.Text), nil
	case s.ID != "" && !value.wild():
		return Ref(s.Name, s.ID, s.SQL).match(value.Text)
	}
	return value.fits(s.SQL), nil
}

// isValue is the condition that the jsonb value v is what a literal spells.
func isValue(value Literal) clause.Expr {
	ways := []clause.Expr{value.fits(asText)}
	if n, ok := quantity(value.Text); ok && !value.Quoted {
		// A text such as the version 1.10 is not the number 1.1.
		ways = append(ways, gorm.Expr(asNumber+" = ?::text::numeric", n))
	}
	if yes, ok := answerOf(value.Text); ok && !value.Quoted {
		ways = append(ways, gorm.Expr("v = to_jsonb( ?::boolean)", yes))
	}
	return join(ways, "OR")
}

// comparesTo is the condition that the jsonb value v is before or after a literal, whose form says in which order.
func comparesTo(op Operator, value Literal) (clause.Expr, error) {
	sign := " " + string(op) + " "
	switch n, counts := quantity(value.Text); {
	case value.Quoted || dated.MatchString(value.Text):
		return gorm.Expr("(jsonb_typeof(v) = 'string' AND lower"+asText+` COLLATE "C"`+sign+"lower(?))", value.Text), nil
	case counts:
		return gorm.Expr(asDecimal+sign+"?::text::numeric", n), nil
	case version.MatchString(value.Text):
		// Zeros are added so that 6.1 is 6.1.0, and both are cut to the length that was asked about.
		length := strings.Count(value.Text, ".") + 1
		return gorm.Expr(fmt.Sprintf("(%s IS NOT NULL AND (%[1]s || array_fill(0::numeric, '{9}'))[1:%d]%sstring_to_array( ?, '.')::numeric[])", asVersion, length, sign), value.Text), nil
	}
	return clause.Expr{}, fmt.Errorf("%s is not a number, a size such as 16GiB, a version such as 6.1.0 or a date; to compare text, put it in quotes", spec.Quote(value.Text))
}

// fallsAt compares a time column with an age, or with the whole of a day or a second.
func fallsAt(column string, op Operator, text string) (clause.Expr, error) {
	from, ok := parseTime(text)
	if !ok {
		age, err := spec.ParseDuration(text)
		if err != nil {
			err = fmt.Errorf("%s is not a time: write an age such as 2h or 7d, 2027-03-01 or 2027-03-01T08:00:00Z", spec.Quote(text))
		}
		return gorm.Expr(column+" "+string(reversed[op])+" now() - make_interval(secs => ?)", age.Seconds()), err
	}
	until := from.Add(time.Second)
	if len(text) <= len(time.DateOnly) {
		until = from.Add(day)
	}
	switch op {
	case Less, AtLeast:
		return gorm.Expr(column+" "+string(op)+" ?", from), nil
	case AtMost:
		return gorm.Expr(column+" < ?", until), nil
	case Greater:
		return gorm.Expr(column+" >= ?", until), nil
	}
	return gorm.Expr("("+column+" >= ? AND "+column+" < ?)", from, until), nil
}
