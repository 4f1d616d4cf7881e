package faults

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// faultKind is one way to break things.
type faultKind struct {
	// name has a place for the number of its target, if it can have several.
	name    string
	targets int
	inject  func(r *rig, target int, length time.Duration) error
}

func onServer(name string, inject func(*server, time.Duration)) faultKind {
	return faultKind{name, serverCount, func(r *rig, i int, length time.Duration) error { inject(r.servers[i], length); return nil }}
}

func onAgent(name string, inject func(*agent, time.Duration)) faultKind {
	return faultKind{name, founders, func(r *rig, i int, length time.Duration) error { inject(r.fleet()[i], length); return nil }}
}

var faultKinds = []faultKind{
	onServer("kill server-%d", (*server).kill),
	onServer("freeze server-%d", (*server).freeze),
	onServer("cut server-%d off the database", func(s *server, length time.Duration) { s.link.suffer(cut, length) }),
	onServer("stall server-%d's way to the database", func(s *server, length time.Duration) { s.link.suffer(stalled, length) }),
	onServer("lose the database's answers to server-%d", func(s *server, length time.Duration) { s.link.suffer(deaf, length) }),
	onAgent("kill agent-%d", (*agent).kill),
	onAgent("cut agent-%d off", func(a *agent, length time.Duration) { a.link.suffer(cut, length) }),
	onAgent("stall agent-%d's connection", func(a *agent, length time.Duration) { a.link.suffer(stalled, length) }),
	onAgent("lose the answers to agent-%d", func(a *agent, length time.Duration) { a.link.suffer(deaf, length) }),
	{"fill the disk of agent-%d", founders, func(r *rig, i int, length time.Duration) error { return r.fleet()[i].disk.fillFor(length) }},
	{"fill the database's disk", 1, func(r *rig, _ int, length time.Duration) error { return r.databaseDisk.fillFor(length) }},
	{"fill the database's disk as its log needs a new file", 1, (*rig).starveLog},
	{"kill PostgreSQL", 1, func(r *rig, _ int, _ time.Duration) error { return await(r.killDatabase) }},
}

// fault is one step of a schedule.
type fault struct {
	faultKind
	target     int
	at, length time.Duration
}

func (f fault) String() string {
	return fmt.Sprintf("at %s, for %s: %s", f.at, f.length, strings.Replace(f.name, "%d", strconv.Itoa(f.target+1), 1))
}

// schedule depends on the trial alone. It deals every kind once before any comes again, and lets them overlap.
func (tr trial) schedule() (faults []fault) {
	dice := rand.New(rand.NewPCG(tr.seed, 0))
	around := func(mean time.Duration) time.Duration {
		return (mean/2 + time.Duration(dice.Int64N(int64(mean)))).Round(10 * time.Millisecond)
	}
	var at time.Duration
	var deck []int
	for range tr.faults {
		if len(deck) == 0 {
			deck = dice.Perm(len(faultKinds))
		}
		at += around(tr.gap)
		f := fault{faultKind: faultKinds[deck[0]], at: at, length: around(tr.gap)}
		if f.target, deck = dice.IntN(f.targets), deck[1:]; dice.IntN(6) == 0 {
			f.length += tr.outage
		}
		faults = append(faults, f)
	}
	return faults
}

// inject returns once every fault has come and gone.
func (r *rig) inject(faults []fault) {
	var all sync.WaitGroup
	defer all.Wait()
	for _, f := range faults {
		all.Go(func() {
			time.Sleep(f.at)
			r.history.Printf("FAULT %s", f)
			if err := f.inject(r, f.target, f.length); err != nil {
				r.history.violate(harnessFailed, "%s: %v", f, err)
			}
			r.history.Printf("OVER %s", f)
		})
	}
}

// starveLog is the worse case of a full disk: PostgreSQL then stops, and cannot recover until there is room.
func (r *rig) starveLog(_ int, length time.Duration) error {
	return r.databaseDisk.fill(func() {
		_, _ = r.db.Exec(r.t.Context(), "SELECT pg_switch_wal()") // another fault may have it down already
		time.Sleep(length)
	})
}

// killDatabase kills the postmaster and all its children, none of which gets to write another byte.
func (r *rig) killDatabase() error {
	lock, err := os.ReadFile(filepath.Join(r.databaseDisk.path, "data", "postmaster.pid"))
	if err != nil {
		return err
	}
	first, _, _ := strings.Cut(string(lock), "\n")
	id, err := strconv.ParseInt(first, 10, 32)
	if err != nil {
		return err
	}
	postmaster, err := process.NewProcess(int32(id))
	if err != nil {
		return err
	}
	if parent, err := postmaster.Ppid(); err != nil || int(parent) != os.Getpid() {
		return errors.New("the lock file names no process of this test")
	}
	if err := postmaster.Suspend(); err != nil {
		return err
	}
	children, _ := postmaster.Children() // any that are missed end with it
	for _, p := range slices.Concat(children, []*process.Process{postmaster}) {
		err = p.Kill()
	}
	return err
}
