package resources

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"drover/services/resources/disk"
)

// trialDir holds a journal for each set of changes that may yet be taken back.
const trialDir = "trials"

// trial is a set of changes that stand or fall together. Each is in the journal
// before it is made, so that whoever finds the journal unlocked can take it back.
type trial struct {
	journal  *os.File
	root     string
	undos    []disk.Undo
	accepted bool
}

// record is one line of a journal.
type record struct {
	Root     string      `json:"root"`
	Undos    []disk.Undo `json:"undos,omitempty"`
	Accepted bool        `json:"accepted,omitempty"`
}

// onTrial calls do, and takes back what it changed through spare unless it succeeds.
func (r *run) onTrial(do func() error) error {
	journal, err := r.newJournal()
	if err != nil {
		return fmt.Errorf("start a journal: %w", err)
	}
	defer journal.Close()
	t, kept := &trial{journal: journal, root: r.host.root}, len(r.kept.copies)
	r.trial = t
	err = do()
	r.trial = nil
	if err == nil {
		err = r.tree.Sync()
	}
	if err == nil {
		err = t.write(record{Accepted: true})
	}
	t.accepted = err == nil
	r.tree.Close()
	if endErr := t.end(); endErr != nil {
		return errors.Join(err, endErr)
	}
	if err != nil {
		r.kept.dropFrom(kept)
	}
	return err
}

func (r *run) newJournal() (*os.File, error) {
	dir, err := r.private(trialDir)
	if err != nil {
		return nil, err
	}
	// The folder's lock keeps the journal from being found before it has its own.
	folder, err := openLocked(dir, os.O_RDONLY, unix.LOCK_SH)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	journal, err := openLocked(filepath.Join(dir, rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, unix.LOCK_EX)
	if err != nil {
		return nil, err
	}
	if err := folder.Sync(); err != nil {
		journal.Close()
		return nil, err
	}
	return journal, nil
}

func openLocked(path string, flags, lock int) (*os.File, error) {
	f, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return nil, err
	}
	if err := unix.Flock(int(f.Fd()), lock); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (t *trial) write(line record) error {
	line.Root = t.root
	if err := json.NewEncoder(t.journal).Encode(line); err != nil {
		return err
	}
	t.undos = append(t.undos, line.Undos...)
	return t.journal.Sync()
}

// spare returns e such that the trial, if there is one, can take back its replacement or removal.
func (r *run) spare(e disk.Entry) (disk.Entry, error) {
	if r.trial == nil {
		return e, nil
	}
	e, undo := e.Sparing()
	return e, r.trial.write(record{Undos: []disk.Undo{undo}})
}

// spareAll is spare and then do for each of paths, with one write to the journal.
func (r *run) spareAll(paths []string, do func(path string, e disk.Entry) error) error {
	if r.trial == nil {
		return r.visit(paths, do)
	}
	var undos []disk.Undo
	err := r.visit(paths, func(_ string, e disk.Entry) error {
		_, undo := e.Sparing()
		undos = append(undos, undo)
		return nil
	})
	if err == nil {
		err = r.trial.write(record{Undos: undos})
	}
	if err != nil {
		return err
	}
	return r.visit(paths, func(path string, e disk.Entry) error {
		e, err := e.SparingAs(undos[0])
		if undos = undos[1:]; err != nil {
			return err
		}
		return do(path, e)
	})
}

// end releases or puts back what was spared, and removes the journal once that is on disk.
func (t *trial) end() error {
	tree := disk.NewTree(t.root, false)
	defer tree.Close()
	step, verb := tree.Revert, "take back"
	if t.accepted {
		step, verb = tree.Release, "finish"
	}
	var first error
	for _, undo := range slices.Backward(t.undos) {
		first = cmp.Or(first, tree.Rest(), step(undo))
	}
	if err := cmp.Or(first, tree.Sync()); err != nil {
		return fmt.Errorf("cannot %s the change recorded in %s: %w", verb, t.journal.Name(), err)
	}
	if err := os.Remove(t.journal.Name()); err != nil {
		return err
	}
	// Were the journal to come back after a power cut, it would take back later changes.
	folder, err := os.Open(filepath.Dir(t.journal.Name()))
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// Recover takes back the changes that were on trial when their process died. Every apply begins with it.
func (h *Host) Recover() error {
	return h.deadTrials(func(t *trial) error {
		if h.awaitsPause(t) {
			return nil
		}
		return t.end()
	})
}

// resume is Recover for an apply. A check notes the paths instead, to report them as drift.
func (r *run) resume() error {
	if r.apply {
		return r.host.Recover()
	}
	return r.host.deadTrials(func(t *trial) error {
		for _, undo := range t.undos {
			r.unproven[string(undo.Path)] = !t.accepted
		}
		return nil
	})
}

func (h *Host) deadTrials(visit func(t *trial) error) error {
	if h.StateDir == "" {
		return nil
	}
	folder, err := openLocked(filepath.Join(h.StateDir, trialDir), os.O_RDONLY, unix.LOCK_EX)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, unix.ENOTDIR) {
		return nil
	} else if err != nil {
		return err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(0)
	for _, name := range names {
		err = cmp.Or(err, visitJournal(filepath.Join(folder.Name(), name), h.root, visit))
	}
	return err
}

func visitJournal(path, root string, visit func(t *trial) error) error {
	journal, err := openLocked(path, os.O_RDONLY, unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer journal.Close()
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return nil // its writer finished between our opening and locking it
	}
	t := &trial{journal: journal, root: root}
	// A line that was cut short describes nothing that was done.
	for lines := json.NewDecoder(journal); ; {
		var line record
		if lines.Decode(&line) != nil {
			return visit(t)
		}
		if line.Root != root {
			return nil // runs under other roots share the state folder
		}
		t.undos, t.accepted = append(t.undos, line.Undos...), line.Accepted
	}
}
