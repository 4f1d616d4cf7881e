// Package built builds the programs that tests run, as the tests themselves are built: with the race detector or without.
package built

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

// Env keeps a program that has the detector from resting a second as it ends.
const Env = "GORACE=atexit_sleep_ms=0"

// Programs runs go build with its output at path. They are static, since tests put them into containers and guests.
func Programs(path string, args ...string) error {
	flags := []string{"build", "-o", path, "-ldflags=-s -w"}
	if Raced {
		flags = []string{"build", "-o", path, "-race", "-tags=netgo,osusergo", "-ldflags=-s -w -linkmode=external -extldflags=-static"}
	}
	if out, err := exec.Command("go", append(flags, args...)...).CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
}

// NoRace fails a test if a program has printed the detector's report. Most are killed, so their status does not tell.
func NoRace(tb testing.TB, printed string) {
	tb.Helper()
	if _, report, found := strings.Cut(printed, "WARNING: DATA RACE"); found {
		tb.Errorf("a program has a data race:%s", report)
	}
}
