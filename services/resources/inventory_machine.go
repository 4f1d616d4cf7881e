package resources

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"os"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/cpu"

	"drover/models/protocol"
)

const errNoFacts = shortfall("only an agent collects all of it")

// gatherNetwork builds on the facts, which leave out the interfaces and addresses that come and go.
func gatherNetwork(r *run, _ *inventory) (items []protocol.Item, err error) {
	if r.host.Facts == nil {
		return nil, errNoFacts
	}
	resolver, _ := r.readIfThere("/etc/resolv.conf") // the interfaces are worth having without it
	var servers []string
	for line := range strings.Lines(resolver) {
		if f := strings.Fields(line); len(f) >= 2 && f[0] == "nameserver" {
			servers = append(servers, f[1])
		}
	}
	routes, _ := os.ReadFile("/proc/net/route") // only Linux has it
	for _, nic := range r.host.Facts["nics"].Items() {
		name := nic.Fields()["name"].Text()
		details := map[string]string{"mac": nic.Fields()["mac"].Text(), "gateway": gatewayOf(string(routes), name), "dns": strings.Join(servers, " ")}
		for _, address := range nic.Fields()["addresses"].Items() {
			family := "ipv4"
			if strings.Contains(address.Text(), ":") {
				family = "ipv6"
			}
			details[family] = strings.TrimSpace(details[family] + " " + address.Text())
		}
		items = append(items, protocol.Item{Name: name, Details: details})
	}
	return items, nil
}

// gatewayOf finds an interface's default IPv4 route in the kernel's table.
func gatewayOf(routes, name string) string {
	for line := range strings.Lines(routes) {
		// Interface, destination, gateway, and more.
		if f := strings.Fields(line); len(f) >= 3 && f[0] == name && f[1] == "00000000" {
			if n, err := strconv.ParseUint(f[2], 16, 32); err == nil && n != 0 {
				return netip.AddrFrom4([4]byte(binary.NativeEndian.AppendUint32(nil, uint32(n)))).String()
			}
		}
	}
	return ""
}

func gatherHardware(r *run, _ *inventory) ([]protocol.Item, error) {
	processors, err := cpu.InfoWithContext(r.ctx)
	if err != nil {
		return nil, err
	}
	model, sockets := "", map[string]bool{}
	for _, p := range processors {
		model, sockets[p.PhysicalID] = cmp.Or(model, p.ModelName), true
	}
	// A count that the machine does not give is left out.
	count := func(n int, _ error) string { return strings.TrimLeft(strconv.Itoa(n), "0") }
	// The present speed would differ at every run.
	highest, _ := os.ReadFile("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq")
	kHz, _ := strconv.Atoi(strings.TrimSpace(string(highest)))
	items := []protocol.Item{{Name: "cpu", Details: map[string]string{
		"model": model, "sockets": count(len(sockets), nil), "max_mhz": count(kHz/1000, nil),
		"cores": count(cpu.CountsWithContext(r.ctx, false)), "threads": count(cpu.CountsWithContext(r.ctx, true)),
	}}}
	facts := r.host.Facts
	if facts == nil {
		return items, errNoFacts
	}
	items = append(items,
		protocol.Item{Name: "memory", Details: map[string]string{"size_bytes": facts["memory_bytes"].Text()}},
		protocol.Item{Name: "system", Details: map[string]string{
			"vendor": facts["vendor"].Text(), "model": facts["product"].Text(), "serial": facts["serial"].Text(), "arch": facts["arch"].Text(),
		}})
	for _, d := range facts["disks"].Items() {
		f := d.Fields()
		items = append(items, protocol.Item{Name: "disk " + f["name"].Text(), Details: map[string]string{
			"model": f["model"].Text(), "serial": f["serial"].Text(), "size_bytes": f["size_bytes"].Text(),
		}})
	}
	return items, nil
}
