package resources

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"drover/models/protocol"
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
// protocol.Apply it writes nothing. It goes on past drift; after a failure the
// rest are skipped. What it reports as repaired is on disk and was checked again.
func (h *Host) Run(ctx context.Context, list []Resource, mode protocol.RunMode) []protocol.ResourceResult {
	r := newRun(ctx, h, list, mode == protocol.Apply && !h.Observe)
	defer r.tree.Close()
	r.walk(0, len(list))
	for i, output := range r.outputs {
		r.results[i].Output = output.String()
	}
	return r.results
}

func (h *Host) view() *disk.Tree { return disk.NewTree(h.root, false) }

// Locate returns where a managed path is on this machine now: under the root,
// with the links among its parents followed as far as Run would follow them.
func (h *Host) Locate(path string) string {
	tree := h.view()
	defer tree.Close()
	return tree.Locate(path)
}
