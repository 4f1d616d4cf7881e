package clusters

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/gateway"
)

// ward plays a cluster's checks on a clock of its own.
type ward struct {
	triage
	members []*member
	states  []driver.State
	err     error
	// started lists each recovery as "index:how".
	started []string
	held    string
}

func newWard(size int, h *spec.Health) *ward {
	c := &cluster{Cluster: models.Cluster{Spec: spec.Cluster{Health: h}}}
	long := time.Unix(0, 0)
	w := &ward{triage: triage{
		cluster: c, health: healthOf(c.Spec), clock: gateway.Clock{Now: long.Add(24 * time.Hour)},
		typ: models.ProfileType{Makes: true, Recoveries: []spec.Recovery{spec.Reboot, spec.Recreate}},
	}}
	for i := range size {
		n := node{Node: models.Node{Name: fmt.Sprint(i), Index: i, Online: true, Enrolled: true, BuiltAt: &long}, StatusAt: long}
		w.members, w.states = append(w.members, &member{Node: n}), append(w.states, driver.Healthy)
	}
	w.run(time.Minute)
	return w
}

func (w *ward) online(online bool, indexes ...int) {
	for _, i := range indexes {
		w.members[i].Node.Online, w.members[i].Node.PresenceAt = online, new(w.clock.Now)
	}
}

// run checks at each interval for a while. A recovery ends at once, and mends nothing.
func (w *ward) run(d time.Duration) string {
	for end := w.clock.Now.Add(d); w.clock.Now.Before(end); w.clock.Now = w.clock.Now.Add(time.Duration(w.health.Interval)) {
		for i, m := range w.members {
			if !m.exempt() {
				m.Record = w.note(m, answer{status: driver.Status{State: w.states[i]}, err: w.err})
			}
		}
		crowd := w.crowds(w.members)
		var start []treatment
		if start, w.held = w.decide(w.members, crowd); crowd.quiet {
			w.cluster.CrowdedAt = new(w.clock.Now)
		}
		for _, n := range start {
			w.started = append(w.started, fmt.Sprintf("%d:%s", n.Node.Index, n.how))
			n.Record, n.Node.StatusAt = record{Health: models.Unchecked, Recoveries: n.Record.Recoveries + 1}, w.clock.Now
		}
	}
	return strings.Join(w.started, " ")
}

func eager() *spec.Health {
	return &spec.Health{Silence: spec.Duration(time.Minute), Recover: []spec.Recovery{spec.Recreate}}
}

func TestNothingIsRecoveredWhenHalfOrMoreAreCutOffNorAsTheyReturn(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for size := 1; size <= 21; size++ {
		for cut := (size + 1) / 2; cut <= size; cut++ {
			hasty := eager()
			hasty.Silence, hasty.Interval, hasty.Failures = spec.Duration(time.Second), spec.Duration(5*time.Second), 1
			w := newWard(size, hasty)
			chosen := random.Perm(size)[:cut]
			for _, online := range []bool{false, true} {
				// Dead connections are noticed within a ping's interval, and agents return within their longest back-off.
				gap := map[bool]time.Duration{false: 15 * time.Second, true: 5 * time.Second}[online]
				w.online(online, chosen[:cut/2]...)
				w.run(gap)
				w.online(online, chosen[cut/2:max(cut-1, cut/2)]...)
				w.run(gap)
				w.online(online, chosen[cut-1])
				if got := w.run(10 * time.Minute); got != "" || online != (w.held == "") {
					t.Fatalf("%d of %d, online %v: started %q, and held for %q", cut, size, online, got, w.held)
				}
			}
		}
	}
}

func TestWhatIsDoneAboutAFailingMember(t *testing.T) {
	silent := func(w *ward) { w.online(false, 1) }
	gone := func(w *ward) { w.states[1] = driver.Gone; w.online(false, 1) }
	sick := func(w *ward) { w.states[1] = driver.Sick }
	for name, c := range map[string]struct {
		health     *spec.Health
		harm       func(*ward)
		want, held string
	}{
		"silent":                    {eager(), silent, "1:recreate 1:recreate 1:recreate", "has stopped"},
		"silence is not checked":    {&spec.Health{}, silent, "", ""},
		"sick, with no block":       {nil, sick, "", "allows no recovery"},
		"sick, with an empty block": {&spec.Health{Attempts: new(1)}, sick, "1:reboot", "has stopped"},
		"gone, with no block":       {nil, gone, "1:recreate 1:recreate 1:recreate", "has stopped"},
		"gone but online":           {eager(), func(w *ward) { w.states[1] = driver.Gone }, "", ""},
		"the driver is down":        {eager(), func(w *ward) { gone(w); w.err = errors.New("down") }, "", "the driver cannot tell"},
		"an operation reboots it":   {eager(), func(w *ward) { gone(w); w.members[1].Operated = true }, "", ""},
		"its model runs":            {eager(), func(w *ward) { gone(w); w.members[1].Modelling = true }, "", ""},
		"it is paused":              {eager(), func(w *ward) { sick(w); w.members[1].Node.Paused = true }, "", ""},
		"its configuration failed":  {eager(), func(w *ward) { sick(w); w.members[1].Doubted = true }, "", "is not wiped"},
		"another is recovering":     {eager(), func(w *ward) { sick(w); w.members[0].Busy = models.NodeRecover }, "", ""},
		"two of five are silent":    {eager(), func(w *ward) { w.online(false, 1, 2) }, "", "2 of 5 members do not answer"},
		"three of five are sick":    {eager(), func(w *ward) { copy(w.states, []driver.State{driver.Sick, driver.Sick, driver.Sick}) }, "", "3 of 5 members are down"},
	} {
		w := newWard(5, c.health)
		c.harm(w)
		if got := w.run(3 * time.Hour); got != c.want || !strings.Contains(w.held, c.held) || (c.held == "") != (w.held == "") {
			t.Errorf("%s: started %q and held for %q, want %q and %q", name, got, w.held, c.want, c.held)
		}
	}
}

func TestRecoveryBacksOffAndWaitsAfterTheServerWasDown(t *testing.T) {
	h := eager()
	h.Backoff, h.Interval = spec.Duration(10*time.Minute), spec.Duration(time.Second)
	w := newWard(5, h)
	w.online(false, 1)
	w.clock.Now = w.clock.Now.Add(time.Hour)
	w.clock.Started, w.states[1] = w.clock.Now, driver.Healthy
	for i, step := range []struct {
		after time.Duration
		want  int
	}{{gateway.ReconnectGrace, 0}, {5 * time.Second, 1}, {9 * time.Minute, 1}, {2 * time.Minute, 2}, {18 * time.Minute, 2}, {2 * time.Minute, 3}} {
		if w.run(step.after); len(w.started) != step.want {
			t.Fatalf("at step %d there were %d recoveries, want %d", i, len(w.started), step.want)
		}
	}
}

func TestResizeFollowsTheDesiredSizeAndItsLimits(t *testing.T) {
	percent := func(n float64) spec.Resize { return spec.Resize{AdjustmentType: spec.ChangeInPercentage, Number: &n} }
	for _, c := range []struct {
		size int
		in   spec.Resize
		want string
	}{
		{10, percent(25), "12"}, {10, percent(-5), "9"}, {10, percent(0), "10"}, {0, percent(10), "1"},
		{0, spec.Resize{AdjustmentType: spec.ChangeInPercentage, Number: new(10.0), MinStep: 3}, "3"},
		{10, spec.Resize{AdjustmentType: spec.ChangeInCapacity, Number: new(-3.0)}, "7"},
		{10, spec.Resize{AdjustmentType: spec.ChangeInCapacity, Number: new(-11.0), Strict: new(false)}, "0"},
		{10, spec.Resize{Number: new(30.0)}, "above the max_size of 20"},
		{10, spec.Resize{Number: new(30.0), Strict: new(false)}, "20"},
		{10, spec.Resize{Number: new(30.0), MaxSize: new(-1)}, "30"},
		{10, spec.Resize{MaxSize: new(0), Strict: new(false)}, "0"},
		{10, spec.Resize{MinSize: new(12)}, "below the min_size of 12"},
		{10, spec.Resize{MinSize: new(21)}, "21 is above the max_size of 20"},
		{10, spec.Resize{Number: new(2.5)}, "not a whole number"},
		{10, spec.Resize{}, "give a number"},
	} {
		after, err := resized(spec.Cluster{DesiredCapacity: &c.size, MaxSize: new(20)}, c.in)
		if err == nil && fmt.Sprint(after.Size()) != c.want || err != nil && (len(c.want) < 3 || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%d with %+v: got %d, %v; want %s", c.size, c.in, after.Size(), err, c.want)
		}
	}
}

func TestMemberNamesFollowTheirFormat(t *testing.T) {
	for format, want := range map[string]string{defaultNameFormat: `node-[A-Z2-7]{8}`, "db$3I-$4r": `db007-[a-z2-7]{4}`, "$I$": `7\$`} {
		if got := memberName(format, 7); !regexp.MustCompile("^" + want + "$").MatchString(got) {
			t.Errorf("%s gave %s", format, got)
		}
	}
}
