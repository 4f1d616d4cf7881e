package policies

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
	"drover/services/gateway"
	"drover/services/states"
)

// world is one node, its clock and the worker, without a database.
type world struct {
	random *rand.Rand
	m      moment
	run    *run
	// status is the node's standing with the configuration that the run awaits.
	status protocol.Status
}

func (w *world) bind() {
	steps := make([]models.Step, 1+w.random.IntN(4))
	for i := range steps {
		steps[i] = models.Step{Kind: models.StepApply, ConfigurationID: new(uuid.New()), Timeout: spec.Duration(time.Duration(1+w.random.IntN(60)) * time.Second)}
		if w.random.IntN(3) == 0 {
			steps[i] = models.Step{Kind: models.StepApprove, Timeout: spec.Duration(time.Duration(w.random.IntN(2)) * time.Minute)}
		}
		steps[i].Name, steps[i].Attempts = fmt.Sprint(steps[i].Kind, i), 1+w.random.IntN(3)
	}
	w.run = &run{Model: models.FrozenModel{Steps: steps}}
	w.run.bind(w.m, "it fits")
}

// due is runDue.
func (w *world) due() bool {
	r := w.run
	return r.DueAt != nil && (!r.DueAt.After(w.m.Now) || r.AwaitedID != nil && r.Awaited != w.status)
}

// work is a job, which may also run when nothing is due.
func (w *world) work() {
	for {
		f := finding{reason: "nobody has approved it"}
		if w.run.step().Kind == models.StepApply {
			f = findingOf(states.Outcome{Status: w.status, Message: "it broke", Online: true})
		}
		if !w.run.advance(w.m, f) {
			return
		}
		w.status = protocol.Unknown
	}
}

func (w *world) disturb(t *testing.T) {
	r := w.run
	before, lines := r.State, r.Lines
	byPerson := func(action models.ModelAction, allowed bool, err error) {
		if allowed = allowed && before.Allows(action); allowed != (err == nil) || allowed != (r.Lines == lines+1) {
			t.Fatalf("%s when %s gives %v and %d lines", action, before, err, r.Lines-lines)
		}
	}
	switch w.random.IntN(12) {
	case 0, 1, 2:
		w.work()
	case 3, 4:
		w.status = []protocol.Status{protocol.Compliant, protocol.NotCompliant, protocol.Failed, protocol.Unknown, ""}[w.random.IntN(5)]
	case 5, 6:
		// The clock may step back too.
		w.m.Now = w.m.Now.Add(time.Duration(w.random.IntN(70)-5) * time.Second)
	case 7, 8:
		action, step := []models.ModelAction{models.ActApprove, models.ActApprove, models.ActReject}[w.random.IntN(3)], w.random.IntN(3)
		byPerson(action, step == 0 || step == r.StepNumber, r.decide(w.m, action, step, ""))
	case 9:
		byPerson(models.ActRetry, true, r.retry(w.m))
	case 10:
		*[]*time.Time{&w.m.Started, &w.m.Resumed}[w.random.IntN(2)] = w.m.Now
	default:
		if w.random.IntN(5) == 0 { // removed, and bound again
			w.bind()
		}
	}
}

// check holds the run to its invariants, and replays its log.
func (w *world) check(t *testing.T) {
	r := w.run
	ended := r.State == models.ModelComplete || r.State == models.ModelFailed
	switch {
	case r.StepNumber < 1 || r.StepNumber > len(r.Model.Steps) || r.Attempt > r.step().Attempts:
		t.Fatalf("step %d, attempt %d", r.StepNumber, r.Attempt)
	case r.State == models.ModelRunning && r.DueAt == nil:
		t.Fatal("it runs, and will never be looked at again")
	case r.State == models.ModelWaiting && (r.step().Kind != models.StepApprove || r.step().Timeout > 0 && r.DueAt == nil):
		t.Fatalf("it waits at %+v", r.step())
	case ended && (r.DueAt != nil || r.BeganAt != nil):
		t.Fatal("it has ended, and is still due")
	case (r.State == models.ModelComplete) != (r.Reason == ""):
		t.Fatalf("it is %s with the reason %q", r.State, r.Reason)
	}
	state, step, starts, total := models.ModelUnbound, 1, 0, int64(0)
	for i, line := range r.unsaved {
		total += line.SinceLastMS
		if line.Seq != i+1 || line.OldState != state || !state.Leads(line.Action, line.State) || line.StepNumber != step || line.SinceLastMS < 0 || line.SinceFirstMS != total {
			t.Fatalf("line %d of %+v does not follow", i+1, r.unsaved)
		}
		frozen := r.Model.Steps[step-1]
		switch state = line.State; line.Action {
		case models.ActStart:
			starts++
		case models.ActRetry:
			starts = 0
		case models.ActTimeout:
			if (state == models.ModelFailed) != (starts == frozen.Attempts) {
				t.Fatalf("it is %s after %d of %d attempts", state, starts, frozen.Attempts)
			}
		case models.ActSucceed, models.ActApprove:
			if starts == 0 || (line.Action == models.ActApprove) != (frozen.Kind == models.StepApprove) || (state == models.ModelComplete) != (step == len(r.Model.Steps)) {
				t.Fatalf("%s passes step %d of %+v", line.Action, step, r.Model.Steps)
			}
			step, starts = step+1, 0
		}
	}
	if state != r.State || r.Lines != len(r.unsaved) {
		t.Fatalf("the log ends %s, and the run is %s", state, r.State)
	}
}

func TestNoOrderOfEventsIsIllegalOrStuck(t *testing.T) {
	seen := map[models.ModelAction]bool{}
	for seed := range uint64(3000) {
		w := &world{random: rand.New(rand.NewPCG(seed, 3)), m: moment{gateway.Clock{Now: time.Unix(1e9, 0)}, "test"}, status: protocol.Unknown}
		w.bind()
		for range w.random.IntN(80) {
			w.disturb(t)
			w.check(t)
		}
		// Left alone, with only due work done, it ends or waits for a person.
		for range 100 {
			if w.m.Now = w.m.Now.Add(time.Minute); w.due() {
				w.work()
			}
		}
		if w.check(t); w.run.State == models.ModelRunning || w.due() {
			t.Fatalf("seed %d: it never comes to rest: %+v", seed, w.run)
		}
		// With a willing person and a healthy node, it completes.
		for range 20 {
			_, _ = w.run.retry(w.m), w.run.decide(w.m, models.ActApprove, 0, "")
			if w.status = protocol.Compliant; w.due() {
				w.work()
			}
		}
		if w.check(t); w.run.State != models.ModelComplete {
			t.Fatalf("seed %d: it cannot be completed: %+v", seed, w.run)
		}
		for _, line := range w.run.unsaved {
			seen[line.Action] = true
		}
	}
	if len(seen) != 8 {
		t.Errorf("the walks reached only %v", seen)
	}
}

func TestAnOutageOrAFreezeUsesNoAttempt(t *testing.T) {
	start := time.Unix(1e9, 0)
	back := start.Add(time.Hour)
	for name, c := range map[string]struct {
		m    moment
		want time.Time
	}{
		"outage": {moment{Clock: gateway.Clock{Now: back, Started: back}}, back.Add(gateway.ReconnectGrace)},
		"freeze": {moment{Clock: gateway.Clock{Now: back, Resumed: back}}, back.Add(time.Minute)},
	} {
		r := &run{Model: models.FrozenModel{Steps: []models.Step{{Kind: models.StepApply, Timeout: spec.Duration(time.Minute), Attempts: 1}}}}
		r.bind(moment{Clock: gateway.Clock{Now: start}}, "")
		r.advance(moment{Clock: gateway.Clock{Now: start}}, finding{})
		if r.advance(c.m, finding{}); r.State != models.ModelRunning || !r.Deadline.Equal(c.want) {
			t.Errorf("%s: it is %s until %v, want running until %v", name, r.State, r.Deadline, c.want)
		}
		c.m.Now = c.want
		if r.advance(c.m, finding{}); r.State != models.ModelFailed {
			t.Errorf("%s: it is %s at its new deadline", name, r.State)
		}
	}
}

func TestAMovedPolicyLandsWhereItWasPut(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	byOrder := func(a, b *entry) int { return *a.Spec.Order*100 + int(a.Name[0]) - *b.Spec.Order*100 - int(b.Name[0]) }
	for range 2000 {
		var all table
		for i := range 1 + random.IntN(6) {
			all = append(all, &entry{Policy: models.Policy{Name: string(rune('a' + i)), Spec: spec.Policy{Order: new(random.IntN(30) - 5)}}})
		}
		slices.SortFunc(all, byOrder)
		from, to := random.IntN(len(all)), random.IntN(len(all))
		want := slices.Insert(slices.Delete(slices.Clone(all), from, from+1), to, all[from])
		all.reorder(from, to)
		if slices.SortFunc(all, byOrder); !slices.Equal(all, want) {
			t.Fatalf("moving %d to %d of %d gives another order", from, to, len(all))
		}
	}
}
