//go:build long

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
)

func TestAThousandMembersStayUsable(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--sandbox")
	// Frozen, the members are there and no machine is made.
	call[models.Freeze](s, http.MethodPut, "/freeze", `{}`)
	s.apply(sandboxProfiles + "---\n{kind: Cluster, name: web, spec: {profile: v1, desired_capacity: 1000, config: {node.name.format: web-$4I}}}")
	b := s.browse(s.token)
	b.open("/clusters/web")
	b.awaitCount("#member-map .cell", 1000)
	b.awaitCount("#members li", 24)
	b.awaitTexts("#tallies a", "1,000 changing")
	b.click("#results [rel=next]")
	b.awaitTexts("#members li:first-child .name", "web-0025")
	b.fill("#filter-q", "WEB-0999")
	b.awaitTexts("#members .name", "web-0999")
	b.awaitLive()
}

func TestMembersAreSwappedAndHeldRecoveryIsExplained(t *testing.T) {
	t.Parallel()
	s := sandboxCluster(t, "desired_capacity: 3, health: {interval: 1s, max_sick: 0}")
	b := s.browse(s.token)
	b.open("/nodes/new/make?profile=v2")
	b.fill("#edit-name", "spare")
	b.fill("#edit-role", "standby")
	b.click("#save")
	b.awaitText("#details", "the sandbox is running")
	b.open("/clusters/web")
	b.awaitMembers("web-1", "web-2", "web-3")

	b.click(memberTile("web-1") + " input")
	b.click("#bulk-replace")
	b.choose("#review select", s.awaitOnline("spare", true).ID.String())
	b.agree("Replace web-1?")
	b.awaitMembers("web-2", "web-3", "spare")
	b.click("#add-members")
	b.click("#review [name=nodes]")
	b.agree("web-1")
	b.awaitMembers("web-2", "web-3", "spare", "web-1")
	b.click(memberTile("spare") + " input")
	b.click("#bulk-remove")
	b.click("#review-fate-release")
	b.agree("Remove spare from web?")
	b.awaitMembers("web-2", "web-3", "web-1")

	b.click(memberTile("web-2") + " .name")
	b.click("#operate")
	b.choose("#review-operation", "stop")
	b.agree("Run stop")
	b.open("/")
	b.awaitText("#attention", "Recovery holds back, because 1 of 3 members are down")
	b.awaitText("#attention", "web-2 is in ERROR")
	b.click(`#attention a[href^="/clusters/"]`)
	b.awaitText("#held-back", "Recovery holds back")
	b.awaitText(memberTile("web-2")+"[data-state=failing]", "The sandbox is stopped")
	b.click("#recover")
	b.awaitTexts("#review .reach a", "web-2")
	b.awaitTexts("#review [name=operation]:checked", "reboot")
	b.agree("Recover web?")
	b.awaitMembers("web-2", "web-3", "web-1")
	b.awaitCount("#held-back", 0)
	b.awaitText("#log", "Recovery by reboot")
}

func TestClusterPagesKeepMarkupAsTextAndOfferAReaderNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--sandbox")
	s.apply(strings.ReplaceAll(`
{kind: Profile, name: p, spec: {description: MARKUP, type: drover.sandbox, properties: {facts: {note: "</textarea>MARKUP"}}, metadata: {MARKUP: MARKUP}}}
---
{kind: Cluster, name: c, spec: {description: MARKUP, profile: p, desired_capacity: 1, config: {node.name.format: MARKUP}, metadata: {MARKUP: MARKUP}}}`, "MARKUP", markup))
	node := "/nodes/" + s.awaitOnline(markup, true).ID.String()
	call[struct{}](s, http.MethodPatch, node, fmt.Sprintf(`{"role": %q}`, markup))
	b := s.browse(s.token)
	b.open("/clusters/c")
	b.awaitMembers(markup)
	b.click("#shrink")
	b.awaitMarkup("#leaves")
	b.click("#review-no")
	b.click("#members input")
	b.click("#bulk-check")
	b.awaitMarkup("#outcomes")
	b.awaitTexts("#outcomes .status", "Succeeded")
	action := script[string](b, `document.querySelector("#outcomes a").pathname`)

	shown := map[string]string{
		"/clusters": "#clusters", "/clusters/c": "#members .role", "/profiles": "#profiles", "/profiles/p": "#properties",
		"/actions": "#actions", action: "#target", node: "#details", "/nodes": "#nodes .role",
	}
	edited := map[string]string{"/clusters/c/edit": "#edit-config-node-name-format", "/profiles/p/edit": "#edit-properties-facts", node + "/edit": "#edit-role"}
	b.showsMarkupAndFits(shown)
	b.showsMarkupAndFits(edited)

	call[models.Freeze](s, http.MethodPut, "/freeze", `{}`)
	b.open("/clusters/c")
	b.click("#check")
	b.awaitCount("#cancel", 1)
	reader := call[models.IssuedToken](s, http.MethodPost, "/tokens", jsonText(t, spec.Token{Name: "reader"})).Secret
	b = s.browse(reader)
	for path := range shown {
		b.open(path)
		b.wantNoOffers()
	}
	routes := []string{
		"GET /clusters/new", "POST /clusters", "GET /profiles/new", "POST /profiles", "DELETE /profiles/p", "POST " + action + "/cancel",
		"GET /settings/connections", "POST /settings/connections", "POST /nodes/new/make", "POST /nodes/new/adopt", "POST /nodes/new/adopt/preview",
	}
	for path, verbs := range map[string]string{
		"/clusters/c": "check size size/preview recover update delete add remove replace",
		node:          "check token recover operate profile delete", "/nodes/bulk": "check recover join delete",
	} {
		for verb := range strings.FieldsSeq(verbs) {
			routes = append(routes, "POST "+path+"/"+verb)
		}
	}
	s.wantForbidden(reader, routes...)
}

func TestEditorsKeepWhatConcernsClusters(t *testing.T) {
	t.Parallel()
	s := sandboxCluster(t, `description: Some, min_size: 0, max_size: 0, timeout: 5m, tags: [eu, web], metadata: {a: {b: [1]}}, rollout: {canary: 0, batch: 50%},
  health: {paused: true, interval: 1m, failures: 4, silence: 2m, grace: 3m, recover: [reboot, recreate, reboot], attempts: 5, backoff: 9s,
    max_recovering: 2, max_sick: 40%, http: {url: "http://{address}:1/", expect: "ok: 1", timeout: 2s, insecure: true}}`)
	s.apply(`
{kind: Cluster, name: plain, spec: {profile: host, rollout: none, config: {other: kept}}}
---
{kind: StateTemplate, name: t, spec: {Parameters: {text: {Default: a}}, States: [{ResourceType: File, Properties: {DestinationPath: /f, Contents: "{{ text }}"}}]}}
---
{kind: StateConfiguration, name: c, spec: {template: t, targets: {cluster: web}, overrides: [{cluster: later, parameters: {text: b}}]}}
---
{kind: Model, name: m, spec: {steps: [{join: plain}, {apply: c}]}}`)
	b := s.browse(s.token)
	b.savesUnchanged(s, "/clusters/web", "/clusters/plain", "/profiles/v2", "/configurations/c", "/models/m")
	b.open("/configurations/c")
	b.awaitText("#override-list", "Cluster later")

	b.open("/models/m/edit")
	b.click("#add-join")
	b.choose("#steps li:nth-child(3) [name=join]", "web")
	b.click("#save")
	b.awaitTexts("#steps .name", "join plain", "apply c", "join web")
}
