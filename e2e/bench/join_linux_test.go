package bench

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/prometheus/procfs"
)

var fleetSize = flag.Int("agents", 2000, "how many agents join in BenchmarkJoin; its baseline has a tenth as many")

// BenchmarkJoin takes a fleet from enrolment to Compliant on a new server while the console is in use.
// Each ratio is the cost per agent over that of the baseline, so 1 is linear.
func BenchmarkJoin(b *testing.B) {
	for b.Loop() {
		base, full := measureJoin(b, max(1, *fleetSize/10)), measureJoin(b, *fleetSize)
		ratio := func(cost, baseCost float64) float64 {
			return cost / float64(full.agents) / (baseCost / float64(base.agents))
		}
		b.ReportMetric(float64(full.elapsed), "ns/op")
		b.ReportMetric(1000*full.cpu/float64(full.agents), "cpu-ms/agent")
		b.ReportMetric(ratio(full.cpu, base.cpu), "cpu-ratio")
		b.ReportMetric(ratio(full.elapsed.Seconds(), base.elapsed.Seconds()), "time-ratio")
	}
}

type joinCost struct {
	agents  int
	elapsed time.Duration
	// cpu is the seconds of the server and PostgreSQL.
	cpu float64
}

func measureJoin(b *testing.B, agents int) joinCost {
	s := startServer(b, fleetFile)
	defer s.stop()
	reader := s.signIn()
	proc, err := procfs.NewDefaultFS()
	check(b, err)
	load, err := proc.LoadAvg()
	check(b, err)

	before := s.usage(b)
	leave := reader.browse()
	began := time.Now()
	sim, status := reader.join(agents)
	defer sim.stop()
	elapsed := time.Since(began)
	after, simulated := s.usage(b), sim.usage(b)
	visit := leave()

	own, database := after.own-before.own, after.children-before.children
	// A benchmark's own log is cut at ten lines.
	fmt.Printf("%d agents in %.1f s, with %d retries and %d live updates, from a load average of %.1f\n", agents, elapsed.Seconds(), status.Retries, visit.updates, load.Load1)
	fmt.Printf("  CPU: server %.1f s, PostgreSQL %.1f s, simulator %.1f s; resident: server %d MB, simulator %d MB\n", own, database, simulated.own, after.resident>>20, simulated.resident>>20)
	for _, page := range pages {
		loads := slices.Sorted(slices.Values(visit.loads[page]))
		ms := func(share float64) int64 { return loads[int(math.Ceil(share*float64(len(loads))))-1].Milliseconds() }
		fmt.Printf("  %-28s %3d loads, median %4d ms, slowest %4d ms\n", page, len(loads), ms(0.5), ms(1))
	}
	return joinCost{agents, elapsed, own + database}
}

// usage is what a process has used so far.
type usage struct {
	// own and children are seconds of CPU. Children are all descendants, living or not.
	own, children float64
	resident      int
}

func (c *child) usage(tb testing.TB) (u usage) {
	const ticksPerSecond = 100
	all, err := procfs.AllProcs()
	check(tb, err)
	family := map[int][]procfs.ProcStat{}
	var queue []procfs.ProcStat
	for _, p := range all {
		if stat, err := p.Stat(); err == nil { // it may have ended
			family[stat.PPID] = append(family[stat.PPID], stat)
			if stat.PID == c.cmd.Process.Pid {
				queue, u = append(queue, stat), usage{stat.CPUTime(), -stat.CPUTime(), stat.ResidentMemory()}
			}
		}
	}
	for i := 0; i < len(queue); i++ {
		u.children += queue[i].CPUTime() + float64(queue[i].CUTime+queue[i].CSTime)/ticksPerSecond
		queue = append(queue, family[queue[i].PID]...)
	}
	return u
}
