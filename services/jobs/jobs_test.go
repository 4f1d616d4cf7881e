package jobs_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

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
		Task: "test", Every: time.Hour, Due: "SELECT id FROM domains WHERE false",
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
		Task: "busy", Every: time.Hour, Due: "SELECT id FROM domains WHERE false",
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
	// Any server may run a job, so the sweeps are told apart by the domain that they find.
	counter := func(task jobs.Task, server byte, n *[2]atomic.Int32) jobs.Worker {
		return jobs.Worker{Task: task, Every: 10 * time.Millisecond, Due: fmt.Sprintf("SELECT '%s'::uuid", uuid.UUID{server}),
			Run: func(_ context.Context, actor models.Actor) error { n[actor.DomainID[0]].Add(1); return nil }}
	}
	for i := range sweeps {
		queue := fleettest.Must(jobs.New(dbtest.Connect(t, url), dbtest.Quiet))(t)
		// A task that only one server knows is that one's, as during an upgrade.
		queue.Handle(counter("shared", byte(i), &sweeps), counter(jobs.Task(fmt.Sprint("own ", i)), byte(i), &beats))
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

func TestAQueryThatFailsStopsNoOtherSweep(t *testing.T) {
	t.Parallel()
	queue := fleettest.Must(jobs.New(dbtest.New(t), dbtest.Quiet))(t)
	var runs atomic.Int32
	count := func(context.Context, models.Actor) error { runs.Add(1); return nil }
	queue.Handle(
		jobs.Worker{Task: "broken", Every: 20 * time.Millisecond, Due: jobs.When("1 / 0 = 1"), Run: count},
		jobs.Worker{Task: "sound", Every: 20 * time.Millisecond, Due: jobs.Always, Run: count},
	)
	dbtest.Background(t, queue.Run)
	fleettest.Eventually(t, "a third run", true, func() bool { return runs.Load() >= 3 })
}

// The channel and the payload are River's, so an upgrade could change them and leave jobs to its slow poll.
func TestEnqueueNotifiesAsRiverDoes(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	queue := fleettest.Must(jobs.New(db, dbtest.Quiet))(t)
	conn := fleettest.Must(db.Pool.Acquire(t.Context()))(t).Hijack()
	defer conn.Close(t.Context())
	fleettest.Must(conn.Exec(t.Context(), `LISTEN "public.river_insert"`))(t)
	plain := fleettest.Must(river.NewClient(riverdatabasesql.NewWithPgxListener(db.SQL, db.Pool), &river.Config{}))(t)
	fleettest.Must(plain.Insert(t.Context(), plainArgs{}, nil))(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	want := fleettest.Must(conn.WaitForNotification(ctx))(t).Payload

	// The first insert is rolled back, and uses up River's own notification for a cooldown.
	for range 20 {
		for _, dryRun := range []bool{true, false} {
			fleettest.Must(database.Try(ctx, db, dryRun, func(tx *database.Tx) (int, error) { return 0, queue.Enqueue(tx, "test", uuid.Nil) }))(t)
		}
		if got := fleettest.Must(conn.WaitForNotification(ctx))(t).Payload; got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

type plainArgs struct{}

func (plainArgs) Kind() string { return "plain" }
