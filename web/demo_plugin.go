package web

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/agent/supervisor"
	"drover/services/fleetfile"
	"drover/services/query"
)

//go:embed demo_plugin.yaml
var demoPlugin []byte

// demoOffers names the agent that offers to be a supervisor, and so waits for a person.
var demoOffers = map[string]spec.Runtime{"edge-2": spec.RunProcess}

// demoHosts is how many nodes a model of the demo makes supervisors.
const demoHosts = 2

// openDemoStages lets the user as whom root runs plugins pass through to their working
// folders, which would otherwise have to lie outside the demo's. That user can list nothing on the way.
func (s *server) openDemoStages() error {
	if os.Geteuid() != 0 {
		return nil
	}
	var err error
	for _, node := range demoNodes {
		err = errors.Join(err, os.Chmod(filepath.Join(s.demoFolder(node.name), "root"), 0o700), os.Chmod(s.demoFolder(node.name), 0o711))
	}
	if err != nil {
		return err
	}
	return errors.Join(os.Chmod(s.demoFolder(""), 0o711), os.Chmod(s.folder.path, 0o711))
}

// addDemoPlugin adds the plugin once. Its binary is a copy of this program, whose checksum therefore outlasts a rebuild.
func (s *server) addDemoPlugin(ctx context.Context, admin models.Actor) error {
	program := filepath.Join(s.folder.path, "hello")
	if _, err := os.Stat(program); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	sum, err := copySelf(program + ".part")
	if err != nil {
		return err
	}
	if err := s.awaitDemoHosts(ctx, admin); err != nil {
		return err
	}
	binary, _ := json.Marshal(spec.Binary{URL: (&url.URL{Scheme: "file", Path: program}).String(), SHA256: sum}) // strings always encode
	if err := os.Rename(program+".part", program); err != nil {
		return err
	}
	// The program's name now says that this is done, so a stop must not cut it short.
	_, err = s.fleet.Apply(context.WithoutCancel(ctx), admin, []fleetfile.File{{Name: "demo_plugin.yaml", Content: bytes.ReplaceAll(demoPlugin, []byte("BINARY"), binary)}}, false)
	return err
}

// awaitDemoHosts keeps the first supervisor to arrive from getting every replica.
func (s *server) awaitDemoHosts(ctx context.Context, admin models.Actor) error {
	for {
		page, err := s.supervisors.Supervisors(ctx, admin, query.List{}.Where("state", string(models.SupervisorEnabled)))
		unready := func(sup models.Supervisor) bool { return !sup.Online || sup.Fault != "" || sup.Labels["pool"] == "" }
		if err != nil || len(slices.DeleteFunc(page.Items, unready)) >= demoHosts {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(arrivalGap):
		}
	}
}

func copySelf(to string) (checksum string, err error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	self, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer self.Close()
	file, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return "", err
	}
	sum := sha256.New()
	_, err = io.Copy(io.MultiWriter(file, sum), self)
	return fmt.Sprintf("%x", sum.Sum(nil)), errors.Join(err, file.Close())
}

// stopDemoPlugins ends the processes of every agent in the demo's folder, which would otherwise outlive it.
func stopDemoPlugins(ctx context.Context, folder string) error {
	agents, err := fs.Glob(os.DirFS(folder), "*/*/agent")
	for _, dir := range agents {
		err = errors.Join(err, supervisor.StopProcesses(ctx, filepath.Join(folder, dir)))
	}
	return err
}
