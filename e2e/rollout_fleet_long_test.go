//go:build long

package e2e

import (
	"testing"

	"drover/models"
)

// These are the pairings of a cut and a crash that TestABadChangeReachesOnlyItsCanaries leaves out.
func TestEveryCutHaltsWithAndWithoutACrash(t *testing.T) {
	t.Parallel()
	f := startFlock(t)
	f.cutOff(dropBefore, closeAfter, false)
	f.cutOff(closeBefore, dropAfter, true)
}

// The cases share one fleet, and each leaves it as it was.
func TestABadChangeReachesOnlyItsCanaries(t *testing.T) {
	t.Parallel()
	f := startFlock(t)

	t.Log("a change that fails")
	f.wantHalt(f.push(f.next(inBatches, unwritable, "open", "open")), unwritable)
	f.prints("status", "the halted roll-out of app drover configuration rollout app")
	f.prints("configuration rollback app --yes", "which reaches 2 nodes (n00, n01)", "File "+unwritable)
	f.awaitAll(1)

	t.Log("a change that fails, whose reports come only after the server was killed")
	waiter := f.push(f.next(inBatches, unwritable, dropBefore, dropBefore))
	f.crash()
	f.waiveCanaries()
	f.wantHalt(waiter, unwritable)
	f.cli("configuration", "rollback", "app", "--yes")
	f.awaitAll(1)

	t.Log("changes that cut the agent off")
	f.cutOff(closeBefore, dropAfter, false)
	f.cutOff(dropBefore, closeAfter, true)

	t.Log("a good change, during which the server is killed and then stopped")
	waiter = f.push(f.next("{canary: 2, batch: 10, pause: 2s}", "/etc/app.conf", "open", "open"))
	for batch, end := range []func(){func() { f.kill() }, func() { f.stop() }} {
		eventually(t, "the next batch", func() error { return holds(f.configuration("app").Rollout.Batch >= batch+2) })
		end()
		f.restart()
	}
	waiter.awaitExit(t, 0)
	if r := f.configuration("app").Rollout; r.State != models.RolloutComplete || r.Succeeded != flockSize || r.Failed != 0 {
		t.Errorf("the roll-out is %+v", r)
	}
	f.awaitAll(f.release)
}
