package bench

import (
	"slices"
	"time"

	"github.com/gorilla/websocket"

	"drover/models/protocol"
)

// session is one connection of one machine.
type session struct {
	*machine
	conn *websocket.Conn
	// sent is the last number of the batch that waits for its Ack, or 0.
	sent int64
	// pending is the latest manifest, while missing lists content that it lacks.
	pending protocol.Manifest
	missing []string
}

func (s *session) expect() error {
	return s.conn.SetReadDeadline(time.Now().Add(protocol.SilenceLimit))
}

func (s *session) send(message protocol.Message) error {
	if err := s.conn.SetWriteDeadline(time.Now().Add(protocol.SilenceLimit)); err != nil {
		return err
	}
	return s.conn.WriteJSON(message)
}

func (s *session) begin() {
	s.welcomed = true
	s.fleet.count(func(status *Status) { status.Connected, status.Sessions = status.Connected+1, status.Sessions+1 })
}

// echo is all that a bare agent does.
func (s *session) echo() error {
	s.begin()
	for {
		if err := s.expect(); err != nil {
			return err
		}
		kind, message, err := s.conn.ReadMessage()
		if err == nil {
			err = s.conn.WriteMessage(kind, message)
		}
		if err != nil {
			return err
		}
	}
}

func (s *session) handle(message protocol.Message) error {
	switch {
	case message.Welcome != nil:
		if last := s.seq - int64(len(s.queue)); message.Welcome.Acked < last || message.Welcome.Acked > s.seq {
			return fatal("the server has stored %d reports, having acknowledged %d of %d", message.Welcome.Acked, last, s.seq)
		}
		s.begin()
		s.session = s
		return s.acknowledge(message.Welcome.Acked)
	case !s.welcomed:
		return fatal("the first message is not a welcome")
	case message.Ack != nil:
		if message.Ack.Seq != s.sent {
			return fatal("the server acknowledged report %d, not %d", message.Ack.Seq, s.sent)
		}
		return s.acknowledge(message.Ack.Seq)
	case message.Manifest != nil:
		return s.offer(*message.Manifest)
	case message.Content != nil:
		return s.store(*message.Content)
	case message.Request != nil:
		return s.send(protocol.Message{Answer: s.answer(*message.Request)})
	}
	return nil
}

func (s *session) acknowledge(seq int64) error {
	stored := len(s.queue) - int(s.seq-seq)
	s.queue, s.sent = slices.Delete(s.queue, 0, stored), 0
	s.fleet.count(func(status *Status) { status.Acked += stored })
	return s.flush()
}

// flush sends the next batch, unless one is on its way.
func (s *session) flush() error {
	if err := s.obey(); err != nil {
		return fatal("%s", err)
	}
	if s.sent != 0 || len(s.queue) == 0 {
		return nil
	}
	batch := s.queue[:min(len(s.queue), protocol.MaxBatch)]
	s.sent = batch[len(batch)-1].Seq
	return s.send(protocol.Message{Reports: &protocol.Reports{SentAt: time.Now().UTC(), Items: batch}})
}

func (s *session) offer(manifest protocol.Manifest) error {
	for _, content := range manifest.Contents {
		if protocol.Hash(content.Body) != content.Hash {
			return fatal("the enclosed content of %s has another hash", content.Hash)
		}
		s.cache[content.Hash] = content.Body
	}
	s.pending, s.missing = manifest, nil
	for _, section := range manifest.Sections {
		if s.cache[section.Hash] == nil && !slices.Contains(s.missing, section.Hash) {
			s.missing = append(s.missing, section.Hash)
		}
	}
	if len(s.missing) > 0 {
		return s.send(protocol.Message{Fetch: &protocol.Fetch{Hashes: s.missing}})
	}
	return s.commit()
}

func (s *session) store(content protocol.Content) error {
	if protocol.Hash(content.Body) != content.Hash {
		return fatal("the content of %s has another hash", content.Hash)
	}
	i := slices.Index(s.missing, content.Hash)
	if i < 0 {
		return nil
	}
	s.cache[content.Hash] = content.Body
	if s.missing = slices.Delete(s.missing, i, i+1); len(s.missing) > 0 {
		return nil
	}
	return s.commit()
}

func (s *session) commit() error {
	if err := s.converge(s.pending); err != nil {
		return fatal("%s", err)
	}
	return s.flush()
}
