package process

import (
	"os"
	"path/filepath"
	"testing"

	"drover/models/spec"
)

// A folder stands in for the hierarchy, since a test may not make a cgroup of this machine's.
func TestWhatACgroupIsTold(t *testing.T) {
	root, limits := t.TempDir(), spec.PluginLimits{Memory: 64 << 20, CPUs: 0.5}
	cgroup, err := makeCgroup(root, "one", limits)
	if err != nil {
		t.Fatal(err)
	}
	defer cgroup.Close()
	for path, want := range map[string]string{
		"drover-plugins/cgroup.subtree_control": "+memory +cpu",
		"drover-plugins/one/memory.max":         "67108864",
		"drover-plugins/one/memory.swap.max":    "0",
		"drover-plugins/one/cpu.max":            "50000 100000",
	} {
		if got, _ := os.ReadFile(filepath.Join(root, path)); string(got) != want {
			t.Errorf("%s holds %q, want %q", path, got, want)
		}
	}
	l := &limiter{limits, cgroup}
	for events, want := range map[string]bool{"max 3\noom 1\noom_kill 0\n": false, "max 3\noom 1\noom_kill 12\n": true} {
		if err := os.WriteFile(filepath.Join(cgroup.Name(), "memory.events"), []byte(events), 0o600); err != nil || l.ranOut() != want || l.caveat() != "" {
			t.Errorf("with %q it ran out: %v, with the caveat %q (%v)", events, l.ranOut(), l.caveat(), err)
		}
	}
}
