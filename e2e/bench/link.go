package bench

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"drover/models/protocol"
	"drover/services/agent"
)

// requestTimeout bounds one attempt to enrol or to connect, as it does for the real agent.
const requestTimeout = 20 * time.Second

// errFatal marks what trying again would only hide.
var errFatal = errors.New("cannot go on")

func fatal(format string, args ...any) error {
	return fmt.Errorf("%w: %s", errFatal, fmt.Sprintf(format, args...))
}

// run enrols, and then holds one session after another until ctx ends.
func (m *machine) run(ctx context.Context) error {
	step := m.enrol
	if m.fleet.cfg.Bare {
		step = m.connect
	}
	for attempt := 0; ; attempt++ {
		began := time.Now()
		m.welcomed = false
		switch err := step(ctx); {
		case ctx.Err() != nil:
			return nil //nolint:nilerr // being stopped is no failure
		case err == nil:
			step, attempt = m.connect, -1
			continue
		case errors.Is(err, errFatal):
			return err
		default:
			m.fleet.count(func(s *Status) { s.Retries, s.Problem = s.Retries+1, err.Error() })
		}
		if m.welcomed && time.Since(began) > agent.MaxReconnectDelay {
			attempt = 0
		}
		select {
		case <-time.After(agent.ReconnectDelay(attempt)):
		case <-ctx.Done():
			return nil
		}
	}
}

func (m *machine) enrol(ctx context.Context) error {
	f := m.fleet
	body, err := json.Marshal(protocol.Enrolment{Token: f.secret, Credential: m.credential, Name: m.name, Tags: f.cfg.Tags, Facts: m.facts()})
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, f.cfg.Server+protocol.PathEnrol, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/json")
	resp, err := f.client.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return refusal(resp)
	}
	if err := json.NewDecoder(resp.Body).Decode(new(protocol.Enrolled)); err != nil {
		return err
	}
	f.count(func(s *Status) { s.Enrolled++ })
	return nil
}

func refusal(resp *http.Response) error {
	body, _ := io.ReadAll(io.LimitReader(resp.Body, 1<<10)) // the status stands alone
	if resp.StatusCode >= http.StatusInternalServerError || resp.StatusCode == http.StatusTooManyRequests {
		return fmt.Errorf("%s: %s", resp.Status, body)
	}
	return fatal("%s: %s", resp.Status, body)
}

// connect runs one session, and returns why it ended.
func (m *machine) connect(ctx context.Context) error {
	address := "ws" + strings.TrimPrefix(m.fleet.cfg.Server, "http") + protocol.PathConnect
	conn, resp, err := m.fleet.dialer.DialContext(ctx, address, http.Header{"Authorization": {"Bearer " + m.credential}})
	if resp != nil {
		defer resp.Body.Close()
		if err != nil {
			return refusal(resp)
		}
	}
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if m.session = nil; m.welcomed {
			m.fleet.count(func(s *Status) { s.Connected-- })
		}
	}()

	s := &session{machine: m, conn: conn}
	pong := conn.PingHandler()
	conn.SetPingHandler(func(data string) error { return errors.Join(s.expect(), pong(data)) })
	conn.SetReadLimit(protocol.MaxServerMessage)
	if m.fleet.cfg.Bare {
		return s.echo()
	}
	err = s.send(protocol.Message{Hello: &protocol.Hello{Protocol: protocol.Version, Facts: m.facts(), Stream: m.stream}})
	for err == nil {
		var message protocol.Message
		var frame []byte
		if err = s.expect(); err == nil {
			_, frame, err = conn.ReadMessage()
		}
		if err == nil {
			err = json.Unmarshal(frame, &message)
		}
		if err == nil {
			m.mu.Lock()
			err = s.handle(message)
			m.mu.Unlock()
		}
	}
	if websocket.IsCloseError(err, websocket.ClosePolicyViolation) {
		return fatal("%s", err)
	}
	return err
}
