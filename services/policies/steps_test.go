package policies_test

import (
	"fmt"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/fleettest"
	"drover/services/query"
)

var broken = protocol.ResourceResult{Name: "/f", Result: protocol.ResultFailed, Message: "no space left"}

// await waits until the only active model is as wanted.
func await(f *fleettest.Fleet, want string) {
	f.T.Helper()
	fleettest.Eventually(f.T, "the active model", want, func() string {
		a := active(f)[0]
		return fmt.Sprintf("%s %d.%d: %s", a.State, a.StepNumber, a.Attempt, a.Reason)
	})
}

func log(f *fleettest.Fleet, ref string) (lines []string) {
	for _, t := range must(f.Policies.LogOf(f.T.Context(), f.Admin, ref, query.List{}))(f.T).Items {
		lines = append(lines, fmt.Sprintf("%s>%s %s %d: %s", t.OldState, t.State, t.Action, t.StepNumber, t.Result))
	}
	return lines
}

func TestAModelRunsItsStepsInOrder(t *testing.T) {
	f := newFleet(t, "[approve: check the cables, apply: site, apply: extra]")
	apply(f, policy("web", "{tags: [web], model: m}"))
	link := f.Connect(f.Join("a", "web"), nil)
	await(f, "waiting 1.1: nobody has approved it: check the cables")
	same(t, "held before approval", link.Section("site"), protocol.Section{})

	reader := f.Admin
	reader.Permissions = []spec.Permission{spec.PermitRead}
	_, err := f.Policies.Approve(t.Context(), reader, "a", spec.Decision{})
	refused(t, err, `"operate" permission`)
	_, err = f.Policies.Log(t.Context(), reader, query.List{})
	refused(t, err, `"logs" permission`)
	same(t, "a reader's log", len(must(f.Policies.ActiveModel(t.Context(), reader, "a"))(t).Log), 0)

	admin := f.Admin
	admin.Name = "ops"
	must(f.Policies.Approve(t.Context(), admin, "a", spec.Decision{Step: 1, Comment: "fine"}))(t)
	must(link.Send(link.Run("site", broken)))(t)
	await(f, "running 2.1: /f: no space left")
	same(t, "held early", link.Section("extra"), protocol.Section{})
	must(link.Send(link.Run("site")))(t)
	must(link.Send(link.Run("extra")))(t)
	await(f, "complete 3.1: ")
	same(t, "log", log(f, "a"), []string{
		"unbound>running bind 1: tagged web",
		"running>waiting start 1: attempt 1 of 1",
		"waiting>running approve 1: approved by ops: fine",
		"running>running start 2: attempt 1 of 3",
		"running>running report 2: /f: no space left",
		"running>running succeed 2: Compliant",
		"running>running start 3: attempt 1 of 3",
		"running>complete succeed 3: Compliant",
	})

	// The node stays a target, and so gets later revisions, until it is unbound.
	same(t, "reached", names(apply(f, document("StateConfiguration", "site", "{template: t, mode: ApplyOnly}"))[0].Reaches), []string{"a"})
	must(f.Nodes.Retag(t.Context(), f.Admin, []string{"a"}, nil, []string{"web"}))(t)
	must(f.Policies.Remove(t.Context(), f.Admin, spec.Removal{All: true}, false))(t)
	fleettest.Eventually(t, "the section", protocol.Section{}, func() protocol.Section { return link.Section("site") })
}

func TestAStepUsesItsAttemptsAndCanBeRetried(t *testing.T) {
	f := newFleet(t, "[{apply: site, timeout: 1s, attempts: 2}]")
	apply(f, policy("web", "{tags: [web], model: m}"))
	f.Join("a", "web", "spare")
	cause := "timed out after 1 second: the node has a tag that the configuration's targets exclude"
	await(f, "failed 1.2: attempt 2 of 2 "+cause)
	must(f.Policies.Retry(t.Context(), f.Admin, "a"))(t)
	_, err := f.Policies.Retry(t.Context(), f.Admin, "a")
	refused(t, err, "only a failed one can be retried")
	await(f, "failed 1.2: attempt 2 of 2 "+cause)
	same(t, "log", log(f, "a")[1:7], []string{
		"running>running start 1: attempt 1 of 2", "running>running timeout 1: attempt 1 of 2 " + cause,
		"running>running start 1: attempt 2 of 2", "running>failed timeout 1: attempt 2 of 2 " + cause,
		"failed>running retry 1: retried by " + f.Admin.Name, "running>running start 1: attempt 1 of 2",
	})
}

func TestOnlyAFreshReportPassesAStep(t *testing.T) {
	f := newFleet(t, "[apply: site]")
	apply(f, document("StateConfiguration", "site", "{template: t, targets: {all: true}}"))
	link := f.Connect(f.Join("a", "web"), nil)
	must(link.Send(link.Run("site")))(t)
	old, serial := link.Run("site"), link.Section("site").Serial

	apply(f, policy("web", "{tags: [web], model: m}"))
	fleettest.Eventually(t, "a new serial", true, func() bool { return link.Section("site").Serial != serial })
	must(link.Send(old))(t)
	same(t, "compliance", f.Node(link.Session.Actor.ID).Compliance, protocol.Unknown)
	await(f, "running 1.1: the node has not reported on it")
	must(link.Send(link.Run("site")))(t)
	await(f, "complete 1.1: ")

	// Removed, it binds and runs again.
	removal := must(f.Policies.Remove(t.Context(), f.Admin, spec.Removal{ActiveModels: []string{"a"}}, false))(t)
	same(t, "next", fmt.Sprint(removal.Binds[0].Steps[0].Name, names(removal.Binds[0].Nodes)), "apply site[a]")
	await(f, "running 1.1: the node has not reported on it")
	same(t, "bound", bound(f), []string{"a web #2"})
}

func TestAFreezeHoldsStepsBack(t *testing.T) {
	f := newFleet(t, "[apply: site]")
	apply(f, policy("web", "{tags: [web], model: m}"))
	must(f.Gateway.Freeze(t.Context(), f.Admin, ""))(t)
	link := f.Connect(f.Join("a", "web"), nil)
	await(f, "running 1.0: Drover is frozen")
	must(f.Backup.Resume(t.Context(), f.Admin, ""))(t)
	must(link.Send(link.Run("site")))(t)
	await(f, "complete 1.1: ")
}

func TestARejectedNodeStaysBound(t *testing.T) {
	f := newFleet(t, "[approve, apply: site]")
	apply(f, policy("web", "{tags: [web], model: m}"), policy("rest", "{default: true, model: m}"))
	f.Join("a", "web")
	await(f, "waiting 1.1: nobody has approved it")
	_, err := f.Policies.Reject(t.Context(), f.Admin, "a", spec.Decision{Step: 2})
	same(t, "stale", models.Refused(err, models.Stale), true)
	must(f.Policies.Reject(t.Context(), f.Admin, "a", spec.Decision{Comment: "not ours"}))(t)
	await(f, "failed 1.1: rejected by "+f.Admin.Name+": not ours")
	same(t, "tally", must(f.Policies.Tally(t.Context(), f.Admin))(t), models.ModelTally{Failed: 1})
}
