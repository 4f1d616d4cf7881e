package e2e

import (
	"net/http"
	"strings"
	"testing"

	"drover/models"
)

func TestAMachineIsReleasedAndAdoptedWithAPreview(t *testing.T) {
	t.Parallel()
	s := sandboxCluster(t, "desired_capacity: 1")
	machine := s.awaitNode("web-1", "is ACTIVE", func(n models.Node) bool { return n.Status == models.NodeActive }).PhysicalID
	b := s.browse(s.token)
	name := func() {
		b.open("/nodes/new/adopt")
		b.choose("#edit-type", "drover.sandbox-1.0")
		b.fill("#edit-identity", machine)
	}
	name()
	b.awaitText("#preview .notice", "already the node web-1")
	b.submitRefused("#save")
	b.awaitText("#preview [role=alert]", "already the node web-1")

	b.open("/nodes/web-1")
	b.click("#delete")
	b.awaitText("#review", "Its data is destroyed")
	b.click("#review-fate-release")
	b.click("#review-yes")
	b.awaitText("#results", "No nodes yet")

	name()
	b.fill("#edit-overrides", "colour: red")
	b.awaitText("#preview", "overrides.colour")
	b.fill("#edit-overrides", "facts: {rack: b4}")
	b.click("#edit-snapshot-true")
	b.awaitText("#preview", "will use a snapshot")
	b.awaitText("#preview .code", "rack: b4")
	if made := items[models.Node](s, "/nodes"); len(made) > 0 {
		t.Errorf("the preview made %v", made)
	}
	b.fill("#edit-name", "found")
	b.click("#save")
	b.awaitTexts("#presence dd", "Online")
	b.awaitText("#machine", machine)

	b.click("#edit")
	b.fill("#edit-role", "spare")
	b.click("#edit-tainted-true")
	b.click("#save")
	b.awaitTexts("#role .badge", "spare", "tainted")
	b.click("#profile a")
	b.awaitText("#properties", "rack: b4")
	b.awaitText("#properties", "snapshot: drover-snapshot-")
}

func TestABulkActionHasAResultForEachNode(t *testing.T) {
	t.Parallel()
	s := sandboxCluster(t, "desired_capacity: 1")
	s.apply("{kind: Cluster, name: hosts, spec: {profile: host}}")
	s.enrolOnly("silent", nil)
	b := s.browse(s.token)
	b.open("/clusters/web")
	b.awaitMembers("web-1")
	b.open("/nodes?cluster=web")
	b.awaitTexts("#nodes .cluster", "web #1")
	b.open("/nodes")
	both := func(button string) {
		t.Helper()
		b.awaitCount("[data-select]:checked", 0)
		b.click("[data-select-all]")
		b.click(button)
	}
	results := func(silent, member string) {
		t.Helper()
		b.awaitText("#outcomes [data-name=silent]", silent)
		b.awaitText("#outcomes [data-name=web-1]", member)
		b.click("#review-no")
	}

	both("#bulk-check")
	results("its agent is offline", "Succeeded")
	both("#bulk-recover")
	b.click("#review-yes")
	results("cannot recover a machine of type", "Succeeded")
	both("#bulk-join")
	b.choose("#review-cluster", "hosts")
	b.click("#review-yes")
	results("It is a member of hosts", "a member of cluster web already")
	b.awaitTexts("#nodes .cluster", "hosts #1", "web #1")
	both("#bulk-delete")
	b.awaitText("#review", "Destroy 1 machine")
	b.click("#review-fate-destroy")
	b.click("#review-yes")
	results("The machine is left as it is", "The machine is destroyed")
	b.awaitText("#results", "No nodes yet")

	// A request that does not say how is never left to a default that destroys.
	s.apply("{kind: Cluster, name: web, spec: {profile: v1, desired_capacity: 1, config: {node.name.format: web-$I}}}")
	cookie, before := cookieHeader(s.session(s.token)), s.awaitOnline("web-2", true)
	for _, path := range []string{"/nodes/web-2/recover", "/nodes/web-2/delete", "/clusters/web/delete"} {
		if got := s.request("", http.MethodPost, path, "", "Cookie", cookie, "Content-Type", formType); !strings.Contains(got.body, "Choose") {
			t.Errorf("%s: %d %s", path, got.status, got.body)
		}
	}
	if after := s.awaitOnline("web-2", true); after.PhysicalID != before.PhysicalID && before.PhysicalID != "" {
		t.Errorf("its machine was %s, and is %s", before.PhysicalID, after.PhysicalID)
	}
}
