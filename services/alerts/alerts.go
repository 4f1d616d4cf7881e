// Package alerts tells people when something is wrong, and when it no longer is.
//
// It reads no events. It compares what is wrong now, the view troubles, with what each
// receiver has been told, so there is no cursor by which an alert could be lost or doubled.
package alerts

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"drover/services/database"
	"drover/services/jobs"
	"drover/services/secrets"
)

// Options are a server's settings for alerts.
type Options struct {
	// URL is the console's, for links.
	URL string
	// Grace is how long after its start this server calls no node offline, while agents come back.
	Grace time.Duration
}

// Service keeps receivers, and sends them alerts.
type Service struct {
	db      *database.DB
	jobs    *jobs.Queue
	key     *secrets.Key
	opts    Options
	started time.Time
	// Attempts counts those of this server, and names no domain.
	Attempts *prometheus.CounterVec
}

// New returns the service.
func New(db *database.DB, queue *jobs.Queue, key *secrets.Key, opts Options) *Service {
	attempts := prometheus.NewCounterVec(prometheus.CounterOpts{Name: "drover_alert_attempts_total", Help: "Attempts to deliver an alert."}, []string{"delivered"})
	attempts.WithLabelValues("true")
	attempts.WithLabelValues("false")
	return &Service{db, queue, key, opts, time.Now(), attempts}
}

// Workers returns the background work. Deliveries of all domains share one job, so
// that receivers which do not answer hold up at most one of the queue's workers.
func (s *Service) Workers() []jobs.Worker {
	return []jobs.Worker{
		{Task: jobs.RaiseAlerts, Every: jobs.SweepInterval, Due: domainsWithNews, Run: s.raise},
		{Task: jobs.DeliverAlerts, Every: jobs.SweepInterval, Due: anyDeliveryDue, Run: s.deliver},
	}
}

// Tidy drops the records of deliveries that ended longer ago than the retention.
func (s *Service) Tidy(ctx context.Context, retention time.Duration) error {
	return s.db.Read(ctx).Exec("DELETE FROM deliveries WHERE state <> 'pending' AND updated_at < now() - make_interval(secs => ?)", retention.Seconds()).Error
}
