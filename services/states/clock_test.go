package states_test

import (
	"testing"
	"time"

	"drover/models/protocol"
	"drover/services/fleettest"
	"drover/services/query"
)

func TestReportsFromAClockThatIsYearsOffAreStoredInOrderAndOnTime(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	must(f.Apply(motd+base, "hello", "base", "{template: motd, rollout: none, targets: {all: true}}"))(t)
	agent := f.Join("a")
	link, began := f.Connect(agent, nil), time.Now()
	// The years by which the clock is off at the run, and at the sending.
	offsets := [][2]int{{-50, 0}, {-50, -50}, {30, 30}, {30, 0}, {0, 30}, {0, -50}}
	for i, off := range offsets {
		report := link.Run("base", protocol.ResourceResult{Name: "f", Result: protocol.ResultRepaired})
		report.Time, report.DurationMS, report.NextMS = time.Now().AddDate(off[0], 0, 0), int64(i), time.Hour.Milliseconds()
		must(f.States.Record(t.Context(), link.Session, protocol.Reports{SentAt: time.Now().AddDate(off[1], 0, 0), Items: []protocol.Report{report}}))(t)
		if n := f.Node(agent.ID); n.Overdue || n.Compliance != protocol.Compliant {
			t.Errorf("with %v the node is %+v", off, n.Node)
		}
	}
	must(0, f.DB.RotateHistory(t.Context(), 24*time.Hour))(t)
	reports := must(f.States.Reports(t.Context(), f.Admin, query.List{}))(t).Items
	same(t, "the number of reports", len(reports), len(offsets))
	for i, r := range reports {
		if int(r.DurationMS) != len(offsets)-1-i || r.Time.Sub(began).Abs() > time.Hour {
			t.Errorf("report %d is number %d, at %s", i, r.DurationMS, r.Time)
		}
	}
}
