package bench

import (
	"testing"

	"github.com/prometheus/procfs"
)

// usage is what a process has used so far. Its children are all its descendants: a server's PostgreSQL.
type usage struct {
	// own and children are seconds of CPU, those that have ended included.
	own, children float64
	resident      int
	family        []int
}

func (u usage) cpu() float64 { return u.own + u.children }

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
				queue, u = append(queue, stat), usage{own: stat.CPUTime(), children: -stat.CPUTime(), resident: stat.ResidentMemory()}
			}
		}
	}
	for i := 0; i < len(queue); i++ {
		u.children += queue[i].CPUTime() + float64(queue[i].CUTime+queue[i].CSTime)/ticksPerSecond
		queue, u.family = append(queue, family[queue[i].PID]...), append(u.family, queue[i].PID)
	}
	return u
}

// memory returns the megabytes of the process and of its children. A page that several share is divided among them.
func (c *child) memory(tb testing.TB) (own, children float64) {
	for i, id := range c.usage(tb).family {
		p, err := procfs.NewProc(id)
		if err != nil {
			continue // it has ended
		}
		maps, _ := p.ProcSMapsRollup()
		if mb := float64(maps.Pss) / (1 << 20); i == 0 {
			own = mb
		} else {
			children += mb
		}
	}
	return own, children
}
