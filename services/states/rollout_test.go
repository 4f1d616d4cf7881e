package states_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/fleettest"
	"drover/services/query"
)

var broken = protocol.ResourceResult{Name: "/etc/motd", Result: protocol.ResultFailed, Message: "no space left"}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// herd is connected nodes n0, n1 and so on, whose part the test plays.
type herd struct {
	*fleettest.Fleet
	links []*fleettest.Link
}

// newHerd gives each node revision 1 of the configuration base.
func newHerd(t *testing.T, size int) *herd {
	t.Parallel()
	h := &herd{Fleet: fleettest.New(t)}
	must(h.Apply(motd+base, "one", "base", "{template: motd, targets: {all: true}}"))(t)
	for range size {
		h.join()
	}
	return h
}

func (h *herd) join() {
	i := len(h.links)
	link := h.Connect(h.Join(fmt.Sprint("n", i)), spec.Values{"rack": spec.IntValue(int64(i % 2))})
	must(link.Send(link.Run("base")))(h.T)
	h.links = append(h.links, link)
}

func (h *herd) change(rest string) {
	must(h.Apply(motd+base, time.Now(), "base", "{template: motd, targets: {all: true}, "+rest+"}"))(h.T)
}

// awaitRevisions waits until the nodes hold these, in order.
func (h *herd) awaitRevisions(want string) {
	h.T.Helper()
	fleettest.Eventually(h.T, "the revisions", want, func() (got string) {
		for _, link := range h.links {
			got += fmt.Sprint(link.Held("base").Revision)
		}
		return got
	})
}

func (h *herd) rollout() models.Rollout {
	return must(h.States.Configuration(h.T.Context(), h.Admin, "base"))(h.T).Rollout
}

func (h *herd) awaitRollout(want string) {
	h.T.Helper()
	fleettest.Eventually(h.T, "the roll-out", want, func() string {
		r := h.rollout()
		got := fmt.Sprintf("%s: %s", r.State, r.Reason)
		return got[:min(len(got), len(want))]
	})
}

// pass has some nodes report Compliant, and say so again when asked.
func (h *herd) pass(indexes ...int) {
	for _, i := range indexes {
		must(h.links[i].Send(h.links[i].Run("base")))(h.T)
	}
	for _, i := range indexes {
		h.links[i].Answer(h.links[i].Request(), "base")
	}
}

func TestARevisionGoesOutInBatches(t *testing.T) {
	h := newHerd(t, 6)
	h.links[5].Session.Close(t.Context())
	h.change("rollout: {batch: 2, pause: 0, by: facts.rack}")
	h.awaitRevisions("211111")
	same(t, "reason", h.rollout().Reason, "batch 1, of canaries, goes to 1 node in rack 0")
	h.join()
	h.awaitRevisions("2111111")
	h.pass(0)
	h.awaitRevisions("2121211")
	h.pass(2, 4)
	h.awaitRevisions("2121212")
	h.pass(6)
	h.awaitRevisions("2222212")
	h.pass(1, 3)
	h.awaitRollout("running: waits a moment for targets that have just gone offline")
	h.awaitRollout("complete")
	r := h.rollout()
	same(t, "counts", []int{r.Revision, r.From, r.Batch, r.Succeeded, r.Waiting}, []int{2, 1, 4, 6, 0})
	h.links[5] = h.Connect(h.links[5].Session.Actor, nil)
	h.awaitRevisions("2222222")
}

func TestAFailureHaltsAndARollbackRestores(t *testing.T) {
	h := newHerd(t, 4)
	untouched := h.links[3].Section("base")
	must(h.Apply(`{kind: StateTemplate, name: motd, spec: {States: [
		{ResourceType: File, Properties: {DestinationPath: /etc/motd, Contents: two, Mode: 600}}, {ResourceType: File, Properties: {DestinationPath: /etc/new}}]}}
---`+base, "base", "{template: motd, targets: {all: true}, rollout: {canary: 2, pause: 0}}"))(t)
	h.awaitRevisions("2211")
	must(h.links[0].Send(h.links[0].Run("base", broken)))(t)
	h.awaitRollout("halted: n0 failed: /etc/motd: no space left")
	h.pass(1)
	fleettest.Eventually(t, "succeeded", 1, func() int { return h.rollout().Succeeded })
	h.join()
	h.awaitRevisions("22111")

	foreseen := must(h.States.RollBack(t.Context(), h.Admin, "base", nil, true))(t)
	var left []string
	for _, l := range foreseen.NotUndone {
		left = append(left, fmt.Sprint(l.Resource, " ", l.Nodes.Total, ": ", l.Reason))
	}
	same(t, "not undone", left, []string{"/etc/motd 2: the earlier revision does not set Mode", "/etc/new 2: the earlier revision does not manage it, so it stays as it is now"})
	h.awaitRollout("halted")
	must(h.States.RollBack(t.Context(), h.Admin, "base", new(2), false))(t)
	h.awaitRevisions("11111")
	h.awaitRollout("running: waits for reports from 2 nodes")
	for _, link := range h.links[:2] {
		must(link.Send(link.Run("base")))(t)
	}
	c := must(h.States.Configuration(t.Context(), h.Admin, "base"))(t)
	same(t, "afterwards", fmt.Sprint(c.Revision, c.TemplateVersion, c.Nodes, c.Rollout.RolledBack), "1 1 {5 0 0 0} true")
	same(t, "state", c.Rollout.State, models.RolloutComplete)
	same(t, "the section of a node that it never reached", h.links[3].Section("base"), untouched)

	h.change("rollout: none")
	h.awaitRevisions("33333")
	must(h.States.RollBack(t.Context(), h.Admin, "base", nil, false))(t)
	h.awaitRevisions("11111")
	_, err := h.States.RollBack(t.Context(), h.Admin, "base", nil, false)
	same(t, "a second rollback is refused", models.Refused(err, models.Conflict), true)
}

func TestANodeMustStillAnswerAfterThePause(t *testing.T) {
	h := newHerd(t, 3)
	h.change("rollout: {pause: 0, timeout: 3s}")
	h.awaitRevisions("211")
	must(h.links[0].Send(h.links[0].Run("base")))(t)
	h.awaitRollout("halted: n0 failed: it did not")

	// With no success yet, resuming tries another canary.
	must(h.States.Resume(t.Context(), h.Admin, "base"))(t)
	h.awaitRevisions("221")
	h.awaitRollout("halted: n1 failed: it did not report within 3 seconds")

	// A mended revision goes first to those that have the bad one.
	h.change("rollout: {canary: 2, pause: 0}")
	h.awaitRevisions("331")
	must(h.links[1].Send(h.links[1].Run("base")))(t)
	h.links[1].Answer(h.links[1].Request(), "base", broken)
	h.awaitRollout("halted: n1 failed: after the pause, /etc/motd: no space left")
}

func TestARolloutWaitsForItsTimeItsWindowAndANode(t *testing.T) {
	h := newHerd(t, 1)
	h.change("rollout: none, start_at: 2099-01-01 02:00 Europe/Berlin")
	h.awaitRollout("running: starts at 2099-01-01 01:00:00 UTC")
	must(h.States.Halt(t.Context(), h.Admin, "base"))(t)
	must(h.States.Resume(t.Context(), h.Admin, "base"))(t)
	h.awaitRollout("running: starts at 2099")
	h.awaitRevisions("1")
	must(h.States.Resume(t.Context(), h.Admin, "base"))(t)
	h.awaitRevisions("2")

	h.change(`windows: [{cron: "0 0 2 1 1 ? 2099", duration: 1h}]`)
	h.awaitRollout("running: waits for its window, which opens at 2099-01-01 02:00:00 UTC")
	h.links[0].Session.Close(t.Context())
	h.change("rollout: {}")
	h.awaitRollout("running: waits for a target that is online")
	h.links[0] = h.Connect(h.links[0].Session.Actor, nil)
	h.awaitRevisions("4")
}

func TestNodesThatReturnFromAnOutageStillGoInBatches(t *testing.T) {
	h := newHerd(t, 3)
	h.change("rollout: {batch: 1, pause: 0}")
	h.awaitRevisions("211")
	for _, link := range h.links[1:] {
		link.Session.Close(t.Context())
	}
	h.pass(0)
	h.awaitRollout("running: waits a moment")
	for i := 1; i < 3; i++ {
		h.links[i] = h.Connect(h.links[i].Session.Actor, nil)
	}
	h.awaitRevisions("221")
}

func TestACanaryWhoseWindowIsShutHoldsTheRestBack(t *testing.T) {
	h := newHerd(t, 2)
	h.change(`rollout: {pause: 0}, windows: [{cron: "0 0 * * * ?", duration: 1h}]`)
	h.awaitRevisions("21")
	early := h.links[0].Run("base", protocol.ResourceResult{Name: "/etc/motd", Result: protocol.ResultDrifted})
	early.Mode, early.Held = protocol.Monitor, protocol.HeldByWindow
	must(h.links[0].Send(early))(t)
	fleettest.Eventually(t, "the canary", "working: waits for its window", func() string {
		first := must(h.States.RolloutNodes(t.Context(), h.Admin, "base", query.List{}))(t).Items[0]
		return fmt.Sprintf("%s: %s", first.State, first.Message)
	})
	h.awaitRevisions("21")
	h.pass(0)
	h.awaitRevisions("22")
}

func TestARollbackNamesTheNodesThatItGivesBack(t *testing.T) {
	h := newHerd(t, 2)
	must(h.Apply(base, "base", "{template: motd, targets: {nodes: [n0]}, rollout: none}"))(t)
	h.awaitRevisions("20")
	_, err := h.States.RunNow(t.Context(), h.Admin, "base", spec.Run{Nodes: []string{"n0", "n1"}})
	same(t, "a run on a node without it", fmt.Sprint(err), "configuration base is not given to n1")
	same(t, "reached", must(h.States.RollBack(t.Context(), h.Admin, "base", nil, false))(t).Reaches.Total, 2)
	h.awaitRevisions("11")
}

func TestNewTargetsAndFirstRevisionsRollOutToo(t *testing.T) {
	h := newHerd(t, 3)
	holders := func() (held string) {
		for _, link := range h.links {
			held += fmt.Sprint(link.Held("extra").Revision)
		}
		return held
	}
	same(t, "reached", must(h.Apply(base, "extra", "{template: motd, targets: {all: true}}"))(t)[0].Reaches.Total, 3)
	fleettest.Eventually(t, "holders", "100", holders)
	back := must(h.States.RollBack(t.Context(), h.Admin, "extra", nil, false))(t)
	same(t, "to", back.To, 0)
	fleettest.Eventually(t, "holders", "000", holders)

	must(h.Apply(base, "extra", "{template: motd, targets: {nodes: [n2]}, rollout: none}"))(t)
	must(h.Apply(base, "extra", "{template: motd, targets: {all: true}}"))(t)
	fleettest.Eventually(t, "holders", "302", holders)
	waiting := must(h.States.Assignments(t.Context(), h.Admin, query.List{}.Where("node", "n1").Where("configuration", "extra")))(t).Items[0]
	same(t, "why n1 has none", waiting.Message, "waits for the roll-out to reach it")
	must(0, h.States.DeleteConfiguration(t.Context(), h.Admin, "extra"))(t)
	fleettest.Eventually(t, "holders", "000", holders)
}

func TestOverridesAndWhereTheyCameFrom(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	a, b := f.Connect(f.Join("a", "eu", "big"), nil), f.Connect(f.Join("b"), nil)
	must(f.Apply(motd+base, "{{ port }}", "base", `{template: motd, targets: {all: true}, rollout: none, parameters: {port: 1}, overrides: [
		{nodes: a, parameters: {port: "4"}}, {tags: EU, parameters: {port: 2}}, {tags: [eu, big], parameters: {port: 3}}]}`))(t)
	port := func(link *fleettest.Link) func() string {
		return func() string { return link.Held("base").Parameters["port"].Text() }
	}
	fleettest.Eventually(t, "a's port", "4", port(a))
	fleettest.Eventually(t, "b's port", "1", port(b))
	must(b.Send(b.Run("base")))(t)
	must(f.Nodes.Retag(t.Context(), f.Admin, []string{"b"}, []string{"eu"}, nil))(t)
	fleettest.Eventually(t, "b's port", "2", port(b))
	same(t, "b's compliance", f.Node(b.Session.Actor.ID).Compliance, protocol.Unknown)

	r := must(f.States.Resolve(t.Context(), f.Admin, "base", "a"))(t)
	var sources []string
	for _, s := range append([]models.Setting{r.Parameters[0].Setting}, r.Parameters[0].Hides...) {
		sources = append(sources, s.Value.Text()+" "+s.Source)
	}
	same(t, "sources", sources, []string{
		"4 overrides[0], for this node", "3 overrides[2], for nodes tagged big and eu", "2 overrides[1], for nodes tagged eu", "1 the configuration", "80 the template's default",
	})
	same(t, "contents", r.States[0].Properties["Contents"].Text(), "4")
	_, err := f.Apply(base, "base", "{template: motd, overrides: [{tags: eu, parameters: {port: many}}]}")
	same(t, "a bad value is placed", err != nil && strings.Contains(err.Error(), "fleet.yaml:4: overrides[0].parameters.port"), true)
}

func TestAResolutionHasOnlyTheStatesThatTheNodeRuns(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	f.Join("a")
	must(f.Apply(`{kind: StateTemplate, name: two, spec: {States: [
  {ResourceType: File, ForEach: [x, y], When: "item == 'y'", Properties: {DestinationPath: "/{{ item }}"}}]}}
---
{kind: StateConfiguration, name: two, spec: {template: two}}`))(t)
	r := must(f.States.Resolve(t.Context(), f.Admin, "two", "a"))(t)
	same(t, "states", len(r.States), 1)
	same(t, "path", r.States[0].Properties["DestinationPath"].Text(), "/y")
}

func TestAPreviewGroupsAnswersAndSavesNothing(t *testing.T) {
	h := newHerd(t, 4)
	h.links[3].Session.Close(t.Context())
	run := must(h.States.Preview(t.Context(), h.Admin, func(tx *database.Tx) error {
		_, err := h.States.SaveTemplate(tx, h.Admin, models.Edit[spec.Template]{Name: "motd", Spec: spec.Template{
			States: []spec.State{{ResourceType: "File", Properties: spec.Values{"DestinationPath": spec.StringValue("/previewed")}}},
		}})
		return err
	}))(t)
	same(t, "at first", []int{run.Targets, run.Asked, run.Answered}, []int{4, 3, 0})
	for i, diff := range []string{"+a", "+b", "+b"} {
		request := h.links[i].Request()
		same(t, "the template came along", strings.Contains(string(request.Contents[1].Body), "/previewed"), true)
		// Nobody answers for another.
		h.links[(i+1)%3].Answer(request, "base", broken)
		h.links[i].Answer(request, "base", protocol.ResourceResult{Name: "/previewed", Result: protocol.ResultDrifted, Diff: diff})
	}
	run = must(h.States.Run(t.Context(), h.Admin, run.ID.String()))(t)
	var groups []string
	for _, g := range run.Groups {
		groups = append(groups, fmt.Sprint(g.Nodes.Total, g.Resources[0].Diff))
	}
	same(t, "groups", groups, []string{"2+b", "1+a"})
	same(t, "done", run.Done, true)
	same(t, "the template's version", must(h.States.Template(t.Context(), h.Admin, "motd"))(t).Version, 1)
	h.awaitRevisions("1111")
}
