package logs

import (
	"regexp"
	"strconv"
	"strings"
)

// escapes matches what the database's plain_text drops: control sequences, control strings and short escapes.
var escapes = regexp.MustCompile(`\x1b(?:\[[0-?]*[ -/]*[@-~]?|[\]PX^_][^\x07\x1b\n]*\x07?|[ -/]*[0-~]?)`)

// run is a piece of text in one style. Its class is made of this file's own words, never of the text's.
type run struct{ text, class string }

// styled splits printed text into runs. It keeps colours and emphasis, and drops every other escape and control character.
func styled(text string) (runs []run) {
	var p pen
	add := func(text string) {
		if text = strings.Map(printable, text); text != "" {
			runs = append(runs, run{text, p.class()})
		}
	}
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.TrimRight(text, "\r"), "\r\n", "\n")
	}
	done := 0
	if strings.Contains(text, "\x1b") {
		for _, at := range escapes.FindAllStringIndex(text, -1) {
			add(text[done:at[0]])
			if codes, ok := strings.CutPrefix(text[at[0]:at[1]], "\x1b["); ok && strings.HasSuffix(codes, "m") {
				p.set(strings.TrimSuffix(codes, "m"))
			}
			done = at[1]
		}
	}
	add(text[done:])
	return runs
}

func printable(r rune) rune {
	switch {
	case r == '\r':
		// A terminal would write over what came before. A log hides nothing.
		return ' '
	case r == '\t', r == '\n':
		return r
	case r < ' ', r >= 0x7f && r < 0xa0:
		return -1
	}
	return r
}

func join(runs []run) string {
	var b strings.Builder
	for _, r := range runs {
		b.WriteString(r.text)
	}
	return b.String()
}

// pen is the style in force.
type pen struct {
	ink, ground                            string
	bold, dim, italic, underline, inverted bool
}

// hues are in the order of their codes. Black and white are told from the page by weight alone, so that they show on either theme.
var hues = [8]string{"grey", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}

// set applies the codes of a Select Graphic Rendition sequence.
func (p *pen) set(sequence string) {
	if strings.Trim(sequence, "0123456789;:") != "" {
		return
	}
	codes := strings.Split(sequence, ";")
	for len(codes) > 0 {
		parts := strings.Split(codes[0], ":")
		code, _ := strconv.Atoi(parts[0]) // an empty one is 0
		codes = codes[1:]
		switch {
		case code == 38, code == 48, code == 58:
			var hue string
			if len(parts) > 1 {
				hue, _ = extended(parts[1:], true)
			} else {
				hue, codes = extended(codes, false)
			}
			switch code {
			case 38:
				p.ink = hue
			case 48:
				p.ground = hue
			}
		case code >= 30 && code <= 37, code >= 90 && code <= 97:
			p.ink = hues[code%10]
		case code >= 40 && code <= 47, code >= 100 && code <= 107:
			p.ground = hues[code%10]
		default:
			p.emphasise(code)
		}
	}
}

func (p *pen) emphasise(code int) {
	switch code {
	case 0:
		*p = pen{}
	case 1:
		p.bold = true
	case 2:
		p.dim = true
	case 22:
		p.bold, p.dim = false, false
	case 3, 23:
		p.italic = code == 3
	case 4, 24:
		p.underline = code == 4
	case 7, 27:
		p.inverted = code == 7
	case 39:
		p.ink = ""
	case 49:
		p.ground = ""
	}
}

// extended reads one of 256 colours, or one by its red, green and blue, and returns the nearest hue and the codes that follow.
func extended(codes []string, colons bool) (hue string, rest []string) {
	number := func(i int) int {
		n, _ := strconv.Atoi(codes[i])
		return min(n, 255)
	}
	switch {
	case len(codes) >= 2 && codes[0] == "5":
		switch n := number(1); {
		case n < 16:
			hue = hues[n%8]
		case n < 232:
			hue = nearest((n-16)/36*51, (n-16)/6%6*51, (n-16)%6*51)
		default:
			hue = nearest((n-232)*11, (n-232)*11, (n-232)*11)
		}
		return hue, codes[2:]
	case len(codes) >= 5 && codes[0] == "2" && colons:
		// The second names a colour space.
		return nearest(number(2), number(3), number(4)), nil
	case len(codes) >= 4 && codes[0] == "2":
		return nearest(number(1), number(2), number(3)), codes[4:]
	}
	return "", nil
}

func nearest(red, green, blue int) string {
	low, high := min(red, green, blue), max(red, green, blue)
	if high-low < 40 {
		return hues[high/176*7]
	}
	code := 0
	for bit, level := range []int{red, green, blue} {
		if 2*level > low+high {
			code |= 1 << bit
		}
	}
	return hues[code]
}

func (p *pen) class() string {
	if *p == (pen{}) {
		return ""
	}
	var classes []string
	add := func(class string, on bool) {
		if on {
			classes = append(classes, class)
		}
	}
	add("ink-"+p.ink, p.ink != "")
	add("on-"+p.ground, p.ground != "")
	add("ansi-bold", p.bold)
	add("ansi-dim", p.dim)
	add("ansi-italic", p.italic)
	add("ansi-underline", p.underline)
	add("ansi-inverted", p.inverted)
	return strings.Join(classes, " ")
}
