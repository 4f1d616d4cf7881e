package clusters

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
	"drover/services/jobs"
)

// maxWorkers is how many actions one server works on at once.
const maxWorkers = 16

// claim is a worker's hold on an action. It lasts for as long as the worker renews it.
type claim struct{ ID, DomainID, Owner uuid.UUID }

// mayRun holds for the actions that a freeze does not stop.
const mayRun = "(cancelling OR (SELECT frozen_at IS NULL FROM installation))"

// takes is the condition for the actions that this server works on. One without sandboxes could only fail a sandbox's
// action, so it leaves that for some leases to the server that has them, which may be starting again.
func (s *Service) takes() string {
	if _, err := s.typeOf(sandboxType); err == nil {
		return mayRun
	}
	return fmt.Sprintf(`%s AND (due_at < now() - make_interval(secs => %f) OR NOT EXISTS (
		SELECT FROM nodes n JOIN profiles p ON p.id = n.profile_id WHERE n.id = target_id AND p.type = '%s'))`, mayRun, 8*s.opts.Lease.Seconds(), sandboxType)
}

func (s *Service) runActions(ctx context.Context) {
	hints, unsubscribe := s.db.Hints.Subscribe(actionTopic)
	defer unsubscribe()
	var workers sync.WaitGroup
	defer workers.Wait()
	freed, free := make(chan struct{}, maxWorkers), maxWorkers
	for {
		claims, wait, err := s.claim(ctx, free)
		if err != nil && ctx.Err() == nil {
			s.opts.Log.Warn("could not look for actions that are due", "error", err)
		}
		for _, c := range claims {
			free--
			workers.Go(func() {
				s.work(ctx, c)
				freed <- struct{}{}
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-freed:
			free++
		case <-hints:
		case <-time.After(wait):
		}
	}
}

// claim takes up to limit actions that are due, and says how long to wait for the next.
func (s *Service) claim(ctx context.Context, limit int) (claims []claim, wait time.Duration, err error) {
	wait = jobs.SweepInterval
	var seconds *float64
	err = s.db.Read(ctx).Raw("SELECT extract(epoch FROM min(due_at) - now())::float8 FROM actions WHERE due_at IS NOT NULL AND " + s.takes()).Row().Scan(&seconds)
	switch {
	case err != nil || seconds == nil || limit == 0:
		return nil, wait, err
	case *seconds > 0:
		return nil, min(wait, time.Duration(*seconds*float64(time.Second))), nil
	}
	err = s.db.Read(ctx).Raw(`
		UPDATE actions SET owner = gen_random_uuid(), due_at = now() + make_interval(secs => ?) WHERE id = ANY (ARRAY(
			SELECT id FROM actions WHERE due_at <= now() AND `+s.takes()+` ORDER BY due_at, created_at LIMIT ? FOR UPDATE SKIP LOCKED
		)) RETURNING id, domain_id, owner`, s.opts.Lease.Seconds(), limit).Scan(&claims).Error
	if err != nil {
		return nil, wait, err
	}
	return claims, 20 * time.Millisecond, nil
}

// work takes an action as far as it goes without waiting. Each turn stores the last call's answer
// and what the next call needs, so a worker that dies anywhere is followed by one that repeats one call.
func (s *Service) work(ctx context.Context, c claim) {
	var last *answer
	for {
		var next *job
		err := s.transact(ctx, models.System(c.DomainID), func(t *txn) (err error) {
			next, err = t.turn(c, last)
			return err
		})
		if err != nil && ctx.Err() == nil {
			s.opts.Log.Error("work on an action failed and will be tried again", "action", c.ID, "error", err)
		}
		if err != nil || next == nil {
			return
		}
		if last = s.call(ctx, c, next); last == nil {
			return
		}
	}
}

var errInterrupted = errors.New("the call was interrupted")

// call makes a step's call, and renews the claim meanwhile. It returns nil if the claim is lost.
func (s *Service) call(ctx context.Context, c claim, j *job) *answer {
	held, lose := context.WithCancel(ctx)
	defer lose()
	calling, interrupt := context.WithCancelCause(held)
	calling, cancel := context.WithTimeout(calling, j.step.limit())
	defer cancel()
	defer interrupt(nil)
	answers := make(chan answer, 1)
	go func() { answers <- j.step.call(calling, j) }()
	for {
		select {
		case a := <-answers:
			if held.Err() != nil {
				return nil
			}
			return &a
		case <-time.After(s.opts.Lease / 5):
		}
		switch cancelling, err := s.renew(held, c); {
		case err != nil:
			// Another worker will make the same call, and this one must be over by then.
			lose()
		case cancelling && !j.step.touches:
			interrupt(errInterrupted)
		}
	}
}

func (s *Service) renew(ctx context.Context, c claim) (cancelling bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, s.opts.Lease/2)
	defer cancel()
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (cancelling bool, err error) {
		err = tx.Raw("UPDATE actions SET due_at = clock_timestamp() + make_interval(secs => ?) WHERE id = ? AND owner = ? RETURNING cancelling",
			s.opts.Lease.Seconds(), c.ID, c.Owner).Row().Scan(&cancelling)
		return cancelling, err
	})
}
