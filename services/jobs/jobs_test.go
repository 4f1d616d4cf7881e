package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/jobs"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestAJobRunsInItsDomainOnlyIfItsTransactionCommits(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	queue := fleettest.Must(jobs.New(db, dbtest.Quiet))(t)
	ran := make(chan uuid.UUID, 2)
	queue.Handle(jobs.Worker{
		Task: "test", Every: time.Hour, Due: jobs.DueWhere(db, "SELECT id FROM domains WHERE false"),
		Run: func(_ context.Context, actor models.Actor) error { ran <- actor.DomainID; return nil },
	})
	dbtest.Background(t, queue.Run)
	kept := uuid.New()
	for _, domain := range []uuid.UUID{uuid.New(), kept} {
		fleettest.Must(database.Try(t.Context(), db, domain != kept, func(tx *database.Tx) (int, error) { return 0, queue.Enqueue(tx, "test", domain) }))(t)
	}
	fleettest.Eventually(t, "the number of runs", 1, func() int { return len(ran) })
	if got := <-ran; got != kept {
		t.Errorf("ran in %s", got)
	}
}

func TestTheSweepRepeatsWorkThatFailsOrPanics(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	queue := fleettest.Must(jobs.New(db, dbtest.Quiet))(t)
	var runs atomic.Int32
	queue.Handle(jobs.Worker{Task: "test", Every: 20 * time.Millisecond, Due: jobs.Always, Run: func(context.Context, models.Actor) error {
		if runs.Add(1) == 1 {
			panic("first")
		}
		return errors.New("later")
	}})
	dbtest.Background(t, queue.Run)
	fleettest.Eventually(t, "a third run", true, func() bool { return runs.Load() >= 3 })
}

func TestABusyTaskTakesOneWorkerAndRunsOnceMore(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	queue := fleettest.Must(jobs.New(db, dbtest.Quiet))(t)
	var runs atomic.Int32
	release := make(chan struct{})
	queue.Handle(jobs.Worker{
		Task: "busy", Every: time.Hour, Due: jobs.DueWhere(db, "SELECT id FROM domains WHERE false"),
		Run: func(context.Context, models.Actor) error { runs.Add(1); <-release; return nil },
	})
	dbtest.Background(t, queue.Run)
	for range 20 {
		fleettest.Must(database.Try(t.Context(), db, false, func(tx *database.Tx) (int, error) { return 0, queue.Enqueue(tx, "busy", uuid.Nil) }))(t)
	}
	unfinished := func() (n int) {
		if err := db.Read(t.Context()).Raw("SELECT count(*) FROM river_job WHERE finalized_at IS NULL").Scan(&n).Error; err != nil {
			t.Fatal(err)
		}
		return n
	}
	fleettest.Eventually(t, "the jobs left", 1, unfinished)
	close(release)
	fleettest.Eventually(t, "the jobs left", 0, unfinished)
	if got := runs.Load(); got != 2 {
		t.Errorf("it ran %d times", got)
	}
}

func TestPeriodicWorkIsOneServersUntilThatStops(t *testing.T) {
	t.Parallel()
	url := dbtest.URL(t)
	var sweeps, beats [2]atomic.Int32
	var stops [2]context.CancelFunc
	counter := func(task jobs.Task, n *atomic.Int32) jobs.Worker {
		return jobs.Worker{Task: task, Every: 10 * time.Millisecond, Due: func(context.Context) ([]uuid.UUID, error) { n.Add(1); return nil, nil }}
	}
	for i := range sweeps {
		queue := fleettest.Must(jobs.New(dbtest.Connect(t, url), dbtest.Quiet))(t)
		// A task that only one server knows is that one's, as during an upgrade.
		queue.Handle(counter("shared", &sweeps[i]), counter(jobs.Task(fmt.Sprint("own ", i)), &beats[i]))
		var ctx context.Context
		ctx, stops[i] = context.WithCancel(t.Context())
		dbtest.Background(t, func(context.Context) error { return queue.Run(ctx) })
		fleettest.Eventually(t, "its own task's sweeps", true, func() bool { return beats[i].Load() > 20 })
	}
	if sweeps[0].Load() == 0 || sweeps[1].Load() > 0 {
		t.Errorf("they swept %d and %d times", sweeps[0].Load(), sweeps[1].Load())
	}
	stops[0]()
	fleettest.Eventually(t, "the second taking over", true, func() bool { return sweeps[1].Load() > 0 })
}
