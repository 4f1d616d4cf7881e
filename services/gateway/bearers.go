package gateway

import (
	"errors"
	"maps"
	"slices"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/database"
	"drover/services/nodes"
)

// ErrCopy refuses a machine that was cloned from a node's.
var ErrCopy = errors.New("another machine has this node's credential, and was there first")

// seat is who has a node's latest session.
type seat struct {
	NodeID         uuid.UUID
	CredentialHash []byte
	Instance       uuid.UUID
	// Contested says that it took the session back from another, and is still connected.
	Contested bool
	Cloned    bool
}

// readSeats takes locked nodes. It is a statement of its own, since the one that took the locks may have seen older credentials.
func readSeats(tx *database.Tx, states map[uuid.UUID]*nodes.State) (map[uuid.UUID]*seat, error) {
	seats := make(map[uuid.UUID]*seat, len(states))
	return seats, database.Each(tx.Raw(`
		SELECT n.id, n.credential_hash, COALESCE(s.instance, n.id), s.contested AND s.server_id IS NOT NULL, EXISTS (SELECT FROM node_copies WHERE node_id = n.id)
		FROM nodes n JOIN node_states s ON s.node_id = n.id WHERE n.id = ANY (?::uuid[])`, database.Array(slices.Collect(maps.Keys(states)))), func(scan func(...any) error) error {
		s := &seat{}
		err := scan(&s.NodeID, &s.CredentialHash, &s.Instance, &s.Contested, &s.Cloned)
		seats[s.NodeID] = s
		return err
	})
}

// take gives the seat to an agent that has said hello, or returns why not.
//
// A newcomer always gets it, for it may be the same agent started again, behind a connection that has yet to
// time out. Only when two have each come back after being displaced are both known to run. The first back keeps the node.
func (s *seat) take(proof string, b protocol.Bearer) error {
	switch {
	case proof != string(s.CredentialHash):
		// It was replaced between the request and the hello.
		return ErrSessionEnded
	case b.Copy && s.Cloned, b.Displaced && s.Contested && b.Instance != s.Instance:
		s.Cloned = true
		return ErrCopy
	}
	s.Instance, s.Contested = b.Instance, b.Displaced
	return nil
}
