package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/services/database/dbtest"
)

// startProxy runs examples/haproxy.cfg before three servers, and returns it as a server that the helpers can call.
func startProxy(t *testing.T, servers []*server) *server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	socket, err := listener.(*net.TCPListener).File()
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	// On loopback the servers speak plain HTTP.
	edits := []string{"bind :8420", "bind fd@3", " check-ssl verify none", ""}
	for i, s := range servers {
		edits = append(edits, fmt.Sprintf("192.0.2.1%d:8420", i+1), strings.TrimPrefix(s.url, "http://"))
	}
	config := writeFile(t, filepath.Join(t.TempDir(), "haproxy.cfg"), strings.NewReplacer(edits...).Replace(readFile(t, "../examples/haproxy.cfg")))
	cmd := exec.Command("haproxy", "-db", "-n", "200", "-f", config)
	cmd.ExtraFiles = []*os.File{socket}
	return &server{process: launch(t, cmd), t: t, url: "http://" + listener.Addr().String(), token: servers[0].token, joinToken: servers[0].joinToken}
}

func (s *server) agentsConnected() (n int) {
	s.t.Helper()
	_, rest, _ := strings.Cut(s.request("", http.MethodGet, "/metrics", "").body, "\ndrover_agents_connected ")
	if _, err := fmt.Sscan(rest, &n); err != nil {
		s.t.Fatal(err)
	}
	return n
}

// counting has each node note, in a file of its own, every release that takes effect on it.
const counting = `
kind: StateTemplate
name: app
spec:
  Parameters: {release: {Type: Number}}
  States:
    - {ResourceType: File, Notify: note, Properties: {DestinationPath: "%[1]s/{{ node.name }}.conf", Contents: "{{ release }}\n"}}
    - {Name: note, ResourceType: Command, Properties: {OnlyWhenNotified: true, Run: 'cat "$1.conf" >> "$1.log"', Arguments: ["%[1]s/{{ node.name }}"]}}
---
kind: StateConfiguration
name: app
spec: {template: app, mode: ApplyAndAutoCorrect, targets: {all: true}, parameters: {release: %d}, rollout: %s}
`

func TestThreeServersBehindAProxyOutliveEachOther(t *testing.T) {
	t.Parallel()
	one := startServerIn(t, t.TempDir(), "--database-url", dbtest.EmptyURL(t))
	servers := []*server{one, startServerIn(t, one.data, one.flags...), startServerIn(t, one.data, one.flags...)}
	servers[1].stop()
	servers[2].stop()
	proxy, dir := startProxy(t, servers), t.TempDir()
	proxy.await(t, "drover/two is DOWN")
	proxy.await(t, "drover/three is DOWN")
	proxy.apply(fmt.Sprintf(counting, dir, 1, "none"))
	// The first server gets the sweeps, the browser and three agents, by being alone at first.
	b := proxy.browse(proxy.token)
	b.open("/configurations/app")
	spread := func() bool { return servers[1].agentsConnected() > 0 && servers[2].agentsConnected() > 0 }
	// Enrolments take their turns at the proxy too, so it may take some more agents until each server has one.
	agents := 0
	for ; agents < 9 || !spread(); agents++ {
		if agents == 3 {
			servers[1].restart()
			servers[2].restart()
			proxy.await(t, "drover/two is UP")
			proxy.await(t, "drover/three is UP")
		}
		name := fmt.Sprint("n", agents)
		launch(t, command(nil, "agent", "--server", proxy.url, "--join-token", proxy.joinToken, "--name", name, "--data", t.TempDir()))
		awaitFile(t, filepath.Join(dir, name+".log"), "1\n")
	}
	told := func(kind string) (messages []string) {
		for _, e := range items[models.Event](proxy, "/events?sort=time&kind="+kind) {
			messages = append(messages, e.Message)
		}
		return messages
	}

	b.withoutReload(func() {
		proxy.apply(fmt.Sprintf(counting, dir, 2, "{canary: 1, batch: 2, pause: 1s}"))
		eventually(t, "the second batch has begun", func() error { return holds(len(told("rollout.batch")) >= 2) })
		one.kill()
		if done := told("rollout.complete"); len(done) > 0 {
			t.Fatal("the roll-out was over before the server died")
		}
		eventually(t, "the roll-out is complete", func() error { return holds(len(told("rollout.complete")) == 1) })
		b.awaitLive()
		b.awaitText("main", fmt.Sprint(agents, " of ", agents))
	})
	for i := range agents {
		awaitFile(t, filepath.Join(dir, fmt.Sprint("n", i, ".log")), "1\n2\n")
	}
	batches := told("rollout.batch")
	for i, message := range batches {
		if !strings.Contains(message, fmt.Sprint("batch ", i+1)) {
			t.Errorf("the batches were %q", batches)
		}
	}
	members := items[models.RolloutNode](proxy, "/configurations/app/rollout/nodes")
	if len(members) != agents || slices.ContainsFunc(members, func(m models.RolloutNode) bool { return m.State != models.MemberSucceeded }) {
		t.Errorf("the members ended as %+v", members)
	}
	if reports := items[models.Report](proxy, "/reports?configuration=app"); len(reports) != 2*agents {
		t.Errorf("%d reports are stored, for two changes to %d nodes", len(reports), agents)
	}

	// One that is stopped hands its agents over.
	eventually(t, "all have moved", func() error { return holds(servers[1].agentsConnected()+servers[2].agentsConnected() == agents) })
	b.withoutReload(func() {
		if status := servers[1].stop(); status != 0 || !strings.Contains(servers[1].output(), "handing agents over") {
			t.Errorf("it stopped with %d", status)
		}
		eventually(t, "the last server has them all", func() error { return holds(servers[2].agentsConnected() == agents) })
		proxy.apply(fmt.Sprintf(counting, dir, 3, "none"))
		b.awaitLive()
		b.awaitText("main", "evision 3")
	})
	for i := range agents {
		awaitFile(t, filepath.Join(dir, fmt.Sprint("n", i, ".log")), "1\n2\n3\n")
	}
}

func TestAFullServerTurnsAgentsAwayAndServesPeople(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--max-agents", "1")
	first := s.startAgent("first")
	s.awaitOnline("first", true)
	s.startAgent("second").await(t, "this server is at its limit of 1 agent")
	s.await(t, "turning agents away")
	if metrics := s.request("", http.MethodGet, "/metrics", "").body; strings.Contains(metrics, `turned_away_total{reason="full"} 0`) || !strings.Contains(metrics, "\ndrover_agents_limit 1\n") {
		t.Errorf("the metrics are:\n%s", metrics)
	}
	first.stop()
	s.awaitOnline("second", true)
}

func TestProfilesAreServedOnLoopbackOnly(t *testing.T) {
	t.Parallel()
	got := finish(t, command(nil, "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--profile-listen", ":0"))
	if got.status != 1 || !strings.Contains(got.stderr, "only a loopback address") {
		t.Errorf("got %+v", got)
	}
}
