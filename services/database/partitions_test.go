package database_test

import (
	"fmt"
	"testing"
	"time"

	"drover/services/database"
	"drover/services/database/dbtest"
)

const day = 24 * time.Hour

func addEvent(t *testing.T, db *database.DB, at time.Time, message string) {
	t.Helper()
	exec(t, db, `INSERT INTO events (time, domain_id, level, kind, actor, actor_kind, subject_name, node_name, message, diff)
		VALUES (?, gen_random_uuid(), '', '', '', '', '', '', ?, '')`, at, message)
}

func TestRetentionDropsOnlyWeeksThatEndedLongEnoughAgo(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	monday := scan[time.Time](t, db, "SELECT date_trunc('week', now())")
	for week := 1; week <= 5; week++ {
		from := monday.AddDate(0, 0, -7*week)
		for _, table := range []string{"events", "reports"} {
			exec(t, db, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %[1]s_%[2]s PARTITION OF %[1]s FOR VALUES FROM ('%[3]s') TO ('%[4]s')",
				table, from.Format("20060102"), from.Format(time.DateOnly), from.AddDate(0, 0, 7).Format(time.DateOnly)))
		}
		addEvent(t, db, from.Add(7*day-time.Second), fmt.Sprint(week))
	}
	// This reaches to the middle of the third week back.
	must(0, db.RotateHistory(t.Context(), time.Since(monday)+17*day))(t)
	if got := scan[string](t, db, "SELECT string_agg(message, ' ' ORDER BY message) FROM events"); got != "1 2 3" {
		t.Errorf("kept weeks %s", got)
	}
	if got, want := scan[string](t, db, "SELECT min(inhrelid::regclass::text) FROM pg_inherits WHERE inhparent = 'reports'::regclass"),
		"reports_"+monday.AddDate(0, 0, -21).Format("20060102"); got != want {
		t.Errorf("the oldest reports are in %s, want %s", got, want)
	}
}

func TestRotationMakesTheComingWeeks(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	exec(t, db, "DROP TABLE "+scan[string](t, db, "SELECT string_agg(inhrelid::regclass::text, ', ') FROM pg_inherits WHERE inhparent = 'events'::regclass"))
	must(0, db.RotateHistory(t.Context(), day))(t)
	for _, ahead := range []time.Duration{-time.Hour, 0, 27 * day} {
		addEvent(t, db, time.Now().Add(ahead), "")
	}
}

// Making or dropping a week shuts out every reader and writer of its table.
func TestRotationWithNothingToDoTakesNoLock(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	must(0, db.RotateHistory(t.Context(), day))(t)
	reader := db.Read(t.Context()).Begin()
	defer reader.Rollback()
	must(0, reader.Exec("SELECT FROM events, reports").Error)(t)
	must(0, db.RotateHistory(t.Context(), day))(t)
}
