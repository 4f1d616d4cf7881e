package spec

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// maxQuoted is how many characters of a person's text a message repeats.
const maxQuoted = 80

// Quote returns text in quotes for a message, cut short if it is long.
func Quote(text string) string { return strconv.Quote(clip(text)) }

// ShellQuote returns text as one word of a POSIX shell.
func ShellQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

func clip(text string) string {
	if len(text) <= maxQuoted {
		return text
	}
	if short := fmt.Sprintf("%.*s", maxQuoted, text); short != text {
		return short + "…"
	}
	return text
}

func fold(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

// Nearest returns the choice that word is most likely a slip for, if any is close.
func Nearest(word string, choices []string) (string, bool) {
	word = fold(word)
	length := utf8.RuneCountInString(word)
	if length == 0 || length > MaxName {
		return "", false
	}
	best, bestDistance := "", -1
	for _, choice := range choices {
		folded := fold(choice)
		if len(folded) > MaxName {
			continue
		}
		distance := levenshtein.ComputeDistance(word, folded)
		// Two swapped letters count as two edits. "Path" for "DestinationPath" is a slip too.
		near := distance <= max(2, length/3) && distance < max(length, len(folded)) ||
			min(length, len(folded)) >= 4 && (strings.Contains(folded, word) || strings.Contains(word, folded))
		if near && (bestDistance < 0 || distance < bestDistance) {
			best, bestDistance = choice, distance
		}
	}
	return best, bestDistance >= 0
}

// Choose returns the choice that word spells, whatever its letter case and stray
// spaces. The error names the nearest choice, or all of them.
func Choose(word string, choices []string) (string, error) {
	trimmed := strings.TrimSpace(word)
	for _, choice := range choices {
		if strings.EqualFold(trimmed, choice) {
			return choice, nil
		}
	}
	return "", fmt.Errorf("%s is not allowed: %s", Quote(trimmed), Suggest(word, choices))
}

// Suggest words the help for a word that is not among the choices: the nearest
// one, or else a list of them.
func Suggest(word string, choices []string) string {
	if nearest, found := Nearest(word, choices); found {
		return fmt.Sprintf("did you mean %s?", Quote(nearest))
	}
	return Offer(choices)
}

// Offer lists choices for a message, as in "use a, b or c".
func Offer(choices []string) string {
	const maxListed = 20
	switch last := len(choices) - 1; {
	case last < 0:
		return "there are none"
	case last == 0:
		return "use " + choices[0]
	case last >= maxListed:
		return fmt.Sprintf("use %s or one of %d more", strings.Join(choices[:maxListed], ", "), len(choices)-maxListed)
	default:
		return fmt.Sprintf("use %s or %s", strings.Join(choices[:last], ", "), choices[last])
	}
}

// ParseBool reads true, yes, on and 1, and their opposites, in any letter case.
func ParseBool(text string) (bool, error) {
	switch fold(text) {
	case "true", "yes", "on", "1":
		return true, nil
	case "false", "no", "off", "0":
		return false, nil
	}
	return false, fmt.Errorf("%s is not true or false", Quote(text))
}

// SplitList returns the entries of a list typed with commas, semicolons or line
// breaks between them, without stray spaces and blanks.
func SplitList(text string) []string {
	var entries []string
	for entry := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(",;\r\n", r) }) {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}

// quotePairs are the plain quotes, and those that word processors put in their place.
var quotePairs = [][2]string{{`"`, `"`}, {"'", "'"}, {"“", "”"}, {"‘", "’"}}

// Unquote returns a pasted value without stray spaces, and without one pair of quotes around the whole of it.
func Unquote(text string) string {
	text = strings.TrimSpace(text)
	for _, pair := range quotePairs {
		rest, opens := strings.CutPrefix(text, pair[0])
		if inner, after, closes := strings.Cut(rest, pair[1]); opens && closes && after == "" {
			return inner
		}
	}
	return text
}

// SecretText returns the secret that a file or a pipe holds, without a byte order mark. One line loses the
// line break and blank lines that editors and echo add; several lines, such as a key, stay as they are.
func SecretText(text string) string {
	text = strings.TrimPrefix(text, "\ufeff")
	if line, rest, _ := strings.Cut(text, "\n"); strings.TrimSpace(rest) == "" {
		return strings.TrimRight(line, "\r")
	}
	return text
}
