package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"drover/models/protocol"
)

// stayConnected holds one session after another until ctx ends.
func (a *agent) stayConnected(ctx context.Context) {
	var lastCause string
	for attempt := 0; ; attempt++ {
		began := time.Now()
		welcomed, err := a.connect(ctx)
		a.clock.release()
		a.pauses.heard.raise()
		if ctx.Err() != nil {
			a.board.update(func(s *Status) { s.Connected = false })
			return
		}
		// A session that ends at once, as when two machines share a credential, still backs off.
		if welcomed && time.Since(began) > MaxReconnectDelay {
			attempt = 0
		}
		if err = a.noteRival(err); deleted(err) {
			a.setRemoved(true)
		}
		if cause := err.Error(); welcomed || cause != lastCause {
			lastCause = cause
			a.board.update(func(s *Status) { s.Connected, s.Problem = false, cause })
			a.log.Warn("not connected to the server", "error", err)
		}
		if !sleep(ctx, ReconnectDelay(attempt)) {
			return
		}
	}
}

// deleted reports whether err is Drover itself saying that it has no such node.
func deleted(err error) bool {
	if p, ok := errors.AsType[problem](err); ok {
		return p.kind == protocol.ProblemUnknownNode
	}
	closed, ok := errors.AsType[*websocket.CloseError](err)
	return ok && closed.Code == protocol.CloseRemoved
}

// connect runs one session, and returns why it ended.
func (a *agent) connect(ctx context.Context) (welcomed bool, err error) {
	s := &session{agent: a}
	conn, err := withCredential(a, func(id identity, credential string) (*websocket.Conn, error) {
		s.credential = credential
		return a.dial(ctx, id, credential)
	})
	if err != nil {
		return false, err
	}
	ctx, cancel := context.WithCancel(ctx)
	w := &wire{conn: conn, silence: protocol.SilenceLimit}
	inbox := make(chan protocol.Message)
	done := make(chan struct{})
	var readErr error
	go func() {
		defer close(done)
		defer close(inbox)
		readErr = w.receive(ctx, inbox)
	}()
	context.AfterFunc(ctx, w.hangUp)

	a.tellPlugins(ctx, conn.LocalAddr())
	s.wire = w
	err = s.serve(inbox)
	cancel()
	<-done
	// A write may fail just before the close frame that explains it is read.
	if err == nil || websocket.IsCloseError(readErr, protocol.CloseRemoved, protocol.CloseSuperseded, protocol.CloseCopy) {
		err = readErr
	}
	return s.welcomed, err
}

func (a *agent) dial(ctx context.Context, id identity, credential string) (*websocket.Conn, error) {
	// The dialler does not give up a handshake when its context ends.
	release := func() bool { return false }
	defer func() { release() }()
	dialer := websocket.Dialer{
		Proxy:            http.ProxyFromEnvironment,
		TLSClientConfig:  id.tls(),
		HandshakeTimeout: requestTimeout,
		NetDialContext: func(dialCtx context.Context, network, addr string) (net.Conn, error) {
			conn, err := new(net.Dialer).DialContext(dialCtx, network, addr)
			if err == nil {
				release = context.AfterFunc(ctx, func() { _ = conn.Close() })
			}
			return conn, err
		},
	}
	url := "ws" + strings.TrimPrefix(id.Server, "http") + protocol.PathConnect
	conn, resp, err := dialer.DialContext(ctx, url, a.showVoucher(http.Header{"Authorization": {"Bearer " + credential}}))
	if resp != nil {
		defer resp.Body.Close()
		if err != nil {
			return nil, readProblem(resp)
		}
		a.keepVoucher(resp.Header.Get(protocol.VoucherHeader))
	}
	return conn, err
}

// wire carries messages over a websocket, and gives up after silence without a byte.
type wire struct {
	conn    *websocket.Conn
	silence time.Duration
}

func (w *wire) send(m protocol.Message) error {
	if err := w.conn.SetWriteDeadline(time.Now().Add(w.silence)); err != nil {
		return err
	}
	return w.conn.WriteJSON(m)
}

// receive passes messages to inbox until the connection or ctx ends.
func (w *wire) receive(ctx context.Context, inbox chan<- protocol.Message) error {
	w.conn.SetReadLimit(protocol.MaxServerMessage)
	pong := w.conn.PingHandler()
	w.conn.SetPingHandler(func(data string) error {
		w.heard()
		return pong(data)
	})
	defer w.conn.Close()
	for {
		w.heard()
		_, frame, err := w.conn.NextReader()
		if err != nil {
			return err
		}
		var m protocol.Message
		if err := json.NewDecoder(patientReader{frame, w}).Decode(&m); err != nil {
			return fmt.Errorf("reading a message: %w", err)
		}
		select {
		case inbox <- m:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (w *wire) heard() {
	_ = w.conn.SetReadDeadline(time.Now().Add(w.silence)) // the next read meets any error
}

func (w *wire) hangUp() {
	goodbye := websocket.FormatCloseMessage(websocket.CloseGoingAway, "")
	_ = w.conn.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(time.Second))
	_ = w.conn.Close()
}

// patientReader lets a large frame take as long as it needs, while it keeps coming.
type patientReader struct {
	frame io.Reader
	wire  *wire
}

func (r patientReader) Read(p []byte) (int, error) {
	r.wire.heard()
	return r.frame.Read(p)
}
