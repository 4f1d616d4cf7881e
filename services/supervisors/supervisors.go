// Package supervisors keeps plugins running: it knows the supervisors, places instances on them and follows their health.
package supervisors

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/gateway"
	"drover/services/jobs"
	"drover/services/secrets"
)

// DefaultTimeout is how long a supervisor may stay PENDING, or unheard, before it is DISCONNECTED.
const DefaultTimeout = 5 * time.Minute

// The codes of this package's refusals, which are Cloudforet's names for them.
const (
	CodeSupervisorState = "ERROR_SUPERVISOR_STATE"
	CodeInstanceState   = "ERROR_PLUGIN_STATE_CHANGE"
	CodeHasInstances    = "ERROR_INSTALLED_PLUGIN_EXIST"
	CodeNoSupervisor    = "ERROR_NO_POSSIBLE_SUPERVISOR"
	CodeNoPlugin        = "ERROR_PLUGIN_NOT_FOUND"
	CodeNoVersion       = "ERROR_INVALID_PLUGIN_VERSION"
	CodeNoImage         = "ERROR_PLUGIN_IMAGE_NOT_FOUND"
	CodeCannotRecover   = "ERROR_NOT_SUPPORT_RECOVER_PLUGIN"
	CodeTimeout         = "ERROR_INSTALL_PLUGIN_TIMEOUT"
	CodeTaken           = "ERROR_SAVE_UNIQUE_VALUES"
)

func refuse(code string, reason models.Reason, format string, args ...any) error {
	return &models.Refusal{Reason: reason, Code: code, Message: fmt.Sprintf(format, args...)}
}

// coded gives a look-up's failure a code.
func coded(code string, err error) error {
	if models.Refused(err, models.NotFound) {
		return refuse(code, models.NotFound, "%s", err)
	}
	return err
}

// Service keeps supervisors, plugins and their instances.
type Service struct {
	db      *database.DB
	jobs    *jobs.Queue
	vault   *secrets.Vault
	timeout time.Duration
	// turn rotates through a plugin's endpoints.
	turn atomic.Uint64
}

// New returns the service. A timeout of zero is DefaultTimeout.
func New(db *database.DB, queue *jobs.Queue, vault *secrets.Vault, timeout time.Duration) *Service {
	return &Service{db: db, jobs: queue, vault: vault, timeout: cmp.Or(timeout, DefaultTimeout)}
}

// Workers returns the service's background work.
func (s *Service) Workers() []jobs.Worker {
	return []jobs.Worker{
		{Task: jobs.PlacePlugins, Every: time.Second, Run: jobs.Drain(s.db, s.placeDue), Due: "SELECT DISTINCT domain_id FROM plugins p WHERE " + pluginDue},
		{Task: jobs.WatchSupervisors, Every: min(s.timeout/4, jobs.SweepInterval), Run: s.watch, Due: s.watchDue()},
	}
}

// mayOperate lets through those who run supervisors.
func mayOperate(actor models.Actor) error {
	if actor.Supervises() {
		return nil
	}
	return actor.Need(spec.PermitOperate)
}

// txn is a transaction that may write supervisors and instances. Public supervisors serve
// every domain, so one lock covers them all. It comes last, and nothing slow is done under it.
type txn struct {
	*database.Tx
	s     *Service
	actor models.Actor
	clock gateway.Clock
	// touched holds the supervisors whose sections may have changed, and woken the domains with plugins to plan.
	touched, woken map[uuid.UUID]bool
}

func (s *Service) within(tx *database.Tx, actor models.Actor, fn func(*txn) error) (err error) {
	if err := tx.Lock("plugins"); err != nil {
		return err
	}
	t := &txn{Tx: tx, s: s, actor: actor, touched: map[uuid.UUID]bool{}, woken: map[uuid.UUID]bool{}}
	if t.clock, err = gateway.ReadClock(tx.DB); err != nil {
		return err
	}
	if err := fn(t); err != nil {
		return err
	}
	for domainID := range t.woken {
		if err := s.jobs.Enqueue(tx, jobs.PlacePlugins, domainID); err != nil {
			return err
		}
	}
	return t.storeSections()
}

func (s *Service) transact(ctx context.Context, actor models.Actor, fn func(*txn) error) error {
	return s.db.Transact(ctx, func(tx *database.Tx) error { return s.within(tx, actor, fn) })
}

// record adds a line to a domain's timeline. To any other than the actor's, the actor is Drover.
func (t *txn) record(domainID uuid.UUID, line models.Event) error {
	if domainID != t.actor.DomainID {
		return events.Record(t.Tx, line.By(models.System(domainID)))
	}
	return events.Record(t.Tx, line.By(t.actor))
}

// replan has the plugins that meet a condition planned again.
func (t *txn) replan(where string, args ...any) error {
	var domains []uuid.UUID
	err := t.Raw("UPDATE plugins SET due_at = now() WHERE "+where+" RETURNING domain_id", args...).Scan(&domains).Error
	for _, id := range domains {
		t.woken[id] = true
	}
	return err
}
