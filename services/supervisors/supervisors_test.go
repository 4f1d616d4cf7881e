package supervisors_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/fleettest"
	"drover/services/query"
	"drover/services/supervisors"
)

func TestASupervisorIsPendingUntilRegisteredAndAPublishNeverApproves(t *testing.T) {
	r := newRig(t)
	in := spec.Publication{Name: "outside", Hostname: "box.example", SecretKey: "sesame", Labels: spec.Labels{" Zone ": " eu "}}
	sup := must(r.s.Publish(r.ctx, r.Admin, in))(t)
	if sup.State != models.SupervisorPending || sup.Labels["zone"] != "eu" || len(sup.SupervisorID) != len("supervisor-")+12 {
		t.Fatalf("got %+v", sup)
	}
	id := sup.SupervisorID
	refused(r.s.Enable(r.ctx, r.Admin, id))(t, supervisors.CodeSupervisorState, "register it first")
	refused(r.s.Publish(r.ctx, r.Admin, spec.Publication{Name: "thief", Hostname: "BOX.example"}))(t, "", "secret key")
	for _, want := range []models.SupervisorState{models.SupervisorPending, models.SupervisorEnabled} {
		r.age()
		fleettest.Eventually(t, "the state", models.SupervisorDisconnected, r.state(id))
		if got := must(r.s.Publish(r.ctx, r.Admin, in))(t); got.State != want || got.ID != sup.ID {
			t.Fatalf("after a publish it is %s, want %s", got.State, want)
		}
		if got := must(r.s.Register(r.ctx, r.Admin, id, spec.SupervisorUpdate{Priority: new(7)}))(t); got.State != models.SupervisorEnabled || got.Priority != 7 {
			t.Fatalf("got %+v", got)
		}
	}
	must(0, r.s.Deregister(r.ctx, r.Admin, id, false))(t)
	refused(r.s.Supervisor(r.ctx, r.Admin, id))(t, "", "there is no supervisor")
}

func TestASupervisorThatOnlyPublishesAndListsRunsAndRecoversAPlugin(t *testing.T) {
	r := newRig(t)
	publish := func(found ...spec.PublishedPlugin) models.Instance {
		must(r.s.Publish(r.ctx, r.Admin, spec.Publication{Name: "outside", Hostname: "box", Plugins: found}))(t)
		return append(r.instances(r.Admin), models.Instance{})[0]
	}
	if publish(spec.PublishedPlugin{PluginID: "stray", Version: "1", State: spec.InstanceActive, Endpoint: "grpc://box:1"}).PluginID != "" {
		t.Error("an instance that nobody placed was taken up")
	}
	must(r.s.Register(r.ctx, r.Admin, "outside", spec.SupervisorUpdate{}))(t)
	r.plugin("")
	active := spec.PublishedPlugin{PluginID: "hello", Version: "1", State: spec.InstanceActive, Endpoint: "grpc://127.0.0.1:1"}
	i := publish(active)
	if got := must(r.s.Endpoint(r.ctx, r.Admin, "hello", spec.EndpointRequest{}))(t); got.Endpoint != active.Endpoint || !i.Managed {
		t.Fatalf("got %+v of %+v", got, i)
	}
	refused(0, r.s.Deregister(r.ctx, r.Admin, "outside", false))(t, supervisors.CodeHasInstances, "")
	must(r.s.Recover(r.ctx, r.Admin, "hello"))(t)
	refused(r.s.Recover(r.ctx, r.Admin, "hello"))(t, supervisors.CodeInstanceState, "RE_PROVISIONING")
	if got := publish(active).State; got != spec.InstanceReprovisioning {
		t.Errorf("a publish that was on its way made it %s", got)
	}
	must(r.s.Fetching(r.ctx, r.Admin, " BOX "))(t)
	if got := publish(active).State; got != spec.InstanceActive {
		t.Errorf("after the supervisor had listed, it is %s", got)
	}
	if got := must(r.s.Probe(r.ctx, r.Admin, "hello"))(t); got.State != spec.InstanceError {
		t.Errorf("with a closed port it is %s", got.State)
	}
	publish(active)
	if got := publish(); got.State != spec.InstanceError || got.Endpoint != "" {
		t.Errorf("unreported, it is %+v", got)
	}
}

func TestPlacementGoesByLabelsSpreadPriorityAndLoadAndSaysWhyNothingFits(t *testing.T) {
	r := newRig(t)
	a, b, c := r.agent("a", spec.RunDocker, spec.Labels{"zone": "eu"}), r.agent("b", spec.RunDocker, spec.Labels{"zone": "eu"}), r.agent("c", spec.RunProcess, spec.Labels{"zone": "eu"}).registered()
	d := r.agent("d", spec.RunDocker, spec.Labels{"zone": "us"}).registered()
	const why = "a (and 1 more) is not registered; d lacks the label zone=eu; c runs processes, and the version has no binary"
	if got := r.plugin("labels: {zone: eu}").Warnings; len(got) != 1 || !strings.Contains(got[0], why) {
		t.Errorf("the warnings are %q", got)
	}
	refused(r.s.Endpoint(r.ctx, r.Admin, "hello", spec.EndpointRequest{}))(t, supervisors.CodeNoSupervisor, why)
	r.plugin("labels: {zone: eu}, replicas: 0")
	a.registered()
	must(r.s.Register(r.ctx, r.Admin, "b", spec.SupervisorUpdate{Priority: new(1)}))(t)
	r.plugin("labels: {zone: eu}")
	settles("|1x1||", a, b, c, d)
	r.plugin("labels: {zone: eu}, replicas: 3")
	settles("1x1|1x2||", a, b, c, d)
	r.plugin("labels: {zone: us}, replicas: 2")
	d.gets("1x2")
	if got := b.runs(); got != "1x2" {
		t.Errorf("before its replacement is healthy, b runs %q", got)
	}
	settles("|||1x2", a, b, c, d)
}

func TestAnUpgradeKeepsTheOldVersionUntilTheNewIsHealthyAndStopsOnFailure(t *testing.T) {
	r := newRig(t)
	a, b := r.agent("a", spec.RunDocker, nil).registered(), r.agent("b", spec.RunDocker, nil).registered()
	r.plugin("replicas: 2")
	settles("1x1|1x1", a, b)
	fleettest.Eventually(t, "the ready copies", 2, func() int { a.report(); b.report(); return r.hello().Ready })
	r.plugin("replicas: 2, version: bad")
	fleettest.Eventually(t, "the upgrade", models.RolloutHalted, func() models.RolloutState { a.report(); b.report(); return r.hello().Upgrade })
	if got := a.runs() + " " + b.runs(); strings.Count(got, "1x1") != 2 || strings.Count(got, "bad") != 1 || !strings.Contains(r.hello().Halted, "status 3") {
		t.Errorf("they run %q, and the plugin is %+v", got, r.hello())
	}
	seen := map[string]bool{}
	for range 4 {
		seen[must(r.s.Endpoint(r.ctx, r.Admin, "hello", spec.EndpointRequest{}))(t).Endpoint] = true
	}
	if fmt.Sprint(seen) != "map[grpc://a-1:10:true grpc://b-1:10:true]" {
		t.Errorf("the endpoints are %v", seen)
	}
	if got := must(r.s.Retry(r.ctx, r.Admin, "hello"))(t); got.Upgrade != models.RolloutRunning {
		t.Errorf("after a retry: %+v", got)
	}
	r.plugin("replicas: 2, version: 2")
	settles("2x1|2x1", a, b)
	if got := r.hello(); got.Serving != "2" || got.Upgrade != models.RolloutComplete {
		t.Errorf("got %+v", got)
	}
}

func TestManyCallersStartOneInstanceAndAreToldWhyItFails(t *testing.T) {
	r := newRig(t)
	a, b := r.agent("a", spec.RunDocker, nil).registered(), r.agent("b", spec.RunDocker, nil).registered()
	r.plugin("replicas: 0")
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() {
			if got, err := r.s.Endpoint(r.ctx, r.Admin, "hello", spec.EndpointRequest{Version: "2"}); err != nil || got.Endpoint != "grpc://a-2:10" {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
	a.gets("2x1")
	a.report()
	if callers.Wait(); len(r.instances(r.Admin)) != 1 {
		t.Errorf("the instances are %+v", r.instances(r.Admin))
	}
	refused(r.s.Endpoint(r.ctx, r.Admin, "hello", spec.EndpointRequest{Version: "9"}))(t, supervisors.CodeNoVersion, "no version")
	refused(r.s.Endpoint(r.ctx, r.Admin, "other", spec.EndpointRequest{}))(t, supervisors.CodeNoPlugin, "other")

	brief, cancel := context.WithTimeout(r.ctx, 2*time.Second)
	defer cancel()
	refused(r.s.Endpoint(brief, r.Admin, "hello", spec.EndpointRequest{}))(t, supervisors.CodeTimeout, "goes on starting")
	b.gets("1x1")
	must(0, r.s.Report(r.ctx, b.link.Session, protocol.Supervisor{Runtime: spec.RunDocker, Instances: []protocol.InstanceStatus{
		{ID: b.section().Instances[0].ID, Generation: 1, State: spec.InstanceError, Unfetched: true, Reason: "manifest unknown"},
	}}))(t)
	refused(r.s.Endpoint(r.ctx, r.Admin, "hello", spec.EndpointRequest{}))(t, supervisors.CodeNoImage, "on b: manifest unknown")

	must(0, r.DB.Read(r.ctx).Exec("WITH d AS (UPDATE plugin_demands SET asked_at = now() - interval '73 hours') UPDATE plugins SET due_at = now()").Error)(t)
	a.gets("")
	b.gets("")
}

func TestAFailedRequestForAnotherVersionLeavesThePluginWell(t *testing.T) {
	r := newRig(t)
	a := r.agent("a", spec.RunDocker, nil).registered()
	r.plugin("")
	settles("1x1", a)
	asking, stop := context.WithCancel(r.ctx)
	defer stop()
	failed := make(chan error, 1)
	go func() {
		_, err := r.s.Endpoint(asking, r.Admin, "hello", spec.EndpointRequest{Version: "bad"})
		failed <- err
	}()
	settles("1x1 badx1", a)
	a.report()
	if err := <-failed; err == nil {
		t.Fatal("the bad version gave an endpoint")
	}
	fleettest.Eventually(t, "ready, wanted and failing", [3]int{1, 1, 0}, func() [3]int {
		p := r.hello()
		return [3]int{p.Ready, p.Wanted, p.Failing}
	})
}

func TestALostSupervisorsInstancesMoveAndItsCopiesStayUntilThoseAreHealthy(t *testing.T) {
	r := newRig(t)
	a, b := r.agent("a", spec.RunDocker, nil).registered(), r.agent("b", spec.RunDocker, nil).registered()
	r.plugin("")
	a.gets("1x1")
	a.report()
	a.link.Session.Close(r.ctx)
	r.age()
	b.gets("1x1")
	if got := r.state("a")(); got != models.SupervisorDisconnected {
		t.Errorf("a is %s", got)
	}
	a.link = r.Connect(a.link.Session.Actor, nil)
	a.gets("1x1")
	a.report()
	if got := must(r.s.Endpoint(r.ctx, r.Admin, "hello", spec.EndpointRequest{}))(t); got.Endpoint != "grpc://a-1:10" || r.state("a")() != models.SupervisorEnabled {
		t.Errorf("while b is starting, the endpoint is %+v", got)
	}
	settles("|1x1", a, b)
}

func TestNothingOnADisabledSupervisorIsStartedOrRemoved(t *testing.T) {
	r := newRig(t)
	a := r.agent("a", spec.RunDocker, nil).registered()
	r.plugin("")
	a.gets("1x1")
	a.report()
	must(r.s.Disable(r.ctx, r.Admin, "a"))(t)
	r.plugin("version: 2, replicas: 2")
	refused(0, r.s.DeletePlugin(r.ctx, r.Admin, "hello"))(t, "", "DISABLED")
	refused(r.s.Recover(r.ctx, r.Admin, "hello"))(t, supervisors.CodeSupervisorState, "DISABLED")
	fleettest.Eventually(t, "whether it is frozen", true, func() bool { return a.section().Frozen })
	if got := a.runs(); got != "1x1" || !strings.Contains(r.hello().Unplaced, "a is DISABLED") {
		t.Errorf("it runs %q, and the plugin is %+v", got, r.hello())
	}
	must(r.s.Enable(r.ctx, r.Admin, "a"))(t)
	settles("2x2", a)
	must(0, r.s.DeletePlugin(r.ctx, r.Admin, "hello"))(t)
	a.gets("")
}

func TestAPublicSupervisorServesOtherDomainsOnlyInContainersAndShowsEachItsOwn(t *testing.T) {
	r := newRig(t)
	must(r.Auth.CreateDomain(r.ctx, r.Admin, spec.Domain{Name: "other"}))(t)
	them := must(r.Auth.Enter(r.ctx, r.Admin, "other"))(t)
	them.Permissions = []spec.Permission{spec.PermitAdmin}
	admin := r.Admin
	admin.Permissions = them.Permissions
	public := spec.SupervisorUpdate{IsPublic: new(true)}
	p, d := r.agent("p", spec.RunProcess, nil), r.agent("d", spec.RunDocker, nil)
	refused(r.s.Register(r.ctx, admin, "p", public))(t, "", "MANAGED")
	refused(r.s.Update(r.ctx, admin, "p", public, nil))(t, "", "MANAGED")
	refused(r.s.Publish(r.ctx, admin, spec.Publication{Name: "x", Hostname: "x", IsPublic: true}))(t, "", "MANAGED")
	refused(r.s.Supervisor(r.ctx, them, "p"))(t, "", "there is no supervisor")
	must(r.s.Register(r.ctx, r.Admin, "p", public))(t)

	must(database.Save(r.ctx, r.DB, false, them, models.Edit[spec.Secret]{Name: "key", Spec: spec.Secret{Value: "theirs"}}, r.States.SaveSecret))(t)
	theirs := spec.Plugin{Versions: []spec.PluginVersion{{Version: "1", Image: "a", Binary: &spec.Binary{URL: "/bin/a", SHA256: strings.Repeat("A", 64) + "  a"}}}}
	theirs.Secrets = map[string]string{"KEY": "key"}
	change := must(database.Save(r.ctx, r.DB, false, them, models.Edit[spec.Plugin]{Name: "hello", Spec: theirs}, r.s.SavePlugin))(t)
	if !strings.Contains(fmt.Sprint(change.Warnings), "only in containers") {
		t.Errorf("the warnings are %q", change.Warnings)
	}
	must(0, r.s.Report(r.ctx, d.link.Session, protocol.Supervisor{Runtime: spec.RunDocker, HostNetwork: true}))(t)
	must(r.s.Register(r.ctx, r.Admin, "d", public))(t)
	fleettest.Eventually(t, "whether the host's network rules it out", true, func() bool {
		return strings.Contains(must(r.s.Plugin(r.ctx, them, "hello"))(t).Unplaced, "its own network")
	})
	settles("|1x1", p, d)
	if got := r.instances(them); len(got) != 1 || got[0].Managed || len(r.instances(r.Admin)) != 0 || !d.section().Instances[0].Foreign {
		t.Errorf("they see %+v", got)
	}
	if must(r.s.Supervisors(r.ctx, them, query.List{}))(t).Total != 0 || must(r.s.Supervisor(r.ctx, them, "d"))(t).Instances != 1 || must(r.s.Supervisor(r.ctx, r.Admin, "d"))(t).Instances != 0 {
		t.Error("a domain sees what is not its own")
	}
	refused(r.s.Disable(r.ctx, them, "d"))(t, "", "there is no supervisor")

	secret := func() string { d.report(); return string(d.link.Body(protocol.SectionSecret)) }
	if got := secret(); !strings.Contains(got, "theirs") {
		t.Errorf("the supervisor has %q", got)
	}
	refused(0, r.Vault.Delete(r.ctx, them, "key"))(t, "", "in use by plugin hello")
	must(database.Save(r.ctx, r.DB, false, them, models.Edit[spec.Secret]{Name: "key", Spec: spec.Secret{Value: "rotated"}}, r.States.SaveSecret))(t)
	fleettest.Eventually(t, "whether it has only the new value", true, func() bool { return strings.Contains(secret(), "rotated") && d.runs() == "1x1" })
}

func TestAModelMakesASupervisorThatGetsSecretsOnlyIfItsNodeIsVouchedFor(t *testing.T) {
	r := newRig(t)
	must(database.Save(r.ctx, r.DB, false, r.Admin, models.Edit[spec.Secret]{Name: "key", Spec: spec.Secret{Value: "x"}}, r.States.SaveSecret))(t)
	must(r.Apply("{kind: Model, name: m, spec: {steps: [{supervise: Docker}]}}\n---\n{kind: Policy, name: p, spec: {tags: [runner], model: m}}"))(t)
	a := &agent{r, r.Connect(r.Join("a", "runner"), nil), "a"}
	fleettest.Eventually(t, "the runtime", spec.RunDocker, func() spec.Runtime { return a.section().Runtime })
	a.report()
	fleettest.Eventually(t, "the model", models.ModelComplete, func() models.ModelState { return must(r.Policies.ActiveModel(r.ctx, r.Admin, "a"))(t).State })
	if got := r.plugin("secrets: {KEY: key}").Warnings; !strings.Contains(fmt.Sprint(got), "own word") {
		t.Errorf("the warnings are %q", got)
	}
	a.registered().gets("1x1")
}

func TestOutputIsAskedForWhileItIsReadAndEachLineComesOnce(t *testing.T) {
	r := newRig(t)
	a, other := r.agent("a", spec.RunDocker, nil).registered(), r.agent("other", spec.RunDocker, nil)
	r.plugin("")
	a.gets("1x1")
	must(r.s.Logs(r.ctx, r.Admin, "hello", supervisors.LogRequest{After: 1}))(t)
	following := func() bool { return a.section().Instances[0].Follow }
	fleettest.Eventually(t, "whether output is asked for", true, following)
	say := func(from *agent, texts ...string) {
		out := protocol.PluginOutput{InstanceID: a.section().Instances[0].ID}
		for _, text := range texts {
			out.Lines = append(out.Lines, protocol.PluginLine{Copy: "c", UnixNano: int64(len(text)), Text: text})
		}
		must(0, r.s.Print(r.ctx, from.link.Session, out))(t)
	}
	say(a, "a", "b\x00")
	first := must(r.s.Logs(r.ctx, r.Admin, "hello", supervisors.LogRequest{Limit: 1}))(t)
	say(other, "forged")
	say(a, "a", "b\x00", "ccc")
	if rest := must(r.s.Logs(r.ctx, r.Admin, "hello", supervisors.LogRequest{After: first[0].Cursor}))(t); first[0].Text != "b\uFFFD" || len(rest) != 1 || rest[0].Text != "ccc" {
		t.Errorf("got %+v and %+v", first, rest)
	}
	must(0, r.DB.Read(r.ctx).Exec("UPDATE plugin_instances SET follow_until = now()").Error)(t)
	fleettest.Eventually(t, "whether output is asked for", false, following)
}
