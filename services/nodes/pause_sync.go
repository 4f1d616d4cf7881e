package nodes

import (
	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
)

const (
	// maxHeard leaves room for the pauses made on both sides at once, and for those that are over.
	maxHeard = 4 * spec.MaxPauses
	// maxOver is how many ended pauses a node is told of, newest first.
	maxOver = 1000
)

type storedPause struct {
	models.Pause
	Over          bool
	AgeMS, LeftMS int64
}

func storedPauses(db *gorm.DB, ids []uuid.UUID) (rows []storedPause, err error) {
	err = db.Raw(`
		SELECT *, (extract(epoch FROM now() - created_at) * 1000)::bigint AS age_ms, (extract(epoch FROM ends_at - now()) * 1000)::bigint AS left_ms
		FROM pauses WHERE node_id = ANY (?::uuid[]) ORDER BY ends_at DESC, id`, database.Array(ids)).Scan(&rows).Error
	return rows, err
}

// PausesFor returns what to tell each of the nodes that has had pauses lately.
func PausesFor(db *gorm.DB, ids []uuid.UUID) (map[uuid.UUID]protocol.Pauses, error) {
	rows, err := storedPauses(db, ids)
	all := map[uuid.UUID]protocol.Pauses{}
	for _, p := range rows {
		told := all[p.NodeID]
		if !p.Over && p.LeftMS > 0 {
			told.Items = append(told.Items, protocol.Pause{ID: p.ID, Path: p.Path, Reason: p.Reason, By: p.Author, AgeMS: p.AgeMS, LeftMS: p.LeftMS})
		} else if len(told.Over) < maxOver {
			told.Over = append(told.Over, p.ID)
		}
		all[p.NodeID] = told
	}
	return all, err
}

// HearPauses takes in what a locked node knows of its pauses.
func HearPauses(tx *database.Tx, node *State, told protocol.Pauses) error {
	rows, err := storedPauses(tx.DB, []uuid.UUID{node.NodeID})
	if err != nil {
		return err
	}
	known, open := map[uuid.UUID]storedPause{}, 0
	for _, p := range rows {
		if known[p.ID] = p; !p.Over {
			open++
		}
	}
	items, held := told.Items[:min(len(told.Items), maxHeard)], []uuid.UUID{}
	// All begin before any ends, so that a pause that was replaced is not taken for resumed.
	for _, p := range items {
		if _, stored := known[p.ID]; !stored && open < maxHeard {
			made, err := beginPause(tx, node.Agent(), node.Ref(), cleanPause(p))
			if err != nil {
				return err
			}
			known[p.ID], open = storedPause{Pause: made}, open+1
		}
	}
	for _, p := range items {
		stored, ok := known[p.ID]
		if held = append(held, p.ID); ok && !stored.Over && p.LeftMS <= 0 {
			stored.NodeName, stored.Over = node.Name, true
			known[p.ID] = stored
			if err := endPauses(tx, node.Agent(), []models.Pause{stored.Pause}, cleanPause(p).LiftedBy); err != nil {
				return err
			}
		}
	}
	events.Wake(tx, node.DomainID)
	return tx.Exec("UPDATE pauses SET delivered = true WHERE node_id = ? AND id = ANY (?::uuid[]) AND NOT delivered", node.NodeID, database.Array(held)).Error
}

// cleanPause makes whatever an agent sent storable and bounded.
func cleanPause(p protocol.Pause) protocol.Pause {
	longest := spec.MaxPause.Milliseconds()
	p.Path, p.Reason = models.Text(p.Path, spec.MaxPausePath), models.Text(p.Reason, spec.MaxPauseReason)
	p.By, p.LiftedBy = models.Text(p.By, spec.MaxName), models.Text(p.LiftedBy, spec.MaxName)
	p.AgeMS = min(max(p.AgeMS, 0), 52*longest)
	p.LeftMS = min(max(p.LeftMS, -p.AgeMS), longest)
	return p
}
