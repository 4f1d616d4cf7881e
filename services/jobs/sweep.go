package jobs

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
)

// sweepAll runs, until ctx ends, the sweeps that no other server does. So periodic work is enqueued once.
func (q *Queue) sweepAll(ctx context.Context) {
	var names []string
	for task := range q.workers {
		names = append(names, string(task))
	}
	duties := database.NewDuties(ctx, q.db, names)
	var sweeps sync.WaitGroup
	defer sweeps.Wait()
	for _, w := range q.workers {
		sweeps.Go(func() { q.keepSweeping(ctx, w, duties) })
	}
	duties.Run(ctx)
}

func (q *Queue) keepSweeping(ctx context.Context, w Worker, duties *database.Duties) {
	for ctx.Err() == nil {
		wait := w.Every
		if !duties.Holds(string(w.Task)) {
			wait = min(wait, time.Second)
			q.metrics.due.DeleteLabelValues(string(w.Task))
		} else if err := q.sweep(ctx, w); err != nil && ctx.Err() == nil {
			q.log.Warn("could not look for due work", "task", w.Task, "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

func (q *Queue) sweep(ctx context.Context, w Worker) error {
	// Their timers ring together, and each would keep a connection open. So they take turns, unless one is slow.
	select {
	case q.turn <- struct{}{}:
		defer func() { <-q.turn }()
	case <-time.After(100 * time.Millisecond):
	}
	domains, err := w.Due(ctx)
	if err != nil {
		return err
	}
	q.metrics.due.WithLabelValues(string(w.Task)).Set(float64(len(domains)))
	for _, domainID := range domains {
		if _, err := q.client.Insert(ctx, args{w.Task, models.System(domainID)}, nil); err != nil {
			return err
		}
	}
	return nil
}

// DueWhere returns a Due that reads its domains by a query.
func DueWhere(db *database.DB, query string) func(context.Context) ([]uuid.UUID, error) {
	return func(ctx context.Context) (domains []uuid.UUID, err error) {
		err = db.Read(ctx).Raw(query).Scan(&domains).Error
		return domains, err
	}
}

// Always is the Due of housekeeping that runs at every sweep.
func Always(context.Context) ([]uuid.UUID, error) { return []uuid.UUID{uuid.Nil}, nil }

// Upkeep returns the workers that keep the database quick.
func Upkeep(db *database.DB) []Worker {
	return []Worker{
		{Task: FoldTallies, Every: SweepInterval, Due: db.Unfolded, Run: func(ctx context.Context, _ models.Actor) error { return db.FoldTallies(ctx) }},
		{Task: Analyse, Every: SweepInterval, Due: db.Outgrown, Run: func(ctx context.Context, _ models.Actor) error { return db.Analyse(ctx) }},
	}
}
