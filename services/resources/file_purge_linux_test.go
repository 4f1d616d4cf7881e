package resources

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// isolated runs the test again with mounts and a network of its own, and reports whether this is that run.
func isolated(t *testing.T) bool {
	if os.Getenv("ISOLATED") == t.Name() {
		return true
	}
	needRoot(t)
	again := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), "ISOLATED="+t.Name())
	again.SysProcAttr = &syscall.SysProcAttr{Unshareflags: unix.CLONE_NEWNS | unix.CLONE_NEWNET}
	if out, err := again.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return false
}

func (m machine) bind(from, to string) {
	must(m, unix.Mount(from, m.at(to), "", unix.MS_BIND, ""))
	m.Cleanup(func() { must(m, unix.Unmount(m.at(to), unix.MNT_DETACH)) })
}

func TestPurgeAndRecurseCrossNoMount(t *testing.T) {
	if !isolated(t) {
		return
	}
	m := newMachine(t)
	for _, path := range []string{"/disk/data", "/d/a/mount/covered", "/d/a/stray", "/d/file"} {
		m.write(path, "x", 0o644)
	}
	m.bind(m.at("/disk"), "/d/a/mount")
	m.bind(m.at("/disk/data"), "/d/file")
	m.converge("/d|State=Directory|Purge=true|Recurse=true|Mode=700")
	m.lists("/d", "a a/mount a/mount/data file")
	m.holds("/disk/data", "x", 0o644)
}
