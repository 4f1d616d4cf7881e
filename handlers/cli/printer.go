package cli

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"drover/models/spec"
)

// format is the value of --output.
type format string

const (
	asTable format = "table"
	asJSON  format = "json"
	asYAML  format = "yaml"
)

func (f *format) declare(cmd *cobra.Command) {
	*f = asTable
	cmd.Flags().VarP(f, "output", "o", "the output `format`: table, json or yaml")
}

func (f *format) String() string { return string(*f) }
func (*format) Type() string     { return "format" }

func (f *format) Set(text string) error {
	chosen, err := spec.Choose(text, []string{string(asTable), string(asJSON), string(asYAML)})
	*f = format(chosen)
	return err
}

// print writes value for a program, or what draw makes of it for a person.
func (f format) print(out io.Writer, value any, draw func(*screen)) (err error) {
	var text []byte
	switch f {
	case asJSON:
		text, err = terminalJSON(value, "  ")
	case asYAML:
		text, err = spec.YAML(value)
	default:
		var s screen
		draw(&s)
		text = s.text.Bytes()
	}
	if err == nil {
		_, err = out.Write(text)
	}
	return err
}

// acts reports whether a terminal would obey r, not show it.
func acts(r rune) bool {
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

// inert spells out what a terminal would obey, so that a stray carriage return can also be seen.
func inert(text string) string {
	var b strings.Builder
	for _, r := range text {
		if acts(r) {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// terminalJSON also escapes the control characters that JSON lets through. An empty indent gives one line.
func terminalJSON(value any, indent string) ([]byte, error) {
	var plain, safe bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	for _, r := range plain.String() {
		if r > '~' && acts(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.Bytes(), err
}

// screen is output for a person. Whatever goes through its methods stays text.
type screen struct{ text bytes.Buffer }

// line adds exactly one line.
func (s *screen) line(format string, args ...any) {
	s.text.WriteString(inert(fmt.Sprintf(format, args...)) + "\n")
}

// block adds a text of several lines, such as a diff, each after a prefix. Tabs stay.
func (s *screen) block(prefix, text string) {
	for line := range strings.Lines(text) {
		parts := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		for i, part := range parts {
			parts[i] = inert(part)
		}
		s.text.WriteString(prefix + strings.Join(parts, "\t") + "\n")
	}
}

// grid aligns rows. An empty cell is a dash, so that awk can count columns.
func (s *screen) grid(rows ...[]string) {
	w := tabwriter.NewWriter(&s.text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = cmp.Or(inert(cell), "-")
		}
		fmt.Fprintln(w, strings.Join(cells, "\t"))
	}
	_ = w.Flush() // a buffer takes everything
}

// table says how a T is drawn as a row.
type table[T any] struct {
	// headings has commas between them.
	headings string
	row      func(T) []string
}

func (t table[T]) draw(s *screen, items []T) {
	rows := [][]string{strings.Split(t.headings, ",")}
	for _, item := range items {
		rows = append(rows, t.row(item))
	}
	s.grid(rows...)
}

// section draws the table after a blank line, unless it is empty.
func (t table[T]) section(s *screen, items []T) {
	if len(items) > 0 {
		s.line("")
		t.draw(s, items)
	}
}

func shortID(id uuid.UUID) string { return id.String()[:8] }

func commas(words []string) string { return strings.Join(words, ",") }

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func clock(t time.Time) string { return t.Local().Format(time.DateTime) }

func clockOr(t *time.Time, never string) string {
	if t == nil {
		return never
	}
	return clock(*t)
}

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
