package answers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models/spec"
)

// connections returns the network as NetworkManager's files. Kickstart's own command takes one address, and a bond's cards only by the kernel's names.
func (s System) connections() (files []file) {
	if s.Network == nil {
		return nil
	}
	id := func(name string) uuid.UUID { return uuid.NewSHA1(s.InstanceID, []byte(name)) }
	for i, in := range s.Network.Interfaces {
		var b strings.Builder
		fmt.Fprintf(&b, "[connection]\nid=%s\nuuid=%s\n", in.Name, id(in.Name))
		bond := slices.IndexFunc(s.Network.Interfaces, func(other spec.Interface) bool { return slices.Contains(other.Members, in.Name) })
		if bond >= 0 {
			fmt.Fprintf(&b, "master=%s\nslave-type=bond\n", id(s.Network.Interfaces[bond].Name))
		}
		switch {
		case in.MAC != "":
			fmt.Fprintf(&b, "type=ethernet\n[ethernet]\nmac-address=%s\n", in.MAC)
		case in.Link != "":
			fmt.Fprintf(&b, "type=vlan\ninterface-name=%s\n[vlan]\nid=%d\nparent=%s\n[ethernet]\n", in.Name, in.VLAN, id(in.Link))
		default:
			fmt.Fprintf(&b, "type=bond\ninterface-name=%s\n[bond]\nmode=%s\nmiimon=%d\n[ethernet]\n", in.Name, in.Mode, linkCheck)
		}
		fmt.Fprintf(&b, "mtu=%d\n", in.MTU)
		if bond < 0 {
			b.WriteString("[ipv4]\n" + ipSettings(s.Network, i, false) + "[ipv6]\n" + ipSettings(s.Network, i, true))
		}
		files = append(files, file{"/etc/NetworkManager/system-connections/" + in.Name + ".nmconnection", "0600", b.String()})
	}
	return files
}

func ipSettings(n *spec.Network, position int, v6 bool) string {
	in := n.Interfaces[position]
	addresses := family(in.Addresses, v6)
	var b strings.Builder
	switch {
	case in.DHCP && (!v6 || len(addresses) == 0):
		b.WriteString("method=auto\n")
	case len(addresses) > 0:
		b.WriteString("method=manual\n")
	default:
		return "method=disabled\n"
	}
	for i, address := range addresses {
		fmt.Fprintf(&b, "address%d=%s\n", i+1, address)
	}
	if in.Gateway != "" && isV6(in.Gateway) == v6 {
		fmt.Fprintf(&b, "gateway=%s\nroute-metric=%d\n", in.Gateway, metric(position))
	}
	fmt.Fprintf(&b, "dns=%s\ndns-search=%s\n", strings.Join(family(n.DNS, v6), ";"), strings.Join(n.Search, ";"))
	return b.String()
}
