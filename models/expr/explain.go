package expr

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"cel.dev/cel-go/cel"
)

var (
	undeclared = regexp.MustCompile(`^undeclared reference to '([^']*)'`)
	quoted     = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`)
	// expecting is the parser's list of every token that could have come next.
	expecting = regexp.MustCompile(` expecting .*`)
)

const noBreakSpace = "\u00a0"

var quotedOrNoBreak = regexp.MustCompile(quoted.String() + "|" + noBreakSpace)

// plainSpaces replaces the no-break spaces outside quotes, which text copied from a page often has.
func plainSpaces(text string) string {
	return quotedOrNoBreak.ReplaceAllStringFunc(text, func(found string) string {
		if found == noBreakSpace {
			return " "
		}
		return found
	})
}

// slips are habits from other languages, which the parser only calls unexpected.
var slips = []struct {
	pattern *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`[“”‘’]`), "use straight quotes"},
	{regexp.MustCompile(`=~`), `for a pattern, write text.matches("pattern")`},
	{regexp.MustCompile(`(^|[^=!<>])=([^=]|$)`), "to compare, write =="},
	{regexp.MustCompile(`(?i)\b(and|or|not)\b`), "write &&, || and ! for and, or and not"},
	{regexp.MustCompile(`(?i)\d ?[kmgt]i?b\b`), "write sizes in bytes, as in 16 * 1024 * 1024 * 1024"},
}

// explain words the first fault of an expression, with its place.
func explain(text string, fault *cel.Error, parameters bool) error {
	message := fault.Message
	if match := undeclared.FindStringSubmatch(message); match != nil {
		message = fmt.Sprintf("%[1]s is not known: write facts.%[1]s for a fact, or %[1]q for text", match[1])
		if parameters {
			message = fmt.Sprintf("%[1]s is not a declared parameter: write facts.%[1]s for a fact, or %[1]q for text", match[1])
		}
		if strings.Contains(text, match[1]+"(") {
			message = "there is no function " + match[1]
		}
	} else if rest, syntax := strings.CutPrefix(message, "Syntax error: "); syntax {
		message = expecting.ReplaceAllString(rest, "")
		if strings.Contains(message, "<EOF>") {
			message = "the expression is not finished"
		}
		code := quoted.ReplaceAllString(text, "")
		for _, slip := range slips {
			if slip.pattern.MatchString(code) {
				message = slip.advice
				break
			}
		}
	}
	switch line, column := fault.Location.Line(), fault.Location.Column()+1; {
	case line < 1:
		return errors.New(message)
	case strings.Contains(text, "\n"):
		return fmt.Errorf("at character %d of its line %d: %s", column, line, message)
	default:
		return fmt.Errorf("at character %d: %s", column, message)
	}
}
