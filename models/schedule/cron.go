package schedule

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/cronexpr"

	"drover/models/spec"
)

// cron is a parsed cron line. The library only ever sees plain lists and a clock
// without daylight saving, because it gets ranges of weekdays and clock changes wrong.
type cron struct {
	calendar cronexpr.Expression
	zone     *time.Location
	// everyHour is set if the line names no particular hours.
	everyHour bool
	// period is no longer than the shortest gap between two times.
	period time.Duration
}

var shorthands = map[string]string{
	"@hourly":   "0 * * * *",
	"@daily":    "0 0 * * *",
	"@midnight": "0 0 * * *",
	"@weekly":   "0 0 * * 0",
	"@monthly":  "0 0 1 * *",
	"@yearly":   "0 0 1 1 *",
	"@annually": "0 0 1 1 *",
}

func parseCron(line string, local *time.Location) (*cron, error) {
	if len(line) > MaxCron {
		return nil, fmt.Errorf("a cron line has at most %d characters", MaxCron)
	}
	c := &cron{zone: local}
	words := strings.Fields(line)
	if last := len(words) - 1; last > 0 && isZone(words[last], last) {
		var err error
		if c.zone, err = parseZone(words[last]); err != nil {
			return nil, err
		}
		words = words[:last]
	}
	words, err := sevenFields(words)
	if err != nil {
		return nil, err
	}
	var values [len(fields)][]int
	for i, f := range fields {
		if words[i], values[i], err = f.expand(words[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", f.name, err)
		}
	}
	calendar, err := cronexpr.Parse(strings.Join(words, " "))
	if err != nil {
		return nil, err
	}
	c.calendar, c.everyHour = *calendar, len(values[hour]) == 24
	if c.period = shortestGap(values[second]) * time.Second; c.period == time.Minute {
		c.period = shortestGap(values[minute]) * time.Minute
	}
	return c, nil
}

// sevenFields fills in the seconds and the year that a line leaves out.
func sevenFields(words []string) ([]string, error) {
	if strings.HasPrefix(words[0], "@") {
		name, err := spec.Choose(words[0], slices.Sorted(maps.Keys(shorthands)))
		if err != nil {
			return nil, err
		}
		if len(words) > 1 {
			return nil, fmt.Errorf("only a time zone may follow %s", name)
		}
		words = strings.Fields(shorthands[name])
	}
	switch len(words) {
	case 5:
		return slices.Concat([]string{"0"}, words, []string{"*"}), nil
	case 6:
		return append(words, "*"), nil
	case 7:
		return words, nil
	}
	return nil, fmt.Errorf("a cron line has 5 to 7 fields, not %d: [second] minute hour day month weekday [year], then a time zone if you wish", len(words))
}

// shortestGap measures between sorted seconds or minutes, round the dial.
func shortestGap(values []int) time.Duration {
	gap := 60 + values[0] - values[len(values)-1]
	for i := 1; i < len(values); i++ {
		gap = min(gap, values[i]-values[i-1])
	}
	return time.Duration(gap)
}

// next searches one stretch of constant UTC offset at a time. Times that the clock
// skips run once, as it lands. Times that it repeats run the first time only,
// unless the line runs every hour and so would fall silent for one.
func (c *cron) next(after time.Time) (time.Time, bool) {
	calendar := c.calendar // its Next writes to it
	for within := after; ; {
		start, end := within.In(c.zone).ZoneBounds()
		if !end.IsZero() && !end.After(within) {
			// Past a zone's table of changes, ZoneBounds ends a leap year a day early.
			end = end.Add(24 * time.Hour)
		}
		offset := c.offsetAt(within)
		from := after.UTC().Add(offset)
		if !start.IsZero() && !c.everyHour {
			before := start.Add(-time.Second)
			if shown := before.UTC().Add(c.offsetAt(before)); shown.After(from) {
				from = shown
			}
		}
		wall := calendar.Next(from)
		switch next := wall.Add(-offset); {
		case wall.IsZero():
			return time.Time{}, false
		case end.IsZero() || next.Before(end):
			return next, true
		case wall.Add(-c.offsetAt(end)).Before(end):
			return end, true
		}
		within, after = end, end.Add(-time.Second)
	}
}

func (c *cron) offsetAt(t time.Time) time.Duration {
	_, seconds := t.In(c.zone).Zone()
	return time.Duration(seconds) * time.Second
}
