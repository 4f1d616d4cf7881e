package query

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// maxPatternSteps bounds a pattern once its repeats are written out.
const maxPatternSteps = 1000

// Pattern is the field "pattern": a regular expression that one of the columns must match. Those after the first may be empty, and then do not count.
func Pattern(columns ...string) Field {
	return Field{Name: "pattern", Help: "A regular expression in RE2's syntax; begin it with (?i) for any letter case", whole: true,
		match: func(value string) (clause.Expr, error) {
			tree, err := parsePattern(value)
			if err != nil {
				return clause.Expr{}, err
			}
			pattern := "(?w)" + forPostgres(tree)
			parts := []clause.Expr{gorm.Expr(columns[0]+" ~ ?", pattern)}
			for _, column := range columns[1:] {
				parts = append(parts, gorm.Expr("("+column+" <> '' AND "+column+" ~ ?)", pattern))
			}
			return join(parts, "OR"), nil
		}}
}

// Finders returns expressions that find, in a text, what the filter's words and patterns ask for.
func (f Filter) Finders() (finders []*regexp.Regexp) {
	for _, value := range f.Values {
		var source string
		switch f.Field {
		case "q":
			source = "(?i)" + strings.Join(strings.Fields(regexp.QuoteMeta(value)), "|")
		case "pattern":
			source = "(?m)" + value
		}
		if finder, err := regexp.Compile(source); err == nil && source != "" {
			finder.Longest()
			finders = append(finders, finder)
		}
	}
	for _, inner := range f.All {
		finders = append(finders, inner.Finders()...)
	}
	return finders
}

func parsePattern(text string) (*syntax.Regexp, error) {
	if len(text) > maxPatternLength {
		return nil, fmt.Errorf("a pattern has at most %d characters", maxPatternLength)
	}
	tree, err := syntax.Parse(text, syntax.Perl&^syntax.OneLine)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		return nil, fmt.Errorf("%s in %q", fault.Code, fault.Expr)
	} else if err != nil {
		return nil, err
	}
	tree = tree.Simplify()
	if program, err := syntax.Compile(tree); err != nil || len(program.Inst) > maxPatternSteps {
		return nil, errors.New("it repeats too much: use smaller counts, or + and *")
	}
	return tree, nil
}

// wordEdges spell \b and \B. PostgreSQL's own take letters beyond ASCII for part of a word, and RE2's do not.
const (
	wordEdge   = `(?:(?<=[0-9A-Za-z_])(?![0-9A-Za-z_])|(?<![0-9A-Za-z_])(?=[0-9A-Za-z_]))`
	noWordEdge = `(?:(?<=[0-9A-Za-z_])(?=[0-9A-Za-z_])|(?<![0-9A-Za-z_])(?![0-9A-Za-z_]))`
)

var patternAtoms = map[syntax.Op]string{
	syntax.OpNoMatch: `\Z.`, syntax.OpEmptyMatch: `(?:)`, syntax.OpAnyCharNotNL: `[^\n]`, syntax.OpAnyChar: `.`,
	syntax.OpBeginLine: `^`, syntax.OpEndLine: `$`, syntax.OpBeginText: `\A`, syntax.OpEndText: `\Z`,
	syntax.OpWordBoundary: wordEdge, syntax.OpNoWordBoundary: noWordEdge,
}

// forPostgres spells a simplified pattern in PostgreSQL's dialect, so that the database finds the lines in which Go finds a match.
func forPostgres(tree *syntax.Regexp) string {
	var parts []string
	for _, sub := range tree.Sub {
		parts = append(parts, forPostgres(sub))
	}
	char := func(r rune) string { return fmt.Sprintf(`\U%08x`, r) }
	switch tree.Op {
	case syntax.OpLiteral:
		for _, r := range tree.Rune {
			cases := char(r)
			for other := unicode.SimpleFold(r); tree.Flags&syntax.FoldCase != 0 && other != r; other = unicode.SimpleFold(other) {
				cases += char(other)
			}
			parts = append(parts, "["+cases+"]")
		}
		return strings.Join(parts, "")
	case syntax.OpCharClass:
		if len(tree.Rune) == 0 {
			return patternAtoms[syntax.OpNoMatch]
		}
		for i := 0; i < len(tree.Rune); i += 2 {
			parts = append(parts, char(tree.Rune[i])+"-"+char(tree.Rune[i+1]))
		}
		return "[" + strings.Join(parts, "") + "]"
	case syntax.OpConcat, syntax.OpCapture:
		return strings.Join(parts, "")
	case syntax.OpAlternate:
		return "(?:" + strings.Join(parts, "|") + ")"
	case syntax.OpStar:
		return "(?:" + parts[0] + ")*"
	case syntax.OpPlus:
		return "(?:" + parts[0] + ")+"
	case syntax.OpQuest:
		return "(?:" + parts[0] + ")?"
	default:
		return patternAtoms[tree.Op]
	}
}
