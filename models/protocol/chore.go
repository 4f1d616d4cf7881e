package protocol

import "github.com/google/uuid"

// PathBinary is followed by a SHA-256. It takes the agent's credential, and serves only the binary of an upgrade that the node has been asked for.
const PathBinary = "/agent/v1/binary/"

// Limits on a command, in bytes.
const (
	MaxScript = 64 << 10
	// MaxChoreOutput bounds what is kept of its output.
	MaxChoreOutput = 64 << 10
)

// Chore is a command or an upgrade. An agent begins each at most once, whatever it is sent, and
// answers a request about it with an Outcome and no Answer.
type Chore struct {
	ID uuid.UUID `json:"id"`
	// TimeoutMS is how long a command may run, or a new binary may take to connect.
	TimeoutMS int64  `json:"timeout_ms"`
	Script    string `json:"script,omitempty"`
	// SHA256 and Bytes are those of the new binary, which must stay connected for SettleMS.
	SHA256   string `json:"sha256,omitempty"`
	Bytes    int64  `json:"bytes,omitempty"`
	SettleMS int64  `json:"settle_ms,omitempty"`
}

// Ending says how a chore ended.
type Ending string

// The endings. A chore that was refused has changed nothing.
const (
	EndedWell    Ending = "succeeded"
	EndedBadly   Ending = "failed"
	EndedRefused Ending = "refused"
	EndedStopped Ending = "stopped"
)

// Outcome is how a chore stands. Each replaces the one before.
type Outcome struct {
	ID uuid.UUID `json:"id"`
	// Ending is empty until it is over.
	Ending  Ending `json:"ending,omitempty"`
	Message string `json:"message,omitempty"`
	// ExitStatus is set if the command gave one.
	ExitStatus *int   `json:"exit_status,omitempty"`
	Output     string `json:"output,omitempty"`
}

// Abilities says what operations can ask of an agent. One that sends none is older than they are.
type Abilities struct {
	// Platform is as in "linux-amd64".
	Platform string `json:"platform"`
	// Refusals has each kind of request that it knows, with why it would refuse that, or nothing.
	Refusals map[RequestKind]string `json:"refusals"`
}
