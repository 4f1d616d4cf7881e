// Package answers writes what tells a new system how to set itself up: cloud-init's seed, and installers' answer files. It knows no database.
package answers

import (
	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

// System is what one install is to make. Its Hostname, Network and SSHKeys are clean; its Disks are a machine's own claims.
type System struct {
	// InstanceID differs from one install to the next.
	InstanceID uuid.UUID
	// Hostname may have a domain.
	Hostname string
	Network  *spec.Network
	SSHKeys  []string
	// Join is a shell line that downloads, checks and installs the agent, as root. It holds the one-time token.
	Join string

	// The rest is for an installer. Callback is a URL to which a verb is added after a slash.
	Installer spec.Installer
	Disks     []protocol.Disk
	Callback  string
	// BootMAC is the card by which the machine booted, if that is known.
	BootMAC string
}

// The verbs of an installer's callbacks. Only File has an answer worth reading.
const (
	// File is a GET of the answer file, which is served once.
	File = "file"
	// Start is a GET before the first write, once the disks have been found by their ids. The installer must stop unless it succeeds.
	Start = "start"
	// Log is a POST of new lines of the installer's output, or a GET with them in the parameter "text".
	Log = "log"
	// End is a GET once the system is on the disk, and Fail one, with the cause in "text", if it never will be.
	End  = "end"
	Fail = "fail"
)
