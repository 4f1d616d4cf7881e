package agentapi

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"drover/handlers/intake"
	"drover/models/protocol"
)

// line is a socket and an agent at the other end of a pipe, on the fake clock of synctest.
type line struct {
	*socket
	agent *websocket.Conn
	// cut has the agent answer no ping, and slow has it read at twice the slowest rate that is allowed.
	cut, slow, dropped atomic.Bool
	pings              atomic.Int32
}

type hijackable struct {
	*httptest.ResponseRecorder
	conn net.Conn
}

func (h hijackable) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return h.conn, bufio.NewReadWriter(bufio.NewReader(h.conn), bufio.NewWriter(h.conn)), nil
}

func newLine(t *testing.T) *line {
	near, far := net.Pipe()
	l := &line{}
	go func() {
		dialer := websocket.Dialer{NetDialContext: func(context.Context, string, string) (net.Conn, error) { return far, nil }}
		conn, resp, err := dialer.Dial("ws://pipe", nil)
		if err != nil {
			t.Error(err)
			return
		}
		_ = resp.Body.Close()
		l.agent = conn
		l.listen()
	}()
	request, err := http.ReadRequest(bufio.NewReader(near))
	if err != nil {
		t.Fatal(err)
	}
	conn, err := new(websocket.Upgrader).Upgrade(hijackable{httptest.NewRecorder(), near}, request, nil)
	if err != nil {
		t.Fatal(err)
	}
	l.socket = newSocket(conn)
	go func() {
		for !l.dropped.Load() {
			_, err := l.read(intake.New(1 << 30).Enter())
			l.dropped.Store(err != nil)
		}
	}()
	t.Cleanup(func() {
		l.Close(websocket.CloseGoingAway, "")
		<-l.closed
	})
	l.Push(protocol.Manifest{Checkpoint: "first"})
	synctest.Wait()
	return l
}

func (l *line) listen() {
	pong := l.agent.PingHandler()
	l.agent.SetPingHandler(func(data string) error {
		if l.pings.Add(1); l.cut.Load() {
			return nil
		}
		return pong(data)
	})
	for {
		_, frame, err := l.agent.NextReader()
		if err != nil {
			return
		}
		for err == nil {
			if _, err = io.CopyN(io.Discard, frame, 2*slowestLink); err == nil && l.slow.Load() {
				time.Sleep(time.Second)
			}
		}
	}
}

// after lets time pass, and insists on whether the server has then given the agent up.
func (l *line) after(t *testing.T, wait time.Duration, dropped bool) {
	t.Helper()
	time.Sleep(wait)
	if synctest.Wait(); l.dropped.Load() != dropped {
		t.Fatalf("after %s more, dropped is %t", wait, !dropped)
	}
}

func TestSilenceIsNoticedSoonerAfterAChange(t *testing.T) {
	push := func(checkpoint string) func(*line) {
		return func(l *line) { l.Push(protocol.Manifest{Checkpoint: checkpoint}) }
	}
	since := func(message protocol.Message) func(*line) {
		return func(l *line) {
			push("second")(l)
			l.heard(message)
			_ = l.agent.WriteJSON(message)
		}
	}
	for name, c := range map[string]struct {
		before func(*line)
		limit  time.Duration
	}{
		"the same manifest": {push("first"), protocol.SilenceLimit},
		"a new manifest":    {push("second"), alertSilence},
		"a request":         {func(l *line) { l.Ask(protocol.Request{}) }, alertSilence},
		"a report since":    {since(protocol.Message{Reports: &protocol.Reports{}}), protocol.SilenceLimit},
		"an answer since":   {since(protocol.Message{Answer: &protocol.Answer{}}), protocol.SilenceLimit},
		"only output since": {since(protocol.Message{Output: []protocol.Output{{}}}), alertSilence},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				l := newLine(t)
				l.cut.Store(true)
				c.before(l)
				l.after(t, c.limit-time.Second, false)
				l.after(t, 2*time.Second, true)
			})
		})
	}
}

func TestAnAlertEndsWithoutDroppingABusyAgent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLine(t)
		l.Push(protocol.Manifest{Checkpoint: "second"})
		l.after(t, 2*alertTime, false)
		l.pings.Store(0)
		if l.after(t, 10*protocol.PingInterval, false); l.pings.Load() != 10 {
			t.Errorf("%d pings in ten intervals", l.pings.Load())
		}
	})
}

func TestALargeRequestOnASlowLinkIsNotSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLine(t)
		l.slow.Store(true)
		l.Ask(protocol.Request{Contents: []protocol.Content{{Body: make([]byte, 4<<20)}}})
		l.after(t, 10*time.Minute, false)
		l.cut.Store(true)
		l.after(t, protocol.SilenceLimit+time.Second, true)
	})
}

func TestALargeMessageIsSilenceOnlyOnceItStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newLine(t)
		l.cut.Store(true)
		message, err := l.agent.NextWriter(websocket.TextMessage)
		if err != nil {
			t.Fatal(err)
		}
		for range 5 {
			l.after(t, protocol.SilenceLimit/2, false)
			if _, err := message.Write(make([]byte, 1<<20)); err != nil {
				t.Fatal(err)
			}
		}
		l.after(t, protocol.SilenceLimit+time.Second, true)
	})
}
