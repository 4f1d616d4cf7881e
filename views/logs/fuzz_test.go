package logs

import (
	"regexp"
	"strings"
	"testing"
	"unicode"
)

// No control character is shown, no class comes from the text, and a reset ends every style.
func FuzzANSI(f *testing.F) {
	for _, text := range []string{"\x1b[1;31mred\x1b[0m\r\n", "\x1b[38;5;200;48:2::1:2:3ma", "\x1b]0;title\x07\x1b(B\x9b", "\x1b[38;2;1m\x1b[38:5:999m"} {
		f.Add(text)
	}
	hue := "(" + strings.Join(hues[:], "|") + ")"
	classes := regexp.MustCompile(`^((ink-` + hue + `|on-` + hue + `|ansi-(bold|dim|italic|underline|inverted)) ?)*$`)
	f.Fuzz(func(t *testing.T, text string) {
		runs := styled(text + "\x1b[0mend")
		for _, r := range runs {
			if !classes.MatchString(r.class) || strings.ContainsFunc(r.text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' }) {
				t.Fatalf("a run is %q", r)
			}
		}
		if last := runs[len(runs)-1]; last != (run{text: "end"}) {
			t.Fatalf("after a reset comes %q", last)
		}
	})
}
