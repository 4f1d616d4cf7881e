package bench

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

const fleetFile = "testdata/fleet.yaml"

// join starts agents, and waits until all are Compliant and their models complete.
func (b *browser) join(agents int) (simulator, Status) {
	b.tb.Helper()
	sim := b.simulate(agents)
	// Asking the server only at the end keeps the asking out of the measurement.
	status := sim.awaitStatus("all have reported", func(s Status) bool { return s.Acked >= agents })
	sim.await(b.tb, "all are set up", func() error {
		return errors.Join(b.counts("active-models?state=complete", agents), b.counts("nodes?compliance=Compliant", agents))
	})
	return sim, status
}

// save changes the configuration that every node has.
func (b *browser) save() {
	b.tb.Helper()
	b.changes++
	_, err := b.request(http.MethodPut, "/api/v1/configurations/web",
		fmt.Sprintf(`{"template": "web", "mode": "ApplyAndAutoCorrect", "rollout": "none", "parameters": {"Release": "r%d"}}`, b.changes))
	check(b.tb, err)
}

// change returns how long a change takes to save, and until all its reports are stored.
func (b *browser) change(sim simulator, agents int) (saved, stored time.Duration) {
	b.tb.Helper()
	acked, began := sim.status().Acked, time.Now()
	b.save()
	saved = time.Since(began)
	sim.awaitStatus("all have reported", func(s Status) bool { return s.Acked >= acked+agents })
	return saved, time.Since(began)
}

func TestAFleetSetsItselfUpAndOutlivesARestart(t *testing.T) {
	const agents = 48
	s := startServer(t, fleetFile)
	b := s.signIn()
	leave := b.browse()
	sim, _ := b.join(agents)
	if v := leave(); v.updates == 0 {
		t.Error("the live socket brought nothing")
	}
	check(t, b.counts("nodes?tag=site:ams", agents/len(sites)))

	check(t, s.cmd.Process.Kill())
	sim.awaitStatus("all have lost the server", func(s Status) bool { return s.Connected == 0 })
	<-s.done
	s.start(strings.TrimPrefix(s.url, "https://"))
	status := sim.awaitStatus("all are back", func(s Status) bool { return s.Connected == agents && s.Acked == s.Reports })
	if status.Enrolled != agents || status.Sessions != 2*agents || status.Reports != agents {
		t.Errorf("the agents stand at %+v", status)
	}
	check(t, b.counts("nodes?online=true", agents))
	check(t, b.counts("reports?configuration=web", agents))

	fleet, err := New(Config{Server: s.url, JoinToken: "wrong." + s.fingerprint, Agents: 3})
	check(t, err)
	if err := fleet.Run(t.Context()); !errors.Is(err, errFatal) || !strings.Contains(err.Error(), "the join token is wrong") {
		t.Errorf("a wrong token ended the simulation with %v", err)
	}
}
