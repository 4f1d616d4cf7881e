package spec

// Tag is a rule that gives nodes a tag. It has a Rule, a Value or both, each in CEL.
type Tag struct {
	Description string `json:"description,omitempty"`
	// Rule says which nodes get the tag.
	Rule string `json:"rule,omitempty"`
	// Value makes the tag "name:value", once for each value that it gives.
	Value string `json:"value,omitempty"`
}

// Model lists the steps that set a node up once.
type Model struct {
	Description string `json:"description,omitempty"`
	Steps       []Step `json:"steps"`
}

// Step is one step of a model. Exactly one of the fields before Timeout is set.
type Step struct {
	// Approve waits for a person. It is true, or what that person should check.
	Approve Value `json:"approve,omitzero"`
	// Apply names a configuration, of which the node becomes one more target.
	Apply string `json:"apply,omitempty"`
	// Join names a cluster, of which the node becomes a member unless it is in one.
	Join string `json:"join,omitempty"`
	// Supervise makes the node's agent a supervisor, and registers it.
	Supervise *Supervise `json:"supervise,omitempty"`
	Install   *Install   `json:"install,omitempty"`
	// Boot says what the machine boots from then on, in a model that installs nothing.
	Boot   BootMode `json:"boot,omitempty"`
	Reboot bool     `json:"reboot,omitempty"`

	// Timeout is for each attempt. It and Attempts have a default for each kind of step.
	Timeout  Duration `json:"timeout,omitzero"`
	Attempts int      `json:"attempts,omitempty"`
}

// loosen lets a step that needs no value be written "approve", "approve:" or "approve: {}".
func (*Step) loosen(n *node) *node {
	whole := *n
	if n.kind == String {
		whole.kind, whole.entries = Object, []entry{{position: n.position, key: n.text, value: &node{position: n.position}}}
	}
	given := whole.entries
	whole.entries = nil
	for _, e := range given {
		if empty := e.value.kind == Null || e.value.kind == Object && len(e.value.entries) == 0; empty && (fold(e.key) == "approve" || fold(e.key) == "reboot") {
			e.value = &node{position: e.position, kind: Boolean, text: "true"}
		}
		whole.entries = append(whole.entries, e)
	}
	return &whole
}

// Policy is a row of the policy table: nodes with these tags get that model.
type Policy struct {
	Description string `json:"description,omitempty"`
	// Order is its place: lower goes first, and ties go by name. Without it, a
	// new policy goes last and one that exists stays where it is.
	Order *int     `json:"order,omitempty"`
	Tags  []string `json:"tags,omitempty"`
	Match Match    `json:"match,omitempty"`
	// Maximum is how many nodes it may have bound at once. Zero is no limit.
	Maximum int    `json:"maximum,omitempty"`
	Model   string `json:"model"`
	// Enabled is true unless it says otherwise.
	Enabled *bool `json:"enabled,omitempty"`
	// Default puts it after all the others, and lets it do without tags.
	Default bool `json:"default,omitempty"`
}

// Match says how many of a policy's tags a node needs.
type Match string

// The ways to match.
const (
	MatchAll Match = "all"
	MatchAny Match = "any"
)

// Choices lists the ways to match.
func (Match) Choices() []string { return []string{"all", "any"} }

// Removal selects active models to remove: those named, or all.
type Removal struct {
	// ActiveModels are ids, short ids or the names of their nodes.
	ActiveModels []string `json:"active_models,omitempty"`
	All          bool     `json:"all,omitempty"`
	// Policy narrows All to the active models of one policy.
	Policy string `json:"policy,omitempty"`
	// Plan is that of a dry run. With it, the removal is refused if its outcome would differ.
	Plan string `json:"plan,omitempty"`
}

// Decision answers an approve step.
type Decision struct {
	// Step is the number of the step that was looked at. With it, a second click cannot answer a later one.
	Step    int    `json:"step,omitempty"`
	Comment string `json:"comment,omitempty"`
}
