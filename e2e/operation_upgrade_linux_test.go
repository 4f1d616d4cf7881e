package e2e

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/supervisor"
)

// ownBinary gives an agent a copy of the binary, which differs from the server's by some bytes at its end.
func (a *freeAgent) ownBinary() *freeAgent {
	a.program = filepath.Join(a.bin, "drover")
	// A file that this process had open for writing could be busy in another test's child.
	if out, err := exec.Command("sh", "-c", `cp "$0" "$1" && printf old >> "$1"`, binary, a.program).CombinedOutput(); err != nil {
		a.s.t.Fatalf("%v: %s", err, out)
	}
	return a
}

// runsOld reports whether its process runs that copy. It insists that the file on disk is the one that runs.
func (a *freeAgent) runsOld() bool {
	t := a.s.t
	t.Helper()
	stat := func(path string) os.FileInfo {
		t.Helper()
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		return info
	}
	runs := stat(fmt.Sprintf("/proc/%d/exe", a.cmd.Process.Pid))
	if left, _ := filepath.Glob(filepath.Join(a.bin, ".drover*")); len(left) > 0 || !os.SameFile(runs, stat(a.program)) {
		t.Errorf("%s runs another binary than its own, or has left %v", a.name, left)
	}
	return runs.Size() != stat(binary).Size()
}

func TestABadUpgradeStopsAtTheCanaryWhichComesBack(t *testing.T) {
	t.Parallel()
	s, dir := startServer(t), t.TempDir()
	canary := s.newFreeAgent("a-1", "--supervisor", "process")
	t.Cleanup(func() {
		if err := supervisor.StopProcesses(context.Background(), canary.data); err != nil {
			t.Error(err)
		}
	})
	agents := []*freeAgent{canary, s.newFreeAgent("a-2"), s.newFreeAgent("a-3")}
	var arrived []models.Node
	for _, a := range agents {
		arrived = append(arrived, s.awaitOnline(a.ownBinary().start().name, true))
	}
	s.registerOffer("a-1")
	s.apply(demoPluginFile(t, "hello", "replicas: 1,"))
	s.awaitOnlyInstance("hello", spec.InstanceActive, func(models.Instance) bool { return true })
	endpoint := strings.TrimSpace(s.cli("plugin", "endpoint", "hello"))
	plugin := askDemoPlugin(endpoint)

	upgrade := func(name, content string, flags ...string) string {
		s.cli("image", "add", name, writeFile(t, filepath.Join(dir, name), content), "--kind", "agent")
		return s.operate("upgrade", append([]string{"--all", "--binary", name}, flags...)...)
	}
	comesBack := func(id, why string) {
		t.Helper()
		s.ends(s.try("operation", "wait", id), 1, "has halted", "== failed on 1 node (a-1): "+why+"; the node is back on its old binary")
		s.awaitOperation(id, "halted: 1 failed, 2 waiting")
		if s.awaitOnline("a-1", true); !canary.runsOld() {
			t.Fatal("the canary runs another binary")
		}
		s.cli("operation", "cancel", id)
	}
	comesBack(upgrade("crashes", "#!/bin/sh\nkill -SEGV $$\n"), "the new binary ended with signal: segmentation fault")
	comesBack(upgrade("garbage", "not a program"), "the new binary is not a program for this machine")
	comesBack(upgrade("hangs", "#!/bin/sh\nexec /bin/sleep 600\n", "--timeout", "1s"), "the new binary did not connect within 1 second")

	// This one is a real agent. It connects, and dies before it has proved itself.
	sound := fmt.Sprintf("#!/bin/sh\necho $$ > %s/pid\nexec %s \"$@\"\n", dir, binary)
	id := upgrade("dies-later", sound, "--pause", "10m")
	s.awaitResult(id, "is on trial")
	if pid, err := strconv.Atoi(strings.TrimSpace(readFile(t, filepath.Join(dir, "pid")))); err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil {
		t.Fatal("the new binary cannot be killed", err)
	}
	comesBack(id, "the new binary ended with signal: killed")

	// As in a power cut, both binaries die at once, and the machine starts what is on its disk.
	id = upgrade("cut-off", sound, "--pause", "10m")
	s.awaitResult(id, "is on trial")
	s.ends(s.try("image", "delete", "cut-off", "--yes"), 1, "in use by operation")
	canary.kill()
	canary.start()
	comesBack(id, "the agent or its machine stopped during the upgrade")

	// The file that the server holds has rotted.
	s.cli("image", "add", "rots", writeFile(t, filepath.Join(dir, "rots"), "sound"), "--kind", "agent")
	stored, _ := filepath.Glob(filepath.Join(s.data, "images", protocol.Hash([]byte("sound"))+"*"))
	writeFile(t, stored[0], "wrong")
	s.ends(s.try("operation", "upgrade", "a-1", "--binary", "rots", "-yw"), 1, "nothing has changed: what arrived is not that binary")

	for i, a := range agents[1:] {
		_, err := os.Stat(filepath.Join(a.data, "chores"))
		if now := s.awaitOnline(a.name, true); err == nil || !a.runsOld() || !now.PresenceAt.Equal(*arrived[i+1].PresenceAt) {
			t.Errorf("%s was touched", a.name)
		}
	}

	s.ends(s.try("operation", "upgrade", "--all", "--sha256", "0123", "-y"), 1, "the binary has another SHA-256")
	s.ends(s.try("operation", "upgrade", "--all", "--batch", "2", "--pause", "0", "-yw"), 0, "== succeeded on 3 nodes (a-1, a-2, a-3): it runs the new binary")
	for _, a := range agents {
		if a.exited() || a.runsOld() {
			t.Errorf("%s does not run the new binary in its own process", a.name)
		}
	}
	if now := askDemoPlugin(endpoint); now.PID == 0 || now.PID != plugin.PID {
		t.Errorf("the plugin was %+v, and is %+v", plugin, now)
	}
	s.ends(s.try("operation", "upgrade", "a-2", "-yw"), 0, "it already runs this binary")
}
