package openstack

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/portsbinding"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"
)

// nic is an entry of networks with ids in place of names.
type nic struct {
	nicSpec
	// name is that of the port which is made for it.
	name string
}

// port adds a field of the binding extension.
type port struct {
	ports.Port
	portsbinding.PortsBindingExt
}

// nics looks up the profile's networks.
func (s *server) nics(ctx context.Context) ([]nic, error) {
	all := make([]nic, len(s.want.Networks))
	for i, given := range s.want.Networks {
		if given.Port == "" && len(given.SecurityGroups) == 0 {
			given.SecurityGroups = s.want.SecurityGroups
		}
		n, err := s.locate(ctx, given)
		if err != nil {
			return nil, err
		}
		if n.SecurityGroups, err = s.groups(ctx, given.SecurityGroups); err != nil {
			return nil, err
		}
		if n.FloatingNetwork, err = s.inNeutron(ctx, "network", given.FloatingNetwork, nil); err != nil {
			return nil, err
		}
		if n.FloatingIP != "" {
			if _, err := s.floatingIP(ctx, n.FloatingIP); err != nil {
				return nil, err
			}
		}
		n.name = fmt.Sprintf("drover-%.8s-%d", s.owner(), i)
		all[i] = n
	}
	return all, nil
}

// locate looks up what tells an entry's port from others.
func (s *server) locate(ctx context.Context, given nicSpec) (n nic, err error) {
	n.nicSpec = given
	if n.Port, err = s.inNeutron(ctx, "port", given.Port, nil); err != nil {
		return n, err
	}
	if n.Network, err = s.inNeutron(ctx, "network", given.Network, nil); err != nil {
		return n, err
	}
	if addr, err := netip.ParseAddr(given.FixedIP); err == nil {
		n.FixedIP = addr.String() // as Neutron spells it
	}
	n.Subnet, err = s.inNeutron(ctx, "subnet", given.Subnet, url.Values{"network_id": {n.Network}})
	return n, err
}

func (n nic) fits(p port) bool {
	if n.Port != "" {
		return n.Port == p.ID
	}
	addressed := n.FixedIP == "" && n.Subnet == "" || slices.ContainsFunc(p.FixedIPs, func(ip ports.IP) bool {
		return (n.FixedIP == "" || n.FixedIP == ip.IPAddress) && (n.Subnet == "" || n.Subnet == ip.SubnetID)
	})
	return n.Network == p.NetworkID && addressed && (n.VNICType == "" || n.VNICType == p.VNICType)
}

// match gives each entry a port that fits it, or the zero port. The most particular choose first,
// and an entry keeps the port that was made for it, so asking again gives the same answer.
func match(nics []nic, candidates []port) []port {
	chosen, free := make([]port, len(nics)), slices.Clone(candidates)
	for _, turn := range []func(nic, port) bool{
		func(n nic, _ port) bool { return n.Port != "" },
		func(n nic, _ port) bool { return n.FixedIP != "" },
		func(n nic, p port) bool { return n.name == p.Name },
		func(n nic, _ port) bool { return n.Subnet != "" || n.VNICType != "" },
		func(nic, port) bool { return true },
	} {
		for i, n := range nics {
			if at := slices.IndexFunc(free, func(p port) bool { return turn(n, p) && n.fits(p) }); at >= 0 && chosen[i].ID == "" {
				chosen[i] = free[at]
				free = slices.Delete(free, at, at+1)
			}
		}
	}
	return chosen
}
