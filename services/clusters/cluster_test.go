package clusters_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/fleetfile"
	"drover/services/fleettest"
)

// roll is the members as "name:profile", and the status of any that is not ACTIVE.
func roll(c models.ClusterDetail) string {
	var all []string
	for _, m := range c.Nodes {
		all = append(all, strings.TrimSuffix(fmt.Sprintf("%s#%d:%s:%s", m.Name, m.Index, m.Profile, m.Status), ":ACTIVE"))
	}
	return strings.Join(all, " ")
}

func (r *rig) hasMembers(want string) models.ClusterDetail {
	r.T.Helper()
	c := r.web()
	if got := roll(c); got != want {
		r.T.Fatalf("the members are %q, want %q", got, want)
	}
	return c
}

func TestAClusterScalesWithinItsLimitsAndNeverGivesAnIndexTwice(t *testing.T) {
	r := newRig(t)
	if c := r.cluster("desired_capacity: 3, min_size: 2, max_size: 4, tags: [web]"); c.Status != models.ClusterActive || c.BuiltAt == nil || !slices.Equal(c.Nodes[0].Tags, []string{"web"}) {
		t.Fatalf("got %+v", c)
	}
	refused(r.Clusters.ScaleOut(r.ctx, r.Admin, "web", spec.Scale{Count: new(2)}))(t, "above the max_size of 4")
	refused(r.Clusters.ScaleIn(r.ctx, r.Admin, "web", spec.Scale{Count: new(0)}))(t, "from 1")
	must(r.Nodes.Update(r.ctx, r.Admin, "web-1", spec.NodeUpdate{Tainted: new(true)}, nil))(t)
	if a := r.succeeds(r.Clusters.ScaleIn(r.ctx, r.Admin, "web", spec.Scale{})); a.Outputs.NodesRemoved[0].Name != "web-1" || len(a.Children) != 1 {
		t.Errorf("got %+v", a)
	}
	refused(r.Clusters.DeleteNode(r.ctx, r.Admin, "web-2", spec.Deletion{}))(t, "below the min_size of 2")
	r.succeeds(r.Clusters.CreateNode(r.ctx, r.Admin, spec.NewNode{Name: "named", Profile: "better", Cluster: "web"}))
	r.succeeds(r.Clusters.ScaleOut(r.ctx, r.Admin, "web", spec.Scale{}))
	r.hasMembers("web-2#2:good web-3#3:good named#4:better web-5#5:good")
	refused(r.Clusters.CreateNode(r.ctx, r.Admin, spec.NewNode{Name: "extra", Profile: "good", Cluster: "web"}))(t, "is full")

	// A file that leaves the size out keeps it, and leaves members of another profile alone.
	if got := must(r.Apply("{kind: Cluster, name: web, spec: {profile: good, config: {node.name.format: web-$I}, min_size: 2, max_size: 4, tags: [web]}}"))(t); got[0].Action != models.Unchanged {
		t.Errorf("got %+v", got)
	}
	file := []fleetfile.File{{Name: "f", Content: []byte("{kind: Cluster, name: web, spec: {profile: good, desired_capacity: 1}}")}}
	if got := must(r.Files.Apply(r.ctx, r.Admin, file, true))(t)[0]; got.Leaves.Total != 3 || !slices.Contains(got.Warnings, "This destroys 3 machines.") {
		t.Errorf("a dry run says %+v", got)
	}
	r.hasMembers("web-2#2:good web-3#3:good named#4:better web-5#5:good")

	r.succeeds(r.Clusters.DeleteCluster(r.ctx, r.Admin, "web", spec.Deletion{}))
	refused(r.Clusters.Cluster(r.ctx, r.Admin, "web"))(t, "there is no cluster")
	if ids := r.yard.ids(); len(ids) != 0 {
		t.Errorf("machines %v are left", ids)
	}
}

func TestASlipInTheNameFormatIsPointedOut(t *testing.T) {
	r := newRig(t)
	for config, want := range map[string]string{
		"{node: {name: {format: web-$I}}}": `The config key "node" has no effect: only node.name.format has.`,
		"{node.name.format: web-$2i}":      `Every new member is named "web-$2i". Put $I in node.name.format for its index.`,
		"{node.name.format: web-$2I}":      "",
	} {
		change := must(r.Apply("{kind: Cluster, name: web, spec: {profile: good, config: %s}}", config))(t)[0]
		if got := strings.Join(change.Warnings, " "); got != want {
			t.Errorf("%s: got %q, want %q", config, got, want)
		}
	}
}

func TestMembersAreAddedRemovedAndReplacedWithTheirNamesAndRoles(t *testing.T) {
	r := newRig(t)
	r.cluster("desired_capacity: 1, min_size: 1, max_size: 2")
	r.create("a", "good")
	r.create("b", "better")
	r.ends(models.ActionFailed, "says so")(r.Clusters.CreateNode(r.ctx, r.Admin, spec.NewNode{Name: "sick", Profile: "crashing"}))
	r.Join("metal")
	_, err := r.Clusters.AddNodes(r.ctx, r.Admin, "web", spec.Members{Nodes: []string{"nobody", "sick", "metal", "web-1", "a", "a", "b"}})
	inOrder(t, fmt.Sprint(err), `no node "nobody"`, "sick is ERROR", "metal is of type", "web-1 is a member", "a is named twice", "is full")

	r.succeeds(r.Clusters.AddNodes(r.ctx, r.Admin, "web", spec.Members{Nodes: []string{"a"}}))
	r.succeeds(r.Clusters.ReplaceNodes(r.ctx, r.Admin, "web", spec.Replacement{Nodes: map[string]string{"a": "b"}}))
	if c, a := r.hasMembers("web-1#1:good b#3:better"), r.named("a"); c.DesiredCapacity != 2 || c.Nodes[1].Role != "db" || a.Index != -1 || a.ClusterID != nil || a.Role != "db" {
		t.Errorf("got %+v and %+v", c, a.Node)
	}
	refused(r.Clusters.RemoveNodes(r.ctx, r.Admin, "web", spec.Members{Nodes: []string{"web-1", "b"}}))(t, "too small")
	r.succeeds(r.Clusters.RemoveNodes(r.ctx, r.Admin, "web", spec.Members{Nodes: []string{"web-1"}, Destroy: true}))
	r.succeeds(r.Clusters.DeleteCluster(r.ctx, r.Admin, "web", spec.Deletion{Release: true}))
	if _, wiped, _ := r.yard.counts(); wiped != 1 || r.named("b").Index != -1 {
		t.Errorf("%d machines were destroyed", wiped)
	}
}

func TestAMemberThatIsLetGoKeepsItsMachine(t *testing.T) {
	r := newRig(t)
	r.cluster("desired_capacity: 2, rollout: none")
	r.create("spare", "good")
	machines := r.yard.ids()
	must(r.Gateway.Freeze(r.ctx, r.Admin, ""))(t)

	recovery := must(r.Clusters.RecoverNode(r.ctx, r.Admin, "web-1", spec.Recover{}))(t)
	refused(r.Clusters.RemoveNodes(r.ctx, r.Admin, "web", spec.Members{Nodes: []string{"web-1"}}))(t, "node web-1 has an action in progress")
	refused(r.Clusters.ReplaceNodes(r.ctx, r.Admin, "web", spec.Replacement{Nodes: map[string]string{"web-1": "spare"}}))(t, "node web-1 has an action in progress")
	r.ends(models.ActionCancelled, "")(r.Clusters.Cancel(r.ctx, r.Admin, recovery.ID.String()))

	deletion := must(r.Clusters.DeleteCluster(r.ctx, r.Admin, "web", spec.Deletion{}))(t)
	refused(r.Clusters.DeleteCluster(r.ctx, r.Admin, "web", spec.Deletion{Release: true, Force: true}))(t, "wait for it, or cancel it")
	r.ends(models.ActionCancelled, "")(r.Clusters.Cancel(r.ctx, r.Admin, deletion.ID.String()))

	must(r.Clusters.UpdateCluster(r.ctx, r.Admin, "web", spec.ClusterUpdate{Profile: "better"}))(t)
	r.succeeds(r.Clusters.DeleteCluster(r.ctx, r.Admin, "web", spec.Deletion{Release: true, Force: true}))
	must(r.Backup.Resume(r.ctx, r.Admin, ""))(t)
	r.rest()
	if got, n := r.yard.ids(), r.named("web-1"); !slices.Equal(got, machines) || n.Status != models.NodeActive || n.Profile != "good" {
		t.Errorf("the machines were %v and are %v, and web-1 is %+v", machines, got, n.Node)
	}
}

func TestARollingUpdateStopsAtItsFirstFailureAndGoesBack(t *testing.T) {
	r := newRig(t)
	before := r.cluster("desired_capacity: 4, rollout: {pause: 0, batch: 2}")
	update := func(profile string) (models.Action, error) {
		return r.Clusters.UpdateCluster(r.ctx, r.Admin, "web", spec.ClusterUpdate{Profile: profile})
	}
	refused(update("host"))(t, "of type")
	r.ends(models.ActionFailed, "Stopped at batch 1")(update("missing"))
	r.hasMembers(roll(before))
	r.ends(models.ActionFailed, "Stopped at batch 1")(update("crashing"))
	c := r.hasMembers("web-1#1:crashing:ERROR web-2#2:good web-3#3:good web-4#4:good")
	if c.Status != models.ClusterWarning || c.Profile != "good" || c.Spec.Profile != "crashing" || c.Nodes[1].PhysicalID != before.Nodes[1].PhysicalID {
		t.Fatalf("got %+v", c)
	}
	if a := r.succeeds(update("good")); len(a.Children) != 1 {
		t.Errorf("going back took %d members", len(a.Children))
	}
	r.hasMembers(roll(before))

	must(r.Apply("{kind: Cluster, name: web, spec: {profile: better, desired_capacity: 5, config: {node.name.format: web-$I}, rollout: {pause: 0, batch: 2}}}"))(t)
	a := r.succeeds(models.Action{ID: *r.web().ActionID}, nil)
	r.hasMembers("web-1#1:better web-2#2:better web-3#3:better web-4#4:better web-5#5:better")
	if p := a.Children; a.Done != 5 || a.Total != 5 || p[1].StartedAt.Before(*p[0].EndedAt) || p[3].StartedAt.Before(*p[1].EndedAt) || p[3].StartedAt.Before(*p[2].EndedAt) {
		t.Errorf("the batches overlap: %+v", a)
	}
	r.succeeds(r.Clusters.UpdateCluster(r.ctx, r.Admin, "web", spec.ClusterUpdate{Profile: "good", ProfileOnly: true, Name: new("site")}))
	if c := must(r.Clusters.Cluster(r.ctx, r.Admin, "site"))(t); c.Profile != "good" || c.Nodes[0].Profile != "better" {
		t.Errorf("got %+v", c)
	}
}

func TestARetriedUpdateStartsWithTheMemberThatFailed(t *testing.T) {
	r := newRig(t)
	before := r.cluster("desired_capacity: 3, rollout: {pause: 0}")
	update := func(profile string) (models.Action, error) {
		return r.Clusters.UpdateCluster(r.ctx, r.Admin, "web", spec.ClusterUpdate{Profile: profile})
	}
	for range 3 {
		r.ends(models.ActionFailed, "Stopped at batch 1")(update("crashing"))
		r.hasMembers("web-1#1:crashing:ERROR web-2#2:good web-3#3:good")
	}

	// A machine that has been mended since is only watched.
	mended := r.named("web-1").PhysicalID
	r.yard.with(func() { r.yard.machines[mended].state = driver.Healthy })
	r.succeeds(r.Clusters.CheckNode(r.ctx, r.Admin, "web-1"))
	a := r.ends(models.ActionFailed, "Stopped at batch 2")(update("crashing"))
	if r.named("web-1").PhysicalID != mended || len(a.Outputs.Destroys) != 2 || a.Children[0].Target != "web-1" {
		t.Errorf("got %+v", a)
	}
	r.succeeds(update("good"))
	r.hasMembers(roll(before))

	// One that could not be destroyed still has its old machine, however well that runs.
	r.yard.with(func() {
		r.yard.meddle = func(_ context.Context, call string, _ bool) error {
			return map[string]error{"delete": driver.Refuse("it is locked")}[call]
		}
	})
	r.ends(models.ActionFailed, "is locked")(update("better"))
	r.yard.with(func() { r.yard.meddle = nil })
	r.succeeds(r.Clusters.CheckNode(r.ctx, r.Admin, "web-1"))
	r.succeeds(update("better"))
	r.yard.with(func() {
		for id, m := range r.yard.machines {
			if m.image != "better" {
				t.Errorf("the machine %s runs %s", id, m.image)
			}
		}
	})
	if a := r.succeeds(update("better")); len(a.Children) != 0 {
		t.Errorf("an update that had succeeded was repeated: %+v", a)
	}
}

func TestARollingUpdateWaitsForTheAgentThatAMemberHad(t *testing.T) {
	r := newRig(t)
	for _, m := range r.cluster("desired_capacity: 2, rollout: {pause: 0, timeout: 1s}").Nodes {
		r.boot(m.Node)
	}
	r.ends(models.ActionFailed, "its agent is not online")(r.Clusters.UpdateCluster(r.ctx, r.Admin, "web", spec.ClusterUpdate{Profile: "better"}))
	r.hasMembers("web-1#1:better:ERROR web-2#2:good")
}

func TestCancellingAScaleOutDeletesWhatItWasMaking(t *testing.T) {
	r := newRig(t)
	r.cluster("desired_capacity: 1")
	reached, release := r.stall("create")
	a := must(r.Clusters.ScaleOut(r.ctx, r.Admin, "web", spec.Scale{Count: new(2)}))(t)
	<-reached
	refused(r.Clusters.CheckNode(r.ctx, r.Admin, "web-1"))(t, "its cluster web has an action in progress")
	refused(r.Clusters.ScaleIn(r.ctx, r.Admin, "web", spec.Scale{}))(t, "action in progress")
	must(r.Clusters.Cancel(r.ctx, r.Admin, a.ID.String()))(t)
	release()
	r.ends(models.ActionCancelled, "")(a, nil)
	if c := r.hasMembers("web-1#1:good"); c.DesiredCapacity != 1 || len(r.yard.ids()) != 1 {
		t.Errorf("the size is %d, with machines %v", c.DesiredCapacity, r.yard.ids())
	}
}

func TestAClusterWhoseDeletionFailsKeepsItsMembersAndMakesNoMore(t *testing.T) {
	r := newRig(t)
	r.cluster("desired_capacity: 2, health: {interval: 1s}")
	r.yard.with(func() { r.yard.down = true })
	r.ends(models.ActionFailed, "still has 2 members")(r.Clusters.DeleteCluster(r.ctx, r.Admin, "web", spec.Deletion{}))
	r.yard.with(func() { r.yard.down = false })
	r.succeeds(r.Clusters.CheckCluster(r.ctx, r.Admin, "web"))
	r.succeeds(r.Clusters.OperateCluster(r.ctx, r.Admin, "web", spec.ClusterOperation{Operation: spec.Operation{Name: "stop"}}))
	r.succeeds(r.Clusters.RemoveNodes(r.ctx, r.Admin, "web", spec.Members{Nodes: []string{"web-1"}, Destroy: true}))
	if c := r.web(); !strings.Contains(c.Held, "deletion did not finish") {
		t.Errorf("got %+v", c)
	}
	r.succeeds(r.Clusters.DeleteCluster(r.ctx, r.Admin, "web", spec.Deletion{}))
	if made, wiped, _ := r.yard.counts(); made != 2 || wiped != 2 {
		t.Errorf("%d were made and %d destroyed", made, wiped)
	}
}

func TestAModelJoinsHostsToAClusterWhichSelectsThemAndNeverHarmsThem(t *testing.T) {
	r := newRig(t)
	const file = `
{kind: Cluster, name: web, spec: {profile: host, max_size: 2}}
---
{kind: StateTemplate, name: t, spec: {FormatVersion: OOS-2019-06-01-State, Parameters: {text: {Type: String, Default: plain}},
  States: [{ResourceType: "ACS:File", Properties: {DestinationPath: /etc/motd, Contents: "{{ text }}"}}]}}
---
{kind: StateConfiguration, name: site, spec: {template: t, rollout: none, targets: {cluster: WEB},
  overrides: [{nodes: [b], parameters: {text: node}}, {cluster: web, parameters: {text: cluster}}, {tags: [web], parameters: {text: tag}}]}}
---
{kind: Model, name: m, spec: {steps: [{join: web}, {join: web}]}}
---
{kind: Policy, name: p, spec: {tags: [web], model: m}}`
	must(r.Apply(file))(t)
	links := map[string]*fleettest.Link{}
	for _, name := range []string{"a", "b", "c"} {
		links[name] = r.Connect(r.Join(name, "web"), nil)
		fleettest.Eventually(t, name+"'s model", true, func() bool {
			a, _ := r.Policies.ActiveModel(r.ctx, r.Admin, name)
			return a.State == models.ModelComplete || strings.Contains(a.Reason, "is full")
		})
	}
	r.hasMembers("a#1:host b#2:host")
	for name, want := range map[string]string{"a": "cluster", "b": "node"} {
		fleettest.Eventually(t, name+"'s parameter", want, func() string { return links[name].Held("site").Parameters["text"].Text() })
	}
	for _, change := range must(r.Apply(file))(t) {
		if change.Action != models.Unchanged {
			t.Errorf("applying again: %+v", change)
		}
	}
	refused(r.Clusters.DeleteCluster(r.ctx, r.Admin, "web", spec.Deletion{}))(t, "in use by model m")
	refused(r.Clusters.UpdateCluster(r.ctx, r.Admin, "web", spec.ClusterUpdate{Name: new("other")}))(t, "configuration site, model m")
	refused(r.Clusters.RecoverNode(r.ctx, r.Admin, "a", spec.Recover{}))(t, "cannot recover")

	r.succeeds(r.Clusters.ScaleIn(r.ctx, r.Admin, "web", spec.Scale{}))
	fleettest.Eventually(t, "b's configuration", "", func() string { return links["b"].Held("site").Name })
	fleettest.Eventually(t, "the members", "a#1:host c#3:host", func() string { return roll(r.web()) })
	if b := r.named("b"); !b.Online {
		t.Errorf("the host that left is %+v", b.Node)
	}
}
