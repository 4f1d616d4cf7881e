package gateway

import (
	"time"

	"gorm.io/gorm"
)

// ReconnectGrace outlasts an agent's longest back-off. Until it has passed, an agent
// that is away may only be on its way back.
const ReconnectGrace = 20 * time.Second

var processStarted = time.Now()

// Clock is the database's time, with the ends of the last times in which nodes could
// not be heard or told. Silence during those is not failure.
type Clock struct {
	Now time.Time
	// Started is when this server came up, and Resumed when the last freeze ended.
	Started, Resumed time.Time
	Frozen           bool
}

// ReadClock returns the present.
func ReadClock(db *gorm.DB) (c Clock, err error) {
	err = db.Raw("SELECT clock_timestamp() AS now, COALESCE(resumed_at, 'epoch') AS resumed, frozen_at IS NOT NULL AS frozen FROM installation").Scan(&c).Error
	c.Started = c.Now.Add(-time.Since(processStarted))
	return c, err
}

// Deadline returns when a wait for a node that began at some time runs out. A
// freeze starts it again, and after an outage the node has time to return.
func (c Clock) Deadline(began time.Time, limit time.Duration) time.Time {
	deadline := began.Add(limit)
	if c.Resumed.After(began) {
		deadline = c.Resumed.Add(limit)
	}
	if back := c.Started.Add(ReconnectGrace); c.Started.After(began) && back.After(deadline) {
		deadline = back
	}
	return deadline
}
