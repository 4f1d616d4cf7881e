package states_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/fleettest"
	"drover/services/query"
)

func flagged(f *fleettest.Fleet, flag string) []models.Assignment {
	return must(f.States.Assignments(f.T.Context(), f.Admin, query.List{}.Where(flag, "true")))(f.T).Items
}

func told(f *fleettest.Fleet, kind string) (messages []string) {
	for _, e := range must(f.Events.List(f.T.Context(), f.Admin, query.List{}.Where("kind", kind)))(f.T).Items {
		messages = append(messages, e.Message)
	}
	return messages
}

func TestACheckIsOverdueOnlyWellPastItsSchedule(t *testing.T) {
	for name, c := range map[string]struct {
		age, next, period time.Duration
		overdue           bool
	}{
		"a little late":          {50 * time.Minute, 30 * time.Minute, 30 * time.Minute, false},
		"a whole period late":    {70 * time.Minute, 30 * time.Minute, 30 * time.Minute, true},
		"weekly, two hours late": {170 * time.Hour, 168 * time.Hour, 168 * time.Hour, true},
		"it runs no more":        {1000 * time.Hour, 0, 0, false},
	} {
		t.Run(name, func(t *testing.T) {
			f, link := reporting(t)
			report := link.Run("base")
			report.Time, report.NextMS, report.PeriodMS = time.Now().Add(-c.age), c.next.Milliseconds(), c.period.Milliseconds()
			must(link.Send(report))(t)
			same(t, "the filter", len(flagged(f, "overdue")) == 1, c.overdue)
			same(t, "the node", f.Node(link.Session.Actor.ID).Overdue, c.overdue)
			same(t, "the count", must(f.Nodes.Fleet(t.Context(), f.Admin))(t).Overdue == 1, c.overdue)

			report.Seq, report.Time = report.Seq+1, time.Now()
			must(link.Send(report))(t)
			same(t, "after a report", len(flagged(f, "overdue")), 0)
		})
	}
}

func TestSavingWarnsOfClashes(t *testing.T) {
	f := fleettest.New(t)
	f.Join("a", "web")
	f.Join("b", "web")
	f.Join("c", "db")
	const both = "kind: StateTemplate\nname: %[1]s\nspec: {States: [{%s}]}\n---\nkind: StateConfiguration\nname: %[1]s\nspec: {template: %[1]s, rollout: none, %[3]s}\n"
	file := func(path string) string {
		return fmt.Sprintf("ResourceType: File, Properties: {DestinationPath: %q, Contents: x}", path)
	}
	line := func(text string) string {
		return "ResourceType: Line, Properties: {DestinationPath: /etc/hosts, Line: " + text + "}"
	}
	for _, c := range []struct{ name, state, rest, want string }{
		{"first", file("/etc/motd"), "targets: {tags: web}", ""},
		{"apart", file("/etc/motd"), "targets: {tags: db}", ""},
		{"watcher", file("/etc/motd"), "targets: {all: true}, mode: MonitorOnly", ""},
		{"second", file("/etc/motd"), "targets: {tags: web}", "configuration first: both manage /etc/motd on a and 1 node like it."},
		{"own", file("/etc/{{ node.name }}"), "targets: {all: true}", ""},
		{"of-c", file("/etc/c"), "targets: {all: true}", "configuration own: both manage /etc/c on c."},
		{"one-line", line("one"), "targets: {tags: db}", ""},
		{"another-line", line("two"), "targets: {tags: db}", ""},
		{"whole", file("/etc/hosts"), "targets: {tags: db}", "configuration one-line: both manage /etc/hosts on c."},
	} {
		got := strings.Join(must(f.Apply(both, c.name, c.state, c.rest))(t)[1].Warnings, "\n")
		if (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s warns %q, want %q", c.name, got, c.want)
		}
	}
}

func TestWhatANodeSaysOfPausesIsBoundedAndCountedOnce(t *testing.T) {
	f, link := reporting(t)
	made := must(f.Nodes.Pause(t.Context(), f.Admin, "a", spec.Pause{Path: " /etc//nginx/ "}))(t)
	fleettest.Eventually(t, "the pauses sent", 1, func() int { return len(link.Pauses().Items) })
	heard := protocol.Pauses{Items: []protocol.Pause{
		{ID: made.ID, Path: "/etc", By: "someone else", LeftMS: 1 << 62},
		{ID: uuid.New(), By: "root", Reason: "a\x00b", AgeMS: -5, LeftMS: 1 << 62},
		{ID: uuid.New(), Path: "/past", By: "root", AgeMS: 3 * 3600e3, LeftMS: -3600e3},
	}}
	for range 2 {
		must(0, link.Session.SetPauses(t.Context(), heard))(t)
	}
	var got []string
	for _, p := range f.Node(link.Session.Actor.ID).Pauses {
		got = append(got, fmt.Sprintln(p.Path, p.Origin, p.Delivered, p.EndsAt.Sub(p.CreatedAt)))
	}
	same(t, "the pauses", strings.Join(got, ""), "/etc/nginx server true 1h0m0s\n node true 168h0m0s\n")
	same(t, "the last pause told", told(f, "node.paused")[0], "Paused /past for 2 hours, by root on the node (reported 3 hours later)")
	same(t, "the ends told", strings.Join(told(f, "node.resumed"), "\n"), "Resumed /past, as its pause ran out")
}

func TestAPauseOfAnOfflineNodeRunsOutAndHoldsNoMore(t *testing.T) {
	f, link := reporting(t)
	report := link.Run("base", result(protocol.ResultDrifted, "-x"))
	report.Held = protocol.HeldByPause
	must(link.Send(report))(t)
	link.Session.Close(t.Context())
	same(t, "held", len(flagged(f, "paused")), 1)
	must(f.Nodes.Pause(t.Context(), f.Admin, "a", spec.Pause{For: new(spec.Duration(time.Second))}))(t)
	fleettest.Eventually(t, "held", 0, func() int { return len(flagged(f, "paused")) })
	same(t, "the ends told", strings.Join(told(f, "node.resumed"), "\n"), "Resumed the whole node, as its pause ran out")
}
