package database

import "context"

// outgrown has the tables that are more than three times as large as the planner believes. Autovacuum looks once a minute, and
// in that time a joining fleet makes the plans for a small table ruinous. From 8 MB on, the planner takes a table for large.
const outgrown = `FROM pg_class WHERE relkind = 'r' AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'nodes'::regclass) AND pg_has_role(relowner, 'USAGE')
	AND relpages < 1000 AND pg_relation_size(oid) / 8192 > 3 * relpages + 8`

// Outgrown is the condition under which Analyse has work.
const Outgrown = "EXISTS (SELECT " + outgrown + ")"

// Analyse renews the statistics of the tables that have outgrown theirs, and with them every server's plans.
func (db *DB) Analyse(ctx context.Context) error {
	var tables []string
	err := db.Read(ctx).Raw("SELECT oid::regclass::text " + outgrown).Scan(&tables).Error
	for i := 0; i < len(tables) && err == nil; i++ {
		err = db.Transact(ctx, func(tx *Tx) error {
			// A small sample will do until autovacuum comes.
			if err := tx.Exec("SET LOCAL default_statistics_target = 5").Error; err != nil {
				return err
			}
			return tx.Exec("ANALYZE (SKIP_LOCKED) " + tables[i]).Error
		})
	}
	return err
}
