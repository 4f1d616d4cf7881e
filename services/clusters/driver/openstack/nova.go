package openstack

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"

	"drover/services/clusters/driver"
)

const (
	// microversion is the first that takes new user data in a rebuild, and lastWithFiles the last that takes personality.
	microversion  = "2.57"
	lastWithFiles = "2.56"
)

type nova struct{ *cloud }

// server is one call's view of a machine.
type server struct {
	driver.Machine
	cloud            *cloud
	want             serverSpec
	compute, network *gophercloud.ServiceClient
}

func (n nova) censor(m driver.Machine) censor { return n.newCensor(serverProperties, m) }

func (n nova) server(ctx context.Context, m driver.Machine) (s *server, err error) {
	s = &server{Machine: m, cloud: n.cloud}
	if s.want, err = driver.Decode[serverSpec](m.Properties); err != nil {
		return nil, err
	}
	if s.compute, err = n.service(ctx, "compute", s.want.Context); err != nil {
		return nil, err
	}
	s.network, err = n.service(ctx, "network", s.want.Context)
	return s, err
}

// existing also reads the server, and refuses if it is gone.
func (n nova) existing(ctx context.Context, m driver.Machine) (*server, *servers.Server, error) {
	s, err := n.server(ctx, m)
	if err != nil {
		return nil, nil, err
	}
	now, err := s.get(ctx, m.ID)
	if err == nil && now == nil {
		err = driver.Refuse("the server %s is gone", m.ID)
	}
	return s, now, err
}

// get returns nil only if Nova says of this very server that there is none.
func (s *server) get(ctx context.Context, id string) (*servers.Server, error) {
	if !isID(id) {
		return nil, driver.Refuse("%q is not the id of a server", id)
	}
	now, err := servers.Get(ctx, s.compute, id).Extract()
	switch f := faultOf(err); {
	case f.absent() && f.Type == "itemNotFound" && strings.Contains(f.Message, id):
		return nil, nil
	case f.absent():
		return nil, errors.New(f.Message)
	case err != nil:
		return nil, err
	case now.ID != id:
		return nil, errors.New("the cloud's answer is not about this server")
	}
	return now, nil
}

func (s *server) list(ctx context.Context, filter servers.ListOpts) ([]servers.Server, error) {
	pages, err := servers.List(s.compute, filter).AllPages(ctx)
	if err != nil {
		return nil, err
	}
	return servers.ExtractServers(pages)
}

// find returns the ids of the servers with the key, the oldest first.
func (s *server) find(ctx context.Context) (ids []string, err error) {
	if s.Key == "" {
		return nil, nil
	}
	all, err := s.list(ctx, servers.ListOpts{Tags: keyTag(s.Key)})
	slices.SortFunc(all, func(a, b servers.Server) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	for _, one := range all {
		// Nova ignores a filter that it does not know, and what is found may be deleted.
		if one.Tags != nil && slices.Contains(*one.Tags, keyTag(s.Key)) {
			ids = append(ids, one.ID)
		}
	}
	return ids, err
}

func (n nova) Find(ctx context.Context, m driver.Machine) (ids []string, err error) {
	defer n.censor(m).explain(&err)
	s, err := n.server(ctx, m)
	if err != nil {
		return nil, err
	}
	return s.find(ctx)
}

// busy says what a server is in the middle of, if anything.
func busy(now *servers.Server) string {
	switch {
	case now.Status == "BUILD":
		return "the server is being built"
	case now.TaskState != "":
		return fmt.Sprintf("the server is busy (%s)", strings.NewReplacer("_", " ", "-", " ").Replace(now.TaskState))
	case slices.Contains([]string{"REBOOT", "HARD_REBOOT", "REBUILD", "RESIZE", "REVERT_RESIZE", "MIGRATING", "PASSWORD"}, now.Status):
		return fmt.Sprintf("the server is busy (%s)", now.Status)
	}
	return ""
}

// resting words the state of a server that is not busy.
func resting(now *servers.Server) string {
	if now.Status == "ERROR" && now.Fault.Message != "" {
		return "the server is in ERROR: " + now.Fault.Message
	}
	return "the server is " + now.Status
}

func (n nova) Status(ctx context.Context, m driver.Machine) (status driver.Status, err error) {
	defer n.censor(m).explain(&err)
	s, err := n.server(ctx, m)
	if err != nil {
		return status, err
	}
	now, err := s.get(ctx, m.ID)
	switch {
	case err != nil:
		return status, err
	case now == nil:
		return driver.Status{State: driver.Gone, Reason: "the server is gone"}, nil
	}
	status = driver.Status{State: driver.Busy, Reason: busy(now), Address: address(now)}
	switch {
	case status.Reason != "":
	case now.Status == "VERIFY_RESIZE":
		status.Reason = "the server's resize is not yet confirmed"
	case now.Status == "ACTIVE":
		status.State, status.Reason = driver.Healthy, resting(now)
	case slices.Contains([]string{"ERROR", "SHUTOFF", "PAUSED", "SUSPENDED", "RESCUE", "SHELVED", "SHELVED_OFFLOADED", "SOFT_DELETED", "DELETED"}, now.Status):
		status.State, status.Reason = driver.Sick, n.censor(m).text(resting(now))
	default:
		return driver.Status{}, fmt.Errorf("the cloud gives the server's status as %q", now.Status)
	}
	return status, nil
}

// address prefers a floating address to a fixed one, and IPv4 to IPv6.
func address(now *servers.Server) string {
	type entry struct {
		Addr    string `json:"addr"`
		Version int    `json:"version"`
		Type    string `json:"OS-EXT-IPS:type"`
	}
	var byNetwork map[string][]entry
	if text, err := json.Marshal(now.Addresses); err != nil || json.Unmarshal(text, &byNetwork) != nil {
		return ""
	}
	var all []entry
	for _, network := range slices.Sorted(maps.Keys(byNetwork)) {
		all = append(all, byNetwork[network]...)
	}
	if len(all) == 0 {
		return ""
	}
	return slices.MinFunc(all, func(a, b entry) int { return cmp.Or(cmp.Compare(b.Type, a.Type), cmp.Compare(a.Version, b.Version)) }).Addr
}

// Delete destroys the server, and then sweeps unless a twin may need the ports. Without an id it only sweeps.
func (n nova) Delete(ctx context.Context, m driver.Machine) (gone bool, err error) {
	defer n.censor(m).explain(&err)
	s, err := n.server(ctx, m)
	if err != nil {
		return false, err
	}
	if m.ID != "" {
		if gone, err := s.destroy(ctx); !gone {
			return false, err
		}
		if twins, err := s.find(ctx); err != nil || len(twins) > 0 {
			return err == nil, err
		}
	}
	err = s.sweep(ctx)
	return err == nil, err
}

func (n nova) Sweep(ctx context.Context, m driver.Machine) error {
	m.ID = ""
	_, err := n.Delete(ctx, m)
	return err
}

func (s *server) destroy(ctx context.Context) (gone bool, err error) {
	now, err := s.get(ctx, s.ID)
	switch {
	case err != nil:
		return false, err
	case now == nil || now.Status == "DELETED":
		return true, nil
	case now.TaskState == "deleting" || now.TaskState == "soft-deleting":
		return false, nil
	case now.Status == "SOFT_DELETED": // it would hold its ports and addresses until the cloud reclaims it
		return false, unlessAbsent(servers.ForceDelete(ctx, s.compute, s.ID).Err)
	}
	return false, unlessAbsent(servers.Delete(ctx, s.compute, s.ID).Err)
}

// act posts a server action. gophercloud's own calls lack fields of this microversion, or send ones that it refuses.
func act[T any](ctx context.Context, compute *gophercloud.ServiceClient, id, action string, body T) error {
	return send(ctx, compute, http.MethodPost, compute.ServiceURL("servers", id, "action"), map[string]T{action: body})
}

// none is the body of an action that takes nothing.
var none *struct{}
