package resources

import (
	"testing"

	"drover/models/protocol"
)

func TestSysctlIsStoredAndSet(t *testing.T) {
	m := newMachine(t)
	const live, stored = "/proc/sys/net/ipv4/tcp_rmem", sysctlPrefix + "net.ipv4.tcp_rmem.conf"
	m.write(live, "4096\t131072\t6291456\n", 0o644)
	got := m.settles("Sysctl", `Name: net.ipv4.tcp_rmem, Value: " 1  2\t3\n"`)
	contains(t, got.Diff, "old value 4096 131072 6291456\nnew value 1 2 3\n", "+net.ipv4.tcp_rmem = 1 2 3\n")
	m.holds(live, "1 2 3\n", 0o644)
	m.holds(stored, managedNotice+"net.ipv4.tcp_rmem = 1 2 3\n", 0o644)

	m.write(live, "1\t2\t3\n", 0o644)
	m.one(protocol.Apply, "Sysctl", "Name: net/ipv4/tcp_rmem, Value: 1 2 3", "unchanged")
	m.write(live, "9\n", 0o644)
	m.settles("Sysctl", "Name: net.ipv4.tcp_rmem, Value: 1 2 3")
	m.settles("Sysctl", "Name: net.ipv4.tcp_rmem, Ensure: Absent")
	m.lists("/etc/sysctl.d", "")
	m.refuses("Sysctl", "Name: net.ipv4.tcp_rmen, Value: 1", "no setting")

	m.write("/proc/sys/net/ipv4/conf/eth0.7/rp_filter", "0\n", 0o644)
	m.settles("Sysctl", "Name: net/ipv4/conf/eth0.7/rp_filter, Value: 1")
	m.one(protocol.Apply, "Sysctl", "Name: net.ipv4.conf.eth0/7.rp_filter, Value: 1", "unchanged")

	image := newMachine(t)
	image.settles("Sysctl", "Name: vm.swappiness, Value: 10")
	image.lists("", "etc etc/sysctl.d "+sysctlPrefix[1:]+"vm.swappiness.conf")

	wantFaults(t, "Sysctl", map[string]string{
		"Name: vm.swappiness": "Value", "Name: net/../../a, Value: 1": "Name", "Name: net.//.a, Value: 1": "Name",
		"Name: net.*.a, Value: 1": "Name", "Name: vm.a=1, Value: ''": "Name",
	})
}
