package policies_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/fleettest"
	"drover/services/query"
)

// report has a node report on each configuration that it holds.
func report(link *fleettest.Link, results ...protocol.ResourceResult) error {
	for _, name := range []string{"site", "extra"} {
		if r, held := link.RunIfHeld(name, results...); held {
			if _, err := link.Send(r); err != nil {
				return err
			}
		}
	}
	return nil
}

// The state machine's own test has no database. In this one, people and nodes race the workers of two servers.
func TestPeopleAndNodesRaceTheWorkers(t *testing.T) {
	const size, places = 6, 4
	f := newFleet(t, "[{apply: site, timeout: 1s, attempts: 2}, {approve: , timeout: 2s}, apply: extra]")
	servers := []*fleettest.Fleet{f, fleettest.On(t, f.URL)}
	apply(f, policy("web", fmt.Sprintf("{tags: [web], maximum: %d, model: m}", places)))
	links := make([]*fleettest.Link, size)
	var racers sync.WaitGroup
	for i := range links {
		name, server := fmt.Sprint("n", i), servers[i%2]
		links[i] = server.Connect(server.Join(name, "web"), nil)
		racers.Go(func() {
			random, ctx := rand.New(rand.NewPCG(uint64(i), 6)), t.Context()
			for range 60 {
				var err error
				other := fmt.Sprint("n", random.IntN(size))
				switch random.IntN(9) {
				case 0, 1:
					err = report(links[i])
				case 2:
					err = report(links[i], broken)
				case 3:
					_, err = server.Policies.Approve(ctx, f.Admin, other, spec.Decision{})
				case 4:
					_, err = server.Policies.Reject(ctx, f.Admin, other, spec.Decision{})
				case 5:
					_, err = server.Policies.Retry(ctx, f.Admin, other)
				case 6:
					_, err = server.Policies.Remove(ctx, f.Admin, spec.Removal{ActiveModels: []string{other}}, false)
				case 7:
					edit := [][]string{{"web"}, nil}
					add := random.IntN(2)
					_, err = server.Nodes.Retag(ctx, f.Admin, []string{name}, edit[add], edit[1-add])
				default:
					time.Sleep(time.Duration(random.IntN(600)) * time.Millisecond)
				}
				if err != nil && !models.Refused(err, models.NotFound) && !models.Refused(err, models.Conflict) {
					t.Error(err)
				}
				if tally, err := server.Policies.Tally(ctx, f.Admin); err != nil || tally.Running+tally.Waiting+tally.Complete+tally.Failed > places {
					t.Errorf("%+v, %v", tally, err)
				}
			}
			if _, err := server.Nodes.Retag(ctx, f.Admin, []string{name}, []string{"web"}, nil); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()

	// With willing people and healthy nodes, every place is taken and every model completes.
	fleettest.Eventually(t, "the tally", models.ModelTally{Complete: places, Unbound: size - places}, func() models.ModelTally {
		for _, link := range links {
			name := link.Session.Actor.Name
			_, _ = f.Policies.Retry(t.Context(), f.Admin, name)
			_, _ = f.Policies.Approve(t.Context(), f.Admin, name, spec.Decision{})
			must(0, report(link))(t)
		}
		return must(f.Policies.Tally(t.Context(), f.Admin))(t)
	})
	for _, a := range active(f) {
		state := models.ModelUnbound
		for i, line := range must(f.Policies.ActiveModel(t.Context(), f.Admin, a.ID.String()))(t).Log {
			if line.Seq != i+1 || line.OldState != state || !state.Leads(line.Action, line.State) {
				t.Fatalf("%s: %+v does not follow %s", a.Title(), line, state)
			}
			state = line.State
		}
		same(t, "the end of the log", state, models.ModelComplete)
	}
	same(t, "assignments, which only bound nodes have", must(f.States.Assignments(t.Context(), f.Admin, query.List{}))(t).Total, 2*places)
}
