package models

import (
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

// Run is one question put to many nodes, with the answers so far: a preview, or a "run now".
type Run struct {
	ID   uuid.UUID            `json:"id"`
	Kind protocol.RequestKind `json:"kind" enum:"preview,run"`
	// Subject names the configurations.
	Subject string `json:"subject"`
	Author  string `json:"author"`
	// Targets is how many answers there could be, and Asked how many were sought: only from online nodes, and within a limit.
	Targets  int `json:"targets"`
	Asked    int `json:"asked"`
	Answered int `json:"answered"`
	// Done says that no more will come.
	Done bool `json:"done"`
	// Groups come largest first.
	Groups []RunGroup `json:"groups" gorm:"-" nullable:"false"`
	// Silent are the nodes that have not answered.
	Silent    Reach     `json:"silent" gorm:"-"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// RunGroup is the nodes that gave the same answer.
type RunGroup struct {
	Configuration string          `json:"configuration"`
	Status        protocol.Status `json:"status" enum:"Compliant,NotCompliant,Failed"`
	Message       string          `json:"message"`
	// Resources leaves out those that are unchanged.
	Resources []protocol.ResourceResult `json:"resources" nullable:"false"`
	Nodes     Reach                     `json:"nodes"`
}

// Resolution is a configuration as one node gets it.
type Resolution struct {
	Node          NodeRef `json:"node"`
	Configuration string  `json:"configuration"`
	// Revision is the one that the node has or, if it has none, the latest.
	Revision int `json:"revision"`
	// Reason says why the node is a target, and is empty if it is not one.
	Reason     string   `json:"reason"`
	Template   string   `json:"template"`
	Parameters []Origin `json:"parameters" nullable:"false"`
	// States have each secret masked. If they cannot be resolved for the node, Fault says why.
	States []spec.State `json:"states" nullable:"false"`
	Fault  string       `json:"fault"`
}

// Origin is a parameter's value for one node, and where it came from.
type Origin struct {
	Name string `json:"name"`
	Setting
	// Hides are the settings that this one wins over, strongest first.
	Hides []Setting `json:"hides" nullable:"false"`
}

// Setting is a value with its source, such as "the template's default" or "overrides[1], for the tag eu".
type Setting struct {
	Value  spec.Value `json:"value"`
	Source string     `json:"source"`
}
