package models

import (
	"time"

	"github.com/google/uuid"
)

// PauseOrigin says where a pause was made.
type PauseOrigin string

// The origins. What a pause from a node says of its author is the node's own word.
const (
	FromNode   PauseOrigin = "node"
	FromServer PauseOrigin = "server"
)

// Pause keeps a node from changing a path, or anything, until a time.
type Pause struct {
	ID       uuid.UUID `json:"id"`
	NodeID   uuid.UUID `json:"node_id"`
	NodeName string    `json:"node"`
	// Path is empty for the whole node.
	Path   string      `json:"path"`
	Reason string      `json:"reason"`
	Author string      `json:"author"`
	Origin PauseOrigin `json:"origin" enum:"node,server"`
	// Delivered says that the node's agent is known to have it.
	Delivered bool      `json:"delivered"`
	CreatedAt time.Time `json:"created_at"`
	EndsAt    time.Time `json:"ends_at"`
}
