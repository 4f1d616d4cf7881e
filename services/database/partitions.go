package database

import (
	"context"
	"fmt"
	"time"
)

// weeksAhead lets history be written for a month even if upkeep fails meanwhile.
const weeksAhead = 5

// A partition holds one week, and is named after its table and its Monday.
const partitionDate = "20060102"

var partitioned = []string{"events", "reports"}

func addPartitions(tx *Tx) error {
	if err := tx.Lock("partitions"); err != nil {
		return err
	}
	var monday time.Time
	// Yesterday's week is there for a clock that steps back across Monday. An older
	// one could be past its retention, and be made and dropped again at every rotation.
	if err := tx.Raw("SELECT date_trunc('week', now() - interval '1 day')").Scan(&monday).Error; err != nil {
		return err
	}
	for _, table := range partitioned {
		for week := 0; week <= weeksAhead; week++ {
			from := monday.AddDate(0, 0, 7*week)
			err := tx.Exec(fmt.Sprintf("CREATE TABLE IF NOT EXISTS %[1]s_%[2]s PARTITION OF %[1]s FOR VALUES FROM ('%[3]s') TO ('%[4]s')",
				table, from.Format(partitionDate), from.Format(time.RFC3339), from.AddDate(0, 0, 7).Format(time.RFC3339))).Error
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// RotateHistory makes the coming weeks' partitions of events and reports, and
// drops each week that ended more than keep ago.
func (db *DB) RotateHistory(ctx context.Context, keep time.Duration) error {
	return db.Transact(ctx, func(tx *Tx) error {
		// Writers queue behind these statements, so they must not wait long themselves.
		if err := tx.Exec("SET LOCAL lock_timeout = '2s'").Error; err != nil {
			return err
		}
		if err := addPartitions(tx); err != nil {
			return err
		}
		var old []string
		err := tx.Raw(`
			SELECT inhrelid::regclass::text FROM pg_inherits
			WHERE inhparent = ANY (?::text[]::regclass[])
			  AND right(inhrelid::regclass::text, 8) < to_char(now() - make_interval(secs => ?) - interval '7 days', 'YYYYMMDD')`,
			Array(partitioned), keep.Seconds()).Scan(&old).Error
		if err != nil {
			return err
		}
		for _, partition := range old {
			if err := tx.Exec("DROP TABLE " + partition).Error; err != nil {
				return err
			}
		}
		return nil
	})
}
