package e2e

import (
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"drover/models"
	"drover/models/spec"
)

func TestCommandsOnRulesModelsAndPolicies(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.enrolOnly("big", spec.Values{"cpus": spec.IntValue(64), "vendor": spec.StringValue("Dell Inc.")})
	s.enrolOnly("small", spec.Values{"cpus": spec.IntValue(2)})
	s.settled()
	file := filepath.Join(t.TempDir(), "spec.yaml")

	s.prints("model save vetted -f "+writeFile(t, file, "steps:\n- approve: Is it racked?\n  timeout: 2d\n"), "created Model vetted")
	s.prints("model show vetted", "1 approve 2 days 1 Is it racked?")
	s.try("model", "save", "x", "-f", writeFile(t, file, "steps:\n- approve\n- apply: absent\n")).failsWith(t, file+":3: steps[1].apply: there is no configuration")
	s.prints("policy save heavy -f "+writeFile(t, file, "{tags: [large, gpu], match: any, maximum: 5, model: vetted}"), "created Policy heavy")
	s.cli("policy", "save", "dell", "-f", writeFile(t, file, "{tags: [large, 'vendor:dell-inc.'], model: vetted}"))
	s.cli("policy", "save", "rest", "-f", writeFile(t, file, "{default: true, enabled: false, model: vetted}"))
	s.prints("model list", "vetted 1 dell,heavy,rest approve")

	s.prints("tag try --rule facts.cpus>8", "Tried 2 nodes, matches 1 node (big).")
	s.prints("tag try vendor --value facts.vendor", "vendor:dell-inc. 1", `1 node (small) there is no fact "vendor"`)
	s.try("tag", "try", "--rule", "facts.cpus = 8").failsWith(t, "drover: rule: at character 12: to compare, write ==")
	s.prints("tag save vendor -f "+writeFile(t, file, "value: facts.?vendor\n"), "created Tag vendor, reaches 1 node (big)")
	s.prints("tag save vendor -f "+writeFile(t, file, s.cli("tag", "show", "vendor", "--spec")), "unchanged")
	s.prints("tag save large --rule facts.cpus>8 --dry-run", "Policy heavy then binds 1 node, such as big", "nothing was changed")
	s.prints("policy move dell 1", "1 yes dell [large,vendor:dell-inc.] vetted 0/- 0", "2 yes heavy [gpu|large] vetted 0/5 0", "3 no rest default vetted")
	s.try("policy", "move", "rest", "1").failsWith(t, "stays last")
	s.prints("tag save large --rule facts.cpus>8", "Policy dell then binds")
	s.awaitModel("big", models.ModelWaiting)
	s.prints("policy why big", "Bound as dell #1", "heavy vetted later tagged large, but dell comes first", "rest vetted disabled")

	s.prints("policy enable rest --dry-run", "reaches 1 node (small)", "+enabled: true")
	s.prints("policy why small", "Unbound")
	s.prints("policy enable rest", "updated")
	s.awaitModel("small", models.ModelWaiting)
	s.prints("policy disable rest", "updated")
	s.prints("policy show rest", "Bound: 1 now, 1 in all", "enabled: false")
	s.prints("status", "2 active models waiting for approval")

	s.cli("policy", "delete", "dell", "heavy", "--yes")
	s.prints("active-model list --policy dell", "dell 1 big vetted waiting 1/1 approve nobody has approved it: Is it racked?; the policy is deleted")
	s.try("tag", "delete", "large", "--yes", "--token", s.cli("token", "create", "ops", "--permission", "operate")).failsWith(t, `needs the "author" permission`)
	s.cli("tag", "delete", "large", "--yes", "--token", s.cli("token", "create", "ci", "--permission", "author"))
	s.try("tag", "show", "large").failsWith(t, "there is no tag")
}

// answering runs a command at a terminal, and answers its question with yes once meanwhile has run.
func (s *server) answering(meanwhile func(), args ...string) *process {
	s.t.Helper()
	keyboard, terminal, err := pty.Open()
	if err != nil {
		s.t.Fatal(err)
	}
	defer keyboard.Close()
	defer terminal.Close()
	cmd := command(s.adminEnv(), args...)
	cmd.Stdin = terminal
	p := launch(s.t, cmd)
	p.await(s.t, "[y/N]")
	meanwhile()
	_, _ = io.WriteString(keyboard, "y\n")
	eventually(s.t, "the command ends", func() error { return holds(p.exited()) })
	return p
}

func TestRemovalShowsWhatWillRunAndAsks(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(webPolicy(0, "approve") + "---\n{kind: Policy, name: db, spec: {tags: [db], model: web-server}}")
	for name, tag := range map[string]string{"web-1": "web", "web-2": "web", "db-1": "db"} {
		s.enrolOnly(name, nil, tag)
	}
	before := s.awaitTally(models.ModelTally{Waiting: 3})

	s.prints("active-model delete --all --dry-run", "This removes the active models of 3 nodes", "Policy web binds 2 nodes (web-1, web-2), and model web-server runs: approve.")
	s.try("active-model", "delete", "web-1").failsWith(t, "add --yes")
	s.try("active-model", "delete", "web-1", "absent", "--yes").failsWith(t, `there is no active model "absent"`)
	s.try("active-model", "delete", "--policy", "wbe", "--yes").failsWith(t, `there is no policy "wbe"`)
	s.try("active-model", "delete", "--all", "--policy", "", "--yes").failsWith(t, "--policy is empty")
	s.try("active-model", "delete", "--yes").failsWith(t, "either name")
	s.try("active-model", "delete", "web-1", "--all", "--yes").failsWith(t, "either name")
	stale := s.answering(func() { s.cli("policy", "disable", "web") }, "active-model", "delete", "--policy", "web")
	if out := stale.output(); stale.stop() != 1 || !strings.Contains(out, "Policy web binds 2 nodes") || !strings.Contains(out, "has changed since it was shown") {
		t.Errorf("with a stale plan: %s", out)
	}
	if now := items[models.ActiveModel](s, "/active-models"); !slices.Equal(now, before) {
		t.Fatalf("something was removed: %+v", now)
	}

	if done := s.answering(func() {}, "active-model", "delete", "--policy", "web"); done.stop() != 0 || !strings.Contains(done.output(), "That leaves 2 nodes") {
		t.Errorf("with a fresh plan: %s", done.output())
	}
	s.awaitTally(models.ModelTally{Waiting: 1, Unbound: 2})
	s.try("active-model", "show", "web-1").failsWith(t, `node "web-1" has no active model`)
	s.prints("active-model delete --policy web", "There are no active models to remove.")
	s.prints("active-model delete --all -y", "Removed the active model of 1 node (db-1).", "Policy db binds 1 node")
	if again := s.awaitModel("db-1", models.ModelWaiting); again.Number != 2 {
		t.Errorf("bound again as %+v", again)
	}

	s.enrolOnly("db-1", nil)
	s.try("active-model", "delete", "db-1", "--yes").failsWith(t, `more than one node fits "db-1"`)
}

func TestModelLogsFollowAcrossARestart(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(webPolicy(0, "approve"))
	s.enrolOnly("web-1", nil, "web")
	s.awaitModel("web-1", models.ModelWaiting)
	s.prints("active-model log web-1 -n 1", "RESULT", "web-1 running=>waiting approve start")
	all := launch(t, command(s.adminEnv(), "active-model", "log", "-f", "-o", "json"))
	one := launch(t, command(s.adminEnv(), "active-model", "log", "-f", "-n", "1", "web-1"))
	all.await(t, `"action":"start"`)
	one.await(t, "attempt 1 of 1")

	s.enrolOnly("web-2", nil, "web")
	s.awaitModel("web-2", models.ModelWaiting)
	s.prints("active-model reject web-1 --comment early", "failed")
	s.kill()
	all.await(t, "Lost the server")
	s.restart()
	s.cli("active-model", "retry", "web-1")
	s.awaitModel("web-1", models.ModelWaiting)
	s.try("active-model", "approve", "web-1", "--step", "2").failsWith(t, "is now at step 1")
	s.prints("active-model approve web-1 --comment racked", "complete")
	all.await(t, "racked")
	one.await(t, "web-1: approve: approved by admin: racked")

	var got []models.Transition
	for line := range strings.Lines(all.output()) {
		if !strings.HasPrefix(line, "Lost the server") {
			got = append(got, fromJSON[models.Transition](t, line))
		}
	}
	if want := items[models.Transition](s, "/active-model-logs"); len(want) != 8 || !slices.Equal(got, want) {
		t.Errorf("followed %+v, want %+v", got, want)
	}
	if out := one.output(); strings.Contains(out, "web-2") || strings.Count(out, "web-1: ") != 5 {
		t.Errorf("following one gave:\n%s", out)
	}
}
