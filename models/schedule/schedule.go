// Package schedule works out when a configuration runs, from a rate or a cron line.
package schedule

import (
	"crypto/sha256"
	"encoding/binary"
	"strings"
	"time"

	"drover/models/spec"
)

// DefaultRate is the schedule of a configuration that names none.
const DefaultRate = "30 minutes"

// Limits on schedules.
const (
	MinRate = time.Second
	MaxRate = 3650 * 24 * time.Hour
	// MaxOffset is the longest that a node waits after a cron line's time.
	MaxOffset = 15 * time.Minute
	// MaxCron is the length of a cron line, in bytes.
	MaxCron = 1000
)

// Schedule is a series of times. It is safe for concurrent use. The zero Schedule has none.
type Schedule struct {
	rate time.Duration
	cron *cron
}

// Clean returns s as it is stored, or its fault as spec.Errors. Unlike Parse, it
// refuses a cron line whose times have all passed.
func Clean(s spec.Schedule) (spec.Schedule, error) {
	s = tidy(s)
	parsed, err := Parse(s, time.UTC)
	if err != nil {
		return s, err
	}
	if _, ok := parsed.Next(time.Now()); !ok {
		return s, spec.Invalid("cron", "%s matches no time in the future", spec.Quote(s.Cron))
	}
	return s, nil
}

func tidy(s spec.Schedule) spec.Schedule {
	s.Rate = strings.Join(strings.Fields(s.Rate), " ")
	s.Cron = strings.ReplaceAll(strings.Join(strings.Fields(s.Cron), " "), ", ", ",")
	if s == (spec.Schedule{}) {
		s.Rate = DefaultRate
	}
	return s
}

// Parse reads s. A cron line that names no zone is read in local.
func Parse(s spec.Schedule, local *time.Location) (Schedule, error) {
	s = tidy(s)
	if s.Cron != "" {
		if s.Rate != "" {
			return Schedule{}, spec.Invalid("cron", "give a rate or a cron line, not both")
		}
		c, err := parseCron(s.Cron, local)
		if err != nil {
			return Schedule{}, spec.Invalid("cron", "%s", err)
		}
		return Schedule{cron: c}, nil
	}
	rate, err := spec.ParseDuration(s.Rate)
	switch {
	case err != nil:
		return Schedule{}, spec.Invalid("rate", "%s", err)
	case rate < MinRate:
		return Schedule{}, spec.Invalid("rate", "a rate is at least %s", spec.Duration(MinRate))
	case rate > MaxRate:
		return Schedule{}, spec.Invalid("rate", "a rate is at most %s", spec.Duration(MaxRate))
	}
	return Schedule{rate: rate}, nil
}

// Next returns the first time later than after, before any node's offset, and in
// after's zone. A rate counts from the Unix epoch, so a restart does not move it.
func (s Schedule) Next(after time.Time) (time.Time, bool) {
	switch {
	case s.cron != nil:
		next, ok := s.cron.next(after)
		return next.In(after.Location()), ok
	case s.rate > 0:
		// Truncate counts from the year 1.
		epoch := time.Unix(0, 0)
		shift := epoch.Sub(epoch.Truncate(s.rate))
		return after.Add(-shift).Truncate(s.rate).Add(shift + s.rate), true
	}
	return time.Time{}, false
}

// Upcoming returns the next n times, or as many as are left.
func (s Schedule) Upcoming(after time.Time, n int) []time.Time {
	times := []time.Time{}
	for range n {
		var ok bool
		if after, ok = s.Next(after); !ok {
			break
		}
		times = append(times, after)
	}
	return times
}

// NextFor is Next for one node: every time is put off by the same amount, which
// key fixes. That spreads a fleet's runs and loses none.
func (s Schedule) NextFor(key string, after time.Time) (time.Time, bool) {
	offset := s.offset(key)
	next, ok := s.Next(after.Add(-offset))
	if !ok {
		return time.Time{}, false
	}
	return next.Add(offset), true
}

func (s Schedule) offset(key string) time.Duration {
	window := s.rate
	if s.cron != nil {
		window = min(s.cron.period, MaxOffset)
	}
	if window == 0 {
		return 0
	}
	sum := sha256.Sum256([]byte(key))
	return time.Duration(binary.BigEndian.Uint64(sum[:]) % uint64(window)).Truncate(time.Millisecond)
}
