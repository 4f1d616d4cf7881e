package resources

import (
	"os"
	"path/filepath"
	"testing"

	"drover/models/protocol"
)

func (s scratch) pause(names ...string) {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = filepath.Join(s.dir, name)
	}
	s.Paused = func() []string { return paths }
}

func (s scratch) put(name, text string) {
	must(s, os.MkdirAll(filepath.Dir(filepath.Join(s.dir, name)), 0o755), os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o644))
}

func TestAPausedPathIsCheckedAndSetsNothingOff(t *testing.T) {
	s := newScratch(t)
	s.put("a", "mine")
	s.put("log", "")
	states := []string{
		notifier("a", "A", "reload"), notifier("ab", "B", ""), reaction("reload", "cat a >> log", ""),
		"ResourceType: Command, Properties: {Run: 'touch DIR/made/x', Creates: DIR/made/x}",
	}
	s.pause("a", "made")
	results := s.walk(protocol.Apply, "drifted repaired unchanged drifted", states...)
	contains(t, results[0].Diff+results[0].Message, "-mine", pausedNote)
	if !results[0].Paused || results[1].Paused {
		t.Errorf("the marks are wrong: %+v", results)
	}
	s.has("a", "mine")
	s.has("log", "")

	s.pause("made")
	s.walk(protocol.Apply, "repaired unchanged repaired drifted", states...)
	s.has("log", "A")
}

func TestAPauseHoldsAgainstEveryWayToAPath(t *testing.T) {
	for name, c := range map[string]struct{ paused, state string }{
		"a line":             {"d/f", "ResourceType: Line, Properties: {DestinationPath: DIR/d/f, Line: theirs}"},
		"its folder":         {"d", "ResourceType: File, Properties: {DestinationPath: DIR/d/f, Ensure: Absent}"},
		"purge":              {"d/f", "ResourceType: File, Properties: {DestinationPath: DIR/d, State: Directory, Purge: true}"},
		"purge from above":   {"d/f", "ResourceType: File, Properties: {DestinationPath: DIR, State: Directory, Purge: true}"},
		"recurse":            {"d/f", "ResourceType: File, Properties: {DestinationPath: DIR/d, State: Directory, Recurse: true, Mode: '0700'}"},
		"through a link":     {"d/f", "ResourceType: File, Properties: {DestinationPath: DIR/folder/f, Contents: theirs}"},
		"a paused link":      {"file", "ResourceType: File, Properties: {DestinationPath: DIR/d/f, Contents: theirs}"},
		"a link on the way":  {"folder/f", "ResourceType: File, Properties: {DestinationPath: DIR/folder, State: Link, Target: elsewhere}"},
		"what is in the way": {"d", "ResourceType: File, Properties: {DestinationPath: DIR/d, Contents: theirs}"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScratch(t)
			s.put("d/f", "mine")
			must(t, os.Symlink("d", filepath.Join(s.dir, "folder")), os.Symlink("d/f", filepath.Join(s.dir, "file")))
			s.pause(c.paused)
			for range 2 {
				if !s.walk(protocol.Apply, "drifted", c.state)[0].Paused {
					t.Error("it is not marked as paused")
				}
			}
			s.has("d/f", "mine")
			if c.paused != "d" {
				s.has(c.paused, "mine")
			}
			if info, _ := os.Stat(filepath.Join(s.dir, "d/f")); info.Mode().Perm() != 0o644 {
				t.Errorf("its mode is %s", info.Mode())
			}
		})
	}
}

func TestPurgeWorksAroundAPause(t *testing.T) {
	s := newScratch(t)
	s.put("d/mine", "x")
	s.put("d/stray", "x")
	s.pause("d/mine")
	purge := "ResourceType: File, Properties: {DestinationPath: DIR/d, State: Directory, Purge: true}"
	contains(t, s.walk(protocol.Apply, "drifted", purge)[0].Message, "purged 1 entry", "should be purged of 1 entry", pausedNote)
	if left, _ := os.ReadDir(filepath.Join(s.dir, "d")); len(left) != 1 || left[0].Name() != "mine" {
		t.Errorf("the folder holds %v", left)
	}
}

func TestAPauseInMidRunStopsTheRestAndKeepsItsNotices(t *testing.T) {
	s := newScratch(t)
	s.put("log", "")
	s.Paused = func() []string {
		if _, err := os.Stat(filepath.Join(s.dir, "began")); err == nil {
			return []string{""}
		}
		return nil
	}
	states := []string{
		notifier("a", "A", "reload"), "ResourceType: Command, Properties: {Run: 'touch DIR/began', Creates: DIR/began}",
		notifier("b", "B", ""), reaction("reload", "cat a >> log", ""),
	}
	s.walk(protocol.Apply, "repaired repaired drifted drifted", states...)
	s.has("log", "")
	s.Paused = nil
	s.walk(protocol.Apply, "unchanged unchanged repaired repaired", states...)
	s.has("log", "A")
}
