package gateway

import (
	"context"
	"slices"

	"drover/models/protocol"
	"drover/services/database"
	"drover/services/nodes"
)

// offerPauses sends a node's pauses if one has begun or ended. Only the sender of manifests calls it.
func (s *Session) offerPauses(pauses protocol.Pauses) {
	sameID := func(a, b protocol.Pause) bool { return a.ID == b.ID }
	if !slices.EqualFunc(pauses.Items, s.pauses.Items, sameID) || !slices.Equal(pauses.Over, s.pauses.Over) {
		s.pauses = pauses
		s.link.Pause(pauses)
	}
}

// SetPauses takes in the pauses that the agent knows of.
func (s *Session) SetPauses(ctx context.Context, pauses protocol.Pauses) error {
	return s.Write(ctx, func(tx *database.Tx, node *nodes.State) error { return nodes.HearPauses(tx, node, pauses) })
}
