package supervisors

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/gateway"
	"drover/services/jobs"
)

// lapse is a supervisor whose time has run out.
type lapse struct {
	ID, DomainID uuid.UUID
	// Since is when that time began. Unheard says that it is silent, and not merely still PENDING.
	Since   time.Time
	Unheard bool
}

// overdue is the query for those that have been PENDING or unheard for the timeout.
func (s *Service) overdue() string {
	return fmt.Sprintf(`
		SELECT id, domain_id, unheard, CASE WHEN unheard THEN since ELSE state_at END AS since FROM (
			SELECT id, domain_id, state, state_at, silent, GREATEST(last_seen_at, state_at) AS since,
				NOT online AND (GREATEST(last_seen_at, state_at) < %[1]s OR runtime <> '' AND node_id IS NULL) AS unheard
			FROM supervisor_readings WHERE state <> 'DISCONNECTED'
		) s WHERE unheard AND (state <> 'DISABLED' OR NOT silent) OR state = 'PENDING' AND state_at < %[1]s`,
		fmt.Sprintf("now() - make_interval(secs => %f)", s.timeout.Seconds()))
}

// lapses returns the overdue. After an outage of the server they have time to return.
func (s *Service) lapses(db *gorm.DB) (lapsed []lapse, err error) {
	var found []lapse
	err = db.Raw(s.overdue()).Scan(&found).Error
	if err != nil || len(found) == 0 {
		return nil, err
	}
	clock, err := gateway.ReadClock(db)
	for _, l := range found {
		if back := clock.Started.Add(min(gateway.ReconnectGrace, max(s.timeout, reconnect))); l.Since.After(clock.Started) || clock.Now.After(back) {
			lapsed = append(lapsed, l)
		}
	}
	return lapsed, err
}

// reconnect outlasts an agent's longest back-off, and the cycle of Cloudforet's supervisor.
const reconnect = 12 * time.Second

func (s *Service) watchDue() string {
	return jobs.When("EXISTS (" + s.overdue() + ") OR EXISTS (SELECT FROM plugin_instances WHERE follow_until < now())")
}

// watch ends the time of supervisors that have lapsed, and the following of logs that nobody reads any more.
func (s *Service) watch(ctx context.Context, actor models.Actor) error {
	return s.transact(ctx, actor, func(t *txn) error {
		lapsed, err := s.lapses(t.DB)
		for i := 0; i < len(lapsed) && err == nil; i++ {
			err = t.lose(lapsed[i])
		}
		if err != nil {
			return err
		}
		return t.follow("follow_until = NULL WHERE follow_until < now()")
	})
}

func (t *txn) lose(l lapse) error {
	sup, err := lookUp(t.Where("id = ?", l.ID))
	if err != nil {
		return err
	}
	why := fmt.Sprintf("it has not been heard from for %s", spec.Duration(t.s.timeout))
	switch sup.Silent = l.Unheard; {
	case !l.Unheard:
		why = fmt.Sprintf("nobody has registered it within %s", spec.Duration(t.s.timeout))
	case !sup.outside() && sup.NodeID == nil:
		why = "its node has been deleted"
	}
	if sup.State != models.SupervisorDisabled {
		t.setState(sup, models.SupervisorDisconnected)
	}
	line := sup.event("disconnected", fmt.Sprintf("Supervisor %s is %s: %s", sup.Name, sup.State, why))
	line.Level = models.Warning
	if err := t.store(sup, line); err != nil {
		return err
	}
	return t.takeStatuses(sup, func(i *instance) (protocol.InstanceStatus, bool) {
		return protocol.InstanceStatus{Generation: i.Generation, State: spec.InstanceError, Reason: "its supervisor is lost", Restarts: i.Restarts}, true
	})
}
