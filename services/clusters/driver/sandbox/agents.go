// Package sandbox is the profile type whose machine is a folder on the server, with a real agent in the server's process.
package sandbox

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"drover/services/agent"
)

// tendEvery is how soon the agent of a removed folder is stopped.
const tendEvery = time.Second

var errClosed = errors.New("the server that holds the sandboxes is stopping")

// Sandboxes are those in one folder.
type Sandboxes struct {
	dir, serverURL string
	log            *slog.Logger

	// mu guards the fields below and the sandboxes' folders. Trees are copied without it.
	mu sync.Mutex
	// mark starts every id, and tells this folder's sandboxes from another server's.
	mark   string
	agents map[string]*running
	closed bool
}

// running is an agent that was started and has not been told to stop.
type running struct {
	cancel context.CancelFunc
	// err is set once ended is closed.
	ended chan struct{}
	err   error
}

func (r *running) hasEnded() bool {
	select {
	case <-r.ended:
		return true
	default:
		return false
	}
}

// New returns the sandboxes in dir, which need not exist. Their agents connect to serverURL.
func New(dir, serverURL string, log *slog.Logger) *Sandboxes {
	return &Sandboxes{dir: dir, serverURL: serverURL, log: log, agents: map[string]*running{}}
}

// Run starts the agents of the sandboxes that are not stopped, and stops every agent when ctx ends.
func (s *Sandboxes) Run(ctx context.Context) error {
	defer s.close()
	var last string
	for tick := time.Tick(tendEvery); ; {
		if err := s.locked(s.tend); err == nil {
			last = ""
		} else if err.Error() != last {
			last = err.Error()
			s.log.Error("cannot look after the sandboxes", "error", err)
		}
		select {
		case <-tick:
		case <-ctx.Done():
			return nil
		}
	}
}

func (s *Sandboxes) close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for _, r := range s.agents {
		r.cancel()
	}
	for id := range s.agents {
		s.stop(id)
	}
}

func (s *Sandboxes) locked(work func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed
	}
	if err := s.prepare(); err != nil {
		return err
	}
	return work()
}

// with does work on a sandbox that exists.
func (s *Sandboxes) with(id string, work func(*record) error) error {
	return s.locked(func() error {
		r, err := s.look(id)
		if err != nil {
			return err
		}
		return work(r)
	})
}

// look is load, but it also stops the agent of a sandbox that is gone, and removes what that has written since.
func (s *Sandboxes) look(id string) (*record, error) {
	r, err := s.load(id)
	if errors.Is(err, errGone) && s.agents[id] != nil {
		if err := s.destroy(id); err != nil {
			return nil, err
		}
	}
	return r, err
}

// tend brings the agents into line with the folders.
func (s *Sandboxes) tend() error {
	ids, err := s.list()
	for id := range s.agents {
		ids = append(ids, id)
	}
	slices.Sort(ids)
	for _, id := range slices.Compact(ids) {
		switch r, fault := s.look(id); {
		case errors.Is(fault, errGone):
		case fault != nil:
			err = errors.Join(err, fault)
		case !r.Stopped && s.agents[id] == nil:
			s.start(id, r.Name)
		}
	}
	return err
}

func (s *Sandboxes) start(id, name string) {
	ctx, cancel := context.WithCancel(context.Background())
	r := &running{cancel: cancel, ended: make(chan struct{})}
	s.agents[id] = r
	log := s.log.With("sandbox", name)
	go func() {
		defer close(r.ended)
		if r.err = agent.Run(ctx, agent.Config{Server: s.serverURL, DataDir: s.path(id, agentDir), Root: s.path(id, rootDir), Log: log}); r.err != nil {
			log.Error("the agent stopped", "error", r.err)
		}
	}()
}

func (s *Sandboxes) stop(id string) {
	if r := s.agents[id]; r != nil {
		r.cancel()
		<-r.ended
		delete(s.agents, id)
	}
}
