// Package batch decides which members of a roll-out go next. It only decides: the
// caller says how each member stands, and acts on the answer.
package batch

import (
	"slices"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
)

// Member is one thing that the roll-out has to reach.
type Member struct {
	ID    uuid.UUID
	State models.MemberState
	// Ready says that a pending member can go now. One that never is gets the change when the roll-out completes.
	Ready bool
	// Group is its site, its rack or whatever else the roll-out goes by.
	Group string
	// Batch is the one that it went in, counted from 1.
	Batch int
}

// Verdict is what to do now.
type Verdict int

// The verdicts.
const (
	// Wait is for the members that are under way.
	Wait Verdict = iota
	// WaitForReady means that nothing has proved the change, and nothing can.
	WaitForReady
	Start
	Halt
	Complete
)

// Step is a verdict, with the batch if that is to start one.
type Step struct {
	Verdict Verdict
	Members []uuid.UUID
	// Canary says that no member has succeeded yet.
	Canary bool
	Group  string
}

// Exceeded reports whether so many failures, among so many members, halt a roll-out.
func Exceeded(plan spec.Rollout, failed, total int) bool {
	return failed > plan.WithDefaults().MaxFailures.Floor(total)
}

// Next returns the next step. Pending members go in the order given.
func Next(plan spec.Rollout, members []Member) Step {
	plan = plan.WithDefaults()
	count := map[models.MemberState]int{}
	var ready []Member
	var last Member
	for _, m := range members {
		if count[m.State]++; m.State == models.MemberPending && m.Ready {
			ready = append(ready, m)
		}
		if m.Batch > last.Batch {
			last = m
		}
	}
	proved := count[models.MemberSucceeded] > 0
	switch {
	case Exceeded(plan, count[models.MemberFailed], len(members)):
		return Step{Verdict: Halt}
	case count[models.MemberWorking] > 0:
		return Step{Verdict: Wait}
	case len(ready) == 0 && count[models.MemberPending] > 0 && !proved:
		return Step{Verdict: WaitForReady}
	case len(ready) == 0:
		return Step{Verdict: Complete}
	}

	step := Step{Verdict: Start, Group: ready[0].Group}
	if last.Batch > 0 && slices.ContainsFunc(ready, func(m Member) bool { return m.Group == last.Group }) {
		step.Group = last.Group
	}
	size := max(plan.Batch.Ceil(len(members)), 1)
	if canaries := plan.Canary.Ceil(len(members)); canaries > 0 && !proved {
		size, step.Canary = canaries, true
	}
	for _, m := range ready {
		if m.Group == step.Group && len(step.Members) < size {
			step.Members = append(step.Members, m.ID)
		}
	}
	return step
}
