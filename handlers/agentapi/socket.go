package agentapi

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
)

const (
	writeTimeout = 30 * time.Second
	// slowestLink is the bytes a second that a large message is given time for.
	slowestLink = 20 << 10
	// maxCloseReason is what fits in a close frame.
	maxCloseReason = 115
)

// socket is an agent's websocket. It has no queue and, while idle, no writer:
// answers are written by the reader, and of the manifests only the newest waits.
type socket struct {
	conn    *websocket.Conn
	writing sync.Mutex

	mu      sync.Mutex
	pending *protocol.Manifest
	pushing bool
	ping    *time.Timer
	closing sync.Once
	closed  chan struct{}
}

func newSocket(conn *websocket.Conn) *socket {
	s := &socket{conn: conn, closed: make(chan struct{})}
	conn.SetReadLimit(protocol.MaxAgentMessage)
	conn.SetPongHandler(func(string) error { return s.expect() })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ping = time.AfterFunc(protocol.PingInterval, s.sendPing)
	return s
}

func (s *socket) expect() error { return s.conn.SetReadDeadline(time.Now().Add(protocol.SilenceLimit)) }

func (s *socket) sendPing() {
	// A ping that cannot be written shows as silence to the reader.
	_ = s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ping != nil {
		s.ping.Reset(protocol.PingInterval)
	}
}

// gone is a failure of the connection itself, which needs no log line.
type gone struct{ error }

func (s *socket) read() (message protocol.Message, err error) {
	if err := s.expect(); err != nil {
		return message, gone{err}
	}
	_, frame, err := s.conn.ReadMessage()
	if err != nil {
		return message, gone{err}
	}
	if err := json.Unmarshal(frame, &message); err != nil {
		return message, spec.Invalid("", "a frame is not a message in JSON")
	}
	return message, nil
}

func (s *socket) send(message protocol.Message) error {
	frame, err := json.Marshal(message)
	if err != nil {
		return err
	}
	s.writing.Lock()
	defer s.writing.Unlock()
	_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout + time.Duration(len(frame)/slowestLink)*time.Second)) // it only records the time
	if err := s.conn.WriteMessage(websocket.TextMessage, frame); err != nil {
		return gone{err}
	}
	return nil
}

// Push implements gateway.Link.
func (s *socket) Push(manifest protocol.Manifest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pending = &manifest
	if !s.pushing {
		s.pushing = true
		go s.flush()
	}
}

func (s *socket) flush() {
	for {
		s.mu.Lock()
		manifest := s.pending
		s.pending, s.pushing = nil, manifest != nil
		s.mu.Unlock()
		if manifest == nil {
			return
		}
		if err := s.send(protocol.Message{Manifest: manifest}); err != nil {
			s.Close(websocket.CloseGoingAway, "the agent is not reading")
		}
	}
}

// Close implements gateway.Link.
func (s *socket) Close(code int, reason string) {
	s.closing.Do(func() {
		s.mu.Lock()
		s.ping.Stop()
		s.ping = nil
		s.mu.Unlock()
		go func() {
			defer close(s.closed)
			frame := websocket.FormatCloseMessage(code, models.Text(reason, maxCloseReason))
			_ = s.conn.WriteControl(websocket.CloseMessage, frame, time.Now().Add(time.Second)) // a courtesy
			_ = s.conn.Close()
		}()
	})
}
