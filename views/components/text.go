package components

import (
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// Number writes n with its thousands set apart.
func Number[N ~int | ~int64](n N) string { return humanize.Comma(int64(n)) }

// Count writes n with a noun, as in "1 node" and "1,200 nodes".
func Count[N ~int | ~int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

// Link returns path with a query made of names and values in turn. Empty values are left out.
func Link(path string, pairs ...string) string { return With(&url.URL{Path: path}, pairs...) }

// With returns the address at with some query values replaced, or removed where
// the new one is empty. A list that is sorted or filtered anew starts at its first page.
func With(at *url.URL, pairs ...string) string {
	query := at.Query()
	query.Del("marker")
	for i := 0; i+1 < len(pairs); i += 2 {
		query.Del(pairs[i])
		if pairs[i+1] != "" {
			query.Set(pairs[i], pairs[i+1])
		}
	}
	return (&url.URL{Path: at.Path, RawQuery: query.Encode()}).String()
}

func lines(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }

// Sentence makes a sentence of a message that was written as a Go error is.
func Sentence(message string) string {
	first, size := utf8.DecodeRuneInString(message)
	if size == 0 {
		return ""
	}
	if !strings.HasSuffix(message, ".") && !strings.HasSuffix(message, "?") {
		message += "."
	}
	// A message may begin with a name, such as node.ip or web-1, whose spelling matters.
	if word, _, _ := strings.Cut(message, " "); strings.ContainsFunc(strings.TrimSuffix(word, ","), func(r rune) bool { return !unicode.IsLetter(r) }) {
		return message
	}
	return string(unicode.ToUpper(first)) + message[size:]
}
