package protocol

import "github.com/google/uuid"

// RequestKind says what a Request asks for.
type RequestKind string

// The kinds of request.
const (
	// RequestCheck asks how a configuration stands now, without changing anything. One that
	// runs no more, such as an applied ApplyOnly, is answered with its last result.
	RequestCheck RequestKind = "check"
	// RequestRun runs a configuration now as its mode says, even outside its windows, and reports as usual.
	RequestRun RequestKind = "run"
	// RequestPreview checks a configuration that is not saved. It changes, caches and reports nothing.
	RequestPreview RequestKind = "preview"
	// RequestReboot restarts the machine.
	RequestReboot RequestKind = "reboot"
	// RequestCommand runs a Chore's script, and RequestUpgrade tries its binary.
	RequestCommand RequestKind = "command"
	RequestUpgrade RequestKind = "upgrade"
	// RequestStop ends a Chore, or sees that it never begins.
	RequestStop RequestKind = "stop"
)

// Request asks for one thing, once. It is sent again on each new session until it
// is answered or expires. An agent answers a kind that it does not know with Failed.
type Request struct {
	ID   uuid.UUID   `json:"id"`
	Kind RequestKind `json:"kind"`
	// TTLMS is how long from its arrival the answer is still wanted, so that no clocks need agree.
	TTLMS int64 `json:"ttl_ms"`
	// ConfigurationID names a configuration in the manifest, for a check or a run.
	ConfigurationID uuid.UUID `json:"configuration_id,omitzero"`
	// Repair makes a run apply, unless the configuration or the agent never writes.
	Repair bool `json:"repair,omitempty"`
	// BootID is the boot that a reboot is to end. In any other, the request is answered and nothing is done.
	BootID string `json:"boot_id,omitempty"`
	// Chore goes with a command, an upgrade or a stop.
	Chore *Chore `json:"chore,omitempty"`
	// Contents are a preview's Configuration, then the template and secrets that it names.
	Contents []Content `json:"contents,omitempty"`
}

// Answer is the outcome of a Request, within the limits of a Report. It is not queued.
type Answer struct {
	ID uuid.UUID `json:"id"`
	// Revision is that of the configuration which the agent had.
	Revision  int              `json:"revision"`
	Status    Status           `json:"status"`
	Held      Held             `json:"held,omitempty"`
	Message   string           `json:"message,omitempty"`
	Resources []ResourceResult `json:"resources"`
}
