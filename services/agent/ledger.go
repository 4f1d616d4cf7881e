package agent

import (
	"fmt"
	"maps"
	"path/filepath"

	"drover/models/protocol"
	"drover/services/agent/durable"
	"drover/services/resources"
)

// ledger is what the node must remember about its configurations, by section name.
type ledger struct {
	path  string
	dirty bool

	// Applied holds the giving of each configuration whose first apply has succeeded.
	Applied map[string]giving `json:"applied"`
	// Claims names the writing configuration that made each claim first. Paths are real ones.
	Claims resources.Holders[string] `json:"claims"`
}

// giving is one revision, as given to this node one time.
type giving struct {
	Hash   string `json:"hash"`
	Serial int64  `json:"serial"`
}

func givingOf(s protocol.Section) giving { return giving{s.Hash, s.Serial} }

func openLedger(dir string) (*ledger, error) {
	l := &ledger{path: filepath.Join(dir, ledgerFile), Applied: map[string]giving{}, Claims: resources.Holders[string]{}}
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
	return l.release(func(_ resources.Claim, owner string) bool { return given[owner] == giving{} })
}

// conflict is the claim at an index, which another configuration made first.
type conflict struct {
	index int
	owner string
}

// claim makes claims the ones that name has. If another has one of them, name
// gains none, but still gives up those that it no longer wants.
func (l *ledger) claim(name string, claims []resources.Claim) (clash *conflict, freed bool) {
	wanted := make(map[resources.Claim]bool, len(claims))
	for _, c := range claims {
		wanted[c] = true
	}
	freed = l.release(func(c resources.Claim, owner string) bool { return owner == name && !wanted[c] })
	if clash := l.rival(name, claims); clash != nil {
		return clash, freed
	}
	for _, c := range claims {
		l.dirty = l.Claims.Take(c, name) || l.dirty
	}
	return nil, freed
}

// rival returns the first of the claims that a configuration other than name has.
func (l *ledger) rival(name string, claims []resources.Claim) *conflict {
	for i, c := range claims {
		if owner, taken := l.Claims.Rival(c, name); taken {
			return &conflict{i, owner}
		}
	}
	return nil
}

func (l *ledger) release(chosen func(c resources.Claim, owner string) bool) bool {
	freed := l.Claims.Release(chosen)
	l.dirty = l.dirty || freed
	return freed
}

// foreign lists the paths that configurations other than name hold.
func (l *ledger) foreign(name string) []string {
	var paths []string
	for path, parts := range l.Claims {
		for _, owner := range parts {
			if owner != name && path != "" {
				paths = append(paths, path)
			}
		}
	}
	return paths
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
