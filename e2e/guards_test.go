package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"drover/models"
	"drover/models/protocol"
)

const twoFiles = `
kind: StateTemplate
name: site
spec:
  States:
    - {ResourceType: File, Properties: {DestinationPath: /etc/site/site.conf, Contents: "managed\n"}}
    - {ResourceType: File, Properties: {DestinationPath: /etc/motd, Contents: "managed\n"}}
---
kind: StateConfiguration
name: site
spec: {template: site, mode: ApplyAndAutoCorrect, targets: {all: true}, rollout: none}
`

const siteConf = "/etc/site/site.conf"

func startSite(t *testing.T) (*server, *agent) {
	s := startServer(t)
	s.apply(twoFiles)
	a := s.startAgent("web-1")
	s.awaitCompliance("web-1", protocol.Compliant)
	return s, a
}

// local runs a verb of `drover agent` on the node, and returns what it printed.
func (a *agent) local(status int, args ...string) string {
	a.t.Helper()
	got := finish(a.t, command([]string{"DROVER_DATA=" + a.data, "SUDO_USER=night-shift"}, append([]string{"agent"}, args...)...))
	if got.status != status {
		a.t.Fatalf("drover agent %s: %+v", strings.Join(args, " "), got)
	}
	return got.stdout + got.stderr
}

// leavesAlone edits both files, and once the one is repaired wants the paused one as it was edited.
func (a *agent) leavesAlone(text string) {
	a.t.Helper()
	a.overwrite(siteConf, text)
	for range 2 {
		a.overwrite("/etc/motd", text)
		a.awaitFile("/etc/motd", "managed\n")
	}
	if got := readFile(a.t, a.path(siteConf)); got != text {
		a.t.Fatalf("the paused file holds %q", got)
	}
}

func (s *server) awaitSite(what string, wanted func(models.Assignment) bool) {
	s.t.Helper()
	eventually(s.t, "site is "+what, func() error {
		if got := items[models.Assignment](s, "/assignments?configuration=site"); len(got) != 1 || !wanted(got[0]) {
			return fmt.Errorf("the list has %+v", got)
		}
		return nil
	})
}

func heldBack(a models.Assignment) bool {
	return a.Status == protocol.NotCompliant && a.Held == protocol.HeldByPause
}

func inOrder(a models.Assignment) bool { return a.Status == protocol.Compliant && a.Held == "" }

func shows(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func (c apiClient) walkPauses() {
	c.t.Helper()
	c.want(201, "POST /nodes/web-1/pauses", `{"path": "/srv/", "for": "2h", "reason": "audit"}`, `"path":"/srv"`, `"origin":"server"`)
	c.want(201, "POST /nodes/web-1/pauses", `{"path": "/srv"}`)
	c.want(200, "GET /pauses?node=web-1", "", `"total":1`, `"reason":""`)
	c.want(200, "GET /nodes/web-1", "", `"paused":true`, `"path":"/srv"`)
	c.fault("POST /nodes/web-1/pauses", `{"for": "8d"}`, "line 1: for: a pause lasts from 1 second to 7 days")
	c.fault("POST /nodes/web-1/pauses", `{"path": "srv"}`, `line 1: path: "srv" is not an absolute path`)
	c.fault("DELETE /nodes/web-1/pauses?path=/srv/x", "", "path: /srv/x has no pause of its own; what is paused is /srv")
	c.fault("DELETE /nodes/web-1/pauses?path=", "", "path: give it a value")
	c.want(200, "DELETE /nodes/web-1/pauses?path=/srv", "", `"path":"/srv"`)
	c.want(200, "DELETE /nodes/web-1/pauses", "", `{"ended":[]}`)
}

func TestAPauseOnTheNodeNeedsNeitherServerNorAgent(t *testing.T) {
	t.Parallel()
	s, a := startSite(t)
	s.kill()
	shows(t, a.local(0, "pause", "/etc/site/", "--for", "2h", "--reason", "chasing 502s"), "Paused /etc/site until")
	a.leavesAlone("one\n")
	a.kill()
	shows(t, a.local(0, "status"), "stopped", "/etc/site", "night-shift", "chasing 502s")
	shows(t, a.local(0, "pause", a.path("/etc/typo")), "Paused /etc/typo", "Check the spelling")
	shows(t, a.local(1, "resume", siteConf), "has no pause of its own; what is paused is /etc/site, /etc/typo")
	shows(t, a.local(1, "pause", "--for", "1000h"), "to 7 days")
	a.local(0, "resume", "/etc/typo")
	a.restart()
	a.leavesAlone("two\n")

	s.restart()
	s.awaitSite("held", heldBack)
	shows(t, s.cli("logs"), "Paused /etc/site for 2 hours, by night-shift on the node: chasing 502s", "Resumed /etc/typo, by night-shift on the node")
	shows(t, s.cli("node", "list", "--paused", "true"), "web-1", "paused")
	shows(t, s.cli("status"), "1 paused node")
	shows(t, s.cli("assignment", "list", "--paused", "true"), "[paused] drift in "+siteConf)

	run := call[models.Run](s, http.MethodPost, "/configurations/site/run", `{"repair": true}`)
	eventually(t, "the run is answered as held", func() error {
		return holds(strings.Contains(s.request(s.token, http.MethodGet, "/api/v1/runs/"+run.ID.String(), "").body, "drift in "+siteConf))
	})
	a.leavesAlone("three\n")

	shows(t, a.local(0, "resume"), "Resumed /etc/site.")
	a.awaitFile(siteConf, "managed\n")
	s.awaitSite("in order", inOrder)
	s.awaitNode("web-1", "not paused", func(n models.Node) bool { return !n.Paused })
}

func TestAPauseEndsByItself(t *testing.T) {
	t.Parallel()
	s, a := startSite(t)
	a.local(0, "pause")
	a.overwrite(siteConf, "mine\n")
	s.awaitSite("held", heldBack)
	a.local(0, "pause", "--for", "1s")
	a.awaitFile(siteConf, "managed\n")
	s.awaitSite("in order", inOrder)
	eventually(t, "the end is told", func() error { return holds(len(items[models.Event](s, "/events?kind=node.resumed")) > 0) })
	if ends := items[models.Event](s, "/events?kind=node.resumed"); ends[0].Message != "Resumed the whole node, as its pause ran out" {
		t.Errorf("the timeline has %+v", ends)
	}
}

func TestAPauseFromTheServerWaitsForTheNodeAndOutlastsTheServer(t *testing.T) {
	t.Parallel()
	s, a := startSite(t)
	a.stop()
	s.awaitOnline("web-1", false)
	shows(t, s.try("node", "pause", "web-1", "/etc/site", "--reason", "from afar").stderr, "web-1 is offline")
	s.cli("freeze")
	a.overwrite(siteConf, "mine\n")
	a.restart()
	s.awaitSite("held", heldBack)
	s.cli("resume")
	eventually(t, "it is delivered", func() error { return holds(items[models.Pause](s, "/pauses")[0].Delivered) })

	s.kill()
	a.kill()
	a.restart()
	a.leavesAlone("still mine\n")
	shows(t, a.local(0, "resume"), "Resumed /etc/site.")
	a.awaitFile(siteConf, "managed\n")
	s.restart()
	s.awaitNode("web-1", "not paused", func(n models.Node) bool { return !n.Paused })
	s.awaitSite("in order", inOrder)
}

func TestARolloutWaitsForAPausedNode(t *testing.T) {
	t.Parallel()
	s, a := startSite(t)
	a.local(0, "pause")
	s.awaitSite("held", func(a models.Assignment) bool { return a.Held == protocol.HeldByPause })
	s.apply(strings.NewReplacer(`"managed\n"`, `"new\n"`, "rollout: none", "rollout: {pause: 0s}", "ApplyAndAutoCorrect", "ApplyOnly").Replace(twoFiles))
	eventually(t, "the roll-out waits", func() error {
		return holds(strings.Contains(s.request(s.token, http.MethodGet, "/api/v1/configurations/site", "").body, "not paused"))
	})
	shows(t, s.cli("node", "resume", "web-1"), "Resumed the whole node.")
	a.awaitFile(siteConf, "new\n")
	s.awaitSite("in order", inOrder)

	// Given at once, a revision that is applied only once still waits for the end of the pause.
	a.local(0, "pause", siteConf)
	s.apply(strings.NewReplacer(`"managed\n"`, `"newer\n"`, "ApplyAndAutoCorrect", "ApplyOnly").Replace(twoFiles))
	s.awaitSite("held", heldBack)
	a.awaitFile("/etc/motd", "newer\n")
	a.local(0, "resume")
	a.awaitFile(siteConf, "newer\n")
	s.awaitSite("in order", inOrder)
}

func TestTheConsolePausesAndLiftsWhatTheNodePaused(t *testing.T) {
	t.Parallel()
	s, a := startSite(t)
	b := s.browse(s.token)
	a.local(0, "pause", "/etc/site", "--reason", "<b>3 a.m.</b>")
	a.overwrite(siteConf, "mine\n")
	b.awaitText("#attention", "has paused /etc/site")
	b.open("/nodes?paused=true")
	b.awaitText("#nodes .badge", "paused")
	b.open("/nodes/web-1")
	b.awaitText("[data-pause]", "<b>3 a.m.</b>")
	b.awaitText("[data-pause]", "By night-shift on the node")
	b.awaitCount("[data-flag=paused]", 1)
	b.click("[data-pause] button")
	a.awaitFile(siteConf, "managed\n")
	b.pointAway()
	b.awaitCount("[data-pause], [data-flag]", 0)

	b.click("#pause")
	b.fill("#pause-form-path", "/etc/site")
	b.fill("#pause-form-for", "2 months")
	b.click("#pause-save")
	b.awaitText("#pause-form-for-notes", "not a unit of time")
	b.fill("#pause-form-for", "90m")
	b.click("#pause-save")
	b.awaitText("[data-pause]", "/etc/site is paused until")
	eventually(t, "the node has it", func() error { return holds(strings.Contains(a.local(0, "status"), "/etc/site")) })
	a.leavesAlone("mine again\n")
}

func TestClashesRestlessFilesAndOverdueChecksAreFlagged(t *testing.T) {
	t.Parallel()
	s, a := startSite(t)
	b := s.browse(s.token)
	rival := "kind: StateConfiguration\nname: rival\nspec: {template: site, targets: {all: true}, rollout: none, schedule: {rate: 1s}}\n"
	saved := s.try("apply", "-f", writeFile(t, t.TempDir()+"/rival.yaml", rival))
	shows(t, saved.stdout+saved.stderr, "It clashes with the configuration site: both manage "+siteConf+" on web-1.")
	b.awaitText("#attention", "has a clash between site and rival")

	eventually(t, "the file is flagged", func() error {
		a.overwrite("/etc/motd", time.Now().String())
		a.awaitFile("/etc/motd", "managed\n")
		return holds(len(items[models.Assignment](s, "/assignments?restless=true")) == 1)
	})
	if latest := items[models.Report](s, "/reports?configuration=site")[0]; fmt.Sprint(latest.Restless) != "[/etc/motd]" {
		t.Errorf("the report is %+v", latest)
	}
	a.overwrite("/etc/motd", "once more")
	b.awaitText("#attention", "Something keeps rewriting /etc/motd")
	b.open("/nodes/web-1")
	b.awaitText("[data-flag=restless]", "/etc/motd")
	b.awaitText("[data-flag=clash]", "site had it first")
	b.awaitCount("[data-flag=restless]", 0)
	for _, kind := range []string{"configuration.restless", "configuration.calm"} {
		if told := items[models.Event](s, "/events?kind="+kind); len(told) != 1 || !strings.Contains(told[0].Message, "/etc/motd") {
			t.Errorf("%s is told as %+v", kind, told)
		}
	}

	a.kill()
	b.awaitCount("[data-flag=overdue]", 1)
	shows(t, s.cli("assignment", "list", "--overdue", "true"), "rival", "[overdue; clash with site]")
	b.open("/nodes?overdue=true")
	b.awaitText("#nodes .badge", "overdue")
	a.restart()
	s.awaitNode("web-1", "on time", func(n models.Node) bool { return !n.Overdue })
}

func TestPausingWaitsForTheStepUnderWayAndStopsTheRest(t *testing.T) {
	t.Parallel()
	asked, release := make(chan struct{}, 1), make(chan struct{})
	origin := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case asked <- struct{}{}:
		default:
		}
		select {
		case <-release:
			fmt.Fprint(w, "fetched")
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(origin.Close)
	s := startServer(t)
	s.apply(strings.Replace(twoFiles, `Contents: "managed\n"`, "SourcePath: "+origin.URL, 1))
	a := s.startAgent("web-1")
	eventually(t, "the source is asked for", func() error { return holds(len(asked) > 0) })

	pausing := launch(t, command(nil, "agent", "pause", "--data", a.data))
	pausing.await(t, "Waiting for the step")
	if pausing.exited() {
		t.Fatal("it returned while a change was under way")
	}
	close(release)
	pausing.await(t, "Paused the whole node")
	if got := readFile(t, a.path(siteConf)); got != "fetched" {
		t.Errorf("the step under way left %q", got)
	}
	s.awaitSite("held", heldBack)
	if _, err := os.Stat(a.path("/etc/motd")); err == nil {
		t.Error("the run went on to change more")
	}
}
