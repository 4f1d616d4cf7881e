package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"drover/models"
	"drover/models/protocol"
)

// managedFile is a template and a configuration that keep /NAME/file on every node.
func managedFile(name, mode, contents string) string {
	return fmt.Sprintf(`
kind: StateTemplate
name: %[1]s
spec: {States: [{ResourceType: File, Properties: {DestinationPath: /%[1]s/file, Contents: %[3]q}}]}
---
kind: StateConfiguration
name: %[1]s
spec: {template: %[1]s, mode: %[2]s, targets: {all: true}, rollout: none}
---
`, name, mode, contents)
}

// awaitStanding waits until one configuration on one node has a status.
func (s *server) awaitStanding(node, configuration string, want protocol.Status) {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("%s on %s is %s", configuration, node, want), func() error {
		if got := items[models.Assignment](s, "/assignments?node="+node+"&configuration="+configuration); len(got) != 1 || got[0].Status != want {
			return fmt.Errorf("the list has %+v", got)
		}
		return nil
	})
}

// reportsShowing counts the reports that pass a filter and have text in a diff.
func (s *server) reportsShowing(filter, text string) (n int) {
	s.t.Helper()
	for _, report := range items[models.Report](s, "/reports?"+filter) {
		if len(report.Resources) > 0 && strings.Contains(report.Resources[0].Diff, text) {
			n++
		}
	}
	return n
}

func (s *server) awaitReportShowing(filter, text string) {
	s.t.Helper()
	eventually(s.t, "a report shows "+text, func() error { return holds(s.reportsShowing(filter, text) > 0) })
}

// holds turns a condition into a check for eventually.
func holds(condition bool) error {
	if !condition {
		return errors.New("not yet")
	}
	return nil
}

// overwrite replaces a managed file in one step, so that the agent sees one change.
func (a *agent) overwrite(managed, text string) {
	a.t.Helper()
	if err := os.Rename(writeFile(a.t, filepath.Join(a.t.TempDir(), "edit"), text), a.path(managed)); err != nil {
		a.t.Fatal(err)
	}
}

func (a *agent) wantFile(managed, want string) {
	a.t.Helper()
	if got := readFile(a.t, a.path(managed)); got != want {
		a.t.Errorf("%s on %s holds %q, want %q", managed, a.name, got, want)
	}
}

func TestEachModeTreatsDriftItsOwnWay(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a, observer := s.startAgent("web"), s.startAgent("observer", "--observe")
	writers := []string{"once", "monitor", "repair"}
	define := func(text string) {
		s.apply(managedFile("once", "ApplyOnly", text) + managedFile("monitor", "ApplyAndMonitor", text) +
			managedFile("repair", "ApplyAndAutoCorrect", text) + managedFile("look", "MonitorOnly", text))
	}

	t.Log("a file stands where each folder should be, so the first applies fail")
	for _, name := range writers {
		writeFile(t, a.path(name), "in the way")
	}
	define("one\n")
	for _, name := range writers {
		s.awaitStanding("web", name, protocol.Failed)
		lastRun := func() time.Time {
			return *items[models.Assignment](s, "/assignments?node=web&configuration="+name)[0].CheckedAt
		}
		failed := lastRun()
		eventually(t, name+" is tried again by itself", func() error { return holds(lastRun().After(failed)) })
		if err := os.Remove(a.path(name)); err != nil {
			t.Fatal(err)
		}
		s.awaitStanding("web", name, protocol.Compliant)
		a.wantFile(name+"/file", "one\n")
	}
	s.awaitStanding("web", "look", protocol.NotCompliant)
	if _, err := os.Stat(a.path("look")); !os.IsNotExist(err) {
		t.Errorf("MonitorOnly made its folder: %v", err)
	}
	writeFile(t, a.path("look/file"), "one\n")
	s.awaitCompliance("web", protocol.Compliant)

	t.Log("every file drifts")
	for _, name := range append(writers, "look") {
		a.overwrite(name+"/file", "mine\n")
	}
	s.awaitStanding("web", "monitor", protocol.NotCompliant)
	s.awaitStanding("web", "look", protocol.NotCompliant)
	s.awaitReportShowing("node=web&configuration=repair&mode=Apply&status=Compliant", "-mine\n+one\n")
	s.awaitReportShowing("node=web&configuration=monitor&mode=Monitor", "-mine\n+one\n")

	t.Log("a restart runs everything that is still to run, and remembers what has been applied")
	a.stop()
	a.overwrite("repair/file", "while stopped\n")
	a.restart()
	s.awaitReportShowing("node=web&configuration=repair", "-while stopped\n")
	s.awaitStanding("web", "once", protocol.Compliant)
	for name, want := range map[string]string{"once": "mine\n", "monitor": "mine\n", "repair": "one\n", "look": "mine\n"} {
		a.wantFile(name+"/file", want)
	}

	t.Log("a new definition is applied again")
	define("two\n")
	for _, name := range writers {
		a.awaitFile(name+"/file", "two\n")
		s.awaitStanding("observer", name, protocol.NotCompliant)
	}
	s.awaitCompliance("web", protocol.NotCompliant)
	a.wantFile("look/file", "mine\n")
	if written, err := os.ReadDir(observer.root); err != nil || len(written) != 0 || !s.awaitOnline("observer", true).Observe {
		t.Errorf("the observer wrote %v, %v", written, err)
	}
}

func TestAFourMegabyteTemplateReachesAnAgent(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a := s.startAgent("web")
	const line = "<a> & <b> take more room in JSON than they do here, as does é.\n"
	contents := strings.Repeat(line, 4<<20/len(line))
	s.apply(managedFile("large", "ApplyAndAutoCorrect", contents))
	s.awaitCompliance("web", protocol.Compliant)
	if got := readFile(t, a.path("large/file")); got != contents {
		t.Errorf("the file has %d bytes, want %d", len(got), len(contents))
	}
}

func TestAFreezeHoldsChangesBackUntilResume(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	early := s.startAgent("early")
	s.apply(managedFile("base", "ApplyAndAutoCorrect", "before\n"))
	early.awaitFile("base/file", "before\n")
	s.cli("freeze", "--reason", "an audit")
	s.apply(managedFile("base", "ApplyAndAutoCorrect", "after\n"))
	s.stop()
	s.restart()

	late := s.startAgent("late")
	s.awaitOnline("late", true)
	s.awaitOnline("early", true)
	early.overwrite("base/file", "mine\n")
	s.awaitReportShowing("node=early", "-mine\n+before\n")
	early.wantFile("base/file", "before\n")
	if written, _ := os.ReadDir(late.root); len(written) != 0 || !strings.Contains(s.cli("status"), "an audit") {
		t.Errorf("the late node got %v, and the status is:\n%s", written, s.cli("status"))
	}

	s.cli("resume")
	early.awaitFile("base/file", "after\n")
	late.awaitFile("base/file", "after\n")
}

func TestADeletedNodesAgentLeavesTheMachineAlone(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	connected, away := s.startAgent("connected"), s.startAgent("away")
	s.apply(managedFile("base", "ApplyAndAutoCorrect", "managed\n"))
	for _, a := range []*agent{connected, away} {
		s.awaitCompliance(a.name, protocol.Compliant)
	}
	away.stop()
	call[struct{}](s, http.MethodDelete, "/nodes/connected", "")
	call[struct{}](s, http.MethodDelete, "/nodes/away", "")
	away.restart()
	for _, a := range []*agent{connected, away} {
		a.await(t, "this node was deleted from Drover")
		a.stop()
		a.wantFile("base/file", "managed\n")
		a.overwrite("base/file", "mine\n")
		// Its command line still has a join token that works.
		a.restart()
		a.await(t, "no node has this credential")
		a.stop()
		a.wantFile("base/file", "mine\n")
	}
	if left := items[models.Node](s, "/nodes"); len(left) != 0 || s.reportsShowing("node=away", "+managed") != 1 {
		t.Errorf("the nodes are %+v, or their history is gone", left)
	}
}
