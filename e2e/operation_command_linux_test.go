package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"drover/models/protocol"
)

// running reports whether a process exists and is no zombie.
func running(pid string) bool {
	stat, err := os.ReadFile("/proc/" + strings.TrimSpace(pid) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestCommandsOnManyNodes(t *testing.T) {
	t.Parallel()
	s, dir := startServer(t), t.TempDir()
	first := s.newFreeAgent("a-1", "--tag", "web").start()
	s.newFreeAgent("a-2", "--tag", "web").start()
	s.newFreeAgent("a-3", "--tag", "web").start()
	s.newFreeAgent("watcher", "--observe").start()
	s.startAgent("confined")
	for _, name := range []string{"a-1", "a-2", "a-3", "watcher", "confined"} {
		s.awaitOnline(name, true)
	}
	run := func(args ...string) outcome { return s.try(append([]string{"operation", "run"}, args...)...) }

	s.ends(run("--all", "--dry-run", "--batch", "2", "--", "true"), 0, "Batch 1 (canary): a-1\nBatch 2: a-2, a-3\n",
		"Skipped, because a program cannot be confined to --root: confined", "Skipped, because the agent only observes: watcher")
	s.ends(run("a-1", "--", "true"), 1, "add --yes")
	s.ends(run("confined", "-y", "--", "true"), 1, "none of the nodes can take part")
	s.ends(run("--all", "-yw", "--", "printf", `%s\n`, "it's $HOME"), 2, "== succeeded on 3 nodes (a-1, a-2, a-3)\nit's $HOME\n", "== skipped on 1 node (watcher)")

	// Only one node can make the folder. Its failure comes before the larger group.
	got := run("--filter", "tag:web", "-yw", "--all-at-once", "--", fmt.Sprintf("if mkdir %s/one 2>/dev/null; then echo odd >&2; exit 7; fi\r\necho even", dir))
	if s.ends(got, 1, "exit status 7\nodd\n== succeeded on 2 nodes", "even\n"); !strings.HasPrefix(got.stdout, "== failed on 1 node") {
		t.Errorf("it printed:\n%s", got.stdout)
	}

	got = run("a-1", "-yw", "--timeout", "2s", "--", "seq 200000; sleep 600")
	if s.ends(got, 1, "it ran for more than 2 seconds", "\n1\n2\n", "[lines left out: ", "\n200000\n"); len(got.stdout) > protocol.MaxChoreOutput+200 {
		t.Errorf("it printed %d bytes", len(got.stdout))
	}

	// Cancelling ends the whole process group, even in a freeze and even if it ignores SIGTERM.
	id := s.operate("run", "--filter", "tag:web", "--", fmt.Sprintf("trap '' TERM; sleep 600 & echo $! > %s/pid; echo begun; wait", dir))
	s.awaitResult(id, "begun")
	s.cli("freeze")
	s.ends(s.try("operation", "cancel", id, "--wait"), 0, "its processes were ended", "cancelled on 2 nodes (a-2, a-3): its turn had not come")
	eventually(t, "the command's child ends", func() error { return holds(!running(readFile(t, filepath.Join(dir, "pid")))) })
	s.cli("resume")

	// The agent and the server both die while it runs. It runs once, and its result arrives.
	id = s.operate("run", "a-1", "--", fmt.Sprintf("cd %s; echo ran >> count; echo begun; until [ -e go ]; do sleep 0.1; done; echo ended", dir))
	s.awaitResult(id, "begun")
	first.kill()
	s.kill()
	s.restart()
	first.start().await(t, "connected")
	writeFile(t, filepath.Join(dir, "go"), "")
	s.ends(s.try("operation", "wait", id), 0, "begun\nended\n")
	if count := readFile(t, filepath.Join(dir, "count")); count != "ran\n" {
		t.Errorf("it has left %q", count)
	}
	s.ends(s.try("logs", "--kind", "operation", "--subject", id), 0, "started on 1 node", "complete: 1 succeeded")
}
