package agent

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/pause"
	"drover/services/agent/supervisor"
	"drover/services/agent/upgrade"
)

// answerLimit is how long a server that still pings may take to welcome or to acknowledge.
const answerLimit = 2 * protocol.SilenceLimit

// session is the agent's side of one connection.
type session struct {
	*agent
	wire     *wire
	welcomed bool
	// credential is the one that opened it.
	credential string
	// told is the facts as the server has them.
	told        spec.Values
	toldPauses  pause.List
	toldPlugins *protocol.Supervisor
	upload      upload
	// unanswered is set while a Hello or a batch waits for its answer.
	unanswered <-chan time.Time
	// hushed is set while it is too soon to send more output.
	hushed <-chan time.Time
	// beat is set while this binary is on trial, and must keep showing that it is connected.
	beat <-chan time.Time
	// pending is the latest manifest, while missing lists content that it lacks.
	pending protocol.Manifest
	missing []string
	// deferred are requests that wait for it, since they may be about what it brings.
	deferred []protocol.Request
	// committed is the checkpoint last put into effect by this session.
	committed string
}

// serve speaks the protocol until inbox closes or something fails.
func (s *session) serve(inbox <-chan protocol.Message) error {
	s.told, s.unanswered = *s.facts.Load(), time.After(answerLimit)
	err := s.wire.send(protocol.Message{Hello: &protocol.Hello{
		Protocol: protocol.Version, Observe: s.id.Observe, Facts: s.told, Stream: s.queue.Stream(), Abilities: s.abilities(), Bearer: s.bearer(),
	}})
	for err == nil {
		select {
		case m, open := <-inbox:
			if !open {
				return nil
			}
			err = s.handle(m)
			s.passRequests()
		case <-s.outputs:
			err = s.flush()
		case <-s.printedReady():
			s.hushed = time.After(protocol.OutputInterval)
			err = s.sendPrinted()
		case <-s.upload.turn:
			err = s.sendInventory()
		case <-s.beat:
			s.beat, err = time.After(upgrade.BeatInterval), upgrade.Beat(s.dir)
		case <-s.hushed:
			s.hushed = nil
		case <-s.unanswered:
			err = errors.New("the server stopped answering")
		}
	}
	return err
}

func (s *session) handle(m protocol.Message) error {
	switch {
	case m.Welcome != nil:
		if err := s.queue.Resume(m.Welcome.Acked); err != nil {
			return fmt.Errorf("resuming the queue: %w", err)
		}
		if err := s.admitted(s.credential); err != nil {
			s.log.Warn("the identity on disk is out of date", "error", err)
		}
		s.setClock(m.Welcome.Time)
		s.welcomed, s.unanswered = true, nil
		if s.chores.onTrial != uuid.Nil {
			s.beat = time.After(0)
		}
		if !m.Welcome.Restored {
			s.setRemoved(false)
		} else if err := s.wire.send(protocol.Message{Holding: s.holding()}); err != nil {
			return err
		}
		s.board.update(func(status *Status) { status.Connected, status.Problem = true, "" })
		s.log.Info("connected", "session", m.Welcome.Session)
		return s.flush()
	case m.Ack != nil:
		s.queue.Ack(m.Ack.Seq)
		s.unanswered = nil
		return s.flush()
	case m.InventoryWant != nil && s.upload.open:
		s.upload.wanted, s.upload.turn = m.InventoryWant.Kinds, time.After(time.Duration(m.InventoryWant.AfterMS)*time.Millisecond)
	case m.Renewal != nil:
		return s.renew(*m.Renewal)
	case len(m.Authorities) > 0:
		return s.pin(m.Authorities)
	case m.Pauses != nil:
		s.syncPauses(*m.Pauses, false)
		s.pauses.heard.raise()
	case m.Manifest != nil:
		s.pauses.heard.raise()
		return s.offer(*m.Manifest)
	case m.Content != nil:
		return s.store(*m.Content)
	case m.Request != nil && m.Request.Chore != nil && isChore(m.Request.Kind):
		s.takeChore(*m.Request)
	case m.Request != nil && len(s.deferred) < maxRequests:
		s.deferred = append(s.deferred, *m.Request)
	}
	return nil
}

func (s *session) passRequests() {
	if len(s.missing) > 0 || len(s.deferred) == 0 {
		return
	}
	for _, request := range s.deferred {
		s.errands.add(request)
	}
	s.deferred = nil
	s.asks.raise()
}

// flush sends changed facts and pauses, answers, and the next batch unless one is on its way.
func (s *session) flush() error {
	if !s.welcomed {
		return nil
	}
	if facts := *s.facts.Load(); !facts.Equal(s.told) {
		s.told = facts
		if err := s.wire.send(protocol.Message{Facts: facts}); err != nil {
			return err
		}
	}
	if err := s.sendPauses(); err != nil {
		return err
	}
	if err := s.sendPlugins(); err != nil {
		return err
	}
	if err := s.offerInventory(); err != nil {
		return err
	}
	if err := s.errands.send(s.wire.send); err != nil {
		return err
	}
	for _, outcome := range s.chores.take() {
		if err := s.wire.send(protocol.Message{Outcome: &outcome}); err != nil {
			return err
		}
	}
	if s.unanswered != nil {
		return nil
	}
	batch, err := s.queue.Batch()
	if err != nil || len(batch) == 0 {
		return err
	}
	s.unanswered = time.After(answerLimit)
	return s.wire.send(protocol.Message{Reports: &protocol.Reports{SentAt: time.Now().UTC(), Items: batch}})
}

// printedReady is ready when there is output, and it may be sent.
func (s *session) printedReady() signal {
	if !s.welcomed || s.hushed != nil {
		return nil
	}
	return s.printed.ready
}

func (s *session) sendPrinted() error {
	if output := s.printed.take(); len(output) > 0 {
		return s.wire.send(protocol.Message{Output: output})
	}
	return nil
}

// offer takes a manifest in place of any that is not yet whole.
func (s *session) offer(m protocol.Manifest) error {
	enclosed := m.Contents
	m.Contents = nil
	s.pending, s.missing = m, s.cache.Missing(m)
	for _, content := range enclosed {
		if err := s.store(content); err != nil {
			return err
		}
	}
	switch {
	case len(s.missing) > 0:
		return s.wire.send(protocol.Message{Fetch: &protocol.Fetch{Hashes: s.missing}})
	case m.Checkpoint != s.committed:
		return s.commit()
	}
	return nil
}

func (s *session) store(content protocol.Content) error {
	i := slices.Index(s.missing, content.Hash)
	if i < 0 {
		return nil
	}
	if err := s.cache.Put(content); err != nil {
		return fmt.Errorf("caching: %w", err)
	}
	if s.missing = slices.Delete(s.missing, i, i+1); len(s.missing) > 0 {
		return nil
	}
	return s.commit()
}

func (s *session) commit() error {
	defer s.inputs.raise()
	s.committed = s.pending.Checkpoint
	if err := s.cache.Commit(s.pending); err != nil {
		return fmt.Errorf("caching: %w", err)
	}
	s.setRemoved(false)
	s.supervise(supervisor.Asked(s.pending))
	return nil
}
