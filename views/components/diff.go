package components

import "strings"

// maxShownLines is how much of a diff or of a template's text a page shows.
const maxShownLines = 2000

type lineKind int

const (
	lineKept lineKind = iota
	lineAdded
	lineRemoved
	lineHeading
)

type diffLine struct {
	kind lineKind
	text string
}

// parseDiff sorts out the lines of a unified diff, and drops its file headers,
// since a page names the file itself. A removed line that begins "-- " looks
// like a header, so only the whole pattern of one counts.
func parseDiff(diff string) []diffLine {
	var parsed []diffLine
	all := lines(diff)
	inHunk := false
	for i := 0; i < len(all); i++ {
		text := all[i]
		if !inHunk && strings.HasPrefix(text, "--- ") && i+1 < len(all) && strings.HasPrefix(all[i+1], "+++ ") {
			i++
			continue
		}
		kind := lineKept
		switch {
		case strings.HasPrefix(text, "@@"):
			kind, inHunk = lineHeading, true
		case strings.HasPrefix(text, `\`):
			kind = lineHeading
		case strings.HasPrefix(text, "+"):
			kind = lineAdded
		case strings.HasPrefix(text, "-"):
			kind = lineRemoved
		}
		// A change of line ends must not look like no change at all.
		parsed = append(parsed, diffLine{kind, strings.ReplaceAll(text, "\r", "␍")})
	}
	return parsed
}
