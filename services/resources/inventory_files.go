package resources

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"drover/models/protocol"
	"drover/services/resources/disk"
)

// Limits on the files of an inventory.
const (
	MaxFileFilters    = 100
	MaxInventoryFiles = 10_000
	// DefaultDirScan and MaxDirScan count the folders that one filter looks in.
	DefaultDirScan = 5000
	MaxDirScan     = 100_000
)

// fileFilter chooses files in a folder by their names.
type fileFilter struct {
	path      string
	patterns  []string
	recursive bool
	folders   int
}

func (f fileFilter) takes(name string) bool {
	return len(f.patterns) == 0 || slices.ContainsFunc(f.patterns, func(pattern string) bool {
		fits, _ := path.Match(pattern, name) // already validated
		return fits
	})
}

var errTooManyFiles = shortfall(fmt.Sprintf("stopped at the limit of %d files", MaxInventoryFiles))

// fileSurvey gathers the files of all filters, each once.
type fileSurvey struct {
	items []protocol.Item
	seen  map[string]bool
	// unread is the first folder that could not be opened.
	unread string
}

func gatherFiles(r *run, v *inventory) ([]protocol.Item, error) {
	s := &fileSurvey{seen: map[string]bool{}}
	var notes []string
	for _, f := range v.filters {
		err := s.filter(r, f)
		if short, partial := errors.AsType[shortfall](err); partial {
			notes = append(notes, string(short))
		} else if err != nil {
			return nil, err
		}
		if errors.Is(err, errTooManyFiles) {
			break
		}
	}
	if s.unread != "" {
		notes = append(notes, "could not read "+printable(s.unread))
	}
	if len(notes) > 0 {
		return s.items, shortfall(strings.Join(notes, "; "))
	}
	return s.items, nil
}

func (s *fileSurvey) filter(r *run, f fileFilter) error {
	// The run's own tree would clear away temporary files as it went.
	tree := r.host.view()
	defer tree.Close()
	top, err := tree.Reach(f.path)
	switch {
	case errors.Is(err, disk.ErrNotDirectory):
		return nil
	case err != nil:
		return err
	}
	w, folders := &walker{run: r}, 0
	var visit func(e disk.Entry) error
	visit = func(e disk.Entry) error {
		switch {
		case e.Kind == disk.File && f.takes(e.Name()) && !e.Transient():
			return s.add(e)
		case e.Kind != disk.Directory, folders > 0 && (!f.recursive || e.Mounted()):
			return nil
		case folders == f.folders:
			return shortfall(fmt.Sprintf("stopped in %s at its DirScanLimit of %d folders", f.path, f.folders))
		}
		folders++
		err := w.each(e, visit)
		switch {
		case w.count > MaxWalk:
			return shortfall(fmt.Sprintf("stopped in %s at the limit of %d entries", f.path, MaxWalk))
		case errors.Is(err, fs.ErrPermission):
			s.unread = cmp.Or(s.unread, e.Path())
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, disk.ErrChanged):
			// It went while we looked.
		default:
			return err
		}
		return nil
	}
	return visit(top)
}

func (s *fileSurvey) add(e disk.Entry) error {
	if s.seen[e.Path()] {
		return nil
	}
	if len(s.items) == MaxInventoryFiles {
		return errTooManyFiles
	}
	s.seen[e.Path()] = true
	s.items = append(s.items, protocol.Item{Name: printable(e.Path()), Details: map[string]string{
		"size_bytes": strconv.FormatInt(e.Size, 10), "modified": time.Unix(0, e.Stamp().Written).UTC().Format(time.RFC3339),
	}})
	return nil
}
