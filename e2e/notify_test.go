package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

// interruptible changes a file, then waits in a command until DIR/go exists, and only then reloads.
// It touches nothing outside dir, and its wait ends when dir is removed.
func interruptible(dir string) string {
	return strings.ReplaceAll(`
  States:
    - ResourceType: File
      Notify: reload
      Properties: {DestinationPath: DIR/conf, Contents: new}
    - Name: wait
      ResourceType: Command
      Properties:
        Creates: DIR/go
        Run: echo waiting; while [ -d DIR ] && [ ! -e DIR/go ]; do sleep 0.1; done
    - Name: reload
      ResourceType: Command
      Properties: {OnlyWhenNotified: true, Run: cat DIR/conf >> DIR/reloads}
`, "DIR", dir)
}

func TestANotificationSurvivesTheAgentBeingKilled(t *testing.T) {
	t.Parallel()
	s, dir := startServer(t), t.TempDir()
	a := &agent{t: t, args: []string{"agent", "--server", s.url, "--join-token", s.joinToken, "--name", "web", "--data", t.TempDir(), "--facts-dir", t.TempDir()}}
	a.restart()
	s.apply(fmt.Sprintf("kind: StateTemplate\nname: site\nspec:%s---\nkind: StateConfiguration\nname: site\n"+
		"spec: {template: site, mode: ApplyAndAutoCorrect, targets: {all: true}}\n", interruptible(dir)))

	// The command cannot have ended yet, so its output came while it ran.
	eventually(t, "the output is on the timeline", func() error {
		return holds(slices.ContainsFunc(items[models.Event](s, "/events?node=web&kind="+models.OutputEvent),
			func(e models.Event) bool { return e.Message == "site: wait: waiting" }))
	})
	a.kill()
	if _, err := os.Stat(filepath.Join(dir, "reloads")); err == nil || readFile(t, filepath.Join(dir, "conf")) != "new" {
		t.Fatal("the agent was not killed between the change and the reload")
	}
	writeFile(t, filepath.Join(dir, "go"), "")
	a.restart()
	s.awaitStanding("web", "site", protocol.Compliant)

	a.kill()
	a.restart()
	a.await(t, "result=Compliant")
	if got := readFile(t, filepath.Join(dir, "reloads")); got != "new" {
		t.Errorf("the reloads saw %q", got)
	}
}

func TestANotificationSurvivesStateApplyBeingKilled(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	args := []string{writeFile(t, filepath.Join(t.TempDir(), "site.yaml"), interruptible(dir)), "--state-dir", t.TempDir()}
	state := func(verb string, status int, want string) {
		t.Helper()
		if got := finish(t, command(nil, append([]string{"state", verb}, args...)...)); got.status != status || !strings.Contains(got.stdout, want) {
			t.Fatalf("state %s: want status %d and %q, got %+v", verb, status, want, got)
		}
	}
	first := launch(t, command(nil, append([]string{"state", "apply"}, args...)...))
	first.await(t, "wait | waiting\n")
	first.kill()
	writeFile(t, filepath.Join(dir, "go"), "")

	state("check", 2, "reload: would run, notified by "+dir+"/conf")
	state("apply", 0, "1 repaired, 2 unchanged")
	state("apply", 0, "3 unchanged")
	if got := readFile(t, filepath.Join(dir, "reloads")); got != "new" {
		t.Errorf("the reloads saw %q", got)
	}
}
