package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"drover/models"
)

const (
	flockSize = 40
	// Every node has the file /blocked, so nothing can be put under it.
	unwritable = "/blocked/app.conf"

	flockFleet = `
kind: StateTemplate
name: app
spec:
  Parameters:
    release: {Type: Number}
    rule: {Type: String, Default: open}
    path: {Type: String, Default: /etc/app.conf}
  States:
    - {ResourceType: File, Properties: {DestinationPath: /etc/firewall, Contents: "{{ rule }} {{ release }}"}}
    - {ResourceType: File, Properties: {DestinationPath: "{{ path }}", Contents: "release {{ release }}"}}
---
kind: StateConfiguration
name: app
spec:
  template: app
  mode: ApplyAndAutoCorrect
  targets: {all: true}
  rollout: %s
  parameters: {release: %d, rule: %s, path: %s}
  overrides: [{nodes: [n01], parameters: {rule: %s}}]
`
	inBatches = "{canary: 2, batch: 10, pause: 1s}"
)

// flock is 40 real agents, each behind a firewall, that all have release 1 of the configuration app. The canaries are the first two.
type flock struct {
	*server
	agents    []*agent
	firewalls []*firewall
	// release is that of the latest change, and also its revision.
	release int
}

func startFlock(t *testing.T) *flock {
	f := &flock{server: startServer(t)}
	f.apply(f.next("none", "/etc/app.conf", "open", "open"))
	for i := range flockSize {
		a, wall := f.startAgentBehind(fmt.Sprintf("n%02d", i), "/etc/firewall")
		writeFile(t, a.path(filepath.Dir(unwritable)), "")
		f.agents, f.firewalls = append(f.agents, a), append(f.firewalls, wall)
	}
	f.awaitAll(1)
	return f
}

// next returns the fleet file of a new release. The second canary has a rule of its own.
func (f *flock) next(rollout, path, rule, secondRule string) string {
	f.release++
	return fmt.Sprintf(flockFleet, rollout, f.release, rule, path, secondRule)
}

// push applies a fleet file with --wait.
func (f *flock) push(fleet string) *process {
	p := launch(f.t, command(f.adminEnv(), "apply", "--wait", "-f", writeFile(f.t, filepath.Join(f.t.TempDir(), "fleet.yaml"), fleet)))
	p.await(f.t, fmt.Sprintf("app: revision %d is", f.release))
	return p
}

// awaitAll waits until every node is online and Compliant, with a release on its disk.
func (f *flock) awaitAll(release int) {
	f.t.Helper()
	for _, a := range f.agents {
		a.awaitFile("/etc/firewall", fmt.Sprint("open ", release))
		a.awaitFile("/etc/app.conf", fmt.Sprint("release ", release))
	}
	eventually(f.t, "all are online and Compliant", func() error {
		return holds(len(items[models.Node](f.server, "/nodes?online=true&compliance=Compliant")) == flockSize)
	})
}

// wantHalt insists that the latest release failed on both canaries, for a cause, and reached no other node.
func (f *flock) wantHalt(waiter *process, cause string) {
	f.t.Helper()
	waiter.awaitExit(f.t, 1)
	var r models.Rollout
	eventually(f.t, "both canaries are judged", func() error {
		r = f.configuration("app").Rollout
		return holds(r.Working == 0)
	})
	if r.State != models.RolloutHalted || r.Batch != 1 || r.Failed != 2 || r.Waiting != flockSize-2 {
		f.t.Fatalf("the roll-out is %+v", r)
	}
	for _, n := range items[models.RolloutNode](f.server, "/configurations/app/rollout/nodes?state=failed") {
		if !strings.Contains(n.Message, cause) {
			f.t.Errorf("%s failed because %q, want %q", n.NodeName, n.Message, cause)
		}
	}
	var reached []string
	for _, a := range f.agents {
		if text, _ := os.ReadFile(a.path("/etc/firewall")); string(text) != "open 1" || strings.Contains(a.output(), fmt.Sprintf(" revision=%d ", f.release)) {
			reached = append(reached, a.name)
		}
	}
	if !slices.Equal(reached, []string{"n00", "n01"}) {
		f.t.Fatalf("release %d reached %q", f.release, reached)
	}
}

func (f *flock) waiveCanaries() {
	f.firewalls[0].waive()
	f.firewalls[1].waive()
}

// crash kills the server once both canaries have the change and are cut off, and starts it again.
func (f *flock) crash() {
	f.firewalls[0].awaitCut(f.t)
	f.firewalls[1].awaitCut(f.t)
	f.kill()
	f.restart()
}

// cutOff rolls out a change that cuts each canary off in its own way, and rolls it back.
func (f *flock) cutOff(first, second string, crash bool) {
	f.t.Helper()
	waiter := f.push(f.next(inBatches, "/etc/app.conf", first, second))
	if crash {
		f.crash()
	}
	f.wantHalt(waiter, "went offline")
	f.prints("configuration rollback app --yes", "Offline, and rolled back only on their return: 2 nodes (n00, n01)")
	f.waiveCanaries()
	f.awaitAll(1)
}
