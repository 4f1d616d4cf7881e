package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"drover/models"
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
