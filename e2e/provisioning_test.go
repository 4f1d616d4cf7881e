package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"drover/models"
	"drover/models/protocol"
)

// stepFile is a configuration with no targets, for a model to apply. It writes its name to /NAME/file.
func stepFile(name string) string {
	return strings.Replace(managedFile(name, "ApplyAndAutoCorrect", name+"\n"), ", targets: {all: true}", "", 1)
}

// webPolicy gives the nodes tagged web a model with these steps.
func webPolicy(maximum int, steps string) string {
	return fmt.Sprintf("{kind: Model, name: web-server, spec: {steps: [%s]}}\n---\n{kind: Policy, name: web, spec: {tags: [web], maximum: %d, model: web-server}}\n", steps, maximum)
}

// awaitTally waits until the active models are as counted, and returns them by policy and number.
func (s *server) awaitTally(want models.ModelTally) []models.ActiveModel {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("the active models are %+v", want), func() error {
		got := call[struct {
			Tally models.ModelTally `json:"active_models"`
		}](s, "GET", "/overview", "").Tally
		if got != want {
			return fmt.Errorf("they are %+v", got)
		}
		return nil
	})
	return items[models.ActiveModel](s, "/active-models")
}

// wantLog insists on the steps and actions of a whole log, and that each line follows from the one before.
func (s *server) wantLog(a models.ActiveModel, want string) {
	s.t.Helper()
	var got []string
	state := models.ModelUnbound
	for i, line := range items[models.Transition](s, "/active-models/"+a.ID.String()+"/log") {
		if line.Seq != i+1 || line.OldState != state || !state.Leads(line.Action, line.State) {
			s.t.Errorf("line %d of %s is %+v, after %s", i+1, a.NodeName, line, state)
		}
		got, state = append(got, fmt.Sprint(line.StepNumber, " ", line.Action)), line.State
	}
	if strings.Join(got, ", ") != want {
		s.t.Errorf("the log of %s is %q, want %q", a.NodeName, got, want)
	}
}

// settled waits until nothing about any node is left to follow up, so that what has not happened will not.
func (s *server) settled() {
	s.t.Helper()
	db := s.database()
	eventually(s.t, "every node has been tried", func() error {
		return s.exists(db, "SELECT WHERE NOT EXISTS (SELECT FROM node_states WHERE targets_due_at IS NOT NULL) AND NOT EXISTS (SELECT FROM policies WHERE due_at IS NOT NULL)")
	})
}

// database connects to that of a server from startServer.
func (s *server) database() *pgx.Conn {
	s.t.Helper()
	db, err := pgx.Connect(s.t.Context(), s.flags[slices.Index(s.flags, "--database-url")+1])
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = db.Close(s.t.Context()) })
	return db
}

func (s *server) exists(db *pgx.Conn, query string) error {
	s.t.Helper()
	result, err := db.Exec(s.t.Context(), query)
	if err != nil {
		s.t.Fatal(err)
	}
	return holds(result.RowsAffected() > 0)
}

func TestANewMachineSetsItselfUp(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(shopFleet + `---
kind: Policy
name: web
spec:
  order: 10
  tags: [web, roomy]
  match: all
  maximum: 100
  model: storefront
  enabled: true
---
kind: Model
name: storefront
spec:
  steps:
    - apply: shop
      timeout: 5 minutes
      attempts: 3
---
kind: Tag
name: roomy
spec:
  rule: facts.cpus >= 1 && facts.memory_bytes > 100000000
`)
	web, other := s.startAgent("web-1", "--tag", "web"), s.startAgent("other")
	a := s.awaitModel("web-1", models.ModelComplete)
	web.wantFile("/etc/shop/shop.conf", "currency=eur\nworkers=4\n")
	if node := s.awaitCompliance("web-1", protocol.Compliant); a.NodeID != node.ID || a.Policy != "web" || a.Number != 1 {
		t.Errorf("the active model is %+v", a)
	}
	s.wantLog(a, "1 bind, 1 start, 1 succeed")

	s.awaitNode("other", "tagged by the rule", func(n models.Node) bool { return slices.Contains(n.Tags, "roomy") })
	s.awaitTally(models.ModelTally{Complete: 1, Unbound: 1})
	s.prints("policy why other", "Unbound: no enabled policy fits", "web storefront misses lacks web")
	if written, err := os.ReadDir(other.root); len(written) > 0 || err != nil || len(items[models.Assignment](s, "/assignments?node=other")) > 0 {
		t.Errorf("the other node was not left alone: %v, %v", written, err)
	}
	s.prints("apply -f "+writeFile(t, filepath.Join(t.TempDir(), "export"), s.cli("export")), "0 created, 0 updated, 7 unchanged")
}

func TestTheExampleFleetSetsUpAWebNode(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.cli("apply", "-f", "../examples/fleet.yaml")
	web := s.startAgent("web-1", "--tag", "web")
	s.awaitModel("web-1", models.ModelWaiting)
	s.cli("active-model", "approve", "web-1")
	s.awaitModel("web-1", models.ModelComplete)
	web.wantFile("/etc/drover-example/role", "web\n")
}

func TestFiftyAgentsOnTwoServersFillTenPlaces(t *testing.T) {
	t.Parallel()
	one, two := startServerPair(t)
	one.apply(stepFile("site") + webPolicy(10, "{apply: site}"))
	agents := map[string]*agent{}
	for i := range 50 {
		name := fmt.Sprint("web-", i)
		agents[name] = []*server{one, two}[i%2].startAgent(name, "--tag", "web")
	}
	full := models.ModelTally{Complete: 10, Unbound: 40}
	two.awaitTally(full)
	one.settled()
	bound := one.awaitTally(full)
	for i, a := range bound {
		if a.Number != i+1 {
			t.Errorf("%s has number %d, want %d", a.NodeName, a.Number, i+1)
		}
		agents[a.NodeName].wantFile("site/file", "site\n")
		one.wantLog(a, "1 bind, 1 start, 1 succeed")
		delete(agents, a.NodeName)
	}
	for name, a := range agents {
		if _, err := os.Stat(a.path("site")); !os.IsNotExist(err) {
			t.Errorf("%s is unbound, and has the model's file: %v", name, err)
		}
	}

	// Untagged, the node cannot take its own place again.
	one.cli("node", "untag", bound[0].NodeName, "web")
	two.prints("active-model delete -y "+bound[0].NodeName, "Policy web binds 1 node", "That leaves 1 node ("+bound[0].NodeName+")")
	bound = one.awaitTally(full)
	if last := bound[9]; bound[0].Number != 2 || last.Number != 11 || agents[last.NodeName] == nil {
		t.Errorf("after a removal: %+v", bound)
	}

	logs := one.cli("active-model", "log")
	unmoved := func(after string, deleted bool) {
		t.Helper()
		one.settled()
		for i, a := range two.awaitTally(full) {
			if a.ID != bound[i].ID || a.ModelName != "web-server" || a.Fits != deleted || a.PolicyDeleted != deleted {
				t.Errorf("after %s: %+v", after, a)
			}
		}
		if now := two.cli("active-model", "log"); now != logs || len(items[models.Assignment](one, "/assignments?status=Compliant")) != 10 {
			t.Errorf("after %s, the nodes lost their configuration or the logs became:\n%s", after, now)
		}
	}
	one.apply("{kind: Model, name: other, spec: {steps: [approve]}}\n---\n{kind: Policy, name: web, spec: {tags: [db], maximum: 2, model: other}}")
	unmoved("an edit", false)
	one.cli("policy", "delete", "web", "--yes")
	unmoved("the deletion", true)
}

func TestARuleThatErrsOnOneNodeStopsNothingElse(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(stepFile("site") + webPolicy(0, "{apply: site}") + `---
{kind: Tag, name: ams, spec: {rule: 'facts.site == "ams"'}}
---
{kind: Tag, name: web, spec: {rule: facts.cpus > 0}}`)
	folder := filepath.Dir(writeFile(t, filepath.Join(t.TempDir(), "facts", "place.yaml"), "site: ams\n"))
	s.startAgent("placed", "--facts-dir", folder)
	lost := s.startAgent("lost")
	s.awaitTally(models.ModelTally{Complete: 2})

	placed, without := call[models.NodeDetail](s, "GET", "/nodes/placed", ""), call[models.NodeDetail](s, "GET", "/nodes/lost", "")
	if !slices.Equal(placed.Tags, []string{"ams", "web"}) || len(placed.RuleFaults) > 0 || !slices.Equal(without.Tags, []string{"web"}) {
		t.Errorf("the nodes have %v and %v, and the first the faults %v", placed.Tags, without.Tags, placed.RuleFaults)
	}
	const cause = `there is no fact "site"`
	s.prints("node show lost", "FAILING RULE BECAUSE ams "+cause, "web-server complete")
	s.prints("tag show ams", "Nodes: 1", `rule: facts.site == "ams"`, "1 node (lost) "+cause)
	s.prints("logs --node lost --level warning", "Not tagged ams, because its rule fails: "+cause)

	writeFile(t, lost.path("/etc/drover/facts.d/place.yaml"), "site: ams\n")
	lost.stop()
	lost.restart()
	s.awaitNode("lost", "tagged", func(n models.Node) bool { return slices.Contains(n.Tags, "ams") })
	s.prints("tag list --name ams", "ams 2 0")
}

func TestKillingTheServerInAStepLosesAndDoublesNoLine(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var agents []*agent
	for i := range 5 {
		agents = append(agents, s.startAgent(fmt.Sprint("web-", i), "--tag", "web"))
	}
	for _, a := range agents {
		s.awaitOnline(a.name, true)
		a.stop()
	}
	s.apply(stepFile("first") + stepFile("second") + webPolicy(0, "{apply: first}, {apply: second}"))
	eventually(t, "every first step has started", func() error { return holds(len(items[models.Transition](s, "/active-model-logs?action=start")) == 5) })

	// The job that ends a first step gives the node the second configuration, and then stops at its lines.
	holder, watcher := s.database(), s.database()
	if _, err := holder.Exec(t.Context(), "BEGIN; LOCK TABLE active_model_log IN SHARE MODE"); err != nil {
		t.Fatal(err)
	}
	for _, a := range agents {
		a.restart()
	}
	eventually(t, "a running job has written half a step", func() error {
		return s.exists(watcher, `
			SELECT FROM pg_stat_activity a JOIN pg_locks l USING (pid)
			WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%INSERT INTO active_model_log%'
				AND l.relation = 'holds'::regclass AND l.mode = 'RowExclusiveLock'
				AND EXISTS (SELECT FROM river_job WHERE state = 'running' AND args->>'task' = 'advance')`)
	})
	s.kill()
	if _, err := holder.Exec(t.Context(), "ROLLBACK"); err != nil {
		t.Fatal(err)
	}

	s.restart()
	for _, a := range s.awaitTally(models.ModelTally{Complete: 5}) {
		s.wantLog(a, "1 bind, 1 start, 1 succeed, 2 start, 2 succeed")
	}
	for _, a := range agents {
		a.wantFile("second/file", "second\n")
	}
	if events := items[models.Event](s, "/events?kind=active_model"); len(events) != 25 {
		t.Errorf("the timeline has %d events for 25 lines", len(events))
	}
	// River has yet to notice, so it was not its rescue that finished them.
	if err := s.exists(watcher, "SELECT FROM river_job WHERE state = 'running' AND args->>'task' = 'advance'"); err != nil {
		t.Error("no job died with the server")
	}
}

func TestAStepThatNeverSucceedsFailsWithItsCause(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	web := s.startAgent("web-1", "--tag", "web")
	obstacle := writeFile(t, web.path("site"), "a file where the folder should be")
	s.awaitOnline("web-1", true)
	s.apply(stepFile("site") + webPolicy(0, "{apply: site, timeout: 4s, attempts: 2}"))

	a := s.awaitModel("web-1", models.ModelFailed)
	cause := items[models.Report](s, "/reports?status=Failed")[0].Message
	if want := "attempt 2 of 2 timed out after 4 seconds: " + cause; a.Reason != want || a.Step != "apply site" || cause == "" {
		t.Errorf("it failed at %q with %q, want %q", a.Step, a.Reason, want)
	}
	if starts, timeouts := items[models.Transition](s, "/active-model-logs?action=start"), items[models.Transition](s, "/active-model-logs?action=timeout"); len(starts) != 2 || len(timeouts) != 2 {
		t.Errorf("it started %d times, and timed out %d times", len(starts), len(timeouts))
	}
	if top, _, _ := strings.Cut(s.cli("active-model", "show", "web-1"), "\n"); !strings.HasSuffix(top, "failed: "+a.Reason) {
		t.Errorf("show starts with %q", top)
	}
	s.prints("status", "1 failed active model drover active-model list --state failed")

	if err := os.Remove(obstacle); err != nil {
		t.Fatal(err)
	}
	s.prints("active-model retry web-1", "running")
	s.awaitModel("web-1", models.ModelComplete)
	web.wantFile("site/file", "site\n")
}
