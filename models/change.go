package models

import "github.com/google/uuid"

// Effect is what a save did.
type Effect string

// The effects.
const (
	Created   Effect = "created"
	Updated   Effect = "updated"
	Unchanged Effect = "unchanged"
	// Deleted is what pruning does.
	Deleted Effect = "deleted"
)

// Change is what a save did or, in a dry run, would do.
type Change struct {
	// Kind is spelt as in a fleet file.
	Kind   string    `json:"kind"`
	ID     uuid.UUID `json:"id"`
	Name   string    `json:"name"`
	Action Effect    `json:"action" enum:"created,updated,unchanged,deleted"`
	// Version is the definition's version or revision afterwards.
	Version int    `json:"version"`
	Diff    string `json:"diff"`
	// Reaches are the nodes that get the change, and Leaves those that it stops managing.
	Reaches  Reach    `json:"reaches"`
	Leaves   Reach    `json:"leaves"`
	Warnings []string `json:"warnings" nullable:"false"`
	// ActionID is that of the action that saving a cluster starts, and Destroys names the nodes whose machines that deletes or wipes.
	ActionID *uuid.UUID `json:"action_id,omitempty"`
	Destroys []NodeRef  `json:"destroys,omitempty"`
	// Plan is a digest of Destroys, in the dry run of a cluster's save.
	Plan string `json:"plan,omitempty"`
}

// Destroyed returns the nodes whose machines some changes delete or wipe.
func Destroyed(changes []Change) (all []NodeRef) {
	for _, c := range changes {
		all = append(all, c.Destroys...)
	}
	return all
}

// NewChange returns the change of a save that has done nothing yet.
func NewChange(kind, name string) Change {
	return Change{Kind: kind, Name: name, Action: Unchanged, Reaches: ReachOf(nil), Leaves: ReachOf(nil), Warnings: []string{}}
}

// Event returns the line that records the change. Noun is the kind as a sentence spells it.
func (c Change) Event(noun, detail string) Event {
	verb := map[Effect]string{Created: "Created", Updated: "Updated"}[c.Action]
	return Event{Kind: noun + "." + string(c.Action), Message: verb + " " + noun + " " + c.Name + detail, Diff: c.Diff}.About(c.ID, c.Name)
}

// MaxReach is how many nodes a Reach names.
const MaxReach = 100

// Reach is a set of nodes: how many, and the first MaxReach of them by name.
type Reach struct {
	Total int       `json:"total"`
	Nodes []NodeRef `json:"nodes" nullable:"false"`
}
