package live

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

func TestAPageThatIsAlwaysStaleIsStillPinged(t *testing.T) {
	hub := NewHub("")
	hub.pause, hub.refresh = time.Millisecond, 10*time.Millisecond
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stale := make(chan struct{})
		close(stale)
		_ = hub.Serve(w, r, stale, func(context.Context) (Frame, error) { return Frame{}, nil })
	}))
	defer server.Close()
	conn, resp, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(server.URL, "http"), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	defer conn.Close()

	pings := 0
	conn.SetPingHandler(func(string) error {
		if pings++; pings == 3 {
			return io.EOF
		}
		return nil
	})
	// The server hangs up at last, since no ping is answered.
	for err == nil {
		_, _, err = conn.ReadMessage()
	}
	if pings != 3 {
		t.Errorf("it got %d pings, then %v", pings, err)
	}
}
