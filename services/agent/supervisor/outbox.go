package supervisor

import (
	"sync"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/agent/supervisor/runner"
)

const (
	// sendEvery is how long lines gather before they are sent.
	sendEvery = 250 * time.Millisecond
	// maxGathered bounds the text that waits for one instance, in bytes.
	maxGathered = 128 << 10
)

// outbox gathers the lines of followed instances. It keeps the newest that fit, so that no plugin waits for the server.
type outbox struct {
	ready func()

	mu      sync.Mutex
	batches map[uuid.UUID]*batch
	due     bool
}

type batch struct {
	lines []protocol.PluginLine
	size  int
	// dropped counts those before lines, of which lastDropped is the last.
	dropped     int64
	lastDropped protocol.PluginLine
}

func (o *outbox) add(id uuid.UUID, line protocol.PluginLine) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.batches == nil {
		o.batches = map[uuid.UUID]*batch{}
		time.AfterFunc(sendEvery, func() {
			o.mu.Lock()
			o.due = true
			o.mu.Unlock()
			o.ready()
		})
	}
	b := o.batches[id]
	if b == nil {
		b = &batch{}
		o.batches[id] = b
	}
	b.lines, b.size = append(b.lines, line), b.size+len(line.Text)
	// The line that tells of dropped ones needs room too.
	for b.size > maxGathered || len(b.lines)+int(min(b.dropped, 1)) > protocol.PluginBacklog {
		b.dropped, b.lastDropped = b.dropped+1, b.lines[0]
		b.lines, b.size = b.lines[1:], b.size-len(b.lastDropped.Text)
	}
}

// take returns what has gathered, once it is time.
func (o *outbox) take() (all []protocol.PluginOutput) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.due {
		return nil
	}
	for id, b := range o.batches {
		if b.dropped > 0 {
			b.lines = append([]protocol.PluginLine{runner.Dropped(b.dropped, b.lastDropped)}, b.lines...)
		}
		all = append(all, protocol.PluginOutput{InstanceID: id, Lines: b.lines})
	}
	o.batches, o.due = nil, false
	return all
}

// Output returns the messages that are due.
func (s *Supervisor) Output() []protocol.PluginOutput { return s.outbox.take() }
