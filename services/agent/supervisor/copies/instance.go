package copies

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/services/agent/supervisor/runner"
)

const (
	// steadyAfter is how long a copy must have been healthy for its slot's back-off to start afresh.
	steadyAfter = time.Minute
	maxBackOff  = time.Minute
	// startsAtOnce keeps a large instance's probes and reports going while it starts.
	startsAtOnce = 10
	// probeSlack lets a probe run a little early, rather than a whole look late.
	probeSlack = 200 * time.Millisecond
	// lastLines is how much of an ended copy's output is reported.
	lastLines = 50
)

// backOff is the wait after a number of failures in a row.
func backOff(failures int) time.Duration {
	if failures < 2 {
		return 0
	}
	return min(time.Second<<min(failures-2, 16), maxBackOff)
}

// instance is what is known of one instance. Only Keep and Remove touch it, but for seen.
type instance struct {
	*Engine
	id   uuid.UUID
	want runner.Instance

	// seen is the backend's last list, and nil until there was one.
	seen   atomic.Pointer[[]Copy]
	copies map[Name]*tracked
	// slots are by the name of their first attempt.
	slots map[Name]*slot
	// complete says that the last status named every wanted copy, so that callers have been sent to those.
	complete bool

	fetch   *job
	fetched bool
	fetches retry
}

// retry spaces out attempts.
type retry struct {
	failures  int
	notBefore time.Time
	// problem is that of the last failure.
	problem string
}

func (r *retry) fail(now time.Time, problem string) {
	r.failures++
	r.notBefore, r.problem = now.Add(backOff(r.failures)), problem
}

// slot is the place of one wanted copy.
type slot struct {
	retry
	// port is the last that a copy had here.
	port int
}

// tracked is a copy with its health.
type tracked struct {
	Copy
	firstSeen, firstPass, nextProbe time.Time
	misses                          int
	// miss is why the last probe failed.
	miss error
	// ending stops it, and verdict is why, if it was for its health.
	ending  *job
	verdict string
	// mourned says that its end has been counted and its output read.
	mourned bool
	output  string
}

func (in *instance) keep(ctx context.Context, want runner.Instance, frozen bool) (protocol.InstanceStatus, error) {
	urgent := want.Probe != in.want.Probe
	in.want = want
	if err := in.look(ctx); err != nil {
		if in.seen.Load() == nil {
			return protocol.InstanceStatus{}, err
		}
		// Copies can outlive their engine's API, and probes tell whether they did.
		frozen = true
	}
	in.probeAll(ctx, urgent)
	if ctx.Err() != nil {
		return protocol.InstanceStatus{}, ctx.Err()
	}
	in.mourn(ctx)
	refusal := in.backend.Admit(want)
	if frozen || refusal != nil {
		in.fetch.abandon()
		in.fetch = nil
	} else {
		in.retire()
		in.fill(ctx)
	}
	status := in.status(refusal, frozen)
	in.complete = status.Ready >= want.Copies
	return status, nil
}

// look brings copies into line with what exists.
func (in *instance) look(ctx context.Context) error {
	list, err := in.backend.List(ctx, in.id)
	if err != nil {
		return err
	}
	in.seen.Store(&list)
	found := make(map[Name]*tracked, len(list))
	for _, c := range list {
		t := in.copies[c.Name]
		if t == nil {
			t = &tracked{firstSeen: in.now()}
		}
		c.Address.Port = cmp.Or(c.Address.Port, t.Address.Port) // an engine forgets that of a container that has ended
		t.Copy, found[c.Name] = c, t
	}
	for name, gone := range in.copies {
		if found[name] == nil && gone.ending == nil && in.wanted(gone) {
			in.slot(name).fail(in.now(), "its copy was removed by something other than this agent")
		}
	}
	in.copies = found

	var held []int
	for _, c := range in.copies {
		wanted := in.wanted(c)
		if wanted && c.Running {
			in.slot(c.Name).port = c.Address.Port
		}
		if wanted || c.Running {
			held = append(held, c.Address.Port)
		}
	}
	maps.DeleteFunc(in.slots, func(name Name, _ *slot) bool { return !in.hasPlace(name) })
	in.ports.hold(in.id, held)
	return nil
}

func (in *instance) slot(name Name) *slot {
	name.Attempt = 0
	if in.slots[name] == nil {
		in.slots[name] = &slot{}
	}
	return in.slots[name]
}

// hasPlace reports whether a name is of a wanted slot.
func (in *instance) hasPlace(name Name) bool {
	return name.Generation == in.want.Generation && name.Slot < in.want.Copies
}

// later counts the attempts that came after a copy in its slot, and stops at 2.
func (in *instance) later(name Name) (n int) {
	for other := range in.copies {
		if other.Generation == name.Generation && other.Slot == name.Slot && other.Attempt > name.Attempt {
			if n++; n == 2 {
				break
			}
		}
	}
	return n
}

// wanted reports whether c is the latest copy of a wanted slot.
func (in *instance) wanted(c *tracked) bool { return in.hasPlace(c.Name) && in.later(c.Name) == 0 }

// sorted returns the copies by generation, slot and attempt.
func (in *instance) sorted() []*tracked {
	return slices.SortedFunc(maps.Values(in.copies), func(a, b *tracked) int {
		return cmp.Or(a.Name.Generation-b.Name.Generation, a.Name.Slot-b.Name.Slot, a.Name.Attempt-b.Name.Attempt)
	})
}

// latest returns each wanted slot's latest copy, or nil if it has none.
func (in *instance) latest() []*tracked {
	latest := make([]*tracked, min(max(in.want.Copies, 0), protocol.MaxCopies))
	for _, c := range in.sorted() {
		if c.Name.Generation == in.want.Generation && c.Name.Slot < len(latest) {
			latest[c.Name.Slot] = c
		}
	}
	return latest
}

func (in *instance) probeAll(ctx context.Context, urgent bool) {
	health, now := in.want.Run.Health, in.now()
	var probes sync.WaitGroup
	for _, c := range in.copies {
		proven := !c.firstPass.IsZero()
		if !c.Running || c.ending != nil || proven && !urgent && now.Before(c.nextProbe) {
			continue
		}
		probes.Go(func() {
			c.nextProbe = now.Add(time.Duration(health.Interval) - probeSlack)
			switch c.miss = probe(ctx, health, in.network.target(c.Address), c.Relayed); {
			case c.miss == nil && !proven:
				c.firstPass = now
			case c.miss == nil:
				c.misses = 0
			case proven && urgent:
				c.misses = health.Failures
			case proven:
				c.misses++
			}
		})
	}
	probes.Wait()
}

// ailment says why a running copy must be replaced, if it must.
func (in *instance) ailment(c *tracked) string {
	health := in.want.Run.Health
	switch proven := !c.firstPass.IsZero(); {
	case c.verdict != "":
		return c.verdict
	case !c.Running || c.miss == nil:
		return ""
	case proven && c.misses >= health.Failures:
		return fmt.Sprintf("failed its %s check (%v)", health.Check, c.miss)
	case !proven && in.now().Sub(c.firstSeen) > time.Duration(health.Start):
		return fmt.Sprintf("did not pass its %s check within %s (%v)", health.Check, time.Duration(health.Start), c.miss)
	}
	return ""
}

func (in *instance) healthy(c *tracked) bool {
	return c != nil && c.Running && c.ending == nil && !c.firstPass.IsZero() && in.ailment(c) == ""
}

// mourn takes note of the copies that have ended.
func (in *instance) mourn(ctx context.Context) {
	for _, c := range in.sorted() {
		if !in.hasPlace(c.Name) {
			continue
		}
		s := in.slot(c.Name)
		if in.wanted(c) && in.healthy(c) {
			if s.problem = ""; in.now().Sub(c.firstPass) > steadyAfter {
				s.failures = 0
			}
		}
		if c.Running || c.mourned {
			continue
		}
		var lines []string
		// The exit is worth reporting even if the output cannot be had.
		_ = in.backend.Output(ctx, in.id, c.Name, lastLines, false, func(l protocol.PluginLine) { lines = append(lines, l.Text) })
		c.mourned, c.output = true, strings.Join(lines, "\n")
		// A slot can be wanted again while its copy is being deleted.
		if !in.wanted(c) || c.ending != nil && c.verdict == "" {
			continue
		}
		s.port = cmp.Or(s.port, c.Address.Port)
		// One copy that went unseen is the doing of the machine or the agent, and no fault of the plugin's.
		if s.fail(in.now(), c.epitaph()); c.Exit == nil && c.verdict == "" && s.failures == 1 {
			s.problem = ""
		}
	}
}

func (c *tracked) epitaph() string {
	switch {
	case c.verdict != "":
		return "it " + c.verdict
	case c.Exit == nil:
		return "it ended without an exit status"
	case c.Exit.Cause != "":
		return "it " + c.Exit.Cause
	}
	return fmt.Sprintf("it exited with status %d", c.Exit.Code)
}

// retire stops the copies that ail, and deletes those that are of no more use.
func (in *instance) retire() {
	replaced := in.complete && !slices.ContainsFunc(in.latest(), func(c *tracked) bool { return !in.healthy(c) })
	for _, c := range in.copies {
		if c.ending.busy() {
			continue
		}
		name, ailment, later := c.Name, in.ailment(c), in.later(c.Name)
		switch placed := in.hasPlace(name); {
		// A slot keeps the copy before its latest, for the exit status and the output.
		case placed && later > 1, !placed && (replaced || !c.Running || ailment != ""):
			c.ending = in.jobs.start(func(ctx context.Context) error { return in.discard(ctx, name) })
		case placed && c.Running && (ailment != "" || later > 0):
			c.verdict = ailment
			c.ending = in.jobs.start(func(ctx context.Context) error { return in.backend.Stop(ctx, in.id, name) })
		}
	}
}

func (in *instance) discard(ctx context.Context, name Name) error {
	if err := in.backend.Stop(ctx, in.id, name); err != nil {
		return err
	}
	return in.backend.Delete(ctx, in.id, name)
}

// fill starts a copy in each slot that lacks one and has waited long enough.
func (in *instance) fill(ctx context.Context) {
	started := 0
	for i, last := range in.latest() {
		name := Name{Generation: in.want.Generation, Slot: i}
		if last != nil {
			if last.Running || last.ending.busy() {
				continue
			}
			name.Attempt = last.Name.Attempt + 1
		}
		s := in.slot(name)
		if in.now().Before(s.notBefore) {
			continue
		}
		if started++; started > startsAtOnce || !in.fetchOnce() {
			return
		}
		if err := in.start(ctx, name, last, s.port); err != nil {
			// The port may be the cause, or the image may have been pruned.
			s.port, in.fetched = 0, false
			s.fail(in.now(), "it could not be started: "+err.Error())
		}
	}
}

func (in *instance) start(ctx context.Context, name Name, last *tracked, lastPort int) error {
	// Whatever the last copy left behind, or was only about to run, goes first.
	if last != nil && last.Exit == nil {
		if err := in.backend.Stop(ctx, in.id, last.Name); err != nil {
			return err
		}
	}
	at, err := in.network.address()
	if err != nil {
		return err
	}
	if at.Port, err = in.ports.pick(in.id, in.network, at.Listen, lastPort); err != nil {
		return err
	}
	if err := in.backend.Start(ctx, in.want, name, at); err != nil {
		return err
	}
	in.copies[name] = &tracked{Copy: Copy{Name: name, Address: at, Running: true}, firstSeen: in.now()}
	return nil
}

// fetchOnce reports whether the image or binary is at hand, and sets about getting it if not.
func (in *instance) fetchOnce() bool {
	switch want := in.want; {
	case in.fetched || in.fetch.busy():
	case in.fetch == nil && !in.now().Before(in.fetches.notBefore):
		in.fetch = in.jobs.start(func(ctx context.Context) error { return in.backend.Fetch(ctx, want) })
	case in.fetch == nil:
	case in.fetch.err == nil:
		in.fetch, in.fetched, in.fetches = nil, true, retry{}
	case errors.Is(in.fetch.err, context.Canceled):
		in.fetch = nil
	default:
		in.fetches.fail(in.now(), in.fetch.err.Error())
		in.fetch = nil
	}
	return in.fetched
}
