package supervisors

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
)

// world plays a plugin's supervisors, on which every version but bad turns healthy.
type world struct {
	plan
	t      *testing.T
	random *rand.Rand
	story  []string
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{t: t, random: rand.New(rand.NewPCG(seed, 2))}
	w.clock.Now, w.siteOf = time.Unix(1e9, 0), map[uuid.UUID]*site{}
	w.Spec.Versions = []spec.PluginVersion{{Version: "1", Image: "a"}, {Version: "2", Image: "b"}, {Version: "3", Image: "c"}, {Version: "bad", Image: "d"}}
	for i := range 1 + w.random.IntN(4) {
		s := &site{Online: true, Supervisor: supervisor{ID: uuid.New(), Name: fmt.Sprint("s", i), State: models.SupervisorEnabled, Approved: true}}
		if w.random.IntN(4) > 0 {
			s.Supervisor.Runtime = spec.RunDocker
		}
		w.sites, w.siteOf[s.Supervisor.ID] = append(w.sites, s), s
	}
	return w
}

func (w *world) fail(format string, args ...any) {
	w.t.Helper()
	w.t.Fatalf("%s\nafter %q\nwith %s", fmt.Sprintf(format, args...), w.story, w.describe(nil))
}

// describe lists the instances on the supervisors that fit, or on all.
func (w *world) describe(fits func(*instance) bool) (all []string) {
	for _, i := range w.instances {
		if fits == nil {
			all = append(all, fmt.Sprintf("[%s %s %s x%d %s]", w.site(i).Supervisor.Name, i.Run.Version, i.Role, i.Copies, i.State))
		} else if fits(i) {
			all = append(all, fmt.Sprint(i.ID, i.Hash, i.Copies))
		}
	}
	return all
}

func (w *world) serving() (n int) {
	for _, i := range w.instances {
		n += min(len(i.Endpoints), i.Copies)
	}
	return n
}

// step plans, and holds the plan to what must always be so.
func (w *world) step() {
	w.releases, w.want = releasesOf(w.Spec, nil)
	frozen, serving := w.describe(w.frozen), w.serving()
	w.decide()
	if !slices.Equal(frozen, w.describe(w.frozen)) {
		w.fail("a DISABLED supervisor's instances changed")
	}
	if len(w.demands) == 0 && w.serving() < min(serving, w.replicas, 1) {
		w.fail("the last serving copy was removed")
	}
	seen := map[string]bool{}
	for _, i := range w.instances {
		key := fmt.Sprint(i.SupervisorID, i.Hash)
		if seen[key] || i.Copies < 1 {
			w.fail("an instance is doubled or empty")
		}
		seen[key] = true
	}
	w.clock.Now = w.clock.Now.Add(3 * time.Second)
}

func (w *world) report(s *site) {
	for _, i := range w.instances {
		status := protocol.InstanceStatus{State: spec.InstanceError}
		if i.Run.Version != "bad" && !s.Supervisor.Silent {
			status = protocol.InstanceStatus{State: spec.InstanceActive, Ready: i.Copies}
			for n := range i.Copies {
				status.Endpoints = append(status.Endpoints, fmt.Sprint("tcp://h:", n))
			}
		}
		if i.SupervisorID == s.Supervisor.ID {
			i.take(status, w.clock.Now)
		}
	}
}

func (w *world) set(s *site, state models.SupervisorState) {
	s.Supervisor.State, s.Supervisor.Silent, s.Online = state, state == models.SupervisorDisconnected, state != models.SupervisorDisconnected
	w.report(s)
}

func (w *world) stir() {
	s, version := w.sites[w.random.IntN(len(w.sites))], w.Spec.Versions[w.random.IntN(4)].Version
	switch w.random.IntN(12) {
	case 0:
		w.Spec.Version = version
		w.story = append(w.story, "version "+version)
	case 1:
		w.Spec.Replicas = new(w.random.IntN(6))
		w.story = append(w.story, fmt.Sprint("replicas ", *w.Spec.Replicas))
	case 2, 3:
		w.set(s, []models.SupervisorState{models.SupervisorEnabled, models.SupervisorEnabled, models.SupervisorDisabled, models.SupervisorDisconnected}[w.random.IntN(4)])
		w.story = append(w.story, s.Supervisor.Name+" "+string(s.Supervisor.State))
	case 4:
		w.Spec.Port++
		w.story = append(w.story, "settings")
	case 5:
		if w.demands = nil; w.random.IntN(2) == 0 {
			w.demands = []demand{{Version: version, AskedAt: w.clock.Now}}
		}
		w.story = append(w.story, fmt.Sprint("demands ", len(w.demands), version))
	default:
		w.report(s)
	}
}

func TestAnyHistoryKeepsWhatServesAndEndsWithTheWantedReplicas(t *testing.T) {
	for seed := range uint64(400) {
		w := newWorld(t, seed)
		for range 60 {
			w.stir()
			w.step()
		}
		w.demands, w.Spec.Version, w.Spec.Port = nil, "2", w.Spec.Port+1
		for range 40 {
			for _, s := range w.sites {
				w.set(s, models.SupervisorEnabled)
			}
			w.step()
		}
		if w.serving() != w.replicas || w.Upgrade != models.RolloutComplete || w.Unplaced != "" || w.DueAt != nil ||
			slices.ContainsFunc(w.instances, func(i *instance) bool { return i.Hash != w.want.Hash || i.Role != models.Standing }) {
			w.fail("seed %d: at rest %d of %d serve, and the upgrade is %s %q", seed, w.serving(), w.replicas, w.Upgrade, w.Halted)
		}
	}
}
