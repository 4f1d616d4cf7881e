package logs

import (
	"html"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"drover/models"
	ui "drover/views/components"
)

func TestTextKeepsColoursAndMarksMatches(t *testing.T) {
	marks := Marks{regexp.MustCompile("R: n")}
	for text, want := range map[string]string{
		"\x1b[1;31mERR\x1b[0m: no <b>":                        `<span class="ink-red ansi-bold">ER<mark>R</mark></span><mark>: n</mark>o &lt;b&gt;`,
		"\x1b[38;5;46;44ma\x1b[39mb\x1b[mc":                   `<span class="ink-green on-blue">a</span><span class="on-blue">b</span>c`,
		"\x1b[38;2;255;160;0;4ma\x1b[38:2::0:0:200;24mb":      `<span class="ink-yellow ansi-underline">a</span><span class="ink-blue">b</span>`,
		"\x1b]8;;javascript:x\x1b\\link\x1b]8;;\x07\x1b[2K\b": "link",
		"\x1b[?25l\x1b(B10%\r20%\r\x1b[8m!\x1b[38;5m\x1b[3":   "10% 20% !",
		"one\r\ntwo\r": "one\ntwo",
	} {
		if got, err := ui.HTML(t.Context(), marks.Text(text)); err != nil || got != want {
			t.Errorf("%q is drawn as %q, %v", text, got, err)
		}
	}
}

func TestNoTextBecomesMarkup(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 3))
	pieces := []string{"\x1b", "\x1b[", "\x1b]", "m", ";", ":", "38", "48", "5", "2", "31", "999999999999999999999", "-1", `"`, "<", ">", "&", "é", "\x07", "\r", "\u009b"}
	own := regexp.MustCompile(`<span class="[a-z -]+">|</span>|</?mark>`)
	for range 5000 {
		var text string
		for range random.IntN(16) {
			text += pieces[random.IntN(len(pieces))]
		}
		drawn, err := ui.HTML(t.Context(), Marks{regexp.MustCompile(`é.|<`)}.Text(text))
		if rest := own.ReplaceAllString(drawn, ""); err != nil || strings.ContainsAny(rest, "<>\"\x1b\x07\r\u009b") || html.UnescapeString(rest) != plain(text) {
			t.Fatalf("%q is drawn as %q, %v", text, drawn, err)
		}
	}
}

func TestOnlyAnEntryStartsAtAFilesMargin(t *testing.T) {
	line := models.LogLine{Event: models.Event{Level: models.Error, Kind: "node.edited", NodeName: "web", Actor: "ci", Message: "\x1b[31mone\ntwo", Diff: "-a\n+b\n"}}
	want := "0001-01-01T00:00:00.000Z  error    node.edited  web  one\n    two (by ci)\n    -a\n    +b\n"
	if got := File(models.LogWindow{Lines: []models.LogLine{line}}); got != want {
		t.Errorf("it reads %q", got)
	}
}
