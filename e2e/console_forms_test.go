package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"drover/models"
)

func TestARefusedFormKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := s.browse(s.token)
	b.open("/templates/new")
	source := "\n# A comment.\nParameters:\n  port: {Type: Number, MaxValue: 65535}\nStates:\n  - ResourceType: File\n    Properties:\n" +
		"      DestinationPath: /etc/port\n      Contnets: '{{ port }}'\n"
	b.fill("#edit-name", "no spaces")
	b.fill("#edit-source", source)
	b.awaitText("#preview", `did you mean "Contents"`)
	b.click("#save")
	b.awaitTexts("#edit-name[aria-invalid=true]", "no spaces")
	b.awaitCount("#edit-name-notes .fault", 1)
	b.awaitTexts("#edit-source", source)
	b.awaitTexts("#preview [data-line]", "Line 9")
	b.awaitTexts(".gutter .faulty", "9")

	b.fill("#edit-name", "port")
	b.fill("#edit-source", strings.Replace(source, "Contnets", "Contents", 1))
	b.click("#save")
	b.awaitText("#source", "# A comment.")

	b.click("#use")
	b.fill("#edit-parameters-port", "70000")
	b.fill("#edit-name", "port")
	b.fill("#edit-schedule-cron", "61 * * * *")
	b.fill("#edit-targets-tags", "Web; eu")
	b.click("#edit-mode-MonitorOnly")
	b.click("#save")
	b.awaitTexts("#edit [aria-invalid=true]", "70000", "61 * * * *")
	b.awaitText("#edit-parameters-port-notes .fault", "65535")
	b.awaitTexts("#edit-targets-tags, #edit [name=mode]:checked", "Web; eu", "MonitorOnly")

	b.fill("#edit-parameters-port", "8080")
	b.fill("#edit-schedule-cron", "0 3 1 1 * UTC")
	b.awaitCount(`#next-runs time[datetime$="-01-01T03:00:00Z"]`, 5)
	b.click("#save")
	b.awaitTexts("#values dd", "8080")
	if got := call[models.Configuration](s, http.MethodGet, "/configurations/port", "").Spec; jsonText(t, got) !=
		`{"template":"port","parameters":{"port":8080},"mode":"MonitorOnly","schedule":{"cron":"0 3 1 1 * UTC"},"targets":{"tags":["eu","web"]}}` {
		t.Errorf("the form saved %s", jsonText(t, got))
	}

	b.open("/templates/port")
	b.awaitCount("#delete:disabled", 1)
	b.open("/configurations/port")
	b.confirm("#delete")
	b.awaitText("#results", "No configurations yet")
	b.open("/templates/port")
	b.confirm("#delete")
	b.awaitText("#results", "No templates yet")
}

func TestAStaleEditIsRefused(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(greetingFleet)
	s.enrolOnly("n", nil)
	b := s.browse(s.token)

	b.open("/templates/greeting/edit")
	mine := strings.Replace(b.texts("#edit-source")[0], "hello", "mine", 1)
	s.apply(strings.Replace(greetingFleet, "hello", "theirs", 1))
	b.fill("#edit-source", mine)
	b.awaitText("#preview", "Someone else saved first")
	b.submitRefused("#save")
	b.awaitTexts("#edit-source", mine)

	b.open("/configurations/greeting/edit")
	s.apply(strings.NewReplacer("hello", "theirs", "ApplyAndMonitor", "ApplyOnly").Replace(greetingFleet))
	b.fill("#edit-description", "mine")
	b.submitRefused("#save")
	b.awaitText("#preview", "Someone else saved first")
	b.awaitTexts("#edit-description", "mine")
	if export := s.cli("export"); strings.Contains(export, "mine") || !strings.Contains(export, "theirs") || !strings.Contains(export, "ApplyOnly") {
		t.Errorf("a stale edit was saved:\n%s", export)
	}

	b.open("/nodes/n/edit")
	call[models.NodeDetail](s, http.MethodPatch, "/nodes/n", `{"name": "theirs"}`)
	b.fill("#edit-name", "mine")
	b.submitRefused("#save")
	b.awaitText("#edit .faults", "Someone else has edited")
	b.awaitTexts("#edit-name", "mine")
	s.awaitOnline("theirs", false)
}

// submitRefused clicks a form's button, and waits until the form has come back with status 422.
func (b *tab) submitRefused(button string) {
	b.t.Helper()
	script[bool](b, `document.addEventListener("htmx:afterSettle", ({detail}) => detail.xhr.status === 422 && (document.body.dataset.refused = "")), true`)
	b.click(button)
	b.awaitCount("body[data-refused]", 1)
}

// savesUnchanged saves the editors of some pages as they open, and insists that the export stays the same.
func (b *tab) savesUnchanged(s *server, paths ...string) {
	b.t.Helper()
	before := s.cli("export")
	for _, path := range paths {
		b.open(path + "/edit")
		b.awaitText("#preview", "Nothing that nodes see has changed")
		b.click("#save")
		b.awaitText("#toasts", "Saved")
	}
	if after := s.cli("export"); after != before {
		b.t.Errorf("saving changed\n%s\ninto\n%s", before, after)
	}
}

func TestAnEditChangesOnlyWhatWasEdited(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	fleet := `
kind: StateTemplate
name: t
spec:
  Parameters:
    padded: {Default: x}
    empty: {Default: x}
    key: {}
    flag: {Type: Boolean, Default: true}
    words: {Type: List}
    awkward: {Type: List}
    data: {Type: Json}
  States:
    - {ResourceType: File, Properties: {DestinationPath: /f, Contents: "{{ key }}"}}
---
kind: StateConfiguration
name: c
spec:
  description: "two\nlines"
  template: t@1
  rollout: none
  parameters: {padded: "\n a\r\n ", empty: "", key: old, flag: false, words: [a, b], awkward: ["a, b", 1.10], data: {a: [1]}}
  targets: {tags: [a, b], exclude: [c]}
  overrides: [{tags: [eu], parameters: {padded: " b "}}, {nodes: ["a, b"], parameters: {flag: true}}]
  trust_claims: true
  windows: [{cron: 0 2 * * SAT Europe/Berlin, duration: 90m}]
  start_at: 2020-03-01T01:00:30Z
`
	s.apply(fleet)
	want := strings.Replace(s.cli("export"), "key: old", "key: |\n      one\n        two", 1)
	b := s.browse(s.token)
	b.open("/configurations/c/edit")
	b.awaitText("#preview", "Nothing that nodes see has changed")
	b.fill("#edit-parameters-key", "one\n  two\n")
	b.click("#save")
	b.awaitText("#revision", "2")
	if got := s.cli("export"); got != want {
		t.Errorf("after the edit, the export is\n%s\nand not\n%s", got, want)
	}
	b.click(`.tabs a[href$="/revisions"]`)
	b.awaitTexts("#revision-2 del", "-  key: old")
}

func TestANodeIsAddedEditedAndDeletedInTheConsole(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := s.browse(s.token)
	b.click(`#first-steps a[href="/nodes/new"]`)
	b.fill("#join-tags", "web")
	b.fill("#join-max_uses", "one")
	b.submitRefused("#save")
	b.fill("#join-max_uses", "1")
	b.click("#save")
	b.awaitText("#joining .notice", "only on the server's own machine")
	b.awaitText("#join-command", `  $f" | sha256sum -c`)
	s.joinToken = b.texts("#secret")[0]
	s.startAgent("new")
	b.awaitText("#newest-nodes", "Online")
	b.click("#newest-nodes a")
	b.awaitText("#tags [data-tag=web]", "From join token")

	b.fill("#add-tag-tag", "EU, canary")
	b.click("#add-tag [type=submit]")
	b.awaitText("#tags [data-tag=eu]", "Added by admin")
	b.click("#tags [data-tag=web] button")
	b.awaitTexts("#tags .tag", "canary", "eu")

	b.click("#edit")
	b.fill("#edit-name", "renamed")
	b.fill("#edit-metadata", "rack: B4")
	b.click("#save")
	b.awaitTexts("#metadata dd", "B4")
	b.awaitText("#log", "Renamed from new")
	b.confirm("#delete")
	b.awaitText("#results", "No nodes yet")
}

func TestSettings(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := s.browse(s.token)

	b.open("/settings/fleet-file")
	b.fill("#edit-source", strings.Replace(greetingFleet, "ApplyAndMonitor", "ApplyAndMonitr", 1))
	b.submitRefused("#save")
	b.awaitTexts("#preview [data-line]", "Line 12")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("#open"), []string{writeFile(t, filepath.Join(t.TempDir(), "fleet.yaml"), greetingFleet)}))
	b.awaitText("#preview", "2 created")
	b.click("#save")
	b.awaitTexts("#configurations a.name", "greeting")
	if got := script[string](b, `fetch("/settings/fleet-file/export").then((r) => r.text())`); got != s.cli("export") {
		t.Errorf("the console exports\n%s", got)
	}

	b.open("/settings/freeze")
	b.fill("#freeze-reason", "power work")
	b.click("#freeze [type=submit]")
	b.awaitText("#frozen", "Power work")
	b.click("#resume")
	b.awaitCount("#frozen", 0)

	b.open("/settings")
	b.fill("#token-name", "ci")
	b.click("#token-permissions-author")
	b.click("#save")
	b.awaitText("#tokens [data-name=ci]", "author")
	b.awaitText("#secret", "dra_")
	secret := b.texts("#secret")[0]
	if got := s.request(secret, http.MethodGet, "/api/v1/nodes", ""); got.status != http.StatusOK {
		t.Errorf("the new token gets status %d", got.status)
	}
	b.confirm("#tokens [data-name=ci] button")
	b.awaitCount("#tokens [data-name=ci]", 0)
	if got := s.request(secret, http.MethodGet, "/api/v1/nodes", ""); got.status != http.StatusUnauthorized {
		t.Errorf("the revoked token gets status %d", got.status)
	}

	b.open("/settings/domains")
	b.fill("#new-domain-name", "lab")
	b.click("#new-domain [type=submit]")
	b.click("#domains [data-name=lab] .enter")
	b.awaitText("#domain", "lab")
	b.open("/templates")
	b.awaitText("#results", "No templates yet")
	b.open("/settings/domains")
	b.click("#domains [data-name=default] .enter")
	b.awaitText("#domain", "default")
	b.open("/settings/domains")
	b.confirm("#domains [data-name=lab] .danger")
	b.awaitTexts("#domains .name", "default")
}
