package openstack

import (
	"context"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"

	"drover/services/clusters/driver"
)

// floatingIPs lists by description, port or address. A cloud without routers has none, and no such route.
func (s *server) floatingIPs(ctx context.Context, filter floatingips.ListOpts) ([]floatingips.FloatingIP, error) {
	pages, err := floatingips.List(s.network, filter).AllPages(ctx)
	if err != nil {
		return nil, unlessAbsent(err)
	}
	all, err := floatingips.ExtractFloatingIPs(pages)
	return slices.DeleteFunc(all, func(ip floatingips.FloatingIP) bool {
		return !passes(filter.Description, ip.Description) || !passes(filter.PortID, ip.PortID) || !passes(filter.FloatingIP, ip.FloatingIP)
	}), err
}

func (s *server) floatingIP(ctx context.Context, address string) (ip floatingips.FloatingIP, err error) {
	found, err := s.floatingIPs(ctx, floatingips.ListOpts{FloatingIP: address})
	switch {
	case err != nil:
		return ip, err
	case len(found) == 0:
		return ip, driver.Refuse("the project has no floating IP %s", address)
	}
	return found[0], nil
}

// float gives a port the floating IP that its entry asks for, and releases any other that was made for it.
func (s *server) float(ctx context.Context, n nic, portID string) error {
	current, err := s.floatingIPs(ctx, floatingips.ListOpts{PortID: portID})
	if err != nil {
		return err
	}
	asked, has := n.FloatingIP != "" || n.FloatingNetwork != "", false
	for _, ip := range current {
		switch {
		case asked && !has && passes(n.FloatingIP, ip.FloatingIP) && (n.FloatingIP != "" || n.FloatingNetwork == ip.FloatingNetworkID):
			has = true
		case ip.Description == s.mark():
			err = unlessAbsent(floatingips.Delete(ctx, s.network, ip.ID).Err)
		case asked:
			err = s.associate(ctx, ip.ID, "")
		}
		if err != nil {
			return err
		}
	}
	if has || !asked {
		return nil
	}
	if n.FloatingIP == "" {
		return floatingips.Create(ctx, s.network, floatingips.CreateOpts{FloatingNetworkID: n.FloatingNetwork, PortID: portID, Description: s.mark()}).Err
	}
	ip, err := s.floatingIP(ctx, n.FloatingIP)
	if err != nil {
		return err
	}
	if ip.PortID != "" {
		// Neutron would take it from whichever machine has it.
		known, err := s.knownPorts(ctx, s.ID)
		if err != nil {
			return err
		}
		if !holds(known, ip.PortID) {
			return driver.Refuse("the floating IP %s is in use", n.FloatingIP)
		}
	}
	return s.associate(ctx, ip.ID, portID)
}

// associate moves a floating IP to a port, or to none.
func (s *server) associate(ctx context.Context, id, portID string) error {
	return floatingips.Update(ctx, s.network, id, floatingips.UpdateOpts{PortID: &portID}).Err
}

// release gives floating IPs back to the cloud, except those of some ports.
func (s *server) release(ctx context.Context, filter floatingips.ListOpts, except []port) error {
	found, err := s.floatingIPs(ctx, filter)
	for _, ip := range found {
		if holds(except, ip.PortID) {
			continue
		}
		if err := unlessAbsent(floatingips.Delete(ctx, s.network, ip.ID).Err); err != nil {
			return err
		}
	}
	return err
}
