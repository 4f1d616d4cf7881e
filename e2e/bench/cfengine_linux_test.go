package bench

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"
)

// The work is this many small files, spread evenly over folders.
const files, folders = 1000, 10

func fileName(i int) string { return fmt.Sprintf("d%d/f%d.conf", i%folders, i/folders) }

func fileText(i int) string { return fmt.Sprintf("setting = %d\n", i/folders) }

// fileStates writes out every state, which costs Drover more to read than a loop would.
func fileStates(dir string, count int, indent string) string {
	var out strings.Builder
	out.WriteString(indent + "States:\n")
	for i := range count {
		fmt.Fprintf(&out, "%[1]s  - ResourceType: File\n%[1]s    Properties:\n%[1]s      DestinationPath: %[2]q\n%[1]s      Contents: %[3]q\n%[1]s      Mode: \"644\"\n",
			indent, filepath.Join(dir, fileName(i)), fileText(i))
	}
	return out.String()
}

// filePolicy is a loop, which cf-agent runs faster than a promise for each file.
const filePolicy = `body common control { bundlesequence => { "main" }; }
body perms plain { mode => "644"; rxdirs => "false"; }
bundle agent main {
  vars:
    "d" slist => { %s };
    "f" slist => { %s };
  files:
    "%s/d$(d)/f$(f).conf" create => "true", content => "setting = $(f)$(const.n)", perms => plain;
}
`

// manager is a program that keeps count files in dir.
type manager struct {
	tb        testing.TB
	dir       string
	count     int
	args, env []string
}

func newDrover(tb testing.TB, count int) *manager {
	work := tb.TempDir()
	m := &manager{tb: tb, dir: filepath.Join(work, "files"), count: count}
	template := filepath.Join(work, "template.yaml")
	check(tb, os.WriteFile(template, []byte(fileStates(m.dir, count, "")), 0o600))
	m.args = []string{filepath.Join(programs, "drover"), "state", "apply", template, "--state-dir", filepath.Join(work, "state")}
	m.run()
	return m
}

// newCFEngine leaves cf-agent at its quickest: with its policy validated, and without locks, which would also make it skip files.
func newCFEngine(tb testing.TB) *manager {
	promises, err := exec.LookPath("cf-promises")
	if err != nil {
		tb.Fatalf("%v: install cfengine3, as make bench does", err)
	}
	work := tb.TempDir()
	m := &manager{tb: tb, dir: filepath.Join(work, "files"), count: files, env: []string{"CFENGINE_TEST_OVERRIDE_WORKDIR=" + work}}
	// Without a network, it can reach nothing and waits for no name.
	if m.args = []string{"unshare", "-n", "cf-agent", "--no-lock"}; os.Geteuid() != 0 {
		m.args[1] = "-rn"
	}
	numbers := func(n int) (list string) {
		for i := range n {
			list += fmt.Sprintf(`"%d", `, i)
		}
		return list
	}
	inputs, earlier := filepath.Join(work, "inputs"), time.Now().Add(-time.Hour)
	policy := filepath.Join(inputs, "promises.cf")
	check(tb, os.Mkdir(inputs, 0o700))
	check(tb, os.WriteFile(policy, fmt.Appendf(nil, filePolicy, numbers(folders), numbers(files/folders), m.dir), 0o600))
	// A policy from the second of its validation would be validated on every run.
	check(tb, os.Chtimes(policy, earlier, earlier))
	check(tb, os.Chtimes(inputs, earlier, earlier))
	check(tb, os.Mkdir(filepath.Join(work, "bin"), 0o700))
	check(tb, os.Symlink(promises, filepath.Join(work, "bin", "cf-promises")))
	m.run()
	check(tb, os.Remove(filepath.Join(work, "bin", "cf-promises"))) // so that validating again would fail
	return m
}

func (m *manager) command() *exec.Cmd {
	cmd := exec.Command(m.args[0], m.args[1:]...)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH")}, m.env...)
	return cmd
}

// cost is that of one whole process.
type cost struct{ wall, cpu time.Duration }

// run also makes sure that the work was done.
func (m *manager) run() cost {
	m.tb.Helper()
	c := m.timed()
	for i := range m.count {
		path := filepath.Join(m.dir, fileName(i))
		text, err := os.ReadFile(path)
		check(m.tb, err)
		if info, err := os.Stat(path); err != nil || info.Mode() != 0o644 || string(text) != fileText(i) {
			m.tb.Fatalf("%s left %q in %s: %v, %v", m.args, text, path, info, err)
		}
	}
	return c
}

func (m *manager) timed() cost {
	m.tb.Helper()
	cmd := m.command()
	began := time.Now()
	out, err := cmd.CombinedOutput()
	wall := time.Since(began)
	if err != nil || bytes.Contains(out, []byte("error")) {
		m.tb.Fatalf("%s: %v\n%s", m.args, err, out)
	}
	return cost{wall, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}
}

// first runs with none of the files there. They are moved away, because ext4 is slow to make files just after many were deleted.
func (m *manager) first() cost {
	check(m.tb, os.Rename(m.dir, filepath.Join(m.tb.TempDir(), "old")))
	unix.Sync()
	return m.run()
}

// peak returns the most memory that one run had resident. The figure from wait4 would count this process's too.
func (m *manager) peak() (most uint64) {
	c := launch(m.tb, m.command())
	for {
		if status, err := c.status(); err == nil {
			most = max(most, status.VmHWM)
		}
		select {
		case <-c.done:
			return most
		case <-time.After(time.Millisecond):
		}
	}
}

func (c *child) status() (procfs.ProcStatus, error) {
	proc, err := procfs.NewProc(c.cmd.Process.Pid)
	if err != nil {
		return procfs.ProcStatus{}, err
	}
	return proc.NewStatus()
}

// medians takes turns among the runs, so that a change in the machine's load falls on all of them.
func medians(rounds int, runs ...func() cost) []cost {
	walls, cpus := make([][]time.Duration, len(runs)), make([][]time.Duration, len(runs))
	for range rounds {
		for i, run := range runs {
			c := run()
			walls[i], cpus[i] = append(walls[i], c.wall), append(cpus[i], c.cpu)
		}
	}
	costs := make([]cost, len(runs))
	for i := range runs {
		costs[i] = cost{percentile(walls[i], 50), percentile(cpus[i], 50)}
	}
	return costs
}

func percentile(times []time.Duration, percent int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)*percent+99)/100-1]
}
