package resources

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"drover/models/protocol"
	"drover/models/spec"
)

// scratch is this machine, with a folder for scripts to work in.
type scratch struct {
	*testing.T
	*Host
	dir string
}

func newScratch(t *testing.T) scratch {
	host, err := NewHost("")
	must(t, err)
	host.StateDir = t.TempDir()
	return scratch{t, host, t.TempDir()}
}

// yamlState reads a type and the inside of its Properties.
func yamlState(t *testing.T, kind, properties string) spec.State {
	t.Helper()
	var s spec.State
	_, err := spec.Decode("t", []byte("{ResourceType: "+kind+", Properties: {"+properties+"}}"), &s)
	must(t, err)
	return s
}

// expect runs one state, and wants its result and message to start with want.
func (s scratch) expect(mode protocol.RunMode, state spec.State, want string) protocol.ResourceResult {
	s.Helper()
	resource, err := Build(state)
	must(s, err)
	result := s.Host.Run(s.Context(), []Resource{resource}, mode)[0]
	if got := string(result.Result) + " " + result.Message; !strings.HasPrefix(got, want) {
		s.Fatalf("%s: got %q, want %q\n%s", mode, got, want, result.Output)
	}
	return result
}

func (s scratch) command(properties string) spec.State {
	return yamlState(s.T, "Command", "Directory: "+s.dir+", "+properties)
}

func (s scratch) has(name, want string) {
	s.Helper()
	if got, _ := os.ReadFile(filepath.Join(s.dir, name)); string(got) != want {
		s.Fatalf("%s has %q, want %q", name, got, want)
	}
}

// wantFaults takes properties, and the names of those at fault.
func wantFaults(t *testing.T, kind string, cases map[string]string) {
	t.Helper()
	for properties, want := range cases {
		s := yamlState(t, kind, properties)
		faults, _ := errors.AsType[spec.Errors](Clean(&s, hasBraces))
		var got []string
		for _, fault := range faults {
			got = append(got, strings.TrimPrefix(fault.Path, "Properties."))
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s %.80s: want faults in %q, got:\n%v", kind, properties, want, faults)
		}
	}
}

func TestCommandRunsWhileItsGuardsLetIt(t *testing.T) {
	for _, guard := range []string{"Creates: DIR/log", "Unless: test -e log", "OnlyIf: test ! -e log", "OnlyIf: 'true', Unless: test -e log"} {
		s := newScratch(t)
		state := s.command("Run: echo ran >> log, " + strings.ReplaceAll(guard, "DIR", s.dir))
		if diff := s.expect(protocol.Monitor, state, "drifted").Diff; !strings.HasSuffix(diff, "+echo ran >> log\n") {
			t.Errorf("diff: %s", diff)
		}
		s.has("log", "")
		s.expect(protocol.Apply, state, "repaired ran")
		s.expect(protocol.Apply, state, "unchanged")
		s.has("log", "ran\n")
		must(t, os.Remove(s.dir+"/log"))
		s.expect(protocol.Apply, state, "repaired")
	}
}

func TestCommandFailsIfItsGuardStaysOpen(t *testing.T) {
	s := newScratch(t)
	s.expect(protocol.Apply, s.command("Run: 'true', Unless: 'false'"), "failed applied, but it did not hold: Unless fails")
	s.expect(protocol.Apply, s.command("Run: touch log, Unless: kill -9 $$"), "failed Unless: sh ended with signal: killed")
	s.has("log", "")
}

func TestCommandWithoutAGuardRunsOnceForEachText(t *testing.T) {
	s := newScratch(t)
	first := s.command(`Run: 'test -e ready; echo $N >> log', Environment: {N: 1}`)
	s.expect(protocol.Monitor, first, "drifted it has not run yet")
	s.expect(protocol.Apply, first, "failed sh ended with exit status 1")
	must(t, os.WriteFile(s.dir+"/ready", nil, 0o600))
	s.expect(protocol.Apply, first, "repaired")
	s.expect(protocol.Apply, first, "unchanged")
	s.expect(protocol.Monitor, first, "unchanged")
	s.expect(protocol.Apply, s.command(`Run: 'test -e ready; echo $N >> log', Environment: {N: 2}`), "repaired")
	s.expect(protocol.Apply, s.command(`Run: echo no >> log, OnlyWhenNotified: yes`), "unchanged")
	s.has("log", "1\n2\n")
}

func TestCommandKeepsValuesAsTextAndStreamsOutput(t *testing.T) {
	s := newScratch(t)
	var lines []string
	s.Sink = func(_, line string) { lines = append(lines, line) }
	result := s.expect(protocol.Apply, s.command(`Run: "printf '%s\\n' \"$@\"\r\necho \"$V\" >&2\r\n", Arguments: [-n, "a; b", ""], Environment: {V: "$(id) 'x'"}`), "repaired")
	if want := "-n\na; b\n\n$(id) 'x'\n"; result.Output != want || strings.Join(lines, "\n")+"\n" != want {
		t.Errorf("output %q, lines %q", result.Output, lines)
	}
	if want := `printf '%s\n' "$@"…`; result.Name != want {
		t.Errorf("name %q", result.Name)
	}
}

func TestCommandSaysWhyItCannotRun(t *testing.T) {
	s := newScratch(t)
	s.expect(protocol.Apply, yamlState(t, "Command", "Run: 'true', Directory: "+s.dir+"/gone"), "failed cannot work in "+s.dir+"/gone: no such file")
	s.expect(protocol.Apply, s.command("Run: 'true', User: no-such-user"), `failed the user "no-such-user" does not exist`)
	slow := s.command("Run: sleep 60")
	slow.Timeout = spec.Duration(50 * time.Millisecond)
	s.expect(protocol.Apply, slow, "failed sh was stopped: it took longer than its Timeout")
	s.Observe = true
	s.expect(protocol.Apply, s.command("Run: touch log, Unless: touch log"), "skipped not checked")
	s.Host = newMachine(t).Host
	s.expect(protocol.Apply, s.command("Run: echo ran > log"), "failed a command cannot be confined to --root")
	s.has("log", "")
}

func TestCommandFaults(t *testing.T) {
	wantFaults(t, "Command", map[string]string{
		"Creates: a": "Run Creates",
		`Run: " "`:   "Run",
		`Run: "a\0"`: "Run",
		"Run: " + strings.Repeat("x", MaxScript+1): "Run",
		"Run: a, Environment: {A=B: c}":            "Environment",
		"Run: a, Directory: here, User: -u":        "User Directory",
		"Run: a, Directory: /, Unless: ''":         "",
	})
}
