package answers

import (
	"net/netip"
	"slices"

	"drover/models/spec"
)

// netplan is version 2 of the network configuration that cloud-init and Netplan share.
type netplan struct {
	Version   int               `yaml:"version"`
	Ethernets map[string]device `yaml:"ethernets,omitempty"`
	Bonds     map[string]device `yaml:"bonds,omitempty"`
	VLANs     map[string]device `yaml:"vlans,omitempty"`
}

type device struct {
	Match struct {
		MAC string `yaml:"macaddress,omitempty"`
	} `yaml:"match,omitempty"`
	SetName    string   `yaml:"set-name,omitempty"`
	Interfaces []string `yaml:"interfaces,omitempty"`
	Parameters struct {
		Mode    string `yaml:"mode"`
		Monitor int    `yaml:"mii-monitor-interval"`
	} `yaml:"parameters,omitempty"`
	ID          int      `yaml:"id,omitempty"`
	Link        string   `yaml:"link,omitempty"`
	DHCP        bool     `yaml:"dhcp4"`
	Addresses   []string `yaml:"addresses,omitempty"`
	Routes      []route  `yaml:"routes,omitempty"`
	MTU         int      `yaml:"mtu,omitempty"`
	Nameservers struct {
		Addresses []string `yaml:"addresses,omitempty"`
		Search    []string `yaml:"search,omitempty"`
	} `yaml:"nameservers,omitempty"`
}

type route struct {
	To     string `yaml:"to"`
	Via    string `yaml:"via"`
	Metric int    `yaml:"metric"`
	OnLink bool   `yaml:"on-link,omitempty"`
}

// linkCheck is how often, in milliseconds, a bond looks for a dead member. Without it, it never does.
const linkCheck = 100

// metric prefers the gateways of earlier interfaces, and all of them to those from DHCP.
func metric(position int) int { return 10 + position }

func newNetplan(n *spec.Network) netplan {
	plan := netplan{Version: 2, Ethernets: map[string]device{}, Bonds: map[string]device{}, VLANs: map[string]device{}}
	for i, in := range n.Interfaces {
		d := device{Interfaces: in.Members, ID: in.VLAN, Link: in.Link, DHCP: in.DHCP, Addresses: in.Addresses, MTU: in.MTU}
		if addressed(in) {
			d.Nameservers.Addresses, d.Nameservers.Search = n.DNS, n.Search
		}
		if gateway, err := netip.ParseAddr(in.Gateway); err == nil {
			near := slices.ContainsFunc(in.Addresses, func(a string) bool { return netip.MustParsePrefix(a).Contains(gateway) })
			d.Routes = []route{{To: "0.0.0.0/0", Via: in.Gateway, Metric: metric(i), OnLink: !near}}
			if gateway.Is6() {
				d.Routes[0].To = "::/0"
			}
		}
		switch {
		case in.MAC != "":
			d.Match.MAC, d.SetName = in.MAC, in.Name
			plan.Ethernets[in.Name] = d
		case in.Link != "":
			plan.VLANs[in.Name] = d
		default:
			d.Parameters.Mode, d.Parameters.Monitor = in.Mode, linkCheck
			plan.Bonds[in.Name] = d
		}
	}
	return plan
}
