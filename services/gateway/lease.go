package gateway

import (
	"context"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/services/database"
	"drover/services/events"
	"drover/services/jobs"
	"drover/services/nodes"
)

// A node is online while its session's server holds a lease. That is one write
// for each server every few seconds, however many agents it has.
const (
	leaseLength   = 15 * time.Second
	leaseInterval = 4 * time.Second
)

func (g *Gateway) keepLease(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(leaseInterval):
		}
		if err := g.renew(ctx); err != nil && ctx.Err() == nil {
			g.log.Warn("could not renew this server's lease", "error", err)
		}
	}
}

func (g *Gateway) renew(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, leaseLength)
	defer cancel()
	file, keys := g.Keys()
	lease := gorm.Expr("now() + make_interval(secs => ?), ?, ?::text[]", leaseLength.Seconds(), file, database.Array(keys))
	if id := g.server(); id != uuid.Nil {
		renewed := g.db.Read(ctx).Exec("UPDATE servers SET (lease_until, key_file, key_ids) = ( ? ) WHERE id = ?", lease, id)
		if renewed.Error != nil || renewed.RowsAffected > 0 {
			return renewed.Error
		}
		g.log.Warn("another server took this one for dead; its agents will connect again")
		g.dropAll("the server lost its lease")
	}
	id := uuid.New()
	if err := g.db.Read(ctx).Exec("INSERT INTO servers (id, lease_until, key_file, key_ids) VALUES (?, ?)", id, lease).Error; err != nil {
		return err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.serverID = id
	return nil
}

func (g *Gateway) resign(ctx context.Context) {
	id := g.server()
	g.dropAll("the server is stopping")
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	err := g.db.Transact(ctx, func(tx *database.Tx) error {
		if err := tx.Exec("DELETE FROM servers WHERE id = ?", id).Error; err != nil {
			return err
		}
		return endSessions(tx, gorm.Expr("server_id = ? ORDER BY node_id FOR UPDATE", id), models.Info, "Offline: its server stopped")
	})
	if err != nil {
		g.log.Warn("could not mark this server's nodes offline; its lease will run out instead", "error", err)
	}
}

// Worker ends the sessions of servers that died. A server never does that to
// itself: after an outage of the database its agents are still there.
func (g *Gateway) Worker() jobs.Worker {
	const lost, orphaned = "lease_until < now()", "server_id IS NOT NULL AND server_id NOT IN (SELECT id FROM servers)"
	return jobs.Worker{
		Task: jobs.EndLostSessions, Every: jobs.SweepInterval,
		Due: jobs.When(`EXISTS (SELECT FROM servers WHERE ` + lost + `) OR (SELECT sum(nodes) FROM node_tallies
			WHERE domain_id = ANY (ARRAY(SELECT id FROM domains)) AND tag = '` + nodes.EveryNode + `' AND ` + orphaned + `) > 0`),
		Run: jobs.Drain(g.db, func(tx *database.Tx, _ models.Actor) (more bool, err error) {
			if err := tx.Exec("DELETE FROM servers WHERE "+lost+" AND id <> ?", g.server()).Error; err != nil {
				return false, err
			}
			// A server that hangs may hold some. They are left to a later sweep.
			return false, endSessions(tx, gorm.Expr(orphaned+" FOR UPDATE SKIP LOCKED"), models.Warning, "Offline: its server was lost")
		}),
	}
}

// endSessions marks the nodes offline that a condition finds and locks.
func endSessions(tx *database.Tx, locking clause.Expr, level models.Level, message string) error {
	var ids []uuid.UUID
	if err := tx.Raw("SELECT node_id FROM node_states WHERE ?", locking).Scan(&ids).Error; err != nil {
		return err
	}
	return markOffline(tx, ids, level, message)
}

// markOffline ends the presence of locked nodes.
func markOffline(tx *database.Tx, ids []uuid.UUID, level models.Level, message string) error {
	var gone []struct {
		models.NodeRef
		DomainID uuid.UUID
	}
	err := tx.Raw(`
		UPDATE node_states s SET server_id = NULL, presence_at = now() FROM nodes n
		WHERE n.id = s.node_id AND s.node_id = ANY (?::uuid[]) RETURNING n.id, n.name, n.domain_id`, database.Array(ids)).Scan(&gone).Error
	if err != nil {
		return err
	}
	lines := make([]models.Event, len(gone))
	for i, node := range gone {
		lines[i] = models.Event{Level: level, Kind: "node.offline", Message: message}.On(node.NodeRef).By(models.System(node.DomainID))
	}
	return events.Record(tx, lines...)
}
