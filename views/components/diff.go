package components

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

// maxShownLines is how much of a diff or of a template's text a page shows.
const maxShownLines = 2000

type lineKind int

const (
	lineKept lineKind = iota
	lineAdded
	lineRemoved
	lineHeading
	lineFile
)

type diffLine struct {
	kind lineKind
	text string
}

var hunkHeading = regexp.MustCompile(`^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@`)

// parseDiff sorts out the lines of a unified diff, and drops its file headers: a
// page names a lone file itself, and several each start with a line "diff NAME". A removed
// line that begins "-- " looks like a header, so the lines of each hunk are counted.
func parseDiff(diff string) []diffLine {
	var parsed []diffLine
	var old, fresh int
	// A change of line ends must not look like no change at all.
	all := lines(strings.ReplaceAll(diff, "\r", "␍"))
	for i := 0; i < len(all); i++ {
		line := diffLine{lineKept, all[i]}
		switch sizes := hunkHeading.FindStringSubmatch(line.text); {
		case sizes != nil:
			line.kind, old, fresh = lineHeading, hunkSize(sizes[1]), hunkSize(sizes[2])
		case old <= 0 && fresh <= 0 && strings.HasPrefix(line.text, "--- ") && i+1 < len(all) && strings.HasPrefix(all[i+1], "+++ "):
			i++
			continue
		case strings.HasPrefix(line.text, "diff "):
			line, old, fresh = diffLine{lineFile, strings.TrimPrefix(line.text, "diff ")}, 0, 0
		case strings.HasPrefix(line.text, `\`):
			line.kind = lineHeading
		case strings.HasPrefix(line.text, "+"):
			line.kind = lineAdded
			fresh--
		case strings.HasPrefix(line.text, "-"):
			line.kind = lineRemoved
			old--
		default:
			old, fresh = old-1, fresh-1
		}
		parsed = append(parsed, line)
	}
	return parsed
}

func hunkSize(digits string) int {
	size, _ := strconv.Atoi(cmp.Or(digits, "1")) // one too large to read gives the largest int
	return size
}
