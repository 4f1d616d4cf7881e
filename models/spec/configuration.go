package spec

// Configuration binds a template, parameter values, a mode and a schedule to nodes.
type Configuration struct {
	Description string `json:"description,omitempty"`
	// Template is a name, which follows the newest version, or "name@3", which pins one.
	Template   string   `json:"template"`
	Parameters Values   `json:"parameters,omitempty"`
	Mode       Mode     `json:"mode,omitempty"`
	Schedule   Schedule `json:"schedule,omitzero"`
	Targets    Targets  `json:"targets,omitzero"`
	Rollout    Rollout  `json:"rollout,omitempty"`
}

// Mode says what a node does about drift.
type Mode string

// The modes.
const (
	ApplyOnly           Mode = "ApplyOnly"
	ApplyAndMonitor     Mode = "ApplyAndMonitor"
	ApplyAndAutoCorrect Mode = "ApplyAndAutoCorrect"
	MonitorOnly         Mode = "MonitorOnly"
)

// Choices lists the modes.
func (Mode) Choices() []string {
	return []string{"ApplyOnly", "ApplyAndMonitor", "ApplyAndAutoCorrect", "MonitorOnly"}
}

// Schedule says when a configuration runs. One of its fields is set.
type Schedule struct {
	Rate string `json:"rate,omitempty"`
	Cron string `json:"cron,omitempty"`
}

// Targets selects nodes: those that All, Tags or Nodes take, less those that Exclude names.
type Targets struct {
	All bool `json:"all,omitempty"`
	// Tags takes the nodes that have every one of them.
	Tags []string `json:"tags,omitempty"`
	// Nodes takes nodes by name or id.
	Nodes []string `json:"nodes,omitempty"`
	// Exclude leaves out the nodes that have any of these tags.
	Exclude []string `json:"exclude,omitempty"`
}

// Rollout says how a change goes out.
type Rollout string

// RolloutNone sends a change to all targets at once.
const RolloutNone Rollout = "none"

// Choices lists the ways to roll out.
func (Rollout) Choices() []string { return []string{"none"} }
