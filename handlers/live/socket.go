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
	// backOff is how many times longer than its last render a page rests before the next.
	backOff = 4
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

// Frame is one rendering of a page.
type Frame struct {
	Parts []Part
}

// Render draws a page's live parts. A socket never calls it twice at once.
type Render func(context.Context) (Frame, error)

// Wanted reports whether a request asks for a page's socket rather than for the page.
func Wanted(r *http.Request) bool { return websocket.IsWebSocketUpgrade(r) }

// Serve upgrades a request and keeps its page current until either side leaves,
// rendering at once and then whenever stale yields.
// It returns an error only if rendering failed; the browser has been answered in any case.
func (h *Hub) Serve(w http.ResponseWriter, r *http.Request, stale <-chan struct{}, render Render) error {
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

	switch err := h.follow(ctx, conn, stale, render); {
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

// follow renders and sends until the browser leaves, which is no error, or a render fails.
func (h *Hub) follow(ctx context.Context, conn *websocket.Conn, stale <-chan struct{}, render Render) error {
	tick := time.NewTicker(h.refresh)
	defer tick.Stop()
	sent := map[string]string{}
	// A beat is sent even if nothing changed, so that each side can tell quiet from dead.
	for beat := true; ; {
		started := time.Now()
		frame, err := h.render(ctx, render)
		if err != nil {
			return err
		}
		rest := max(h.pause, min(backOff*time.Since(started), h.refresh))
		if parts := unsent(frame.Parts, sent); (beat || len(parts) > 0) && !send(conn, parts, beat) {
			return nil
		}
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return nil
		}
		// A beat that is due goes first, or a page that is always stale would never be pinged.
		select {
		case <-tick.C:
			beat = true
			continue
		default:
			beat = false
		}
		select {
		case <-stale:
		case <-tick.C:
			beat = true
		case <-ctx.Done():
			return nil
		}
	}
}

func (h *Hub) render(ctx context.Context, render Render) (Frame, error) {
	select {
	case h.renders <- struct{}{}:
		defer func() { <-h.renders }()
		return render(ctx)
	case <-ctx.Done():
		return Frame{}, ctx.Err()
	}
}

// unsent returns the parts that the browser lacks, and notes them in sent.
func unsent(parts []Part, sent map[string]string) []Part {
	changed := []Part{}
	for _, part := range parts {
		if last, ok := sent[part.ID]; !ok || last != part.HTML {
			sent[part.ID] = part.HTML
			changed = append(changed, part)
		}
	}
	return changed
}

func send(conn *websocket.Conn, parts []Part, ping bool) (ok bool) {
	deadline := time.Now().Add(patience)
	if conn.SetWriteDeadline(deadline) != nil || conn.WriteJSON(parts) != nil {
		return false
	}
	return !ping || conn.WriteControl(websocket.PingMessage, nil, deadline) == nil
}

func hangUp(conn *websocket.Conn, code int) {
	// A browser that misses the code sees a lost connection, and reconnects.
	_ = conn.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(code, ""), time.Now().Add(time.Second))
	conn.Close()
}
