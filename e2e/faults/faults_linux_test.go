package faults

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"
)

// trial is one run of the harness.
type trial struct {
	seed   uint64
	faults int
	// gap is the mean time between two faults, and the mean length of one. One in six lasts for outage more.
	gap, outage time.Duration
}

// endure starts a fleet, and works on it through the trial's faults.
func (tr trial) endure(t *testing.T, program string) *workload {
	w := &workload{rig: startRig(t, program), seed: tr.seed}
	t.Cleanup(func() {
		if t.Failed() {
			var lines strings.Builder
			for _, f := range tr.schedule() {
				fmt.Fprintln(&lines, f)
			}
			test, _, _ := strings.Cut(t.Name(), "/")
			t.Logf("seed %d had these faults:\n%sTo run it again: go test -tags long ./e2e/faults -run '^%s$' -seed %[1]d", tr.seed, &lines, test)
		}
	})
	w.furnish()
	ctx, stop := context.WithCancel(t.Context())
	var loops sync.WaitGroup
	loops.Go(func() { w.run(ctx) })
	loops.Go(func() { w.watchInvariants(ctx) })
	w.inject(tr.schedule())
	stop()
	loops.Wait()
	return w
}

// pass insists that the fleet comes through the trial with nothing lost, and returns its history.
func (tr trial) pass(t *testing.T) *history {
	w := tr.endure(t, binary)
	healed := time.Now()
	if err := w.settle(); err != nil {
		w.history.violate(unsettled, "%v", err)
	}
	took := time.Since(healed).Round(time.Second)
	w.check()
	outcomes, err := w.column(`SELECT count(*) || ' ' || what FROM (
		SELECT 'actions ' || lower(status) FROM actions UNION ALL SELECT 'commands ' || state || ' ' || message FROM operation_nodes) ended (what) GROUP BY what ORDER BY what`)
	must(t, err)
	h := w.history
	h.mu.Lock()
	defer h.mu.Unlock()
	for k, all := range h.violations {
		t.Errorf("%s, %d times:\n%s", k, len(all), strings.Join(all[:min(len(all), 10)], "\n"))
	}
	t.Logf("%d faults; %d writes acknowledged and %d unanswered; %d repairs acknowledged; %s; at rest after %s",
		tr.faults, h.acknowledged, h.unanswered, h.repairs, strings.Join(outcomes, ", "), took)
	return h
}

func TestEachKindOfFaultLosesNothing(t *testing.T) {
	t.Parallel()
	trial{seed: cmp.Or(*replay, 1), faults: len(faultKinds), gap: 1500 * time.Millisecond}.pass(t)
}
