package query

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"drover/models/spec"
)

// instantLayout is how an Instant reads. Such texts sort as their times do.
const instantLayout = "2006-01-02T15:04:05.000Z"

const day = 24 * time.Hour

func instant(t time.Time) spec.Value { return spec.StringValue(t.UTC().Format(instantLayout)) }

// parseTime reads the usual forms of ISO 8601. Without a zone, a time is in UTC.
func parseTime(text string) (time.Time, bool) {
	text = strings.Replace(strings.ToUpper(strings.TrimSpace(text)), " ", "T", 1)
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "20060102T150405", time.DateOnly, "20060102"} {
		for _, zone := range []string{"Z07:00", "", "Z0700", "Z07"} {
			if t, err := time.Parse(layout+zone, text); err == nil {
				return t.UTC(), t.UTC().Year() <= 9999
			}
		}
	}
	return time.Time{}, false
}

func readTime(text string) (spec.Value, error) {
	t, ok := parseTime(text)
	if !ok {
		return spec.Value{}, refuse(CodeValueType, "%s is not a time: write 2027-03-01T08:00:00Z or 2027-03-01", spec.Quote(text))
	}
	return instant(t), nil
}

var (
	timeDiff  = regexp.MustCompile(`^\s*now\s*(?:/\s*([dwm]))?\s*(?:([+-])\s*(\d{1,9})\s*([smhdw]))?\s*$`)
	diffUnits = map[string]time.Duration{"s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day}
)

// readTimeDiff reads a time such as "now/d - 7d". Letter case matters, as M means months elsewhere.
func readTimeDiff(text string, now time.Time) (spec.Value, error) {
	const longest = 200 * 365 * day
	m := timeDiff.FindStringSubmatch(text)
	if m == nil {
		return spec.Value{}, refuse(CodeValueType, "%s is not a relative time: write now, now/d, now/w or now/m, then perhaps + or - and an amount in s, m, h, d or w, as in now/d - 7d", spec.Quote(text))
	}
	t := now.UTC()
	switch today := t.Truncate(day); m[1] {
	case "d":
		t = today
	case "w":
		t = today.AddDate(0, 0, -(int(t.Weekday())+6)%7)
	case "m":
		t = today.AddDate(0, 0, 1-t.Day())
	}
	if unit, shifted := diffUnits[m[4]]; shifted {
		amount, _ := strconv.Atoi(m[2] + m[3]) // the pattern admits only numbers that fit
		if time.Duration(amount).Abs() > longest/unit {
			return spec.Value{}, refuse(CodeValueType, "%s is more than 200 years away", spec.Quote(text))
		}
		t = t.Add(time.Duration(amount) * unit)
	}
	return instant(t), nil
}
