package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
)

const (
	// noticePoll is how long a lost hint may delay a push.
	noticePoll = 2 * time.Second
	// resendInterval is how often a manifest is sent although it has not changed.
	resendInterval = 30 * time.Minute
	// chunk is how many nodes' manifests one pair of queries works out.
	chunk = 1000
)

// keepManifests is the only sender of manifests, so they reach each agent in order.
func (g *Gateway) keepManifests(ctx context.Context, seen database.Snapshot) {
	hints, unsubscribe := g.db.Hints.Subscribe(nodes.NoticeTopic)
	defer unsubscribe()
	poll, resend := time.NewTicker(noticePoll), time.NewTicker(resendInterval)
	defer poll.Stop()
	defer resend.Stop()
	for {
		again := false
		select {
		case <-ctx.Done():
			return
		case <-hints:
		case <-g.wake:
		case <-poll.C:
		case <-resend.C:
			again = true
			g.markStale(nil, true)
		}
		var err error
		if seen, err = g.readNotices(ctx, seen); err == nil {
			err = g.pushStale(ctx, again)
		}
		if err != nil && ctx.Err() == nil {
			g.log.Warn("could not bring manifests up to date; trying again", "error", err)
		}
	}
}

// readNotices marks the nodes of every notice since seen, and returns how far it has read.
func (g *Gateway) readNotices(ctx context.Context, seen database.Snapshot) (database.Snapshot, error) {
	now, err := database.TakeSnapshot(g.db.Read(ctx))
	if err != nil || now == seen {
		return seen, err
	}
	// A notice for all nodes yields one row, of the nil id.
	var ids []uuid.UUID
	err = g.db.Read(ctx).Raw("SELECT DISTINCT COALESCE(id, ?) FROM node_notices LEFT JOIN unnest(node_ids) id ON true WHERE ?",
		uuid.Nil, seen.Until(now)).Scan(&ids).Error
	if err != nil {
		return seen, err
	}
	g.markStale(ids, slices.Contains(ids, uuid.Nil))
	return now, nil
}

func (g *Gateway) markStale(ids []uuid.UUID, all bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, id := range ids {
		g.stale[id] = struct{}{}
	}
	if all {
		for id := range g.sessions {
			g.stale[id] = struct{}{}
		}
	}
}

func (g *Gateway) pushStale(ctx context.Context, again bool) error {
	var sessions []*Session
	var ids []uuid.UUID
	g.mu.Lock()
	for id := range g.stale {
		if s := g.sessions[id]; s != nil {
			sessions, ids = append(sessions, s), append(ids, id)
		}
	}
	clear(g.stale)
	g.mu.Unlock()
	for from := 0; from < len(ids); from += chunk {
		to := min(from+chunk, len(ids))
		if err := g.push(ctx, sessions[from:to], ids[from:to], again); err != nil {
			g.markStale(ids[from:], false)
			return err
		}
	}
	return nil
}

// standing is what the database says of a connected node.
type standing struct {
	ID       uuid.UUID
	Name     string
	Tags     models.Strings
	Metadata spec.Values `gorm:"serializer:json"`
	Session  int64
	Frozen   bool
}

func (g *Gateway) push(ctx context.Context, sessions []*Session, ids []uuid.UUID, again bool) error {
	// Sections are read first. A node that is then still there had them all, and
	// nothing that was saved after a freeze can be among them unless it is seen.
	sections, err := g.source.Sections(ctx, ids)
	if err != nil {
		return err
	}
	var rows []standing
	err = g.db.Read(ctx).Raw(`
		SELECT n.id, n.name, n.tags, n.metadata, s.session, (SELECT frozen_at IS NOT NULL FROM installation) AS frozen
		FROM nodes n JOIN node_states s ON s.node_id = n.id WHERE n.id = ANY (?::uuid[])`, database.Array(ids)).Scan(&rows).Error
	if err != nil {
		return err
	}
	// Read after the sections, so that no revision arrives without a pause that was made before it.
	pauses, err := nodes.PausesFor(g.db.Read(ctx), ids)
	if err != nil {
		return err
	}
	standings := make(map[uuid.UUID]standing, len(rows))
	for _, row := range rows {
		standings[row.ID] = row
	}
	served := make(map[uuid.UUID]*Session, len(sessions))
	for _, s := range sessions {
		switch node, exists := standings[s.Actor.ID]; {
		case !exists:
			s.link.Close(protocol.CloseRemoved, "this node was deleted")
		case node.Session != s.Welcome.Session:
			s.supersede()
		case node.Frozen:
			s.offerPauses(pauses[node.ID])
			served[node.ID] = s
		default:
			s.offerPauses(pauses[node.ID])
			if err := s.offer(node, sections[node.ID], again); err != nil {
				return err
			}
			served[node.ID] = s
		}
	}
	return g.sendRequests(ctx, served, ids, len(rows) > 0 && rows[0].Frozen)
}

func (s *Session) offer(node standing, sections []protocol.Section, again bool) error {
	body, err := json.Marshal(protocol.Node{ID: node.ID, Name: node.Name, Tags: node.Tags, Metadata: node.Metadata})
	if err != nil {
		return err
	}
	own := protocol.Section{Kind: protocol.SectionNode, Name: "node", Hash: protocol.Hash(body)}
	manifest := protocol.NewManifest(append([]protocol.Section{own}, sections...))
	s.mu.Lock()
	changed := manifest.Checkpoint != s.manifest.Checkpoint
	s.manifest, s.node = manifest, body
	s.mu.Unlock()
	if changed || again {
		s.link.Push(manifest)
	}
	return nil
}
