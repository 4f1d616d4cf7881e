// Package upgrade replaces the agent's binary with one that has shown that it works.
//
// The old binary stays in its place, and its process stays alive to judge the new one, which it runs as a
// child. So nothing has to be put back: whatever ends a trial early, a power cut too, leaves the old agent.
package upgrade

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"drover/models/protocol"
	"drover/services/agent/chore"
	"drover/services/agent/durable"
)

const (
	trialFile = "upgrade.json"
	// previousSuffix names the old binary, which is kept beside the new one.
	previousSuffix = ".previous"
)

// Trial is an upgrade that has begun. It is on disk until it has an outcome.
type Trial struct {
	protocol.Chore
	// Path is the agent's binary, and Candidate the new one, beside it so that a rename can swap them.
	Path      string `json:"path"`
	Candidate string `json:"candidate"`

	dataDir string
}

// Runs reports whether this process runs the binary with a checksum.
func Runs(sum string) bool {
	file, err := os.Open(ownProgram)
	if err != nil {
		return false
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && hex.EncodeToString(hash.Sum(nil)) == sum
}

// Begin records an upgrade of this process's binary.
func Begin(dataDir string, c protocol.Chore) (*Trial, error) {
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	t := &Trial{Chore: c, Path: path, Candidate: filepath.Join(filepath.Dir(path), ".drover-"+rand.Text()), dataDir: dataDir}
	return t, durable.WriteJSON(filepath.Join(dataDir, trialFile), t)
}

// Receive stores the new binary, with the old one's owner and mode. It can be run only once its checksum is right.
func (t *Trial) Receive(content io.Reader) error {
	old, err := os.Stat(t.Path)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(t.Candidate, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(io.MultiWriter(file, hash), io.LimitReader(content, t.Bytes+1)); err != nil {
		return err
	}
	if sum := hex.EncodeToString(hash.Sum(nil)); sum != t.SHA256 {
		return fmt.Errorf("%w: it has the SHA-256 %s", ErrChecksum, sum)
	}
	if owner, ok := old.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(owner.Uid), int(owner.Gid)) // only root may, and for others it stays their own
	}
	return errors.Join(file.Chmod(old.Mode().Perm()), file.Sync(), file.Close())
}

// ErrChecksum means that what arrived is not the binary that was asked for.
var ErrChecksum = errors.New("what arrived is not that binary")

// End stores the upgrade's outcome, and removes what is left of it.
func (t *Trial) End(ending protocol.Ending, message string) error {
	err := chore.Of(t.dataDir, t.ID).Write(protocol.Outcome{Ending: ending, Message: message})
	for _, path := range []string{t.Candidate, filepath.Join(t.dataDir, beatFile), filepath.Join(t.dataDir, trialFile)} {
		if failed := os.Remove(path); !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	return err
}

// Conclude ends the upgrade that an agent finds at its start, if there is one, by the binary that it finds itself to be.
func Conclude(dataDir string) error {
	t := &Trial{dataDir: dataDir}
	if err := durable.ReadJSON(filepath.Join(dataDir, trialFile), t); err != nil || t.Path == "" {
		return err
	}
	if Runs(t.SHA256) {
		return t.End(protocol.EndedWell, "it runs the new binary, "+protocol.Release)
	}
	if before := chore.Of(dataDir, t.ID).Read(); before.Ending != "" {
		return t.End(before.Ending, before.Message)
	}
	return t.End(protocol.EndedBadly, "the agent or its machine stopped during the upgrade"+backOnOld)
}

const backOnOld = "; the node is back on its old binary"

// swap makes the new binary the agent's, in one step. Unless it returns an error, that has happened.
func (t *Trial) swap() error {
	// The spare is a courtesy, which some file systems cannot offer.
	_ = os.Remove(t.Path + previousSuffix)
	_ = os.Link(t.Path, t.Path+previousSuffix)
	if err := os.Rename(t.Candidate, t.Path); err != nil {
		return err
	}
	_ = durable.SyncDir(filepath.Dir(t.Path)) // at worst a power cut brings the old one back
	return nil
}
