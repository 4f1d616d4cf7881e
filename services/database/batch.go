package database

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	batchTimeout = time.Minute
	// maxLanes is how many transactions work off a backlog. With one, the server and PostgreSQL would each wait while the other works.
	maxLanes = 3
)

// ErrLocked is the Err of a call that is to be tried again in a later batch. The others then need not wait for a row that someone holds.
var ErrLocked = errors.New("another transaction holds its row")

// Call is one caller's part of a batch. The batch's function sets Out, or Err to
// refuse this caller alone.
type Call[In, Out any] struct {
	In  In
	Out Out
	Err error

	done chan struct{}
}

// Batch lets many callers share one transaction, and so one wait for the disk.
// A lone caller is served at once; those who come meanwhile go together next.
type Batch[In, Out any] struct {
	db    *DB
	limit int
	write func(*Tx, []*Call[In, Out]) error

	mu      sync.Mutex
	waiting []*Call[In, Out]
	lanes   int
}

// NewBatch returns a Batch that hands write up to limit calls at a time.
func NewBatch[In, Out any](db *DB, limit int, write func(*Tx, []*Call[In, Out]) error) *Batch[In, Out] {
	return &Batch[In, Out]{db: db, limit: limit, write: write}
}

// Do returns once in is committed or refused. If ctx ends first, it may still be committed.
func (b *Batch[In, Out]) Do(ctx context.Context, in In) (Out, error) {
	for wait, began := 10*time.Millisecond, time.Now(); ; wait = min(2*wait, 500*time.Millisecond) {
		out, err := b.try(ctx, in)
		if !errors.Is(err, ErrLocked) || time.Since(began) > batchTimeout {
			return out, err
		}
		time.Sleep(wait)
	}
}

func (b *Batch[In, Out]) try(ctx context.Context, in In) (Out, error) {
	call := &Call[In, Out]{In: in, done: make(chan struct{})}
	b.mu.Lock()
	b.waiting = append(b.waiting, call)
	if b.lanes < maxLanes && len(b.waiting) > b.lanes*b.limit {
		b.lanes++
		go b.drain()
	}
	b.mu.Unlock()
	select {
	case <-call.done:
		return call.Out, call.Err
	case <-ctx.Done():
		var none Out
		return none, ctx.Err()
	}
}

func (b *Batch[In, Out]) drain() {
	for {
		b.mu.Lock()
		n := min(len(b.waiting), b.limit)
		if n < b.limit && b.lanes > 1 {
			// The backlog is gone, and another lane will take the rest.
			n = 0
		}
		calls := slices.Clone(b.waiting[:n])
		b.waiting = slices.Delete(b.waiting, 0, n)
		if n == 0 {
			b.lanes--
		}
		b.mu.Unlock()
		if n == 0 {
			return
		}
		b.run(calls)
	}
}

func (b *Batch[In, Out]) run(calls []*Call[In, Out]) {
	// No one caller's context may cancel the work of the others.
	ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
	defer cancel()
	err := b.db.Transact(ctx, func(tx *Tx) error {
		for _, call := range calls {
			var none Out
			call.Out, call.Err = none, nil
		}
		return b.write(tx, calls)
	})
	if code(err) != "" && len(calls) > 1 {
		// PostgreSQL may have refused one caller's data. Halving finds whose.
		b.run(calls[:len(calls)/2])
		b.run(calls[len(calls)/2:])
		return
	}
	for _, call := range calls {
		if err != nil {
			call.Err = err
		}
		close(call.done)
	}
}
