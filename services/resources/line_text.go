package resources

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

const byteOrderMark = "\uFEFF"

// row is one line of a file. Only the last may have no end.
type row struct{ text, end string }

// rows is a text file that can be changed in places and stay as it was in all others.
type rows struct {
	mark string
	list []row
	// end is how new lines end: as the first line does.
	end string
}

func splitRows(text string) *rows {
	f := &rows{end: "\n"}
	if rest, marked := strings.CutPrefix(text, byteOrderMark); marked {
		f.mark, text = byteOrderMark, rest
	}
	for line := range strings.Lines(text) {
		bare := strings.TrimSuffix(line, "\n")
		if bare != line {
			bare = strings.TrimSuffix(bare, "\r")
		}
		f.list = append(f.list, row{bare, line[len(bare):]})
	}
	if len(f.list) > 0 && f.list[0].end != "" {
		f.end = f.list[0].end
	}
	return f
}

func (f *rows) String() string {
	var out strings.Builder
	out.WriteString(f.mark)
	for _, r := range f.list {
		out.WriteString(r.text)
		out.WriteString(r.end)
	}
	return out.String()
}

// replace puts texts in the place of the rows from one index up to another. They end as the first of those did.
func (f *rows) replace(from, to int, texts ...string) {
	end := f.end
	if from < to && f.list[from].end != "" {
		end = f.list[from].end
	}
	if last := from - 1; last >= 0 && f.list[last].end == "" {
		f.list[last].end = end
	}
	fresh := make([]row, len(texts))
	for i, text := range texts {
		fresh[i] = row{text, end}
	}
	f.list = slices.Replace(f.list, from, to, fresh...)
}

// settle makes text the only one of the chosen rows, in the place of the first, or removes them all if it is
// empty. It reports whether there were any. A row that differs only by spaces at its end is left as it is.
func (f *rows) settle(text string, chosen func(i int) bool) bool {
	first := -1
	var kept []row
	for i, r := range f.list {
		picked := chosen(i)
		if picked && first < 0 {
			if first = len(kept); text != "" {
				picked = false
			}
		}
		if !picked {
			kept = append(kept, r)
		}
	}
	if f.list = kept; first >= 0 && text != "" && !sameLine(kept[first].text, text) {
		f.replace(first, first+1, text)
	}
	return first >= 0
}

func sameLine(a, b string) bool {
	return strings.TrimRight(a, " \t\r") == strings.TrimRight(b, " \t\r")
}

// markerLine finds the marker of a block, whatever starts a comment.
var markerLine = regexp.MustCompile(`^\s*\S+\s+(BEGIN|END) Drover: (\S.*?)\s*$`)

func parseMarker(text string) (name string, begins bool) {
	if strings.Contains(text, " Drover: ") {
		if parts := markerLine.FindStringSubmatch(text); parts != nil {
			return parts[2], parts[1] == "BEGIN"
		}
	}
	return "", false
}

// span is the rows of a block, from its first marker up to the row after its last.
type span struct {
	name     string
	from, to int
}

// blocks fails rather than guess where a block ends, which could cost the rest of the file.
func (f *rows) blocks() ([]span, error) {
	var found []span
	began, open := map[string]int{}, ""
	for i, r := range f.list {
		name, begins := parseMarker(r.text)
		switch {
		case name == "":
		case open != "" && (begins || name != open):
			return nil, fmt.Errorf("the block %q that begins on line %d has no END before the marker on line %d", open, began[open], i+1)
		case begins && began[name] > 0:
			return nil, fmt.Errorf("the block %q begins twice, on lines %d and %d", name, began[name], i+1)
		case begins:
			began[name], open = i+1, name
		case open == "":
			return nil, fmt.Errorf("the block %q ends on line %d without a BEGIN", name, i+1)
		default:
			found, open = append(found, span{name, began[name] - 1, i + 1}), ""
		}
	}
	if open != "" {
		return nil, fmt.Errorf("the block %q that begins on line %d has no END", open, began[open])
	}
	return found, nil
}

// around returns the block that holds a row, or else that row alone.
func around(blocks []span, row int) span {
	at, _ := slices.BinarySearchFunc(blocks, row+1, func(b span, to int) int { return b.to - to })
	if at < len(blocks) && blocks[at].from <= row {
		return blocks[at]
	}
	return span{from: row, to: row + 1}
}
