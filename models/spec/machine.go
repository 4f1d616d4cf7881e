package spec

// Node declares a machine, by its serial or a MAC, before it boots from the network or after.
type Node struct {
	Serial   string   `json:"serial,omitempty"`
	MACs     []string `json:"macs,omitempty"`
	Tags     []string `json:"tags,omitempty"`
	Metadata Values   `json:"metadata,omitempty"`
	// Network is given to the system that is installed on it. Without it, that asks for an address by DHCP.
	Network *Network `json:"network,omitempty"`
	BMC     *BMC     `json:"bmc,omitempty"`
}

// Network is how an installed system is connected.
type Network struct {
	Interfaces []Interface `json:"interfaces"`
	DNS        []string    `json:"dns,omitempty"`
	Search     []string    `json:"search,omitempty"`
}

// Interface is a network card if it has a MAC, a bond if it has Members, and a VLAN if it has a Link.
type Interface struct {
	Name string `json:"name"`
	MAC  string `json:"mac,omitempty"`
	// Members and Link name other interfaces. Mode is a bond's, such as 802.3ad.
	Members []string `json:"members,omitempty"`
	Mode    string   `json:"mode,omitempty"`
	Link    string   `json:"link,omitempty"`
	VLAN    int      `json:"vlan,omitempty"`
	DHCP    bool     `json:"dhcp,omitempty"`
	// Addresses have their prefix lengths, as in 10.0.0.5/24.
	Addresses []string `json:"addresses,omitempty"`
	Gateway   string   `json:"gateway,omitempty"`
	MTU       int      `json:"mtu,omitempty"`
}

// BMCProtocol is what a machine's management controller speaks.
type BMCProtocol string

// The protocols.
const (
	IPMI    BMCProtocol = "ipmi"
	Redfish BMCProtocol = "redfish"
)

// Choices lists the protocols.
func (BMCProtocol) Choices() []string { return []string{"ipmi", "redfish"} }

// BMC says how a machine's power is switched. Writing it here is what confirms its address.
type BMC struct {
	Protocol BMCProtocol `json:"protocol"`
	// Address is a host, with a port if that is not the usual one.
	Address string `json:"address"`
	User    string `json:"user"`
	// Secret names the secret that holds the password.
	Secret string `json:"secret"`
	// Insecure accepts any certificate.
	Insecure bool `json:"insecure,omitempty"`
}

// PowerCommand is something that a BMC is asked for.
type PowerCommand string

// The power commands.
const (
	PowerStatus PowerCommand = "status"
	PowerOn     PowerCommand = "on"
	PowerOff    PowerCommand = "off"
	// PowerSoft asks the system to shut down. PowerCycle also starts a machine that is off.
	PowerSoft  PowerCommand = "soft"
	PowerCycle PowerCommand = "cycle"
	// PowerNetboot has the next boot, and only that, go to the network.
	PowerNetboot PowerCommand = "netboot"
)

// Choices lists the power commands.
func (PowerCommand) Choices() []string {
	return []string{"status", "on", "off", "soft", "cycle", "netboot"}
}

// Install is the model step that puts a system on a machine: from a disk Image, or by an Installer.
type Install struct {
	Image     string     `json:"image,omitempty"`
	Installer *Installer `json:"installer,omitempty"`
	Disk      DiskRule   `json:"disk,omitzero"`
	// Hostname is a pattern that may hold {name}, {policy}, {number}, {serial} and {id}.
	Hostname string `json:"hostname,omitempty"`
	// SSHKeys may sign in as root.
	SSHKeys []string `json:"ssh_keys,omitempty"`
}

// AnswerFormat is the kind of answer file that an installer reads.
type AnswerFormat string

// The formats.
const (
	Preseed   AnswerFormat = "preseed"
	Kickstart AnswerFormat = "kickstart"
)

// Choices lists the formats.
func (AnswerFormat) Choices() []string { return []string{"preseed", "kickstart"} }

// Installer is a distribution's own, driven by an answer file.
type Installer struct {
	Format AnswerFormat `json:"format"`
	// Kernel and Initrd name images.
	Kernel string `json:"kernel"`
	Initrd string `json:"initrd"`
	// Mirror is the URL of the distribution's packages.
	Mirror string `json:"mirror,omitempty"`
	// Args are added to the kernel's, and Answers to the answer file.
	Args    []string `json:"args,omitempty"`
	Answers string   `json:"answers,omitempty"`
}

// DiskChoice says which of the disks that fit are taken.
type DiskChoice string

// The choices.
const (
	SmallestDisk DiskChoice = "smallest"
	LargestDisk  DiskChoice = "largest"
)

// Choices lists the choices.
func (DiskChoice) Choices() []string { return []string{"smallest", "largest"} }

// DiskRule chooses the disks of an install. Left out, it takes the smallest.
type DiskRule struct {
	MinSize Bytes `json:"min_size,omitempty"`
	MaxSize Bytes `json:"max_size,omitempty"`
	// Model is text that the disk's model must hold.
	Model      string     `json:"model,omitempty"`
	Rotational *bool      `json:"rotational,omitempty"`
	Choose     DiskChoice `json:"choose,omitempty"`
	// Count is 1, or more for an installer, which then mirrors them.
	Count int `json:"count,omitempty"`
}

// BootMode is the model step that says what a machine does when it is not being installed.
type BootMode string

// The modes. Inventory has a machine report its hardware and then power off, at each boot.
const (
	BootDisk      BootMode = "disk"
	BootInventory BootMode = "inventory"
)

// Choices lists the modes.
func (BootMode) Choices() []string { return []string{"disk", "inventory"} }

// Reinstall allows one install on each of some machines, over what their disks hold.
type Reinstall struct {
	Machines []Wipe `json:"machines"`
}

// Wipe names a machine and the disks that may be overwritten on it.
type Wipe struct {
	// Node is a name, an id or a serial.
	Node  string   `json:"node"`
	Disks []string `json:"disks"`
}

// ImageKind says what an image is for.
type ImageKind string

// The kinds of image.
const (
	DiskImage   ImageKind = "disk"
	KernelImage ImageKind = "kernel"
	InitrdImage ImageKind = "initrd"
	// AgentImage is a build of Drover that agents can be upgraded to.
	AgentImage ImageKind = "agent"
)

// Choices lists the kinds of image.
func (ImageKind) Choices() []string { return []string{"disk", "kernel", "initrd", "agent"} }

// setWord lets an install be written as the name of its image.
func (i *Install) setWord(word string) error { //nolint:unparam // the decoder's interface
	i.Image = word
	return nil
}
