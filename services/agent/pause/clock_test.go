package pause

import (
	"testing"
	"time"
)

func TestAContainersRebootDoesNotCountItsHostsUptime(t *testing.T) {
	then := Moment{Wall: time.Unix(1e9, 0), Boot: "first", Uptime: 1000 * time.Hour}
	now := Moment{Wall: then.Wall.Add(time.Minute), Boot: "second", Uptime: then.Uptime + time.Minute}
	if got := now.Since(then); got != time.Minute {
		t.Errorf("%s passed, want a minute", got)
	}
}
