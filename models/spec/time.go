package spec

import (
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Time is a moment that a person wrote, with its zone. It is kept in UTC.
type Time time.Time

var timeForm = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[Tt ]+(\d?\d:\d\d)(:\d\d)?(?:\.\d+)?)? *(.*)$`)

// UnmarshalText reads RFC 3339, or a date, a time and a zone, as in "2027-03-01 02:00 Europe/Berlin".
func (t *Time) UnmarshalText(text []byte) error {
	const example = "2027-03-01 02:00 Europe/Berlin or 2027-03-01T01:00:00Z"
	parts := timeForm.FindStringSubmatch(strings.TrimSpace(string(text)))
	if parts == nil || parts[2] == "" {
		return fmt.Errorf("%s is not a date and time: write %s", Quote(string(text)), example)
	}
	zone, err := parseZone(parts[4])
	if err != nil {
		return fmt.Errorf("%s needs a zone, such as UTC, +01:00 or a place: write %s", Quote(string(text)), example)
	}
	seconds := parts[3]
	if seconds == "" {
		seconds = ":00"
	}
	parsed, err := time.ParseInLocation(time.DateTime, parts[1]+" "+parts[2]+seconds, zone)
	if err != nil {
		return fmt.Errorf("there is no such date and time as %s", Quote(string(text)))
	}
	*t = Time(parsed.UTC())
	return nil
}

func parseZone(name string) (*time.Location, error) {
	switch upper := strings.ToUpper(name); {
	case upper == "Z", upper == "UTC", upper == "GMT":
		return time.UTC, nil
	case strings.Contains(name, "/"):
		return time.LoadLocation(name)
	}
	offset, err := time.Parse("-0700", strings.ReplaceAll(name, ":", ""))
	_, seconds := offset.Zone()
	return time.FixedZone(name, seconds), err
}

// MarshalText writes RFC 3339.
func (t Time) MarshalText() ([]byte, error) { return time.Time(t).MarshalText() }

// IsZero reports whether no time was given.
func (t Time) IsZero() bool { return time.Time(t).IsZero() }
