package spec

import (
	"cmp"
	"time"
)

// NoLimit is the MaxSize of a cluster that has none.
const NoLimit = -1

// NameFormatKey is the one key of a cluster's config that has an effect.
const NameFormatKey = "node.name.format"

// Cluster is a group of nodes of one profile type, kept at a size.
type Cluster struct {
	Description string `json:"description,omitempty"`
	Profile     string `json:"profile"`
	// DesiredCapacity is its size. Left out, a new cluster starts at MinSize and one that exists keeps its size.
	DesiredCapacity *int `json:"desired_capacity,omitempty"`
	MinSize         int  `json:"min_size,omitempty"`
	// MaxSize is no limit if it is left out or -1. Zero means zero.
	MaxSize *int `json:"max_size,omitempty"`
	// Timeout bounds each action on it or on a member.
	Timeout Duration `json:"timeout,omitzero"`
	// Tags are given to each member that it makes.
	Tags []string `json:"tags,omitempty"`
	// Health lets Drover recover members that are sick. Without it, only machines that are gone are made again.
	Health *Health `json:"health,omitempty"`
	// Rollout says how a new profile reaches the members.
	Rollout  Rollout `json:"rollout,omitzero"`
	Metadata Values  `json:"metadata,omitempty"`
	// Config takes node.name.format, and keeps any other key as it is.
	Config Values `json:"config,omitempty"`
}

// Size returns the desired capacity of a stored cluster.
func (c Cluster) Size() int { return *cmp.Or(c.DesiredCapacity, &c.MinSize) }

// Max returns the largest size, or NoLimit.
func (c Cluster) Max() int { return *cmp.Or(c.MaxSize, new(NoLimit)) }

// Health says how a cluster's members are checked and recovered. The driver is always asked.
type Health struct {
	// Paused stops all checks and recovery.
	Paused   bool     `json:"paused,omitempty"`
	Interval Duration `json:"interval,omitzero"`
	// Failures is how many checks in a row a member must fail.
	Failures int `json:"failures,omitempty"`
	// Silence, if set, fails a member whose agent has been away for that long.
	Silence Duration   `json:"silence,omitzero"`
	HTTP    *HTTPProbe `json:"http,omitempty"`
	// Grace is how long a new machine has to pass Silence and HTTP for the first time.
	Grace Duration `json:"grace,omitzero"`
	// Recover lists what to try, in order; the last is repeated. Rebuild and recreate destroy data.
	Recover []Recovery `json:"recover,omitempty"`
	// Attempts is how many recoveries in a row one member gets before all recovery stops.
	Attempts *int `json:"attempts,omitempty"`
	// Backoff is the wait before a member's second recovery. It doubles each time.
	Backoff Duration `json:"backoff,omitzero"`
	// MaxRecovering is how many members may be recovering at once, whoever started that.
	MaxRecovering *Share `json:"max_recovering,omitempty"`
	// MaxSick is how many members may be failing before recovery holds back.
	MaxSick *Share `json:"max_sick,omitempty"`
}

// WithDefaults returns the block with its timing and caps set.
func (h Health) WithDefaults() Health {
	h.Interval, h.Grace, h.Backoff = cmp.Or(h.Interval, Duration(15*time.Second)), cmp.Or(h.Grace, Duration(5*time.Minute)), cmp.Or(h.Backoff, Duration(30*time.Second))
	h.Failures, h.Attempts, h.MaxRecovering = cmp.Or(h.Failures, 2), cmp.Or(h.Attempts, new(3)), cmp.Or(h.MaxRecovering, &Share{N: 25, Percent: true})
	return h
}

// HTTPProbe asks a member for a page.
type HTTPProbe struct {
	// URL may hold {address}, {name} and {index}.
	URL string `json:"url"`
	// Expect is a regular expression to find in the body. Without it, any status below 400 passes.
	Expect  string   `json:"expect,omitempty"`
	Timeout Duration `json:"timeout,omitzero"`
	// Insecure accepts any certificate.
	Insecure bool `json:"insecure,omitempty"`
}

// Recovery is a way to mend a node.
type Recovery string

// The recoveries, from the mildest. Only the first keeps what is on the machine.
const (
	Reboot   Recovery = "reboot"
	Rebuild  Recovery = "rebuild"
	Recreate Recovery = "recreate"
)

// Choices lists the recoveries.
func (Recovery) Choices() []string { return []string{"reboot", "rebuild", "recreate"} }

// ClusterUpdate edits a cluster. What it leaves out stays as it is.
type ClusterUpdate struct {
	Name *string `json:"name,omitempty"`
	// Profile starts a rolling update of the members that have another.
	Profile string `json:"profile,omitempty"`
	// ProfileOnly uses Profile for new members, and leaves the present ones alone.
	ProfileOnly bool     `json:"profile_only,omitempty"`
	Timeout     Duration `json:"timeout,omitzero"`
	Metadata    *Values  `json:"metadata,omitempty"`
	Config      *Values  `json:"config,omitempty"`
}

// Adjustment says how to read the number of a Resize.
type Adjustment string

// The adjustments.
const (
	ExactCapacity      Adjustment = "EXACT_CAPACITY"
	ChangeInCapacity   Adjustment = "CHANGE_IN_CAPACITY"
	ChangeInPercentage Adjustment = "CHANGE_IN_PERCENTAGE"
)

// Choices lists the adjustments.
func (Adjustment) Choices() []string {
	return []string{"EXACT_CAPACITY", "CHANGE_IN_CAPACITY", "CHANGE_IN_PERCENTAGE"}
}

// Resize changes a cluster's size, its limits or both.
type Resize struct {
	// AdjustmentType is EXACT_CAPACITY if it is left out.
	AdjustmentType Adjustment `json:"adjustment_type,omitempty"`
	Number         *float64   `json:"number,omitempty"`
	MinSize        *int       `json:"min_size,omitempty"`
	MaxSize        *int       `json:"max_size,omitempty"`
	// MinStep is the least change that a percentage makes.
	MinStep int `json:"min_step,omitempty"`
	// Strict, which is the default, refuses a size beyond the limits. Otherwise the nearest is taken.
	Strict *bool `json:"strict,omitempty"`
}

// Scale adds or deletes some members.
type Scale struct {
	// Count is 1 if it is left out.
	Count *int `json:"count,omitempty"`
}

// Members names nodes to add to a cluster, or to take out of it.
type Members struct {
	Nodes []string `json:"nodes"`
	// Destroy deletes those that are taken out, with their machines.
	Destroy bool `json:"destroy,omitempty"`
}

// Replacement swaps members for other nodes.
type Replacement struct {
	// Nodes gives, for each member that leaves, the node that takes its place.
	Nodes map[string]string `json:"nodes"`
}
