package states_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/services/fleettest"
	"drover/services/gateway"
	"drover/services/query"
)

func result(r protocol.Result, diff string) protocol.ResourceResult {
	return protocol.ResourceResult{Name: "/etc/motd", Result: r, Diff: diff}
}

func reporting(t *testing.T) (*fleettest.Fleet, *fleettest.Link) {
	f := fleettest.New(t)
	must(f.Apply(motd+base, "one", "base", "{template: motd, targets: {tags: web}, rollout: none}"))(t)
	return f, f.Connect(f.Join("a", "web"), nil)
}

func stored(f *fleettest.Fleet) []models.Report {
	return must(f.States.Reports(f.T.Context(), f.Admin, query.List{Limit: 1000}.Where("node", "a")))(f.T).Items
}

func TestOnlyNewsIsStored(t *testing.T) {
	f, link := reporting(t)
	var checked time.Time
	for i, step := range []struct {
		result protocol.ResourceResult
		stored int
		status protocol.Status
	}{
		{result(protocol.ResultRepaired, "+one"), 1, protocol.Compliant},
		{result(protocol.ResultUnchanged, ""), 1, protocol.Compliant},
		{result(protocol.ResultRepaired, "+one"), 2, protocol.Compliant},
		{result(protocol.ResultDrifted, "-x"), 3, protocol.NotCompliant},
		{result(protocol.ResultDrifted, "-x"), 3, protocol.NotCompliant},
		{result(protocol.ResultDrifted, "-y"), 4, protocol.NotCompliant},
		{result(protocol.ResultFailed, ""), 5, protocol.Failed},
		{result(protocol.ResultFailed, ""), 5, protocol.Failed},
		{result(protocol.ResultUnchanged, ""), 6, protocol.Compliant},
	} {
		must(link.Send(link.Run("base", step.result)))(t)
		a := must(f.States.Assignments(t.Context(), f.Admin, query.List{}))(t).Items[0]
		if got := len(stored(f)); got != step.stored || a.Status != step.status || f.Node(a.NodeID).Compliance != step.status || !a.CheckedAt.After(checked) {
			t.Fatalf("step %d: %d stored, and the assignment is %+v", i, got, a)
		}
		checked = *a.CheckedAt
	}
}

// An agent resends whatever it has no acknowledgement for, to whichever server it reaches next.
func TestEachReportCountsOnce(t *testing.T) {
	f, link := reporting(t)
	servers := []*fleettest.Fleet{f, fleettest.On(t, f.URL)}
	var queue []protocol.Report
	for i := range 60 {
		queue = append(queue, link.Run("base", result(protocol.ResultRepaired, fmt.Sprint(i))))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for len(queue) > 0 {
		batch := queue[:min(1+random.IntN(5), len(queue))]
		acked := must(link.Send(batch...))(t)
		if random.IntN(3) == 0 {
			old := link
			link = servers[random.IntN(2)].Connect(link.Session.Actor, nil)
			if _, err := old.Send(queue...); !errors.Is(err, gateway.ErrSessionEnded) {
				t.Fatalf("an old session wrote: %v", err)
			}
			continue
		}
		for len(queue) > 0 && queue[0].Seq <= acked {
			queue = queue[1:]
		}
	}
	reports := stored(f)
	for i, report := range reports {
		if want := fmt.Sprint(59 - i); report.Resources[0].Diff != want {
			t.Fatalf("report %d of %d is run %s, want %s", i, len(reports), report.Resources[0].Diff, want)
		}
	}
	if lines := must(f.Events.List(t.Context(), f.Admin, query.List{}.Where("kind", "report")))(t); len(reports) != 60 || lines.Total != 60 {
		t.Errorf("%d reports and %d events, want 60", len(reports), lines.Total)
	}
}

func TestAReportOnAnOldRevisionIsOnlyHistory(t *testing.T) {
	f, link := reporting(t)
	late := link.Run("base", result(protocol.ResultRepaired, "+one"))
	must(f.Apply(motd, "two"))(t)
	must(link.Send(late))(t)
	c := must(f.States.Configuration(t.Context(), f.Admin, "base"))(t)
	if len(stored(f)) != 1 || c.Nodes != (models.Tally{Unknown: 1}) || c.Rollout.State != models.RolloutRunning {
		t.Fatalf("%d stored, and the configuration is %+v", len(stored(f)), c)
	}
	fleettest.Eventually(t, "the revision held", 2, func() int { return link.Held("base").Revision })
	must(link.Send(link.Run("base")))(t)
	if c = must(f.States.Configuration(t.Context(), f.Admin, "base"))(t); c.Nodes != (models.Tally{Compliant: 1}) || c.Rollout.State != models.RolloutComplete {
		t.Errorf("the configuration is %+v", c)
	}
}

func TestANodeIsAsBadAsItsWorstConfiguration(t *testing.T) {
	f, link := reporting(t)
	must(f.Apply(base, "second", "{template: motd, targets: {all: true}, rollout: none}"))(t)
	for _, step := range []struct {
		configuration string
		result        protocol.Result
		want          protocol.Status
	}{
		{"base", protocol.ResultUnchanged, protocol.Unknown},
		{"base", protocol.ResultDrifted, protocol.NotCompliant},
		{"second", protocol.ResultFailed, protocol.Failed},
		{"base", protocol.ResultUnchanged, protocol.Failed},
		{"second", protocol.ResultRepaired, protocol.Compliant},
	} {
		must(link.Send(link.Run(step.configuration, result(step.result, ""))))(t)
		if got := f.Node(link.Session.Actor.ID).Compliance; got != step.want {
			t.Fatalf("after %s %s the node is %s, want %s", step.configuration, step.result, got, step.want)
		}
	}
}

func TestAStrangeReportIsStoredAndHarmless(t *testing.T) {
	f, link := reporting(t)
	report := link.Run("base", protocol.ResourceResult{Name: "a\x00b", Result: "exploded", Diff: "\xff" + strings.Repeat("é", protocol.MaxDiff)})
	report.Status, report.Mode, report.Message = "Splendid", "Sideways", "no\x00"
	// The agent's clock is years off, and the run was an hour before it sent the report.
	report.Time = time.Date(1999, 1, 1, 0, 0, 0, 0, time.UTC)
	must(f.States.Record(t.Context(), link.Session, protocol.Reports{SentAt: report.Time.Add(time.Hour), Items: []protocol.Report{report}}))(t)
	got := stored(f)[0]
	if age := time.Since(got.Time); got.Status != protocol.Failed || len(got.Resources[0].Diff) > protocol.MaxDiff+10 || age < time.Hour || age > 2*time.Hour {
		t.Errorf("it is %s, %s old, with a diff of %d bytes", got.Status, age, len(got.Resources[0].Diff))
	}
	if one := must(f.States.Report(t.Context(), f.Admin, got.ID.String()))(t); one.Resources[0].Name != "a\uFFFDb" {
		t.Errorf("the name is %q", one.Resources[0].Name)
	}
}

func TestARepairReadsDifferentlyFromAFirstApply(t *testing.T) {
	f, link := reporting(t)
	changed := result(protocol.ResultRepaired, "+one")
	want := func(kind, message string, runs ...protocol.ResourceResult) {
		t.Helper()
		for _, run := range runs {
			must(link.Send(link.Run("base", run)))(t)
		}
		line := must(f.Events.List(t.Context(), f.Admin, query.List{}.Where("kind", "report")))(t).Items[0]
		if got := stored(f)[0].Message; got != message || line.Kind != kind || line.Message != "base: "+message {
			t.Errorf("the report says %q, and the timeline %s %q; want %s %q", got, line.Kind, line.Message, kind, message)
		}
	}
	want("report.applied", "changed /etc/motd", result(protocol.ResultFailed, ""), changed)
	want("report.repaired", "repaired drift in /etc/motd", changed)
	want("report.repaired", "repaired drift in /etc/motd", result(protocol.ResultDrifted, "-x"), changed)

	must(f.Apply(motd+base, "two", "base", "{template: motd, targets: {tags: web}, rollout: none}"))(t)
	link = f.Connect(link.Session.Actor, nil)
	want("report.applied", "changed /etc/motd", changed)
}
