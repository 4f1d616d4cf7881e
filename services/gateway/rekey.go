package gateway

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
)

// offerKeys tells an agent what a rotation wants of it, once.
func (s *Session) offerKeys(node standing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if node.Authorities != "" && node.Authorities != s.toldAuthorities {
		s.toldAuthorities = node.Authorities
		s.link.Tell(protocol.Message{Authorities: protocol.Fingerprints(node.Authorities)})
	}
	if node.Renew && !s.askedRenewal {
		s.link.Tell(protocol.Message{Renewal: &protocol.Renewal{Asked: true}})
	}
	s.askedRenewal = node.Renew
}

// SetAuthorities stores which fingerprints the agent now has on its disk.
func (s *Session) SetAuthorities(ctx context.Context, pinned []string) error {
	return s.rekey(ctx, func(tx *database.Tx, node *nodes.State) error {
		events.Wake(tx, node.DomainID)
		return tx.Exec("UPDATE node_states SET authorities = ?::text[] WHERE node_id = ?", database.Array(cleanAuthorities(pinned)), node.NodeID).Error
	})
}

// cleanAuthorities makes whatever an agent sent storable and bounded. It never returns nil.
func cleanAuthorities(pinned []string) []string {
	clean := []string{}
	for _, fingerprint := range pinned[:min(len(pinned), protocol.MaxAuthorities)] {
		clean = append(clean, models.Text(strings.TrimSpace(fingerprint), 64))
	}
	return clean
}

// Renew takes the credential that the agent was asked for, and reports whether that now counts.
func (s *Session) Renew(ctx context.Context, credential string) (stored bool, err error) {
	err = s.rekey(ctx, func(tx *database.Tx, node *nodes.State) (err error) {
		stored, err = nodes.Renew(tx, node, credential)
		return err
	})
	if err == nil && stored {
		s.mu.Lock()
		s.askedRenewal = false
		s.mu.Unlock()
		// The look that rekey asked for may have come while the request still stood.
		s.lookAgain()
	}
	return stored, err
}

type rekeying struct {
	session *Session
	write   func(*database.Tx, *nodes.State) error
}

// rekey is Write for what a whole fleet does at once.
func (s *Session) rekey(ctx context.Context, write func(*database.Tx, *nodes.State) error) error {
	_, err := s.gateway.rekeyings.Do(ctx, rekeying{s, write})
	s.lookAgain()
	return err
}

// lookAgain allows for a rotation that has moved on while the agent was answering.
func (s *Session) lookAgain() {
	s.gateway.markStale([]uuid.UUID{s.Actor.ID}, false)
	database.Nudge(s.gateway.wake)
}

func rekey(tx *database.Tx, calls []*database.Call[rekeying, struct{}]) error {
	states, calls, err := nodes.LockCalls(tx, calls, func(r rekeying) uuid.UUID { return r.session.Actor.ID })
	for i := 0; i < len(calls) && err == nil; i++ {
		if state := states[calls[i].In.session.Actor.ID]; calls[i].In.session.Holds(state) {
			err = calls[i].In.write(tx, state)
		} else {
			calls[i].Err = ErrSessionEnded
		}
	}
	return err
}
