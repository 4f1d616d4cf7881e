package schedule_test

import (
	"testing"
	"time"

	"drover/models/schedule"
	"drover/models/spec"
)

func TestWindows(t *testing.T) {
	windows, err := schedule.ParseWindows([]spec.Window{
		{Cron: "0 22 * * SAT Europe/Berlin", Duration: spec.Duration(4 * time.Hour)},
		{Cron: "30 12 * * WED", Duration: spec.Duration(time.Minute)},
	})
	if err != nil {
		t.Fatal(err)
	}
	for now, want := range map[string]string{
		"2027-01-02 20:59:59": "2027-01-02 21:00:00",
		"2027-01-02 21:00:00": "2027-01-02 21:00:00",
		"2027-01-03 00:59:59": "2027-01-03 00:59:59",
		"2027-01-03 01:00:00": "2027-01-06 12:30:00",
		"2027-01-06 12:31:00": "2027-01-09 21:00:00",
	} {
		at, _ := time.Parse(time.DateTime, now)
		if got, ok := windows.Opens(at); !ok || got.Format(time.DateTime) != want {
			t.Errorf("at %s it opens at %s, want %s", now, got, want)
		}
	}
}
