//go:build long

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"drover/models"
)

func TestTheDemosPluginOutlastsARebuildButNotTheDemo(t *testing.T) {
	t.Parallel()
	home, err := os.MkdirTemp("", "drover-home-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		user = &syscall.Credential{Uid: 65534, Gid: 65534}
		if err := os.Chown(home, int(user.Uid), int(user.Gid)); err != nil {
			t.Fatal(err)
		}
	}
	program, data := filepath.Join(home, "drover"), filepath.Join(home, "the demo")
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGINT} {
		// Each build has another checksum. No fork may inherit the file while it is open for writing, or it could not be run.
		build := readFile(t, binary) + signal.String()
		syscall.ForkLock.RLock()
		err := os.WriteFile(program, []byte(build), 0o755)
		if syscall.ForkLock.RUnlock(); err != nil {
			t.Fatal(err)
		}
		cmd := command(nil, "demo", "--data", data, "--listen", "127.0.0.1:0")
		cmd.Path, cmd.Dir, cmd.SysProcAttr = program, "/", &syscall.SysProcAttr{Credential: user}
		s := &server{t: t, data: data, process: launch(t, cmd)}
		s.await(t, "Ctrl-C")
		s.readFolder()
		var answering []models.Instance
		eventually(t, "both copies answer", func() error {
			answering = slices.DeleteFunc(items[models.Instance](s, "/plugin-instances"), func(i models.Instance) bool { return askDemoPlugin(i.Endpoint).Version != "1.0" })
			return holds(len(answering) == 2)
		})
		for _, i := range answering {
			if !strings.HasPrefix(i.SupervisorName, "build-") || i.Restarts != 0 {
				t.Errorf("an instance is %+v", i)
			}
		}
		// A plugin and its keeper each work in their node's folder.
		nodes := &agent{data: filepath.Join(data, "nodes")}
		if n := nodes.keepers(); n != 4 {
			t.Errorf("%d processes work in the nodes' folders", n)
		}
		if err := cmd.Process.Signal(signal); err != nil {
			t.Fatal(err)
		}
		s.awaitExit(t, 0)
		if n := nodes.keepers(); n != 0 {
			t.Errorf("%d processes are left after %s", n, signal)
		}
	}
}
