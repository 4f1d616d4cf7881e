package agent

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"drover/models/protocol"
	"drover/services/agent/durable"
)

// ledger is what the node must remember about its configurations, by section name.
type ledger struct {
	path  string
	dirty bool

	// Applied holds the giving of each configuration whose first apply has succeeded.
	Applied map[string]giving `json:"applied"`
	// Owners names, for each real path, the writing configuration that claimed it first.
	Owners map[string]string `json:"owners"`
}

// giving is one revision, as given to this node one time.
type giving struct {
	Hash   string `json:"hash"`
	Serial int64  `json:"serial"`
}

func givingOf(s protocol.Section) giving { return giving{s.Hash, s.Serial} }

func openLedger(dir string) (*ledger, error) {
	l := &ledger{path: filepath.Join(dir, ledgerFile), Applied: map[string]giving{}, Owners: map[string]string{}}
	if err := durable.ReadJSON(l.path, l); err != nil {
		// Guessing could overwrite what an ApplyOnly configuration has left to people.
		return nil, fmt.Errorf("%w; delete it to have every configuration applied afresh", err)
	}
	return l, nil
}

func (l *ledger) applied(s protocol.Section) bool { return l.Applied[s.Name] == givingOf(s) }

func (l *ledger) markApplied(s protocol.Section) {
	l.dirty = l.dirty || !l.applied(s)
	l.Applied[s.Name] = givingOf(s)
}

// keep forgets what is not among the given configurations. It reports whether that freed a path.
func (l *ledger) keep(sections []protocol.Section) (freed bool) {
	given := map[string]giving{}
	for _, s := range sections {
		given[s.Name] = givingOf(s)
	}
	before := len(l.Applied)
	maps.DeleteFunc(l.Applied, func(name string, g giving) bool { return given[name] != g })
	l.dirty = l.dirty || len(l.Applied) < before
	return l.release(func(_, owner string) bool { return given[owner] == giving{} })
}

// conflict is a path that another configuration claimed first.
type conflict struct{ path, owner string }

// claim makes paths the ones that name owns. If another owns one of them, name
// gains none, but still gives up those that it no longer wants.
func (l *ledger) claim(name string, paths []string) (clash *conflict, freed bool) {
	sorted := slices.Sorted(slices.Values(paths))
	freed = l.release(func(path, owner string) bool {
		_, wanted := slices.BinarySearch(sorted, path)
		return owner == name && !wanted
	})
	for _, path := range paths {
		if owner, owned := l.Owners[path]; owned && owner != name {
			return &conflict{path, owner}, freed
		}
	}
	for _, path := range paths {
		l.dirty = l.dirty || l.Owners[path] != name
		l.Owners[path] = name
	}
	return nil, freed
}

func (l *ledger) release(chosen func(path, owner string) bool) bool {
	before := len(l.Owners)
	maps.DeleteFunc(l.Owners, chosen)
	l.dirty = l.dirty || len(l.Owners) < before
	return len(l.Owners) < before
}

// save writes the ledger if it has changed.
func (l *ledger) save() error {
	if !l.dirty {
		return nil
	}
	err := durable.WriteJSON(l.path, l)
	l.dirty = err != nil
	return err
}
