// Package gateway holds the sessions of the agents that are connected to this
// server, and keeps each of them supplied with its manifest.
package gateway

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/database"
	"drover/services/nodes"
)

// Source is a later service that has sections for nodes.
type Source interface {
	// Sections returns each node's sections, in a stable order.
	Sections(ctx context.Context, nodeIDs []uuid.UUID) (map[uuid.UUID][]protocol.Section, error)
	// Content returns the body of a section that Sections named, or nil if it has since been deleted.
	Content(ctx context.Context, domainID uuid.UUID, hash string) ([]byte, error)
}

// Link is the far end of a session. No method may wait for the agent.
type Link interface {
	// Push sends a manifest, in place of any that has not gone out yet.
	Push(protocol.Manifest)
	// Pause sends a node's pauses, in place of any that have not gone out yet, and ahead of any manifest.
	Pause(protocol.Pauses)
	// Ask sends a request, after any manifest that was pushed before it.
	Ask(protocol.Request)
	// Tell sends a step of a rotation, after those that were told before it.
	Tell(protocol.Message)
	Close(code int, reason string)
}

// closeRestart is the standard websocket code for "come back soon".
const closeRestart = 1012

// ErrSessionEnded means that a newer session, or the deletion of the node, has shut this one out.
var ErrSessionEnded = errors.New("this session has ended")

// Gateway is one server's set of sessions.
type Gateway struct {
	// Keys tells which master keys this server has, for its lease to say.
	Keys func() (file string, ids []string)

	db     *database.DB
	nodes  *nodes.Service
	source Source
	log    *slog.Logger

	arrivals   *database.Batch[arrival, protocol.Welcome]
	departures *database.Batch[*Session, struct{}]
	printing   *database.Batch[printout, struct{}]
	rekeyings  *database.Batch[rekeying, struct{}]
	// wake tells Run that stale has something in it.
	wake     chan struct{}
	started  chan struct{}
	draining atomic.Bool
	history  history

	mu sync.Mutex
	// serverID names this server's lease, and is nil while it has none.
	serverID uuid.UUID
	sessions map[uuid.UUID]*Session
	// stale holds the nodes whose manifests must be worked out again.
	stale map[uuid.UUID]struct{}
}

// New returns a gateway, which takes sessions while Run runs.
func New(db *database.DB, nodes *nodes.Service, source Source, log *slog.Logger) *Gateway {
	g := &Gateway{
		db: db, nodes: nodes, source: source, log: log, wake: make(chan struct{}, 1), started: make(chan struct{}),
		Keys:     func() (string, []string) { return "", nil },
		sessions: map[uuid.UUID]*Session{}, stale: map[uuid.UUID]struct{}{},
	}
	g.arrivals = database.NewBatch(db, 500, g.arrive)
	g.departures = database.NewBatch(db, 1000, depart)
	g.rekeyings = database.NewBatch(db, 200, rekey)
	g.printing = database.NewBatch(db, 200, recordOutput)
	return g
}

// Run holds the lease and pushes manifests until ctx ends, then ends every session.
func (g *Gateway) Run(ctx context.Context) error {
	// The snapshot comes before any session, so that no notice for one can be missed.
	seen, err := database.TakeSnapshot(g.db.Read(ctx))
	if err == nil {
		err = g.readHistory(ctx)
	}
	if err == nil {
		err = g.renew(ctx)
	}
	if err != nil {
		return err
	}
	close(g.started)
	var loops sync.WaitGroup
	loops.Go(func() { g.keepLease(ctx) })
	loops.Go(func() { g.keepManifests(ctx, seen) })
	loops.Wait()
	g.resign(ctx)
	return nil
}

// Started is closed once Run takes sessions.
func (g *Gateway) Started() <-chan struct{} { return g.started }

// Ready reports whether the gateway takes sessions.
func (g *Gateway) Ready() bool { return g.server() != uuid.Nil && !g.draining.Load() }

// Connected returns the number of agents on this server.
func (g *Gateway) Connected() int {
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.sessions)
}

func (g *Gateway) server() uuid.UUID {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.serverID
}

// dropAll gives up the lease's name and hangs up on everyone.
func (g *Gateway) dropAll(reason string) {
	g.mu.Lock()
	sessions := slices.Collect(maps.Values(g.sessions))
	clear(g.sessions)
	g.serverID = uuid.Nil
	g.mu.Unlock()
	for _, s := range sessions {
		s.link.Close(closeRestart, reason)
	}
}
