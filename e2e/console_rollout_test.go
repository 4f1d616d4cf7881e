package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

// siteFleet takes the parameters, and the rest of the configuration.
const siteFleet = `
kind: StateTemplate
name: site
spec:
  Parameters:
    text: {Default: one}
    extra: {}
  States:
    - {ResourceType: File, Properties: {DestinationPath: /etc/site, Contents: "{{ text }}\n"}}
    - {ResourceType: File, Properties: {DestinationPath: "{{ extra }}", Contents: "extra\n"}}
---
kind: StateConfiguration
name: site
spec: {template: site, targets: {all: true}, parameters: {%s}, %s}
`

// startSite starts agents, and waits until they all have the first revision of siteFleet.
func (s *server) startSite(names ...string) (agents []*agent) {
	s.t.Helper()
	s.apply(fmt.Sprintf(siteFleet, "extra: /etc/extra", "rollout: none"))
	for _, name := range names {
		agents = append(agents, s.startAgent(name))
	}
	for _, name := range names {
		s.awaitCompliance(name, protocol.Compliant)
	}
	return agents
}

func TestAHaltedRolloutIsRolledBackInTheConsole(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	agents := s.startSite("a", "b", "c")
	b := s.browse(s.token)
	b.open("/configurations/site")
	// Nothing can be written below a file.
	broken := func(text string) {
		s.apply(fmt.Sprintf(siteFleet, "extra: /etc/extra/below, text: "+text, "rollout: {canary: 1, pause: 0}"))
	}
	b.withoutReload(func() {
		broken("two")
		b.awaitText("#rollout-state", "Halted")
	})
	b.awaitTexts("#rollout .stat strong", "3", "2", "0", "0", "1")
	b.awaitText("#rollout-failures", "/etc/extra/below")
	b.awaitTexts("#batch-1 .cell.bad", "a")
	b.awaitTexts("#batch-0 .cell", "b", "c")
	b.awaitText("#assignments [data-name=b]", "On revision 1 until its turn for 2")
	b.click("#rollout-failures .button")
	b.awaitText("#resources", "Failed")

	b.open("/configurations")
	b.awaitTexts("#configurations .rollout", "Halted")
	b.open("/")
	b.awaitText("#attention", "has halted the roll-out of revision 2")
	b.open("/configurations/site")
	b.click("#rollout-pending")
	b.awaitTexts("#members .name", "b", "c")

	b.open("/configurations/site")
	b.click("#roll-back")
	b.awaitText("#review-question", "Roll back revision 2?")
	broken("three")
	b.click("#review-yes")
	b.awaitText("#toasts", "revision 2 is no longer the latest")
	b.awaitText("#rollout-revisions", "Revision 3 is the candidate")
	b.awaitText("#rollout-state", "Halted")
	agents[0].awaitFile("/etc/site", "three\n")

	b.click("#roll-back")
	b.awaitText("#review-question", "Roll back revision 3?")
	b.awaitTexts("#going-back .badge", "a")
	b.awaitText("#not-undone", "/etc/extra/below")
	b.awaitText("#review del", "text: three")
	b.click("#review-yes")
	b.awaitText("#rollout-state", "Rolled back")
	for _, a := range agents {
		a.awaitFile("/etc/site", "one\n")
	}
	b.awaitCount("#assignments [data-compliance=Compliant]", 3)
	b.awaitCount("#roll-back", 0)

	b.open("/configurations/site/compare?from=1")
	b.awaitText("#results", "They say the same")
	b.choose("#filter-to", "3")
	b.awaitText("#results ins", "text: three")
}

func TestARolloutIsHaltedResumedAndStartedEarly(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a := s.startSite("a")[0]
	s.apply(fmt.Sprintf(siteFleet, "extra: /etc/extra, text: two", "rollout: {pause: 0}, start_at: 2999-01-01T00:00:00Z"))
	b := s.browse(s.token)
	b.open("/configurations/site")
	b.awaitText("#rollout-state", "Scheduled")
	b.click("#halt")
	b.awaitText("#rollout-reason", "admin halted it")
	b.click("#resume")
	b.click("#review-yes")
	b.awaitText("#rollout-state", "Scheduled")
	a.awaitFile("/etc/site", "one\n")

	b.click("#start-now")
	b.click("#review-yes")
	b.awaitText("#rollout-state", "Complete")
	a.awaitFile("/etc/site", "two\n")
}

func TestAnUnsavedEditIsCheckedOnLiveNodes(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	agents := s.startSite("a", "b", "c")
	s.enrolOnly("offline", nil)
	writeFile(t, agents[2].path("/etc/site"), "by hand\n")
	b := s.browse(s.token)

	b.open("/configurations/site/edit")
	b.fill("#edit-parameters-text", "two")
	b.fill("#edit-schedule-rate", "often")
	b.submitRefused("#check")
	b.awaitCount("#edit-schedule-rate-notes .fault", 1)
	b.fill("#edit-schedule-rate", "1h")
	b.withoutReload(func() {
		_ = agents[2].cmd.Process.Signal(syscall.SIGSTOP)
		b.click("#check")
		b.awaitTexts("#silent .badge", "c")
		_ = agents[2].cmd.Process.Signal(syscall.SIGCONT)
		b.awaitText("#answered", "3 of 3 answered")
	})
	b.awaitTexts("#review .answer .reach", "a\nb", "c")
	b.awaitTexts("#review .answer :is(del, ins)", "-one", "+two", "-by hand", "+two")
	b.awaitText("#not-asked", "1 node")
	b.click("#review-no")
	b.awaitTexts("#edit-parameters-text", "two")

	for path, edit := range map[string]func() string{
		"/templates/site/edit": func() string { return strings.Replace(b.texts("#edit-source")[0], "Default: one", "Default: other", 1) },
		"/settings/fleet-file": func() string { return fmt.Sprintf(siteFleet, "extra: /etc/extra, text: other", "") },
	} {
		b.open(path)
		source := edit()
		b.fill("#edit-source", source)
		b.click("#check")
		b.awaitTexts("#review .answer ins", "+other", "+other")
		b.click("#review-no")
		b.awaitTexts("#edit-source", source)
	}
	agents[0].awaitFile("/etc/site", "one\n")
	if c := call[models.Configuration](s, http.MethodGet, "/configurations/site", ""); c.Revision != 1 {
		t.Errorf("checking saved revision %d", c.Revision)
	}
}

func TestRunNowReportsDriftAndRepairNowMendsIt(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	agents := s.startSite("a", "b")
	for _, a := range agents {
		if err := os.Remove(a.path("/etc/site")); err != nil {
			t.Fatal(err)
		}
	}
	b := s.browse(s.token)
	b.open("/configurations/site")
	b.click("#run-now")
	b.awaitTexts("#review .badge", "a", "b")
	b.click("#review-yes")
	b.awaitText("#answered", "2 of 2 answered")
	b.awaitTexts("#review .answer h3", "Not compliant")

	b.open("/nodes/a")
	b.click(`#assignments [aria-label="Repair now"]`)
	b.awaitTexts("#review .badge", "a")
	b.click("#review-yes")
	b.awaitTexts("#review .answer h3", "Compliant")
	agents[0].awaitFile("/etc/site", "one\n")
	s.awaitCompliance("b", protocol.NotCompliant)
	b.click("#review-no")
	b.awaitText(`#log [data-kind="report.repaired"]`, "repaired drift in /etc/site")
	b.awaitText(`#log [data-kind="report.applied"]`, "changed /etc/site")
}
