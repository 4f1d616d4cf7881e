package agent

import (
	"time"

	"drover/models/protocol"
)

// task is one giving of a configuration, with its reasons to run.
type task struct {
	definition

	// asked is set when it is to run at once: at the start, or because an input changed.
	asked bool
	// next is its scheduled time by the wall clock, as worked out at planned. Zero is never.
	next, planned time.Time
	// skew is what the wall clock lacks of the time that windows and schedules go by.
	skew time.Duration
	// retry is when a failed apply, or a run that could not be reported, is tried again. Zero is never.
	retry    time.Time
	failures int
	// blocked names the configuration that owns one of its paths, while there is one.
	blocked string
	// held is set while a pause covers any of it.
	held bool

	// demand is set while it runs because a person asked.
	demand *protocol.Request
	// preview says that it is not saved, and so claims and watches nothing.
	preview bool

	// watched holds its real paths; stirred, those that may have changed since its last run began.
	watched map[string]*damper
	stirred map[string]bool

	// differing names the watched paths that its last run found wrong.
	differing map[string]string
	// restless are the paths that it last reported as such, and calm is when to look whether they still are.
	restless []string
	calm     time.Time

	// settled sums up how its last run left the machine.
	settled outcome
	last    *Result
}

// plan works out the next scheduled time. The offset is this node's own, and stable.
func (t *task) plan(nodeID string, now time.Time) {
	t.next, t.planned = time.Time{}, now.Round(0)
	if t.fault != nil {
		return
	}
	if next, ok := t.schedule.NextFor(nodeID+t.config.ID.String(), t.planned.Add(t.skew)); ok {
		t.next = next.Round(0).Add(-t.skew)
	}
}

// outlook returns how long after began t's next scheduled run is, or 0 for never, and the time from that to the next.
func (t *task) outlook(nodeID string, began, now time.Time) (nextMS, periodMS int64) {
	key := nodeID + t.config.ID.String()
	next, ok := t.schedule.NextFor(key, now.Round(0).Add(t.skew))
	if !ok || t.fault != nil {
		return 0, 0
	}
	if after, ok := t.schedule.NextFor(key, next); ok {
		periodMS = after.Sub(next).Milliseconds()
	}
	return max((now.Sub(began) + next.Add(-t.skew).Sub(now)).Milliseconds(), 1), periodMS
}

// window holds an apply back outside t's windows, unless a person asked for it. It returns how
// t may run and, if it is held, when the next window opens, which is zero for never.
func (t *task) window(mode protocol.RunMode, now time.Time) (protocol.RunMode, protocol.Held, time.Time) {
	opens, ever := t.windows.Opens(now.Round(0).Add(t.skew))
	if ever {
		opens = opens.Add(-t.skew)
	}
	if mode != protocol.Apply || t.demand != nil || ever && !opens.After(now) {
		return mode, "", time.Time{}
	}
	return protocol.Monitor, protocol.HeldByWindow, opens
}

// timer returns when t is due for a reason other than drift.
func (t *task) timer(now time.Time) (at time.Time, ok bool) {
	if t.asked {
		return now, true
	}
	// Placing the wall-clock time relative to now lets it be compared with monotonic times.
	if !t.next.IsZero() {
		at = now.Add(t.next.Sub(now))
	}
	at = earlier(earlier(at, t.retry), t.calm)
	return at, !at.IsZero()
}

// due returns when t is next due for any reason.
func (t *task) due(now time.Time) (at time.Time, ok bool) {
	at, _ = t.timer(now)
	for path := range t.stirred {
		if until := t.watched[path].until; until.After(now) {
			at = earlier(at, until)
		} else {
			at = earlier(at, now)
		}
	}
	return at, !at.IsZero()
}

// earlier takes the zero time for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// watch replaces the watched paths, and reports whether they differ from before.
func (t *task) watch(paths []string) bool {
	watched := make(map[string]*damper, len(paths))
	added := false
	for _, path := range paths {
		d := t.watched[path]
		if d == nil {
			d, added = &damper{}, true
		}
		watched[path] = d
	}
	changed := added || len(watched) != len(t.watched)
	t.watched = watched
	return changed
}

// stir notes which of paths are t's own.
func (t *task) stir(paths []string) {
	for _, path := range paths {
		if t.watched[path] != nil {
			t.stirred[path] = true
		}
	}
}
