package spec

import (
	"strings"
	"testing"
	"time"
)

func TestATimeMeansOneMoment(t *testing.T) {
	for text, want := range map[string]string{
		"2027-03-14 01:59 America/New_York": "2027-03-14T06:59:00Z",
		"2027-03-14 02:30 America/New_York": "no such date and time",
		"2027-03-14 3:00 America/New_York":  "2027-03-14T07:00:00Z",
		"2027-10-31 02:30 Europe/Berlin":    "comes twice, as the clocks go back: write an offset, such as +02:00",
		"2027-10-31 02:30 +02:00":           "2027-10-31T00:30:00Z",
		"2027-10-31 03:00 Europe/Berlin":    "2027-10-31T02:00:00Z",
		"2027-02-30 02:00 UTC":              "no such date and time",
		"9999-12-31 23:00 -05:00":           "no such date and time",
	} {
		var parsed Time
		err := parsed.UnmarshalText([]byte(text))
		got := time.Time(parsed).Format(time.RFC3339)
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}
