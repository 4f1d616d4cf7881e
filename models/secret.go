package models

import (
	"time"

	"github.com/google/uuid"
)

// KindSecret is the kind of a secret's Change. No fleet file holds one.
const KindSecret = "Secret"

// Secret is all that Drover shows of a secret.
type Secret struct {
	ID          uuid.UUID `json:"id"`
	Name        string    `json:"name"`
	Description string    `json:"description"`
	// Version rises with each new value.
	Version int `json:"version"`
	// UsedBy names the configurations that give it to nodes.
	UsedBy Strings `json:"used_by" nullable:"false"`
	// Plugins names the plugins that use it.
	Plugins   Strings   `json:"plugins" nullable:"false"`
	UpdatedBy string    `json:"updated_by"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}
