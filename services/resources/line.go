package resources

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"drover/models/spec"
)

var lineType = Type{
	Name:    "Line",
	Summary: "A line or a marked block in a file that others edit too.",
	Properties: []Property{
		{Name: "DestinationPath", Kind: KindPath, Required: true,
			Help: "The file. If it is missing, it is made with mode 0644."},
		{Name: "Ensure", Kind: KindChoice, Default: "Present", Choices: []string{"Present", "Absent"},
			Help: "Absent removes the block, or every line that is Line or fits Match."},
		{Name: "Line", Kind: KindText, valid: checkOneLine,
			Help: "The line, with its indentation."},
		{Name: "Match", Kind: KindText, valid: checkPattern,
			Help: "A pattern for the lines that Line replaces. It takes the place of the first, and the others go."},
		{Name: "Block", Kind: KindText, valid: checkBlock,
			Help: "In place of Line: the text between two marker lines."},
		{Name: "Marker", Kind: KindLine,
			Help: "The name of the block, which its marker lines give."},
		{Name: "Comment", Kind: KindLine, Default: "#", valid: checkComment,
			Help: "What starts a marker line."},
		{Name: "After", Kind: KindText, valid: checkPattern,
			Help: "A pattern. What is new goes after the last line that fits, or else at the end."},
		{Name: "Before", Kind: KindText, valid: checkPattern,
			Help: "A pattern. What is new goes before the first line that fits, or else at the end. `^` is the top."},
		validateProperty,
		backupProperty,
	},
	check: checkLine,
	build: buildLine,
}

// oneLine drops the line break with which YAML's | and > end a text.
func oneLine(text string) string { return strings.TrimRight(text, "\r\n") }

func checkOneLine(text string) error {
	if strings.ContainsAny(oneLine(text), "\r\n") {
		return errors.New("has a line break: use Block for several lines")
	}
	return checkBlock(text)
}

func checkBlock(text string) error {
	if strings.Contains(text, "\x00") {
		return errors.New("has a NUL character")
	}
	for i, line := range blockLines(text) {
		if name, _ := parseMarker(line); name != "" {
			return fmt.Errorf("its line %d is a marker, which Drover writes itself", i+1)
		}
	}
	return nil
}

func blockLines(text string) (lines []string) {
	for line := range strings.Lines(strings.TrimPrefix(text, byteOrderMark)) {
		lines = append(lines, oneLine(line))
	}
	return lines
}

func checkPattern(text string) error {
	_, err := regexp.Compile(oneLine(text))
	return err
}

func checkComment(text string) error {
	if len(strings.Fields(text)) != 1 {
		return errors.New("is one word, such as # or //")
	}
	return nil
}

func checkLine(p properties, errs *spec.Errors) {
	// An empty pattern would fit every line, so it counts as none.
	given := func(name string) bool {
		return slices.Contains(p.unknown, name) || strings.TrimSpace(p.text[name]) != ""
	}
	present := p.text["Ensure"] == "Present"
	switch {
	case given("Marker") && (given("Line") || given("Match")):
		errs.Add(propertyPath("Marker"), "is for a Block, and cannot stand beside Line or Match")
	case given("Marker") && present && !p.given("Block"):
		errs.Add(propertyPath("Block"), "is required with a Marker")
	case given("Marker"):
	case given("Block"):
		errs.Add(propertyPath("Marker"), "is required for a Block: give the block a name")
	case !given("Line") && (present || !given("Match")):
		errs.Add(propertyPath("Line"), "is required, unless there is a Block")
	}
	if given("After") && given("Before") {
		errs.Add(propertyPath("Before"), "cannot stand beside After: give one of them")
	}
}

func buildLine(p properties) planner {
	pattern := func(name string) *regexp.Regexp {
		if strings.TrimSpace(p.text[name]) == "" {
			return nil
		}
		return regexp.MustCompile(oneLine(p.text[name]))
	}
	l := &filePart{
		path: p.text["DestinationPath"], absent: p.text["Ensure"] == "Absent", marker: p.text["Marker"],
		match: pattern("Match"), after: pattern("After"), before: pattern("Before"), safeguards: safeguardsOf(p),
	}
	if l.marker == "" {
		l.lines = []string{strings.TrimPrefix(oneLine(p.text["Line"]), byteOrderMark)}
		return l
	}
	mark := func(word string) []string { return []string{p.text["Comment"] + " " + word + " Drover: " + l.marker} }
	l.lines = slices.Concat(mark("BEGIN"), blockLines(p.text["Block"]), mark("END"))
	return l
}

// filePart is one line of a file or, if it has a marker, a block.
type filePart struct {
	path, marker string
	absent       bool
	// lines holds the line, or the block with its markers.
	lines                []string
	match, after, before *regexp.Regexp
	safeguards
}

func (l *filePart) Name() string {
	switch {
	case l.marker != "":
		return "block " + l.marker + " of " + l.path
	case l.match != nil:
		return "line " + printable(l.match.String()) + " of " + l.path
	}
	// The line's own text may be sensitive.
	return "line of " + l.path
}

func (l *filePart) Claims() []Claim {
	switch {
	case l.marker != "":
		return []Claim{shares(l.path, "the block "+l.marker)}
	case l.match != nil:
		return []Claim{shares(l.path, "the lines that fit "+printable(l.match.String()))}
	}
	return []Claim{shares(l.path, fmt.Sprintf("the line %q", l.lines[0]))}
}

func (l *filePart) plan(r *run) (*change, error) {
	if c := l.interrupted(r, l.path); c != nil {
		return c, nil
	}
	e, err := startEdit(r, l.path)
	if l.absent && nothingThere(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	after, err := l.edited(e.before)
	if err != nil {
		return nil, fmt.Errorf("%s: %w: mend it by hand", l.path, err)
	} else if after == e.before {
		return nil, nil
	}
	var out report
	out.note("contents")
	e.diff(&out, after)
	return l.judged(r, out.change(func() error { return e.save(r, l.safeguards, after, keepMeta) })), nil
}

// edited returns text as it should be.
func (l *filePart) edited(text string) (string, error) {
	f := splitRows(text)
	blocks, err := f.blocks()
	if err != nil {
		return "", err
	}
	settle := l.settleLine
	if l.marker != "" {
		settle = l.settleBlock
	}
	if !settle(f, blocks) && !l.absent {
		at := l.place(f, blocks)
		f.replace(at, at, l.lines...)
	}
	return f.String(), nil
}

// settleLine leaves what is in a block to that block's own resource.
func (l *filePart) settleLine(f *rows, blocks []span) (found bool) {
	line, wanted := l.lines[0], l.lines[0]
	if l.absent {
		wanted = ""
	}
	return f.settle(wanted, func(i int) bool {
		text := f.list[i].text
		same := strings.TrimSpace(line) != "" && sameLine(text, line)
		if l.match == nil && !l.absent {
			// Without a pattern nothing is removed: a line such as "}" may rightly stand many times.
			same = same && !found
		}
		picked := (same || l.match != nil && l.match.MatchString(text)) && around(blocks, i).name == ""
		found = found || picked
		return picked
	})
}

func (l *filePart) settleBlock(f *rows, blocks []span) (found bool) {
	at := slices.IndexFunc(blocks, func(b span) bool { return b.name == l.marker })
	if at < 0 {
		return false
	}
	b := blocks[at]
	if l.absent {
		f.replace(b.from, b.to)
	} else if !slices.EqualFunc(f.list[b.from:b.to], l.lines, func(r row, line string) bool { return sameLine(r.text, line) }) {
		f.replace(b.from, b.to, l.lines...)
	}
	return true
}

// place returns the index at which new lines go, which is never inside a block.
func (l *filePart) place(f *rows, blocks []span) int {
	at := len(f.list)
	for i, r := range f.list {
		if l.before != nil && l.before.MatchString(r.text) {
			return around(blocks, i).from
		}
		if l.after != nil && l.after.MatchString(r.text) {
			at = around(blocks, i).to
		}
	}
	return at
}
