package database

import (
	"context"
	"fmt"
	"strings"
)

// tallies lists the tables to which triggers append changes of a count. Rows that share a subject are folded together.
var tallies = []struct{ table, subject, rest string }{
	{"node_tallies", "domain_id, tag", "compliance, server_id, enrolled, overdue, restless"},
	{"assignment_tallies", "configuration_id", "status, revision, withheld"},
	{"rollout_tallies", "configuration_id", "state"},
	{"model_tallies", "policy_id", "state, domain_id"},
}

// Sum is the SQL for how many nodes the rows of a tally that meet a condition count.
func Sum(condition string) string { return "COALESCE(sum(nodes) FILTER (WHERE " + condition + "), 0)" }

// Unfolded returns the condition under which FoldTallies has work.
func Unfolded() string {
	tests := make([]string, len(tallies))
	for i, t := range tallies {
		tests[i] = "EXISTS (SELECT FROM " + t.table + " WHERE NOT folded)"
	}
	return strings.Join(tests, " OR ")
}

// FoldTallies sums the tallies' new rows into their old ones. No count changes.
func (db *DB) FoldTallies(ctx context.Context) error {
	return db.Transact(ctx, func(tx *Tx) error {
		err := tx.Lock("tallies")
		for i := 0; i < len(tallies) && err == nil; i++ {
			err = tx.Exec(fmt.Sprintf(`
				WITH taken AS (DELETE FROM %[1]s WHERE (%[2]s) IN (SELECT %[2]s FROM %[1]s WHERE NOT folded) RETURNING *)
				INSERT INTO %[1]s (%[2]s, %[3]s, nodes, folded) SELECT %[2]s, %[3]s, sum(nodes), true FROM taken GROUP BY %[2]s, %[3]s HAVING sum(nodes) <> 0`,
				tallies[i].table, tallies[i].subject, tallies[i].rest)).Error
		}
		return err
	})
}
