package overview

import (
	"fmt"
	"maps"
	"testing"
	"time"

	"drover/models"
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

func TestAMapGroupsByTheTagsThatDivideTheFleet(t *testing.T) {
	cells := make([]models.Cell, 91)
	for i := range 90 {
		cells[i].Tags = models.Strings{"all", fmt.Sprint("role-", i%3), fmt.Sprint("rack-", i%10)}
	}
	cells[90].Tags = models.Strings{"all"}
	got := map[string]int{}
	for _, g := range groupCells(cells) {
		got[g.tag] = len(g.cells)
	}
	if want := map[string]int{"role-0": 30, "role-1": 30, "role-2": 30, "": 1}; !maps.Equal(got, want) {
		t.Errorf("the groups are %v, want %v", got, want)
	}
}
