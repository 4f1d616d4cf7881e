package schedule

import (
	"errors"
	"regexp"
	"testing"
	"time"

	"drover/models/spec"
)

// Times only go forwards, and none is passed over.
func FuzzCron(f *testing.F) {
	for _, line := range []string{"*/20 2 * * mon-fri Europe/Berlin", "@daily +05:30", "0 0 L * *", "0 0 12 15W * ? 2030", "5 4 * * 5#3", "0 0 30 2 *"} {
		f.Add(line, uint32(1_806_192_000))
	}
	f.Fuzz(func(t *testing.T, line string, seconds uint32) {
		s, err := Parse(spec.Schedule{Cron: line}, time.UTC)
		if err != nil {
			if faults, _ := errors.AsType[spec.Errors](err); len(faults) != 1 || faults[0].Path != "cron" {
				t.Fatalf("%v names no field", err)
			}
			return
		}
		after := time.Unix(int64(seconds), 0)
		for _, next := range s.Upcoming(after, 3) {
			if between, _ := s.Next(after.Add(next.Sub(after) / 2).Truncate(time.Second)); !next.After(after) || !between.Equal(next) {
				t.Fatalf("after %s comes %s, but from half-way %s", after.UTC(), next.UTC(), between.UTC())
			}
			after = next
		}
	})
}

// A line for a cron daemon has nothing that could start a command, and is written the same way twice.
func FuzzCrontab(f *testing.F) {
	for _, line := range []string{"5/20 * * jan-mar FRI-mon", "@Reboot", "0  0 1,15 * 7", "* * * * *\nroot"} {
		f.Add(line)
	}
	plain := regexp.MustCompile(`^(@[a-z]+|[\d*/,-]+( [\d*/,-]+){4})$`)
	f.Fuzz(func(t *testing.T, line string) {
		if written, err := Crontab(line); err == nil {
			if again, err := Crontab(written); err != nil || again != written || !plain.MatchString(written) {
				t.Fatalf("it is written as %q, and then as %q, %v", written, again, err)
			}
		}
	})
}
