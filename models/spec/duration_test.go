package spec_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"drover/models/spec"
)

func TestParseDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"0": 0, "90s": 90 * time.Second, "1h30m": 90 * time.Minute, " 30  Minutes\r\n": 30 * time.Minute,
		"2 hour": 2 * time.Hour, "7 days": 168 * time.Hour, "7D": 168 * time.Hour, "1w": 168 * time.Hour,
		"1.5 hours": 90 * time.Minute, "1 hour, 5 min and 1 sec": 3901 * time.Second, "1.5ms": 1500 * time.Microsecond,
	} {
		if got, err := spec.ParseDuration(text); err != nil || got != want {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "30", "-5m", "m", "1,5 hours", "1 month", "1h30", "rate(5m)", "999999 days", "15000w 15000w"} {
		if got, err := spec.ParseDuration(text); err == nil {
			t.Errorf("%q was read as %v", text, got)
		}
	}
}

func TestDurationsPrintAsTheyAreRead(t *testing.T) {
	for _, text := range []string{"0 seconds", "1 second", "90 seconds", "30 minutes", "1 hour", "14 days", "250 milliseconds"} {
		var d spec.Duration
		if err := d.UnmarshalText([]byte(text)); err != nil || d.String() != text {
			t.Errorf("%q: got %v, %v", text, d, err)
		}
	}
	random := rand.New(rand.NewPCG(5, 6))
	for range 1000 {
		want := time.Duration(random.Int64() >> random.IntN(63)).Truncate([]time.Duration{1, 1e3, 1e6, 1e9, time.Hour}[random.IntN(5)])
		if got, err := spec.ParseDuration(spec.Duration(want).String()); err != nil || got != want {
			t.Fatalf("%v: got %v, %v", want, got, err)
		}
	}
}
