package resources

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"drover/models/protocol"
	"drover/models/spec"
)

// walk runs states, in which DIR is the scratch folder, and wants their results.
func (s scratch) walk(mode protocol.RunMode, want string, states ...string) []protocol.ResourceResult {
	s.Helper()
	list := make([]Resource, len(states))
	for i, text := range states {
		var state spec.State
		_, err := spec.Decode("t", []byte("{"+strings.ReplaceAll(text, "DIR", s.dir)+"}"), &state)
		must(s, err)
		list[i], err = Build(state)
		if must(s, err); state.Name != "" {
			list[i].Label = state.Name
		}
	}
	results := s.Host.Run(s.Context(), list, mode)
	var got []string
	for _, r := range results {
		got = append(got, string(r.Result))
	}
	if strings.Join(got, " ") != want {
		s.Fatalf("%s: want %s, got %+v", mode, want, results)
	}
	return results
}

func notifier(name, contents, notify string) string {
	return "Name: " + name + ", ResourceType: File, Notify: [" + notify + "], Properties: {DestinationPath: DIR/" + name + ", Contents: " + contents + "}"
}

func reaction(name, script, notify string) string {
	return "Name: " + name + ", ResourceType: Command, Notify: [" + notify + "], Properties: {OnlyWhenNotified: true, Directory: DIR, Run: '" + script + "'}"
}

func gate(file string) string {
	return "ResourceType: Verify, Timeout: 20s, Properties: {Run: 'test -s DIR/" + file + "'}"
}

func TestANotifiedStateActsOnceAfterAllChanges(t *testing.T) {
	s := newScratch(t)
	states := []string{reaction("reload", "cat a b >> log", ""), notifier("a", "A", "reload"), notifier("b", "B", "Reload")}
	if got := s.walk(protocol.Monitor, "drifted drifted drifted", states...)[0].Message; got != "would run, notified by a" {
		t.Errorf("a check says %q", got)
	}
	if kept, _ := os.ReadDir(s.StateDir); len(kept) > 0 {
		t.Errorf("a check kept %v", kept)
	}
	// The last state passes only if it comes after the reaction.
	if got := s.walk(protocol.Apply, "repaired repaired repaired unchanged", append(states, gate("log"))...)[0].Message; got != "ran, notified by a" {
		t.Errorf("an apply says %q", got)
	}
	s.walk(protocol.Apply, "unchanged unchanged unchanged", states...)
	s.has("log", "AB")
}

func TestVerifyInTheMiddleSeesTheReactionsBeforeIt(t *testing.T) {
	s := newScratch(t)
	s.walk(protocol.Apply, "repaired repaired unchanged repaired repaired",
		reaction("early", "cat a >> log", ""), notifier("a", "A", "early, late"), gate("log"),
		reaction("late", "cat b >> log", ""), notifier("b", "B", "late"))
	s.has("log", "AB")
}

func TestReactionsFollowThoseThatNotifyThem(t *testing.T) {
	s := newScratch(t)
	s.walk(protocol.Apply, "repaired repaired repaired",
		reaction("last", "echo last >> log", ""), reaction("first", "echo first >> log", "last"), notifier("a", "A", "last, first"))
	s.has("log", "first\nlast\n")
}

func TestANotificationOutlastsFailures(t *testing.T) {
	s := newScratch(t)
	change, reload := notifier("a", "A", "reload"), reaction("reload", "cat ok >> log", "")
	results := s.walk(protocol.Apply, "repaired failed skipped", change, "ResourceType: Command, Properties: {Run: 'false'}", reload)
	if !strings.HasPrefix(results[2].Message, "notified by a") {
		t.Errorf("the waiting state says %q", results[2].Message)
	}
	s.walk(protocol.Monitor, "unchanged drifted", change, reload)
	s.Owner = "another configuration"
	s.walk(protocol.Apply, "unchanged", reload)
	s.Owner = ""

	s.walk(protocol.Apply, "unchanged failed", change, reload)
	must(t, os.WriteFile(filepath.Join(s.dir, "ok"), []byte("ok"), 0o600))
	s.walk(protocol.Apply, "unchanged repaired", change, reload)
	s.walk(protocol.Apply, "unchanged unchanged", change, reload)
	s.has("log", "ok")
}

func TestAChangeThatFailsNotifiesNobody(t *testing.T) {
	s := newScratch(t)
	reload := reaction("reload", "echo ran >> log", "")
	s.walk(protocol.Apply, "failed skipped", "ResourceType: Command, Notify: reload, Properties: {Run: 'false'}", reload)
	s.walk(protocol.Apply, "unchanged", reload)
}

func TestNothingChangesUnlessItsNotificationIsOnDisk(t *testing.T) {
	s := newScratch(t)
	s.StateDir = ""
	s.walk(protocol.Apply, "failed skipped", notifier("a", "A", "reload"), reaction("reload", "true", ""))
	s.has("a", "")
}

func TestANotificationEndsWithItsState(t *testing.T) {
	s := newScratch(t)
	change := notifier("a", "A", "reload")
	s.walk(protocol.Apply, "repaired failed", change, reaction("reload", "false", ""))
	s.walk(protocol.Apply, "unchanged", change)
	s.walk(protocol.Apply, "unchanged unchanged", change, reaction("reload", "false", ""))
}
