package openstack

import (
	"context"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/attachinterfaces"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	"drover/services/clusters/driver"
)

// rewire takes a step towards the profile's networks. New ports come before old ones go, so a refusal leaves the server connected.
func (s *server) rewire(ctx context.Context, before serverSpec) (done bool, err error) {
	if len(s.want.Networks) == 0 {
		return true, nil
	}
	nics, err := s.nics(ctx)
	if err != nil {
		return false, err
	}
	wanted, err := s.providePorts(ctx, nics, s.ID)
	if err != nil {
		return false, err
	}
	for i, p := range wanted {
		if err := s.regroup(ctx, i, nics[i], p, before); err != nil {
			return false, err
		}
		if err := s.unfloat(ctx, nics[i], p, before); err != nil {
			return false, err
		}
		if p.DeviceID != s.ID {
			return false, attachinterfaces.Create(ctx, s.compute, s.ID, attachinterfaces.CreateOpts{PortID: p.ID}).Err
		}
	}
	known, err := s.knownPorts(ctx, s.ID)
	if err != nil {
		return false, err
	}
	for _, p := range known {
		if holds(wanted, p.ID) {
			continue
		}
		switch dropped, err := s.dropped(ctx, p, before); {
		case err != nil:
			return false, err
		case dropped && p.DeviceID == s.ID:
			return false, unlessAbsent(attachinterfaces.Delete(ctx, s.compute, s.ID, p.ID).Err)
		case dropped:
			if err := s.release(ctx, floatingips.ListOpts{Description: s.mark(), PortID: p.ID}, nil); err != nil {
				return false, err
			}
			return false, unlessAbsent(ports.Delete(ctx, s.network, p.ID).Err)
		}
	}
	return true, nil
}

// dropped reports whether a port that no entry wants was made for one, or fits one that is removed. Any other was attached by hand, and stays.
func (s *server) dropped(ctx context.Context, p port, before serverSpec) (bool, error) {
	if p.Description == s.mark() || len(before.Networks) == 0 {
		return true, nil
	}
	for _, old := range before.Networks {
		kept := slices.ContainsFunc(s.want.Networks, func(n nicSpec) bool {
			return n.Network == old.Network && n.Port == old.Port && n.FixedIP == old.FixedIP && n.Subnet == old.Subnet
		})
		if kept {
			continue
		}
		n, err := s.locate(ctx, old)
		if err != nil && !driver.Refused(err) {
			return false, err
		}
		if err == nil && n.fits(p) {
			return true, nil
		}
	}
	return false, nil
}

// regroup sets a port's security groups. One that Drover did not make keeps its own unless its entry names some.
func (s *server) regroup(ctx context.Context, index int, n nic, p port, before serverSpec) (err error) {
	want, own := n.SecurityGroups, p.Description == s.mark()
	hadSome := slices.ContainsFunc(before.Networks, func(old nicSpec) bool {
		return old.Network == s.want.Networks[index].Network && len(old.SecurityGroups) > 0
	})
	switch {
	case n.Port != "" || !own && !hadSome && len(s.want.Networks[index].SecurityGroups) == 0:
		return nil
	case len(want) == 0 && hadSome:
		if want, err = s.groups(ctx, []string{"default"}); err != nil {
			return err
		}
	}
	if len(want) == 0 || slices.Equal(want, slices.Sorted(slices.Values(p.SecurityGroups))) {
		return nil
	}
	return ports.Update(ctx, s.network, p.ID, ports.UpdateOpts{SecurityGroups: &want}).Err
}

// unfloat takes from a port a floating IP that the profile named, and names no more.
func (s *server) unfloat(ctx context.Context, n nic, p port, before serverSpec) error {
	for _, old := range before.Networks {
		if old.FloatingIP == "" || n.FloatingIP != "" || n.FloatingNetwork != "" {
			continue
		}
		found, err := s.floatingIPs(ctx, floatingips.ListOpts{FloatingIP: old.FloatingIP, PortID: p.ID})
		if err == nil && len(found) > 0 {
			err = s.associate(ctx, found[0].ID, "")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
