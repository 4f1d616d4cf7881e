// Package jobs runs background work on River.
//
// A job is only a hint that a task has something to do. It may run twice, die at
// any line or be lost: the rows that are due say what is left, and a sweep
// enqueues the task again for as long as there are any.
package jobs

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"

	"drover/models"
	"drover/services/database"
)

// Task names a kind of work. A service asks a later one for work by its name.
type Task string

// The tasks.
const (
	Retarget         Task = "retarget"
	Bind             Task = "bind"
	Advance          Task = "advance"
	RollOut          Task = "roll-out"
	EndLostSessions  Task = "end-lost-sessions"
	SampleCompliance Task = "sample-compliance"
	EndPauses        Task = "end-pauses"
	PlacePlugins     Task = "place-plugins"
	WatchSupervisors Task = "watch-supervisors"
	SwitchPower      Task = "switch-power"
	RaiseAlerts      Task = "raise-alerts"
	DeliverAlerts    Task = "deliver-alerts"
	Operate          Task = "operate"
	FlagOverdue      Task = "flag-overdue"
	FoldTallies      Task = "fold-tallies"
	Analyse          Task = "analyse"
	Tidy             Task = "tidy"
)

// SweepInterval is how long work on nodes waits when its job is lost.
const SweepInterval = 2 * time.Second

// Worker does one task.
type Worker struct {
	Task Task
	// Every is the time between sweeps, which one of the servers does.
	Every time.Duration
	// Due is a query without parameters for the domains in which the task has work; see also [When].
	// It only reads, so that a quiet fleet writes nothing.
	Due string
	// Run does the work that is due in the actor's domain.
	Run func(context.Context, models.Actor) error
}

// Queue holds the workers and feeds them.
type Queue struct {
	db      *database.DB
	client  *river.Client[*sql.Tx]
	log     *slog.Logger
	workers map[Task]Worker
	metrics metrics

	mu sync.Mutex
	// running holds the work under way on this server, and whether it was asked for again meanwhile.
	running map[work]bool
}

// work is a task in a domain.
type work struct {
	Task     Task
	DomainID uuid.UUID
}

type args struct {
	Task  Task         `json:"task"`
	Actor models.Actor `json:"actor"`
}

func (args) Kind() string { return "task" }

// New returns a queue with no workers.
func New(db *database.DB, log *slog.Logger) (*Queue, error) {
	q := &Queue{db: db, log: log, workers: map[Task]Worker{}, running: map[work]bool{}, metrics: newMetrics()}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(q.work))
	var err error
	q.client, err = river.NewClient(riverdatabasesql.NewWithPgxListener(db.SQL, db.Pool), &river.Config{
		Queues:        map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: 4}},
		Workers:       workers,
		FetchCooldown: 5 * time.Millisecond,
		// Every insert notifies, so the poll only makes good a broken connection.
		FetchPollInterval: 5 * time.Second,
		// The sweep does the retrying.
		MaxAttempts:                 1,
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
		SoftStopTimeout:             5 * time.Second,
		Logger:                      slog.New(warnings{log.Handler()}),
	})
	if err != nil {
		return nil, fmt.Errorf("set up the job queue: %w", err)
	}
	return q, nil
}

// warnings keeps River's routine chatter out of the log.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

// Handle adds workers. Call it before Run.
func (q *Queue) Handle(workers ...Worker) {
	for _, w := range workers {
		q.workers[w.Task] = w
	}
}

// Enqueue has a task run in a domain once tx commits.
func (q *Queue) Enqueue(tx *database.Tx, task Task, domainID uuid.UUID) error {
	if _, err := q.client.InsertTx(tx.Context(), tx.SQL(), args{task, models.System(domainID)}, nil); err != nil {
		return err
	}
	// River does not notify of an insert within one cooldown of the last, even if it commits much later.
	return tx.Exec(`SELECT pg_notify(current_schema() || '.river_insert', '{"queue": "` + river.QueueDefault + `"}')`).Error
}

func (q *Queue) enqueueNow(ctx context.Context, all ...work) error {
	return q.db.Transact(ctx, func(tx *database.Tx) (err error) {
		for i := 0; i < len(all) && err == nil; i++ {
			err = q.Enqueue(tx, all[i].Task, all[i].DomainID)
		}
		return err
	})
}

func (q *Queue) work(ctx context.Context, job *river.Job[args]) error {
	w, ok := q.workers[job.Args.Task]
	if !ok {
		// A newer server's task, which its own sweep will enqueue again.
		return nil
	}
	// A second run would only wait for the first one's locks, and keep a worker from other tasks.
	key := work{w.Task, job.Args.Actor.DomainID}
	if !q.begin(key) {
		return nil
	}
	defer func() {
		if q.end(key) {
			_ = q.enqueueNow(ctx, key) // if it is lost, the sweep finds the work
		}
	}()
	task, began := string(w.Task), time.Now()
	q.metrics.waited.WithLabelValues(task).Observe(max(began.Sub(job.ScheduledAt), 0).Seconds())
	err := w.Run(ctx, job.Args.Actor)
	q.metrics.runs.WithLabelValues(task).Inc()
	q.metrics.took.WithLabelValues(task).Observe(time.Since(began).Seconds())
	if err != nil && ctx.Err() == nil {
		q.metrics.failures.WithLabelValues(task).Inc()
		q.log.Error("background work failed and will be tried again", "task", w.Task, "error", err)
	}
	return err
}

// begin reports whether the work is not yet under way. If it is, it will be done once more.
func (q *Queue) begin(key work) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	_, busy := q.running[key]
	q.running[key] = busy
	return !busy
}

func (q *Queue) end(key work) (again bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	again = q.running[key]
	delete(q.running, key)
	return again
}

// Run works and sweeps until ctx ends, then lets running jobs finish.
func (q *Queue) Run(ctx context.Context) error {
	if err := q.client.Start(context.WithoutCancel(ctx)); err != nil {
		return fmt.Errorf("start the job queue: %w", err)
	}
	q.sweepAll(ctx)
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
	defer cancel()
	// Without a database River takes about this long to give up. What it leaves is swept up later.
	if err := q.client.Stop(stopping); err != nil {
		q.log.Warn("did not wait for background work to end", "error", err)
	}
	return nil
}

// Drain returns a Run that does its work in one transaction after another, while there is more.
func Drain(db *database.DB, round func(*database.Tx, models.Actor) (more bool, err error)) func(context.Context, models.Actor) error {
	return func(ctx context.Context, actor models.Actor) error {
		for {
			more, err := database.Try(ctx, db, false, func(tx *database.Tx) (bool, error) { return round(tx, actor) })
			if !more || err != nil {
				return err
			}
		}
	}
}
