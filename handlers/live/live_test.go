package live

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
)

// open serves pages that are always stale, keyed by their paths, and returns a way to open one.
func open(t *testing.T, refresh time.Duration, render Render) func(path string) *websocket.Conn {
	hub := NewHub("")
	hub.pause, hub.refresh = time.Millisecond, refresh
	stale := make(chan struct{})
	close(stale)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = hub.Serve(w, r, func(context.Context) (Page, error) {
			return Page{Key: r.URL.Path, Render: render, Subscribe: func() (<-chan struct{}, func()) { return stale, func() {} }}, nil
		})
	}))
	t.Cleanup(func() {
		hub.Run(t.Context())
		server.Close()
		if len(hub.feeds) > 0 {
			t.Error("a feed outlived its readers")
		}
	})
	return func(path string) *websocket.Conn {
		conn, resp, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(server.URL, "http")+path, nil)
		if err != nil {
			t.Fatal(err)
		}
		resp.Body.Close()
		t.Cleanup(func() { conn.Close() })
		return conn
	}
}

// readParts returns the next message that is no beat.
func readParts(t *testing.T, conn *websocket.Conn) (parts []Part) {
	t.Helper()
	for len(parts) == 0 {
		if err := conn.ReadJSON(&parts); err != nil {
			t.Fatal(err)
		}
	}
	return parts
}

func TestAPageThatIsAlwaysStaleIsStillPinged(t *testing.T) {
	conn := open(t, 10*time.Millisecond, func(context.Context) ([]Part, error) { return []Part{{"a", rand.Text()}}, nil })("/")
	pings := 0
	conn.SetPingHandler(func(string) error {
		if pings++; pings == 3 {
			return io.EOF
		}
		return nil
	})
	var err error
	for err == nil {
		_, _, err = conn.ReadMessage()
	}
	if pings != 3 {
		t.Errorf("it got %d pings, then %v", pings, err)
	}
}

func TestBrowsersShareARenderingAndNoneGoesBackInTime(t *testing.T) {
	var state atomic.Int64
	var rendering atomic.Bool
	dial := open(t, time.Minute, func(context.Context) ([]Part, error) {
		if rendering.Swap(true) {
			t.Error("one page is rendered twice at once")
		}
		defer rendering.Store(false)
		seen := state.Load()
		time.Sleep(2 * time.Millisecond)
		return []Part{{"fixed", "text"}, {"state", fmt.Sprint(seen)}}, nil
	})
	var conns []*websocket.Conn
	for i := range 20 {
		state.Store(int64(i))
		conns = append(conns, dial("/"))
		if got := readParts(t, conns[i]); len(got) != 2 || got[1].HTML != strconv.Itoa(i) {
			t.Fatalf("a page that was loaded at %d was first sent %v", i, got)
		}
	}
	state.Store(100)
	if got := readParts(t, conns[19]); len(got) != 1 || got[0] != (Part{"state", "100"}) {
		t.Errorf("a change was sent as %v", got)
	}
	for _, conn := range conns[:19] {
		for got := ""; got != "100"; {
			parts := readParts(t, conn)
			got = parts[len(parts)-1].HTML
		}
	}
}

func TestABrowserThatStopsReadingHoldsOnePageAndDelaysNobody(t *testing.T) {
	const size, states, stalled = 256 << 10, 200, 5
	// Pages that were rendered during a collection would count as held.
	var measuring sync.Mutex
	dial := open(t, time.Minute, func(context.Context) ([]Part, error) {
		measuring.Lock()
		defer measuring.Unlock()
		return []Part{{"a", rand.Text() + strings.Repeat("x", size)}}, nil
	})
	heap := func() int {
		measuring.Lock()
		defer measuring.Unlock()
		var stats runtime.MemStats
		// The second empties the pools.
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	for range stalled {
		dial("/")
	}
	// These are far more than the kernel buffers for a socket.
	reading := dial("/")
	for range states {
		if _, _, err := reading.ReadMessage(); err != nil {
			t.Fatal(err)
		}
	}
	if pages := (heap() - before) / size; pages > states/4 {
		t.Errorf("%d stalled browsers hold %d pages", stalled, pages)
	}
}
