package pause

import (
	"time"

	"golang.org/x/sys/unix"
)

// Moment is a reading of both of a machine's clocks.
type Moment struct {
	Wall time.Time `json:"wall"`
	// Uptime counts from the start of Boot, through any suspend. Nobody can set it.
	Boot   string        `json:"boot"`
	Uptime time.Duration `json:"uptime"`
}

// Now reads the clocks.
func Now() Moment {
	var up unix.Timespec
	_ = unix.ClockGettime(uptimeClock, &up) // it fails only for a clock that the system lacks
	return Moment{Wall: time.Now().Round(0), Boot: bootID(), Uptime: time.Duration(up.Nano())}
}

// Since believes the wall clock only about a reboot, and never that it took less than the uptime shows.
func (m Moment) Since(then Moment) time.Duration {
	if m.Boot == then.Boot && m.Uptime >= then.Uptime {
		return m.Uptime - then.Uptime
	}
	passed := m.Wall.Sub(then.Wall)
	// A container boots with a new id and its host's uptime, which has kept step with the clock.
	if ran := m.Uptime - then.Uptime; ran >= 0 && (ran-passed).Abs() < 5*time.Second {
		return ran
	}
	return max(passed, m.Uptime)
}
