package process

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"drover/models/spec"
	"drover/services/agent/supervisor/copies"
)

const (
	cgroupRoot = "/sys/fs/cgroup"
	// cgroupParent lies outside the agent's own cgroup, which belongs to its service manager.
	cgroupParent = "drover-plugins"
)

// ownProgram is still this build after an upgrade has replaced the file.
func ownProgram() (string, error) { return "/proc/self/exe", nil }

// limiter holds one copy to its limits.
type limiter struct {
	spec.PluginLimits
	// cgroup is nil if the copy has none.
	cgroup *os.File
}

// confine readies attr, and the calling thread, for starting a plugin.
func confine(attr *syscall.SysProcAttr, name string, limits spec.PluginLimits) (*limiter, error) {
	attr.Pdeathsig = syscall.SIGKILL
	l := &limiter{PluginLimits: limits}
	var mounted unix.Statfs_t
	if limits != (spec.PluginLimits{}) && unix.Statfs(cgroupRoot, &mounted) == nil && mounted.Type == unix.CGROUP2_SUPER_MAGIC {
		// The caveat tells of a failure.
		if l.cgroup, _ = makeCgroup(cgroupRoot, name, limits); l.cgroup != nil {
			attr.UseCgroupFD, attr.CgroupFD = true, int(l.cgroup.Fd())
		}
	}
	return l, unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
}

func makeCgroup(root, name string, limits spec.PluginLimits) (*os.File, error) {
	parent := filepath.Join(root, cgroupParent)
	dir := filepath.Join(parent, name)
	set := func(dir, file, value string) error {
		return os.WriteFile(filepath.Join(dir, file), []byte(value), 0o600)
	}
	// Both in one write, which changes nothing in a container whose top cgroup holds processes.
	const controllers = "+memory +cpu"
	if err := set(root, "cgroup.subtree_control", controllers); err != nil {
		return nil, err
	}
	err := errors.Join(os.MkdirAll(dir, 0o755), set(parent, "cgroup.subtree_control", controllers))
	if limits.Memory > 0 {
		err = errors.Join(err, set(dir, "memory.max", strconv.FormatUint(uint64(limits.Memory), 10)), set(dir, "memory.oom.group", "1"))
		_ = set(dir, "memory.swap.max", "0") // a kernel may not account for swap
	}
	if limits.CPUs > 0 {
		err = errors.Join(err, set(dir, "cpu.max", fmt.Sprint(copies.CPUQuota(limits.CPUs), copies.CPUPeriod)))
	}
	if err != nil {
		return nil, err
	}
	return os.Open(dir)
}

// relax gives up the cgroup, and reports whether there was one. Linux before 5.7 cannot start a process in it.
func (l *limiter) relax(attr *syscall.SysProcAttr) bool {
	had := l.cgroup != nil
	l.cgroup, attr.UseCgroupFD = nil, false
	return had
}

func (l *limiter) caveat() string {
	var lacks []string
	if l.Memory > 0 {
		lacks = append(lacks, "the memory limit is only checked once a second")
	}
	if l.CPUs > 0 {
		lacks = append(lacks, "the CPU limit is not enforced")
	}
	if l.cgroup != nil || lacks == nil {
		return ""
	}
	return strings.Join(lacks, " and ") + ", as the agent cannot use cgroup v2 here"
}

// exceeded reports whether a process group without a cgroup holds more memory than it may.
// Mapped files do not count, since a cgroup would give those back rather than kill.
func (l *limiter) exceeded(group int) bool {
	if l.Memory == 0 || l.cgroup != nil {
		return false
	}
	var used uint64
	all, _ := procfs.AllProcs() // without /proc nothing can be measured
	for _, p := range all {
		if in, err := syscall.Getpgid(p.PID); err == nil && in == group {
			status, _ := p.NewStatus() // it may just have ended
			used += status.RssAnon + status.RssShmem
		}
	}
	return used > uint64(l.Memory)
}

// ranOut reports whether the kernel has killed for the memory limit.
func (l *limiter) ranOut() bool {
	if l.cgroup == nil {
		return false
	}
	events, _ := os.ReadFile(filepath.Join(l.cgroup.Name(), "memory.events"))
	return regexp.MustCompile(`(?m)^oom_kill [1-9]`).Match(events)
}

// removeCgroup kills what is left in a copy's cgroup, if it has one.
func removeCgroup(name string) {
	dir := filepath.Join(cgroupRoot, cgroupParent, name)
	for tries := 0; tries < 20 && errors.Is(syscall.Rmdir(dir), syscall.EBUSY); tries++ {
		_ = os.WriteFile(filepath.Join(dir, "cgroup.kill"), []byte("1"), 0o600) // Linux before 5.14 lacks it
		time.Sleep(pollEvery)
	}
}

// killStrays kills the processes that have inherited a copy's working folder, whose name is random, as their home.
func killStrays(work string) {
	all, _ := procfs.AllProcs()
	for _, p := range all {
		// The handle comes first, so that the signal cannot reach a later owner of the id.
		handle, err := os.FindProcess(p.PID)
		if err != nil {
			continue
		}
		if env, _ := p.Environ(); slices.Contains(env, "HOME="+work) || slices.Contains(env, "TMPDIR="+work) {
			_ = handle.Kill()
		}
		_ = handle.Release()
	}
}
