// Package inventory stores what nodes have installed, and searches it.
//
// A thing is stored once, however many nodes have it, so a search looks through
// a small catalogue and then follows an index to the nodes.
package inventory

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/nodes"
)

const (
	// A server asks this many nodes a second for their inventory, and stores a few at a time.
	uploadRate, uploadBurst = 20, 50
	writers                 = 4
	longestTurn             = 10 * time.Minute

	// Limits on an item, in bytes. A name must fit an index.
	maxName    = 2000
	maxText    = 1000
	maxDetails = 20

	// catalogueLock is shared by uploads, and keeps Tidy from an item that one is about to use.
	catalogueLock = "inventory"
)

var kinds = protocol.Applications.Choices()

// Service is the inventory.
type Service struct {
	db      *database.DB
	turns   *rate.Limiter
	writing *semaphore.Weighted
}

// New returns the service.
func New(db *database.DB) *Service {
	return &Service{db: db, turns: rate.NewLimiter(uploadRate, uploadBurst), writing: semaphore.NewWeighted(writers)}
}

// Offer says which kinds a node is to send, and drops those that it no longer has. If all is as it was, it only reads.
func (s *Service) Offer(ctx context.Context, session *gateway.Session, offer protocol.InventoryOffer) (want protocol.InventoryWant, err error) {
	var rows []struct {
		Kind protocol.InventoryKind
		Hash string
	}
	if err := s.db.Read(ctx).Raw("SELECT kind, hash FROM inventories WHERE node_id = ?", session.Actor.ID).Scan(&rows).Error; err != nil {
		return want, err
	}
	stored := map[protocol.InventoryKind]string{}
	for _, row := range rows {
		stored[row.Kind] = row.Hash
	}
	for _, name := range kinds {
		kind := protocol.InventoryKind(name)
		switch hash := offer.Hashes[kind]; hash {
		case stored[kind]:
		case "":
			if err := s.Store(ctx, session, protocol.Inventory{Kind: kind}); err != nil {
				return want, err
			}
		default:
			want.Kinds = append(want.Kinds, kind)
		}
	}
	if len(want.Kinds) > 0 {
		turn := s.turns.Reserve()
		if want.AfterMS = min(turn.Delay(), longestTurn).Milliseconds(); turn.Delay() > longestTurn {
			turn.Cancel()
		}
	}
	return want, nil
}

// item is a row of the catalogue.
type item struct {
	ID      uuid.UUID         `json:"id"`
	Name    string            `json:"name"`
	Version string            `json:"version"`
	Manager string            `json:"manager"`
	Details map[string]string `json:"details" gorm:"-"`
}

// cleanItems makes whatever an agent sent storable, and gives each item its id.
func cleanItems(domainID uuid.UUID, in protocol.Inventory) map[uuid.UUID]item {
	items := map[uuid.UUID]item{}
	for _, sent := range in.Items[:min(len(in.Items), protocol.MaxInventoryItems)] {
		it := item{Name: models.Text(sent.Name, maxName), Version: models.Text(sent.Version, maxText), Details: map[string]string{}}
		if in.Kind == protocol.Applications && (sent.Manager == protocol.Dpkg || sent.Manager == protocol.RPM) {
			it.Manager = sent.Manager
		}
		keys := slices.Sorted(maps.Keys(sent.Details))
		for _, key := range keys[:min(len(keys), maxDetails)] {
			it.Details[models.Text(key, maxText)] = models.Text(sent.Details[key], maxText)
		}
		text, _ := json.Marshal(it) // it holds only text
		it.ID = uuid.NewHash(sha256.New(), domainID, append(text, in.Kind...), 8)
		items[it.ID] = it
	}
	return items
}

// Store replaces one kind of a node's inventory, and writes only the items that differ. Without a hash, it drops the kind.
func (s *Service) Store(ctx context.Context, session *gateway.Session, in protocol.Inventory) error {
	if !slices.Contains(kinds, string(in.Kind)) {
		return nil
	}
	if in.Hash == "" {
		in.Items = nil
	}
	if err := s.writing.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.writing.Release(1)
	items := cleanItems(session.Actor.DomainID, in)
	return session.Write(ctx, func(tx *database.Tx, node *nodes.State) error {
		var had []item
		err := tx.Raw("SELECT id, name, version FROM node_items JOIN inventory_items ON id = item_id WHERE node_id = ? AND kind = ?", node.NodeID, in.Kind).Scan(&had).Error
		if err != nil {
			return err
		}
		added, gone := maps.Clone(items), map[uuid.UUID]item{}
		for _, old := range had {
			if _, stays := items[old.ID]; !stays {
				gone[old.ID] = old
			}
			delete(added, old.ID)
		}
		if err := relink(tx, node, in.Kind, added, gone); err != nil {
			return err
		}
		events.Wake(tx, node.DomainID)
		if in.Hash == "" {
			return tx.Exec("DELETE FROM inventories WHERE (node_id, kind) = (?, ?)", node.NodeID, in.Kind).Error
		}
		err = tx.Exec(`
			INSERT INTO inventories (node_id, kind, hash, note, items) VALUES (?, ?, ?, ?, ?)
			ON CONFLICT (node_id, kind) DO UPDATE SET (hash, note, items, changed_at) = (excluded.hash, excluded.note, excluded.items, now())`,
			node.NodeID, in.Kind, models.Text(in.Hash, maxText), models.Text(in.Note, maxText), len(items)).Error
		if err != nil || in.Kind != protocol.Applications || len(had) == 0 {
			return err
		}
		return recordPackages(tx, node, added, gone)
	})
}

func relink(tx *database.Tx, node *nodes.State, kind protocol.InventoryKind, added, gone map[uuid.UUID]item) error {
	if err := tx.Share(catalogueLock); err != nil {
		return err
	}
	ids := database.Array(slices.Collect(maps.Keys(added)))
	var unknown []uuid.UUID
	if err := tx.Raw("SELECT wanted FROM unnest(?::uuid[]) wanted WHERE NOT EXISTS (SELECT FROM inventory_items WHERE id = wanted)", ids).Scan(&unknown).Error; err != nil {
		return err
	}
	fresh := []item{}
	for _, id := range unknown {
		fresh = append(fresh, added[id])
	}
	// Uploads that bring the same new things take their locks in one order.
	return tx.Exec(`
		WITH catalogued AS (
			INSERT INTO inventory_items (id, domain_id, kind, name, version, manager, details)
			SELECT id, ?, ?, name, version, manager, details FROM json_populate_recordset(NULL::inventory_items, ?::json) ORDER BY id ON CONFLICT DO NOTHING
		), unlinked AS (
			DELETE FROM node_items WHERE node_id = ? AND item_id = ANY (?::uuid[])
		)
		INSERT INTO node_items SELECT ?, unnest(?::uuid[])`,
		node.DomainID, kind, database.JSON(fresh), node.NodeID, database.Array(slices.Collect(maps.Keys(gone))), node.NodeID, ids).Error
}

// recordPackages puts what was installed, upgraded and removed on the node's timeline.
func recordPackages(tx *database.Tx, node *nodes.State, added, gone map[uuid.UUID]item) error {
	lines := map[string][]string{}
	for _, it := range gone {
		lines[it.Name] = append(lines[it.Name], "-"+it.Name+" "+it.Version)
	}
	for _, it := range added {
		lines[it.Name] = append(lines[it.Name], "+"+it.Name+" "+it.Version)
	}
	names := slices.Sorted(maps.Keys(lines))
	if len(names) == 0 {
		return nil
	}
	var diff strings.Builder
	for _, name := range names {
		diff.WriteString(strings.Join(lines[name], "\n") + "\n")
	}
	message := "The package " + names[0] + " changed"
	if len(names) > 1 {
		message = fmt.Sprintf("%d packages changed", len(names))
	}
	return events.Record(tx, models.Event{Kind: "node.packages", Message: message, Diff: diff.String()}.On(node.Ref()).By(node.Agent()))
}

// Tidy drops the items that no node has any more.
func (s *Service) Tidy(ctx context.Context) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		if err := tx.Lock(catalogueLock); err != nil {
			return err
		}
		return tx.Exec("DELETE FROM inventory_items WHERE NOT EXISTS (SELECT FROM node_items WHERE item_id = id)").Error
	})
}
