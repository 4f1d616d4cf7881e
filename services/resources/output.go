package resources

import (
	"bytes"
	"fmt"
	"strings"

	"drover/models/protocol"
)

// MaxLine is how many bytes of one line of a program's output are kept.
const MaxLine = 4 << 10

// lineWriter hands on what is written to it in lines of valid text. A carriage
// return ends a line too, because that is how progress bars are drawn.
type lineWriter struct {
	line    func(string)
	partial []byte
	cut     bool
	// afterCR says that a carriage return has just ended a line, so that a line feed adds none.
	afterCR bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		end := bytes.IndexAny(rest, "\r\n")
		if end < 0 {
			w.add(rest)
			break
		}
		w.add(rest[:end])
		ends := len(w.partial) > 0 || rest[end] == '\n' && !w.afterCR
		if ends {
			w.emit()
		}
		w.afterCR, rest = ends && rest[end] == '\r', rest[end+1:]
	}
	return len(p), nil
}

func (w *lineWriter) add(text []byte) {
	room := MaxLine - len(w.partial)
	w.partial, w.cut = append(w.partial, text[:min(room, len(text))]...), w.cut || len(text) > room
}

func (w *lineWriter) emit() {
	line := strings.ToValidUTF8(strings.ReplaceAll(string(w.partial), "\x00", "\uFFFD"), "\uFFFD")
	if w.cut {
		line += "…"
	}
	w.partial, w.cut = w.partial[:0], false
	w.line(line)
}

func (w *lineWriter) flush() {
	if len(w.partial) > 0 {
		w.emit()
	}
}

// transcript keeps the end of a resource's output, where the reason for a failure is.
type transcript struct {
	lines         []string
	size, dropped int
}

func (t *transcript) add(line string) {
	const noteRoom = 64
	t.lines, t.size = append(t.lines, line), t.size+len(line)+1
	for t.size > protocol.MaxOutput-noteRoom {
		t.lines, t.size, t.dropped = t.lines[1:], t.size-len(t.lines[0])-1, t.dropped+1
	}
}

func (t *transcript) String() string {
	text := strings.Join(t.lines, "\n") + "\n"
	if t.dropped > 0 {
		return fmt.Sprintf("[%d earlier lines are left out]\n%s", t.dropped, text)
	}
	return text
}

// show adds a line to the output of the resource at hand, unless that is sensitive.
func (r *run) show(line string) {
	if r.hidden(r.at) {
		return
	}
	line = r.host.Mask.Apply(line)
	if r.outputs[r.at] == nil {
		r.outputs[r.at] = &transcript{}
	}
	r.outputs[r.at].add(line)
	if r.host.Sink != nil {
		r.host.Sink(r.host.Mask.Apply(r.results[r.at].Name), line)
	}
}
