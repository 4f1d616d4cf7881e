package gateway

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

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
	// One chunk is sent while the next is read. No session is in two.
	var pushes errgroup.Group
	pushes.SetLimit(2)
	for from := 0; from < len(ids); from += chunk {
		to := min(from+chunk, len(ids))
		pushes.Go(func() error {
			err := g.push(ctx, sessions[from:to], ids[from:to], again)
			if err != nil {
				g.markStale(ids[from:to], false)
			}
			return err
		})
	}
	return pushes.Wait()
}

// standing is what the database says of a connected node.
type standing struct {
	ID       uuid.UUID
	Name     string
	Tags     models.Strings
	Metadata spec.Values
	Session  int64
	// Authorities are the fingerprints that it should pin, joined by dots, unless it does.
	Authorities string
	// Renew says that its credential is to be replaced.
	Renew bool
}

func (g *Gateway) standings(ctx context.Context, ids []uuid.UUID) (found map[uuid.UUID]standing, frozen bool, err error) {
	found = make(map[uuid.UUID]standing, len(ids))
	err = database.Each(g.db.Read(ctx).Raw(`
		SELECT n.id, n.name, n.tags, n.metadata, s.session, (SELECT frozen_at IS NOT NULL FROM installation),
			CASE WHEN s.authorities && (SELECT known FROM authority_fingerprints) AND s.authorities <> (SELECT trusted FROM authority_fingerprints)
				THEN (SELECT array_to_string(trusted, '.') FROM authority_fingerprints) ELSE '' END,
			EXISTS (SELECT FROM node_credentials WHERE node_id = n.id AND asked_at IS NOT NULL)
		FROM nodes n JOIN node_states s ON s.node_id = n.id WHERE n.id = ANY (?::uuid[])`, database.Array(ids)), func(scan func(...any) error) error {
		var node standing
		var metadata []byte
		err := scan(&node.ID, &node.Name, &node.Tags, &metadata, &node.Session, &frozen, &node.Authorities, &node.Renew)
		if err == nil {
			err = json.Unmarshal(metadata, &node.Metadata)
		}
		found[node.ID] = node
		return err
	})
	return found, frozen, err
}

func (g *Gateway) push(ctx context.Context, sessions []*Session, ids []uuid.UUID, again bool) error {
	// Sections are read first. A node that is then still there had them all, and
	// nothing that was saved after a freeze can be among them unless it is seen.
	sections, err := g.source.Sections(ctx, ids)
	if err != nil {
		return err
	}
	standings, frozen, err := g.standings(ctx, ids)
	if err != nil {
		return err
	}
	// Read after the sections, so that no revision arrives without a pause that was made before it.
	pauses, err := nodes.PausesFor(g.db.Read(ctx), ids)
	if err != nil {
		return err
	}
	enclosed := enclosures{}
	served := make(map[uuid.UUID]*Session, len(sessions))
	for _, s := range sessions {
		switch node, exists := standings[s.Actor.ID]; {
		case !exists:
			s.link.Close(protocol.CloseRemoved, "this node was deleted")
		case node.Session != s.Welcome.Session:
			s.supersede()
		case frozen:
			s.offerPauses(pauses[node.ID])
			served[node.ID] = s
		default:
			s.offerPauses(pauses[node.ID])
			s.offerKeys(node)
			if err := s.offer(ctx, node, sections[node.ID], enclosed, again); err != nil {
				return err
			}
			served[node.ID] = s
		}
	}
	return g.sendRequests(ctx, served, ids, frozen)
}

func (s *Session) offer(ctx context.Context, node standing, sections []protocol.Section, enclosed enclosures, again bool) error {
	body, err := json.Marshal(protocol.Node{ID: node.ID, Name: node.Name, Tags: node.Tags, Metadata: node.Metadata})
	if err != nil {
		return err
	}
	own := protocol.Section{Kind: protocol.SectionNode, Name: "node", Hash: protocol.Hash(body)}
	manifest := protocol.NewManifest(append([]protocol.Section{own}, sections...))
	s.mu.Lock()
	before := s.manifest
	s.manifest, s.node = manifest, body
	s.mu.Unlock()
	// Nobody knows what an agent has before its first manifest.
	if before.Checkpoint != "" {
		manifest.Contents = enclosed.enclose(ctx, s, before, manifest)
	}
	if manifest.Checkpoint != before.Checkpoint || again {
		s.link.Push(manifest)
	}
	return nil
}
