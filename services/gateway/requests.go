package gateway

import (
	"context"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database"
	"drover/services/nodes"
)

// Request is a one-off request as it is stored.
type Request struct {
	ID              uuid.UUID            `json:"id"`
	NodeID          uuid.UUID            `json:"node_id"`
	RunID           *uuid.UUID           `json:"run_id"`
	OperationID     *uuid.UUID           `json:"operation_id"`
	Kind            protocol.RequestKind `json:"kind"`
	ConfigurationID uuid.UUID            `json:"configuration_id"`
	Configuration   string               `json:"configuration"`
	Repair          bool                 `json:"repair"`
	BootID          string               `json:"boot_id"`
	// Hashes name the contents that go with it.
	Hashes    models.Strings `json:"hashes"`
	ExpiresAt time.Time      `json:"expires_at"`
}

// Ask stores requests, and has the servers that hold their nodes send them.
func Ask(tx *database.Tx, requests []Request) error {
	if len(requests) == 0 {
		return nil
	}
	ids := make([]uuid.UUID, len(requests))
	for i, r := range requests {
		ids[i] = r.NodeID
	}
	err := tx.Exec(`
		INSERT INTO requests (id, node_id, run_id, operation_id, kind, configuration_id, configuration, repair, boot_id, hashes, expires_at)
		SELECT r.id, node_id, run_id, operation_id, kind, configuration_id, configuration, repair, boot_id, COALESCE(hashes, '{}'), expires_at
		FROM json_populate_recordset(NULL::requests, ?::json) r JOIN nodes n ON n.id = r.node_id FOR KEY SHARE OF n`, database.JSON(requests)).Error
	if err != nil {
		return err
	}
	return nodes.Notify(tx, ids)
}

// sendRequests gives each session the open requests that it has not been sent. In a freeze, only a stop goes out.
func (g *Gateway) sendRequests(ctx context.Context, sessions map[uuid.UUID]*Session, ids []uuid.UUID, frozen bool) error {
	var open []struct {
		Request
		TTL   int64
		Chore *protocol.Chore `gorm:"serializer:json"`
	}
	err := g.db.Read(ctx).Raw(`
		SELECT *, (extract(epoch FROM expires_at - now()) * 1000)::bigint AS ttl,
			(SELECT chore FROM operations WHERE id = operation_id) AS chore
		FROM requests
		WHERE node_id = ANY (?::uuid[]) AND answer IS NULL AND expires_at > now() ORDER BY created_at, configuration`, database.Array(ids)).Scan(&open).Error
	if err != nil {
		return err
	}
	sent := map[*Session]map[uuid.UUID]bool{}
	for _, r := range open {
		s := sessions[r.NodeID]
		if s == nil {
			continue
		}
		if sent[s] == nil {
			sent[s] = map[uuid.UUID]bool{}
		}
		held := frozen && r.Kind != protocol.RequestStop
		if sent[s][r.ID] = s.sent[r.ID] || !held; s.sent[r.ID] || held {
			continue
		}
		request := protocol.Request{ID: r.ID, Kind: r.Kind, TTLMS: r.TTL, ConfigurationID: r.ConfigurationID, Repair: r.Repair, BootID: r.BootID, Chore: r.Chore}
		for _, hash := range r.Hashes {
			body, err := g.source.Content(ctx, s.Actor.DomainID, hash)
			if err != nil {
				return err
			}
			request.Contents = append(request.Contents, protocol.Content{Hash: hash, Body: body})
		}
		s.link.Ask(request)
	}
	for _, s := range sessions {
		s.sent = sent[s]
	}
	return nil
}
