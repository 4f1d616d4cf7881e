//go:build long

package faults

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestTwoHundredFaultsLoseNothing(t *testing.T) {
	t.Parallel()
	seeds := []uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 10}
	if *replay != 0 {
		seeds = []uint64{*replay}
	}
	var total history
	for _, seed := range seeds {
		t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) {
			t.Parallel()
			// The outage outlasts every lease.
			h := trial{seed: seed, faults: 20, gap: 4 * time.Second, outage: 18 * time.Second}.pass(t)
			total.count(&total.acknowledged, h.acknowledged)
			total.count(&total.unanswered, h.unanswered)
			total.count(&total.repairs, h.repairs)
		})
	}
	t.Cleanup(func() {
		t.Logf("in all: %d writes acknowledged and %d unanswered; %d repairs acknowledged", total.acknowledged, total.unanswered, total.repairs)
	})
}

// bugs are planted in copies of the source. Each replaces one text, and must be found as its kind.
var bugs = []struct {
	kind             kind
	file, text, with string
}{
	{
		reportLost, "handlers/agentapi/conversation.go",
		"seq, err := c.States.Record(ctx, session, *message.Reports)",
		"seq, err := message.Reports.Items[len(message.Reports.Items)-1].Seq, error(nil)\ngo c.States.Record(ctx, session, *message.Reports)",
	},
	{
		fileTorn, "services/resources/disk/write.go",
		"temporary := e.dir.temporaryName()",
		`if fd, err := openat(e.dir.fd, e.name, unix.O_WRONLY|unix.O_TRUNC, 0); err == nil {
			defer unix.Close(fd)
			return e.fill(fd, contents, want)
		}
		temporary := e.dir.temporaryName()`,
	},
}

// buildWithBugs leaves the checkout as it is.
func buildWithBugs(t *testing.T) string {
	dir, overlay := t.TempDir(), struct{ Replace map[string]string }{map[string]string{}}
	for _, bug := range bugs {
		path, err := filepath.Abs(filepath.Join("..", "..", bug.file))
		must(t, err)
		source, err := os.ReadFile(path)
		must(t, err)
		if n := strings.Count(string(source), bug.text); n != 1 {
			t.Fatalf("the bug can no longer be planted: %s has %q %d times", bug.file, bug.text, n)
		}
		overlay.Replace[path] = filepath.Join(dir, filepath.Base(path))
		must(t, os.WriteFile(overlay.Replace[path], []byte(strings.Replace(string(source), bug.text, bug.with, 1)), 0o600))
	}
	text, err := json.Marshal(overlay)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "overlay.json"), text, 0o600))
	program, err := build(dir, "-overlay", filepath.Join(dir, "overlay.json"))
	must(t, err)
	return program
}

func TestPlantedBugsAreFound(t *testing.T) {
	t.Parallel()
	w := trial{seed: max(*replay, 1), faults: 2 * len(faultKinds), gap: 2 * time.Second}.endure(t, buildWithBugs(t))
	// A fleet that loses reports may never converge, so the check comes as soon as it can.
	must(t, await(w.checkInvariants))
	w.check()
	w.history.mu.Lock()
	defer w.history.mu.Unlock()
	for _, bug := range bugs {
		if found := w.history.violations[bug.kind]; len(found) == 0 {
			t.Errorf("the checker did not find that %s", bug.kind)
		} else {
			t.Logf("%s, %d times, as in: %s", bug.kind, len(found), found[0])
		}
	}
}
