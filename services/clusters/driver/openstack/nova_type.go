package openstack

import (
	"fmt"
	"net/netip"
	"path"
	"strings"
	"unicode/utf8"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
)

// Nova is the type os.nova.server-1.0.
func Nova() driver.Type {
	return driver.Type{
		ProfileType: models.ProfileType{
			Name: "os.nova.server-1.0", Help: "A server in an OpenStack cloud.",
			Connection: spec.ConnectOpenStack, Makes: true, Snapshots: true,
			Properties: serverProperties, Operations: serverOperations,
			Recoveries: []spec.Recovery{spec.Reboot, spec.Rebuild, spec.Recreate},
		},
		Check: checkServer,
		Agent: func(properties spec.Values) bool { return properties["agent"].Text() != "false" },
		Open: func(conn spec.Connection) (driver.Driver, error) {
			c, err := connect(conn)
			if err != nil {
				return nil, err
			}
			return nova{c}, nil
		},
	}
}

var serverProperties = []models.Property{
	{Name: "flavor", Kind: models.PropertyLine, Required: true, Change: models.ChangeInPlace, Help: "The flavor, by name or id. A change stops the server while it is resized."},
	{Name: "image", Kind: models.PropertyLine, Change: models.ChangeRebuild, Help: "The image, by name or id. Leave it out to boot from a volume."},
	{Name: "name", Kind: models.PropertyLine, Change: models.ChangeInPlace, Help: "The server's name, if it is not to be the node's."},
	{Name: "key_name", Kind: models.PropertyLine, Change: models.ChangeNever, Help: "The key pair that may sign in by SSH."},
	{Name: "networks", Kind: models.PropertyList, Change: models.ChangeInPlace, Help: "One entry for each interface. Without any, the cloud picks a network.", Fields: []models.Property{
		{Name: "network", Kind: models.PropertyLine, Help: "The network to make a port on, by name or id."},
		{Name: "port", Kind: models.PropertyLine, Help: "A port that exists, by name or id, in place of a new one. It is never deleted."},
		{Name: "subnet", Kind: models.PropertyLine, Help: "The subnet to take the address from, by name or id."},
		{Name: "fixed_ip", Kind: models.PropertyLine, Help: "The address that the new port gets."},
		{Name: "vnic_type", Kind: models.PropertyLine, Help: "How the new port is bound, such as direct."},
		{Name: "security_groups", Kind: models.PropertyList, Item: models.PropertyLine, Help: "The new port's groups, in place of the server's."},
		{Name: "floating_network", Kind: models.PropertyLine, Help: "The network to take a new floating IP from, by name or id."},
		{Name: "floating_ip", Kind: models.PropertyLine, Help: "A floating IP that the project has. It is never released."},
	}},
	{Name: "security_groups", Kind: models.PropertyList, Item: models.PropertyLine, Change: models.ChangeNever, Help: "The groups of its ports, by name or id."},
	{Name: "metadata", Kind: models.PropertyMap, Item: models.PropertyLine, Change: models.ChangeInPlace, Help: "Keys and values to set on the server."},
	{Name: "agent", Kind: models.PropertyBoolean, Default: spec.BoolValue(true), Change: models.ChangeRebuild, Help: "Whether cloud-init installs Drover's agent."},
	{Name: "user_data", Kind: models.PropertyText, Secret: true, Change: models.ChangeNever, Help: "A script or configuration for the first boot, as plain text."},
	{Name: "admin_pass", Kind: models.PropertyLine, Secret: true, Change: models.ChangeNever, Help: "The administrator's password."},
	{Name: "personality", Kind: models.PropertyList, Secret: true, Change: models.ChangeNever, Help: "Files to put on its disk.", Fields: []models.Property{
		{Name: "path", Kind: models.PropertyLine, Required: true, Help: "Where the file goes."},
		{Name: "contents", Kind: models.PropertyText, Required: true, Help: "What it holds, as plain text."},
	}},
	{Name: "availability_zone", Kind: models.PropertyLine, Change: models.ChangeNever, Help: "The zone that it runs in."},
	{Name: "block_device_mapping_v2", Kind: models.PropertyList, Change: models.ChangeNever, Help: "Volumes and further disks.", Fields: []models.Property{
		{Name: "source_type", Kind: models.PropertyLine, Required: true, Choices: []string{"image", "snapshot", "volume", "blank"}, Help: "What the disk starts from."},
		{Name: "destination_type", Kind: models.PropertyLine, Required: true, Choices: []string{"volume", "local"}, Help: "Where the disk lives."},
		{Name: "uuid", Kind: models.PropertyLine, Help: "The id of the source. An image may be given by name."},
		{Name: "volume_size", Kind: models.PropertyInteger, Help: "Its size in GiB."},
		{Name: "boot_index", Kind: models.PropertyInteger, Help: "Its place in the boot order, from 0."},
		{Name: "delete_on_termination", Kind: models.PropertyBoolean, Help: "Whether the volume is deleted with the server."},
		{Name: "device_name", Kind: models.PropertyLine, Help: "Its device in the guest, such as /dev/vdb."},
		{Name: "device_type", Kind: models.PropertyLine, Help: "What the guest sees, such as disk or cdrom."},
		{Name: "disk_bus", Kind: models.PropertyLine, Help: "Its bus, such as virtio or scsi."},
		{Name: "guest_format", Kind: models.PropertyLine, Help: "The file system of a blank disk, or swap."},
	}},
	{Name: "config_drive", Kind: models.PropertyBoolean, Change: models.ChangeNever, Help: "Whether it gets its metadata on a drive as well."},
	{Name: "auto_disk_config", Kind: models.PropertyBoolean, Change: models.ChangeNever, Help: "Whether Nova grows the root partition to fill the disk."},
	{Name: "scheduler_hints", Kind: models.PropertyMap, Change: models.ChangeNever, Help: "Hints for Nova's scheduler, such as the id of a server group."},
	contextProperty,
}

var serverOperations = []models.Operation{
	{Name: "reboot", Help: "Restarts the server.", Parameters: []models.Property{
		{Name: "type", Kind: models.PropertyLine, Choices: []string{"SOFT", "HARD"}, Default: spec.StringValue("SOFT"), Help: "SOFT asks the guest, and HARD cuts the power."},
	}},
	{Name: "rebuild", Help: "Writes the profile's image over its disk."},
	{Name: "start", Help: "Powers it on."},
	{Name: "stop", Help: "Powers it off."},
	{Name: "pause", Help: "Freezes it in memory."},
	{Name: "unpause", Help: "Lets a paused server run on."},
	{Name: "suspend", Help: "Saves its memory to disk and stops it."},
	{Name: "resume", Help: "Lets a suspended server run on."},
	{Name: "lock", Help: "Makes Nova refuse changes to it, Drover's too."},
	{Name: "unlock", Help: "Takes the lock away."},
	{Name: "rescue", Help: "Boots it from another disk, with its own attached.", Parameters: []models.Property{
		{Name: "image_ref", Kind: models.PropertyLine, Help: "The image to boot, by name or id, if not the cloud's choice."},
	}},
	{Name: "unrescue", Help: "Boots it from its own disk again."},
	{Name: "evacuate", Help: "Moves it off a host that is down. A local disk is lost.", Parameters: []models.Property{
		{Name: "host", Kind: models.PropertyLine, Help: "The host to move to, if not the scheduler's choice."},
		{Name: "force", Kind: models.PropertyBoolean, Help: "Whether to take that host without asking the scheduler."},
	}},
	{Name: "change_password", Help: "Sets the administrator's password.", Parameters: []models.Property{
		{Name: "admin_pass", Kind: models.PropertyLine, Required: true, Secret: true, Help: "The new password."},
	}},
}

// serverSpec is serverProperties, decoded.
type serverSpec struct {
	Flavor         string            `json:"flavor"`
	Image          string            `json:"image,omitempty"`
	Name           string            `json:"name,omitempty"`
	KeyName        string            `json:"key_name,omitempty"`
	Networks       []nicSpec         `json:"networks,omitempty"`
	SecurityGroups []string          `json:"security_groups,omitempty"`
	Metadata       map[string]string `json:"metadata,omitempty"`
	Agent          bool              `json:"agent"`
	UserData       string            `json:"user_data,omitempty"`
	AdminPass      string            `json:"admin_pass,omitempty"`
	Personality    []fileSpec        `json:"personality,omitempty"`
	Zone           string            `json:"availability_zone,omitempty"`
	Disks          []spec.Values     `json:"block_device_mapping_v2,omitempty"`
	ConfigDrive    bool              `json:"config_drive,omitempty"`
	AutoDiskConfig *bool             `json:"auto_disk_config,omitempty"`
	Hints          spec.Values       `json:"scheduler_hints,omitempty"`
	Context        place             `json:"context,omitzero"`
}

type nicSpec struct {
	Network         string   `json:"network,omitempty"`
	Port            string   `json:"port,omitempty"`
	Subnet          string   `json:"subnet,omitempty"`
	FixedIP         string   `json:"fixed_ip,omitempty"`
	VNICType        string   `json:"vnic_type,omitempty"`
	SecurityGroups  []string `json:"security_groups,omitempty"`
	FloatingNetwork string   `json:"floating_network,omitempty"`
	FloatingIP      string   `json:"floating_ip,omitempty"`
}

type fileSpec struct {
	Path     string `json:"path"`
	Contents string `json:"contents"`
}

// maxText is Nova's limit on a name, and on a key or value of metadata.
const maxText = 255

// checkServer lets a profile have no image, as that of an adopted server may not. Verify refuses to make a server from it.
func checkServer(properties spec.Values) error {
	p, err := driver.Decode[serverSpec](properties)
	if err != nil {
		return err
	}
	var errs spec.Errors
	if utf8.RuneCountInString(p.Name) > maxText {
		errs.Add("name", "Nova takes at most %d characters", maxText)
	}
	for _, key := range properties["metadata"].Fields().Names() {
		if reserved(key) {
			errs.Add("metadata."+key, "Drover sets this key itself")
		} else if utf8.RuneCountInString(key) > maxText || utf8.RuneCountInString(p.Metadata[key]) > maxText {
			errs.Add("metadata."+key, "Nova takes at most %d characters in a key or a value", maxText)
		}
	}
	for i, n := range p.Networks {
		errs.Nest(fmt.Sprintf("networks[%d]", i), n.check())
	}
	for i, disk := range p.Disks {
		if source := disk["source_type"].Text(); source != "blank" && disk["uuid"].IsZero() {
			errs.Add(fmt.Sprintf("block_device_mapping_v2[%d].uuid", i), "this is required: it names the %s", source)
		}
	}
	for i, f := range p.Personality {
		if p.Agent && !path.IsAbs(f.Path) {
			errs.Add(fmt.Sprintf("personality[%d].path", i), "this must start with /")
		}
	}
	var join *driver.Join
	if p.Agent {
		join = &driver.Join{Command: strings.Repeat("x", joinAllowance)}
	}
	if size := len(userData(p.UserData, join, p.Personality)); size > maxUserData {
		errs.Add("user_data", "this comes to %d bytes as it is sent, and Nova takes %d", size, maxUserData)
	}
	return errs.Err()
}

func (n nicSpec) check() error {
	var errs spec.Errors
	switch {
	case n.Network == "" && n.Port == "":
		errs.Add("", "give a network or a port")
	case n.Port != "" && (n.Subnet != "" || n.FixedIP != "" || n.VNICType != "" || len(n.SecurityGroups) > 0):
		errs.Add("port", "a port that exists keeps its own subnet, fixed_ip, vnic_type and security_groups: leave them out")
	}
	for _, field := range [][2]string{{"fixed_ip", n.FixedIP}, {"floating_ip", n.FloatingIP}} {
		if _, err := netip.ParseAddr(field[1]); err != nil && field[1] != "" {
			errs.Add(field[0], "%s is not an IP address", spec.Quote(field[1]))
		}
	}
	return errs.Err()
}
