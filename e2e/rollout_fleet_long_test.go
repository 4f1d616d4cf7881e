//go:build long

package e2e

import "testing"

// These are the pairings of a cut and a crash that TestABadChangeReachesOnlyItsCanaries leaves out.
func TestEveryCutHaltsWithAndWithoutACrash(t *testing.T) {
	t.Parallel()
	f := startFlock(t)
	f.cutOff(dropBefore, closeAfter, false)
	f.cutOff(closeBefore, dropAfter, true)
}
