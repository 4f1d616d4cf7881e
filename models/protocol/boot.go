package protocol

import (
	"time"

	"drover/models/spec"
)

// The routes of the boot listener that a machine in discovery uses. They are Hanlon's.
const (
	PathRegister = "/hanlon/api/v1/node/register"
	PathCheckin  = "/hanlon/api/v1/node/checkin"
	// PathCallback is followed by an Order's Ticket, a namespace and a verb, with slashes between them.
	PathCallback = "/hanlon/api/v1/policy/callback/"
	// PathImage is followed by an image's SHA-256.
	PathImage = "/images/"
)

// The kernel arguments that tell discovery where the boot listener is, and the UUID as the firmware's boot program read it.
const (
	ArgServer = "drover.server"
	ArgUUID   = "smbios_uuid"
)

// CheckinInterval is how often a machine in discovery asks what to do.
const CheckinInterval = 3 * time.Second

// Identity is what a machine says that it is. Any part may be missing, or a placeholder.
type Identity struct {
	UUID string `json:"uuid,omitempty"`
	// MACs are joined by "_". A check-in has the same three as its query.
	MACs   string `json:"mac_id,omitempty"`
	Serial string `json:"serial,omitempty"`
}

// Registration is the body of PathRegister.
type Registration struct {
	Identity
	LastState string `json:"last_state"`
	// Facts have the names that an agent's have. bmc_address, if there is one, is only shown.
	Facts spec.Values `json:"attributes_hash"`
	// Disks lists every fixed disk. Null means that they were not looked at, and nothing is then blank.
	Disks []Disk `json:"disks"`
}

// Disk is a disk as discovery has just read it.
type Disk struct {
	// ID is its serial or else its WWN or, if it has neither, where it is attached. No other disk of the machine has it.
	ID string `json:"id"`
	// Name is the kernel's, such as sda, and can change from one boot to the next.
	Name       string `json:"name"`
	Model      string `json:"model"`
	Bytes      int64  `json:"bytes"`
	Rotational bool   `json:"rotational"`
	// Signature names what was found on it, such as "a GPT partition table". Fault says why it could not be read.
	Signature string `json:"signature"`
	Fault     string `json:"fault"`
	// Mark is that of the Order whose image it holds whole.
	Mark string `json:"mark,omitempty"`
}

// The signatures that an image can leave if the power is cut during its last writes. Before those, its disk reads as blank.
const (
	UnknownData = "unknown data"
	BackupGPT   = "the backup of a GPT partition table"
)

// Blank reports whether the disk was read, and has no known signature.
func (d Disk) Blank() bool { return d.Signature == "" && d.Fault == "" }

// CommandName says what a machine in discovery is to do. It takes one that it does not know for Acknowledge.
type CommandName string

// The commands. The first four are Hanlon's.
const (
	Acknowledge CommandName = "acknowledge"
	Register    CommandName = "register"
	Reboot      CommandName = "reboot"
	PowerOff    CommandName = "poweroff"
	Carry       CommandName = "order"
)

// Command is the "response" to a check-in.
type Command struct {
	Name  CommandName `json:"command_name"`
	Order Order       `json:"command_param"`
}

// OrderKind says what an Order does to its disks.
type OrderKind string

// The kinds of order.
const (
	// OrderImage writes an image to one disk and seeds it.
	OrderImage OrderKind = "image"
	// OrderInstaller writes nothing: once it may begin, the machine reboots into an installer.
	OrderInstaller OrderKind = "installer"
	// OrderErase overwrites its disks with zeros.
	OrderErase OrderKind = "erase"
)

// Order is one attempt at work on disks. The machine reads its disks again, and gives up unless each of Disks is there
// and either every disk is blank or Granted has each of Disks. It then posts Begin, and writes only if that is answered with 200.
// It ends by posting End until that is answered, and then goes back to checking in. It carries out one Ticket once.
type Order struct {
	Kind OrderKind `json:"kind,omitempty"`
	// Ticket is a secret that names this attempt in callbacks.
	Ticket  string   `json:"ticket,omitempty"`
	Disks   []string `json:"disks,omitempty"`
	Granted []string `json:"granted,omitempty"`
	// Image is the SHA-256 of the file at PathImage, which has Bytes bytes. It is raw, or compressed by gzip, xz or zstd.
	Image string `json:"image,omitempty"`
	Bytes int64  `json:"bytes,omitempty"`
	// Mark goes on the disk with the seed, and counts only once the image is whole and its checksum right.
	Mark string `json:"mark,omitempty"`
}

// The callbacks of an Order, in the namespace "order". Each is a POST of JSON. A 4xx means that the attempt is over: stop writing.
const (
	CallBegin    = "order/begin"    // Begin, answered once by a Seed
	CallProgress = "order/progress" // Progress, about once a second
	CallEnd      = "order/end"      // End
)

// Begin asks for leave to write, with the disks as they are now.
type Begin struct {
	Disks []Disk `json:"disks"`
}

// Seed is cloud-init's NoCloud files, for a volume labelled CIDATA. It is empty for an order that writes no image.
type Seed struct {
	MetaData      string `json:"meta-data,omitempty"`
	UserData      string `json:"user-data,omitempty"`
	NetworkConfig string `json:"network-config,omitempty"`
}

// Progress says how far an Order has got.
type Progress struct {
	Done  int64 `json:"done"`
	Total int64 `json:"total"`
	// Lines are new lines for the install's log.
	Lines []string `json:"lines,omitempty"`
}

// End is the outcome of an Order. Without a Fault, all of it is on the disk and flushed.
type End struct {
	Fault string `json:"fault,omitempty"`
}
