package spec

// Configuration binds a template, parameter values, a mode and a schedule to nodes.
type Configuration struct {
	Description string `json:"description,omitempty"`
	// Template is a name, which follows the newest version, or "name@3", which pins one.
	Template   string `json:"template"`
	Parameters Values `json:"parameters,omitempty"`
	// Overrides for tags are laid over Parameters in order, then those for a cluster, then those for nodes.
	Overrides []Override `json:"overrides,omitempty"`
	Mode      Mode       `json:"mode,omitempty"`
	Schedule  Schedule   `json:"schedule,omitzero"`
	Targets   Targets    `json:"targets,omitzero"`
	// TrustClaims gives the template's secrets even to nodes that are targets only by their own word.
	TrustClaims bool    `json:"trust_claims,omitempty"`
	Rollout     Rollout `json:"rollout,omitzero"`
	// Windows, if there are any, are the only times at which it changes a machine.
	Windows []Window `json:"windows,omitempty"`
	// StartAt holds a new revision back until then.
	StartAt Time `json:"start_at,omitzero"`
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

// Targets selects nodes: those that All, Tags, Cluster or Nodes take, less those that Exclude names.
type Targets struct {
	All bool `json:"all,omitempty"`
	// Tags takes the nodes that have every one of them.
	Tags []string `json:"tags,omitempty"`
	// Cluster takes the members of one, by its name or id.
	Cluster string `json:"cluster,omitempty"`
	// Nodes takes nodes by name or id.
	Nodes []string `json:"nodes,omitempty"`
	// Exclude leaves out the nodes that have any of these tags.
	Exclude []string `json:"exclude,omitempty"`
}

// Override gives other parameter values to the nodes that have all its Tags, to the members of its Cluster, or to its Nodes.
type Override struct {
	Tags       []string `json:"tags,omitempty"`
	Cluster    string   `json:"cluster,omitempty"`
	Nodes      []string `json:"nodes,omitempty"`
	Parameters Values   `json:"parameters"`
}

// Window is a recurring time in which machines may be changed.
type Window struct {
	// Cron says when it opens. A line that names no zone is in UTC.
	Cron     string   `json:"cron"`
	Duration Duration `json:"duration"`
}

// Secret is a value for templates to use. Drover never shows it again.
type Secret struct {
	// Value may be left out to change only the description.
	Value       string `json:"value,omitempty"`
	Description string `json:"description,omitempty"`
}

// Run asks the nodes of a configuration to run it now.
type Run struct {
	// Nodes narrows it to some of them, by name or id.
	Nodes []string `json:"nodes,omitempty"`
	// Repair applies even where the mode would only report drift, or do nothing.
	Repair bool `json:"repair,omitempty"`
}
