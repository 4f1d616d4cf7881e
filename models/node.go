package models

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

// NodeStatus is where a node is in its life cycle.
type NodeStatus string

// The statuses of a node. It rests in ACTIVE, where its machine exists and is in service, or in ERROR.
const (
	NodeError      NodeStatus = "ERROR"
	NodeInit       NodeStatus = "INIT"
	NodeCreating   NodeStatus = "CREATING"
	NodeUpdating   NodeStatus = "UPDATING"
	NodeRecovering NodeStatus = "RECOVERING"
	NodeOperating  NodeStatus = "OPERATING"
	NodeDeleting   NodeStatus = "DELETING"
	NodeActive     NodeStatus = "ACTIVE"
)

// Choices lists the statuses, those most in need of a person first.
func (NodeStatus) Choices() []string {
	return []string{"ERROR", "INIT", "CREATING", "UPDATING", "RECOVERING", "OPERATING", "DELETING", "ACTIVE"}
}

// Orphan is the index of a node that is in no cluster.
const Orphan = -1

// Node is one machine with its three readings: Status, Online and Compliance.
type Node struct {
	ID           uuid.UUID       `json:"id"`
	DomainID     uuid.UUID       `json:"-"`
	Name         string          `json:"name"`
	Status       NodeStatus      `json:"status"`
	StatusReason string          `json:"status_reason"`
	Online       bool            `json:"online"`
	Compliance   protocol.Status `json:"compliance" enum:"Compliant,NotCompliant,Failed,Unknown"`
	Tags         Strings         `json:"tags" nullable:"false"`
	ClusterID    *uuid.UUID      `json:"cluster_id"`
	Index        int             `json:"index"`
	Role         string          `json:"role"`
	Metadata     spec.Values     `json:"metadata" gorm:"serializer:json"`
	PhysicalID   string          `json:"physical_id"`
	Address      string          `json:"address"`
	OS           string          `json:"os"`
	// Cluster and Profile are names. Cluster is empty for an orphan.
	Cluster     string    `json:"cluster"`
	ProfileID   uuid.UUID `json:"profile_id"`
	Profile     string    `json:"profile"`
	ProfileType string    `json:"profile_type"`
	// Tainted makes it the first to go when its cluster shrinks.
	Tainted bool `json:"tainted"`
	// Enrolled says that its machine has an agent, connected or not.
	Enrolled bool `json:"enrolled"`
	// BuiltAt is when its first machine was made, adopted or joined.
	BuiltAt *time.Time `json:"built_at"`
	// Recovery is how it was last recovered.
	Recovery spec.Recovery `json:"recovery" enum:",reboot,rebuild,recreate"`
	// Observe says that its agent changes nothing.
	Observe bool `json:"observe"`
	// Paused says that it has a pause in force. Overdue and Restless say that one of its configurations is so.
	Paused   bool `json:"paused"`
	Overdue  bool `json:"overdue"`
	Restless bool `json:"restless"`
	// PresenceAt is when it last came online or went offline.
	PresenceAt *time.Time `json:"presence_at"`
	Version    int        `json:"version"`
	CreatedAt  time.Time  `json:"created_at"`
	UpdatedAt  time.Time  `json:"updated_at"`
}

// NodeDetail is a node with what lists leave out.
type NodeDetail struct {
	Node
	Facts      spec.Values `json:"facts"`
	TagSources []NodeTag   `json:"tag_sources" nullable:"false"`
	Pauses     []Pause     `json:"pauses" nullable:"false"`
	// RuleFaults lists the tag rules that cannot be evaluated for it.
	RuleFaults []RuleFault    `json:"rule_faults" nullable:"false"`
	Credential NodeCredential `json:"credential"`
}

// Ref names the node.
func (n Node) Ref() NodeRef { return NodeRef{ID: n.ID, Name: n.Name} }

// NodeRef names a node.
type NodeRef struct {
	ID   uuid.UUID `json:"id"`
	Name string    `json:"name"`
}

// ReachOf sums up nodes, among which some may repeat.
func ReachOf(nodes []NodeRef) Reach {
	sorted := append([]NodeRef{}, nodes...)
	slices.SortFunc(sorted, func(a, b NodeRef) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), slices.Compare(a.ID[:], b.ID[:]))
	})
	sorted = slices.Compact(sorted)
	return Reach{Total: len(sorted), Nodes: sorted[:min(len(sorted), MaxReach)]}
}

// Tally counts nodes by compliance.
type Tally struct {
	Compliant    int `json:"compliant"`
	NotCompliant int `json:"not_compliant"`
	Failed       int `json:"failed"`
	Unknown      int `json:"unknown"`
}

// Total is the number of nodes counted.
func (t Tally) Total() int { return t.Compliant + t.NotCompliant + t.Failed + t.Unknown }

// Fleet counts a domain's nodes. One that has no agent is neither Online nor Offline.
type Fleet struct {
	Tally
	Online   int `json:"online"`
	Offline  int `json:"offline"`
	Paused   int `json:"paused"`
	Overdue  int `json:"overdue"`
	Restless int `json:"restless"`
}

// Group counts the nodes that have a tag or, if Tag is empty, those that have none.
type Group struct {
	Tag string
	Fleet
}

// Cell is a node as the overview's map draws it.
type Cell struct {
	ID         uuid.UUID
	Name       string
	Online     bool
	Enrolled   bool
	Compliance protocol.Status
	Tags       Strings
}

// Freeze says whether Drover is holding back everything that would change a machine.
type Freeze struct {
	Frozen bool       `json:"frozen"`
	Since  *time.Time `json:"since"`
	By     string     `json:"by"`
	Reason string     `json:"reason"`
	// Restored says that the freeze is a restore's, and ends with its review.
	Restored bool `json:"restored"`
}
