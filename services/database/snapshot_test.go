package database_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"gorm.io/gorm"

	"drover/services/database"
	"drover/services/database/dbtest"
)

// Several transactions write, commit and roll back in a random order. Each look yields exactly what committed since the last.
func TestSnapshotsFollowRowsThatCommitOutOfOrder(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	exec(t, db, "CREATE TABLE log (id int, xid xid8 DEFAULT pg_current_xact_id())")
	random := rand.New(rand.NewPCG(1, 2))
	var writers [5]struct {
		tx  *gorm.DB
		ids []int
	}
	var committed []int
	seen := must(database.TakeSnapshot(db.Read(t.Context())))(t)
	for id := range 600 {
		w := &writers[random.IntN(len(writers))]
		switch move := random.IntN(10); {
		case w.tx == nil:
			w.tx, w.ids = db.Read(t.Context()).Begin(), nil
		case move < 4:
			must(0, w.tx.Exec("INSERT INTO log VALUES (?)", id).Error)(t)
			w.ids = append(w.ids, id)
		case move < 6:
			must(0, w.tx.Commit().Error)(t)
			w.tx, committed = nil, append(committed, w.ids...)
		case move < 7:
			must(0, w.tx.Rollback().Error)(t)
			w.tx = nil
		default:
			now := must(database.TakeSnapshot(db.Read(t.Context())))(t)
			got := scan[[]int](t, db, "SELECT id FROM log WHERE ? ORDER BY id", seen.Until(now))
			if slices.Sort(committed); !slices.Equal(got, committed) || !now.Valid() {
				t.Fatalf("from %s to %s: got %v, want %v", seen, now, got, committed)
			}
			seen, committed = now, nil
		}
	}
}

func TestAValidSnapshotIsOneThatPostgreSQLAccepts(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	random := rand.New(rand.NewPCG(3, 4))
	snapshots := []string{"", ":", "1:2", "1:2:3:4", "0:0:", "1:2:x", "99999999999999999999:99999999999999999999:", "4294967296:4294967296:"}
	for range 300 {
		text := fmt.Sprintf("%d:%d:", random.IntN(6), random.IntN(9))
		for i := range random.IntN(3) {
			text += ","[:min(i, 1)] + fmt.Sprint(random.IntN(9))
		}
		snapshots = append(snapshots, text)
	}
	valid := 0
	for _, text := range snapshots {
		if s := database.Snapshot(text); s.Valid() {
			valid++
			exec(t, db, "SELECT FROM (SELECT '5'::xid8 AS xid) one WHERE ?", s.Until(s))
		}
	}
	if valid == 0 || valid == len(snapshots) {
		t.Errorf("%d of %d were valid", valid, len(snapshots))
	}
}

func TestAViewSeesOneMoment(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	exec(t, db, "CREATE TABLE things (id int)")
	counts := must(database.View(t.Context(), db, func(view *gorm.DB) (counts [2]int64, err error) {
		for i := 0; i < len(counts) && err == nil; i++ {
			err = view.Table("things").Count(&counts[i]).Error
			exec(t, db, "INSERT INTO things VALUES (1)")
		}
		return counts, err
	}))(t)
	if counts != [2]int64{0, 0} {
		t.Errorf("it counted %v", counts)
	}
}
