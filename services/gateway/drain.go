package gateway

import (
	"context"
	"maps"
	"slices"
	"time"
)

const (
	// drainRate is how many agents a second are sent on to the other servers, unless that would take more than drainTime.
	drainRate = 1000
	drainTime = 15 * time.Second
	drainStep = 100 * time.Millisecond
	// handOverTime covers an agent's first three attempts to connect again.
	handOverTime = 5 * time.Second
)

// Drain takes no more agents and, if there are other servers, sends this one's to them a few at a time.
// Those that arrive there in time are never marked offline.
func (g *Gateway) Drain(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, drainTime+handOverTime)
	defer cancel()
	g.draining.Store(true)
	g.mu.Lock()
	id, sessions := g.serverID, slices.Collect(maps.Values(g.sessions))
	g.mu.Unlock()
	exists := func(rows string) (found bool) {
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		return g.db.Read(ctx).Raw("SELECT EXISTS (SELECT FROM "+rows+")", id).Scan(&found).Error == nil && found
	}
	if len(sessions) == 0 || !exists("servers WHERE id <> ? AND lease_until > now()") {
		return
	}
	g.log.Info("handing agents over to the other servers", "agents", len(sessions))
	for some := range slices.Chunk(sessions, max(drainRate/int(time.Second/drainStep), len(sessions)/int(drainTime/drainStep)+1)) {
		for _, s := range some {
			s.link.Close(closeRestart, "the server is stopping")
		}
		time.Sleep(drainStep)
	}
	for began := time.Now(); time.Since(began) < handOverTime && exists("node_states WHERE server_id = ?"); {
		time.Sleep(2 * drainStep)
	}
}
