package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"drover/models"
)

func TestTheConfigurationFormSetsAndKeepsEveryField(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(greetingFleet)
	s.enrolOnly("n", nil, "eu", "web")
	b := s.browse(s.token)
	if _, err := chromedp.Call(b.ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Kolkata"}); err != nil {
		t.Fatal(err)
	}
	saved := func() string {
		return jsonText(t, call[models.Configuration](s, http.MethodGet, "/configurations/c", "").Spec)
	}
	field := func(list string, row int, name string) string {
		return fmt.Sprintf(`#%s > :nth-child(%d) [name$=".%s"]`, list, row, name)
	}
	b.open("/configurations/new")
	b.fill("#edit-name", "c")
	b.choose("#edit-template", "greeting")
	b.fill("#edit-parameters-text", "plain")
	// The blank row must not shift the faults of those after it.
	for i, row := range [][2]string{{}, {"Web", "for web"}, {"no such tag!", "for eu"}, {"n", ""}} {
		b.click("#add-override")
		b.fill(field("overrides", i+1, "whom"), row[0])
		b.fill(field("overrides", i+1, "text"), row[1])
	}
	b.choose(field("overrides", 4, "for"), "nodes")
	b.click("#edit-targets-all-true")
	b.click("#add-window")
	b.fill(field("windows", 1, "cron"), "0 3 1 13 *")
	b.fill(field("windows", 1, "duration"), "90m")
	b.click("#batch-fields summary")
	for name, text := range map[string]string{"canary": "2", "batch": "0", "pause": "0", "max_failures": " 10 % ", "timeout": "1h", "by": "rack"} {
		b.fill("#edit-rollout-"+name, text)
	}
	b.click("#start-fields summary")
	b.click("#edit-start_local")
	b.do(chromedp.KeyEvent("0301"))
	b.click("#save")
	b.awaitCount("#edit-start_local:focus:invalid", 1)
	script[bool](b, `{ const f = document.getElementById("edit-start_local"); f.value = "2999-03-01T06:30"; f.dispatchEvent(new Event("input", {bubbles: true})); true; }`)

	b.submitRefused("#save")
	b.awaitTexts("#edit [aria-invalid=true]", "no such tag!", "0 3 1 13 *", "0")
	b.awaitText("#overrides > :nth-child(4) .fault", "at least one parameter")
	b.fill(field("overrides", 3, "whom"), "eu")
	b.click("#overrides > :nth-child(4) [data-remove-row]")
	b.click("#overrides > :nth-child(3) [data-grip]")
	b.do(chromedp.KeyEvent(kb.ArrowUp + kb.Enter))
	b.fill(field("windows", 1, "cron"), "0 3 1 1 *")
	b.awaitCount(`#next-openings time[datetime$="-01-01T03:00:00Z"]`, 5)
	b.fill("#edit-rollout-batch", "50%")
	b.click("#save")
	b.awaitText("#rollout-state", "Scheduled")
	b.awaitText("#assignments", "Waits for the roll-out to reach it")
	want := `{"template":"greeting","parameters":{"text":"plain"},` +
		`"overrides":[{"tags":["eu"],"parameters":{"text":"for eu"}},{"tags":["web"],"parameters":{"text":"for web"}}],` +
		`"mode":"ApplyAndMonitor","schedule":{"rate":"30 minutes"},"targets":{"all":true},` +
		`"rollout":{"canary":2,"batch":"50%","pause":"0 seconds","max_failures":"10%","timeout":"1 hour","by":"rack"},` +
		`"windows":[{"cron":"0 3 1 1 *","duration":"90 minutes"}],"start_at":"2999-03-01T01:00:00Z"}`
	if got := saved(); got != want {
		t.Fatalf("the form saved\n%s\nand not\n%s", got, want)
	}

	b.click(`#assignments a[href*="/resolved"]`)
	b.awaitTexts("#origins .value", "for web", "for eu", "plain", "hello")
	b.awaitText("#origins .origin:not(.hidden)", "for nodes tagged web")
	b.awaitText("#states", "for web")
	b.fill("#resolve-node", "nobody")
	b.click("#choose-node [type=submit]")
	b.awaitText(".faults", `"nobody"`)

	b.open("/configurations/c/edit")
	b.awaitTexts("#edit-start_local", "2999-03-01T06:30")
	b.awaitText("#preview", "Nothing that nodes see has changed")
	b.click("#edit-pace-once")
	b.click("#save")
	b.awaitText("#plan", "All at once")
	before, _, _ := strings.Cut(want, `{"canary"`)
	_, after, _ := strings.Cut(want, `"windows"`)
	if got := saved(); got != before+`"none","windows"`+after {
		t.Errorf("after choosing all at once, it is %s", got)
	}
}

func TestTheTemplateEditorColoursTextAndVersionsCompare(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, text := range []string{"first", "second", "third"} {
		s.apply(strings.Replace(greetingFleet, "hello", text, 1))
	}
	b := s.browse(s.token)
	b.open("/templates/greeting")
	b.click("#version-1 .compare")
	b.awaitTexts("#changes :is(del, ins)", "-    Default: first", "+    Default: third")

	b.click("#edit")
	lines := []string{"States: # why", "  - ResourceType: File", "    Properties:", "      Contents: |", "        # a: {{ node.name }}", "      DestinationPath: '/a#b'", "      Mood: 644"}
	b.fill("#edit-source", strings.Join(lines, "\n"))
	b.awaitTexts(".paint > * > *", lines...)
	b.awaitTexts(".paint .y-key", "States", "ResourceType", "Properties", "Contents", "DestinationPath", "Mood")
	b.awaitTexts(".paint :is(.y-comment, .y-slot, .y-scalar)", "# why", "{{ node.name }}", "644")
	b.awaitTexts(`.paint .faulty[data-fault*="Mode"]`, "      Mood: 644")
	b.click("#about-File summary")
	b.awaitText("#about-File dt", "DestinationPath")

	script[bool](b, `{ const f = document.getElementById("edit-source"); f.value = "# a line\n".repeat(25000); f.dispatchEvent(new Event("input", {bubbles: true})); true; }`)
	b.awaitCount(".editor:not(.coloured)", 1)
	b.awaitCount(".paint i", 0)
}
