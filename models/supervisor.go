package models

import (
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// KindPlugin is a plugin, as a fleet file spells it.
const KindPlugin = "Plugin"

// Supervises reports whether the actor may run supervisors and the instances on them.
func (a Actor) Supervises() bool { return a.Can(spec.PermitOperate) || a.Can(spec.PermitManaged) }

// SupervisorState is where a supervisor stands.
type SupervisorState string

// The states. Only an ENABLED supervisor is given plugins.
const (
	SupervisorPending      SupervisorState = "PENDING"
	SupervisorDisconnected SupervisorState = "DISCONNECTED"
	SupervisorDisabled     SupervisorState = "DISABLED"
	SupervisorEnabled      SupervisorState = "ENABLED"
)

// Choices lists the states, those most in need of a person first.
func (SupervisorState) Choices() []string {
	return []string{"PENDING", "DISCONNECTED", "DISABLED", "ENABLED"}
}

// Supervisor runs plugins. It is a node's agent, or a program that publishes itself.
type Supervisor struct {
	ID uuid.UUID `json:"id"`
	// SupervisorID is "supervisor-" and the first twelve digits of ID.
	SupervisorID string          `json:"supervisor_id"`
	DomainID     uuid.UUID       `json:"domain_id"`
	Name         string          `json:"name"`
	Hostname     string          `json:"hostname"`
	State        SupervisorState `json:"state" enum:"PENDING,DISCONNECTED,DISABLED,ENABLED"`
	// Approved is false until it has been registered, whatever its state.
	Approved bool `json:"approved"`
	// Vouched is false if a model registered it on no more than its node's own word. It then gets no plugin with secrets.
	Vouched  bool        `json:"vouched"`
	IsPublic bool        `json:"is_public"`
	Priority int         `json:"priority"`
	Labels   spec.Labels `json:"labels" gorm:"serializer:json"`
	Tags     spec.Values `json:"tags" gorm:"serializer:json"`
	// Runtime is empty for one that publishes itself. NodeID is null for that, and once its node is deleted.
	Runtime spec.Runtime `json:"runtime" enum:",process,docker,kubernetes"`
	NodeID  *uuid.UUID   `json:"node_id"`
	Node    string       `json:"node"`
	// Online says that its agent is connected. Fault is why that can run nothing at present.
	Online bool   `json:"online"`
	Fault  string `json:"fault"`
	// LastSeenAt is its last publication, or when its agent last came or went.
	LastSeenAt time.Time `json:"last_seen_at"`
	// Instances counts those of the caller's domain, of which Active and Failing are ACTIVE and in ERROR.
	Instances int       `json:"instances"`
	Active    int       `json:"active"`
	Failing   int       `json:"failing"`
	Version   int       `json:"version"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// Plugin is a stored plugin, with how it stands.
type Plugin struct {
	ID       uuid.UUID `json:"id"`
	DomainID uuid.UUID `json:"-"`
	// Name is Cloudforet's plugin_id.
	Name string      `json:"name"`
	Spec spec.Plugin `json:"spec" gorm:"serializer:json"`
	// Serving is the version that new copies get. It is behind the spec's until an upgrade is complete.
	Serving string `json:"serving"`
	// Wanted counts the copies that are to run now, and Ready those of them that are healthy.
	Wanted int `json:"wanted"`
	Ready  int `json:"ready"`
	// Unplaced says why some copies have no supervisor.
	Unplaced string `json:"unplaced"`
	// Upgrade is running or halted until every copy has the spec's version and settings. Halted says why it stopped.
	Upgrade RolloutState `json:"upgrade" enum:"running,halted,complete"`
	Halted  string       `json:"halted"`
	// Instances counts them all, and Failing those in ERROR.
	Instances int `json:"instances"`
	Failing   int `json:"failing"`
	// Version counts its edits.
	Version   int       `json:"version"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// InstanceRole says why an instance exists.
type InstanceRole string

// The roles.
const (
	// Standing instances make up a plugin's replicas. One on Trial is to replace such a one, once it has proved itself.
	Standing InstanceRole = "standing"
	Trial    InstanceRole = "trial"
	// Requested is of a version that a caller has asked for by name.
	Requested InstanceRole = "requested"
	// Retired stays only until what replaces it is healthy, or its supervisor is enabled.
	Retired InstanceRole = "retired"
)

// Instance is one version of a plugin on one supervisor.
type Instance struct {
	ID       uuid.UUID          `json:"id"`
	DomainID uuid.UUID          `json:"domain_id"`
	PluginID string             `json:"plugin_id"`
	Version  string             `json:"version"`
	State    spec.InstanceState `json:"state" enum:"ERROR,PROVISIONING,RE_PROVISIONING,ACTIVE"`
	Reason   string             `json:"reason"`
	// Endpoint is the first of Endpoints, or empty.
	Endpoint  string  `json:"endpoint"`
	Endpoints Strings `json:"endpoints" nullable:"false"`
	// Managed says that its supervisor is its domain's own, and not another's public one.
	Managed        bool         `json:"managed"`
	SupervisorID   string       `json:"supervisor_id"`
	SupervisorName string       `json:"supervisor_name"`
	Hostname       string       `json:"hostname"`
	Runtime        spec.Runtime `json:"runtime" enum:",process,docker,kubernetes"`
	Role           InstanceRole `json:"role" enum:"standing,trial,requested,retired"`
	Copies         int          `json:"copies"`
	Ready          int          `json:"ready"`
	// Generation rises with each recovery.
	Generation int `json:"generation"`
	Restarts   int `json:"restarts"`
	// ExitCode and Output are of the last copy that ended. Output is empty for a caller who may not read logs.
	ExitCode  *int      `json:"exit_code"`
	Output    string    `json:"output"`
	CreatedAt time.Time `json:"created_at"`
	// StateAt is when its state last changed.
	StateAt time.Time `json:"state_at"`
}

// Endpoint is where a plugin answers.
type Endpoint struct {
	Endpoint string `json:"endpoint"`
	Version  string `json:"version"`
}

// PluginLine is a line of a plugin's output.
type PluginLine struct {
	// Cursor rises from line to line.
	Cursor     int64     `json:"cursor"`
	Time       time.Time `json:"time"`
	InstanceID uuid.UUID `json:"instance_id"`
	Supervisor string    `json:"supervisor"`
	Version    string    `json:"version"`
	Copy       string    `json:"copy"`
	Text       string    `json:"text"`
}
