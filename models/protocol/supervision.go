package protocol

import (
	"github.com/google/uuid"

	"drover/models/spec"
)

// Limits on what a supervisor sends.
const (
	// MaxLastOutput bounds an InstanceStatus's Output, and MaxPluginLine one line of a log, in bytes.
	MaxLastOutput = 4 << 10
	MaxPluginLine = 8 << 10
	// PluginBacklog is how many earlier lines of an instance are sent when following starts, and the most in one message.
	PluginBacklog = 500
	// MaxCopies is how many copies of one plugin run, and so how many endpoints an instance has.
	MaxCopies = 100
)

// Supervision is all that a node's supervisor is to run. A manifest without it asks for nothing to run.
type Supervision struct {
	// Runtime makes a supervisor of an agent that was started as none. The agent's own flag wins.
	Runtime spec.Runtime `json:"runtime"`
	// Frozen says to start, restart and remove nothing. Probes and logs go on.
	Frozen    bool       `json:"frozen,omitempty"`
	Instances []Instance `json:"instances"`
}

// Instance is one version of a plugin on one supervisor. Its Run never changes.
type Instance struct {
	ID     uuid.UUID `json:"id"`
	Plugin string    `json:"plugin"`
	// Foreign says that it is another domain's, and may run only in a container with a network of its own.
	Foreign bool `json:"foreign,omitempty"`
	Copies  int  `json:"copies"`
	// Generation rises to ask for new copies. The old ones are stopped once those are healthy.
	Generation int `json:"generation"`
	// Probe rises to ask for a health check now, whose failure counts at once.
	Probe int `json:"probe,omitempty"`
	// Follow asks for its output: the last PluginBacklog lines, and then each new one.
	Follow bool `json:"follow,omitempty"`
	Run    Run  `json:"run"`
}

// Run is a version of a plugin with every default. Its Secrets give, for each variable, the hash of a secret section in the same manifest.
type Run = spec.PluginVersion

// Supervisor is how a node's supervisor stands, whole. It is sent on each
// new session, once what was running has been taken up, and then whenever it changes.
type Supervisor struct {
	Runtime spec.Runtime `json:"runtime"`
	// Offered says that the agent was started as a supervisor, and asks to be one if it is not.
	Offered bool `json:"offered,omitempty"`
	// Labels count only when it first becomes known.
	Labels spec.Labels `json:"labels,omitempty"`
	// HostNetwork says that its containers share the machine's network, so it takes no Foreign instance.
	HostNetwork bool `json:"host_network,omitempty"`
	// Fault says why it can run nothing at present, as when its engine is down. Nothing new is placed on it meanwhile.
	Fault     string           `json:"fault,omitempty"`
	Instances []InstanceStatus `json:"instances"`
}

// InstanceStatus is how an instance stands. It is ACTIVE while any copy of its Generation is healthy.
type InstanceStatus struct {
	ID         uuid.UUID          `json:"id"`
	Generation int                `json:"generation"`
	State      spec.InstanceState `json:"state"`
	// Ready counts the healthy copies of that generation.
	Ready int `json:"ready"`
	// Endpoints are where it answers now. Until a new generation is healthy, they are the old one's.
	Endpoints []string `json:"endpoints,omitempty"`
	Reason    string   `json:"reason,omitempty"`
	// Unfetched says that the ERROR is that its image or binary could not be had.
	Unfetched bool `json:"unfetched,omitempty"`
	// Restarts counts those of this generation. ExitCode and Output, without its secrets, are of the last copy that ended.
	Restarts int    `json:"restarts,omitempty"`
	ExitCode *int   `json:"exit_code,omitempty"`
	Output   string `json:"output,omitempty"`
}

// PluginOutput is more of what a followed instance has printed, without its secrets.
type PluginOutput struct {
	InstanceID uuid.UUID    `json:"instance_id"`
	Lines      []PluginLine `json:"lines"`
}

// PluginLine is one line of output. One that is sent again has the same Copy and UnixNano, and no other line has both.
type PluginLine struct {
	// Copy is a short name for the process, container or pod.
	Copy     string `json:"copy"`
	UnixNano int64  `json:"unix_nano"`
	Text     string `json:"text"`
}
