package bench

import (
	"cmp"
	"flag"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var profiles = flag.String("profiles", "", "a `folder` for profiles of the server, taken during the cases")

// quantile returns the value that a share of all are at or below.
func quantile[T cmp.Ordered](all []T, share float64) T {
	return slices.Sorted(slices.Values(all))[max(0, int(math.Ceil(share*float64(len(all))))-1)]
}

// figure is a measurement and its baseline, in one unit.
type figure struct {
	name, unit     string
	ours, baseline float64
}

// atMost reports a figure, and whether it is at most so many times its baseline.
func (f figure) atMost(b *testing.B, times float64) bool {
	return f.report(b, fmt.Sprint("at most ", times), f.ours <= times*f.baseline)
}

func (f figure) atLeast(b *testing.B, times float64) bool {
	return f.report(b, fmt.Sprint("at least ", times), f.ours >= times*f.baseline)
}

func (f figure) report(b *testing.B, goal string, met bool) bool {
	if !met {
		goal += ": MISSED"
	}
	// A benchmark's own log is cut at ten lines.
	fmt.Printf("  %-42s %9.2f against %9.2f %-9s ratio %5.2f, goal %s\n", f.name, f.ours, f.baseline, f.unit, f.ours/f.baseline, goal)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(f.ours/f.baseline, strings.ReplaceAll(f.name, " ", "-"))
	return met
}

// metric returns one of the server's.
func (b *browser) metric(name string) (value float64) {
	body, err := b.get("/metrics")
	check(b.tb, err)
	_, rest, _ := strings.Cut(string(body), "\n"+name+" ")
	_, err = fmt.Sscan(rest, &value)
	check(b.tb, err)
	return value
}

// heap returns the bytes that the server has in use, after a collection.
func (b *browser) heap() float64 {
	check(b.tb, b.fetchProfile(os.DevNull, "heap?gc=1").Run())
	return b.metric("go_gc_heap_live_bytes")
}

func (s *server) fetchProfile(file, kind string) *exec.Cmd {
	return exec.Command("curl", "-sSf", "--noproxy", "*", "-o", file, s.profiler+kind)
}

// profile saves one of the server's profiles, if they are asked for. The function that it returns waits for that.
func (s *server) profile(name, kind string) (wait func()) {
	if *profiles == "" {
		return func() {}
	}
	check(s.tb, os.MkdirAll(*profiles, 0o755))
	cmd := s.fetchProfile(filepath.Join(*profiles, name+".pprof"), kind)
	check(s.tb, cmd.Start())
	return func() { check(s.tb, cmd.Wait()) }
}
