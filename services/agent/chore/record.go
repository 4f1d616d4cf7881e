// Package chore keeps the agent's record of each command and upgrade, so that none begins twice, and runs the commands.
package chore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/agent/durable"
)

const (
	folder      = "chores"
	outcomeFile = "outcome.json"
	// Remembered is how long a record is kept. It outlasts every timeout, and most backups that a server may be restored from.
	Remembered = 90 * 24 * time.Hour
)

// Record is one chore's folder. That it exists says that the chore has begun.
type Record struct {
	ID  uuid.UUID
	dir string
}

// Of returns a chore's record in an agent's data folder.
func Of(dataDir string, id uuid.UUID) Record {
	return Record{id, filepath.Join(dataDir, folder, id.String())}
}

func (r Record) file(name string) string { return filepath.Join(r.dir, name) }

// Begin reports whether the caller is the first to begin the chore. That is then on disk.
func (r Record) Begin() (first bool, err error) {
	parent := filepath.Dir(r.dir)
	if err := durable.Mkdir(parent); err != nil {
		return false, err
	}
	if err := os.Mkdir(r.dir, 0o700); errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	forgetOld(parent)
	return true, durable.SyncDir(parent)
}

func forgetOld(parent string) {
	entries, _ := os.ReadDir(parent) // the next chore tries again
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > Remembered {
			_ = os.RemoveAll(filepath.Join(parent, entry.Name()))
		}
	}
}

// Write stores how the chore stands.
func (r Record) Write(outcome protocol.Outcome) error {
	return durable.WriteJSON(r.file(outcomeFile), outcome)
}

// Read returns what was last stored, which is nothing if the file is missing or damaged.
func (r Record) Read() (outcome protocol.Outcome) {
	if durable.ReadJSON(r.file(outcomeFile), &outcome) != nil {
		outcome = protocol.Outcome{}
	}
	outcome.ID = r.ID
	return outcome
}
