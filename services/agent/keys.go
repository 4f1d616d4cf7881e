package agent

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"

	"drover/models/protocol"
)

// papers is the identity as it is on disk now, and what this run of the agent has seen of its rivals.
type papers struct {
	mu sync.Mutex
	id identity

	// Only the link uses these.
	instance  uuid.UUID
	displaced bool
}

func (a *agent) current() identity {
	a.papers.mu.Lock()
	defer a.papers.mu.Unlock()
	return a.papers.id
}

// amend changes the identity, unless that cannot be put on disk.
func (a *agent) amend(change func(*identity)) error {
	a.papers.mu.Lock()
	defer a.papers.mu.Unlock()
	id := a.papers.id
	change(&id)
	if err := id.save(a.dir); err != nil {
		return fmt.Errorf("storing the identity: %w", err)
	}
	a.papers.id = id
	return nil
}

// withCredential makes a request with the credential and, if that is refused, with a new one that the server may have stored.
// They go in this order because the server can change from the first to the second at any moment, and never back.
func withCredential[T any](a *agent, request func(id identity, credential string) (T, error)) (T, error) {
	id := a.current()
	result, err := request(id, id.Credential)
	if _, refused := errors.AsType[problem](err); !refused || id.Next == "" {
		return result, err
	}
	result, second := request(id, id.Next)
	switch {
	case second == nil:
		a.promote(protocol.Hash([]byte(id.Next)))
	case deleted(second):
		// The first refusal may have been a passing one.
		return result, err
	}
	return result, second
}

// promote forgets the old credential, if the new one has this hash.
func (a *agent) promote(hash string) {
	if next := a.current().Next; next == "" || protocol.Hash([]byte(next)) != hash {
		return
	}
	if err := a.amend(func(id *identity) { id.Credential, id.Next = cmp.Or(id.Next, id.Credential), "" }); err != nil {
		a.log.Warn("the old credential is kept beside the new one", "error", err)
		return
	}
	a.log.Info("the credential was rotated")
}

func (a *agent) bearer() *protocol.Bearer {
	id := a.current()
	return &protocol.Bearer{
		Instance: cmp.Or(id.Copy, a.papers.instance), Displaced: a.papers.displaced, Copy: id.Copy != uuid.Nil,
		Authorities: protocol.Fingerprints(id.Fingerprint),
	}
}

// admitted follows a Welcome. No earlier session can store a credential any more, so one that is still unused is dropped:
// it may be on a copy of this disk too.
func (a *agent) admitted(credential string) error {
	a.papers.displaced = false
	if id := a.current(); id.Next == "" && id.Copy == uuid.Nil {
		return nil
	}
	return a.amend(func(id *identity) { id.Credential, id.Next, id.Copy = credential, "", uuid.Nil })
}

// noteRival learns from how a session ended, and returns that as a person should read it.
func (a *agent) noteRival(ended error) error {
	closed, _ := errors.AsType[*websocket.CloseError](ended)
	switch {
	case closed == nil:
	case closed.Code == protocol.CloseSuperseded:
		a.papers.displaced = true
	case closed.Code == protocol.CloseCopy:
		ended = errors.New("another machine has this node's credential, and was there first; to make this one a node of its own, " +
			"stop the agent and run `drover agent rejoin --data " + a.dir + " --join-token TOKEN`")
		if a.current().Copy == uuid.Nil {
			return errors.Join(ended, a.amend(func(id *identity) { id.Copy = a.papers.instance }))
		}
	}
	return ended
}

func (s *session) renew(step protocol.Renewal) error {
	if !step.Asked {
		s.keepVoucher(step.Voucher)
		s.promote(step.Stored)
		return nil
	}
	// One that was sent before may have been stored, so it stays.
	if err := s.amend(func(id *identity) { id.Next = cmp.Or(id.Next, rand.Text()) }); err != nil {
		s.log.Error("cannot rotate the credential; it is tried again at the next connection", "error", err)
		return nil
	}
	return s.wire.send(protocol.Message{Renewal: &protocol.Renewal{Credential: s.current().Next}})
}

// pin replaces the fingerprints by which the server is known, and says so once they are on disk.
func (s *session) pin(fingerprints []string) error {
	if err := s.amend(func(id *identity) { id.Fingerprint = strings.Join(fingerprints, ".") }); err != nil {
		s.log.Error("cannot learn the server's authorities; it is tried again at the next connection", "error", err)
		return nil
	}
	s.log.Info("the server's authorities have changed", "fingerprints", fingerprints)
	return s.wire.send(protocol.Message{Authorities: fingerprints})
}
