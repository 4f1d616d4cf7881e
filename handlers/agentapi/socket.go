package agentapi

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"drover/handlers/intake"
	"drover/models"
	"drover/models/protocol"
)

const (
	writeTimeout = 30 * time.Second
	// slowestLink is the bytes a second that a large message is given time for.
	slowestLink = 20 << 10
	// maxCloseReason is what fits in a close frame.
	maxCloseReason = 115
	// maxRequests is how many may wait to be written. An agent that lets more pile up is not reading.
	maxRequests = 1000
)

// A change can cut its node off without closing the socket. So from a new manifest or a
// request until the agent reports or answers, its silence is noticed sooner.
const (
	alertTime    = 2 * time.Minute
	alertPing    = 5 * time.Second
	alertSilence = 20 * time.Second
)

// socket is an agent's websocket. While idle it has no writer:
// answers are written by the reader, and of the manifests only the newest waits.
type socket struct {
	conn    *websocket.Conn
	writing sync.Mutex

	mu       sync.Mutex
	pending  *protocol.Manifest
	pauses   *protocol.Pauses
	requests []protocol.Request
	steps    []protocol.Message
	pushing  bool
	// checkpoint is that of the last manifest.
	checkpoint string
	alertUntil time.Time
	// drained is when the slowest link has carried what was sent. Pings wait behind that.
	drained time.Time
	ping    *time.Timer
	closing sync.Once
	closed  chan struct{}
}

func newSocket(conn *websocket.Conn) *socket {
	s := &socket{conn: conn, closed: make(chan struct{})}
	conn.SetPongHandler(func(string) error { return s.expect() })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ping = time.AfterFunc(untilPing(), s.sendPing)
	return s
}

// untilPing ends on a whole second. Waking the process costs more than a ping, so those of one second go together.
func untilPing() time.Duration { return protocol.PingInterval - time.Duration(time.Now().Nanosecond()) }

func (s *socket) expect() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.setDeadline()
}

// setDeadline needs mu held.
func (s *socket) setDeadline() error {
	silence := protocol.SilenceLimit
	if time.Now().Before(s.alertUntil) {
		silence = alertSilence
	}
	return s.conn.SetReadDeadline(time.Now().Add(silence + max(time.Until(s.drained), 0)))
}

// alert needs mu held.
func (s *socket) alert() {
	begins := !time.Now().Before(s.alertUntil)
	if s.alertUntil = time.Now().Add(alertTime); begins && s.ping != nil {
		s.ping.Reset(alertPing)
		_ = s.setDeadline() // the reader meets any error
	}
}

func (s *socket) sendPing() {
	// A ping that cannot be written shows as silence to the reader.
	_ = s.conn.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout))
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.ping == nil:
	// The last pong of an alert may have set a short deadline, which one more ping must lift.
	case time.Now().Before(s.alertUntil.Add(alertSilence)):
		s.ping.Reset(alertPing)
	default:
		s.ping.Reset(untilPing())
	}
}

var errTooLarge = fmt.Errorf("a message is larger than %d MiB", protocol.MaxAgentMessage>>20)

// gone is a failure of the connection itself, which needs no log line.
type gone struct{ error }

// buffers holds some for reading, of up to largestKept bytes.
var buffers = sync.Pool{New: func() any { return new(bytes.Buffer) }}

const largestKept = 64 << 10

func recycle(frame *bytes.Buffer) {
	if frame.Reset(); frame.Cap() <= largestKept {
		buffers.Put(frame)
	}
}

// patient renews the deadline for each piece of a message, since neither a slow link nor a wait for room is the agent's silence.
type patient struct {
	io.Reader
	socket *socket
}

func (p patient) Read(into []byte) (int, error) {
	if err := p.socket.expect(); err != nil {
		return 0, err
	}
	return p.Reader.Read(into)
}

// read returns the next frame, which the caller may recycle.
func (s *socket) read(stay *intake.Stay) (*bytes.Buffer, error) {
	if err := s.expect(); err != nil {
		return nil, gone{err}
	}
	_, reader, err := s.conn.NextReader()
	if err != nil {
		return nil, gone{err}
	}
	frame := buffers.Get().(*bytes.Buffer)
	// The buffer may grow to twice the message.
	_, err = frame.ReadFrom(stay.Arrive(context.Background(), intake.Agents, io.LimitReader(patient{reader, s}, protocol.MaxAgentMessage+1), 2*protocol.MaxAgentMessage))
	switch {
	case frame.Len() > protocol.MaxAgentMessage:
		return nil, errTooLarge
	case models.Refused(err, models.Throttled):
		return nil, err
	case err != nil:
		return nil, gone{err}
	}
	return frame, nil
}

// heard ends an alert if the agent has reported or answered. Anything else may come while a change is still being applied.
func (s *socket) heard(message protocol.Message) {
	if message.Reports == nil && message.Answer == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.alertUntil.IsZero() && s.ping != nil {
		s.ping.Reset(untilPing())
	}
	s.alertUntil = time.Time{}
}

func (s *socket) send(message protocol.Message) error {
	frame, err := json.Marshal(message)
	if err != nil {
		return err
	}
	return s.write(frame)
}

func (s *socket) write(frame []byte) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	transit := time.Duration(len(frame)/slowestLink) * time.Second
	if transit > 0 {
		s.mu.Lock()
		s.drained = time.Now().Add(transit + max(time.Until(s.drained), 0))
		_ = s.setDeadline() // the reader meets any error
		s.mu.Unlock()
	}
	_ = s.conn.SetWriteDeadline(time.Now().Add(writeTimeout + transit)) // it only records the time
	if err := s.conn.WriteMessage(websocket.TextMessage, frame); err != nil {
		return gone{err}
	}
	return nil
}

// Push implements gateway.Link.
func (s *socket) Push(manifest protocol.Manifest) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.checkpoint != "" && s.checkpoint != manifest.Checkpoint {
		s.alert()
	}
	s.pending, s.checkpoint = &manifest, manifest.Checkpoint
	s.startWriter()
}

// Pause implements gateway.Link.
func (s *socket) Pause(pauses protocol.Pauses) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pauses = &pauses
	s.startWriter()
}

// Tell implements gateway.Link.
func (s *socket) Tell(step protocol.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps = append(s.steps, step)
	s.startWriter()
}

// Ask implements gateway.Link.
func (s *socket) Ask(request protocol.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.requests) < maxRequests {
		s.requests = append(s.requests, request)
	}
	s.alert()
	s.startWriter()
}

// startWriter needs mu held.
func (s *socket) startWriter() {
	if !s.pushing {
		s.pushing = true
		go s.flush()
	}
}

func (s *socket) flush() {
	for {
		var message protocol.Message
		s.mu.Lock()
		more := true
		switch {
		case s.pauses != nil:
			message.Pauses, s.pauses = s.pauses, nil
		case len(s.steps) > 0:
			message, s.steps = s.steps[0], s.steps[1:]
		case s.pending != nil:
			message.Manifest, s.pending = s.pending, nil
		case len(s.requests) > 0:
			message.Request = new(s.requests[0])
			s.requests = slices.Delete(s.requests, 0, 1)
		default:
			more = false
		}
		s.pushing = more
		s.mu.Unlock()
		if !more {
			return
		}
		if err := s.send(message); err != nil {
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
