package models

import (
	"slices"
	"time"

	"github.com/google/uuid"
)

// Level says how much an event matters.
type Level string

// The levels.
const (
	Info    Level = "info"
	Warning Level = "warning"
	Error   Level = "error"
)

// OutputEvent is the kind of event that holds what a resource's programs printed.
const OutputEvent = "resource.output"

// HoldsOutput reports whether its Diff is what a program printed, and no diff.
func (e Event) HoldsOutput() bool {
	return slices.Contains([]string{OutputEvent, InstallOutputEvent, "plugin.failed", "plugin.restarted", "plugin.upgrade_halted", "operation.started"}, e.Kind)
}

// Event is a line on the timeline.
type Event struct {
	ID       int64     `json:"id"`
	Time     time.Time `json:"time"`
	DomainID uuid.UUID `json:"-"`
	Level    Level     `json:"level" enum:"info,warning,error"`
	// Kind is a noun and what happened to it, as in "template.updated".
	Kind      string    `json:"kind"`
	Actor     string    `json:"actor"`
	ActorKind ActorKind `json:"actor_kind"`
	// Via, Address and Credential say how the actor came in, from where, and with which API token. The events that have a Via are the audit trail.
	Via        Via    `json:"via"`
	Address    string `json:"address"`
	Credential string `json:"credential"`
	// SubjectID is the object that Kind's noun names, unless that is the node. For an action it is the cluster, if there is one.
	SubjectID   *uuid.UUID `json:"subject_id"`
	SubjectName string     `json:"subject"`
	// NodeID puts the event on a node's timeline. Message does not repeat its name.
	NodeID   *uuid.UUID `json:"node_id"`
	NodeName string     `json:"node"`
	Message  string     `json:"message"`
	// Diff holds the before and after of an edit or a repair, as a unified diff; or a program's output.
	Diff string `json:"diff"`
}

// On returns the event placed on a node's timeline.
func (e Event) On(node NodeRef) Event {
	e.NodeID, e.NodeName = &node.ID, node.Name
	return e
}

// About returns the event with its subject.
func (e Event) About(id uuid.UUID, name string) Event {
	e.SubjectID, e.SubjectName = &id, name
	return e
}

// By returns the event with its actor, in the actor's domain.
func (e Event) By(actor Actor) Event {
	e.DomainID, e.Actor, e.ActorKind = actor.DomainID, actor.Name, actor.Kind
	e.Via, e.Address, e.Credential = actor.Origin.Via, actor.Origin.Address, actor.Credential
	return e
}
