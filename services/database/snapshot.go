package database

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"
)

// Snapshot is the set of transactions that had committed at some moment.
//
// Ids are drawn before a commit, so "every id above the last one read" skips rows
// that commit late. A table with an xid column is followed from one snapshot to
// the next instead, which misses nothing and never waits for a slow transaction.
type Snapshot string

// followed lists the tables with an xid column.
var followed = []string{"events", "node_notices", "active_model_log", "plugin_lines"}

// TakeSnapshot returns the present one.
func TakeSnapshot(db *gorm.DB) (Snapshot, error) {
	var s string
	err := db.Raw("SELECT pg_current_snapshot()::text").Scan(&s).Error
	return Snapshot(s), err
}

// adoptRestoredRows makes history of rows whose transactions this PostgreSQL has not
// reached. They come from a dump of another, and no snapshot here would hold them.
func adoptRestoredRows(tx *Tx) error {
	for _, table := range followed {
		if err := tx.Exec("UPDATE " + table + " SET xid = '1' WHERE xid >= (SELECT pg_snapshot_xmax(pg_current_snapshot()))").Error; err != nil {
			return err
		}
	}
	return nil
}

var snapshotForm = regexp.MustCompile(`^[1-9]\d{0,17}:[1-9]\d{0,17}:([1-9]\d{0,17}(,[1-9]\d{0,17})*)?$`)

// Valid reports whether s, which a client sent back, is one that PostgreSQL would accept.
func (s Snapshot) Valid() bool {
	if !snapshotForm.MatchString(string(s)) {
		return false
	}
	var ids []uint64
	for _, part := range strings.FieldsFunc(string(s), func(r rune) bool { return r == ':' || r == ',' }) {
		id, _ := strconv.ParseUint(part, 10, 64) // the pattern admits only numbers that fit
		ids = append(ids, id)
	}
	oldest, next, running := ids[0], ids[1], ids[2:]
	return uint32(oldest) != 0 && uint32(next) != 0 && oldest <= next && slices.IsSorted(running) &&
		(len(running) == 0 || running[0] >= oldest && running[len(running)-1] < next)
}

// Holds is the condition for rows that had committed by s.
func (s Snapshot) Holds() clause.Expr {
	return gorm.Expr("pg_visible_in_snapshot(xid, ?::text::pg_snapshot)", string(s))
}

// Until is the condition for rows that committed after s and by later, in a form that uses the index on xid.
func (s Snapshot) Until(later Snapshot) clause.Expr {
	parts := strings.Split(string(s), ":")
	return gorm.Expr("((xid >= ?::text::xid8 OR xid = ANY (?::text::xid8[])) AND ?)", parts[1], "{"+parts[2]+"}", later.Holds())
}
