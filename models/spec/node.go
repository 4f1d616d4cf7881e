package spec

// NodeUpdate edits a node. What it leaves out stays as it is.
type NodeUpdate struct {
	Name *string `json:"name,omitempty"`
	// Metadata replaces the node's notes.
	Metadata   *Values  `json:"metadata,omitempty"`
	AddTags    []string `json:"add_tags,omitempty"`
	RemoveTags []string `json:"remove_tags,omitempty"`
}

// Domain describes a tenant to be made.
type Domain struct {
	Name string `json:"name"`
}
