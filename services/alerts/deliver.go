package alerts

import (
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/jobs"
	"drover/services/outbound"
	"drover/services/query"
)

const (
	attemptTimeout = 10 * time.Second
	// lease is how long a delivery is left to a server that may have died while sending it.
	lease          = time.Minute
	longestBackOff = 5 * time.Minute
	giveUpAfter    = 24 * time.Hour
	sendsAtOnce    = 50
)

// A receiver gets its alerts in order, so that the end of a trouble never comes before its start.
const (
	dueDeliveries = `FROM deliveries d WHERE state = 'pending' AND due_at <= now()
		AND NOT EXISTS (SELECT FROM deliveries WHERE receiver_id = d.receiver_id AND state = 'pending' AND (seq < d.seq OR sending AND due_at > now()))`
	anyDeliveryDue = "SELECT '00000000-0000-0000-0000-000000000000'::uuid " + dueDeliveries + " LIMIT 1"
)

// outcome is that of one attempt.
type outcome struct {
	result    string
	delivered bool
	// hopeless says that the receiver refuses this very message, which must not hold up the next.
	hopeless bool
	// notBefore is the pause that the receiver asked for.
	notBefore time.Duration
}

// backOff is the pause after a number of failed attempts.
func backOff(attempts int) time.Duration { return min(time.Second<<min(attempts, 10), longestBackOff) }

// claim is a delivery that this server is sending.
type claim struct {
	ReceiverID uuid.UUID
	Alert      models.Alert `gorm:"serializer:json"`
	Attempts   int
	Expired    bool
}

func (s *Service) deliver(ctx context.Context, _ models.Actor) error {
	for {
		var claims []claim
		err := s.db.Read(ctx).Raw(`
			WITH due AS MATERIALIZED (SELECT id `+dueDeliveries+` ORDER BY due_at LIMIT ? FOR UPDATE SKIP LOCKED)
			UPDATE deliveries SET sending = true, due_at = now() + make_interval(secs => ?), attempts = attempts + 1 WHERE id IN (TABLE due)
			RETURNING receiver_id, alert, attempts, queued_at < now() - make_interval(secs => ?) AS expired`,
			sendsAtOnce, lease.Seconds(), giveUpAfter.Seconds()).Scan(&claims).Error
		if err != nil || len(claims) == 0 {
			return err
		}
		var sends errgroup.Group
		for _, c := range claims {
			sends.Go(func() error { return s.attempt(ctx, c) })
		}
		if err := sends.Wait(); err != nil {
			return err
		}
	}
}

func (s *Service) send(ctx context.Context, r receiver, alert models.Alert) (o outcome) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	to, err := s.unseal(r)
	if err != nil {
		return outcome{result: "its secrets cannot be opened with this server's master key"}
	}
	trust, err := outbound.Trust(to.CA)
	switch {
	case err != nil:
		o.result = err.Error()
	case to.Type == spec.ByEmail:
		o = sendMail(ctx, to, trust, alert)
	default:
		o = post(ctx, to, trust, alert)
	}
	s.Attempts.WithLabelValues(strconv.FormatBool(o.delivered)).Inc()
	o.result = models.Text(oneLine(o.result), maxDetail)
	return o
}

func (s *Service) attempt(ctx context.Context, c claim) error {
	var r receiver
	if err := receivers(s.db.Read(ctx)).Where("id = ?", c.ReceiverID).Scan(&r).Error; err != nil || r.ID == uuid.Nil {
		return err
	}
	o := s.send(ctx, r, c.Alert)
	state := models.DeliveryPending
	if o.delivered {
		state = models.DeliveryDelivered
	} else if o.hopeless || c.Expired {
		state = models.DeliveryFailed
	}
	// A server that is stopping still notes what it has sent, or the next one would send it again.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), attemptTimeout)
	defer cancel()
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		noted := tx.Exec(`
			UPDATE deliveries SET state = ?, result = ?, sending = false, updated_at = now(), due_at = CASE WHEN ? THEN now() + make_interval(secs => ?) END
			WHERE id = ? AND attempts = ? AND (sending OR ?)`,
			state, o.result, state == models.DeliveryPending, max(backOff(c.Attempts), o.notBefore).Seconds(), c.Alert.ID, c.Attempts, o.delivered)
		if events.Wake(tx, r.DomainID); noted.Error != nil || noted.RowsAffected == 0 || state != models.DeliveryFailed {
			return noted.Error
		}
		line := models.Event{Level: models.Error, Kind: "receiver.failed", Message: "Gave up an alert to " + r.Name + ": " + o.result}
		return events.Record(tx, line.About(r.ID, r.Name).By(models.System(r.DomainID)))
	})
}

// hasten ends the back-off of a receiver that may have been mended.
func (s *Service) hasten(tx *database.Tx, receiverID uuid.UUID) error {
	waiting := tx.Exec("UPDATE deliveries SET due_at = now() WHERE receiver_id = ? AND state = 'pending' AND NOT sending", receiverID)
	if waiting.Error != nil || waiting.RowsAffected == 0 {
		return waiting.Error
	}
	return s.jobs.Enqueue(tx, jobs.DeliverAlerts, uuid.Nil)
}

// Test sends a receiver a test alert, once and at once. A receiver that does not take it is no error: the delivery says why.
func (s *Service) Test(ctx context.Context, actor models.Actor, ref string) (models.Delivery, error) {
	found, err := s.Receiver(ctx, actor, ref)
	if err != nil {
		return models.Delivery{}, err
	}
	r, err := query.Take[receiver](receivers(s.db.Read(ctx)).Where("id = ?", found.ID), "receiver", ref)
	if err != nil {
		return models.Delivery{}, err
	}
	alert := newAlert(r, time.Now())
	alert.Kind, alert.Summary, alert.URL = models.TestAlert, "A test from "+actor.Name, s.opts.URL+"/settings/alerts"
	o, state := s.send(ctx, r, alert), models.DeliveryFailed
	if o.delivered {
		state = models.DeliveryDelivered
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (d models.Delivery, err error) {
		err = tx.Exec("INSERT INTO deliveries (id, domain_id, receiver_id, kind, summary, alert, state, attempts, result) VALUES (?, ?, ?, ?, ?, ?, ?, 1, ?)",
			alert.ID, r.DomainID, r.ID, alert.Kind, alert.Summary, database.JSON(alert), state, o.result).Error
		if database.IsReferenced(err) {
			return d, query.NotFound("receiver", ref)
		} else if err == nil && o.delivered {
			err = s.hasten(tx, r.ID)
		}
		if err == nil {
			err = events.Record(tx, models.Event{Kind: "receiver.tested", Message: "Tested receiver " + r.Name + ": " + o.result}.About(r.ID, r.Name).By(actor))
		}
		if err != nil {
			return d, err
		}
		return findDelivery(tx.DB, actor, alert.ID.String())
	})
}
