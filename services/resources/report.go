package resources

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"drover/models/protocol"
)

// MaxDiffInput is the size in bytes of the largest text that is compared line by line.
const MaxDiffInput = 1 << 20

const (
	noFile  = "/dev/null"
	cutMark = "\\ The rest of this diff is left out\n"
)

// report gathers the message and the diff of one change. As in git's diffs,
// whatever is not contents goes on lines of its own before the unified part.
type report struct {
	notes   []string
	headers string
	list    strings.Builder
	body    string
}

func (r *report) note(text string) { r.notes = append(r.notes, text) }

func (r *report) header(format string, args ...any) { r.headers += fmt.Sprintf(format, args...) + "\n" }

// listed is header for one of what may be very many.
func (r *report) listed(format string, args ...any) {
	if r.list.Len() <= protocol.MaxDiff {
		fmt.Fprintf(&r.list, format+"\n", args...)
	}
}

func (r *report) altered(attribute, from, to string) {
	r.note(attribute + " " + from + " → " + to)
	r.header("old %[1]s %[2]s\nnew %[1]s %[3]s", attribute, from, to)
}

// side is one of two contents to be compared. Above MaxDiffInput, text may be left out.
type side struct {
	label  string
	text   string
	size   int64
	unread error
}

func (s side) binary() bool { return !utf8.ValidString(s.text) || strings.Contains(s.text, "\x00") }

func (r *report) contents(before, after side) {
	switch {
	case before.unread != nil:
		r.body = fmt.Sprintf("Contents not compared: %s\n", printable(before.unread.Error()))
	case max(before.size, after.size) > MaxDiffInput:
		r.body = fmt.Sprintf("Contents differ, and are too large to show: %d bytes → %d bytes\n", before.size, after.size)
	case secretText.MatchString(before.text) || secretText.MatchString(after.text):
		r.body = "Contents differ, and are not shown: they hold a private key or a password hash\n"
	case before.binary() || after.binary():
		r.body = fmt.Sprintf("Binary contents differ: %d bytes → %d bytes\n", before.size, after.size)
	default:
		r.body = udiff.Unified(before.label, after.label, before.text, after.text)
	}
}

func (r *report) change(commit func() error) *change {
	return &change{message: strings.Join(r.notes, ", "), diff: bound(r.headers + r.list.String() + r.body), commit: commit}
}

// bound cuts a diff to protocol.MaxDiff, at the end of a line.
func bound(diff string) string {
	if len(diff) <= protocol.MaxDiff {
		return diff
	}
	diff = diff[:protocol.MaxDiff-len(cutMark)]
	return diff[:strings.LastIndexByte(diff, '\n')+1] + cutMark
}

// printable quotes text from the disk that would not stay one line of valid text.
func printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
		return text
	}
	return strconv.Quote(text)
}
