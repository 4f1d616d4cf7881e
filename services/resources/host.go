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

// Host is a machine, or a folder that stands in for one. It keeps nothing
// between runs, and may be used from several goroutines.
type Host struct {
	root string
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
	return &Host{root: root}, nil
}

// Run returns one result for each resource, in order. Unless mode is
// protocol.Apply it writes nothing. It goes on past drift; after a failure the
// rest are skipped. What it reports as repaired is on disk and was checked again.
func (h *Host) Run(ctx context.Context, list []Resource, mode protocol.RunMode) []protocol.ResourceResult {
	r := newRun(h.root, list, mode == protocol.Apply)
	defer r.tree.Close()
	for i := 0; i < len(list) && !r.failed; i++ {
		if err := context.Cause(ctx); err != nil {
			r.fail(i, fmt.Errorf("interrupted: %w", err))
			break
		}
		r.step(i)
	}
	r.settle()
	return r.results
}

// Locate returns where a managed path is on this machine now: under the root,
// with the links among its parents followed as far as Run would follow them.
func (h *Host) Locate(path string) string {
	tree := disk.NewTree(h.root, false)
	defer tree.Close()
	return tree.Locate(path)
}
