package batch_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/batch"
)

// play runs a roll-out to its end, and returns the size of each batch.
func play(t *testing.T, plan spec.Rollout, members []batch.Member, outcome func() models.MemberState) (sizes []int, end batch.Verdict) {
	for range len(members) + 1 {
		step := batch.Next(plan, members)
		if step.Verdict != batch.Start {
			return sizes, step.Verdict
		}
		sizes = append(sizes, len(step.Members))
		for _, state := range []func() models.MemberState{func() models.MemberState { return models.MemberWorking }, outcome} {
			if i := slices.IndexFunc(members, func(m batch.Member) bool { return m.State == models.MemberWorking }); i >= 0 && batch.Next(plan, members).Verdict != batch.Wait {
				t.Fatal("it does not wait for its batch")
			}
			for i, m := range members {
				if slices.Contains(step.Members, m.ID) {
					if !m.Ready || m.Group != step.Group || m.Batch != 0 && m.Batch != len(sizes) {
						t.Fatalf("%+v is in %+v", m, step)
					}
					members[i].State, members[i].Batch = state(), len(sizes)
				}
			}
		}
	}
	t.Fatal("it never ends")
	return nil, 0
}

func fleet(n int, fill func(*batch.Member)) []batch.Member {
	members := make([]batch.Member, n)
	for i := range members {
		members[i] = batch.Member{ID: uuid.New(), State: models.MemberPending, Ready: true}
		fill(&members[i])
	}
	return members
}

func TestBatchSizes(t *testing.T) {
	for text, want := range map[string]string{
		"{}":                      "[1 10 10 10 9]",
		"{canary: 2, batch: 30}":  "[2 30 8]",
		"{canary: 0, batch: 51%}": "[21 19]",
		"{canary: 1%, batch: 99}": "[1 39]",
	} {
		var plan spec.Rollout
		if _, err := spec.Decode("", []byte(text), &plan); err != nil {
			t.Fatal(err)
		}
		sizes, end := play(t, plan, fleet(40, func(*batch.Member) {}), func() models.MemberState { return models.MemberSucceeded })
		if fmt.Sprint(sizes) != want || end != batch.Complete {
			t.Errorf("%s gives %v and ends %d, want %s", text, sizes, end, want)
		}
	}
}

func TestAnyRolloutKeepsItsPromises(t *testing.T) {
	for seed := range uint64(2000) {
		random := rand.New(rand.NewPCG(seed, 4))
		canary, budget := 1+random.IntN(3), random.IntN(3)
		plan := spec.Rollout{Canary: &spec.Share{N: canary}, Batch: &spec.Share{N: 1 + random.IntN(60), Percent: true}, MaxFailures: &spec.Share{N: budget}}
		members := fleet(random.IntN(30), func(m *batch.Member) { m.Ready, m.Group = random.IntN(5) > 0, fmt.Sprint(random.IntN(3)) })
		odds := 1 + random.IntN(20)
		sizes, end := play(t, plan, members, func() models.MemberState {
			return []models.MemberState{models.MemberFailed, models.MemberSkipped, models.MemberSucceeded}[min(random.IntN(odds), 2)]
		})
		// upTo counts the members of a state in the first batches.
		upTo := func(batches int, state models.MemberState) (n int) {
			for _, m := range members {
				if m.Batch <= batches && m.State == state {
					n++
				}
			}
			return n
		}
		var groups []string
		for i, size := range sizes {
			if upTo(i, models.MemberFailed) > budget || upTo(i, models.MemberSucceeded) == 0 && size > canary {
				t.Fatalf("seed %d: batch %d of %v went too far", seed, i+1, sizes)
			}
			groups = append(groups, members[slices.IndexFunc(members, func(m batch.Member) bool { return m.Batch == i+1 })].Group)
		}
		if groups = slices.Compact(groups); len(groups) != len(slices.Compact(slices.Sorted(slices.Values(groups)))) {
			t.Fatalf("seed %d: it came back to a group: %v", seed, groups)
		}
		left := slices.ContainsFunc(members, func(m batch.Member) bool { return m.State == models.MemberPending && m.Ready })
		unproved := upTo(len(sizes), models.MemberSucceeded) == 0 && upTo(0, models.MemberPending) > 0
		if (end == batch.Halt) != (upTo(len(sizes), models.MemberFailed) > budget) || end == batch.Complete && (left || unproved) {
			t.Fatalf("seed %d: it ends %d with %+v", seed, end, members)
		}
	}
}
