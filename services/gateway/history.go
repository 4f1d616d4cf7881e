package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync/atomic"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
)

// history is what a server knows of restores. None happens while it runs.
type history struct {
	epoch      int64
	voucherKey []byte
	restored   bool
	// open stays set until the restore is seen to be closed, so that nobody need ask again.
	open atomic.Bool
}

func (g *Gateway) readHistory(ctx context.Context) error {
	h := &g.history
	err := g.db.Read(ctx).Raw("SELECT epoch, voucher_key, EXISTS (SELECT FROM restores) FROM installation").Row().Scan(&h.epoch, &h.voucherKey, &h.restored)
	h.open.Store(h.restored)
	return err
}

// restoreOpen reports whether a restore still waits for an admin to resume.
func (g *Gateway) restoreOpen(ctx context.Context) (bool, error) {
	if !g.history.open.Load() {
		return false, nil
	}
	freeze, err := ReadFreeze(g.db.Read(ctx))
	if err == nil && !freeze.Restored {
		g.history.open.Store(false)
	}
	return freeze.Restored, err
}

// maxHeld bounds the configurations, tags and plugins that are kept of what an agent says it holds.
const maxHeld = 1000

// SetHolding stores what the agent enforces, for the review of a restore.
func (s *Session) SetHolding(ctx context.Context, h protocol.Holding) error {
	if !s.Welcome.Restored {
		return nil
	}
	held := append([]protocol.HeldConfiguration{}, h.Configurations[:min(len(h.Configurations), maxHeld)]...)
	for i, c := range held {
		held[i] = protocol.HeldConfiguration{Name: heldText(c.Name), Revision: c.Revision, Hash: heldText(c.Hash)}
	}
	slices.SortFunc(held, func(a, b protocol.HeldConfiguration) int { return strings.Compare(a.Name, b.Name) })
	held = slices.CompactFunc(held, func(a, b protocol.HeldConfiguration) bool { return a.Name == b.Name })
	var name, metadata *string
	tags := models.Strings{}
	if h.Node != nil {
		name, tags, metadata = new(heldText(h.Node.Name)), heldTexts(h.Node.Tags), new("{}")
		// PostgreSQL can store no NUL, so the node was never given one.
		if text, err := json.Marshal(h.Node.Metadata); err == nil && len(h.Node.Metadata) > 0 && len(text) <= protocol.MaxFacts && !strings.Contains(string(text), `\u0000`) {
			*metadata = string(text)
		}
	}
	return s.Write(ctx, func(tx *database.Tx, node *nodes.State) error {
		events.Wake(tx, node.DomainID)
		return tx.Exec(`
			INSERT INTO holdings SELECT ?, ?, ?, ?::text[], ?::text::jsonb, ?::jsonb, ?, ? FROM restores WHERE open
			ON CONFLICT (node_id) DO UPDATE SET (removed, name, tags, metadata, configurations, supervision, plugins) =
				(excluded.removed, excluded.name, excluded.tags, excluded.metadata, excluded.configurations, excluded.supervision, excluded.plugins)`,
			node.NodeID, h.Removed, name, tags, metadata, database.JSON(held), heldText(h.Supervision), strings.Join(heldTexts(h.Plugins), ", ")).Error
	})
}

func heldText(text string) string { return models.Text(text, 4*spec.MaxNodeName) }

func heldTexts(texts []string) models.Strings {
	clean := models.Strings{}
	for _, text := range texts[:min(len(texts), maxHeld)] {
		clean = append(clean, heldText(text))
	}
	slices.Sort(clean)
	return clean
}
