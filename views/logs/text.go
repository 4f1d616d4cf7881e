package logs

import (
	"context"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
)

// maxMarks bounds how many matches of one filter are marked in one text.
const maxMarks = 100

// Marks find what a reader's filters ask for.
type Marks []*regexp.Regexp

// of returns which bytes of a text are part of a match, or nil if none is.
func (m Marks) of(text string) (marked []bool) {
	for _, finder := range m {
		for _, at := range finder.FindAllStringIndex(text, maxMarks) {
			for i := at[0]; i < at[1]; i++ {
				if marked == nil {
					marked = make([]bool, len(text))
				}
				marked[i] = true
			}
		}
	}
	return marked
}

func (m Marks) in(text string) bool { return len(m) > 0 && m.of(plain(text)) != nil }

// Text draws text in its colours, with the matches marked.
func (m Marks) Text(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error {
		runs := styled(text)
		marked := m.of(join(runs))
		var b strings.Builder
		for _, r := range runs {
			if r.class != "" {
				b.WriteString(`<span class="` + r.class + `">`)
			}
			if marked == nil {
				b.WriteString(html.EscapeString(r.text))
			} else {
				writeMarked(&b, r.text, marked)
				marked = marked[len(r.text):]
			}
			if r.class != "" {
				b.WriteString("</span>")
			}
		}
		_, err := io.WriteString(w, b.String())
		return err
	})
}

func writeMarked(b *strings.Builder, text string, marked []bool) {
	for start, end := 0, 0; start < len(text); start = end {
		for end < len(text) && marked[end] == marked[start] {
			end++
		}
		piece := html.EscapeString(text[start:end])
		if marked[start] {
			piece = "<mark>" + piece + "</mark>"
		}
		b.WriteString(piece)
	}
}

func plain(text string) string { return join(styled(text)) }

// File spells a window for a download. Only the first line of an entry starts at the margin, so that no text can pass for another entry.
func File(w models.LogWindow) string {
	var b strings.Builder
	if w.Lost {
		b.WriteString("[some lines were dropped while this file was written]\n")
	}
	for _, l := range w.Lines {
		var fields []string
		for _, field := range []string{l.Kind, l.NodeName, l.Origin} {
			if field != "" {
				fields = append(fields, field)
			}
		}
		if t := l.Move; t.Action != "" {
			fields = append(fields, t.Move(), string(t.Action), fmt.Sprintf("%d. %s", t.StepNumber, t.Step))
		}
		text := strings.Join(append(fields, l.Message), "  ")
		if l.Actor != "" && l.ActorKind != models.ActorNode {
			text += " (by " + l.Actor + ")"
		}
		if text = plain(text); l.Diff != "" {
			text += "\n" + strings.TrimRight(plain(l.Diff), "\n")
		}
		fmt.Fprintf(&b, "%s  %-7s  %s\n", l.Time.UTC().Format("2006-01-02T15:04:05.000Z"), l.Level, strings.ReplaceAll(text, "\n", "\n    "))
	}
	return b.String()
}
