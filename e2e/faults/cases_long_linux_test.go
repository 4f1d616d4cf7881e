//go:build long

package faults

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"drover/models"
)

// These cases are too narrow for a random schedule to be sure of meeting them.

func startFleet(t *testing.T) *user {
	t.Parallel()
	w := &workload{rig: startRig(t, binary)}
	w.furnish()
	return w.user("user", 2)
}

// awaitRow waits until a query has a row, and returns its text.
func (r *rig) awaitRow(query string, args ...any) (text string) {
	r.t.Helper()
	must(r.t, await(func() error { return r.db.QueryRow(r.t.Context(), query, args...).Scan(&text) }))
	return text
}

func awaitText(path, text string) error {
	return await(func() error {
		if all, err := os.ReadFile(path); err != nil || !strings.Contains(string(all), text) {
			return fmt.Errorf("%s does not have %q", path, text)
		}
		return nil
	})
}

func TestDriftThatIsFoundOnAFullDiskIsReportedOnceThereIsRoom(t *testing.T) {
	u := startFleet(t)
	a := u.fleet()[0]
	unwanted := u.managed(a.name, u.awaitRow("SELECT spec->'parameters'->>'release' FROM configurations WHERE name = 'monitor'"))
	must(t, a.disk.fill(func() {
		must(t, os.WriteFile(unwanted, nil, 0o600))
		must(t, awaitText(filepath.Join(u.logs, a.name+".log"), "cannot queue a report"))
	}))
	u.awaitRow("SELECT name FROM node_readings WHERE name = $1 AND compliance = 'NotCompliant'", a.name)
}

func TestTheResultOfACommandOutlastsAFullDisk(t *testing.T) {
	u := startFleet(t)
	a, gate := u.fleet()[0], filepath.Join(u.dir, "gate")
	script := fmt.Sprintf("echo began > '%[1]s'; until grep -q open '%[1]s'; do sleep 0.1; done; echo all is well; echo ended >> '%[1]s'", gate)
	send[models.FleetOperation](u, http.MethodPost, "/operations", fmt.Sprintf(`{"kind": "command", "command": %q, "targets": {"nodes": [%q]}}`, script, a.name))
	must(t, awaitText(gate, "began"))
	must(t, a.disk.fill(func() {
		must(t, os.WriteFile(gate, []byte("open\n"), 0o600))
		must(t, awaitText(gate, "ended"))
		// The disk stays full beyond the command's end. If that is too short for the keeper to notice, the test still passes.
		time.Sleep(3 * time.Second)
	}))
	if got := u.awaitRow("SELECT state || ': ' || message || output FROM operation_nodes WHERE ended_at IS NOT NULL"); got != "succeeded: all is well\n" {
		t.Errorf("the result is %q", got)
	}
}

func TestAServerWithoutSandboxesLeavesTheirActionsAlone(t *testing.T) {
	u := startFleet(t)
	for _, size := range []int{3, 1, 3, 1, 3} {
		u.act("/clusters/pool/resize", fmt.Sprintf(`{"number": %d}`, size))
		u.awaitRow("SELECT 'ended' WHERE NOT EXISTS (SELECT FROM actions WHERE ended_at IS NULL)")
	}
	ends, err := u.column("SELECT DISTINCT status FROM actions")
	if must(t, err); !slices.Equal(ends, []string{"SUCCEEDED"}) {
		t.Errorf("the actions ended as %v", ends)
	}
}
