package models

import (
	"fmt"
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// ClusterStatus is what is being done to a cluster or, at rest, how its ACTIVE members compare with its size.
type ClusterStatus string

// The statuses of a cluster.
const (
	ClusterError      ClusterStatus = "ERROR"
	ClusterWarning    ClusterStatus = "WARNING"
	ClusterCreating   ClusterStatus = "CREATING"
	ClusterUpdating   ClusterStatus = "UPDATING"
	ClusterResizing   ClusterStatus = "RESIZING"
	ClusterChecking   ClusterStatus = "CHECKING"
	ClusterRecovering ClusterStatus = "RECOVERING"
	ClusterOperating  ClusterStatus = "OPERATING"
	ClusterDeleting   ClusterStatus = "DELETING"
	ClusterActive     ClusterStatus = "ACTIVE"
)

// Choices lists the statuses, those most in need of a person first.
func (ClusterStatus) Choices() []string {
	return []string{"ERROR", "WARNING", "CREATING", "UPDATING", "RESIZING", "CHECKING", "RECOVERING", "OPERATING", "DELETING", "ACTIVE"}
}

// Cluster is a stored cluster, with how it stands.
type Cluster struct {
	ID           uuid.UUID     `json:"id"`
	DomainID     uuid.UUID     `json:"-"`
	Name         string        `json:"name"`
	Spec         spec.Cluster  `json:"spec" gorm:"serializer:json"`
	Status       ClusterStatus `json:"status"`
	StatusReason string        `json:"status_reason"`
	// ProfileID and Profile name the one that new members get. It differs from the spec's until a rolling update has succeeded.
	ProfileID   uuid.UUID `json:"profile_id"`
	Profile     string    `json:"profile"`
	ProfileType string    `json:"profile_type"`
	// DesiredCapacity, MinSize and MaxSize repeat the spec's. A MaxSize of -1 is no limit.
	DesiredCapacity int `json:"desired_capacity"`
	MinSize         int `json:"min_size"`
	MaxSize         int `json:"max_size"`
	// Members counts those that are not being deleted, and Active those of them that are ACTIVE.
	Members int `json:"members"`
	Active  int `json:"active"`
	// Held says why Drover is not recovering members that need it.
	Held string `json:"held"`
	// ActionID is that of the action under way on it.
	ActionID  *uuid.UUID `json:"action_id"`
	Version   int        `json:"version"`
	CreatedBy string     `json:"created_by"`
	CreatedAt time.Time  `json:"created_at"`
	// BuiltAt is when its first members were all made.
	BuiltAt   *time.Time `json:"built_at"`
	UpdatedAt time.Time  `json:"updated_at"`
}

// ClusterDetail is a cluster with its members, by index.
type ClusterDetail struct {
	Cluster
	Nodes []Member `json:"nodes" nullable:"false"`
}

// Member is a node with what its cluster's checks last found.
type Member struct {
	Node
	Health       Verdict `json:"health" enum:"unchecked,well,quiet,sick,gone,unknown"`
	HealthReason string  `json:"health_reason"`
	// Recoveries counts those that Drover has tried since it was last well for a while.
	Recoveries int `json:"recoveries"`
}

// Verdict is what a health check found.
type Verdict string

// The verdicts.
const (
	Unchecked Verdict = "unchecked"
	Well      Verdict = "well"
	// Quiet means that the driver finds it healthy, but its agent or its probe does not answer.
	Quiet Verdict = "quiet"
	// Sick and Gone are the driver's word.
	Sick Verdict = "sick"
	Gone Verdict = "gone"
	// Unknown means that the driver could not tell. Nothing is ever done about it.
	Unknown Verdict = "unknown"
)

// Failing reports whether the verdict calls for recovery.
func (v Verdict) Failing() bool { return v == Quiet || v == Sick || v == Gone }

// Resizing is what giving a cluster another size does.
type Resizing struct {
	Size int
	// Makes counts the new members, whose indexes start at FirstIndex.
	Makes, FirstIndex int
	// Leaves are the members that go.
	Leaves Reach
	// Plan stands for this outcome.
	Plan string
}

// Admits says why a node cannot become a member, if there is a reason in the node.
func (c Cluster) Admits(n Node) error {
	switch {
	case n.ClusterID != nil:
		return fmt.Errorf("%s is a member of cluster %s already", n.Name, n.Cluster)
	case n.ProfileType != c.ProfileType:
		return fmt.Errorf("%s is of type %s, and the members of %s are of type %s", n.Name, n.ProfileType, c.Name, c.ProfileType)
	case n.Status != NodeActive:
		return fmt.Errorf("%s is %s, and only an ACTIVE node can join", n.Name, n.Status)
	}
	return nil
}
