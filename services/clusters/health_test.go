package clusters_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"drover/models"
	"drover/services/clusters/driver"
	"drover/services/fleettest"
)

func (r *rig) held(words string) {
	r.T.Helper()
	fleettest.Eventually(r.T, "whether recovery holds back with "+words, true, func() bool { return strings.Contains(r.web().Held, words) })
}

func TestAMachineThatIsGoneIsMadeAgainButASickOneOnlyAsAllowed(t *testing.T) {
	r := newRig(t)
	c := r.cluster("desired_capacity: 5, health: {interval: 1s, failures: 1, max_recovering: 2}")
	r.yard.with(func() {
		delete(r.yard.machines, c.Nodes[1].PhysicalID)
		r.yard.machines[c.Nodes[3].PhysicalID].state = driver.Sick
	})
	fleettest.Eventually(t, "the recovered members", 2, func() (n int) {
		for _, m := range r.web().Nodes {
			if m.Recovery != "" && m.Health == models.Well {
				n++
			}
		}
		return n
	})
	if made, wiped, reboots := r.yard.counts(); made != 6 || wiped != 0 || reboots != 1 || r.hasMembers(roll(c)).Nodes[1].ID != c.Nodes[1].ID {
		t.Errorf("%d were made, %d destroyed and %d rebooted", made, wiped, reboots)
	}
	inOrder(t, r.timeline("web-2"), "Failing its health check: the machine is gone", "Recovery by recreate started", "Recovery by recreate succeeded", "Passes its health check again")
}

func TestNoAttemptsIsNotTakenForTheDefault(t *testing.T) {
	r := newRig(t)
	_, err := r.Apply("{kind: Cluster, name: web, spec: {profile: good, health: {recover: [recreate], attempts: 0}}}")
	inOrder(t, fmt.Sprint(err), "health.attempts", "to stop recovery, set paused")
}

func TestRecoveryEscalatesAndThenStops(t *testing.T) {
	r := newRig(t)
	var failing atomic.Bool
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.URL.Path != "/web-2" || !failing.Load() {
			_, _ = w.Write([]byte("all fine"))
		}
	}))
	defer site.Close()
	url := strings.Replace(site.URL, "127.0.0.1", "{address}", 1) + "/{name}"
	r.cluster(`desired_capacity: 3, health: {interval: 1s, failures: 1, grace: 1s, backoff: 1s, attempts: 2, recover: [reboot, recreate], http: {url: "` + url + `", expect: f.ne}}`)
	fleettest.Eventually(t, "the verdict", models.Well, func() models.Verdict { return r.web().Nodes[1].Health })
	failing.Store(true)
	r.held("Recovery has stopped, because web-2 is still failing after 2 attempts")
	if made, wiped, reboots := r.yard.counts(); made != 4 || wiped != 1 || reboots != 1 {
		t.Errorf("%d were made, %d destroyed and %d rebooted", made, wiped, reboots)
	}
	failing.Store(false)
	fleettest.Eventually(t, "the hold", "", func() string { return r.web().Held })
}

func TestNothingIsRecoveredOnADriversSilenceOrWhenMostAreGone(t *testing.T) {
	r := newRig(t)
	r.cluster("desired_capacity: 3, health: {interval: 1s, failures: 1, silence: 1s, grace: 1s, recover: [recreate]}")
	r.held("3 of 3 members do not answer")
	r.yard.with(func() { r.yard.down = true })
	fleettest.Eventually(t, "the verdict", models.Unknown, func() models.Verdict { return r.web().Nodes[0].Health })
	r.held("the driver cannot tell how 3 of 3 members are")
	if c := r.web(); c.Status != models.ClusterActive {
		t.Errorf("the cluster is %s", c.Status)
	}
	r.yard.with(func() { r.yard.down = false; clear(r.yard.machines) })
	r.held("3 of 3 members are down at once")
	if made, _, _ := r.yard.counts(); made != 3 {
		t.Errorf("%d machines were made", made)
	}
}
