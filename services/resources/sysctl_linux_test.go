package resources

import (
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"drover/models/protocol"
)

// The setting belongs to the test's own network namespace, and /etc to its own mounts.
func TestSysctlAgainstTheKernel(t *testing.T) {
	if !isolated(t) {
		return
	}
	rooted := newMachine(t)
	must(t, os.Mkdir(rooted.at("/proc"), 0o755), unix.Mount("none", "/etc", "tmpfs", 0, "mode=755"))
	host := newScratch(t)
	m := machine{t, host.Host}
	const ports = "Name: net.ipv4.ip_local_port_range, Value: "

	m.one(protocol.Apply, "Sysctl", ports+"nonsense", "failed the kernel did not take")
	m.lists("/etc", "")
	m.one(protocol.Apply, "Sysctl", ports+"20000   30001", "repaired")
	m.one(protocol.Apply, "Sysctl", ports+"20000 30001", "unchanged")

	must(t, unix.Mount("proc", rooted.at("/proc"), "proc", 0, ""))
	defer func() { must(t, unix.Unmount(rooted.at("/proc"), unix.MNT_DETACH)) }()
	rooted.one(protocol.Apply, "Sysctl", ports+"20000 30003", "failed the root has the running kernel")
	m.holds("/proc/sys/net/ipv4/ip_local_port_range", "20000\t30001\n", 0o644)
}
