package openstack

import (
	"cmp"
	"context"
	"errors"
	"maps"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"

	"drover/models/spec"
	"drover/services/clusters/driver"
)

// firstBoot is what creating and rebuilding a server have in common.
type firstBoot struct {
	Image      string              `json:"imageRef"`
	AdminPass  string              `json:"adminPass,omitempty"`
	UserData   string              `json:"user_data,omitempty"`
	Files      servers.Personality `json:"personality,omitempty"`
	DiskConfig servers.DiskConfig  `json:"OS-DCF:diskConfig,omitempty"`
}

// boot returns it with the client that can send it. With an agent, cloud-init writes the files.
func (s *server) boot(image string) (firstBoot, *gophercloud.ServiceClient) {
	b := firstBoot{Image: image, AdminPass: s.want.AdminPass, UserData: userData(s.want.UserData, s.Join, s.want.Personality)}
	if auto := s.want.AutoDiskConfig; auto != nil {
		b.DiskConfig = map[bool]servers.DiskConfig{true: servers.Auto, false: servers.Manual}[*auto]
	}
	if s.Join != nil || len(s.want.Personality) == 0 {
		return b, s.compute
	}
	for _, f := range s.want.Personality {
		b.Files = append(b.Files, &servers.File{Path: f.Path, Contents: []byte(f.Contents)})
	}
	older := *s.compute
	older.Microversion = lastWithFiles
	return b, &older
}

// newServer is the request that makes one.
type newServer struct {
	firstBoot
	Name        string            `json:"name"`
	Flavor      string            `json:"flavorRef"`
	KeyName     string            `json:"key_name,omitempty"`
	Zone        string            `json:"availability_zone,omitempty"`
	ConfigDrive bool              `json:"config_drive,omitempty"`
	Disks       []spec.Values     `json:"block_device_mapping_v2,omitempty"`
	Metadata    map[string]string `json:"metadata"`
	Tags        []string          `json:"tags"`
	// Networks is a list of ports, or "auto".
	Networks spec.Value `json:"networks"`
	Groups   []group    `json:"security_groups,omitempty"`

	hints spec.Values
}

type group struct {
	Name string `json:"name"`
}

func (r newServer) ToServerCreateMap() (map[string]any, error) {
	body := map[string]any{"server": r}
	if len(r.hints) > 0 {
		body["os:scheduler_hints"] = r.hints
	}
	return body, nil
}

// plan looks up all that the profile names. The request lacks the ports, which are yet to be made.
func (s *server) plan(ctx context.Context) (r newServer, nics []nic, err error) {
	p := s.want
	r = newServer{
		Name: cmp.Or(p.Name, s.Name), KeyName: p.KeyName, Zone: p.Zone, ConfigDrive: p.ConfigDrive, hints: p.Hints,
		Metadata: s.metadata(), Tags: []string{keyTag(s.Key)}, Networks: spec.StringValue("auto"),
	}
	flavor, err := s.flavor(ctx, p.Flavor)
	if err != nil {
		return r, nil, err
	}
	r.Flavor = flavor.ID
	if p.Image != "" {
		if r.Image, err = s.image(ctx, p.Image); err != nil {
			return r, nil, err
		}
	}
	boots := p.Image != ""
	for _, disk := range p.Disks {
		if disk = maps.Clone(disk); disk["source_type"].Text() == "image" {
			id, err := s.image(ctx, disk["uuid"].Text())
			if err != nil {
				return r, nil, err
			}
			disk["uuid"] = spec.StringValue(id)
		}
		r.Disks, boots = append(r.Disks, disk), boots || disk["boot_index"].Text() == "0"
	}
	if !boots {
		return r, nil, driver.Refuse("the profile has nothing to boot: give it an image, or a block device with boot_index 0")
	}
	if p.KeyName != "" {
		if err := s.keyPair(ctx, p.KeyName); err != nil {
			return r, nil, err
		}
	}
	if len(p.Networks) == 0 {
		ids, err := s.groups(ctx, p.SecurityGroups)
		for _, id := range ids {
			r.Groups = append(r.Groups, group{id})
		}
		return r, nil, err
	}
	nics, err = s.nics(ctx)
	return r, nics, err
}

func (s *server) metadata() map[string]string {
	all := marks(s.Machine)
	maps.Copy(all, s.want.Metadata)
	return all
}

func (n nova) Verify(ctx context.Context, m driver.Machine) (err error) {
	defer n.censor(m).explain(&err)
	s, err := n.server(ctx, m)
	if err != nil {
		return err
	}
	_, _, err = s.plan(ctx)
	return err
}

func (n nova) Create(ctx context.Context, m driver.Machine) (id string, err error) {
	defer n.censor(m).explain(&err)
	if m.Key == "" {
		return "", errNoKey
	}
	s, err := n.server(ctx, m)
	if err != nil {
		return "", err
	}
	if ids, err := s.find(ctx); err != nil {
		return "", err
	} else if len(ids) > 0 {
		return ids[0], nil
	}
	request, nics, err := s.plan(ctx)
	if err != nil {
		return "", err
	}
	if len(nics) > 0 {
		ports, err := s.providePorts(ctx, nics, "")
		if err != nil {
			return "", err
		}
		list := make([]spec.Value, len(ports))
		for i, p := range ports {
			list[i] = spec.ObjectValue(spec.Values{"port": spec.StringValue(p.ID)})
		}
		request.Networks = spec.ListValue(list...)
	}
	var compute *gophercloud.ServiceClient
	request.firstBoot, compute = s.boot(request.Image)
	made, err := servers.Create(ctx, compute, request, nil).Extract()
	if err == nil && made.ID == "" {
		err = errors.New("the cloud's answer names no server")
	}
	return made.ID, err
}
