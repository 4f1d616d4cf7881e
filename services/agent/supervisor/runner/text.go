package runner

import (
	"fmt"
	"strings"

	"drover/models/protocol"
	"drover/services/resources"
)

// Clean returns what a plugin printed as valid text without secrets or NULs.
func Clean(mask *resources.Mask, text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(mask.Apply(text), "\uFFFD"), "\x00", "\uFFFD")
}

// Cut returns text in at most limit bytes, marking where it was cut.
func Cut(text string, limit int) string {
	const mark = "…"
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(mark)], "") + mark
}

// Dropped returns the line that stands in for n others, the last of which it is given.
func Dropped(n int64, last protocol.PluginLine) protocol.PluginLine {
	last.Text = fmt.Sprintf("[lines dropped, as they came too fast: %d]", n)
	return last
}
