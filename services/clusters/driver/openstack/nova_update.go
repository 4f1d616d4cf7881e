package openstack

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"

	"drover/models/spec"
	"drover/services/clusters/driver"
)

func (n nova) Update(ctx context.Context, m driver.Machine, earlier spec.Values) (done bool, err error) {
	defer n.censor(m).explain(&err)
	before, err := driver.Decode[serverSpec](earlier)
	if err != nil {
		return false, err
	}
	s, now, err := n.existing(ctx, m)
	if err != nil || busy(now) != "" {
		return false, err
	}
	// The resize ends with the server running again, so a later step that is refused does not leave it stopped.
	if done, err := s.resize(ctx, now, before); !done {
		return false, err
	}
	if name := cmp.Or(s.want.Name, m.Name); name != now.Name && cmp.Or(s.want.Name, before.Name) != "" {
		if err := servers.Update(ctx, s.compute, m.ID, servers.UpdateOpts{Name: name}).Err; err != nil {
			return false, err
		}
	}
	if done, err := s.rewire(ctx, before); !done {
		return false, err
	}
	err = s.setMetadata(ctx, now, s.metadata(), slices.Collect(maps.Keys(before.Metadata)))
	return err == nil, err
}

func (n nova) Label(ctx context.Context, m driver.Machine) (err error) {
	defer n.censor(m).explain(&err)
	s, now, err := n.existing(ctx, m)
	if err != nil {
		return err
	}
	return s.setMetadata(ctx, now, marks(m), nil)
}

// setMetadata sets the wanted keys, and removes those of a cluster or of the earlier ones that are not. Any others stay.
func (s *server) setMetadata(ctx context.Context, now *servers.Server, want map[string]string, earlier []string) error {
	changed := maps.Clone(want)
	maps.DeleteFunc(changed, func(key, value string) bool {
		current, set := now.Metadata[key]
		return set && current == value
	})
	stale := slices.DeleteFunc(append(earlier, markCluster, markIndex), func(key string) bool {
		_, set := now.Metadata[key]
		_, wanted := want[key]
		return !set || wanted
	})
	if reason := busy(now); reason != "" && len(changed)+len(stale) > 0 {
		return errors.New(reason)
	}
	if len(changed) > 0 {
		if err := servers.UpdateMetadata(ctx, s.compute, s.ID, servers.MetadataOpts(changed)).Err; err != nil {
			return err
		}
	}
	for _, key := range stale {
		if err := s.unset(ctx, key); err != nil {
			return err
		}
	}
	return nil
}

func (s *server) unset(ctx context.Context, key string) error {
	return unlessAbsent(servers.DeleteMetadatum(ctx, s.compute, s.ID, url.PathEscape(key)).Err)
}
