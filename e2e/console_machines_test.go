package e2e

import (
	"net/http"
	"strings"
	"testing"

	"drover/models"
	"drover/services/clusters/driver/openstack/cloudtest"
)

func TestAProfileIsWrittenInTheFormOfItsType(t *testing.T) {
	t.Parallel()
	const secret = "hunter-two"
	cloud := cloudtest.New(t).Connection()
	s := startServer(t)
	b := s.browse(s.token)
	keepsSecrets := func() {
		t.Helper()
		page := script[string](b, `fetch(location.href).then((r) => r.text())`)
		if strings.Contains(page, secret) || strings.Contains(page, cloud.Secret) {
			t.Errorf("%s holds a secret", script[string](b, "location.href"))
		}
	}

	b.open("/settings/connections/new")
	b.fill("#edit-name", "cloud")
	b.click("#edit-kind-openstack")
	b.fill("#edit-user", cloud.User)
	b.fill("#edit-project", cloud.Project)
	b.fill("#edit-secret", cloud.Secret+"\n")
	b.submitRefused("#save")
	b.awaitText("#edit-endpoint-notes", "This must be a URL")
	b.fill("#edit-endpoint", cloud.Endpoint)
	b.click("#save")
	b.click("#connections .name")
	b.fill("#edit-description", "Its secret stays")
	keepsSecrets()
	b.click("#save")
	b.awaitText("#connections", "Its secret stays")

	b.open("/profiles/new")
	b.click(`#types [data-name="os.nova.server-1.0"] .button`)
	b.fill("#edit-name", "small")
	b.fill("#edit-properties-image", " debian:13 ")
	b.fill("#edit-properties-networks", "- network: private\n  colour: red")
	b.fill("#edit-properties-admin_pass", secret)
	b.fill("#edit-properties-user_data", "#!/bin/sh\necho "+secret+"\n")
	b.choose("#edit-properties-agent", "false")
	script[bool](b, `document.addEventListener("htmx:beforeOnLoad", ({detail}) => window.leaked ||= detail.xhr.responseText.includes(%s)), true`, secret)
	b.submitRefused("#save")
	b.awaitText("#edit-properties-flavor-notes", "This is required")
	b.awaitText("#edit-properties-networks-notes", "[0].colour There is no such key")
	b.awaitTexts("#edit-properties-admin_pass[type=password]", secret)
	if script[bool](b, "window.leaked") {
		t.Error("an answer holds the secret")
	}
	b.fill("#edit-properties-flavor", "small")
	b.fill("#edit-properties-networks", "- network: private")
	b.click("#save")
	b.awaitText("#properties", "admin_pass: (hidden)")
	b.awaitText("#properties", "user_data: (hidden)")
	keepsSecrets()

	b.click("#make-node")
	b.fill("#edit-name", "vm")
	b.click("#save")
	b.awaitTexts("#status dd", "Active")
	b.awaitTexts("#presence dd", "No agent")
	b.awaitText("#details", "ACTIVE")
	b.click("#node-token")
	b.awaitCount("#review[open] #secret", 1)
	s.joinToken = b.texts("#secret")[0]
	b.open("/")
	b.awaitTexts("#count-offline strong", "0")
	b.awaitCount("#attention li", 0)
	s.startAgent("whatever")
	s.awaitOnline("vm", true)

	// In use, only its notes can change. A copy takes its secrets, or the machine could not move to it.
	b.open("/profiles/small/edit")
	keepsSecrets()
	b.awaitTexts("#edit-properties-admin_pass:disabled", "(hidden)")
	b.fill("#edit-description", "In use")
	b.click("#save")
	b.awaitText(".page-head", "In use")
	b.click("#copy")
	b.fill("#edit-name", "large")
	b.fill("#edit-properties-flavor", "large")
	b.click("#save")
	b.awaitText("#properties", "flavor: large")
	b.open("/nodes/vm")
	b.click("#change-profile")
	b.choose("#review-profile", "large")
	b.agree("changed in place")
	b.awaitTexts("#profile dd", "large")
	b.awaitTexts("#status dd", "Active")

	b.click("#operate")
	b.choose("#review-operation", "change_password")
	b.awaitText("#review-yes", "Run change_password")
	b.click("#review-yes")
	b.awaitText("#review .fault", "This is required")
	b.fill("#review-parameters-admin_pass", secret)
	b.agree("Run change_password")
	b.awaitText("#recent-actions li.good", "Operation change_password")
	b.click("#recent-actions a")
	b.awaitText("#inputs", "(hidden)")
	keepsSecrets()
}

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
