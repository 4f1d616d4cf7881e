package live

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"drover/services/database"
)

// backOff is how many times longer than its last render a page rests before the next.
const backOff = 4

// feed renders one page for all the browsers that show it.
type feed struct {
	key string
	// joined has it render for a new reader.
	joined chan struct{}
	stop   context.CancelFunc

	mu sync.Mutex
	// readers are woken after each render.
	readers map[chan struct{}]struct{}
	// begun counts the renders, and latest is the last that has ended.
	begun  int
	latest *rendering
}

// rendering is a page's state, encoded and compressed once for all its readers.
type rendering struct {
	number int
	err    error
	parts  []Part
	// version rises when a part differs. changes leads here from the version before, and whole from any.
	version        int
	changes, whole func() (*websocket.PreparedMessage, error)
}

func message(parts []Part) func() (*websocket.PreparedMessage, error) {
	return sync.OnceValues(func() (*websocket.PreparedMessage, error) {
		text, err := json.Marshal(append([]Part{}, parts...))
		if err != nil {
			return nil, err
		}
		return websocket.NewPreparedMessage(websocket.TextMessage, text)
	})
}

// then returns the rendering that follows r, which may be nil.
func (r *rendering) then(number int, parts []Part, err error) *rendering {
	var next rendering
	if r != nil {
		next = *r
	}
	changed := slices.DeleteFunc(slices.Clone(parts), func(part Part) bool { return slices.Contains(next.parts, part) })
	next.number, next.err, next.parts, next.whole = number, err, parts, message(parts)
	if len(changed) > 0 || r == nil {
		next.version, next.changes = next.version+1, message(changed)
	}
	return &next
}

func (h *Hub) keepRendering(ctx context.Context, f *feed, page Page) {
	stale, unsubscribe := page.Subscribe()
	defer unsubscribe()
	for {
		f.mu.Lock()
		f.begun++
		number, last := f.begun, f.latest
		nudged(f.joined)
		f.mu.Unlock()

		started := time.Now()
		parts, err := h.render(ctx, page.Render)
		if err != nil {
			// Its readers hang up, and the next starts afresh.
			h.forget(f)
		}
		f.publish(last.then(number, parts, err))
		rest := max(h.pause, min(backOff*time.Since(started), h.refresh))
		select {
		case <-time.After(rest):
		case <-ctx.Done():
			return
		}
		select {
		case <-stale:
		case <-f.joined:
		case <-time.After(h.refresh - rest):
		case <-ctx.Done():
			return
		}
	}
}

// nudged empties a channel with room for one.
func nudged(c chan struct{}) {
	select {
	case <-c:
	default:
	}
}

func (f *feed) publish(r *rendering) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.latest = r
	for wake := range f.readers {
		database.Nudge(wake)
	}
}

func (h *Hub) render(ctx context.Context, render Render) ([]Part, error) {
	select {
	case h.renders <- struct{}{}:
		defer func() { <-h.renders }()
		return render(ctx)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// reader is one browser's place in a feed.
type reader struct {
	feed *feed
	wake chan struct{}
	// first is the number of the first render to begin after it came. An earlier one could take its page back in time.
	first int
	// version is the last that it was sent, or 0.
	version int
}

// next returns what the reader lacks, or nil.
func (r *reader) next() (*websocket.PreparedMessage, error) {
	r.feed.mu.Lock()
	latest := r.feed.latest
	r.feed.mu.Unlock()
	had := r.version
	switch {
	case latest.err != nil:
		return nil, latest.err
	case latest.number < r.first || latest.version == had:
		return nil, nil
	}
	if r.version = latest.version; had > 0 && latest.version == had+1 {
		return latest.changes()
	}
	return latest.whole()
}

// follow joins the feed of a page, and starts it if nobody else shows that.
func (h *Hub) follow(page Page) *reader {
	h.mu.Lock()
	defer h.mu.Unlock()
	f := h.feeds[page.Key]
	if f == nil {
		ctx, stop := context.WithCancel(context.Background())
		f = &feed{key: page.Key, joined: make(chan struct{}, 1), stop: stop, readers: map[chan struct{}]struct{}{}}
		h.feeds[page.Key] = f
		defer h.serving.Go(func() { h.keepRendering(ctx, f, page) })
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	r := &reader{feed: f, wake: make(chan struct{}, 1), first: f.begun + 1}
	f.readers[r.wake] = struct{}{}
	database.Nudge(f.joined)
	return r
}

func (h *Hub) leave(r *reader) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f := r.feed
	f.mu.Lock()
	defer f.mu.Unlock()
	if delete(f.readers, r.wake); len(f.readers) == 0 {
		if f.stop(); h.feeds[f.key] == f {
			delete(h.feeds, f.key)
		}
	}
}

func (h *Hub) forget(f *feed) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.feeds[f.key] == f {
		delete(h.feeds, f.key)
	}
}
