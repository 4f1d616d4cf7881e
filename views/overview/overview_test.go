package overview

import (
	"fmt"
	"testing"
	"time"

	"drover/models"
	"drover/models/protocol"
)

func TestTheChartKeepsABriefFailure(t *testing.T) {
	now := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	well, ill := models.Tally{Compliant: 3}, models.Tally{Compliant: 2, Failed: 1}
	failure := now.Add(-5*time.Hour + time.Minute)
	c := newChart([]models.Sample{{Time: now.Add(-72 * time.Hour), Tally: well}, {Time: failure, Tally: ill}, {Time: failure.Add(time.Second), Tally: well}}, now)
	counts := map[models.Tally]int{}
	for _, column := range c.columns {
		counts[column.Tally]++
	}
	if c.label != "Last day" || counts[ill] != 1 || counts[well] != chartColumns-1 {
		t.Errorf("%s has the columns %v", c.label, counts)
	}
}

func TestALargeMapCountsEachNodeOnceAndShowsTheWorst(t *testing.T) {
	cells := make([]models.Cell, MaxCells)
	for i := range cells {
		tags := models.Strings{"all", fmt.Sprint("role-", i%3), fmt.Sprint("rack-", i%50)}
		cells[i] = models.Cell{Name: fmt.Sprint(i), Online: true, Compliance: protocol.Compliant, Tags: tags}
	}
	cells[MaxCells-1].Compliance = protocol.Failed
	groups := groupCells(cells)
	var total, failed int
	for _, g := range groups {
		total += len(g.cells) + g.hidden
		if g.cells[0].Compliance == protocol.Failed {
			failed++
		}
	}
	if len(groups) != 3 || total != MaxCells || failed != 1 {
		t.Errorf("%d groups hold %d nodes, and %d start with the failure", len(groups), total, failed)
	}
}
