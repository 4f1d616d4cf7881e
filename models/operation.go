package models

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models/spec"
)

// OperationState is how an operation stands.
type OperationState string

// The states. One that has been to all its nodes is complete, or failed if any of them did.
const (
	OperationRunning    OperationState = "running"
	OperationHalted     OperationState = "halted"
	OperationCancelling OperationState = "cancelling"
	OperationComplete   OperationState = "complete"
	OperationFailed     OperationState = "failed"
	OperationCancelled  OperationState = "cancelled"
)

// Choices lists the states.
func (OperationState) Choices() []string {
	return []string{"running", "halted", "cancelling", "complete", "failed", "cancelled"}
}

// MemberCancelled is a node that its operation's cancellation stopped, or kept from going.
const MemberCancelled MemberState = "cancelled"

// FleetOperation is a command, a reboot or an upgrade of agents, on nodes that were chosen when it began.
type FleetOperation struct {
	ID       uuid.UUID          `json:"id"`
	DomainID uuid.UUID          `json:"-"`
	Kind     spec.OperationKind `json:"kind"`
	// Name says in a few words what it does.
	Name string `json:"name"`
	// Spec is what was asked for, with its defaults. Of its targets it keeps a filter, and no names.
	Spec  spec.FleetOperation `json:"spec" gorm:"serializer:json"`
	State OperationState      `json:"state"`
	// Reason says what it is doing or waiting for, or why it halted.
	Reason string `json:"reason"`
	Author string `json:"author"`
	// Batch counts the batches begun.
	Batch     int `json:"batch"`
	Total     int `json:"total"`
	Waiting   int `json:"waiting"`
	Working   int `json:"working"`
	Succeeded int `json:"succeeded"`
	// Failed includes those that a person has since excused by resuming.
	Failed    int        `json:"failed"`
	Skipped   int        `json:"skipped"`
	Cancelled int        `json:"cancelled"`
	CreatedAt time.Time  `json:"created_at"`
	EndedAt   *time.Time `json:"ended_at"`
}

// AtRest reports whether nothing more will happen unless a person acts.
func (o FleetOperation) AtRest() bool {
	return o.EndedAt != nil || o.State == OperationHalted && o.Working == 0
}

// Progress lists the counts that are not zero.
func (o FleetOperation) Progress() string {
	var parts []string
	for _, count := range []struct {
		n    int
		word string
	}{{o.Succeeded, "succeeded"}, {o.Failed, "failed"}, {o.Skipped, "skipped"}, {o.Cancelled, "cancelled"}, {o.Working, "working"}, {o.Waiting, "waiting"}} {
		if count.n > 0 {
			parts = append(parts, fmt.Sprint(count.n, " ", count.word))
		}
	}
	return strings.Join(parts, ", ")
}

// OperationNode is one node of an operation.
type OperationNode struct {
	NodeID   uuid.UUID   `json:"node_id"`
	NodeName string      `json:"node"`
	State    MemberState `json:"state" enum:"pending,working,succeeded,failed,excused,skipped,cancelled"`
	// Batch is 0 for a node that went in none.
	Batch   int    `json:"batch"`
	Message string `json:"message"`
	// ExitStatus is null unless a command gave one.
	ExitStatus *int       `json:"exit_status"`
	StartedAt  *time.Time `json:"started_at"`
	EndedAt    *time.Time `json:"ended_at"`
}

// OperationResult is the nodes of an operation that stand alike and have printed the same.
type OperationResult struct {
	State      MemberState `json:"state" enum:"working,succeeded,failed,excused,skipped,cancelled"`
	Message    string      `json:"message"`
	ExitStatus *int        `json:"exit_status"`
	Output     string      `json:"output"`
	Nodes      Reach       `json:"nodes" gorm:"serializer:json"`
}

// OperationResults are the first of an operation's results: failures, then the largest.
type OperationResults struct {
	Items []OperationResult `json:"items" nullable:"false"`
	Total int               `json:"total"`
}

// OperationPlan is how an operation would go if the nodes stayed as they are and all succeeded.
type OperationPlan struct {
	Batches []PlannedBatch `json:"batches" nullable:"false"`
	// Later counts the nodes in batches beyond those that are listed.
	Later   int            `json:"later"`
	Skipped []SkippedNodes `json:"skipped" nullable:"false"`
	// Digest, given as that of the targets, makes a start refuse any other nodes.
	Digest string `json:"digest"`
}

// Going counts the nodes that are in a batch.
func (p OperationPlan) Going() int {
	n := p.Later
	for _, b := range p.Batches {
		n += len(b.Nodes)
	}
	return n
}

// PlannedBatch is the nodes that go together.
type PlannedBatch struct {
	Canary bool `json:"canary"`
	// Group is their value of what the roll-out goes by.
	Group string    `json:"group"`
	Nodes []NodeRef `json:"nodes" nullable:"false"`
}

// Title names the batch with a number.
func (b PlannedBatch) Title(number int) string {
	title := fmt.Sprint("Batch ", number)
	if b.Canary {
		title += " (canary)"
	}
	return strings.TrimSuffix(title+" in "+b.Group, " in ")
}

// SkippedNodes cannot take part, for one reason.
type SkippedNodes struct {
	Reason string    `json:"reason"`
	Nodes  []NodeRef `json:"nodes" nullable:"false"`
}

// PlannedOperation is an operation that has just begun or, in a dry run, would.
type PlannedOperation struct {
	FleetOperation
	Plan OperationPlan `json:"plan"`
}
