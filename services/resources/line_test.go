package resources

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"drover/models/protocol"
	"drover/services/resources/disk"
)

// one runs a single state of a type, and wants its result and message to start with want.
func (m machine) one(mode protocol.RunMode, kind, properties, want string) protocol.ResourceResult {
	m.Helper()
	t := m.TB.(*testing.T)
	return scratch{T: t, Host: m.Host}.expect(mode, yamlState(t, kind, properties), want)
}

// settles is converge for one state of any type.
func (m machine) settles(kind, properties string) protocol.ResourceResult {
	m.Helper()
	quietly := func(mode protocol.RunMode, want string) {
		m.Helper()
		before := m.snapshot()
		if m.one(mode, kind, properties, want); m.snapshot() != before {
			m.Fatalf("a run that was %s wrote", want)
		}
	}
	quietly(protocol.Monitor, "drifted")
	result := m.one(protocol.Apply, kind, properties, "repaired")
	if all := m.snapshot(); strings.Contains(all, "/.drover-") {
		m.Fatalf("a temporary file was left:\n%s", all)
	}
	quietly(protocol.Apply, "unchanged")
	return result
}

// refuses wants an apply to fail for a reason, and change nothing.
func (m machine) refuses(kind, properties, reason string) {
	m.Helper()
	before := m.outline()
	contains(m, m.one(protocol.Apply, kind, properties, "failed").Message, reason)
	if after := m.outline(); after != before {
		m.Fatalf("a refusal wrote:\n%s\n%s", before, after)
	}
}

const beginMark, endMark = "# BEGIN Drover: m", "# END Drover: m"

func TestLineEdits(t *testing.T) {
	for _, c := range []struct{ before, properties, after string }{
		{"a\n", `Line: "b\n"`, "a\nb\n"},
		{"a", "Line: b", "a\nb\n"},
		{"a\r\nc", "Line: '  b'", "a\r\nc\r\n  b\r\n"},
		{"#Port 22\nx\nPort 23\n", "Line: Port 24, Match: '^#?Port '", "Port 24\nx\n"},
		{"\uFEFFk=1\r\n", "Line: k=2, Match: '^k=\\d$'", "\uFEFFk=2\r\n"},
		{"\uFEFFa\n", "Line: top, Before: ^", "\uFEFFtop\na\n"},
		{"[a]\n[b]\n[a]\nx\n", "Line: k, After: '^\\[a'", "[a]\n[b]\n[a]\nk\nx\n"},
		{"a\n", "Line: k, Before: nothing", "a\nk\n"},
		{"a\nb \n\nb\r\nc", "Line: b, Ensure: Absent", "a\n\nc"},
		{"a\n\nk=1\nk=2", "Match: ^k=, Ensure: Absent", "a\n\n"},
		{"\xff\n", "Marker: m, Comment: //, Block: x", "\xff\n// BEGIN Drover: m\nx\n// END Drover: m\n"},
		{"a\r\n" + beginMark + "\r\nold\r\n" + endMark + "\r\nz\r\n", `Marker: m, Block: "x\n\ny\n"`, "a\r\n" + beginMark + "\r\nx\r\n\r\ny\r\n" + endMark + "\r\nz\r\n"},
		{"a\n", `Marker: m, Block: "x\r\ny"`, "a\n" + beginMark + "\nx\ny\n" + endMark + "\n"},
		{"\uFEFF" + beginMark + " \nx\n" + endMark, "Marker: m, Ensure: Absent", "\uFEFF"},
		{beginMark + "\nMatch x\n" + endMark + "\n", "Line: k, Before: ^Match", "k\n" + beginMark + "\nMatch x\n" + endMark + "\n"},
		{beginMark + "\nk=1\n" + endMark + "\n", "Line: k=2, Match: ^k=, After: ^k", beginMark + "\nk=1\n" + endMark + "\nk=2\n"},
	} {
		m := newMachine(t)
		m.write("/f", c.before, 0o640)
		got := m.settles("Line", "DestinationPath: /f, "+c.properties)
		m.holds("/f", c.after, 0o640)
		if kept, _ := os.ReadFile(keptAs(t, got.Message)); string(kept) != c.before || got.Diff == "" {
			t.Errorf("kept %q, with %+v", kept, got)
		}
	}
}

func TestLineLeavesWhatIsRight(t *testing.T) {
	m := newMachine(t)
	m.write("/f", "}\r\n}\r\nk \r\n"+beginMark+"\r\nx\r\n"+endMark, 0o644)
	for _, properties := range []string{"Line: '}'", "Line: k, Before: ^", `Marker: m, Block: "x\n"`, "Match: ^#, Ensure: Absent"} {
		m.one(protocol.Apply, "Line", "DestinationPath: /f, "+properties, "unchanged")
	}
	m.one(protocol.Apply, "Line", "DestinationPath: /f/g, Line: a, Ensure: Absent", "unchanged")
	m.one(protocol.Apply, "Line", "DestinationPath: /d/g, Line: a, Ensure: Absent", "unchanged")
	m.settles("Line", "DestinationPath: /d/g, Line: a")
	m.holds("/d/g", "a\n", 0o644)
}

func TestLineRefusesWhatItCouldDamage(t *testing.T) {
	m := newMachine(t)
	for text, reason := range map[string]string{
		"a\n" + beginMark + "\nprecious\n":               "begins on line 2 has no END",
		beginMark + "\nx\n" + beginMark + "\n" + endMark: "before the marker on line 3",
		strings.Repeat(beginMark+"\n"+endMark+"\n", 2):   "twice, on lines 1 and 3",
		endMark + "\n" + beginMark + "\n":                "ends on line 1 without a BEGIN",
		"\xff\xfea\x00\n\x00":                            "UTF-16",
		strings.Repeat("a line\n", MaxEdited/7+1):        "larger than",
	} {
		m.write("/f", text, 0o644)
		m.refuses("Line", "DestinationPath: /f, Marker: m, Block: x", reason)
		m.refuses("Line", "DestinationPath: /f, Marker: m, Ensure: Absent", reason)
	}
	m.write("/f", "secret\n", 0o600)
	must(t, os.Chmod(m.root, 0o777), os.Symlink("f", m.at("/soft")), os.Link(m.at("/f"), m.at("/hard")))
	m.refuses("Line", "DestinationPath: /soft, Line: x", "is a link")
	m.refuses("Line", "DestinationPath: /hard, Line: x", "planted")

	wantFaults(t, "Line", map[string]string{
		`DestinationPath: /f`: "Line",
		`DestinationPath: /f, Ensure: Absent, Match: "", Line: " "`:    "Line",
		`DestinationPath: /f, Line: "a\nb", Match: "("`:                "Line Match",
		`DestinationPath: /f, Block: a`:                                "Marker",
		`DestinationPath: /f, Marker: m`:                               "Block",
		`DestinationPath: /f, Marker: m, Block: "` + endMark + `"`:     "Block",
		`DestinationPath: /f, Marker: m, Line: a, After: b, Before: c`: "Marker Before",
	})
}

func TestAnEditLosesNoOtherWritersChange(t *testing.T) {
	m := newMachine(t)
	m.write("/f", "a\n", 0o644)
	resource, err := Build(yamlState(t, "Line", "DestinationPath: /f, Line: ours"))
	must(t, err)
	r := newRun(t.Context(), m.Host, []Resource{resource}, true)
	defer r.tree.Close()
	c, err := resource.plan(r)
	must(t, err)
	m.write("/f", "a\ntheirs\n", 0o644)
	if err := c.commit(); !errors.Is(err, disk.ErrChanged) {
		t.Fatal(err)
	}
	m.holds("/f", "a\ntheirs\n", 0o644)
}

func TestLineValidates(t *testing.T) {
	s := newSite(t)
	s.write("/f", "a\n", 0o644)
	for _, file := range []string{"%s", s.at("/f")} {
		properties := "DestinationPath: " + s.at("/f") + ", Validate: '! grep bad " + file + "', Match: ^k, Line: "
		before := s.outline()
		if s.host.one(protocol.Apply, "Line", properties+"k bad", "failed Validate rejected"); s.outline() != before {
			t.Errorf("it stayed:\n%s", s.outline())
		}
		s.host.one(protocol.Apply, "Line", properties+"k"+file[1:], "repaired")
		s.holds("/f", "a\nk"+file[1:]+"\n", 0o644)
	}
}

// Whatever the file, edits settle at once, do not undo each other, and leave all other lines as they were.
func TestEditsKeepTheRestOfAnyFile(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 1500 {
		mark, eol := pick("", byteOrderMark), pick("\n", "\r\n")
		var lines []string
		for range random.IntN(8) {
			lines = append(lines, pick("a", "b", "", "  # c ", "\xe9", "k=0", "k=9 ", "BEGIN"))
		}
		text := strings.Join(lines, eol) + pick("", eol)
		if !strings.Contains(text, "\n") {
			eol = "\n"
		}
		rest := slices.DeleteFunc(blockLines(text), func(line string) bool { return strings.HasPrefix(line, "k=") })
		text = mark + text

		states := []string{"Line: k=1, Match: ^k=", "Line: own", `Marker: m, Block: "a\nk=2\n\nown"`, `Marker: m2, Block: ""`}
		random.Shuffle(len(states), func(i, j int) { states[i], states[j] = states[j], states[i] })
		for i := range states {
			states[i] += pick("", ", After: ^a", ", Before: ^a", ", Before: ^", ", After: Drover", ", After: none")
		}
		all := func(text, ensure string) string {
			for _, properties := range states {
				resource, err := Build(yamlState(t, "Line", "DestinationPath: /f, Ensure: "+ensure+", "+properties))
				must(t, err)
				text, err = resource.planner.(*filePart).edited(text)
				must(t, err)
			}
			return text
		}
		present := all(text, "Present")
		absent := all(present, "Absent")
		for fault, found := range map[string]bool{
			"does not settle":     all(present, "Present") != present || all(absent, "Absent") != absent,
			"lacks a part":        len(blockLines(present)) != len(rest)+10 || !strings.Contains(present, beginMark+eol+"a"+eol+"k=2"+eol+eol+"own"+eol+endMark+eol),
			"mixes line ends":     strings.Count(present, eol) != strings.Count(present, "\n") || eol == "\n" && strings.Contains(present, "\r"),
			"moves the mark":      strings.HasPrefix(present, byteOrderMark) != (mark != "") || strings.Count(present, byteOrderMark) > 1,
			"changes other lines": !slices.Equal(blockLines(absent), rest),
		} {
			if found {
				t.Fatalf("%q %s: %q, then %q, then %q", states, fault, text, present, absent)
			}
		}
	}
}
