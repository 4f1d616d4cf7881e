package bench

import (
	"fmt"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

var sites = []string{"ams", "fra", "iad", "sin"}

// facts describes a rack server. They are made afresh each time, so that an idle agent holds none.
func (m *machine) facts() spec.Values {
	n, text := m.number, spec.StringValue
	textf := func(format string, args ...any) spec.Value { return text(fmt.Sprintf(format, args...)) }
	high, middle, low := byte(n>>16), byte(n>>8), byte(n)
	ip := fmt.Sprintf("10.%d.%d.%d", high, middle, low)
	var disks, nics []spec.Value
	for i := range 2 {
		disks = append(disks, spec.ObjectValue(spec.Values{
			"name": textf("nvme%dn1", i), "size_bytes": spec.IntValue(960_197_124_096), "model": text("Simulated NVMe 960GB"),
			"serial": textf("SIMD%09d%d", n, i), "rotational": spec.BoolValue(false), "removable": spec.BoolValue(false),
		}))
		addresses := []spec.Value{text(ip), textf("2001:db8::%x:%x", high, uint16(n))}
		nics = append(nics, spec.ObjectValue(spec.Values{
			"name": textf("eno%d", i+1), "mac": textf("02:00:%02x:%02x:%02x:%02x", high, middle, low, i), "addresses": spec.ListValue(addresses[i:]...),
		}))
	}
	return spec.Values{
		"hostname": text(m.name), "fqdn": text(m.name + ".example.com"), "ip": text(ip),
		"os": text("debian"), "os_family": text("debian"), "os_version": text("12.8"), "arch": text("amd64"), "kernel": text("6.1.0-28-amd64"),
		"cpus": spec.IntValue(16 << (n % 3)), "memory_bytes": spec.IntValue(64 << 30 << (n % 3)),
		"disks": spec.ListValue(disks...), "nics": spec.ListValue(nics...),
		"vendor": text("Drover"), "product": text("Simulated machine"), "serial": textf("SIM%07d", n), "virtual": text(""),
		"smbios_uuid": text(uuid.NewSHA1(uuid.Nil, []byte(m.name)).String()), "boot_id": text(m.stream.String()), "agent_version": text(protocol.Release),
		"site": text(sites[n%len(sites)]), "rack": spec.IntValue(int64(n/40 + 1)),
	}
}
