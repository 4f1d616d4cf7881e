package spec

// NewNode asks for a node, and a machine made from a profile.
type NewNode struct {
	Name     string   `json:"name"`
	Profile  string   `json:"profile"`
	Cluster  string   `json:"cluster,omitempty"`
	Role     string   `json:"role,omitempty"`
	Metadata Values   `json:"metadata,omitempty"`
	Tags     []string `json:"tags,omitempty"`
}

// NodeUpdate edits a node. What it leaves out stays as it is.
type NodeUpdate struct {
	Name *string `json:"name,omitempty"`
	Role *string `json:"role,omitempty"`
	// Metadata replaces the node's notes.
	Metadata *Values `json:"metadata,omitempty"`
	// Tainted makes it the first to go when its cluster shrinks.
	Tainted    *bool    `json:"tainted,omitempty"`
	AddTags    []string `json:"add_tags,omitempty"`
	RemoveTags []string `json:"remove_tags,omitempty"`
}

// NodeRevision edits a node, and moves it to another profile of its type.
type NodeRevision struct {
	NodeUpdate
	Profile string `json:"profile,omitempty"`
}

// Recover mends a node, or those members of a cluster that are not ACTIVE.
type Recover struct {
	// Operation is recreate if it is left out.
	Operation Recovery `json:"operation,omitempty"`
	// Soft asks the system to shut down for a reboot, in place of cutting its power.
	Soft bool `json:"soft,omitempty"`
	// Check asks the driver first, and spares what is healthy.
	Check bool `json:"check,omitempty"`
	// Force makes a new machine even if the old one cannot be deleted within DeleteTimeout.
	Force         bool     `json:"force,omitempty"`
	DeleteTimeout Duration `json:"delete_timeout,omitzero"`
}

// Operation is one of those that a profile type lists, such as stop.
type Operation struct {
	Name       string `json:"name"`
	Parameters Values `json:"parameters,omitempty"`
}

// ClusterOperation is an operation on the members that fit every filter given.
type ClusterOperation struct {
	Operation
	Filters MemberFilters `json:"filters,omitzero"`
}

// MemberFilters selects members.
type MemberFilters struct {
	Name    string `json:"name,omitempty"`
	Role    string `json:"role,omitempty"`
	Status  string `json:"status,omitempty"`
	Profile string `json:"profile,omitempty"`
}

// Deletion says how a node or a cluster is deleted.
type Deletion struct {
	// Force cancels what is being done to it first.
	Force bool `json:"force,omitempty"`
	// Release leaves the machines as they are.
	Release bool `json:"release,omitempty"`
}

// Adoption makes a node, and its profile, of a machine that exists.
type Adoption struct {
	// Identity is the machine's id or name, as its engine or cloud knows it.
	Identity   string `json:"identity"`
	Type       string `json:"type"`
	Connection string `json:"connection,omitempty"`
	// Name is made up if it is left out.
	Name     string `json:"name,omitempty"`
	Role     string `json:"role,omitempty"`
	Metadata Values `json:"metadata,omitempty"`
	// Overrides replace properties that were read from the machine.
	Overrides Values `json:"overrides,omitempty"`
	// Snapshot makes an image of the machine as it is now, for the profile to use.
	Snapshot bool `json:"snapshot,omitempty"`
}

// Domain describes a tenant to be made.
type Domain struct {
	Name string `json:"name"`
}
