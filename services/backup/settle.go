package backup

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
	"drover/services/events"
)

// afterAnyRestore forgets the old servers, and what an earlier restore found.
var afterAnyRestore = []string{
	"DELETE FROM servers",
	"UPDATE node_states SET server_id = NULL, presence_at = now() WHERE server_id IS NOT NULL",
	"DELETE FROM holdings",
	// Agents know serials that the database has forgotten. The clock is ahead of them all.
	"SELECT setval('assignment_serials', GREATEST(nextval('assignment_serials'), (extract(epoch FROM now()) * 1000000)::bigint))",
}

// afterLoss voids what works once, and may have been used since the backup.
var afterLoss = []string{
	"DELETE FROM tokens WHERE node_id IS NOT NULL OR kind = 'link'",
	// A roll-out's check is of what the node holds by then.
	"DELETE FROM requests WHERE answer IS NULL AND id NOT IN (SELECT request_id FROM rollout_nodes WHERE request_id IS NOT NULL)",
	"DELETE FROM interruptions",
}

// Settle takes up a restore that no server has started on yet. Call it on a migrated database, before anything is served.
func (s *Service) Settle(ctx context.Context) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		if err := tx.Lock("restore"); err != nil {
			return err
		}
		var pending bool
		if err := tx.Raw("SELECT EXISTS (SELECT FROM pg_tables WHERE tablename = 'restoring' AND schemaname = current_schema())").Scan(&pending).Error; err != nil || !pending {
			return err
		}
		r, err := takeNotes(tx)
		if err != nil {
			return err
		}
		if err := execAll(tx, afterAnyRestore...); err != nil {
			return err
		}
		if !r.Moved {
			if err := s.interrupt(tx); err != nil {
				return err
			}
		}
		// Moving a database does not stand in for the review that it still owed.
		err = tx.Exec(`
			WITH owed AS (UPDATE restores SET open = false WHERE open RETURNING moved)
			INSERT INTO restores (epoch, backup_at, moved) SELECT epoch, ?, (SELECT COALESCE(bool_and(moved), true) FROM owed) AND ? FROM installation`, r.BackupAt, r.Moved).Error
		if err != nil {
			return err
		}
		return events.Announce(tx, models.System(uuid.Nil), models.Event{
			Level: models.Warning, Kind: "drover.restored", Message: fmt.Sprintf("Restored Drover from a backup of %s, and froze it", r.BackupAt.UTC().Format(time.RFC3339)),
		})
	})
}

// takeNotes sums up what restores have left. There are several if a restored database was backed up before it was served.
func takeNotes(tx *database.Tx) (r models.Restore, err error) {
	var texts []string
	if err := tx.Raw("SELECT note FROM restoring").Scan(&texts).Error; err != nil {
		return r, err
	}
	r.Moved = true
	for _, text := range texts {
		var n note
		if err := json.Unmarshal([]byte(text), &n); err != nil {
			return r, err
		}
		if r.Moved = r.Moved && n.Moved; r.BackupAt.IsZero() || n.Backup.MadeAt.Before(r.BackupAt) {
			r.BackupAt = n.Backup.MadeAt
		}
		if err := setLast(tx, n.Backup); err != nil {
			return r, err
		}
	}
	return r, tx.Exec("DROP TABLE restoring").Error
}

func (s *Service) interrupt(tx *database.Tx) error {
	if err := execAll(tx, afterLoss...); err != nil {
		return err
	}
	var domains []uuid.UUID
	if err := tx.Raw("SELECT id FROM domains").Scan(&domains).Error; err != nil {
		return err
	}
	for _, id := range domains {
		for _, interrupt := range s.interrupters {
			stopped, err := interrupt(tx, models.System(id))
			if err == nil && len(stopped) > 0 {
				err = tx.Create(&stopped).Error
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func execAll(tx *database.Tx, statements ...string) error {
	for _, statement := range statements {
		if err := tx.Exec(statement).Error; err != nil {
			return err
		}
	}
	return nil
}
