package alerts

import (
	"context"
	"maps"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/services/database"
	"drover/services/events"
	"drover/services/jobs"
)

// domainsWithNews finds where a receiver's incidents differ from what is wrong, or have waited long enough.
const domainsWithNews = `
	SELECT DISTINCT domain_id FROM receivers WHERE due_at <= now() OR id IN (
		SELECT receiver_id FROM (SELECT receiver_id, kind, key FROM receiver_troubles WHERE chosen) t
		FULL JOIN (SELECT receiver_id, kind, key FROM incidents WHERE present) i USING (receiver_id, kind, key)
		WHERE t.key IS NULL OR i.key IS NULL)`

// raise takes each of a domain's receivers one step. Their row locks keep two servers from telling the same news.
func (s *Service) raise(ctx context.Context, actor models.Actor) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		var all []receiver
		err := receivers(tx.DB).Where("domain_id = ?", actor.DomainID).Order("id").Clauses(clause.Locking{Strength: "NO KEY UPDATE"}).Scan(&all).Error
		if err != nil {
			return err
		}
		var now time.Time
		if err := tx.Raw("SELECT clock_timestamp()").Scan(&now).Error; err != nil {
			return err
		}
		for _, r := range all {
			if err := s.raiseFor(tx, r, now); err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *Service) raiseFor(tx *database.Tx, r receiver, now time.Time) error {
	var troubles []trouble
	if err := tx.Raw("SELECT kind, key, name, left(detail, ?) AS detail, path, chosen FROM receiver_troubles WHERE receiver_id = ?", maxDetail, r.ID).Scan(&troubles).Error; err != nil {
		return err
	}
	var stored []incident
	if err := tx.Raw("SELECT * FROM incidents WHERE receiver_id = ?", r.ID).Scan(&stored).Error; err != nil {
		return err
	}
	before := ledger{}
	for _, i := range stored {
		before[i.Trouble.id()] = i
	}
	after := maps.Clone(before)
	after.observe(troubles, now)
	groups, next := after.tell(time.Duration(r.Spec.Wait), now, now.Add(s.opts.Grace-time.Since(s.started)))
	if err := storeLedger(tx, r.ID, before, after); err != nil {
		return err
	}
	var due *time.Time
	if !next.IsZero() {
		due = &next
	}
	if err := tx.Exec("UPDATE receivers SET due_at = ? WHERE id = ? AND due_at IS DISTINCT FROM ?", due, r.ID, due).Error; err != nil || len(groups) == 0 {
		return err
	}
	for _, g := range groups {
		alert := s.alertOf(r, g, now)
		err := tx.Exec("INSERT INTO deliveries (id, domain_id, receiver_id, kind, summary, alert, state, due_at) VALUES (?, ?, ?, ?, ?, ?, 'pending', now())",
			alert.ID, r.DomainID, r.ID, alert.Kind, alert.Summary, database.JSON(alert)).Error
		if err != nil {
			return err
		}
	}
	events.Wake(tx, r.DomainID)
	return s.jobs.Enqueue(tx, jobs.DeliverAlerts, uuid.Nil)
}

// storeLedger writes only what differs.
func storeLedger(tx *database.Tx, receiverID uuid.UUID, before, after ledger) error {
	var stale []trouble
	var fresh []incident
	for id, i := range before {
		if after[id] != i {
			stale = append(stale, trouble{Kind: id.Kind, Key: id.Key})
		}
	}
	for id, i := range after {
		if before[id] != i {
			fresh = append(fresh, i)
		}
	}
	if len(stale) > 0 {
		err := tx.Exec("DELETE FROM incidents WHERE receiver_id = ? AND (kind, key) IN (SELECT * FROM json_to_recordset(?::json) AS t (kind text, key text))",
			receiverID, database.JSON(stale)).Error
		if err != nil {
			return err
		}
	}
	if len(fresh) == 0 {
		return nil
	}
	return tx.Exec(`
		INSERT INTO incidents (receiver_id, kind, key, name, detail, path, present, told, changed_at, began_at, rounds)
		SELECT ?, trouble->>'kind', trouble->>'key', trouble->>'name', trouble->>'detail', trouble->>'path', present, told, changed_at, began_at, rounds
		FROM json_to_recordset(?::json) AS i (trouble jsonb, present boolean, told boolean, changed_at timestamptz, began_at timestamptz, rounds integer)`,
		receiverID, database.JSON(fresh)).Error
}
