package openstack

import (
	"context"

	"drover/services/clusters/driver"
)

// Sweep removes the ports of a server that was never made. They stay while any server has the key.
func (n nova) Sweep(ctx context.Context, m driver.Machine) (err error) {
	defer n.censor(m).explain(&err)
	s, err := n.server(ctx, m)
	if err != nil {
		return err
	}
	if others, err := s.find(ctx); err != nil || len(others) > 0 {
		return err
	}
	return s.removePorts(ctx)
}
