package spec

// Runtime is how an agent runs plugins.
type Runtime string

// The runtimes.
const (
	RunProcess    Runtime = "process"
	RunDocker     Runtime = "docker"
	RunKubernetes Runtime = "kubernetes"
)

// Choices lists the runtimes.
func (Runtime) Choices() []string { return []string{"process", "docker", "kubernetes"} }

// InstanceState is where a plugin instance stands.
type InstanceState string

// The states.
const (
	InstanceError          InstanceState = "ERROR"
	InstanceProvisioning   InstanceState = "PROVISIONING"
	InstanceReprovisioning InstanceState = "RE_PROVISIONING"
	InstanceActive         InstanceState = "ACTIVE"
)

// Choices lists the states, those most in need of a person first.
func (InstanceState) Choices() []string {
	return []string{"ERROR", "PROVISIONING", "RE_PROVISIONING", "ACTIVE"}
}

// Publication is what a supervisor that is not an agent says of itself, first to be known and then as its heartbeat.
// Only the first sets anything but its plugins.
type Publication struct {
	Name string `json:"name"`
	// Hostname tells it from the others of its domain.
	Hostname string `json:"hostname"`
	// SecretKey, if the first publication has one, must come with every later one.
	SecretKey string            `json:"secret_key,omitempty"`
	IsPublic  bool              `json:"is_public,omitempty"`
	Labels    Labels            `json:"labels,omitempty"`
	Tags      Values            `json:"tags,omitempty"`
	Plugins   []PublishedPlugin `json:"plugin_info,omitempty"`
}

// PublishedPlugin is an instance as its supervisor finds it.
type PublishedPlugin struct {
	PluginID  string        `json:"plugin_id"`
	Version   string        `json:"version"`
	State     InstanceState `json:"state,omitempty"`
	Endpoint  string        `json:"endpoint,omitempty"`
	Endpoints []string      `json:"endpoints,omitempty"`
}

// SupervisorUpdate edits a supervisor. What it leaves out stays; Labels and Tags are replaced whole.
type SupervisorUpdate struct {
	Name *string `json:"name,omitempty"`
	// IsPublic lets it run every domain's plugins. Setting it needs the managed permission.
	IsPublic *bool `json:"is_public,omitempty"`
	// Priority orders the supervisors that fit a plugin: the highest goes first.
	Priority *int    `json:"priority,omitempty"`
	Labels   *Labels `json:"labels,omitempty"`
	Tags     *Values `json:"tags,omitempty"`
}

// InstanceRef names an instance as Cloudforet does.
type InstanceRef struct {
	Supervisor string `json:"supervisor_id"`
	PluginID   string `json:"plugin_id"`
	Version    string `json:"version"`
}

// Supervise is the model step. It can also be written as the runtime alone.
type Supervise struct {
	Runtime Runtime `json:"runtime"`
	Labels  Labels  `json:"labels,omitempty"`
}

func (s *Supervise) setWord(word string) error {
	runtime, err := Choose(word, s.Runtime.Choices())
	s.Runtime = Runtime(runtime)
	return err
}
