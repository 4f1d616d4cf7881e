package e2e

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"drover/models"
)

const intakeFleet = `
kind: Model
name: vetted
spec: {steps: [{approve: Check the label}, approve]}
---
kind: Policy
name: intake
spec: {tags: [new], model: vetted}
`

func TestAnAgentIsSeenToSetItselfUp(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(`
kind: StateTemplate
name: site
spec: {States: [{ResourceType: File, Properties: {DestinationPath: /etc/site/site.conf, Contents: "name={{ node.name }}"}}]}
---
kind: StateConfiguration
name: site
spec: {template: site, mode: ApplyAndAutoCorrect}
---
kind: Tag
name: capable
spec: {rule: facts.cpus >= 1}
---
kind: Model
name: web-server
spec: {steps: [{apply: site}]}
---
kind: Policy
name: web
spec: {tags: [web, capable], model: web-server}
`)
	b, logs := s.browse(s.token), s.browse(s.token)
	b.open("/active-models")
	logs.open("/active-models/logs")
	web, other := s.startAgent("web-1", "--tag", "web"), s.startAgent("other")
	b.withoutReload(func() {
		b.awaitTexts("#active-models tr[data-state=complete] a.name", "web-1")
		b.awaitTexts("#count-complete strong, #count-unbound strong", "1", "1")
	})
	logs.withoutReload(func() { logs.awaitTexts("#log .action", "bind", "start", "succeed") })
	web.awaitFile("/etc/site/site.conf", "name=web-1")

	b.click("#count-unbound")
	b.awaitTexts("#nodes a.name", "other")
	b.open("/nodes/other")
	b.awaitText("#unbound", "no enabled policy fits")
	b.awaitText(`#why [data-name="web"]`, "lacks web")
	if _, err := os.Stat(other.path("/etc/site")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the node without the tag was touched: %v", err)
	}

	b.open("/nodes/web-1")
	b.awaitText("#active-model", "Complete")
	b.awaitText(`#tags [data-tag="capable"]`, "From the rule capable")
	b.awaitCount(`#tags [data-tag="capable"] button`, 0)
	b.awaitCount(`#tags [data-tag="web"] button`, 1)
	b.click(`#log [data-kind="active_model.complete"] a`)
	b.awaitTexts("h1", "web #1 on web-1")
	b.awaitCount("#step-1-complete details:not([open])", 1)
	b.awaitText("#step-1-complete summary", "Passed in")
	b.awaitTexts("#log .action", "bind", "start", "succeed")
}

func TestTheCauseOfAFailureIsAtTheTop(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a := s.startAgent("n")
	s.awaitOnline("n", true)
	obstacle := writeFile(t, a.path("/etc/app"), "a file where a folder belongs")
	fleet := `
kind: StateTemplate
name: app
spec: {States: [{ResourceType: File, Properties: {DestinationPath: /etc/app/app.conf, Contents: x}}]}
---
kind: StateConfiguration
name: app
spec: {template: app, mode: ApplyAndMonitor}
---
kind: Model
name: app
spec: {steps: [approve, {apply: app, timeout: 3s, attempts: 2}]}
---
kind: Policy
name: all
spec: {default: true, model: app}
`
	s.apply(fleet)
	s.awaitModel("n", models.ModelWaiting)
	b := s.browse(s.token)
	b.open("/active-models/n")
	b.withoutReload(func() {
		b.click("#approve")
		b.awaitText(".page-head + #cause", "Failed at step 2, apply app. Attempt 2 of 2 timed out after 3 seconds")
		b.awaitText("#cause", "/etc/app")
		b.awaitCount("#steps details[open]", 1)
		b.awaitText("#step-2-failed details[open]", "2 of 2")
		b.awaitCount("#log [data-action=timeout]", 2)
	})

	b.open("/")
	b.awaitText("#attention", "failed at apply app")
	if err := os.Remove(obstacle); err != nil {
		t.Fatal(err)
	}
	b.click(`#attention a[href^="/active-models/"]`)
	b.click("#retry")
	b.awaitText("#state", "Complete")
	b.awaitCount("#cause", 0)
}

func TestApprovingAndRejecting(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(intakeFleet)
	s.enrolOnly("n", nil, "new")
	b := s.browse(s.token)
	b.awaitText("#attention", "waits for approval")
	b.click(`#attention a[href^="/active-models/"]`)
	b.awaitText("#awaited", "step 1 of 2. Check the label")
	b.withoutReload(func() {
		// What is typed outlasts a live update.
		b.fill("#decision-comment", "not ours")
		call[models.Change](s, http.MethodPut, "/policies/intake", `{"tags": ["other"], "model": "vetted"}`)
		b.awaitText("#marks", "no longer has the tags")
		b.click("#reject")
		b.awaitText("#cause", "Rejected by admin: not ours")
		b.click("#retry")
		b.awaitText("#awaited", "step 1 of 2")
		b.awaitTexts("#decision-comment", "")
		b.click("#approve")
		b.awaitText("#awaited", "step 2 of 2")
	})

	b.open("/active-models?state=waiting")
	b.awaitText("#active-models .marks", "no longer fits")
	b.click("#active-models button[id^=approve]")
	b.awaitTexts("#count-complete strong", "1")
	b.awaitText("#results", "No active models match")
}

func TestARemovedActiveModelsLinesLeadToItsHistory(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(intakeFleet)
	s.enrolOnly("n", nil, "new")
	s.awaitModel("n", models.ModelWaiting)
	call[models.Change](s, http.MethodPut, "/policies/intake", `{"tags": ["other"], "model": "vetted"}`)
	b := s.browse(s.token)
	b.open("/active-models/n")
	b.click("#remove")
	b.click("#review-yes")
	b.awaitText("#unbound", "no enabled policy fits")
	b.click(`#log [data-kind="active_model.bind"] a`)
	b.awaitTexts("#log .kind", "active_model.bind", "active_model.waiting", "active_model.removed")

	// A line with a diff is a button, so it holds no link.
	b.open("/logs?kind=policy")
	b.awaitCount("#log summary", 2)
	b.awaitCount("#log summary a", 0)
}

func TestRemovalFirstShowsWhatRunsAgain(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(intakeFleet)
	for _, name := range []string{"a", "b", "c"} {
		s.enrolOnly(name, nil, "new")
		s.awaitModel(name, models.ModelWaiting)
	}
	numbers := func(want ...int) {
		t.Helper()
		var got []int
		for _, a := range items[models.ActiveModel](s, "/active-models?sort=node") {
			got = append(got, a.Number)
		}
		if !slices.Equal(got, want) {
			t.Errorf("the active models have the numbers %v, want %v", got, want)
		}
	}
	b := s.browse(s.token)
	b.open("/active-models/c")
	b.click("#remove")
	b.awaitText("#review[open]", "Remove the active model of c?")
	b.awaitText("#review .binds", "Policy intake binds 1 node and runs vetted")
	b.click("#review-no")
	b.awaitCount("#review[open]", 0)
	numbers(1, 2, 3)
	b.click("#remove")
	b.click("#review-yes")
	b.awaitText("#active-model", "intake #4")

	b.open("/active-models")
	b.click(`tr[data-name="a"] [data-select]`)
	b.click(`tr[data-name="b"] [data-select]`)
	b.click("#bulk-remove")
	b.awaitTexts("#review .binds a", "a", "b")
	// What was shown is no longer what would happen.
	s.apply(strings.Replace(intakeFleet, "model: vetted", "model: vetted, enabled: false", 1))
	b.click("#review-yes")
	b.awaitText("#review", "Nothing was removed")
	b.awaitTexts("#review .unbound a", "a", "b")
	numbers(1, 2, 4)
	b.click("#review-yes")
	b.awaitTexts("#active-models a.name", "c")
	numbers(4)

	for _, page := range []string{"/policies/intake", "/active-models"} {
		b.open(page)
		b.click("#remove-all")
		b.awaitTexts("#review .unbound a", "c")
	}
	b.click("#review-yes")
	b.awaitText("#results", "No node is bound")
	numbers()
}
