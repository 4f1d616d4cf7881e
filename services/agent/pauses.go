package agent

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sys/unix"

	"drover/models/protocol"
	"drover/services/agent/durable"
	"drover/services/agent/pause"
)

// startPatience is how long the first run waits to hear of pauses made while the agent was stopped.
const startPatience = 5 * time.Second

// pauses is a running agent's copy of the pause file, which commands also write.
type pauses struct {
	mu   sync.Mutex
	list pause.List
	// moved tells the countdown that the next end may have changed.
	moved signal
	// heard tells the engine that the server has had its say, or cannot be reached.
	heard signal
}

func (p *pauses) current() pause.List {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.list) == 0 {
		return nil
	}
	return p.list.At(pause.Now())
}

// paths returns what was paused at the last look.
func (p *pauses) paths() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.list.Paths()
}

// nextEnd returns how long to wait before looking again, and whether there is anything to wait for.
func (p *pauses) nextEnd() (time.Duration, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait, inForce := clockCheck, p.list.InForce().At(pause.Now())
	for _, one := range inForce {
		wait = min(wait, one.Left)
	}
	return wait, len(inForce) > 0
}

// syncPauses takes in the file and what the server has told, and wakes the loops if that is news.
// With save it stores the time that is left, so that reboots with a stuck clock still use it up.
func (a *agent) syncPauses(told protocol.Pauses, save bool) {
	p := &a.pauses
	p.mu.Lock()
	defer p.mu.Unlock()
	lock := flock.New(filepath.Join(a.dir, pauseLockFile))
	err := lock.Lock()
	defer lock.Close()
	stored, now, unread := readPauses(a.dir)
	// The copy in memory stands in for a file that is damaged or cannot be written.
	list := stored.Join(p.list.At(now)).Hear(told, now)
	if unread != nil || !list.Alike(stored) || save && len(list.InForce()) > 0 {
		err = errors.Join(err, unread, durable.WriteJSON(filepath.Join(a.dir, pauseFile), list))
	}
	if err != nil {
		a.log.Error("cannot keep the pauses on disk", "error", err)
	}
	before := p.list
	if p.list = list; list.Alike(before) {
		return
	}
	if !slices.Equal(list.Paths(), before.Paths()) {
		a.log.Info("the pauses have changed", "in_force", len(list.Paths()))
		a.inputs.raise()
	}
	a.outputs.raise()
	p.moved.raise()
}

// keepPauses ends each pause on time, and takes in what a command has stored, until ctx ends.
func (a *agent) keepPauses(ctx context.Context) {
	rung := make(signal, 1)
	stop, err := listen(a.dir, rung)
	if err != nil {
		a.log.Warn("cannot listen for pauses, so one that ends is noticed late", "error", err)
	} else {
		defer stop()
	}
	for {
		a.syncPauses(protocol.Pauses{}, true)
		var due <-chan time.Time
		if wait, ends := a.pauses.nextEnd(); ends || err != nil {
			due = time.After(wait)
		}
		select {
		case <-rung:
		case <-a.pauses.moved:
		case <-due:
		case <-ctx.Done():
			return
		}
	}
}

// listen raises rung at each ring. A FIFO uses up none of the machine's few inotify instances.
func listen(dir string, rung signal) (stop func(), err error) {
	path := filepath.Join(dir, bellFile)
	if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := unix.Mkfifo(path, 0o600); err != nil {
		return nil, err
	}
	// Being a writer too keeps it from reading as ended between rings.
	bell, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return nil, err
	}
	go func() {
		for rings := make([]byte, 64); ; rung.raise() {
			if _, err := bell.Read(rings); err != nil {
				return
			}
		}
	}()
	return func() { _, _ = bell.Close(), os.Remove(path) }, nil
}

// ring tells a running agent to read the pause file. One that is stopped does so when it starts.
func ring(dir string) {
	if fd, err := unix.Open(filepath.Join(dir, bellFile), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
		_, _ = unix.Write(fd, []byte{1}) // a full bell has been rung already
		_ = unix.Close(fd)
	}
}

// enterRun holds the lock that a pause command waits for, and reads the pauses
// under it. So a run either knows of a pause or ends before that command does.
func (e *engine) enterRun() (leave func()) {
	lock := flock.New(filepath.Join(e.dir, runLockFile))
	if err := lock.Lock(); err != nil {
		e.log.Warn("cannot lock the run", "error", err)
	}
	e.syncPauses(protocol.Pauses{}, false)
	return func() { _ = lock.Close() }
}

// nodePaused reports whether a pause takes in the whole node.
func (e *engine) nodePaused() bool { return slices.Contains(e.pauses.paths(), "") }

// held returns why a run with these results could not change everything, given the reason so far.
func (e *engine) held(results []protocol.ResourceResult, held protocol.Held) protocol.Held {
	if e.nodePaused() || slices.ContainsFunc(results, func(r protocol.ResourceResult) bool { return r.Paused }) {
		return protocol.HeldByPause
	}
	return held
}

// sendPauses tells the server of pauses that have begun or ended since it was last told.
func (s *session) sendPauses() error {
	list := s.pauses.current()
	if len(list) == 0 || list.Alike(s.toldPauses) {
		return nil
	}
	s.toldPauses = list
	return s.wire.send(protocol.Message{Pauses: new(list.Tell())})
}
