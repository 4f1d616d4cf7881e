package copies

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
)

const (
	// lookForCopies is how soon a new copy's output is followed.
	lookForCopies = 250 * time.Millisecond
	// LongestLine is where a backend cuts a line. It is well above protocol.MaxPluginLine, so that a secret is masked whole first.
	LongestLine = 64 << 10
)

// stream follows one copy.
type stream struct {
	// after is the time of the last line passed on.
	after int64
	job   *job
	// final says that the copy had ended before job began.
	final bool
}

// Follow implements runner.Runtime.
func (e *Engine) Follow(ctx context.Context, id uuid.UUID, line func(protocol.PluginLine)) error {
	streams, err := e.backlog(ctx, id, line)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	readers := newJobs()
	defer readers.close()
	for {
		listed := map[Name]bool{}
		for _, c := range e.listed(id) {
			s := cmp.Or(streams[c.Name], &stream{})
			streams[c.Name], listed[c.Name] = s, true
			if s.job.busy() || s.final {
				continue
			}
			s.final = !c.Running
			s.job = readers.start(func(ctx context.Context) error {
				return e.backend.Output(ctx, id, c.Name, protocol.PluginBacklog, c.Running, func(l protocol.PluginLine) {
					mu.Lock()
					defer mu.Unlock()
					if l.UnixNano > s.after {
						s.after = l.UnixNano
						line(l)
					}
				})
			})
		}
		maps.DeleteFunc(streams, func(name Name, s *stream) bool { return !listed[name] && s.job != nil && !s.job.busy() })
		select {
		case <-time.After(lookForCopies):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// listed returns the copies that Keep last saw, which spares the backend a question.
func (e *Engine) listed(id uuid.UUID) []Copy {
	e.mu.Lock()
	defer e.mu.Unlock()
	if in := e.instances[id]; in != nil && in.seen.Load() != nil {
		return *in.seen.Load()
	}
	return nil
}

// backlog passes on the last lines of all copies in order, and returns how far each was read.
func (e *Engine) backlog(ctx context.Context, id uuid.UUID, line func(protocol.PluginLine)) (map[Name]*stream, error) {
	list, err := e.backend.List(ctx, id)
	if err != nil {
		return nil, err
	}
	streams := map[Name]*stream{}
	var lines []protocol.PluginLine
	for _, c := range list {
		s := &stream{final: !c.Running}
		streams[c.Name] = s
		err := e.backend.Output(ctx, id, c.Name, protocol.PluginBacklog, false, func(l protocol.PluginLine) { lines, s.after = append(lines, l), l.UnixNano })
		if err != nil {
			return nil, err
		}
		slices.SortStableFunc(lines, func(a, b protocol.PluginLine) int { return cmp.Compare(a.UnixNano, b.UnixNano) })
		lines = slices.Delete(lines, 0, max(0, len(lines)-protocol.PluginBacklog))
	}
	for _, l := range lines {
		line(l)
	}
	return streams, nil
}
