package protocol

import "github.com/google/uuid"

// Pauses is all that one side knows of a node's pauses. Each sends it on connecting and
// after a change, unless it knows of none, and a server does so ahead of any manifest.
//
// The receiver adds those that it lacks and ends those that are over. Leaving one
// out ends nothing, so neither a lost message nor a restored database lifts a pause.
type Pauses struct {
	// Items are in force or, from an agent, over and not yet named in the server's Over.
	Items []Pause `json:"items,omitempty"`
	// Over is from the server. An agent forgets those that it names.
	Over []uuid.UUID `json:"over,omitempty"`
}

// Pause has its times as lengths from the moment of sending, so that no clocks need agree.
type Pause struct {
	ID uuid.UUID `json:"id"`
	// Path is empty for the whole node.
	Path   string `json:"path,omitempty"`
	Reason string `json:"reason,omitempty"`
	By     string `json:"by"`
	AgeMS  int64  `json:"age_ms"`
	// LeftMS is zero or less for one that is over.
	LeftMS int64 `json:"left_ms"`
	// LiftedBy is who ended it early, if anyone did.
	LiftedBy string `json:"lifted_by,omitempty"`
}
