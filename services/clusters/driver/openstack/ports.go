package openstack

import (
	"cmp"
	"context"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/portsbinding"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	"drover/services/clusters/driver"
)

// owner marks the ports and floating IPs that are made for a machine. For a server that Drover did not make, it is the id.
func (s *server) owner() string { return cmp.Or(s.Key, s.ID) }

// mark is their description, since Neutron takes no tags in the request that makes one.
func (s *server) mark() string { return keyTag(s.owner()) }

// ports lists by description, device or id. It checks the filter itself, as Neutron may ignore one.
func (s *server) ports(ctx context.Context, filter ports.ListOpts) ([]port, error) {
	pages, err := ports.List(s.network, filter).AllPages(ctx)
	if err != nil {
		return nil, err
	}
	var all []port
	if err := ports.ExtractPortsInto(pages, &all); err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b port) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) })
	return slices.DeleteFunc(all, func(p port) bool {
		return !passes(filter.Description, p.Description) || !passes(filter.DeviceID, p.DeviceID) || !passes(filter.ID, p.ID)
	}), nil
}

func passes(filter, value string) bool { return filter == "" || filter == value }

// knownPorts returns the ports of a server, if there is one yet, and then the others that were made for it.
func (s *server) knownPorts(ctx context.Context, id string) (attached []port, err error) {
	if id != "" {
		if attached, err = s.ports(ctx, ports.ListOpts{DeviceID: id}); err != nil {
			return nil, err
		}
	}
	own, err := s.ports(ctx, ports.ListOpts{Description: s.mark()})
	return append(attached, slices.DeleteFunc(own, func(p port) bool { return holds(attached, p.ID) })...), err
}

func holds(list []port, id string) bool {
	return slices.ContainsFunc(list, func(p port) bool { return p.ID == id })
}

// providePorts returns a port for each entry, with its floating IP. It makes only those that are missing.
func (s *server) providePorts(ctx context.Context, nics []nic, id string) ([]port, error) {
	known, err := s.knownPorts(ctx, id)
	if err != nil {
		return nil, err
	}
	chosen := match(nics, known)
	for i, n := range nics {
		if chosen[i].ID == "" {
			if chosen[i], err = s.newPort(ctx, n); err != nil {
				return nil, err
			}
		}
		if err := s.float(ctx, n, chosen[i].ID); err != nil {
			return nil, err
		}
	}
	return chosen, nil
}

func (s *server) newPort(ctx context.Context, n nic) (p port, err error) {
	if n.Port != "" {
		found, err := s.ports(ctx, ports.ListOpts{ID: n.Port})
		if err == nil && (len(found) == 0 || found[0].DeviceID != "") {
			err = driver.Refuse("the port %s is in use", n.Port)
		}
		p.ID = n.Port
		return p, err
	}
	opts := ports.CreateOpts{NetworkID: n.Network, Name: n.name, Description: s.mark()}
	if n.FixedIP != "" || n.Subnet != "" {
		type address struct {
			Subnet string `json:"subnet_id,omitempty"`
			IP     string `json:"ip_address,omitempty"`
		}
		opts.FixedIPs = []address{{n.Subnet, n.FixedIP}}
	}
	if len(n.SecurityGroups) > 0 {
		opts.SecurityGroups = &n.SecurityGroups
	}
	err = ports.Create(ctx, s.network, portsbinding.CreateOptsExt{CreateOptsBuilder: opts, VNICType: n.VNICType}).ExtractInto(&p)
	return p, err
}

// sweep deletes the ports and floating IPs that were made for the machine, except those that a server still has.
func (s *server) sweep(ctx context.Context) error {
	own, err := s.ports(ctx, ports.ListOpts{Description: s.mark()})
	if err != nil {
		return err
	}
	var spare, kept []port
	for _, p := range own {
		// Nova may show a server as gone before it has unbound its ports.
		var user *servers.Server
		if isID(p.DeviceID) {
			if user, err = s.get(ctx, p.DeviceID); err != nil {
				return err
			}
		}
		if user == nil || user.Status == "DELETED" {
			spare = append(spare, p)
		} else {
			kept = append(kept, p)
		}
	}
	if err := s.release(ctx, floatingips.ListOpts{Description: s.mark()}, kept); err != nil {
		return err
	}
	for _, p := range spare {
		if err := unlessAbsent(ports.Delete(ctx, s.network, p.ID).Err); err != nil {
			return err
		}
	}
	return nil
}
