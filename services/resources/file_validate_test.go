package resources

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"drover/models/protocol"
)

// site is a folder of this machine, since Validate cannot run under a root. In states, @ stands for it.
type site struct {
	machine
	host machine
}

func newSite(t *testing.T) site { return siteAt(t, t.TempDir(), t.TempDir()) }

func siteAt(t *testing.T, dir, stateDir string) site {
	return site{machine{t, &Host{root: dir}}, machine{t, &Host{root: "/", searchPath: searchPath, StateDir: stateDir}}}
}

func (s site) run(mode protocol.RunMode, want string, states ...string) []protocol.ResourceResult {
	s.Helper()
	placed := make([]string, len(states))
	for i := range states {
		placed[i] = strings.ReplaceAll(states[i], "@", s.root)
	}
	return s.host.run(mode, want, placed...)
}

// outline gives what a revert must bring back, down to the inodes.
func (m machine) outline() (out string) {
	for line := range strings.Lines(m.snapshot()) {
		fields := strings.Fields(line)
		data, _ := os.ReadFile(fields[0])
		out += strings.Join(fields[:3], " ") + " " + string(data) + "\n"
	}
	return out
}

func TestValidateJudgesTheStagedFile(t *testing.T) {
	s := newSite(t)
	const name = "/it's $(a) dir/f"
	s.write(name, "good 1", 0o644)
	for _, placeholder := range []string{"%s", "'%s'", `"%s"`} {
		validate := "|Validate=grep good " + placeholder + " && exit; echo " + placeholder + " is bad; exit 3"
		before := s.snapshot()
		s.run(protocol.Monitor, "drifted", "@"+name+"|Contents=bad"+validate)
		if s.snapshot() != before {
			t.Error("a check wrote")
		}
		inode := s.stat(name).Ino
		got := s.run(protocol.Apply, "failed", "@"+name+"|Contents=bad"+validate)[0]
		contains(t, got.Message, "Validate rejected", "exit status 3: "+s.at(name)+" is bad")
		if s.stat(name).Ino != inode || strings.Contains(s.snapshot(), ".drover-") || strings.Contains(got.Message, "kept as") {
			t.Errorf("a rejected file left a trace: %+v\n%s", got, s.snapshot())
		}
		s.run(protocol.Apply, "repaired", "@"+name+"|Contents=good "+placeholder+validate)
		s.holds(name, "good "+placeholder, 0o644)
	}
}

func TestARejectionGivesTheCauseBeforeTheLastLine(t *testing.T) {
	got := newSite(t).run(protocol.Apply, "failed", "@/f|Contents=bad|Validate=echo unknown directive; echo; echo test failed; false")[0]
	contains(t, got.Message, "exit status 1: unknown directive; test failed")
}

// changesOnTrial has every kind of change that can be taken back.
var changesOnTrial = map[string]string{
	"@/conf/a|Contents=changed":        "/conf/a",
	"@/conf/new|Contents=new":          "/conf/new",
	"@/conf/a|Ensure=Absent":           "",
	"@/conf/link|Ensure=Absent":        "",
	"@/conf/link|State=Link|Target=b":  "",
	"@/conf/link2|State=Link|Target=a": "",
	"@/conf/link|Contents=file":        "/conf/link",
	"@/conf/a|State=Directory":         "",
	"@/conf/empty|Contents=file":       "/conf/empty",
	"@/conf|State=Directory|Purge=yes": "",
}

func newTrialSite(t *testing.T) site {
	s := newSite(t)
	s.write("/conf/a", "a", 0o640)
	s.write("/conf/sub/b\xff", "b", 0o600)
	must(t, os.Symlink("a", s.at("/conf/link")), os.Mkdir(s.at("/conf/empty"), 0o700))
	return s
}

func (s site) isAtRest() {
	s.Helper()
	if journals, _ := os.ReadDir(filepath.Join(s.host.StateDir, trialDir)); len(journals) > 0 || strings.Contains(s.snapshot(), ".drover-") {
		s.Errorf("%d journals are left, and:\n%s", len(journals), s.snapshot())
	}
}

func TestValidateInPlaceRevertsWhatItRejects(t *testing.T) {
	for change, written := range changesOnTrial {
		s := newTrialSite(t)
		before := s.outline()
		got := s.run(protocol.Apply, "failed", change+"|Validate=echo no good; false")[0]
		if contains(t, got.Message+got.Output, "Validate rejected", "no good\n"); s.outline() != before {
			t.Errorf("%s: before:\n%safter:\n%s", change, before, s.outline())
		}
		if kept := s.host.kept(); len(kept) > 0 {
			t.Errorf("%s: copies of what was not replaced: %v", change, kept)
		}
		validate := "|Validate=true"
		if written != "" {
			validate = "|Validate=test -f @" + written + " && ! grep -x a @" + written
		}
		s.run(protocol.Apply, "repaired", change+validate)
		s.run(protocol.Apply, "unchanged", change+"|Validate=false")
		s.isAtRest()
	}
}

func TestValidateInPlaceRevertsAfterItsProcessDies(t *testing.T) {
	if change := os.Getenv("CHANGE"); change != "" {
		siteAt(t, os.Getenv("SITE"), os.Getenv("STATE")).run(protocol.Apply, "repaired", change+"|Validate=kill -9 $PPID")
	}
	for change := range changesOnTrial {
		s := newTrialSite(t)
		before := s.outline()
		victim := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		victim.Env = append(os.Environ(), "CHANGE="+change, "SITE="+s.root, "STATE="+s.host.StateDir)
		if out, _ := victim.CombinedOutput(); victim.ProcessState.ExitCode() != -1 || s.outline() == before {
			t.Fatalf("%s: it was not killed half-way: %s", change, out)
		}
		contains(t, s.run(protocol.Monitor, "drifted", change+"|Validate=true")[0].Message, "interrupted")
		s.run(protocol.Apply, "unchanged", "@/other|Ensure=Absent")
		if s.outline() != before {
			t.Errorf("%s: before:\n%safter:\n%s", change, before, s.outline())
		}
		s.isAtRest()
	}
}

func TestNeighboursAreValidatedTogether(t *testing.T) {
	s := newSite(t)
	s.write("/conf/a", "broken", 0o644)
	s.write("/conf/b", "broken too", 0o644)
	s.write("/conf/stray", "broken", 0o644)
	const validate = "|Validate=echo >>@/calls; ! grep broken @/conf/*"
	states := []string{"@/conf/a|Contents=1" + validate, "@/conf/b|Contents=2" + validate, "@/conf|State=Directory|Purge=true" + validate}
	s.run(protocol.Apply, "failed failed", states[:2]...)
	s.holds("/conf/a", "broken", 0o644)
	for i, got := range s.run(protocol.Apply, "repaired repaired repaired", states...) {
		contains(t, got.Message, "+conf"+[]string{"+a", "+b", ".tar"}[i])
	}
	if calls, _ := os.ReadFile(s.at("/calls")); len(calls) != 2 {
		t.Errorf("%d calls in two runs", len(calls))
	}
	s.isAtRest()
}

func TestValidateCannotRunUnderARoot(t *testing.T) {
	m := newMachine(t)
	before := m.snapshot()
	for _, validate := range []string{"true", "true %s"} {
		m.check("drifted", "/d/f|Contents=x|Validate="+validate)
		contains(t, m.apply("failed", "/d/f|Contents=x|Validate="+validate)[0].Message, "--root")
	}
	if m.snapshot() != before {
		t.Error("it wrote")
	}
}
