package spec

// OperationKind says what an operation does to each node.
type OperationKind string

// The kinds of operation.
const (
	CommandOperation OperationKind = "command"
	RebootOperation  OperationKind = "reboot"
	UpgradeOperation OperationKind = "upgrade"
)

// Choices lists the kinds of operation.
func (OperationKind) Choices() []string { return []string{"command", "reboot", "upgrade"} }

// FleetOperation asks for one thing to be done, once, to some nodes.
type FleetOperation struct {
	Kind    OperationKind `json:"kind"`
	Targets Selection     `json:"targets"`
	// Command is a script for /bin/sh.
	Command string `json:"command,omitempty"`
	// Binary names an image of the kind agent. Without it, an upgrade is to the server's own binary.
	Binary string `json:"binary,omitempty"`
	// SHA256 is the checksum that the binary must have.
	SHA256 string `json:"sha256,omitempty"`
	// Timeout is how long a command may run, a node may take to reboot and pass its check, or a new agent to connect.
	Timeout Duration `json:"timeout,omitzero"`
	Rollout Rollout  `json:"rollout,omitzero"`
}

// Needs returns the permission that starts or resumes it. Whoever chooses what a node runs is root there.
func (o FleetOperation) Needs() Permission {
	if o.Kind == CommandOperation || o.Binary != "" {
		return PermitAuthor
	}
	return PermitOperate
}
