package models

import (
	"time"

	"github.com/google/uuid"
)

// RolloutState says whether a revision is still going out.
type RolloutState string

// The states of a roll-out.
const (
	RolloutRunning  RolloutState = "running"
	RolloutHalted   RolloutState = "halted"
	RolloutComplete RolloutState = "complete"
)

// Rollout is the progress of a configuration's latest change.
type Rollout struct {
	State RolloutState `json:"state" enum:"running,halted,complete"`
	// Revision is the one going out, and From the stable one before it, or 0.
	Revision int `json:"revision"`
	From     int `json:"from"`
	// RolledBack says that a person took Revision back.
	RolledBack bool `json:"rolled_back"`
	// Reason says what it is doing or waiting for, or why it halted.
	Reason string `json:"reason"`
	// StartAt is set while it waits for the configuration's start time.
	StartAt *time.Time `json:"start_at"`
	// Batch counts the batches begun.
	Batch int `json:"batch"`
	// Waiting counts the targets that have yet to go or, if it went to all at once, the online ones that have yet to report.
	Waiting   int `json:"waiting"`
	Working   int `json:"working"`
	Succeeded int `json:"succeeded"`
	// Failed includes those that a person has since excused by resuming.
	Failed    int       `json:"failed"`
	Skipped   int       `json:"skipped"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

// MemberState is how one member of a roll-out stands.
type MemberState string

// The states. A skipped member could not try the change, and proves nothing either way.
const (
	MemberPending   MemberState = "pending"
	MemberWorking   MemberState = "working"
	MemberSucceeded MemberState = "succeeded"
	MemberFailed    MemberState = "failed"
	MemberExcused   MemberState = "excused"
	MemberSkipped   MemberState = "skipped"
)

// RolloutNode is one target in a roll-out.
type RolloutNode struct {
	NodeID   uuid.UUID   `json:"node_id"`
	NodeName string      `json:"node"`
	Online   bool        `json:"online"`
	State    MemberState `json:"state" enum:"pending,working,succeeded,failed,excused,skipped"`
	// Batch is 0 for a node that went in none.
	Batch int `json:"batch"`
	// Revision is the one that it is given now, or 0.
	Revision int    `json:"revision"`
	Message  string `json:"message"`
	// ReportID is its last stored report.
	ReportID *uuid.UUID `json:"report_id"`
}

// BatchCount is how many nodes of one batch are in one state. Batch is 0 for those that went in none.
type BatchCount struct {
	Batch int
	State MemberState
	Nodes int
}

// Rollback is what rolling back did or, in a dry run, would do.
type Rollback struct {
	From int `json:"from"`
	// To is 0 if there is no earlier revision, and the nodes then just stop enforcing.
	To   int    `json:"to"`
	Diff string `json:"diff"`
	// Reaches are the nodes that go back. Those that are Offline do so when they return.
	Reaches Reach `json:"reaches"`
	Offline Reach `json:"offline"`
	// NotUndone is what the later revision may have done that the earlier one does not put right, on the first MaxReach of them.
	NotUndone []Leftover `json:"not_undone" nullable:"false"`
}

// Leftover is a resource that a rollback leaves as it is.
type Leftover struct {
	Type     string `json:"type"`
	Resource string `json:"resource"`
	Reason   string `json:"reason"`
	Nodes    Reach  `json:"nodes"`
}
