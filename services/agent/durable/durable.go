// Package durable writes files that a crash or a power cut leaves either old or new.
package durable

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Write replaces the file at path, and returns once the change is on disk.
// A crash may leave a temporary file beside it, whose name starts with a dot.
func Write(path string, data []byte, mode fs.FileMode) error {
	dir := filepath.Dir(path)
	// renameio.WriteFile would keep the mode of a file that is there.
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(dir), renameio.WithStaticPermissions(mode))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // it leaves at worst a temporary file
	if _, err := file.Write(data); err != nil {
		return err
	}
	if err := file.CloseAtomicallyReplace(); err != nil {
		return err
	}
	return SyncDir(dir)
}

// WriteJSON writes v to a file that only its owner can read.
func WriteJSON(path string, v any) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return Write(path, data, 0o600)
}

// ReadJSON reads what WriteJSON wrote. A file that does not exist leaves v as it is.
func ReadJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, v); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// Mkdir makes a folder that only its owner can enter, unless it exists.
// Missing parents, such as /var/lib in an empty image, are open to all.
func Mkdir(dir string) error { return mkdir(filepath.Clean(dir), 0o700) }

func mkdir(dir string, mode fs.FileMode) error {
	parent := filepath.Dir(dir)
	if _, err := os.Stat(parent); errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err := mkdir(parent, 0o755); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(dir, mode); err != nil {
		return err
	}
	// A parent that may be entered but not read cannot be synced, and has had the folder made for us.
	if err := SyncDir(parent); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	return nil
}

// SyncDir makes the renames and removals in a folder durable.
func SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(f.Sync(), f.Close())
}
