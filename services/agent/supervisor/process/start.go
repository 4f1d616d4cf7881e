package process

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"drover/services/agent/durable"
	"drover/services/agent/supervisor/copies"
	"drover/services/agent/supervisor/runner"
)

const defaultPath = "/usr/local/bin:/usr/bin:/bin"

// Start records the copy first, and opens its pipe before the keeper exists. So whenever the
// agent dies, the next one finds either a copy that runs or one that never will.
func (b *backend) Start(_ context.Context, want runner.Instance, name copies.Name, at copies.Address) (err error) {
	dir := b.copyFolder(want.ID, name)
	p := plan{
		Program: filepath.Join(b.folder(want.ID), programFile), Name: programName(want.Run.Binary.URL),
		Stage:   filepath.Join(b.stageParent(dir), "drover-plugin-"+strings.ToLower(rand.Text())),
		Account: b.account, Limits: want.Run.Limits, Secrets: slices.Collect(maps.Values(want.Secrets)),
	}
	p.Args, p.Env = copies.Command(want, at.Listen.String(), at.Port)
	p.Env = append([]string{"PATH=" + defaultPath, "HOME=" + workFolder(p.Stage), "TMPDIR=" + workFolder(p.Stage)}, p.Env...)
	if _, err := os.Stat(p.Program); err != nil {
		return err
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, os.RemoveAll(dir))
		}
	}()
	if err := durable.WriteJSON(filepath.Join(dir, recordFile), record{Address: at, Stage: p.Stage}); err != nil {
		return err
	}
	if err := syscall.Mkfifo(filepath.Join(dir, pipeFile), 0o600); err != nil {
		return err
	}
	pipe, err := os.OpenFile(filepath.Join(dir, pipeFile), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer pipe.Close()
	self, err := ownProgram()
	if err != nil {
		return err
	}
	keeper := &exec.Cmd{
		Path: self, Args: []string{keeperName, want.Plugin, name.String()}, Dir: dir, Env: []string{"GOMAXPROCS=1"},
		ExtraFiles: []*os.File{pipe}, SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	// The plan has secrets, so it is in no argument and no file.
	input, err := keeper.StdinPipe()
	if err != nil {
		return err
	}
	if err := keeper.Start(); err != nil {
		return err
	}
	err = errors.Join(json.NewEncoder(input).Encode(p), input.Close())
	go func() { _ = keeper.Wait() }() // what matters of its end is in exitFile
	return err
}

// programName is the file's own, since some programs go by the name that they are called.
func programName(address string) string {
	if u, err := url.Parse(address); err == nil {
		if name := path.Base(u.Path); name != "." && filepath.IsLocal(name) {
			return name
		}
	}
	return "plugin"
}
