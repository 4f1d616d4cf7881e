package jobs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
)

// Always is the Due of housekeeping that runs at every sweep.
var Always = When("true")

// When returns the Due of work that belongs to no domain, and is due while a condition holds.
func When(condition string) string {
	return "SELECT '" + uuid.Nil.String() + "'::uuid WHERE " + condition
}

// sweepAll runs, until ctx ends, the sweeps that no other server does. So periodic work is enqueued once.
func (q *Queue) sweepAll(ctx context.Context) {
	tasks, beat := slices.Sorted(maps.Keys(q.workers)), time.Second
	var names []string
	for _, task := range tasks {
		names, beat = append(names, string(task)), min(beat, q.workers[task].Every)
	}
	duties := database.NewDuties(ctx, q.db, names)
	var keeper sync.WaitGroup
	defer keeper.Wait()
	keeper.Go(func() { duties.Run(ctx) })

	// Counting beats keeps tasks of one interval together, and so the statements few enough to stay prepared.
	swept := map[Task]bool{}
	for n, beats := time.Duration(0), time.Tick(beat); ; n++ {
		var now []Task
		for _, task := range tasks {
			held := duties.Holds(string(task))
			if !held {
				q.metrics.due.DeleteLabelValues(string(task))
			} else if !swept[task] || n%(q.workers[task].Every/beat) == 0 {
				now = append(now, task)
			}
			swept[task] = held
		}
		q.sweep(ctx, now)
		select {
		case <-ctx.Done():
			return
		case <-beats:
		}
	}
}

// sweep asks about all the tasks in one statement. In a quiet fleet, each exchange with the database costs more than its query.
func (q *Queue) sweep(ctx context.Context, tasks []Task) {
	if len(tasks) == 0 {
		return
	}
	queries := make([]string, len(tasks))
	for i, task := range tasks {
		queries[i] = fmt.Sprintf("SELECT '%s' AS task, domain_id FROM (%s) due (domain_id)", task, q.workers[task].Due)
	}
	var due []work
	err := q.db.Read(ctx).Raw(strings.Join(queries, " UNION ALL ")).Scan(&due).Error
	if err == nil && len(due) > 0 {
		err = q.enqueueNow(ctx, due...)
	}
	switch {
	case err == nil:
		domains := map[Task]float64{}
		for _, w := range due {
			domains[w.Task]++
		}
		for _, task := range tasks {
			q.metrics.due.WithLabelValues(string(task)).Set(domains[task])
		}
	case len(tasks) > 1 && database.IsRefusal(err):
		// One task's fault must not stop the others.
		for _, task := range tasks {
			q.sweep(ctx, []Task{task})
		}
	case ctx.Err() == nil:
		q.log.Warn("could not look for due work", "tasks", tasks, "error", err)
	}
}

// Upkeep returns the workers that keep the database quick.
func Upkeep(db *database.DB) []Worker {
	return []Worker{
		{Task: FoldTallies, Every: SweepInterval, Due: When(database.Unfolded()), Run: func(ctx context.Context, _ models.Actor) error { return db.FoldTallies(ctx) }},
		{Task: Analyse, Every: SweepInterval, Due: When(database.Outgrown), Run: func(ctx context.Context, _ models.Actor) error { return db.Analyse(ctx) }},
	}
}
