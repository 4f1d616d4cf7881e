package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"drover/models"
	"drover/models/spec"
)

const sandboxProfiles = `
{kind: Profile, name: v1, spec: {type: drover.sandbox}}
---
{kind: Profile, name: v2, spec: {type: drover.sandbox, properties: {facts: {release: 2}}}}
---
{kind: Profile, name: broken, spec: {type: drover.sandbox, properties: {snapshot: missing}}}
`

// sandboxCluster starts a server with the profiles above, and a cluster web that has more of its spec.
func sandboxCluster(t *testing.T, more string) *server {
	t.Helper()
	s := startServer(t, "--sandbox")
	s.apply(sandboxProfiles + "---\n{kind: Cluster, name: web, spec: {profile: v1, config: {node.name.format: web-$I}, " + more + "}}")
	return s
}

func memberTile(name string) string { return fmt.Sprintf("#members [data-name=%q]", name) }

// awaitMembers waits until the grid shows these members, all fine, and the cluster is at rest.
func (b *tab) awaitMembers(names ...string) {
	b.t.Helper()
	b.awaitTexts("#members [data-state=fine] .name", names...)
	b.awaitCount("#members li", len(names))
	b.awaitTexts("#status dd", "Active")
}

// agree says yes to the dialog once it shows text, and waits for it to close.
func (b *tab) agree(text string) {
	b.t.Helper()
	b.awaitText("#review[open]", text)
	b.click("#review-yes")
	b.awaitCount("#review[open]", 0)
}

func TestAClusterIsMadeResizedAndDeletedInTheConsole(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--sandbox")
	s.apply(sandboxProfiles)
	b := s.browse(s.token)
	b.open("/profiles/v1")
	b.click("#make-cluster")
	b.fill("#edit-name", "web")
	b.fill("#edit-desired_capacity", "2")
	b.fill("#edit-max_size", "4")
	b.fill("#edit-config-node-name-format", "web-$I")
	b.fill("#edit-health-interval", "soon")
	b.submitRefused("#save")
	b.awaitCount("#edit-health-interval-notes .fault", 1)
	b.fill("#edit-health-interval", "1s")
	b.awaitText("#preview", "This makes 2 machines")
	b.click("#save")
	b.awaitMembers("web-1", "web-2")
	if export := s.cli("export"); strings.Contains(export, "recreate") || strings.Contains(export, "rebuild") {
		t.Errorf("a recovery that destroys data was not asked for:\n%s", export)
	}

	b.awaitLive()
	b.withoutReload(func() {
		b.fill("#resize-size", "5")
		b.click("#resize [type=submit]")
		b.awaitText("#review [role=alert]", "above the max_size of 4")
		b.awaitCount("#review-yes", 0)
		b.click("#review-no")
		b.click("#grow")
		b.agree("Makes 1 machine from the profile v1, as member #3")
		b.awaitMembers("web-1", "web-2", "web-3")
		b.awaitText(memberTile("web-3"), "Well")

		// What was agreed to is another member by the time of the click.
		b.click("#shrink")
		b.awaitTexts("#leaves a", "web-3")
		s.awaitOnline("web-1", true)
		call[struct{}](s, http.MethodPatch, "/nodes/web-1", `{"tainted": true}`)
		b.click("#review-yes")
		b.awaitText("#review [role=alert]", "changed since you looked")
		b.awaitTexts("#leaves a", "web-1")
		b.agree("Destroy 1 machine")
		b.awaitMembers("web-2", "web-3")
	})

	b.click("#delete")
	b.click("#review-yes")
	b.awaitText("#review .fault", "Choose what becomes of the machines")
	b.click("#review-fate-destroy")
	b.click("#review-yes")
	b.awaitText("#progress", "The cluster is deleted")
	b.awaitTexts("#parts [data-status=SUCCEEDED] .name", "Delete", "Delete")
	if left := items[models.Node](s, "/nodes"); len(left) > 0 {
		t.Errorf("the nodes %v are left", left)
	}
}

func TestAnUpdateThatStopsIsTakenBackInTheConsole(t *testing.T) {
	t.Parallel()
	s := sandboxCluster(t, "desired_capacity: 2, rollout: {pause: 1h}")
	b := s.browse(s.token)
	b.open("/clusters/web")
	b.awaitMembers("web-1", "web-2")

	b.click("#update")
	b.choose("#review-profile", "broken")
	b.agree("What is on them is lost")
	b.awaitText("#latest-action[data-status=FAILED]", "Stopped at batch 1")
	b.awaitTexts("#members .profile", "old: v1", "old: v1")
	b.click("#update-back")
	b.agree("Every member has that profile already")
	b.awaitCount("#unfinished, #latest-action", 0)

	// The canary must stay well for an hour, so this one is still under way when it is cancelled.
	b.click("#update")
	b.choose("#review-profile", "v2")
	b.agree("Updates 2 members")
	b.awaitTexts("#members .profile", "v1 → v2", "old: v1")
	b.awaitText(memberTile("web-1"), "Watching that it stays well")
	b.awaitText("#latest-action", "0 of 2")
	b.confirm("#cancel")
	b.awaitText("#unfinished", "The update to v2 did not finish")
	b.awaitTexts("#members .profile", "new: v2", "old: v1")
	b.click("#recent-actions a")
	b.awaitTexts("#status dd", "Cancelled")
	b.awaitTexts("#parts [data-name=web-1] .status", "Cancelled")
	b.awaitCount("#cancel", 0)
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

func TestAnEditorDestroysOnlyWhatItsPreviewShowed(t *testing.T) {
	t.Parallel()
	s := sandboxCluster(t, "desired_capacity: 2")
	b := s.browse(s.token)
	b.open("/clusters/web")
	b.awaitMembers("web-1", "web-2")
	b.open("/clusters/web/edit")
	b.fill("[name=desired_capacity]", "1")
	b.awaitText("#preview", "web-2")
	if got := s.request(s.token, http.MethodPatch, "/api/v1/nodes/web-1", `{"tainted": true}`); got.status != http.StatusOK {
		t.Fatal(got)
	}
	b.submitRefused("#save")
	b.awaitText("#preview", "this destroys web-1")
	b.click("#save")
	b.awaitMembers("web-2")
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
	before := s.cli("export")
	b := s.browse(s.token)
	for _, path := range []string{"/clusters/web", "/clusters/plain", "/profiles/v2", "/configurations/c", "/models/m"} {
		b.open(path + "/edit")
		b.awaitText("#preview", "Nothing that nodes see has changed")
		b.click("#save")
		b.awaitText("#toasts", "Saved")
	}
	if after := s.cli("export"); after != before {
		t.Errorf("saving changed\n%s\ninto\n%s", before, after)
	}
	b.open("/configurations/c")
	b.awaitText("#override-list", "Cluster later")

	b.open("/models/m/edit")
	b.click("#add-join")
	b.choose("#steps li:nth-child(3) [name=join]", "web")
	b.click("#save")
	b.awaitTexts("#steps .name", "join plain", "apply c", "join web")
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
	for _, pages := range []map[string]string{shown, edited} {
		for path, selector := range pages {
			b.open(path)
			b.awaitMarkup(selector)
			b.do(chromedp.EmulateViewport(390, 800))
			if extra := script[int](b, "document.documentElement.scrollWidth - innerWidth"); extra > 0 {
				t.Errorf("%s is %d px too wide for a phone", path, extra)
			}
			b.do(chromedp.EmulateViewport(1360, 900))
		}
	}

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
