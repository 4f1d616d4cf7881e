package resources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/resources/disk"
)

// Host is a machine, or a folder that stands in for one. Once its fields
// are set, it may be used from several goroutines.
type Host struct {
	// StateDir is a private folder for what must last between runs. It is made when first needed.
	StateDir string
	// Observe forbids running any program, even one that only asks.
	Observe bool
	// Sink, if set, is given each line of a resource's output as it is printed.
	Sink func(resource, line string)
	// Foreign lists the paths that other configurations hold, as Locate gives them.
	Foreign []string
	// Paused, if set, returns the paths that may not be changed at present, as templates
	// name them. An empty one is the whole machine. It is asked before each resource.
	Paused func() []string
	// Gathered, if set, is given each kind of inventory that a run collects, some of it from Facts.
	Gathered func(protocol.Inventory)
	Facts    spec.Values
	// Owner says whose resources it runs. Each owner has pending notifications of its own.
	Owner string
	// Mask, if set, is applied to every result and line of output.
	Mask *Mask
	// Traceless keeps a check from remembering in StateDir which paths are sensitive.
	Traceless bool

	root       string
	searchPath string
}

// NewHost returns the host whose managed paths lie under root. "" and "/" are
// this machine. A missing root reads as empty, and is made by the first write.
func NewHost(root string) (*Host, error) {
	if root == "" {
		root = "/"
	}
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, fmt.Errorf("find the root: %w", err)
	}
	info, err := os.Stat(root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, fmt.Errorf("open the root: %w", err)
	case !info.IsDir():
		return nil, fmt.Errorf("the root %s is not a directory", root)
	}
	return &Host{root: root, searchPath: searchPath}, nil
}

// Run returns one result for each resource, in order. Unless mode is
// protocol.Apply it writes nothing outside StateDir. It goes on past drift; after a failure the
// rest are skipped. What it reports as repaired is on disk and was checked again.
func (h *Host) Run(ctx context.Context, list []Resource, mode protocol.RunMode) []protocol.ResourceResult {
	r := newRun(ctx, h, list, mode == protocol.Apply && !h.Observe)
	defer r.tree.Close()
	if err := cmp.Or(r.resume(), r.loadNotices()); err != nil && len(list) > 0 {
		r.fail(0, err)
	} else if i, err := r.markSensitive(); err != nil {
		r.fail(i, err)
	}
	judges := r.lastJudges()
	from := 0
	for i := range judges {
		if list[i].judges() && !list[i].leftOut() {
			r.walk(from, i)
			r.reactBefore(i)
			from = i
		}
	}
	r.walk(from, judges)
	r.react()
	if r.settle(); r.failed && r.apply {
		r.withdraw()
	}
	r.walk(judges, len(list))
	r.reportSpared()
	r.conceal()
	r.nameKept()
	return r.results
}

// keep writes files, by name, to a folder of the state folder, and returns once they are on disk.
func (h *Host) keep(folder string, files map[string]string) error {
	if h.StateDir == "" {
		return errNoStateDir
	}
	dir := filepath.Join(h.StateDir, folder)
	if err := mkdirPrivate(h.StateDir, dir); err != nil {
		return err
	}
	tree := disk.NewTree(dir, true)
	defer tree.Close()
	for name, contents := range files {
		entry, err := tree.Look("/" + name)
		if err == nil {
			err = entry.Stage(contents, disk.Meta{Mode: 0o600, UID: disk.Keep, GID: disk.Keep})
		}
		if err != nil {
			return err
		}
	}
	if _, err := tree.Place(); err != nil {
		return err
	}
	return tree.Sync()
}

func (h *Host) view() *disk.Tree { return disk.NewTree(h.root, false) }

// Locate returns where a managed path is on this machine now: under the root,
// with the links among its parents followed as far as Run would follow them.
func (h *Host) Locate(path string) string {
	locate, done := h.Locator()
	defer done()
	return locate(path)
}

// Folder is Locate for a folder that will be opened by its path. It fails at a link
// that Run would not follow, because the kernel would, and perhaps out of the root.
func (h *Host) Folder(path string) (string, error) {
	tree := h.view()
	defer tree.Close()
	if _, err := tree.Reach(path); errors.Is(err, disk.ErrPlanted) {
		return "", err
	}
	return filepath.Dir(tree.Locate(path + "/_")), nil
}

// Locator is Locate for many paths at one moment. It keeps their directories open until done is called.
func (h *Host) Locator() (locate func(path string) string, done func()) {
	tree := h.view()
	return func(path string) string {
		if tree.Full() {
			tree.Close()
		}
		return tree.Locate(path)
	}, tree.Close
}
