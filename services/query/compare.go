package query

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models/spec"
	"drover/services/database"
)

// Operator is what a Comparison asks of a value.
type Operator string

// The operators.
const (
	// Equal to null also holds where the key is missing.
	Equal Operator = "="
	// These compare like with like: numbers, text in byte order, or false and true.
	Less    Operator = "<"
	AtMost  Operator = "<="
	Greater Operator = ">"
	AtLeast Operator = ">="
	// Contains finds literal text, and Matches a regular expression, in any letter case.
	Contains Operator = "contains"
	Matches  Operator = "matches"
	// Exists takes no operands.
	Exists Operator = "exists"
	// HasItem holds for a list with one mapping in which each key of the operand is Equal to its value.
	HasItem Operator = "has item"
)

// Comparison holds when the value at Key, or any element if that is a list,
// passes Operator with any of the Operands. Negated turns the whole of that round.
type Comparison struct {
	Key      string
	Operator Operator
	Operands []spec.Value
	Negated  bool
}

const maxPatternLength = 512

// The SQL for the jsonb value v as text, and as a number or null.
const (
	asText   = `(v #>> '{}')`
	asNumber = `(CASE WHEN jsonb_typeof(v) = 'number' THEN v::numeric END)`
)

func (s Schema) comparison(c Comparison) (clause.Expr, error) {
	at, err := s.locate(c.Key)
	if err != nil {
		return clause.Expr{}, err
	}
	holds, err := at.site().passes(c.Operator, c.Operands)
	if c.Negated {
		holds = gorm.Expr("(NOT ?)", holds)
	}
	return holds, err
}

// some is the condition that one of the site's values, as v, passes a test. It is never null.
func (s site) some(test string, vars ...any) clause.Expr {
	return gorm.Expr("EXISTS (SELECT FROM ? v WHERE ?)", s.elements(), gorm.Expr(test, vars...))
}

func (s site) passes(op Operator, operands []spec.Value) (holds clause.Expr, err error) {
	if len(operands) > maxValues {
		return holds, fmt.Errorf("a filter takes at most %d values", maxValues)
	}
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = operand.Text()
	}
	parts := make([]clause.Expr, len(operands))
	switch op {
	case Equal:
		return s.equals(operands...), nil
	case Exists:
		return s.exists(), nil
	case Contains:
		return s.some("jsonb_typeof(v) = 'string' AND EXISTS (SELECT FROM unnest( ?::text[]) part WHERE strpos(lower"+asText+", lower(part)) > 0)", database.Array(texts)), nil
	case Matches:
		for i := 0; i < len(texts) && err == nil; i++ {
			texts[i], err = pattern(texts[i])
		}
		return s.some("jsonb_typeof(v) = 'string' AND "+asText+" ~* ANY ( ?::text[])", database.Array(texts)), err
	case Less, AtMost, Greater, AtLeast:
		for i, operand := range operands {
			parts[i] = s.ordered(op, operand)
		}
	case HasItem:
		for i := 0; i < len(operands) && err == nil; i++ {
			parts[i], err = s.hasItem(operands[i].Fields())
		}
	default:
		err = fmt.Errorf("there is no operator %q", op)
	}
	return join(parts, "OR"), err
}

func (s site) equals(operands ...spec.Value) clause.Expr {
	equal := s.some("v IN (SELECT jsonb_array_elements( ?::text::jsonb))", spec.ListValue(operands...).Text())
	if slices.ContainsFunc(operands, spec.Value.IsZero) {
		return gorm.Expr("(NOT ? OR ?)", s.exists(), equal)
	}
	return equal
}

func (s site) ordered(op Operator, operand spec.Value) clause.Expr {
	switch operand.Kind() {
	case spec.Number:
		return s.some(asNumber+" "+string(op)+" ?::text::numeric", operand.Text())
	case spec.String:
		return s.some("jsonb_typeof(v) = 'string' AND "+asText+` COLLATE "C" `+string(op)+" ?::text", operand.Text())
	case spec.Boolean:
		return s.some("jsonb_typeof(v) = 'boolean' AND v "+string(op)+" ?::text::jsonb", operand.Text())
	}
	return gorm.Expr("false")
}

func (s site) hasItem(wanted spec.Values) (clause.Expr, error) {
	if len(wanted) > maxFilters {
		return clause.Expr{}, fmt.Errorf("an element is matched by at most %d keys", maxFilters)
	}
	var tests []clause.Expr
	for _, key := range wanted.Names() {
		names, err := splitKey(key)
		if err != nil {
			return clause.Expr{}, err
		}
		tests = append(tests, site{"item", names}.equals(wanted[key]))
	}
	return gorm.Expr(`EXISTS (SELECT FROM ? list, jsonb_array_elements(CASE WHEN jsonb_typeof(list) = 'array' THEN list END) item
		WHERE jsonb_typeof(item) = 'object' AND ?)`, s.call("jsonb_path_query", ""), join(tests, "AND")), nil
}

var (
	escape = regexp.MustCompile(`\\.`)
	// PostgreSQL spells these differently: its \b is a backspace.
	respell = strings.NewReplacer(`\b`, `\y`, `\B`, `\Y`, `\z`, `\Z`)
)

// pattern returns a regular expression as PostgreSQL spells it. It must be in Go's syntax too,
// which leaves out what can take without bound: back-references, look-arounds and piled-up repeats.
func pattern(text string) (string, error) {
	if len(text) > maxPatternLength {
		return "", fmt.Errorf("a pattern has at most %d bytes", maxPatternLength)
	}
	_, err := syntax.Parse(text, syntax.Perl)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return "", fmt.Errorf("the pattern %s cannot be used: %s at %s", spec.Quote(text), fault.Code, spec.Quote(fault.Expr))
	}
	return escape.ReplaceAllStringFunc(text, respell.Replace), err
}
