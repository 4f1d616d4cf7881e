//go:build long

package e2e

import (
	"strings"
	"testing"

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
