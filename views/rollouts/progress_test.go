package rollouts

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"drover/models"
)

func TestALongRolloutKeepsFewRowsAndEveryNode(t *testing.T) {
	p := Progress{Configuration: models.Configuration{Revision: 2, Stable: 1, Rollout: models.Rollout{Batch: 500}}}
	for number := 1; number <= 500; number++ {
		p.Counts = append(p.Counts, models.BatchCount{Batch: number, State: models.MemberSucceeded, Nodes: 2})
	}
	p.Counts = append(p.Counts, models.BatchCount{State: models.MemberPending, Nodes: 9000})
	p.Members = models.Page[models.RolloutNode]{Items: []models.RolloutNode{{Batch: 500}}, Next: "more"}

	var got []string
	for _, row := range p.batches() {
		got = append(got, fmt.Sprint(row.label, " ", row.counts, " ", len(row.members)))
	}
	want := []string{"Batches 1–491 map[succeeded:982] 0"}
	for number := 492; number <= 500; number++ {
		want = append(want, fmt.Sprintf("Batch %d map[succeeded:2] 0", number))
	}
	if diff := cmp.Diff(append(want, "To go map[pending:9000] 0"), got); diff != "" {
		t.Error(diff)
	}
}
