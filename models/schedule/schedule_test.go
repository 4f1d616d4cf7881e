package schedule_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"drover/models/schedule"
	"drover/models/spec"
)

var newYear = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC) // a Friday

func parse(t *testing.T, s spec.Schedule, local *time.Location) schedule.Schedule {
	t.Helper()
	parsed, err := schedule.Parse(s, local)
	if err != nil {
		t.Fatalf("%v: %v", s, err)
	}
	return parsed
}

func zone(t *testing.T, name string) *time.Location {
	t.Helper()
	location, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return location
}

func wantTimes(t *testing.T, s spec.Schedule, after time.Time, layout, want string) {
	t.Helper()
	var got []string
	for _, next := range parse(t, s, after.Location()).Upcoming(after, strings.Count(want, ",")+1) {
		got = append(got, next.Format(layout))
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("%v: got %q, want %s", s, got, want)
	}
}

func TestCronDays(t *testing.T) {
	for line, want := range map[string]string{
		"0 0 6 LW * ?":           "Jan 29, Feb 26",
		"0 0 6 2W * ?":           "Jan 1, Feb 2",
		"0 0 6 1w may ?":         "May 3",
		"0 0 6 L * ?":            "Jan 31, Feb 28",
		"0 0 6 ? * 5L":           "Jan 29, Feb 26",
		"0 0 6 ? * 7L":           "Jan 31",
		"0 0 6 ? * 4#2":          "Jan 14, Feb 11",
		"0 0 6 ? * fri#5,01#1":   "Jan 4, Jan 29, Feb 1",
		"0 0 6 ? * MON-SUN":      "Jan 1, Jan 2, Jan 3, Jan 4, Jan 5, Jan 6, Jan 7, Jan 8",
		"0 0 6 ? * 6-7":          "Jan 2, Jan 3, Jan 9",
		"0 0 6 ? * 7-1":          "Jan 3, Jan 4, Jan 10",
		"0 0 6 ? * 01":           "Jan 4, Jan 11",
		"0 0 6 ? * 0":            "Jan 3, Jan 10",
		"0 0 6 ? * 7":            "Jan 3, Jan 10",
		"0 0 6 ? * mon/2":        "Jan 1, Jan 4, Jan 6, Jan 8",
		"0 0 6 ? * Tuesday, wed": "Jan 5, Jan 6, Jan 12",
		"0 0 6 5 * MON":          "Jan 4, Jan 5, Jan 11",
		"0 0 6 1 03 ?":           "Mar 1",
		"0 0 6 1 feb-APRIL/2 ?":  "Feb 1, Apr 1, Feb 1",
		"0 0 6 */15 * *":         "Jan 1, Jan 16, Jan 31, Feb 1",
		"0 6 * * 1-5":            "Jan 1, Jan 4",
		"@weekly":                "Jan 3, Jan 10",
		"@Monthly":               "Feb 1, Mar 1",
	} {
		wantTimes(t, spec.Schedule{Cron: line}, newYear, "Jan 2", want)
	}
}

func TestCronTimesYearsAndZones(t *testing.T) {
	for line, want := range map[string]string{
		"*/20 * * * * ?":               "27-01-01 00:00:20, 27-01-01 00:00:40, 27-01-01 00:01:00",
		"05 10/45 1-5/4 * * ?":         "27-01-01 01:10:05, 27-01-01 01:55:05, 27-01-01 05:10:05",
		" 30\t4 * * *\r\n":             "27-01-01 04:30:00, 27-01-02 04:30:00",
		"@daily":                       "27-01-02 00:00:00",
		"@hourly":                      "27-01-01 01:00:00",
		"@yearly Asia/Tokyo":           "27-12-31 15:00:00",
		"0 0 0 29 2 ?":                 "28-02-29 00:00:00, 32-02-29 00:00:00",
		"0 0 6 1 1 ? 2030,2099":        "30-01-01 06:00:00, 99-01-01 06:00:00",
		"0 0 6 1 1 ? */10":             "30-01-01 06:00:00, 40-01-01 06:00:00",
		"0 0 6 1 1 ? ? UTC":            "27-01-01 06:00:00",
		"0 0 6 1 1 ? GMT":              "27-01-01 06:00:00",
		"0 0 9 * * ? GMT+8:00":         "27-01-01 01:00:00",
		"0 0 6 * * ? GMT-3:30":         "27-01-01 09:30:00",
		"0 0 6 * * ? gmt-0:30":         "27-01-01 06:30:00",
		"0 0 3 * * ? Europe/Berlin":    "27-01-01 02:00:00",
		"0 3 * * * america/new_york":   "27-01-01 08:00:00",
		"0 0 3 1 7 ? 2097 Europe/Oslo": "97-07-01 01:00:00",
	} {
		wantTimes(t, spec.Schedule{Cron: line}, newYear, "06-01-02 15:04:05", want)
	}
}

func TestDaylightSaving(t *testing.T) {
	for _, c := range []struct{ zone, from, line, want string }{
		{"America/New_York", "2027-03-14 00:00", "0 30 2 * * ?", "14 03:00 -04, 15 02:30 -04"},
		{"America/New_York", "2027-03-14 00:00", "0,30 2,3 * * *", "14 03:00 -04, 14 03:30 -04, 15 02:00 -04"},
		{"America/New_York", "2027-11-07 00:00", "0 30 1 * * ?", "07 01:30 -04, 08 01:30 -05"},
		{"America/New_York", "2027-11-07 00:45", "*/30 * * * *", "07 01:00 -04, 07 01:30 -04, 07 01:00 -05, 07 01:30 -05, 07 02:00 -05"},
		{"America/Santiago", "2027-09-04 12:00", "@daily", "05 01:00 -03, 06 00:00 -03"},
		{"Australia/Lord_Howe", "2027-10-03 00:00", "15 2 * * *", "03 02:30 +11, 04 02:15 +11"},
		{"Europe/Berlin", "2040-12-30 00:00", "0 12 * * *", "30 12:00 +01, 31 12:00 +01, 01 12:00 +01"},
	} {
		from, err := time.ParseInLocation("2006-01-02 15:04", c.from, zone(t, c.zone))
		if err != nil {
			t.Fatal(err)
		}
		wantTimes(t, spec.Schedule{Cron: c.line}, from, "02 15:04 -07", c.want)
	}
}

// An agent may start at any moment, the repeated hour included.
func TestNextDoesNotDependOnWhereItStarts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"America/New_York", "America/Santiago", "Australia/Lord_Howe", "Europe/Dublin"} {
		local := zone(t, name)
		for change := newYear; change.Year() == 2027; {
			_, change = change.In(local).ZoneBounds()
			for range 20 {
				line := fmt.Sprintf("%d/20 %s * * *", random.IntN(60), []string{"*", "0", "1", "2", "0-3,23"}[random.IntN(5)])
				s := parse(t, spec.Schedule{Cron: line}, local)
				series := s.Upcoming(change.Add(-3*time.Hour), 30)
				for range 20 {
					after := change.Add(time.Duration(random.Int64N(int64(4*time.Hour))) - 2*time.Hour)
					want := series[slices.IndexFunc(series, after.Before)]
					if got, _ := s.Next(after); !got.Equal(want) {
						t.Fatalf("%s after %v: got %v, want %v", line, after, got, want)
					}
				}
			}
		}
	}
}

func TestRatesCountFromTheEpoch(t *testing.T) {
	for rate, want := range map[string]string{
		"45 minutes": "01 00:45:00, 01 01:30:00",
		"2 hour":     "01 02:00:00, 01 04:00:00",
		"90s":        "01 00:01:30, 01 00:03:00",
		"7 days":     "07 00:00:00, 14 00:00:00",
		"":           "01 00:30:00",
	} {
		wantTimes(t, spec.Schedule{Rate: rate}, newYear, "02 15:04:05", want)
	}
}

func TestOffsetsSpreadNodesAndLoseNoRun(t *testing.T) {
	for s, window := range map[spec.Schedule]time.Duration{
		{Rate: "2 hours"}:        2 * time.Hour,
		{Rate: "1s"}:             time.Second,
		{Cron: "@daily"}:         schedule.MaxOffset,
		{Cron: "*/5 * * * *"}:    5 * time.Minute,
		{Cron: "1,59 * * * *"}:   2 * time.Minute,
		{Cron: "*/10 * * * * ?"}: 10 * time.Second,
	} {
		parsed := parse(t, s, time.UTC)
		ticks := parsed.Upcoming(newYear, 6)
		var offsets []time.Duration
		for node := range 100 {
			key := fmt.Sprint("node-", node)
			at, _ := parsed.NextFor(key, ticks[0].Add(-1))
			offset := at.Sub(ticks[0])
			for _, tick := range ticks[1:] {
				if at, _ = parsed.NextFor(key, at); at.Sub(tick) != offset {
					t.Fatalf("%v: %s runs at %v, not %v after %v", s, key, at, offset, tick)
				}
			}
			offsets = append(offsets, offset)
		}
		if least, most := slices.Min(offsets), slices.Max(offsets); least < 0 || least > window/5 || most >= window || most < window*4/5 {
			t.Errorf("%v: offsets run from %v to %v in a window of %v", s, least, most, window)
		}
	}
}

func TestSchedulesEnd(t *testing.T) {
	once := parse(t, spec.Schedule{Cron: "0 0 6 1 1 ? 2027"}, time.UTC)
	if times := once.Upcoming(newYear, 5); len(times) != 1 {
		t.Errorf("got %v", times)
	}
	for _, s := range []schedule.Schedule{once, {}} {
		if next, ok := s.NextFor("node", newYear.AddDate(0, 0, 1)); ok {
			t.Errorf("got %v", next)
		}
	}
}

func TestClean(t *testing.T) {
	for given, want := range map[spec.Schedule]spec.Schedule{
		{Cron: " "}:                 {Rate: "30 minutes"},
		{Rate: " 2   hour "}:        {Rate: "2 hour"},
		{Cron: "0  3\t* * 1, 2 \n"}: {Cron: "0 3 * * 1,2"},
	} {
		if got, err := schedule.Clean(given); err != nil || got != want {
			t.Errorf("%v: got %v, %v", given, got, err)
		}
	}
	for given, want := range map[spec.Schedule]string{
		{Rate: "0 minutes"}:                "rate: a rate is at least 1 second",
		{Rate: "9999 days"}:                "rate: a rate is at most 3650 days",
		{Rate: "-5 minutes"}:               "not a length of time",
		{Rate: "rate(5m)"}:                 "not a length of time",
		{Rate: "5m", Cron: "@daily"}:       "not both",
		{Cron: "0 0 22-2 * * ?"}:           `cron: hour: the range "22-2" runs backwards`,
		{Cron: "0 0 * * FRI-MON"}:          "runs backwards",
		{Cron: "*/60 * * * * ?"}:           "second: the step",
		{Cron: "*/0 * * * *"}:              "minute: the step",
		{Cron: "0 24 * * *"}:               `hour: "24" is not a number from 0 to 23`,
		{Cron: "0 0 32W * *"}:              "day of month",
		{Cron: "0 0 1, * *"}:               "not 4",
		{Cron: "0 0 * 13 *"}:               "month",
		{Cron: "0 0 * * 4#6"}:              "day of week",
		{Cron: "0 0 0 * * ? 2100"}:         "year",
		{Cron: "0 0 0 * * ? * * *"}:        "5 to 7 fields",
		{Cron: "0 0 0 30 2 ?"}:             "no time in the future",
		{Cron: "0 0 0 * * ? 2020"}:         "no time in the future",
		{Cron: "0 0 0 * * ? Mars/Olympus"}: "not a time zone",
		{Cron: "0 0 0 * * ? GMT+15:00"}:    "not a time zone",
		{Cron: "0 0 0 * * ? CST"}:          "not a time zone",
		{Cron: "@dayly"}:                   `did you mean "@daily"`,
		{Cron: "@daily 3"}:                 "only a time zone",
		{Cron: strings.Repeat("1,", 600)}:  "at most 1000",
	} {
		var errs spec.Errors
		if _, err := schedule.Clean(given); !errors.As(err, &errs) || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", given, err, want)
		}
	}
}
