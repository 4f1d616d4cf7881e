package faults

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/fsnotify/fsnotify"
)

// contents fills several pages, and has its mark at both ends, so that any part or mixture of two shows.
func contents(mark string) string {
	return mark + "\n" + strings.Repeat(strings.Repeat("=", 1023)+"\n", 12) + mark + "\n"
}

// readMark returns the mark of a whole file.
func readMark(path string) (string, error) {
	text, err := os.ReadFile(path)
	mark, _, _ := strings.Cut(string(text), "\n")
	if err == nil && string(text) != contents(mark) {
		err = fmt.Errorf("%s has %d bytes, which begin with %.20q: %w", path, len(text), text, errTorn)
	}
	return mark, err
}

var errTorn = errors.New("that is no whole version")

// watchFiles reads each managed file whenever it changes. A write under its own name is wrong even if no reader sees it half done.
func (r *rig) watchFiles() {
	var err error
	r.watcher, err = fsnotify.NewWatcher()
	must(r.t, err)
	var loops sync.WaitGroup
	loops.Go(func() {
		for event := range r.watcher.Events {
			if filepath.Ext(event.Name) != ".conf" {
				continue
			}
			if _, err := readMark(event.Name); errors.Is(err, errTorn) {
				r.history.violate(fileTorn, "%v", err)
			} else if event.Has(fsnotify.Write) {
				r.history.violate(fileTorn, "%s was written in place", event.Name)
			}
		}
	})
	loops.Go(func() {
		for err := range r.watcher.Errors {
			r.history.Printf("the watch on managed files: %v", err)
		}
	})
	r.t.Cleanup(func() {
		_ = r.watcher.Close()
		loops.Wait()
	})
}
