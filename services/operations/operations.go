// Package operations does one thing, once, to many nodes in batches: a command, a reboot or an upgrade of their agents.
package operations

import (
	"context"
	"time"

	"drover/services/database"
	"drover/services/jobs"
)

// Binary is the server's own program, which is also an agent.
type Binary struct {
	// Platform is as in "linux-amd64".
	Platform string
	Bytes    int64
	Checksum func() (string, error)
}

// Service starts operations and sees them through.
type Service struct {
	db       *database.DB
	jobs     *jobs.Queue
	binary   Binary
	outcomes *database.Batch[heard, struct{}]
}

// New returns the service.
func New(db *database.DB, queue *jobs.Queue, binary Binary) *Service {
	s := &Service{db: db, jobs: queue, binary: binary}
	s.outcomes = database.NewBatch(db, 100, s.storeOutcomes)
	return s
}

// due is the condition for an operation o that a worker should look at. In a freeze, only a cancellation goes on.
const due = `ended_at IS NULL AND (state = 'cancelling' OR (SELECT frozen_at IS NULL FROM installation)
	AND (state = 'running' OR EXISTS (SELECT FROM operation_nodes WHERE operation_id = o.id AND state = 'working')))`

// Worker returns the service's background work.
func (s *Service) Worker() jobs.Worker {
	return jobs.Worker{
		Task: jobs.Operate, Every: jobs.SweepInterval, Run: jobs.Drain(s.db, advanceAll),
		Due: "SELECT DISTINCT domain_id FROM operations o WHERE " + due,
	}
}

// Tidy deletes the operations that ended longer ago than history is kept.
func (s *Service) Tidy(ctx context.Context, retention time.Duration) error {
	return s.db.Read(ctx).Exec("DELETE FROM operations WHERE ended_at < now() - make_interval(secs => ?)", retention.Seconds()).Error
}
