package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
)

const markup = "<img src=x onerror=alert(1)>"

// showsMarkupAndFits opens pages by path, awaits the markup at each one's selector, and insists that it fits a phone.
func (b *tab) showsMarkupAndFits(pages map[string]string) {
	b.t.Helper()
	for path, selector := range pages {
		b.open(path)
		b.awaitMarkup(selector)
		b.do(chromedp.EmulateViewport(390, 800))
		if extra := script[int](b, "document.documentElement.scrollWidth - innerWidth"); extra > 0 {
			b.t.Errorf("%s is %d px too wide for a phone", path, extra)
		}
		b.do(chromedp.EmulateViewport(1360, 900))
	}
}

// awaitMarkup waits until each selector shows the markup as text, and fails if the page has made an element of it.
func (b *tab) awaitMarkup(selectors ...string) {
	b.t.Helper()
	for _, selector := range selectors {
		b.awaitText(selector, markup)
	}
	if images := b.texts("img:not(.brand img), [onerror]"); len(images) > 0 {
		b.t.Errorf("%s made an element of the text", script[string](b, "location.href"))
	}
}

func TestMarkupStaysTextOnEveryPage(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	token := call[models.IssuedToken](s, http.MethodPost, "/tokens", jsonText(t, spec.Token{Name: markup, Permissions: []spec.Permission{spec.PermitSystem}}))
	call[models.IssuedToken](s, http.MethodPost, "/tokens", jsonText(t, spec.Token{Name: markup, Kind: spec.TokenJoin}))
	b := s.browse(token.Secret)

	// First as it arrives over the socket.
	s.apply(strings.ReplaceAll(`
kind: StateTemplate
name: t
spec:
  Description: MARKUP
  Parameters:
    text: {Description: MARKUP, Default: MARKUP}
    pick: {Default: MARKUP, AllowedValues: [MARKUP]}
  States:
    - {ResourceType: File, Properties: {DestinationPath: /MARKUP, Contents: "</textarea>{{ text }}\n"}}
---
kind: StateConfiguration
name: c
spec: {description: MARKUP, template: t, parameters: {text: MARKUP}, mode: MonitorOnly, rollout: none, targets: {nodes: [MARKUP]}}
---
kind: Tag
name: r
spec: {description: MARKUP, rule: 'facts["MARKUP"] != ""'}
---
kind: Model
name: m
spec: {description: MARKUP, steps: [{approve: MARKUP}]}
---
kind: Policy
name: p
spec: {description: MARKUP, default: true, model: m}
`, "MARKUP", markup))
	s.startAgent(markup)
	node := "/nodes/" + s.awaitCompliance(markup, protocol.NotCompliant).ID.String()
	s.enrolOnly("other", spec.Values{markup: spec.StringValue(markup), "os": spec.StringValue(markup), "fact_errors": spec.ListValue(spec.StringValue(markup))})
	b.awaitMarkup("#map")
	b.awaitMarkup("#attention")
	b.awaitMarkup("#activity")

	active := "/active-models/" + s.awaitModel(markup, models.ModelWaiting).ID.String()
	b.open(active)
	b.awaitMarkup("#awaited")
	b.fill("#decision-comment", markup)
	b.click("#reject")
	b.awaitMarkup("#cause")
	b.awaitMarkup("#toasts")
	b.click("#remove")
	b.awaitMarkup("#review h2")

	call[models.NodeDetail](s, http.MethodPatch, node, fmt.Sprintf(`{"metadata": {%q: %q}}`, markup, markup))
	call[models.Freeze](s, http.MethodPut, "/freeze", fmt.Sprintf(`{"reason": %q}`, markup))
	report := "/reports/" + items[models.Report](s, "/reports")[0].ID.String()
	pages := map[string]string{
		"/": "#map", "/nodes": "#nodes", "/nodes/new": "#newest-nodes", node: "#metadata", node + "/edit": "#edit-name", "/nodes/other": "#facts",
		"/templates": "#templates", "/templates/t": "#source", "/templates/t/edit": "#edit-source", "/templates/new": "#frozen",
		"/configurations": "#frozen", "/configurations/c": "#assignments", "/configurations/c/revisions": "#revisions ins",
		"/configurations/c/resolved": "#origins", "/configurations/c/rollout": "#members",
		"/configurations/c/edit": "#edit-parameters-text", "/configurations/new?template=t": "#parameters",
		"/reports": "#reports", report: "#resources ins", "/logs": "#log", "/logs?q=" + url.QueryEscape(markup): "#log-q",
		"/tags": "#tags", "/tags/r": "#trial .notice", "/tags/r/edit": "#fact-names", "/models": "#frozen", "/models/m": "#steps",
		"/models/m/edit": "[name=approve]", "/policies": "#frozen", "/policies/p": "#active-models", "/policies/p/edit": "#edit-description",
		"/active-models": "#active-models .reason", active: "#log", "/active-models/logs": "#log",
		node + "?limit=5": "#rule-faults", "/nodes/other?limit=5": "#fact-errors",
		"/settings": "#tokens", "/settings/join-tokens": "#tokens", "/settings/sessions": "#tokens", "/settings/domains": "#frozen",
		"/settings/freeze": "#thaw", "/settings/fleet-file": "#frozen",
	}
	b.showsMarkupAndFits(pages)
	b.navigate(s.url + "/nodes/" + url.PathEscape(markup+"?"))
	b.awaitMarkup("#problem")

	// No tag can be such text, and the refusal quotes it.
	b.open(node)
	b.fill("#add-tag-tag", markup)
	b.click("#add-tag [type=submit]")
	b.awaitMarkup("#add-tag .fault")
	b.click(`#log [data-kind="report.drifted"] summary`)
	b.awaitMarkup("#log details[open] ins")
	b.click("#delete")
	b.awaitMarkup("#confirm")

	b.open(node + "/edit")
	b.click("#save")
	b.awaitMarkup("#toasts")
}
