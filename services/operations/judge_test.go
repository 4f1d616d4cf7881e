package operations

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/gateway"
)

// Whatever is known of a node, only the evidence that its kind asks for makes it succeed, and it is not waited for for ever.
func TestNoNodePassesWithoutProof(t *testing.T) {
	random, began := rand.New(rand.NewPCG(8, 5)), time.Unix(1e9, 0)
	coin := func() bool { return random.IntN(2) == 0 }
	moment := func() *time.Time {
		return []*time.Time{nil, new(began.Add(time.Duration(random.IntN(60)) * time.Second))}[min(random.IntN(4), 1)]
	}
	answer := func() *protocol.Answer {
		return []*protocol.Answer{nil, {Status: protocol.Compliant}, {Status: protocol.NotCompliant}, {Status: protocol.Failed}}[random.IntN(4)]
	}
	passed := map[spec.OperationKind]int{}
	for range 20000 {
		r := row{Kind: spec.OperationKind(spec.CommandOperation.Choices()[random.IntN(3)]), State: models.OperationRunning, Spec: spec.FleetOperation{Timeout: spec.Duration(time.Minute)}}
		if coin() {
			r.State = models.OperationCancelling
		}
		tr := trial{
			Progress: progress{State: models.MemberWorking, WellAt: moment()}, StartedAt: began, Present: true, Online: coin(), Answer: answer(), Booted: coin(),
			Ending: []protocol.Ending{"", protocol.EndedWell, protocol.EndedBadly, protocol.EndedRefused, protocol.EndedStopped, "new"}[random.IntN(6)],
		}
		for range random.IntN(3) {
			c := check{ID: uuid.New(), AskedAt: moment(), Answer: answer()}
			if tr.Checks = append(tr.Checks, c); coin() {
				tr.Drifted = append(tr.Drifted, c.ID.String())
			}
		}
		clock := gateway.Clock{Now: began.Add(time.Duration(60+random.IntN(10)) * time.Second)}
		p, _ := r.judge(tr, clock)
		proved := tr.Ending == protocol.EndedWell
		if r.Kind == spec.RebootOperation {
			proved = tr.Booted && tr.Online && tr.Progress.WellAt != nil && !slices.ContainsFunc(tr.Checks, func(c check) bool {
				return c.AskedAt == nil || c.AskedAt.Before(*tr.Progress.WellAt) || c.Answer == nil || c.Answer.Status == protocol.Failed ||
					c.Answer.Status == protocol.NotCompliant && !slices.Contains(tr.Drifted, c.ID.String())
			})
		}
		if p.State == models.MemberSucceeded {
			if passed[r.Kind]++; !proved {
				t.Fatalf("%s passed %+v", r.Kind, tr)
			}
		}
		if p.State == models.MemberWorking && clock.Now.After(began.Add(r.limit())) {
			t.Fatalf("%s still waits for %+v", r.Kind, tr)
		}
	}
	if len(passed) != 3 {
		t.Errorf("only these ever passed: %v", passed)
	}
}
