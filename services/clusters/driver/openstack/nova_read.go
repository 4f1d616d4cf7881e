package openstack

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/layer3/floatingips"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/ports"

	"drover/models/spec"
	"drover/services/clusters/driver"
)

// serverDetails names what is shown. An administrator's view of a server also has its user data, with the join token.
type serverDetails struct {
	ID             string            `json:"id"`
	Name           string            `json:"name"`
	Status         string            `json:"status"`
	TaskState      string            `json:"task_state,omitempty"`
	PowerState     string            `json:"power_state"`
	Fault          string            `json:"fault,omitempty"`
	Locked         *bool             `json:"locked,omitempty"`
	Addresses      map[string]any    `json:"addresses"`
	Image          string            `json:"image"`
	Flavor         string            `json:"flavor"`
	KeyName        string            `json:"key_name"`
	Zone           string            `json:"availability_zone"`
	Metadata       map[string]string `json:"metadata"`
	SecurityGroups []string          `json:"security_groups"`
	Volumes        []string          `json:"attached_volumes"`
	Created        time.Time         `json:"created"`
	Updated        time.Time         `json:"updated"`
}

func (n nova) Details(ctx context.Context, m driver.Machine) (details spec.Values, err error) {
	defer n.censor(m).explain(&err)
	_, now, err := n.existing(ctx, m)
	if err != nil {
		return nil, err
	}
	return driver.Encode(serverDetails{
		ID: now.ID, Name: now.Name, Status: now.Status, TaskState: now.TaskState, PowerState: now.PowerState.String(),
		Fault: n.censor(m).text(now.Fault.Message), Locked: now.Locked, Addresses: now.Addresses, Image: imageID(now), Flavor: flavorName(now),
		KeyName: now.KeyName, Zone: now.AvailabilityZone, Metadata: now.Metadata, SecurityGroups: groupNames(now), Volumes: volumeIDs(now),
		Created: now.Created.UTC(), Updated: now.Updated.UTC(),
	})
}

// groupNames names each group once. Nova lists it for each port.
func groupNames(now *servers.Server) []string {
	names := []string{}
	for _, g := range now.SecurityGroups {
		if name, ok := g["name"].(string); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func volumeIDs(now *servers.Server) []string {
	ids := []string{}
	for _, v := range now.AttachedVolumes {
		ids = append(ids, v.ID)
	}
	return ids
}

func (s *server) lookUp(ctx context.Context, identity string) (*servers.Server, error) {
	if isID(identity) {
		if now, err := s.get(ctx, strings.ToLower(identity)); now != nil || err != nil {
			return now, err
		}
	}
	all, err := s.list(ctx, servers.ListOpts{Name: "^" + regexp.QuoteMeta(identity) + "$"})
	if err != nil {
		return nil, err
	}
	candidates := make([]named, len(all))
	for i, one := range all {
		candidates[i] = named{ID: one.ID, Name: one.Name}
	}
	chosen, err := choose("server", identity, candidates)
	if err != nil {
		return nil, err
	}
	return &all[slices.IndexFunc(all, func(one servers.Server) bool { return one.ID == chosen.ID })], nil
}

func (n nova) Read(ctx context.Context, identity string) (found driver.Found, err error) {
	defer n.censor(driver.Machine{}).explain(&err)
	s, err := n.server(ctx, driver.Machine{})
	if err != nil {
		return found, err
	}
	now, err := s.lookUp(ctx, strings.TrimSpace(identity))
	if err != nil {
		return found, err
	}
	p := serverSpec{
		Name: now.Name, Flavor: flavorName(now), Image: imageID(now), KeyName: now.KeyName, Zone: now.AvailabilityZone,
		SecurityGroups: groupNames(now), ConfigDrive: now.ConfigDrive, Metadata: maps.Clone(now.Metadata),
	}
	maps.DeleteFunc(p.Metadata, func(key, _ string) bool { return reserved(key) })
	if now.DiskConfig == servers.Auto {
		p.AutoDiskConfig = new(true)
	}
	// The id serves as a key, so that ports which an update makes can be swept after the node has lost its server.
	found = driver.Found{ID: now.ID, Key: cmp.Or(now.Metadata[markKey], now.ID), Warnings: []string{"The server's user data, password and injected files are not read."}}
	if p.Image == "" {
		found.Warnings = append(found.Warnings, "The server boots from a volume, so it cannot be recreated unless the profile gets an image or a snapshot.")
	}
	if volumes := volumeIDs(now); len(volumes) > 0 {
		found.Warnings = append(found.Warnings, fmt.Sprintf("A server made from the profile lacks the volumes %s.", strings.Join(volumes, ", ")))
	}
	attached, err := s.ports(ctx, ports.ListOpts{DeviceID: now.ID})
	if err != nil {
		return found, err
	}
	for _, port := range attached {
		entry, warnings, err := s.readPort(ctx, port, now, len(p.SecurityGroups))
		if err != nil {
			return found, err
		}
		p.Networks, found.Warnings = append(p.Networks, entry), append(found.Warnings, warnings...)
	}
	found.Properties, err = driver.Encode(p)
	return found, err
}

// readPort leaves the address out, so that the profile can make more servers than one.
func (s *server) readPort(ctx context.Context, p port, now *servers.Server, allGroups int) (entry nicSpec, warnings []string, err error) {
	entry.Network = p.NetworkID
	if p.VNICType != "normal" {
		entry.VNICType = p.VNICType
	}
	if len(p.SecurityGroups) != allGroups {
		entry.SecurityGroups = p.SecurityGroups
	}
	for _, ip := range p.FixedIPs {
		warnings = append(warnings, fmt.Sprintf("A server made from the profile gets another address than %s, unless fixed_ip is set.", ip.IPAddress))
	}
	floating, err := s.floatingIPs(ctx, floatingips.ListOpts{PortID: p.ID})
	for _, ip := range floating {
		if ip.Description == keyTag(now.Metadata[markKey]) {
			entry.FloatingNetwork = ip.FloatingNetworkID
		} else {
			warnings = append(warnings, fmt.Sprintf("A server made from the profile lacks the floating IP %s, unless floating_ip is set.", ip.FloatingIP))
		}
	}
	return entry, warnings, err
}
