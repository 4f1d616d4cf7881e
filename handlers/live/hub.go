// Package live keeps open console pages current over websockets.
//
// A page is rendered once for all the browsers that show it, and nothing is queued for any.
// Each is sent what has changed since its last message, so a slow one skips states, and delays nobody else.
package live

import (
	"context"
	"sync"
	"time"
)

// maxRenders is how many pages render at once. It leaves most of the database's
// connections to agents and requests, however many tabs are open.
const maxRenders = 4

// Hub holds the open sockets.
type Hub struct {
	// origin is the server's public address, which a proxy may not pass on as the Host.
	origin string
	// pause is the least time between two renders of a page.
	pause time.Duration
	// refresh is how often a page renders unwoken, for what changes without an event.
	refresh time.Duration
	renders chan struct{}
	stopped chan struct{}
	serving sync.WaitGroup

	// mu keeps a socket from joining while Run begins to wait for them all, and comes before any feed's.
	mu    sync.Mutex
	feeds map[string]*feed
}

// NewHub returns a hub with no sockets, for pages served at origin.
func NewHub(origin string) *Hub {
	return &Hub{
		origin:  origin,
		pause:   250 * time.Millisecond,
		refresh: 5 * time.Second,
		renders: make(chan struct{}, maxRenders),
		stopped: make(chan struct{}),
		feeds:   map[string]*feed{},
	}
}

// Run waits for ctx to end, then tells the browsers that the server is
// restarting, and waits for their sockets to close.
func (h *Hub) Run(ctx context.Context) {
	<-ctx.Done()
	h.mu.Lock()
	close(h.stopped)
	h.mu.Unlock()
	h.serving.Wait()
}

// join counts a socket in, unless the hub has stopped.
func (h *Hub) join() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	select {
	case <-h.stopped:
		return false
	default:
		h.serving.Add(1)
		return true
	}
}
