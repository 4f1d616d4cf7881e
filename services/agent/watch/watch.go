// Package watch says which of a set of paths may have changed.
//
// It watches every folder on the way to each path rather than the path itself,
// so it sees a file replaced by a rename, a folder swapped at any level and a
// folder that appears later. It may cry wolf, but does not stay silent: lost
// events count as a change to everything, and what cannot be watched is polled.
package watch

import (
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// Changes are told once events have paused for debounce, or debounceCap after the first.
	debounce    = 20 * time.Millisecond
	debounceCap = 200 * time.Millisecond
	// pollInterval is how often paths that cannot be watched are told as changed.
	pollInterval = time.Second
)

// Watcher watches paths under one folder.
type Watcher struct {
	top  string
	log  *slog.Logger
	open func() (*fsnotify.Watcher, error)

	requests chan request
	changes  chan []string
	lost     chan struct{}
	stop     chan struct{}
	stopped  chan struct{}

	// The rest belongs to loop.
	notify *fsnotify.Watcher
	events <-chan fsnotify.Event
	paths  map[string]bool
	// below lists the paths under each folder that leads to one.
	below map[string][]string
	// armed folders have a watch; blind ones should, but could not get one.
	armed, blind map[string]bool
	// touched names have had an event since the last flush; changed paths wait to be told.
	touched, changed map[string]bool
}

type request struct {
	paths []string
	done  chan struct{}
}

// New returns a watcher for paths under top, which must be a real path, free of links.
func New(top string, log *slog.Logger) *Watcher { return start(top, log, fsnotify.NewWatcher) }

func start(top string, log *slog.Logger, open func() (*fsnotify.Watcher, error)) *Watcher {
	w := &Watcher{
		top: top, log: log, open: open,
		requests: make(chan request), changes: make(chan []string), lost: make(chan struct{}, 1),
		stop: make(chan struct{}), stopped: make(chan struct{}),
		armed: map[string]bool{}, touched: map[string]bool{}, changed: map[string]bool{},
	}
	go w.loop()
	return w
}

// Set replaces the paths, which must be clean and absolute. Any change after it
// returns is told. Links are not followed: a path is watched as far as its first link.
// A last name of "*" stands for all the other names in its folder.
func (w *Watcher) Set(paths []string) {
	r := request{paths, make(chan struct{})}
	w.requests <- r
	<-r.done
}

// Changes delivers paths that may have changed. They pile up while nobody receives.
func (w *Watcher) Changes() <-chan []string { return w.changes }

// Close ends all watches.
func (w *Watcher) Close() {
	close(w.stop)
	<-w.stopped
}

func (w *Watcher) loop() {
	defer close(w.stopped)
	var (
		quiet, overdue, poll <-chan time.Time
		out                  chan<- []string
		ready                []string
	)
	touch := func(name string) {
		w.touched[name] = true
		quiet = time.After(debounce)
		if overdue == nil {
			overdue = time.After(debounceCap)
		}
	}
	flush := func() {
		w.flush()
		quiet, overdue = nil, nil
		if len(w.changed) > 0 {
			out, ready = w.changes, slices.Collect(maps.Keys(w.changed))
		}
	}
	for {
		if poll == nil && len(w.blind) > 0 {
			poll = time.After(pollInterval)
		}
		select {
		case r := <-w.requests:
			w.index(r.paths)
			w.arm()
			close(r.done)
		case event := <-w.events:
			if name := filepath.Clean(event.Name); w.paths[name] || w.below[name] != nil {
				touch(name)
			} else if every := filepath.Join(filepath.Dir(name), "*"); w.paths[every] {
				touch(every)
			}
		case <-w.lost:
			touch(w.top)
		case <-poll:
			poll = nil
			maps.Copy(w.touched, w.blind)
			flush()
		case <-quiet:
			flush()
		case <-overdue:
			flush()
		case out <- ready:
			out, ready = nil, nil
			clear(w.changed)
		case <-w.stop:
			if w.notify != nil {
				_ = w.notify.Close()
			}
			return
		}
	}
}

func (w *Watcher) index(paths []string) {
	w.paths, w.below = make(map[string]bool, len(paths)), map[string][]string{}
	for _, path := range paths {
		if w.paths[path] || !within(w.top, path) {
			continue
		}
		w.paths[path] = true
		w.below[w.top] = append(w.below[w.top], path)
		for dir := filepath.Dir(path); len(dir) > len(w.top); dir = filepath.Dir(dir) {
			w.below[dir] = append(w.below[dir], path)
		}
	}
	w.disarm(func(dir string) bool { return w.below[dir] == nil })
}

// flush turns touched names into changed paths. A touched folder may be another
// folder by now, so its watches are renewed before anyone is told to look.
func (w *Watcher) flush() {
	renew := false
	for name := range w.touched {
		if w.paths[name] {
			w.changed[name] = true
		}
		for _, path := range w.below[name] {
			w.changed[path], renew = true, true
		}
	}
	if renew {
		w.disarm(func(dir string) bool {
			for ; !w.touched[dir]; dir = filepath.Dir(dir) {
				if dir == w.top {
					return false
				}
			}
			return true
		})
		w.arm()
	}
	clear(w.touched)
}

func (w *Watcher) disarm(chosen func(dir string) bool) {
	for dir := range w.armed {
		if chosen(dir) {
			_ = w.notify.Remove(dir) // the watch may have gone with its folder
			delete(w.armed, dir)
		}
	}
}

// arm watches each folder that exists, parents first, so that one made meanwhile is seen by its parent.
func (w *Watcher) arm() {
	wasBlind := len(w.blind) > 0
	w.blind = map[string]bool{}
	for _, dir := range slices.Sorted(maps.Keys(w.below)) {
		if w.armed[dir] || (dir != w.top && !w.armed[filepath.Dir(dir)]) {
			continue
		}
		err := w.add(dir)
		absent := errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
		switch {
		case err == nil:
			w.armed[dir] = true
		case !absent || dir == w.top:
			if !wasBlind && len(w.blind) == 0 {
				w.log.Warn("cannot watch a folder, so polling it", "folder", dir, "error", err)
			}
			w.blind[dir] = true
		}
	}
}

func (w *Watcher) add(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return syscall.ENOTDIR
	}
	if w.notify == nil {
		notify, err := w.open()
		if err != nil {
			return err
		}
		w.notify, w.events = notify, notify.Events
		go w.drain(notify.Errors)
	}
	return w.notify.Add(dir)
}

// drain takes any error, an overflow above all, for lost events. It cannot be part
// of loop: fsnotify may send an error while holding the lock that Add needs.
func (w *Watcher) drain(errs <-chan error) {
	for range errs {
		select {
		case w.lost <- struct{}{}:
		default:
		}
	}
}

func within(dir, path string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
