package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"drover/models"
	"drover/models/protocol"
)

const siteTemplate = `
Parameters:
  port: {Type: Number, Default: 80}
  path: {Type: String, Default: /etc/site.conf}
States:
  - {ResourceType: File, Properties: {DestinationPath: "{{ path }}", Contents: "port {{ port }}\n"}}
`

// startWebFleet starts a server with the template site, and agents web-1 and so on.
func startWebFleet(t *testing.T, agents int) (s *server, all []*agent) {
	s = startServer(t)
	s.cli("template", "save", "site", "-f", writeFile(t, filepath.Join(t.TempDir(), "site.yaml"), siteTemplate))
	for i := range agents {
		all = append(all, s.startAgent(fmt.Sprint("web-", i+1)))
	}
	for _, a := range all {
		s.awaitOnline(a.name, true)
	}
	return s, all
}

// siteSpec writes a spec of the configuration site, and returns its path.
func (s *server) siteSpec(format string, args ...any) string {
	return writeFile(s.t, filepath.Join(s.t.TempDir(), "spec.yaml"), "{template: site, targets: {all: true}, "+fmt.Sprintf(format, args...)+"}")
}

func (s *server) saveSite(format string, args ...any) {
	s.t.Helper()
	s.cli("configuration", "save", "site", "-f", s.siteSpec(format, args...))
}

func TestPreviewRunAndResolve(t *testing.T) {
	t.Parallel()
	s, web := startWebFleet(t, 4)
	s.cli("node", "tag", "web-3", "eu")
	const overrides = "rollout: none, overrides: [{tags: [eu], parameters: {port: 8080}}]"
	s.saveSite(overrides)
	s.prints("configuration rollout site --watch", "revision 1 is complete", "4 compliant")
	s.prints("configuration show site", "Overrides: 1;")
	s.prints("configuration resolve site web-3", "port 8080 overrides[0], for nodes tagged eu in place of 80 the template's default", "Contents: | port 8080")
	web[3].stop()
	s.awaitOnline("web-4", false)

	s.prints("configuration save site --preview -f "+s.siteSpec("parameters: {port: 81}, "+overrides),
		"site on 2 nodes (web-1, web-2): drift in /etc/site.conf", "-port 80 +port 81", "site on 1 node (web-3): nothing to change", "3 of 4 targets answered")
	listening := writeFile(t, filepath.Join(t.TempDir(), "site.yaml"), strings.Replace(siteTemplate, `"port {{`, `"listen {{`, 1))
	s.prints("template save site --preview -f "+listening, "-port 80 +listen 80", "-port 8080 +listen 8080", "nothing was changed")
	s.prints("configuration save site --preview -f "+s.siteSpec(overrides), "No configuration would change")
	const rival = "{kind: StateConfiguration, name: rival, spec: {template: site, targets: {all: true}}}"
	if got := s.piping(rival, "apply", "-f", "-", "--preview"); got.status != 1 || !strings.Contains(got.stdout, "already managed on this node by the configuration site") {
		t.Errorf("a preview that fails: %+v", got)
	}
	s.try("configuration", "show", "rival").failsWith(t, "there is no configuration")
	if c := s.configuration("site"); c.Revision != 1 || c.TemplateVersion != 1 || len(items[models.Report](s, "/reports")) != 4 {
		t.Errorf("the previews left a trace: %+v", c)
	}
	web[0].wantFile("/etc/site.conf", "port 80\n")

	for _, a := range web[:2] {
		writeFile(t, a.path("/etc/site.conf"), "mine\n")
	}
	s.prints("configuration run site", "site on 2 nodes (web-1, web-2): drift in", "-mine +port 80", "Not asked: 1")
	s.prints("configuration run site --repair --node web-2", "site on 1 node (web-2): changed /etc/site.conf", "1 of 1 target answered")
	web[0].wantFile("/etc/site.conf", "mine\n")
	web[1].wantFile("/etc/site.conf", "port 80\n")
	s.awaitCompliance("web-2", protocol.Compliant)
	s.try("configuration", "run", "site", "--node", "web-4").failsWith(t, "is online")
	s.try("configuration", "run", "site", "--node", "").failsWith(t, "give it a value")
}

func TestHaltResumeAndRollBack(t *testing.T) {
	t.Parallel()
	s, web := startWebFleet(t, 2)
	writeFile(t, web[0].path("/blocked"), "")
	s.saveSite("rollout: none")
	s.prints("configuration rollout site --watch", "2 compliant")

	const halting = "{kind: StateConfiguration, name: site, spec: {template: site, targets: {all: true}, rollout: {pause: 0}, parameters: {path: /blocked/site.conf}}}"
	for _, action := range []string{"updated", "unchanged"} {
		if got := s.piping(halting, "apply", "-f", "-", "--wait"); got.status != 1 || !strings.HasPrefix(got.stdout, action) || !strings.Contains(got.stderr, "halted: web-1 failed") {
			t.Errorf("applying a change that halts: %+v", got)
		}
	}
	if got := s.try("configuration", "rollout", "site", "--watch"); got.status != 1 {
		t.Errorf("watching a halted roll-out: %+v", got)
	}
	s.prints("configuration rollout site", "0 succeeded, 0 working, 1 failed, 0 skipped, 1 waiting", "web-1 failed 1 2 yes /blocked/site.conf", "web-2 pending - 1")
	s.prints("configuration resume site", "revision 2 is running")
	s.prints("configuration rollout site --watch", "revision 2 is complete", "web-1 excused", "web-2 succeeded")

	s.prints("configuration rollback site --dry-run", "Revision 2 goes back to 1", "File /blocked/site.conf 2 nodes (web-1, web-2) the earlier revision does not manage it")
	s.try("configuration", "rollback", "site").failsWith(t, "add --yes")
	stale := s.answering(func() { s.saveSite("parameters: {port: 81}, rollout: {pause: 1h}") }, "configuration", "rollback", "site")
	if stale.awaitExit(t, 1); !strings.Contains(stale.output(), "someone else has saved") {
		t.Errorf("a rollback after another's save: %s", stale.output())
	}

	// A healthy node is the better canary.
	web[1].awaitFile("/etc/site.conf", "port 81\n")
	s.try("configuration", "resume", "site").failsWith(t, "is not halted")
	s.prints("configuration halt site", "revision 3 is halted: admin halted it", "Stable: revision 2")
	s.cli("configuration", "resume", "site")
	watcher := launch(t, command(s.adminEnv(), "configuration", "rollout", "site", "--watch"))
	watcher.await(t, "revision 3 is running")
	s.answering(func() {}, "configuration", "rollback", "site").awaitExit(t, 0)
	watcher.awaitExit(t, 1)
	if got := s.try("configuration", "rollout", "site", "--watch"); got.status != 1 || !strings.Contains(got.stderr, "site has failed on 1 node") {
		t.Errorf("watching a rollback to a revision that fails: %+v", got)
	}
}

func TestAChangeWaitsForItsStartAndItsWindow(t *testing.T) {
	t.Parallel()
	s, web := startWebFleet(t, 1)
	soon := func() time.Time { return time.Now().UTC().Add(4 * time.Second).Truncate(time.Second) }
	wantAppliedFrom := func(earliest time.Time, text string) {
		t.Helper()
		s.prints("configuration rollout site --watch", "is complete", "1 compliant")
		web[0].wantFile("/etc/site.conf", text)
		if report := items[models.Report](s, "/reports?mode=Apply")[0]; report.Time.Before(earliest) {
			t.Errorf("it applied at %s, before %s", report.Time, earliest)
		}
	}
	at := soon()
	s.saveSite("rollout: none, start_at: %q", at.Format(time.RFC3339))
	wantAppliedFrom(at, "port 80\n")
	at = soon()
	s.saveSite("rollout: {pause: 0}, parameters: {port: 81}, windows: [{cron: %q, duration: 1h}]", at.Format("5 4 15 2 1 ? 2006"))
	wantAppliedFrom(at, "port 81\n")
	s.prints("configuration show site", "Window: open")

	s.saveSite("parameters: {port: 82}, start_at: 2099-01-01 02:00 UTC")
	s.prints("status", "site 3 running 0 1 starts at 2099-01-01 02:00:00 UTC")
	const shut = `mode: ApplyAndAutoCorrect, parameters: {port: 83}, windows: [{cron: "0 0 2 1 1 ? 2099", duration: 1h}]`
	s.saveSite(shut)
	s.awaitRollout("site", "running: waits for its window")
	s.prints("configuration show site", "Window: closed until 2099-01-01")

	// Sent at once, it is the agent that holds it back.
	s.saveSite(shut + ", rollout: none")
	s.awaitCompliance("web-1", protocol.NotCompliant)
	if held := items[models.Assignment](s, "/assignments")[0].Held; held != protocol.HeldByWindow {
		t.Errorf("held is %q", held)
	}
	web[0].wantFile("/etc/site.conf", "port 81\n")
	s.prints("configuration run site", "-port 81 +port 83")
	web[0].wantFile("/etc/site.conf", "port 83\n")
}
