package operations_test

import (
	"fmt"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/query"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type rig struct{ *fleettest.Fleet }

func hello(platform, boot string) protocol.Hello {
	return protocol.Hello{
		Facts:     spec.Values{"boot_id": spec.StringValue(boot)},
		Abilities: &protocol.Abilities{Platform: platform, Refusals: map[protocol.RequestKind]string{"command": "", "reboot": "", "upgrade": ""}},
	}
}

func (r rig) agent(name string) *fleettest.Link {
	return r.Greet(r.Join(name), hello("linux-amd64", "first"))
}

func (r rig) start(in spec.FleetOperation) string {
	r.T.Helper()
	if in.Targets.Nodes == nil {
		in.Targets.All = true
	}
	return fleettest.Must(r.Operations.Start(r.T.Context(), r.Admin, in, false))(r.T).ID.String()
}

// await waits until an operation's state, progress and reason read as wanted.
func (r rig) await(id, want string) {
	r.T.Helper()
	fleettest.Eventually(r.T, "the operation", want, func() string {
		o := fleettest.Must(r.Operations.Get(r.T.Context(), r.Admin, id))(r.T)
		return strings.TrimSuffix(fmt.Sprintf("%s: %s; %s", o.State, o.Progress(), o.Reason), "; ")
	})
}

func (r rig) end(link *fleettest.Link, request protocol.Request, ending protocol.Ending) {
	r.T.Helper()
	fleettest.Must(0, r.Operations.Hear(r.T.Context(), link.Session, protocol.Outcome{ID: request.Chore.ID, Ending: ending}))(r.T)
}

var command = spec.FleetOperation{Kind: spec.CommandOperation, Command: "true"}

func TestEveryNodeThatCannotGoHasItsReason(t *testing.T) {
	t.Parallel()
	r := rig{fleettest.New(t)}
	r.agent("able")
	r.Join("away")
	r.Connect(r.Join("old"), spec.Values{"boot_id": spec.StringValue("first")})
	r.Greet(r.Join("arm"), hello("linux-arm64", "first"))
	r.Greet(r.Join("watcher"), protocol.Hello{Observe: true})
	r.agent("paused")
	fleettest.Must(r.Nodes.Pause(t.Context(), r.Admin, "paused", spec.Pause{Reason: "at work"}))(t)
	fleettest.Must(r.Apply("{kind: Node, name: locked, spec: {macs: ['52:54:00:00:00:01']}}"))(t)
	// A machine gets its agent by an install, which is not what is tested here.
	locked := r.agent("locked-host").Session.Actor.ID
	fleettest.Must(r.Netboot.SetLock(t.Context(), r.Admin, "locked", true))(t)
	fleettest.Must(0, r.DB.Read(t.Context()).Exec("UPDATE machines SET node_id = ?", locked).Error)(t)

	always := "away: offline; locked: no agent; paused: paused; watcher: only observes; "
	for kind, want := range map[spec.OperationKind]string{
		spec.CommandOperation: always + "old: too old",
		spec.RebootOperation:  always + "locked-host: machine is locked",
		spec.UpgradeOperation: always + "old: too old; arm: for linux-arm64",
	} {
		in := spec.FleetOperation{Kind: kind, Targets: spec.Selection{All: true}}
		if kind == spec.CommandOperation {
			in.Command = "true"
		}
		plan, reasons := fleettest.Must(r.Operations.Start(t.Context(), r.Admin, in, true))(t).Plan, map[string]string{}
		for _, skipped := range plan.Skipped {
			for _, node := range skipped.Nodes {
				reasons[node.Name] = skipped.Reason
			}
		}
		wanted := strings.Split(want, "; ")
		for _, pair := range wanted {
			if name, words, _ := strings.Cut(pair, ": "); !strings.Contains(reasons[name], words) || plan.Going() != 8-len(wanted) {
				t.Errorf("%s: %d go, and the rest are %q; want %s", kind, plan.Going(), reasons, pair)
			}
		}
	}
	if all := fleettest.Must(r.Operations.List(t.Context(), r.Admin, query.List{}))(t); all.Total != 0 {
		t.Errorf("dry runs have left %+v", all.Items)
	}
}

func TestOnlyAnAuthorChoosesWhatNodesRun(t *testing.T) {
	t.Parallel()
	r := rig{fleettest.New(t)}
	link, operator := r.agent("a"), r.Admin
	r.agent("b")
	operator.Permissions = []spec.Permission{spec.PermitOperate}
	for _, in := range []spec.FleetOperation{command, {Kind: " Command", Command: "true"}, {Kind: spec.UpgradeOperation, Binary: "mine"}} {
		in.Targets.All = true
		if _, err := r.Operations.Start(t.Context(), operator, in, false); !models.Refused(err, models.Forbidden) {
			t.Errorf("%+v: got %v", in, err)
		}
	}
	id := r.start(command)
	r.end(link, link.Request(), protocol.EndedBadly)
	r.await(id, "halted: 1 failed, 1 waiting; a failed: it failed")
	_, resumed := r.Operations.Resume(t.Context(), operator, id)
	if _, read := r.Operations.Results(t.Context(), operator, id, "", 0); !models.Refused(resumed, models.Forbidden) || !models.Refused(read, models.Forbidden) {
		t.Errorf("resuming gave %v, and reading %v", resumed, read)
	}
	fleettest.Must(r.Operations.Cancel(t.Context(), operator, id))(t)
}

func TestAnOperationKeepsItsNodesAndStandsStillInAFreeze(t *testing.T) {
	t.Parallel()
	r := rig{fleettest.New(t)}
	first, second := r.agent("a"), r.agent("b")
	id := r.start(command)
	request := first.Request()
	r.agent("latecomer")
	fleettest.Must(r.Gateway.Freeze(t.Context(), r.Admin, ""))(t)
	// Only a node that has been asked can say how it went, and only once.
	r.end(second, request, protocol.EndedBadly)
	r.end(first, request, protocol.EndedWell)
	r.end(first, request, protocol.EndedBadly)
	fleettest.Must(0, r.Operations.Worker().Run(t.Context(), r.Admin))(t)
	r.await(id, "running: 1 working, 1 waiting; stands still while Drover is frozen")
	if _, err := r.Operations.Start(t.Context(), r.Admin, spec.FleetOperation{Kind: spec.RebootOperation, Targets: spec.Selection{All: true}}, false); !models.Refused(err, models.Conflict) {
		t.Errorf("a start in a freeze gave %v", err)
	}
	fleettest.Must(r.Backup.Resume(t.Context(), r.Admin, ""))(t)
	r.end(second, second.Request(), protocol.EndedWell)
	r.await(id, "complete: 2 succeeded")
}

func TestARebootHoldsRecoveryAndOtherOperations(t *testing.T) {
	t.Parallel()
	r := rig{fleettest.New(t)}
	link := r.agent("a")
	fleettest.Must(r.Apply("{kind: Cluster, name: web, spec: {profile: host}}"))(t)
	r.Await(r.Clusters.AddNodes(t.Context(), r.Admin, "web", spec.Members{Nodes: []string{"a"}}))
	health := func() string {
		return fleettest.Must(r.Clusters.Cluster(t.Context(), r.Admin, "web"))(t).Nodes[0].HealthReason
	}
	reboot := r.start(spec.FleetOperation{Kind: spec.RebootOperation, Rollout: spec.Rollout{None: true}})
	if request := link.Request(); request.Kind != protocol.RequestReboot || request.BootID != "first" || health() != "recovery is held while an operation reboots it" {
		t.Errorf("it was asked %+v, and its cluster says %q", request, health())
	}
	other := r.start(command)
	r.await(other, "running: 1 waiting; waits for a, because operation "+reboot[:8]+" is at work on it")
	link = r.Greet(link.Session.Actor, hello("linux-amd64", "second"))
	r.await(reboot, "complete: 1 succeeded")
	if health() != "" {
		t.Errorf("its cluster still says %q", health())
	}
	r.await(other, "running: 1 working; batch 1, of canaries, goes to 1 node")
	if _, err := r.Operations.Offered(t.Context(), link.Session.Actor, "c0de"); !models.Refused(err, models.NotFound) {
		t.Errorf("a node that is not being upgraded was offered a binary: %v", err)
	}
}
