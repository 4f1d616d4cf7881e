package facts

import (
	"cmp"
	"context"
	"encoding/hex"
	"math"
	"net"
	"net/netip"
	"os"
	"slices"
	"strconv"
	"strings"

	"drover/models/spec"
)

// temporaryFlag marks an IPv6 privacy address, which is replaced every few hours.
const temporaryFlag = 0x01

func (m machine) fqdn(context.Context) (string, error) {
	name, err := os.Hostname()
	if err != nil {
		return "", err
	}
	hosts, err := m.read("etc/hosts")
	return qualify(name, hosts), err
}

// qualify returns the full form of a host name as a hosts file gives it, else the name itself.
func qualify(name, hosts string) string {
	if strings.Contains(name, ".") {
		return name
	}
	for line := range strings.Lines(hosts) {
		line, _, _ = strings.Cut(line, "#")
		for _, field := range strings.Fields(line) {
			if short, _, dotted := strings.Cut(field, "."); dotted && strings.EqualFold(short, name) {
				return field
			}
		}
	}
	return name
}

// nic is a network interface with its lasting addresses, IPv4 first.
type nic struct {
	name, mac string
	addresses []netip.Prefix
}

// ip is the first address on the default route's interface, else on any other.
func (m machine) ip(context.Context) (string, error) {
	nics, err := m.interfaces()
	if err != nil {
		return "", err
	}
	route := m.defaultRoute()
	var ip string
	for _, n := range nics {
		if len(n.addresses) > 0 && (ip == "" || n.name == route) {
			ip = n.addresses[0].Addr().String()
		}
	}
	return ip, nil
}

func (m machine) nics(context.Context) (spec.Value, error) {
	nics, err := m.interfaces()
	var list []spec.Value
	for _, n := range nics {
		var addresses []spec.Value
		for _, a := range n.addresses {
			addresses = append(addresses, spec.StringValue(a.String()))
		}
		list = append(list, spec.ObjectValue(spec.Values{
			"name":      spec.StringValue(n.name),
			"mac":       spec.StringValue(n.mac),
			"addresses": spec.ListValue(addresses...),
		}))
	}
	return spec.ListValue(list...), err
}

// interfaces lists, by name, all but loopback and those that come and go with containers and guests.
func (m machine) interfaces() ([]nic, error) {
	all, err := net.Interfaces()
	if err != nil {
		return nil, err
	}
	route, temporary := m.defaultRoute(), m.temporaryAddresses()
	var nics []nic
	for _, iface := range all {
		if iface.Flags&net.FlagLoopback != 0 || (iface.Name != route && transient(iface.Name)) {
			continue
		}
		addrs, err := iface.Addrs()
		if err != nil {
			return nil, err
		}
		n := nic{name: iface.Name, mac: iface.HardwareAddr.String()}
		for _, addr := range addrs {
			p, err := netip.ParsePrefix(addr.String())
			if err == nil && p.Addr().IsGlobalUnicast() && !temporary[hex.EncodeToString(p.Addr().AsSlice())] {
				n.addresses = append(n.addresses, p)
			}
		}
		// The system's order is kept within a family: a floating address comes after the machine's own.
		slices.SortStableFunc(n.addresses, func(a, b netip.Prefix) int { return a.Addr().BitLen() - b.Addr().BitLen() })
		nics = append(nics, n)
	}
	slices.SortFunc(nics, func(a, b nic) int { return cmp.Compare(a.name, b.name) })
	return nics, nil
}

func transient(name string) bool {
	prefixes := []string{"veth", "docker", "br-", "cni", "cali", "lxc", "podman", "tap", "vnet", "utun", "awdl", "llw"}
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) })
}

// defaultRoute names the interface of the cheapest default IPv4 route.
func (m machine) defaultRoute() string {
	name, best := "", math.MaxInt
	for line := range strings.Lines(m.first("proc/net/route")) {
		// Interface, destination, gateway, flags, references, uses, metric, mask.
		f := strings.Fields(line)
		if len(f) < 8 || f[1] != "00000000" || f[7] != "00000000" {
			continue
		}
		if metric, err := strconv.Atoi(f[6]); err == nil && metric < best {
			name, best = f[0], metric
		}
	}
	return name
}

// temporaryAddresses returns the IPv6 privacy addresses, in hexadecimal.
func (m machine) temporaryAddresses() map[string]bool {
	found := map[string]bool{}
	for line := range strings.Lines(m.first("proc/net/if_inet6")) {
		// Address, index, prefix length, scope, flags.
		if f := strings.Fields(line); len(f) >= 5 {
			flags, err := strconv.ParseUint(f[4], 16, 32)
			found[f[0]] = err == nil && flags&temporaryFlag != 0
		}
	}
	return found
}
