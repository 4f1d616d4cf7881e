package models

import (
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// ActionKind says what an action does, and to what.
type ActionKind string

// The kinds of action.
const (
	NodeCreate    ActionKind = "NODE_CREATE"
	NodeDelete    ActionKind = "NODE_DELETE"
	NodeUpdate    ActionKind = "NODE_UPDATE"
	NodeJoin      ActionKind = "NODE_JOIN"
	NodeLeave     ActionKind = "NODE_LEAVE"
	NodeCheck     ActionKind = "NODE_CHECK"
	NodeRecover   ActionKind = "NODE_RECOVER"
	NodeOperation ActionKind = "NODE_OPERATION"

	ClusterCreate       ActionKind = "CLUSTER_CREATE"
	ClusterDelete       ActionKind = "CLUSTER_DELETE"
	ClusterUpdate       ActionKind = "CLUSTER_UPDATE"
	ClusterAddNodes     ActionKind = "CLUSTER_ADD_NODES"
	ClusterDelNodes     ActionKind = "CLUSTER_DEL_NODES"
	ClusterReplaceNodes ActionKind = "CLUSTER_REPLACE_NODES"
	ClusterResize       ActionKind = "CLUSTER_RESIZE"
	ClusterScaleIn      ActionKind = "CLUSTER_SCALE_IN"
	ClusterScaleOut     ActionKind = "CLUSTER_SCALE_OUT"
	ClusterCheck        ActionKind = "CLUSTER_CHECK"
	ClusterRecover      ActionKind = "CLUSTER_RECOVER"
	ClusterOperation    ActionKind = "CLUSTER_OPERATION"
)

// OnCluster reports whether the target is a cluster, and not a node.
func (k ActionKind) OnCluster() bool { return strings.HasPrefix(string(k), "CLUSTER_") }

// Title is the kind as a heading spells it, as in "Scale out".
func (k ActionKind) Title() string {
	switch k {
	case ClusterAddNodes:
		return "Add members"
	case ClusterDelNodes:
		return "Remove members"
	case ClusterReplaceNodes:
		return "Replace members"
	}
	_, verb, _ := strings.Cut(string(k), "_")
	if verb == "" {
		return string(k)
	}
	return verb[:1] + strings.ToLower(strings.ReplaceAll(verb[1:], "_", " "))
}

// ActionStatus is where an action stands.
type ActionStatus string

// The statuses. The last three are final, and a timeout is a failure.
const (
	// ActionQueued waits for the action that it cancelled to end.
	ActionQueued  ActionStatus = "INIT"
	ActionReady   ActionStatus = "READY"
	ActionRunning ActionStatus = "RUNNING"
	// ActionWaiting is a cluster's action that waits for those on its members.
	ActionWaiting   ActionStatus = "WAITING"
	ActionSucceeded ActionStatus = "SUCCEEDED"
	ActionFailed    ActionStatus = "FAILED"
	ActionCancelled ActionStatus = "CANCELLED"
)

// Choices lists the statuses.
func (ActionStatus) Choices() []string {
	return []string{"INIT", "READY", "RUNNING", "WAITING", "SUCCEEDED", "FAILED", "CANCELLED"}
}

// Final reports whether the action has ended.
func (s ActionStatus) Final() bool {
	return s == ActionSucceeded || s == ActionFailed || s == ActionCancelled
}

// Action is the record of long work on a node or a cluster. It outlives its target.
type Action struct {
	ID       uuid.UUID  `json:"id"`
	DomainID uuid.UUID  `json:"-"`
	Name     string     `json:"name"`
	Kind     ActionKind `json:"action"`
	TargetID uuid.UUID  `json:"target_id"`
	Target   string     `json:"target"`
	// ClusterID and Cluster name the target, or the cluster that it was in.
	ClusterID *uuid.UUID `json:"cluster_id"`
	Cluster   string     `json:"cluster"`
	// ParentID is the cluster's action of which this is a part.
	ParentID     *uuid.UUID   `json:"parent_id"`
	Status       ActionStatus `json:"status" enum:"INIT,READY,RUNNING,WAITING,SUCCEEDED,FAILED,CANCELLED"`
	StatusReason string       `json:"status_reason"`
	// Done of Total counts a node's steps, or the members that a cluster's action has finished with.
	Done  int `json:"done"`
	Total int `json:"total"`
	// Cancelling says that it has been asked to stop, and has not yet.
	Cancelling bool `json:"cancelling"`
	// Inputs are the request, without its secrets.
	Inputs  spec.Values   `json:"inputs" gorm:"serializer:json"`
	Outputs ActionOutputs `json:"outputs" gorm:"serializer:json"`
	Timeout spec.Duration `json:"timeout" gorm:"serializer:json"`
	// Actor asked for it. For a recovery by a health check that is "drover".
	Actor     string     `json:"actor"`
	CreatedAt time.Time  `json:"created_at"`
	StartedAt *time.Time `json:"started_at"`
	EndedAt   *time.Time `json:"ended_at"`
	UpdatedAt time.Time  `json:"updated_at"`
}

// ActionOutputs names the members that a cluster's action adds and removes, and what any action destroys.
type ActionOutputs struct {
	NodesAdded   []NodeRef `json:"nodes_added,omitempty"`
	NodesRemoved []NodeRef `json:"nodes_removed,omitempty"`
	// Destroys names the nodes whose machines it sets out to delete or wipe.
	Destroys []NodeRef `json:"destroys,omitempty"`
}

// ActionDetail is an action with those that are parts of it, oldest first.
type ActionDetail struct {
	Action
	Children []Action `json:"children" nullable:"false"`
}
