package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	tree "github.com/otiai10/copy"

	"drover/models/spec"
	"drover/services/agent"
	"drover/services/agent/durable"
	"drover/services/clusters/driver"
)

// What the folder holds, beside a folder for each sandbox.
const (
	markFile     = "mark.json"
	snapshotsDir = "snapshots"
	// scratchDir holds what is being made or removed, so that a sandbox comes and goes by one rename.
	scratchDir = "scratch"
)

// What a sandbox's folder holds.
const (
	recordFile = "sandbox.json"
	rootDir    = "root"
	agentDir   = "agent"
)

// idForm is the key, which makes short ids differ, and then the mark of the server's folder.
var idForm = regexp.MustCompile(`^([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})-([0-9a-f]{8})$`)

var errGone = driver.Refuse("the sandbox's folder is gone")

// record makes a folder a sandbox. The agent never writes it, so it cannot bring a removed sandbox back.
type record struct {
	Name       string     `json:"name"`
	Stopped    bool       `json:"stopped"`
	Properties properties `json:"properties"`
}

func (s *Sandboxes) path(names ...string) string {
	return filepath.Join(append([]string{s.dir}, names...)...)
}

// prepare reads or makes the mark, and on its first success clears what a crash left.
func (s *Sandboxes) prepare() error {
	var stored string
	if err := durable.ReadJSON(s.path(markFile), &stored); err != nil {
		return err
	}
	if s.mark == "" {
		if err := removeTree(s.path(scratchDir)); err != nil {
			return err
		}
		fresh := make([]byte, 4)
		_, _ = rand.Read(fresh) // it never fails
		s.mark = cmp.Or(stored, hex.EncodeToString(fresh))
	}
	if stored != "" {
		return nil
	}
	return cmp.Or(durable.Mkdir(s.dir), durable.WriteJSON(s.path(markFile), s.mark))
}

// owns fails unless id is one that this server would give. Only then is it safe in a path.
func (s *Sandboxes) owns(id string) error {
	switch parts := idForm.FindStringSubmatch(id); {
	case parts == nil:
		return driver.Refuse("%s is not the id of a sandbox", spec.Quote(id))
	case parts[2] != s.mark:
		return fmt.Errorf("the sandbox %s is in another server's data folder", id)
	}
	return nil
}

// idFor returns the id of the sandbox that m.Key names.
func (s *Sandboxes) idFor(m driver.Machine) (string, error) {
	id := m.Key + "-" + s.mark
	if strings.HasPrefix(m.ID, m.Key+"-") {
		id = m.ID // perhaps another server has made it
	}
	return id, s.owns(id)
}

// load returns errGone for a sandbox that is this server's and does not exist.
func (s *Sandboxes) load(id string) (*record, error) {
	if err := s.owns(id); err != nil {
		return nil, err
	}
	var r *record
	if err := durable.ReadJSON(s.path(id, recordFile), &r); err != nil || r != nil {
		return r, err
	}
	return nil, errGone
}

func (r record) save(folder string) error {
	return durable.WriteJSON(filepath.Join(folder, recordFile), r)
}

// list returns the ids of the folders that are this server's.
func (s *Sandboxes) list() (ids []string, err error) {
	entries, err := os.ReadDir(s.dir)
	for _, entry := range entries {
		if s.owns(entry.Name()) == nil {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}

// scratch returns a new, empty folder.
func (s *Sandboxes) scratch() (string, error) {
	if err := os.MkdirAll(s.path(scratchDir), 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(s.path(scratchDir), "")
}

// build fills an empty folder as m's sandbox.
func (s *Sandboxes) build(ctx context.Context, folder string, m driver.Machine) error {
	p, err := s.verify(m)
	if err != nil {
		return err
	}
	root := filepath.Join(folder, rootDir)
	if p.Snapshot == "" {
		err = os.Mkdir(root, 0o755)
	} else {
		err = copyTree(ctx, s.path(snapshotsDir, p.Snapshot), root)
	}
	if err != nil {
		return err
	}
	return cmp.Or(writeFacts(folder, p.Facts), s.invite(folder, m), record{Name: m.Name, Properties: p}.save(folder))
}

func (s *Sandboxes) invite(folder string, m driver.Machine) error {
	if m.Join == nil {
		return driver.Refuse("a sandbox needs a token for its agent")
	}
	data := filepath.Join(folder, agentDir)
	invitation := agent.Invitation{Server: s.serverURL, Token: m.Join.Token, NodeID: m.NodeID, Name: m.Name}
	return cmp.Or(durable.Mkdir(data), durable.WriteJSON(filepath.Join(data, agent.InvitationFile), invitation))
}

// writeFacts keeps them outside the root, where no template can put a link in their way.
func writeFacts(folder string, facts spec.Values) error {
	dir := agent.OwnFacts(filepath.Join(folder, agentDir))
	return cmp.Or(os.MkdirAll(dir, 0o700), durable.Write(filepath.Join(dir, "profile.json"), []byte(spec.ObjectValue(facts).Text()), 0o600))
}

// destroy stops a sandbox's agent and removes its folder, if there is one.
func (s *Sandboxes) destroy(id string) error {
	s.stop(id)
	bin, err := s.scratch()
	if err != nil {
		return err
	}
	if err := os.Rename(s.path(id), filepath.Join(bin, id)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return errors.Join(err, os.Remove(bin))
	}
	return cmp.Or(durable.SyncDir(s.dir), removeTree(bin))
}

// place moves a finished folder to where it belongs.
func place(from, to string) error {
	return cmp.Or(os.Rename(from, to), durable.SyncDir(filepath.Dir(to)))
}

// copyTree copies links as links, and keeps modes, times and, for root, owners.
func copyTree(ctx context.Context, from, to string) error {
	return tree.Copy(from, to, tree.Options{
		PreserveTimes: true, PreserveOwner: os.Geteuid() == 0, Sync: true,
		Skip: func(info fs.FileInfo, _, _ string) (bool, error) { return info.Mode()&fs.ModeSocket != 0, ctx.Err() },
	})
}

// removeTree also removes the folders that a template has made read-only.
func removeTree(dir string) error {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // RemoveAll reports what stands in its way
		}
		return nil
	})
	return os.RemoveAll(dir)
}
