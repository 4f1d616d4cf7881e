package e2e

import (
	"path/filepath"
	"strings"
	"testing"
)

// One collection is 7% of a run with nothing to change.
func TestStateStartsWithoutCollecting(t *testing.T) {
	t.Parallel()
	file := writeFile(t, filepath.Join(t.TempDir(), "motd.yaml"), "States: [{ResourceType: File, Properties: {DestinationPath: /motd, Contents: hello}}]")
	got := finish(t, command([]string{"GODEBUG=gctrace=1"}, "state", "apply", file, "--root", t.TempDir()))
	if got.status != 0 || strings.Contains(got.stderr, "gc 1 @") {
		t.Errorf("got %+v", got)
	}
}
