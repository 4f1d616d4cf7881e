package e2e

import (
	"net/http"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

func TestASecretNeverReachesAPage(t *testing.T) {
	t.Parallel()
	const word, first, second = "hunter", "hunter-one", "hunter-two\n  indented\n"
	s := startServer(t)
	b := s.browse(s.token)
	b.open("/secrets/new")
	script[bool](b, `{
		window.leaks = [];
		document.addEventListener("htmx:beforeOnLoad", ({detail}) => {
			if (detail.xhr.responseText.includes(%s)) leaks.push("an answer holds it");
			if (detail.elt.id !== "edit" && detail.requestConfig.formData.has("value")) leaks.push("a preview was sent it");
		});
		true;
	}`, word)
	b.fill("#edit-value", first+"\n")
	b.fill("#edit-name", "no spaces")
	b.awaitText("#preview", "Not ready to save")
	b.submitRefused("#save")
	b.awaitCount("#edit-name-notes .fault", 1)
	b.awaitTexts("#edit-value", first+"\n")
	if leaks := script[[]string](b, "leaks"); len(leaks) > 0 {
		t.Error(leaks)
	}
	b.fill("#edit-name", "db")
	b.click("#save")
	b.awaitText("#placeholder", "{{ secret.db }}")

	s.apply(`
kind: StateTemplate
name: app
spec:
  States: [{ResourceType: File, Properties: {DestinationPath: /etc/app, Contents: "<{{ secret.db }}>"}}]
---
kind: StateConfiguration
name: app
spec: {template: app, rollout: none, targets: {tags: [web]}}
`)
	a := s.startAgent("a", "--tag", "web")
	b.open("/configurations/app")
	b.awaitText("#assignments", "Withheld, because it has secrets")
	b.click("#edit")
	b.click("#edit-trust_claims-true")
	b.click("#save")
	b.awaitText("#revision", "2")
	a.awaitFile("/etc/app", "<"+first+">")

	b.open("/secrets")
	b.awaitTexts("#secrets .badge", "app")
	b.click("#secrets .name")
	b.awaitCount("#delete:disabled", 1)
	b.click("#edit")
	b.awaitText("#preview", "A new value reaches 1 node")
	b.fill("#edit-value", second)
	b.click("#save")
	b.awaitText("#version", "2")
	a.awaitFile("/etc/app", "<"+second+">")
	s.awaitCompliance("a", protocol.Compliant)

	b.click("#edit")
	b.fill("#edit-description", "Only the words change.")
	b.click("#save")
	b.awaitText(".page-head", "Only the words change.")
	b.awaitText("#version", "2")

	clean := func() {
		t.Helper()
		if page := script[string](b, "document.documentElement.outerHTML"); strings.Contains(page, word) {
			t.Errorf("%s holds the secret", script[string](b, "location.href"))
		}
	}
	writeFile(t, a.path("/etc/app"), second+"and drift")
	b.open("/configurations/app/edit")
	b.fill("#edit-description", "checked")
	b.click("#check")
	b.awaitText("#review .answer", "Would change")
	clean()
	b.open("/configurations/app")
	b.click("#roll-back")
	b.awaitText("#review .diff", "secret db")
	clean()
	pages := []string{
		"/", "/logs", "/nodes/a", "/secrets", "/secrets/db", "/secrets/db/edit", "/templates/app", "/reports",
		"/configurations/app/resolved", "/configurations/app/revisions", "/configurations/app/compare",
	}
	for _, report := range items[models.Report](s, "/reports") {
		pages = append(pages, "/reports/"+report.ID.String())
	}
	for _, path := range pages {
		b.open(path)
		clean()
	}

	call[struct{}](s, http.MethodDelete, "/configurations/app", "")
	b.open("/secrets/db")
	b.confirm("#delete")
	b.awaitText("#results", "No secrets yet")
}
