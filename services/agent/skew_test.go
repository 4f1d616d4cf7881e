package agent

import (
	"log/slog"
	"testing"
	"time"
)

func TestAClockThatIsPutRightIsBelievedAfterARestart(t *testing.T) {
	a := &agent{dir: t.TempDir(), log: slog.New(slog.DiscardHandler)}
	restarted := func() time.Duration {
		next := &agent{dir: a.dir}
		next.loadClock()
		return next.clock.skew().Round(time.Hour)
	}
	a.setClock(time.Now().Add(6 * time.Hour))
	if got := restarted(); got != 6*time.Hour {
		t.Fatalf("with a wrong clock the skew is %s", got)
	}
	// This is how the fix looks once the machine's clock has jumped to the server's.
	a.clock.last.Load().Server = time.Now()
	if a.checkClock() != 0 || restarted() != 0 {
		t.Errorf("with a right clock the skew is %s", restarted())
	}
}
