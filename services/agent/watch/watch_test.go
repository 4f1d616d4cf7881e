package watch

import (
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/fsnotify/fsnotify"
)

// rig watches a/b/c/file, and a mark beside it.
type rig struct {
	t   *testing.T
	top string
	w   *Watcher
}

const file = "a/b/c/file"

func newRig(t *testing.T, open func() (*fsnotify.Watcher, error)) *rig {
	t.Parallel()
	r := &rig{t: t, top: t.TempDir()}
	r.write(file)
	r.w = start(r.top, slog.New(slog.DiscardHandler), open)
	t.Cleanup(r.w.Close)
	r.w.Set([]string{r.at(file), r.at("mark")})
	return r
}

func (r *rig) at(path string) string { return filepath.Join(r.top, path) }

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) write(path string) {
	r.must(os.MkdirAll(filepath.Dir(r.at(path)), 0o755))
	r.must(os.WriteFile(r.at(path), []byte("x"), 0o644))
}

func (r *rig) rename(from, to string) { r.must(os.Rename(r.at(from), r.at(to))) }

// await returns all that is told up to and with path.
func (r *rig) await(path string) (told []string) {
	r.t.Helper()
	for !slices.Contains(told, r.at(path)) {
		select {
		case paths := <-r.w.Changes():
			told = append(told, paths...)
		case <-time.After(30 * time.Second):
			r.t.Fatalf("%s was never told", path)
		}
	}
	return told
}

// told reports whether anything done so far counted as a change to the file.
func (r *rig) told() bool {
	r.t.Helper()
	var told []string
	for range 2 {
		r.write("mark")
		told = append(told, r.await("mark")...)
	}
	return slices.Contains(told, r.at(file))
}

func TestEveryKindOfChangeIsToldAndTheWatchSurvivesIt(t *testing.T) {
	for name, change := range map[string]func(*rig){
		"written":             func(r *rig) { r.write(file) },
		"chmod":               func(r *rig) { r.must(os.Chmod(r.at(file), 0o600)) },
		"deleted":             func(r *rig) { r.must(os.Remove(r.at(file))) },
		"renamed over":        func(r *rig) { r.write("a/new"); r.rename("a/new", file) },
		"folder deleted":      func(r *rig) { r.must(os.RemoveAll(r.at("a"))) },
		"folder renamed":      func(r *rig) { r.rename("a", "old") },
		"folder swapped":      func(r *rig) { r.write("new/c/file"); r.rename("a/b", "old"); r.rename("new", "a/b") },
		"folder put back":     func(r *rig) { r.rename("a", "old"); r.rename("old", "a") },
		"renamed and deleted": func(r *rig) { r.rename("a/b", "old"); r.must(os.RemoveAll(r.at("old"))) },
		"top deleted":         func(r *rig) { r.must(os.RemoveAll(r.top)) },
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fsnotify.NewWatcher)
			change(r)
			r.await(file)
			for range 2 {
				r.told()
				r.write(file)
				r.await(file)
			}
		})
	}
}

func TestNeighboursAndDroppedPathsAreNotTold(t *testing.T) {
	r := newRig(t, fsnotify.NewWatcher)
	r.write("a/b/c/other")
	r.write("a/elsewhere/file")
	if r.told() {
		t.Error("a neighbour counted as a change")
	}
	r.w.Set([]string{r.at("mark")})
	r.write(file)
	if r.told() {
		t.Error("a dropped path is still watched")
	}
}

func TestLostEventsCountAsAChangeToEverything(t *testing.T) {
	var notify *fsnotify.Watcher
	r := newRig(t, func() (w *fsnotify.Watcher, err error) {
		notify, err = fsnotify.NewWatcher()
		return notify, err
	})
	notify.Errors <- fsnotify.ErrEventOverflow
	if told := r.await(file); !slices.Contains(told, r.at("mark")) {
		t.Errorf("told only %v", told)
	}
}

func TestWithoutWatchesPathsArePolled(t *testing.T) {
	r := newRig(t, func() (*fsnotify.Watcher, error) { return nil, errors.New("too many open files") })
	r.await(file)
	r.await(file)
}

func TestAStarStandsForTheNamesInItsFolder(t *testing.T) {
	r := newRig(t, fsnotify.NewWatcher)
	r.w.Set([]string{r.at("a/b/*")})
	r.write("a/b/stray")
	r.await("a/b/*")
}
