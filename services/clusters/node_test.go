package clusters_test

import (
	"context"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/fleettest"
	"drover/services/query"
)

func (r *rig) create(name, profile string) models.NodeDetail {
	r.T.Helper()
	r.succeeds(r.Clusters.CreateNode(r.ctx, r.Admin, spec.NewNode{Name: name, Profile: profile, Role: " db ", Tags: []string{"made"}}))
	return r.named(name)
}

func TestANodeIsMadeCheckedRecoveredAndDeleted(t *testing.T) {
	r := newRig(t)
	n := r.create("one", "good")
	if n.Status != models.NodeActive || n.Index != -1 || n.Role != "db" || n.Profile != "good" || n.BuiltAt == nil || n.PhysicalID != r.yard.ids()[0] {
		t.Fatalf("got %+v", n.Node)
	}
	if got := must(r.Clusters.Details(r.ctx, r.Admin, "one"))(t); got.Details["image"].Text() != "good" {
		t.Errorf("details are %v", got)
	}
	r.ends(models.ActionSucceeded, "healthy")(r.Clusters.RecoverNode(r.ctx, r.Admin, "one", spec.Recover{Check: true}))

	r.succeeds(r.Clusters.OperateNode(r.ctx, r.Admin, "one", spec.Operation{Name: "STOP"}))
	r.succeeds(r.Clusters.CheckNode(r.ctx, r.Admin, "one"))
	r.succeeds(r.Clusters.UpdateNode(r.ctx, r.Admin, "one", spec.NodeRevision{NodeUpdate: spec.NodeUpdate{Role: new("web")}}))
	if got := r.named("one"); got.Status != models.NodeError || got.Role != "web" {
		t.Fatalf("a stopped and edited node is %s with role %s", got.Status, got.Role)
	}
	for _, how := range []spec.Recovery{spec.Reboot, spec.Rebuild} {
		r.succeeds(r.Clusters.RecoverNode(r.ctx, r.Admin, "one", spec.Recover{Operation: how}))
		if got := r.named("one"); got.Status != models.NodeActive || got.PhysicalID != n.PhysicalID || got.Recovery != how {
			t.Fatalf("after %s: %+v", how, got.Node)
		}
	}

	r.yard.with(func() { r.yard.down = true })
	r.ends(models.ActionFailed, "Cannot tell")(r.Clusters.CheckNode(r.ctx, r.Admin, "one"))
	r.ends(models.ActionFailed, "Cannot tell")(r.Clusters.RecoverNode(r.ctx, r.Admin, "one", spec.Recover{Check: true}))
	r.ends(models.ActionFailed, "closed")(r.Clusters.RecoverNode(r.ctx, r.Admin, "one", spec.Recover{}))
	if got := r.named("one"); got.Status != models.NodeActive {
		t.Fatalf("a driver's silence made the node %s", got.Status)
	}

	r.yard.with(func() { r.yard.down = false; clear(r.yard.machines) })
	r.succeeds(r.Clusters.CheckNode(r.ctx, r.Admin, "one"))
	if got := r.named("one"); got.Status != models.NodeError || got.PhysicalID != "" {
		t.Fatalf("with its machine gone: %+v", got.Node)
	}
	r.ends(models.ActionFailed, "no machine")(r.Clusters.CheckNode(r.ctx, r.Admin, "one"))
	refused(r.Clusters.RecoverNode(r.ctx, r.Admin, "one", spec.Recover{Operation: spec.Reboot}))(t, "no machine")
	r.succeeds(r.Clusters.RecoverNode(r.ctx, r.Admin, "one", spec.Recover{}))
	if got := r.named("one"); got.ID != n.ID || got.Status != models.NodeActive || got.PhysicalID != r.yard.ids()[0] {
		t.Fatalf("after recreate: %+v", got.Node)
	}

	deletion := r.succeeds(r.Clusters.DeleteNode(r.ctx, r.Admin, "one", spec.Deletion{}))
	refused(r.Nodes.Get(r.ctx, r.Admin, "one"))(t, "there is no node")
	if len(r.yard.ids()) != 0 || deletion.Done != 1 || deletion.Total != 1 {
		t.Errorf("machines %v are left after %+v", r.yard.ids(), deletion)
	}
	inOrder(t, r.timeline("one"), "Create started", "Create succeeded", "Recovery by recreate succeeded", "Deleted; the machine is destroyed")
}

func TestAMachineWhoseAgentIsOnlineIsNotTakenForGone(t *testing.T) {
	r := newRig(t)
	n := r.create("one", "good")
	r.boot(n.Node)
	fleettest.Eventually(t, "whether it is online", true, func() bool { return r.named("one").Online })
	machines := r.yard.machines
	for _, ask := range []func() (models.Action, error){
		func() (models.Action, error) { return r.Clusters.CheckNode(r.ctx, r.Admin, "one") },
		func() (models.Action, error) {
			return r.Clusters.RecoverNode(r.ctx, r.Admin, "one", spec.Recover{Check: true})
		},
	} {
		r.yard.with(func() { r.yard.machines = map[string]*machine{} })
		a := must(ask())(t)
		fleettest.Eventually(t, "the reason", "Waiting, because the driver finds no machine, yet its agent is online", func() string {
			return must(r.Clusters.Action(r.ctx, r.Admin, a.ID.String()))(t).StatusReason
		})
		r.yard.with(func() { r.yard.machines = machines })
		r.ends(models.ActionSucceeded, "healthy")(a, nil)
	}
	if got := r.named("one"); got.PhysicalID != n.PhysicalID {
		t.Errorf("got %+v", got.Node)
	}
}

func TestAMachinesAgentComesUpAsItsNodeAndItsModelStartsAgainAfterRecovery(t *testing.T) {
	r := newRig(t)
	must(r.Apply(`
{kind: StateTemplate, name: motd, spec: {FormatVersion: OOS-2019-06-01-State, States: [{ResourceType: "ACS:File", Properties: {DestinationPath: /etc/motd, Contents: hi}}]}}
---
{kind: StateConfiguration, name: motd, spec: {template: motd, rollout: none}}
---
{kind: Model, name: m, spec: {steps: [approve, {apply: motd}]}}
---
{kind: Policy, name: p, spec: {tags: [made], model: m}}`))(t)
	n := r.create("one", "good")
	if r.Settle(); must(r.Policies.Tally(r.ctx, r.Admin))(t).Unbound != 1 {
		t.Fatal("a node was bound before its machine had reported")
	}
	var token string
	r.yard.with(func() { token = r.yard.machines[n.PhysicalID].token })
	first := r.boot(n.Node)
	refused(r.Nodes.Enrol(r.ctx, protocol.Enrolment{Token: token, Credential: strings.Repeat("x", 30), Name: "thief"}))(t, "wrong or revoked")
	state := func() models.ModelState {
		a, _ := r.Policies.ActiveModel(r.ctx, r.Admin, "one")
		return a.State
	}
	fleettest.Eventually(t, "the model", models.ModelWaiting, state)
	must(r.Policies.Approve(r.ctx, r.Admin, "one", spec.Decision{}))(t)
	must(first.Send(first.Run("motd")))(t)
	fleettest.Eventually(t, "the model", models.ModelComplete, state)

	r.succeeds(r.Clusters.RecoverNode(r.ctx, r.Admin, "one", spec.Recover{}))
	if n = r.named("one"); n.Compliance != protocol.Unknown || n.Online || n.Enrolled || state() != models.ModelRunning {
		t.Fatalf("with a new machine, the model is %s and the node %+v", state(), n.Node)
	}
	fleettest.Eventually(t, "the old agent's close code", protocol.CloseSuperseded, first.CloseCode)
	fleettest.Eventually(t, "the step", "apply motd", func() string {
		a := must(r.Policies.ActiveModel(r.ctx, r.Admin, "one"))(t)
		return a.Step[:len(a.Step)*min(a.Attempt, 1)]
	})
	second := r.boot(n.Node)
	must(second.Send(second.Run("motd")))(t)
	fleettest.Eventually(t, "the model", models.ModelComplete, state)
	inOrder(t, r.timeline("one"), "one-time token", "approved by", "Recovery by recreate", "starting again", "approved before", "the model is complete")
}

func TestANodeMovesToAnotherProfileOfItsTypeOnly(t *testing.T) {
	r := newRig(t)
	must(r.Apply(`
{kind: Profile, name: large, spec: {type: test.yard, properties: {size: "8"}}}
---
{kind: Profile, name: far, spec: {type: test.yard, properties: {zone: b}}}`))(t)
	n := r.create("one", "good")
	update := func(profile string) (models.Action, error) {
		return r.Clusters.UpdateNode(r.ctx, r.Admin, "one", spec.NodeRevision{Profile: profile})
	}
	refused(update("host"))(t, "of type drover.host-1.0")
	refused(update("far"))(t, "the property zone")
	r.ends(models.ActionFailed, "no image")(update("missing"))
	if got := r.named("one"); got.Status != models.NodeActive || got.Profile != "good" {
		t.Fatalf("an update that never began left %+v", got.Node)
	}
	r.succeeds(update("large"))
	if got := r.named("one"); got.PhysicalID != n.PhysicalID || got.Profile != "large" {
		t.Fatalf("in place: %+v", got.Node)
	}
	r.yard.with(func() { r.yard.machines[n.PhysicalID].state = driver.Sick })
	r.succeeds(r.Clusters.CheckNode(r.ctx, r.Admin, "one"))
	if r.succeeds(update("good")); r.named("one").Status != models.NodeError {
		t.Fatal("a change in place made a sick node ACTIVE")
	}
	r.succeeds(update("better"))
	if got := r.named("one"); got.PhysicalID == n.PhysicalID || len(r.yard.ids()) != 1 {
		t.Fatalf("replaced: %+v", got.Node)
	}
}

func TestAMachineWhoseImageIsGoneCanStillBeChangedInPlace(t *testing.T) {
	r := newRig(t)
	r.yard.machines["old"] = &machine{image: "missing", state: driver.Healthy}
	must(r.Clusters.Adopt(r.ctx, r.Admin, spec.Adoption{Identity: "old", Type: "test.yard", Name: "one"}))(t)
	must(r.Apply("{kind: Profile, name: large, spec: {type: test.yard, properties: {image: missing, size: 8}}}"))(t)
	r.succeeds(r.Clusters.UpdateNode(r.ctx, r.Admin, "one", spec.NodeRevision{Profile: "large"}))
	r.ends(models.ActionFailed, "no image")(r.Clusters.RecoverNode(r.ctx, r.Admin, "one", spec.Recover{}))
	if len(r.yard.ids()) != 1 {
		t.Error("a machine was destroyed that could not be made again")
	}
}

func TestReleasingAndAdoptingLeaveTheMachineAlone(t *testing.T) {
	r := newRig(t)
	n := r.create("one", "better")
	in := spec.Adoption{Identity: n.PhysicalID, Type: "test.yard-1.0", Role: "db", Overrides: spec.Values{"Size": spec.IntValue(4)}}
	refused(r.Clusters.Adopt(r.ctx, r.Admin, in))(t, "already the node one")
	stranger := r.Admin
	stranger.DomainID = must(r.Auth.CreateDomain(r.ctx, r.Admin, spec.Domain{Name: "other"}))(t).ID
	refused(r.Clusters.PreviewAdoption(r.ctx, stranger, in))(t, "a node of another domain")
	r.succeeds(r.Clusters.DeleteNode(r.ctx, r.Admin, "one", spec.Deletion{Release: true}))

	profiles := must(r.Clusters.Profiles(r.ctx, r.Admin, query.List{}))(t).Total
	preview := must(r.Clusters.PreviewAdoption(r.ctx, r.Admin, in))(t)
	if got := spec.ObjectValue(preview.Profile.Properties).Text(); got != `{"image":"better","size":4}` || must(r.Clusters.Profiles(r.ctx, r.Admin, query.List{}))(t).Total != profiles {
		t.Errorf("the preview is %s", got)
	}
	in.Snapshot = true
	adopted := must(r.Clusters.Adopt(r.ctx, r.Admin, in))(t)
	p := must(r.Clusters.Profile(r.ctx, r.Admin, "prof-"+adopted.Name))(t)
	if adopted.Status != models.NodeActive || adopted.Role != "db" || len(adopted.Name) != len("node-12345678") || adopted.PhysicalID != n.PhysicalID ||
		!strings.HasPrefix(p.Spec.Properties["image"].Text(), "drover-snapshot-") || p.Spec.Properties["size"].Text() != "4" {
		t.Errorf("adopted %+v with %+v", adopted.Node, p.Spec)
	}
	if _, wiped, _ := r.yard.counts(); wiped != 0 {
		t.Error("the machine was destroyed")
	}
	refused(r.Clusters.Adopt(r.ctx, r.Admin, spec.Adoption{Identity: "nothing", Type: "test.yard"}))(t, "no such machine")

	token := must(r.Clusters.JoinToken(r.ctx, r.Admin, adopted.Name))(t)
	if got := must(r.Nodes.Enrol(r.ctx, protocol.Enrolment{Token: token.Secret, Credential: strings.Repeat("x", 30), Name: "x"}))(t); got.NodeID != adopted.ID {
		t.Errorf("its agent came up as %v", got)
	}
	refused(r.Clusters.JoinToken(r.ctx, r.Admin, adopted.Name))(t, "has an agent")

	r.cluster("desired_capacity: 1")
	r.succeeds(r.Clusters.AddNodes(r.ctx, r.Admin, "web", spec.Members{Nodes: []string{adopted.Name}}))
	if a := r.succeeds(r.Clusters.ScaleIn(r.ctx, r.Admin, "web", spec.Scale{})); a.Outputs.NodesRemoved[0].Name != "web-1" {
		t.Errorf("the cluster gave up %+v", a.Outputs.NodesRemoved)
	}
}

// stall holds every call of one kind, after it has taken effect, until the function that it returns is called.
func (r *rig) stall(call string) (reached <-chan struct{}, release func()) {
	in, out := make(chan struct{}, 1000), make(chan struct{})
	r.yard.with(func() {
		r.yard.meddle = func(ctx context.Context, name string, done bool) error {
			if name != call || !done {
				return nil
			}
			in <- struct{}{}
			select {
			case <-out:
			case <-ctx.Done():
			}
			return errDown
		}
	})
	return in, func() {
		r.yard.with(func() { r.yard.meddle = nil })
		close(out)
	}
}

func TestACancelledCreateLosesNoMachineAndAForcedDeleteWaitsForIt(t *testing.T) {
	r := newRig(t)
	reached, release := r.stall("create")
	a := must(r.Clusters.CreateNode(r.ctx, r.Admin, spec.NewNode{Name: "one", Profile: "good"}))(t)
	b := must(r.Clusters.CreateNode(r.ctx, r.Admin, spec.NewNode{Name: "two", Profile: "good"}))(t)
	<-reached
	<-reached
	refused(r.Clusters.CheckNode(r.ctx, r.Admin, "one"))(t, "action in progress")
	refused(r.Clusters.DeleteNode(r.ctx, r.Admin, "two", spec.Deletion{}))(t, "force")
	must(r.Clusters.Cancel(r.ctx, r.Admin, a.ID.String()))(t)
	deletion := must(r.Clusters.DeleteNode(r.ctx, r.Admin, "two", spec.Deletion{Force: true}))(t)
	if deletion.Status != models.ActionQueued {
		t.Errorf("the deletion is %s while the machine is being made", deletion.Status)
	}
	release()
	r.ends(models.ActionCancelled, "Cancelled by")(a, nil)
	r.ends(models.ActionCancelled, "Cancelled by")(b, nil)
	r.succeeds(deletion, nil)
	if got, ids := r.named("one"), r.yard.ids(); got.Status != models.NodeError || len(ids) != 1 || got.PhysicalID != ids[0] {
		t.Errorf("the machines are %v, and the node is %+v", ids, got.Node)
	}
	refused(r.Clusters.Cancel(r.ctx, r.Admin, a.ID.String()))(t, "ended already")
}

func TestAnActionTimesOutAndWaitsOutAFreeze(t *testing.T) {
	r := newRig(t)
	r.cluster("desired_capacity: 1")
	c := r.cluster("desired_capacity: 1, timeout: 1s")
	must(r.Gateway.Freeze(r.ctx, r.Admin, ""))(t)
	a := must(r.Clusters.DeleteNode(r.ctx, r.Admin, "web-1", spec.Deletion{}))(t)
	if !strings.Contains(a.StatusReason, "frozen") {
		t.Errorf("under a freeze the reason is %q", a.StatusReason)
	}
	r.ends(models.ActionCancelled, "")(r.Clusters.Cancel(r.ctx, r.Admin, a.ID.String()))
	if got := r.web(); got.DesiredCapacity != 1 || got.Nodes[0].Status != models.NodeActive || len(r.yard.ids()) != 1 {
		t.Fatalf("after a deletion that never began: %+v", got)
	}
	must(r.Backup.Resume(r.ctx, r.Admin, ""))(t)

	r.yard.with(func() { r.yard.machines[c.Nodes[0].PhysicalID].state = driver.Busy })
	r.ends(models.ActionFailed, "Timed out after 1 second")(r.Clusters.CheckNode(r.ctx, r.Admin, "web-1"))
}

func TestSecretsOfProfilesAndOperationsAreNeverShown(t *testing.T) {
	r := newRig(t)
	const file = "{kind: Profile, name: locked, spec: {type: test.yard, properties: {password: %q}}}"
	for _, step := range []struct {
		password string
		want     models.Effect
	}{{"hunter1", models.Created}, {"hunter2", models.Updated}, {"hunter2", models.Unchanged}, {spec.Hidden, models.Unchanged}} {
		if got := must(r.Apply(file, step.password))(t)[0].Action; got != step.want {
			t.Errorf("saving %s: %s, want %s", step.password, got, step.want)
		}
	}
	r.create("one", "locked")
	refused(r.Apply(file, "hunter3"))(t, "while the profile is in use")
	refused(0, r.Clusters.DeleteProfile(r.ctx, r.Admin, "locked"))(t, "in use by 1 node")
	refused(r.Apply("{kind: Profile, name: copy, spec: {type: test.yard, properties: {password: (hidden)}}}"))(t, "give the value")
	const zoned = "{kind: Profile, name: zoned, spec: {type: test.yard, properties: {zone: %q}}}"
	must(r.Apply(zoned, "eu"))(t)
	refused(r.Apply(zoned, spec.Hidden))(t, "give the value")
	r.succeeds(r.Clusters.OperateNode(r.ctx, r.Admin, "one", spec.Operation{Name: "stop", Parameters: spec.Values{"password": spec.StringValue("hunter4")}}))
	var leaks int
	err := r.DB.Read(r.ctx).Raw(`SELECT count(*) FROM (
		SELECT p::text FROM profiles p UNION ALL SELECT a::text FROM actions a UNION ALL SELECT e::text FROM events e) everything (line) WHERE line LIKE '%hunter%'`).Scan(&leaks).Error
	if must(0, err)(t); leaks != 0 {
		t.Errorf("%d rows hold a secret", leaks)
	}
}
