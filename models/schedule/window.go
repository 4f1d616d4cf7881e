package schedule

import (
	"fmt"
	"slices"
	"time"

	"drover/models/spec"
)

// Limits on maintenance windows.
const (
	MaxWindows = 50
	MinWindow  = time.Second
	MaxWindow  = 366 * 24 * time.Hour
)

// Windows are the times in which a configuration may change a machine. With none, it always may.
type Windows []window

type window struct {
	opens  Schedule
	length time.Duration
}

// ParseWindows reads windows. A cron line without a zone is in UTC, so that a server and its nodes agree.
func ParseWindows(given []spec.Window) (Windows, error) {
	if len(given) > MaxWindows {
		return nil, spec.Invalid("", "there are at most %d windows", MaxWindows)
	}
	var errs spec.Errors
	windows := make(Windows, len(given))
	for i, w := range given {
		path := fmt.Sprintf("[%d]", i)
		var err error
		if line := tidy(spec.Schedule{Cron: w.Cron}); line.Cron == "" {
			err = spec.Invalid("cron", "a cron line for when it opens is required")
		} else {
			windows[i].opens, err = Parse(line, time.UTC)
		}
		errs.Nest(path, err)
		if windows[i].length = time.Duration(w.Duration); windows[i].length < MinWindow || windows[i].length > MaxWindow {
			errs.Add(path+".duration", "this must be from %s to %s", spec.Duration(MinWindow), spec.Duration(MaxWindow))
		}
	}
	return windows, errs.Err()
}

// Opens returns now if a window is open, and otherwise when the next opens. It is false if none ever does.
func (ws Windows) Opens(now time.Time) (at time.Time, ok bool) {
	if len(ws) == 0 {
		return now, true
	}
	for _, w := range ws {
		if start, found := w.opens.Next(now.Add(-w.length)); found && (!ok || start.Before(at)) {
			at, ok = start, true
		}
	}
	if ok && at.Before(now) {
		at = now
	}
	return at, ok
}

// Upcoming returns the next n times after a moment at which one of them opens.
func (ws Windows) Upcoming(after time.Time, n int) []time.Time {
	var times []time.Time
	for _, w := range ws {
		times = append(times, w.opens.Upcoming(after, n)...)
	}
	slices.SortFunc(times, time.Time.Compare)
	times = slices.CompactFunc(times, time.Time.Equal)
	return times[:min(len(times), n)]
}
