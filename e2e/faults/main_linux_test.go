// Package faults runs a seeded workload on real servers, agents and PostgreSQL while it breaks them, and then checks that nothing was lost.
package faults

import (
	"errors"
	"flag"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"drover/e2e/built"
)

// patience bounds every wait. It is a limit for a stuck test, not a measure of speed.
const patience = 5 * time.Minute

// confinedVariable is set for the copy of this program that runs the tests.
const confinedVariable = "DROVER_TEST_OWN_MOUNTS"

var replay = flag.Uint64("seed", 0, "run only this seed")

// binary is the program under test.
var binary string

func TestMain(m *testing.M) {
	if os.Getenv(confinedVariable) == "" {
		os.Exit(confine())
	}
	dir, err := os.MkdirTemp("", "drover-faults-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	if binary, err = build(dir); err != nil {
		log.Panic(err)
	}
	m.Run()
}

// confine runs the tests again in a mount namespace, so that their small disks are seen by nobody else and end with them.
func confine() int {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), confinedVariable+"=1"), os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS, Pdeathsig: syscall.SIGKILL}
	if uid, gid := os.Geteuid(), os.Getegid(); uid != 0 {
		cmd.SysProcAttr.Cloneflags, cmd.SysProcAttr.AmbientCaps = syscall.CLONE_NEWUSER, []uintptr{unix.CAP_SYS_ADMIN}
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{ContainerID: uid, HostID: uid, Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{ContainerID: gid, HostID: gid, Size: 1}}
	}
	runtime.LockOSThread()
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		log.Fatalf("the fault harness needs root or user namespaces: %v", err)
	}
	return cmd.ProcessState.ExitCode()
}

func build(dir string, flags ...string) (string, error) {
	program := filepath.Join(dir, "drover")
	return program, built.Programs(program, append(flags, "drover")...)
}

// await returns nil once check passes, or its last complaint if it never does.
func await(check func() error) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(500 * time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
