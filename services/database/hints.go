package database

import (
	"context"
	"crypto/rand"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
)

// Topic names something that readers wait for.
type Topic string

const (
	channel = "drover"
	// mergeWindow is the least time between two NOTIFYs from one server.
	mergeWindow = 10 * time.Millisecond
)

// Hints says that a topic has news, and never what the news is. A hint can be
// lost, so a reader catches up from the tables, and also does so on a timer.
type Hints struct {
	pool *pgxpool.Pool
	log  *slog.Logger
	// self marks this server's notifications, whose readers were woken directly.
	self string
	wake chan struct{}

	mu      sync.Mutex
	readers map[Topic]map[chan struct{}]struct{}
	unsent  map[Topic]struct{}
}

func newHints(pool *pgxpool.Pool, log *slog.Logger) *Hints {
	return &Hints{
		pool: pool, log: log, self: rand.Text(), wake: make(chan struct{}, 1),
		readers: map[Topic]map[chan struct{}]struct{}{}, unsent: map[Topic]struct{}{},
	}
}

// Subscribe returns a channel that is ready whenever the topic has had news
// since it was last read, and a function that ends the subscription.
func (h *Hints) Subscribe(topic Topic) (<-chan struct{}, func()) {
	reader := make(chan struct{}, 1)
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.readers[topic] == nil {
		h.readers[topic] = map[chan struct{}]struct{}{}
	}
	h.readers[topic][reader] = struct{}{}
	return reader, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if delete(h.readers[topic], reader); len(h.readers[topic]) == 0 {
			delete(h.readers, topic)
		}
	}
}

// Nudge makes a channel with room for one ready, and never waits.
func Nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (h *Hints) publish(topics []Topic) {
	if len(topics) == 0 {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, topic := range topics {
		h.unsent[topic] = struct{}{}
		h.wakeReaders(topic)
	}
	Nudge(h.wake)
}

func (h *Hints) wakeReaders(topic Topic) {
	for reader := range h.readers[topic] {
		Nudge(reader)
	}
}

// Run carries hints to and from the other servers until ctx ends.
func (h *Hints) Run(ctx context.Context) error {
	var sender sync.WaitGroup
	defer sender.Wait()
	sender.Go(func() { h.send(ctx) })
	for {
		err := h.listen(ctx)
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(time.Second):
			h.log.Warn("lost the database's notifications; listening again", "error", err)
		}
	}
}

func (h *Hints) send(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-h.wake:
		}
		h.mu.Lock()
		topics := slices.Collect(maps.Keys(h.unsent))
		clear(h.unsent)
		h.mu.Unlock()
		// NOTIFY needs no durability, and a failure is made good by the readers' timers.
		_, _ = h.pool.Exec(ctx, `SELECT set_config('synchronous_commit', 'off', true), pg_notify($1, $2 || ' ' || topic)
			FROM unnest($3::text[]) topic`, channel, h.self, topics)
		time.Sleep(mergeWindow)
	}
}

func (h *Hints) listen(ctx context.Context) error {
	pooled, err := h.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack()
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "LISTEN "+channel); err != nil {
		return err
	}
	// Anything may have happened while nobody listened.
	h.mu.Lock()
	for topic := range h.readers {
		h.wakeReaders(topic)
	}
	h.mu.Unlock()
	for {
		note, err := conn.WaitForNotification(ctx)
		if err != nil {
			return err
		}
		if sender, topic, _ := strings.Cut(note.Payload, " "); sender != h.self {
			h.mu.Lock()
			h.wakeReaders(Topic(topic))
			h.mu.Unlock()
		}
	}
}
