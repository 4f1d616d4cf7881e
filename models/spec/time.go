package spec

import (
	"fmt"
	"regexp"
	"slices"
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
		return fmt.Errorf("%s needs a zone that is UTC, an offset such as +01:00, or a place in its usual letter case: write %s", Quote(string(text)), example)
	}
	seconds := parts[3]
	if seconds == "" {
		seconds = ":00"
	}
	wall, err := time.Parse(time.DateTime, parts[1]+" "+parts[2]+seconds)
	moments := momentsOf(wall, zone)
	switch {
	case err != nil || len(moments) == 0 || moments[0].Year() < 1970 || moments[0].Year() > 9999:
		return fmt.Errorf("there is no such date and time as %s", Quote(string(text)))
	case len(moments) > 1:
		return fmt.Errorf("%s comes twice, as the clocks go back: write an offset, such as %s, for its zone", Quote(string(text)), moments[0].In(zone).Format("-07:00"))
	}
	*t = Time(moments[0])
	return nil
}

// momentsOf returns each time, in UTC, at which a zone's clocks read as wall does. Around a change of the clocks that is none, or two.
func momentsOf(wall time.Time, zone *time.Location) (moments []time.Time) {
	for _, days := range []int{-1, 1} {
		_, offset := wall.AddDate(0, 0, days).In(zone).Zone()
		moment := wall.Add(-time.Duration(offset) * time.Second)
		if _, actual := moment.In(zone).Zone(); actual == offset {
			moments = append(moments, moment)
		}
	}
	return slices.CompactFunc(moments, time.Time.Equal)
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
