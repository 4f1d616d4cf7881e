package database_test

import (
	"errors"
	"testing"

	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
)

func hint(t *testing.T, db *database.DB, topic database.Topic) {
	t.Helper()
	must(0, db.Transact(t.Context(), func(tx *database.Tx) error { tx.Hint(topic); return nil }))(t)
}

func awaitHint(t *testing.T, hints <-chan struct{}) {
	t.Helper()
	fleettest.Eventually(t, "the number of hints", 1, func() int { return len(hints) })
	<-hints
}

// awaitListening returns once hints from one server reach the other.
func awaitListening(t *testing.T, from, to *database.DB) {
	t.Helper()
	// The first may be the wake-up that every reader gets when listening begins.
	for range 2 {
		hints, unsubscribe := to.Hints.Subscribe("probe")
		fleettest.Eventually(t, "the number of hints", 1, func() int { hint(t, from, "probe"); return len(hints) })
		unsubscribe()
	}
}

func TestOnlyACommitWakesOnlyItsTopicOnEveryServer(t *testing.T) {
	t.Parallel()
	url := dbtest.URL(t)
	here, there := dbtest.Connect(t, url), dbtest.Connect(t, url)
	awaitListening(t, here, there)
	awaitListening(t, there, here)
	subscribe := func(db *database.DB, topic database.Topic) <-chan struct{} {
		hints, unsubscribe := db.Hints.Subscribe(topic)
		t.Cleanup(unsubscribe)
		return hints
	}
	near, far := subscribe(here, "kept"), subscribe(there, "kept")
	undoneNear, undoneFar := subscribe(here, "undone"), subscribe(there, "undone")
	left, unsubscribe := there.Hints.Subscribe("kept")
	unsubscribe()

	_ = here.Transact(t.Context(), func(tx *database.Tx) error { tx.Hint("undone"); return errors.New("no") })
	must(database.Try(t.Context(), here, true, func(tx *database.Tx) (int, error) { tx.Hint("undone"); return 0, nil }))(t)
	// Nobody reads these, and that must not hold the writer up.
	for range 20 {
		hint(t, here, "kept")
	}
	awaitHint(t, near)
	awaitHint(t, far)
	if n := len(undoneNear) + len(undoneFar) + len(left); n != 0 {
		t.Errorf("%d readers were woken for nothing", n)
	}
}

func TestALostListenerWakesEveryReaderAndListensAgain(t *testing.T) {
	t.Parallel()
	url := dbtest.URL(t)
	here, there := dbtest.Connect(t, url), dbtest.Connect(t, url)
	awaitListening(t, here, there)
	hints, unsubscribe := there.Hints.Subscribe("news")
	defer unsubscribe()
	exec(t, here, "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'LISTEN%'")
	awaitHint(t, hints)
	hint(t, here, "news")
	awaitHint(t, hints)
}
