package live

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"drover/services/auth"
)

const (
	// closeGone tells the browser to load its address afresh instead of reconnecting.
	closeGone = 4000
	// patience is how long a browser may take to accept a message or answer a ping.
	patience = 30 * time.Second
	// maxIncoming bounds what a browser may send. It has nothing to say.
	maxIncoming = 512
)

// ErrGone is what a Render returns when its reader may no longer see the page,
// or when the page's subject has been deleted.
var ErrGone = errors.New("the page is gone")

// Part is the present state of one element of a page.
type Part struct {
	// ID is the element's id.
	ID   string `json:"id"`
	HTML string `json:"html"`
}

// Render draws a page's live parts. It is never called twice at once.
type Render func(context.Context) ([]Part, error)

// Page is what a browser shows.
type Page struct {
	// Key is alike for pages that render alike. Only one of those is rendered.
	Key string
	// Subscribe returns a channel that is ready when the page is stale, and a function that ends the subscription.
	Subscribe func() (<-chan struct{}, func())
	Render    Render
}

// Admit returns the page that a browser may see now.
type Admit func(context.Context) (Page, error)

// Wanted reports whether a request asks for a page's socket rather than for the page.
func Wanted(r *http.Request) bool { return websocket.IsWebSocketUpgrade(r) }

// Serve upgrades a request and keeps its page current until either side leaves. It calls admit at once and at each beat.
// It returns an error only if rendering failed; the browser has been answered in any case.
func (h *Hub) Serve(w http.ResponseWriter, r *http.Request, admit Admit) error {
	if !h.join() {
		http.Error(w, "The server is stopping.", http.StatusServiceUnavailable)
		return nil
	}
	defer h.serving.Done()

	upgrader := websocket.Upgrader{ReadBufferSize: maxIncoming, EnableCompression: true}
	// The default check refuses a page from any host but the one in the request.
	if r.Header.Get("Origin") == h.origin {
		upgrader.CheckOrigin = func(*http.Request) bool { return true }
	}
	conn, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return nil // Upgrade has told the client what was wrong with its request.
	}
	defer conn.Close()

	ctx, cancel := context.WithCancel(context.WithoutCancel(r.Context()))
	defer cancel()
	go func() {
		defer cancel()
		h.listen(conn)
	}()
	defer context.AfterFunc(r.Context(), func() {
		if auth.Revoked(r.Context()) != nil {
			hangUp(conn, closeGone)
		}
	})()
	go func() {
		// Closing from here also frees a write that is stuck on a slow browser.
		select {
		case <-h.stopped:
			hangUp(conn, websocket.CloseServiceRestart)
		case <-ctx.Done():
		}
	}()

	switch err := h.relay(ctx, conn, admit); {
	case errors.Is(err, ErrGone):
		hangUp(conn, closeGone)
	case err != nil && ctx.Err() == nil:
		hangUp(conn, websocket.CloseInternalServerErr)
		return err
	}
	return nil
}

// listen returns when the browser has left or stopped answering pings.
func (h *Hub) listen(conn *websocket.Conn) {
	extend := func(string) error { return conn.SetReadDeadline(time.Now().Add(h.refresh + patience)) }
	conn.SetReadLimit(maxIncoming)
	conn.SetPongHandler(extend)
	for err := extend(""); err == nil; {
		_, _, err = conn.ReadMessage()
	}
}

// relay sends a page's changes until the browser leaves, which is no error, or a render fails.
func (h *Hub) relay(ctx context.Context, conn *websocket.Conn, admit Admit) error {
	page, err := admit(ctx)
	if err != nil {
		return err
	}
	r := h.follow(page)
	defer func() { h.leave(r) }()
	tick := time.NewTicker(h.refresh)
	defer tick.Stop()
	for open := true; open; {
		select {
		case <-r.wake:
			message, err := r.next()
			if err != nil {
				return err
			}
			open = message == nil || conn.SetWriteDeadline(time.Now().Add(patience)) == nil && conn.WritePreparedMessage(message) == nil
		case <-tick.C:
			if page, err = admit(ctx); err != nil {
				return err
			}
			if page.Key != r.feed.key {
				h.leave(r)
				r = h.follow(page)
			}
			open = beat(conn)
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

// beat sends no parts, and a ping, so that each side can tell quiet from dead.
func beat(conn *websocket.Conn) (ok bool) {
	deadline := time.Now().Add(patience)
	return conn.SetWriteDeadline(deadline) == nil && conn.WriteJSON([]Part{}) == nil && conn.WriteControl(websocket.PingMessage, nil, deadline) == nil
}

func hangUp(conn *websocket.Conn, code int) {
	// A browser that misses the code sees a lost connection, and reconnects.
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(time.Second))
	conn.Close()
}
