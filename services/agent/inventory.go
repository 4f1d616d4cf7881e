package agent

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"drover/models/protocol"
	"drover/services/agent/durable"
	"drover/services/resources"
)

// gathered is what one configuration has collected.
type gathered map[protocol.InventoryKind]protocol.Inventory

// stock is the node's inventory. It is on disk, so that a restart sends nothing anew
// and loses nothing that a configuration which runs no more has collected.
type stock struct {
	mu sync.Mutex
	// by holds what each configuration has collected. It is nil until the node has had an inventory.
	by map[string]gathered
	// whole is all of those together.
	whole gathered
}

func (a *agent) loadStock() {
	if err := durable.ReadJSON(filepath.Join(a.dir, inventoryFile), &a.stock.by); err != nil {
		a.log.Warn("cannot read the last inventory, so it is collected afresh", "error", err)
		a.stock.by = map[string]gathered{}
	}
	a.stock.merge()
}

func (s *stock) merge() {
	s.whole = gathered{}
	for _, name := range slices.Sorted(maps.Keys(s.by)) {
		for kind, part := range s.by[name] {
			s.whole[kind] = join(s.whole[kind], part)
		}
	}
}

// join returns two parts of one kind as one, in a stable order, within the protocol's limits and with its hash.
func join(a, b protocol.Inventory) protocol.Inventory {
	if a.Hash == "" && b.Hash != "" || a.Hash == b.Hash && b.Hash != "" {
		return b
	}
	identity := func(x, y protocol.Item) int {
		return cmp.Or(cmp.Compare(x.Name, y.Name), cmp.Compare(x.Version, y.Version), cmp.Compare(x.Manager, y.Manager), cmp.Compare(x.Details["architecture"], y.Details["architecture"]))
	}
	all := protocol.Inventory{Kind: b.Kind, Note: b.Note, Items: slices.Concat(a.Items, b.Items)}
	if a.Note != b.Note {
		all.Note = strings.Trim(a.Note+"; "+b.Note, "; ")
	}
	slices.SortStableFunc(all.Items, identity)
	all.Items = slices.CompactFunc(all.Items, func(x, y protocol.Item) bool { return identity(x, y) == 0 })
	size := 0
	for i, item := range all.Items {
		text, _ := json.Marshal(item) // it holds only text
		if size += len(text) + 1; size > protocol.MaxInventory || i == protocol.MaxInventoryItems {
			all.Items = all.Items[:i]
			all.Note = strings.Trim(fmt.Sprintf("%s; cut at the limit of %d items or %d MiB", all.Note, protocol.MaxInventoryItems, protocol.MaxInventory>>20), "; ")
			break
		}
	}
	text, _ := json.Marshal(all)
	all.Hash = protocol.Hash(text)
	return all
}

func (g gathered) hashes() map[protocol.InventoryKind]string {
	hashes := map[protocol.InventoryKind]string{}
	for kind, part := range g {
		hashes[kind] = part.Hash
	}
	return hashes
}

// collect has host's gatherers add to the result, with no secret in it.
func (e *engine) collect(host *resources.Host) gathered {
	found := gathered{}
	host.Facts, host.Gathered = e.scope.facts, func(part protocol.Inventory) {
		part.Note = e.mask.Apply(part.Note)
		for i := range part.Items {
			// The other kinds hold nothing that a template wrote, and a short secret would garble them.
			if part.Kind == protocol.Files || part.Kind == protocol.Services {
				part.Items[i].Name = e.mask.Apply(part.Items[i].Name)
			}
		}
		found[part.Kind] = join(found[part.Kind], part)
	}
	return found
}

// restock takes in what a run of t collected. One that failed keeps the kinds that it did not reach.
func (e *engine) restock(t *task, found gathered, failed bool) {
	e.editStock(func(by map[string]gathered) (changed bool) {
		last := by[t.section.Name]
		for kind, part := range last {
			if _, fresh := found[kind]; failed && !fresh {
				found[kind] = part
			}
		}
		changed, by[t.section.Name] = !maps.Equal(found.hashes(), last.hashes()), found
		// Only files depend on who asks. Of any other kind, the newest stands for all.
		for _, other := range by {
			for kind, part := range found {
				if old, has := other[kind]; has && kind != protocol.Files && old.Hash != part.Hash {
					other[kind], changed = part, true
				}
			}
		}
		return changed
	})
}

// keepStock forgets what was collected by configurations that the node no longer has.
func (e *engine) keepStock(sections []protocol.Section) {
	e.editStock(func(by map[string]gathered) (changed bool) {
		for name, found := range by {
			if !slices.ContainsFunc(sections, func(s protocol.Section) bool { return s.Name == name }) {
				delete(by, name)
				changed = changed || len(found) > 0
			}
		}
		return changed
	})
}

func (a *agent) editStock(edit func(by map[string]gathered) (changed bool)) {
	s := &a.stock
	s.mu.Lock()
	defer s.mu.Unlock()
	by := s.by
	if by == nil {
		by = map[string]gathered{}
	}
	if !edit(by) {
		return
	}
	s.by = by
	s.merge()
	if err := durable.WriteJSON(filepath.Join(a.dir, inventoryFile), by); err != nil {
		a.log.Warn("cannot store the inventory", "error", err)
	}
	a.outputs.raise()
}

// current returns the inventory, and whether the node has ever had one.
func (s *stock) current() (gathered, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.whole, s.by != nil
}

// upload is how far a session has got with the inventory.
type upload struct {
	// offered is nil until the first offer. open lasts from an offer until what the server wanted is sent.
	offered map[protocol.InventoryKind]string
	open    bool
	wanted  []protocol.InventoryKind
	turn    <-chan time.Time
}

func (s *session) offerInventory() error {
	whole, ever := s.stock.current()
	if !ever || s.upload.open || s.upload.offered != nil && maps.Equal(s.upload.offered, whole.hashes()) {
		return nil
	}
	s.upload = upload{offered: whole.hashes(), open: true}
	return s.wire.send(protocol.Message{InventoryOffer: &protocol.InventoryOffer{Hashes: s.upload.offered}})
}

func (s *session) sendInventory() error {
	whole, _ := s.stock.current()
	for _, kind := range s.upload.wanted {
		part, has := whole[kind]
		// The server has what is sent now, or else still what it had before the offer.
		if s.upload.offered[kind] = part.Hash; !has {
			continue
		}
		if err := s.wire.send(protocol.Message{Inventory: &part}); err != nil {
			return err
		}
	}
	s.upload = upload{offered: s.upload.offered}
	return s.offerInventory()
}
