// Package supervisor runs the plugins that a node's manifest asks for, and says how they stand.
//
// Like the rest of the agent it works from the cache, and never waits for the server. A crew looks
// after one runtime, and has a worker for each instance, so that no instance waits for another.
package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/google/uuid"

	"drover/models/spec"
	"drover/services/agent/cache"
	"drover/services/agent/durable"
	"drover/services/resources"
)

// What a supervisor keeps in the agent's data folder.
const (
	folder     = "plugins"
	memoryFile = "supervisor.json"
)

// Config is what a supervisor is told once.
type Config struct {
	Node    uuid.UUID
	DataDir string
	// Offer is the runtime that the agent was started with, if any.
	Offer    spec.Runtime
	Settings Settings
	Observe  bool
	Mask     *resources.Mask
	Log      *slog.Logger
	// Changed is called when Status may have news, and Printed when Output has. Neither may wait for the server.
	Changed, Printed func()
}

// Supervisor is safe for concurrent use.
type Supervisor struct {
	Config
	ctx     context.Context
	running sync.WaitGroup
	outbox  outbox

	// mu guards what follows, and each crew's and worker's part that says so.
	mu     sync.Mutex
	memory memory
	orders orders
	// runtime is the one in use. Any other crew only clears away what an earlier one left.
	runtime spec.Runtime
	crews   map[spec.Runtime]*crew
	// fault is why the orders are not carried out, whatever the runtime.
	fault string
	// session ends with the connection, and is nil while there is none.
	session context.Context
}

// memory is what must outlast the agent.
type memory struct {
	// Runtimes may still have instances. The last is the latest.
	Runtimes []spec.Runtime `json:"runtimes"`
	// Local is the address by which the agent last reached the server.
	Local netip.Addr `json:"local"`
}

func memoryPath(dataDir string) string { return filepath.Join(dataDir, folder, memoryFile) }

// Remains reports whether plugins may be left from an earlier run of the agent.
func Remains(dataDir string) bool {
	_, err := os.Stat(memoryPath(dataDir))
	return err == nil
}

// New returns a supervisor that does nothing until it is given a manifest, and stops when ctx ends.
func New(ctx context.Context, cfg Config) *Supervisor {
	s := &Supervisor{Config: cfg, ctx: ctx, crews: map[spec.Runtime]*crew{}, outbox: outbox{ready: cfg.Printed}}
	if err := durable.ReadJSON(memoryPath(cfg.DataDir), &s.memory); err != nil {
		s.Log.Warn("cannot read which runtimes have run plugins", "error", err)
	}
	return s
}

// Wait returns once it has stopped. The plugins run on.
func (s *Supervisor) Wait() { s.running.Wait() }

// Give puts a manifest into effect. With removed, the node was deleted, and its plugins are left as they are.
func (s *Supervisor) Give(snapshot cache.Snapshot, removed bool) {
	next, err := readOrders(snapshot, s.Mask)
	defer s.Changed()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fault = ""; err != nil {
		next, s.fault = s.orders, err.Error()
		next.given = true
	}
	s.runtime = cmp.Or(s.Offer, next.runtime)
	if used := s.memory.Runtimes; s.runtime == "" && next.given && len(used) > 0 {
		s.runtime = used[len(used)-1]
	}
	switch {
	case s.Observe:
		s.fault = "its agent runs with --observe, and so runs nothing"
	case s.runtime == "" && next.given:
		s.fault = cmp.Or(s.fault, "its agent was started without --supervisor")
	case s.runtime != "" && runtimes[s.runtime] == nil:
		s.fault = fmt.Sprintf("its agent does not know the runtime %q", s.runtime)
	case s.runtime != "":
		others := slices.DeleteFunc(slices.Clone(s.memory.Runtimes), func(r spec.Runtime) bool { return r == s.runtime })
		s.remember(memory{Runtimes: append(others, s.runtime), Local: s.memory.Local})
	}
	next.frozen = next.frozen || removed || s.fault != ""
	s.orders = next
	if s.Observe {
		return
	}
	for _, name := range s.memory.Runtimes {
		if s.crews[name] == nil && runtimes[name] != nil {
			c := newCrew(s, name)
			s.crews[name] = c
			s.running.Go(c.run)
		}
	}
	s.wakeAll()
}

// Connected says that a session has begun, from a local address, and lasts as long as its context.
// Output is followed only meanwhile, and starts with the backlog again.
func (s *Supervisor) Connected(session context.Context, local netip.Addr) {
	s.outbox.take()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.session = session
	s.remember(memory{Runtimes: s.memory.Runtimes, Local: local})
	s.wakeAll()
}

func (s *Supervisor) wakeAll() {
	for c := range maps.Values(s.crews) {
		c.wake.raise()
		for w := range maps.Values(c.workers) {
			w.wake.raise()
		}
	}
}

func (s *Supervisor) localAddress() netip.Addr {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.memory.Local
}

// remember stores m if it is news. Without a runtime there is nothing to remember.
func (s *Supervisor) remember(m memory) {
	before := s.memory
	s.memory = m
	var err error
	switch path := memoryPath(s.DataDir); {
	case m.Local == before.Local && slices.Equal(m.Runtimes, before.Runtimes):
	case len(m.Runtimes) == 0:
		err = os.RemoveAll(path)
	default:
		if err = durable.Mkdir(filepath.Dir(path)); err == nil {
			err = durable.WriteJSON(path, m)
		}
	}
	if err != nil {
		s.Log.Error("cannot store which runtimes run plugins", "error", err)
	}
}

// signal wakes a loop. Any number of raises before it looks count as one.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
