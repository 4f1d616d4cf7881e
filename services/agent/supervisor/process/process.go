// Package process runs plugins as unprivileged processes.
//
// Each copy has a keeper: this program again, which is the plugin's parent, stores its output and exit
// status, and outlives the agent. The keeper holds a named pipe open for as long as it lives. The
// agent finds it and stops it by that pipe alone, so no process id is ever trusted.
package process

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/google/uuid"

	"drover/services/agent/durable"
	"drover/services/agent/supervisor/copies"
	"drover/services/agent/supervisor/runner"
)

// An instance's folder holds programFile and a folder for each copy, which holds the rest.
const (
	programFile = "program"
	recordFile  = "copy.json"
	pipeFile    = "keeper"
	caveatFile  = "caveat"
	exitFile    = "exit.json"
	outputFile  = "output"
	olderFile   = "output.1"
)

// pollEvery paces the waits for a keeper's end, and for more output.
const pollEvery = 50 * time.Millisecond

// Config says how processes are run.
type Config struct {
	// Dir is the runtime's own folder.
	Dir string
	// Stages is a folder outside Dir for the working folders, which another user must be able to reach.
	Stages string
	// User runs the plugins. It is nobody by default if the agent is root, and else the agent's own.
	User    string
	Network copies.Network
}

type backend struct {
	Config
	// account is nil if plugins run as the agent's user.
	account *syscall.Credential
}

// record is what the agent knows of a copy before it starts.
type record struct {
	Address copies.Address `json:"address"`
	// Stage holds the program and the working folder.
	Stage string `json:"stage"`
}

// Open returns the runtime.
func Open(cfg Config) (runner.Runtime, error) {
	account, err := lookUp(cfg.User)
	if err != nil {
		return nil, fmt.Errorf("--supervisor-user: %w", err)
	}
	return copies.New(&backend{cfg, account}, cfg.Network), nil
}

func (b *backend) folder(id uuid.UUID) string { return filepath.Join(b.Dir, id.String()) }

func (b *backend) copyFolder(id uuid.UUID, name copies.Name) string {
	return filepath.Join(b.folder(id), name.String())
}

// entries returns none for a folder that does not exist.
func entries(dir string) ([]os.DirEntry, error) {
	list, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return list, err
}

func (b *backend) Instances(context.Context) (ids []uuid.UUID, err error) {
	list, err := entries(b.Dir)
	for _, entry := range list {
		if id, err := uuid.Parse(entry.Name()); err == nil {
			ids = append(ids, id)
		}
	}
	return ids, err
}

func (b *backend) Admit(want runner.Instance) error {
	switch {
	case want.Foreign:
		return copies.ErrForeign
	case want.Run.Binary == nil:
		return fmt.Errorf("version %s has no binary, and this supervisor runs processes", want.Run.Version)
	}
	return nil
}

func (b *backend) List(_ context.Context, id uuid.UUID) (all []copies.Copy, err error) {
	list, err := entries(b.folder(id))
	for _, entry := range list {
		name, ok := copies.ParseName(entry.Name())
		if !ok {
			continue
		}
		dir := b.copyFolder(id, name)
		c := copies.Copy{Name: name, Address: readRecord(dir).Address}
		if c.Running, err = ring(dir, nil); err != nil {
			return nil, err
		}
		if c.Running {
			caveat, _ := os.ReadFile(filepath.Join(dir, caveatFile)) // mostly there is none
			c.Caveat = string(caveat)
		} else {
			c.Exit = readExit(dir)
		}
		all = append(all, c)
	}
	return all, err
}

// readRecord returns the zero record if the agent died before it wrote one, and so before it started anything.
func readRecord(dir string) (r record) {
	_ = durable.ReadJSON(filepath.Join(dir, recordFile), &r)
	return r
}

func readExit(dir string) (exit *copies.Exit) {
	if durable.ReadJSON(filepath.Join(dir, exitFile), &exit) != nil {
		return nil
	}
	return exit
}

// ring reports whether a copy's keeper lives. Any message makes it stop the copy.
func ring(dir string, message []byte) (bool, error) {
	fd, err := syscall.Open(filepath.Join(dir, pipeFile), syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if errors.Is(err, syscall.ENXIO) || errors.Is(err, syscall.ENOENT) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("cannot look for the keeper in %s: %w", dir, err)
	}
	if len(message) > 0 {
		_, _ = syscall.Write(fd, message) // it fails if the keeper has just ended, or has been told often enough
	}
	return true, syscall.Close(fd)
}

func (b *backend) Stop(ctx context.Context, id uuid.UUID, name copies.Name) error {
	dir := b.copyFolder(id, name)
	for message := []byte{0}; ; message = nil {
		alive, err := ring(dir, message)
		if err != nil {
			return err
		}
		if !alive {
			break
		}
		if err := pause(ctx); err != nil {
			return err
		}
	}
	// A keeper that was killed has not tidied up.
	if stage := readRecord(dir).Stage; stage != "" && readExit(dir) == nil {
		killStrays(workFolder(stage))
		return clearStage(stage)
	}
	return nil
}

func pause(ctx context.Context) error {
	select {
	case <-time.After(pollEvery):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (b *backend) Delete(_ context.Context, id uuid.UUID, name copies.Name) error {
	return os.RemoveAll(b.copyFolder(id, name))
}

func (b *backend) Forget(id uuid.UUID) error { return os.RemoveAll(b.folder(id)) }
