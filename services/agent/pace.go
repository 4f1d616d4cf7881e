package agent

import (
	"math/rand/v2"
	"time"
)

const (
	// MaxReconnectDelay is the longest back-off. A session that outlasts it starts the back-off afresh.
	MaxReconnectDelay = 10 * time.Second
	maxRetryDelay     = time.Minute

	// freeRepairs is how many times in a row a path may drift before its repairs slow down.
	freeRepairs = 20
	// calmPeriod without drift makes a path start afresh.
	calmPeriod = 10 * time.Second
	// busyPause spaces the checks of a path that keeps changing in ways that are not drift, as a log does.
	busyPause = 400 * time.Millisecond
)

// doubled returns first doubled n times, up to limit.
func doubled(first time.Duration, n int, limit time.Duration) time.Duration {
	return min(first<<min(n, 16), limit)
}

// ReconnectDelay is jittered, so that a fleet does not come back to a restarted server in step.
func ReconnectDelay(attempt int) time.Duration {
	most := doubled(500*time.Millisecond, attempt, MaxReconnectDelay)
	return most - rand.N(most*3/4)
}

// retryDelay is the wait after a number of failed applies in a row.
func retryDelay(failures int) time.Duration { return doubled(time.Second, failures-1, maxRetryDelay) }

// damper keeps one restless path from running its configuration in a hot loop.
type damper struct {
	// drifts counts runs that the path set off and that found news; idles, those since that found none.
	drifts, idles int
	// until is when the path may next set off a run.
	until time.Time
	// excused is when the last drift's delay ended.
	excused time.Time
	// blamed is what reports call the path, while it is restless.
	blamed string
}

// note records a run that the path set off, and returns how long the next is held back because of drift.
func (d *damper) note(now time.Time, news bool) time.Duration {
	if now.Sub(d.excused) > calmPeriod {
		d.drifts = 0
	}
	if !news {
		// The first is the echo of the agent's own write.
		if d.idles++; d.idles > 1 {
			d.until = now.Add(busyPause)
		}
		return 0
	}
	var delay time.Duration
	if d.drifts++; d.drifts > freeRepairs {
		delay = retryDelay(d.drifts - freeRepairs)
	}
	d.idles, d.until, d.excused = 0, now.Add(delay), now.Add(delay)
	return delay
}
