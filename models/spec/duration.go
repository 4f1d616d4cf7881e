package spec

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Duration is a length of time that people write as "90s" or "30 minutes".
type Duration time.Duration

type timeUnit struct {
	length time.Duration
	names  []string
}

// timeUnits runs from the longest down. The first name is the one printed.
var timeUnits = []timeUnit{
	{7 * 24 * time.Hour, []string{"week", "weeks", "w"}},
	{24 * time.Hour, []string{"day", "days", "d"}},
	{time.Hour, []string{"hour", "hours", "h", "hr", "hrs"}},
	{time.Minute, []string{"minute", "minutes", "m", "min", "mins"}},
	{time.Second, []string{"second", "seconds", "s", "sec", "secs"}},
	{time.Millisecond, []string{"millisecond", "milliseconds", "ms"}},
	{time.Microsecond, []string{"microsecond", "microseconds", "us", "µs"}},
	{time.Nanosecond, []string{"nanosecond", "nanoseconds", "ns"}},
}

var durationTerm = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(\pL+)(?:,? and |, | )?`) })

// monthsOrMinutes is a capital M by itself, which is months to systemd and Grafana.
var monthsOrMinutes = regexp.MustCompile(`^\s*[\d.]+\s*M\s*$`)

// ParseDuration reads a length of time such as "90s", "1h30m", "30 minutes" or
// "7d", in any letter case. A day is 24 hours. Only 0 needs no unit.
func ParseDuration(s string) (time.Duration, error) {
	rest := strings.ToLower(strings.Join(strings.Fields(s), " "))
	if rest == "0" {
		return 0, nil
	}
	if monthsOrMinutes.MatchString(s) {
		return 0, fmt.Errorf("%s could be months or minutes: write days, or minutes", Quote(s))
	}
	var total time.Duration
	for {
		term := durationTerm().FindStringSubmatch(rest)
		if term == nil {
			return 0, fmt.Errorf(`%s is not a length of time: write a number and a unit, such as "90s" or "30 minutes"`, Quote(s))
		}
		i := slices.IndexFunc(timeUnits, func(u timeUnit) bool { return slices.Contains(u.names, term[2]) })
		if i < 0 {
			return 0, fmt.Errorf("%s is not a unit of time: use seconds, minutes, hours, days or weeks", Quote(term[2]))
		}
		length, ok := timeUnits[i].times(term[1])
		if !ok || length > math.MaxInt64-total {
			return 0, fmt.Errorf("%s is too long a time", Quote(s))
		}
		total += length
		if rest = rest[len(term[0]):]; rest == "" {
			return total, nil
		}
	}
}

// times multiplies u by a decimal number, and reports whether the result fits.
func (u timeUnit) times(number string) (time.Duration, bool) {
	base, suffix := time.Nanosecond, "ns"
	if u.length >= time.Microsecond {
		// Counting in a larger unit keeps the fraction, as in "1.5 hours".
		base = min(u.length, time.Second)
		suffix = strings.TrimPrefix(base.String(), "1")
	}
	d, err := time.ParseDuration(number + suffix)
	factor := u.length / base
	return d * factor, err == nil && d <= math.MaxInt64/factor
}

// String prints d in the largest unit, up to days, that holds it exactly.
func (d Duration) String() string {
	for _, unit := range timeUnits[1:] {
		switch n := time.Duration(d) / unit.length; {
		case n == 0 || time.Duration(d)%unit.length != 0:
		case n == 1:
			return "1 " + unit.names[0]
		default:
			return fmt.Sprintf("%d %s", n, unit.names[1])
		}
	}
	return "0 seconds"
}

// MarshalText writes d as String does.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads what ParseDuration does.
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := ParseDuration(string(text))
	if err != nil {
		return err
	}
	*d = Duration(parsed)
	return nil
}
