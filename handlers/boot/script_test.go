package boot

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"drover/models/spec"
	"drover/services/netboot"
)

const testURL = "http://192.0.2.1:8026"

// outline reads a script as iPXE does, and returns each command's name, each operator and each expansion.
func outline(script string) (parts []string) {
	for _, line := range strings.FieldsFunc(strings.ReplaceAll(script, "\\\n", ""), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line, _, _ = strings.Cut(line, "\x00")
		first := true
		for _, word := range strings.Fields(line) {
			operator := word == "||" || word == "&&" || word == ";" || word[0] == '#'
			if first || operator || strings.Contains(word, "${") {
				parts = append(parts, word)
			}
			first = operator
		}
		parts = append(parts, "\n")
	}
	return parts
}

func TestNoTextAddsALineOrACommand(t *testing.T) {
	pieces := []string{"\n", "\r", "\r\n", " ", "\t", "\v", "\x00", "\"", "'", "${", "}", "${net0/ip}", "$", "{", "||", " || ", "&&", " && ", ";", " ; ", "#", "\\", "shell", "a", "web-1", "é", "\xff", "\u2028"}
	random := rand.New(rand.NewPCG(7, 7))
	hostile := func() (text string) {
		for range random.IntN(4) + 1 {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	installer := func(format spec.AnswerFormat, why, hostname, arg, mac string) (string, error) {
		return installerScript(testURL, netboot.Boot{
			Why: why, Kernel: "k", Initrd: "i", Ticket: "T", Hostname: hostname, BootMAC: mac, Installer: spec.Installer{Format: format, Mirror: "http://mirror.test/debian", Args: []string{arg}},
		})
	}
	for name, write := range map[string]func(string) (string, error){
		"a reason": func(s string) (string, error) { return diskScript(testURL, s), nil }, //nolint:unparam // the table's type
		"discovery": func(s string) (string, error) {
			return discoveryScript(testURL, netboot.Boot{Why: s, Kernel: "k", Initrd: "i"}, s, "")
		},
		"an argument": func(s string) (string, error) { return kernelScript(testURL, "echo", "k", "/i", []string{s, "shell"}) },
		"preseed":     func(s string) (string, error) { return installer("preseed", s, s, "a", "") },
		"kickstart":   func(s string) (string, error) { return installer("kickstart", s, s, s, "") },
		"a card":      func(s string) (string, error) { return installer("preseed", s, "a", s, s) },
	} {
		plain, err := write("plain")
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		written := 0
		for range 2000 {
			text := hostile()
			got, err := write(text)
			if err != nil {
				continue
			}
			if written++; !slices.Equal(outline(got), outline(plain)) {
				t.Fatalf("%s: %q made this script:\n%s", name, text, got)
			}
		}
		if written == 0 {
			t.Errorf("%s: every text was refused", name)
		}
	}
}

func TestEveryCommandThatFailsGoesOnToTheDisk(t *testing.T) {
	discovery, err := discoveryScript(testURL, netboot.Boot{Kernel: "k", Initrd: "i"}, "", "")
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{bootstrapScript(testURL), discovery, diskScript(testURL, "")} {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if !strings.ContainsAny(line[:1], "#:") && line != "exit 1" && !strings.HasSuffix(line, "||") && !strings.HasSuffix(line, "|| goto disk") {
				t.Errorf("a failure of %q would end the script", line)
			}
			if strings.Contains(line, " "+testURL) && !strings.Contains(line, "--timeout") {
				t.Errorf("%q could wait for ever", line)
			}
		}
	}
}
