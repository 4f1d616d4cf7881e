package models

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
)

// Inventory sums up what a node has sent of one kind.
type Inventory struct {
	NodeID   uuid.UUID              `json:"node_id"`
	NodeName string                 `json:"node"`
	Kind     protocol.InventoryKind `json:"kind"`
	Items    int                    `json:"items"`
	// Note says why the items are not all that there is.
	Note      string    `json:"note"`
	ChangedAt time.Time `json:"changed_at"`
}

// InventoryItem is one thing on one node.
type InventoryItem struct {
	// ID is the same on every node that has the same thing.
	ID       uuid.UUID              `json:"id"`
	NodeID   uuid.UUID              `json:"node_id"`
	NodeName string                 `json:"node"`
	Kind     protocol.InventoryKind `json:"kind"`
	Name     string                 `json:"name"`
	// Version and Manager are empty for all but applications.
	Version string            `json:"version"`
	Manager string            `json:"manager"`
	Details map[string]string `json:"details" gorm:"serializer:json"`
}

// Summary puts the details in one line. A package's own summary says most.
func (i InventoryItem) Summary() string {
	if i.Kind == protocol.Applications {
		return strings.Trim(i.Details["architecture"]+" · "+i.Details["summary"], " ·")
	}
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(i.Details)) {
		parts = append(parts, strings.ReplaceAll(key, "_", " ")+" "+i.Details[key])
	}
	return strings.Join(parts, " · ")
}
