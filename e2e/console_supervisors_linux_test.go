package e2e

import (
	"encoding/json"
	"net/http"
	"testing"

	"drover/models"
	"drover/models/spec"
)

func TestASupervisorIsApprovedAndRunInTheConsole(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(withBinary(t, helloFleet+"  labels: {zone: eu}\n"))
	b := s.browse(s.token)
	b.awaitText("#attention", "hello is a plugin that lacks a supervisor")
	b.open("/plugins/hello")
	b.awaitText("#unplaced", "There is no supervisor")

	b.open("/supervisors")
	b.awaitText("#start-command", "drover agent --server "+s.url)
	var stray *agent
	b.withoutReload(func() {
		s.offerToSupervise("host", "--supervisor-label", "zone=us")
		stray = s.offerToSupervise("stray")
		b.awaitCount("#waiting > li", 2)
		b.awaitTexts("#waiting [data-name=host] .tag", "zone=us")
		b.click("#waiting [data-name=host] .register")
		b.awaitTexts("#review-labels", "zone=us")
		b.fill("#review-labels", "Zone = eu")
		b.fill("#review-priority", "high")
		b.click("#review-yes")
		b.awaitCount("#review-priority[aria-invalid]", 1)
		b.awaitTexts("#review-labels", "Zone = eu")
		b.fill("#review-priority", "7")
		b.click("#review-yes")
		b.awaitTexts("#supervisors [data-name=host] :is(.tag, .priority, .counts)", "zone=eu", "7", "1 of 1 active")
		b.awaitTexts("#waiting .name", "stray")
	})
	stray.stop()
	b.awaitTexts("#waiting .badge", "offline")
	b.click("#waiting .reject")
	b.agree("Turn away stray?")
	b.awaitText("#toasts", "Removed the supervisor")
	b.awaitCount("#queue", 0)

	b.open("/nodes/host")
	b.awaitTexts("#supervisor #instances .name", "hello")
	b.click("#supervisor header a")
	b.awaitTexts("#state dd", "Enabled")
	endpoint, _ := b.awaitAnswer("one", 0)
	b.click("#disable")
	b.awaitText("#standing", "Nothing on it is started or removed")
	b.click(".recover")
	b.click("#review-yes")
	b.awaitText("#review [role=alert]", "is DISABLED")
	b.click("#review-no")
	b.click("#enable")
	b.awaitTexts("#state dd", "Enabled")

	b.click("#edit")
	b.fill("#edit-name", "renamed")
	b.fill("#edit-tags", "owner: [unclosed")
	b.submitRefused("#save")
	b.fill("#edit-tags", "owner: platform")
	b.click("#save")
	b.awaitTexts("h1", "renamed")
	b.awaitText("#tags", "owner: platform")
	b.awaitTexts("#priority", "7")
	b.awaitCount(`#log [data-kind="supervisor.updated"]`, 2)

	b.click("#deregister")
	b.awaitTexts("#moving .badge", "hello one")
	b.agree("This stops 1 instance at once")
	b.awaitText("#toasts", "Removed the supervisor")
	awaitSilence(t, endpoint)
}

func TestAnotherDomainSeesOnlyItsOwnOnAPublicSupervisor(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const hostile = "javascript:alert(1)//" + markup
	publish := func(plugins ...spec.PublishedPlugin) {
		call[models.Supervisor](s, http.MethodPost, "/supervisors/publish", jsonText(t, spec.Publication{Name: "yard", Hostname: "yard.invalid", IsPublic: true, Plugins: plugins}))
	}
	publish()
	b := s.browse(s.token)
	b.open("/supervisors")
	b.awaitText("#waiting", "Publishes itself as yard.invalid")
	b.awaitTexts("#waiting .badge", "public")
	b.register("yard")
	s.apply("{kind: Plugin, name: private, spec: {versions: [{version: one, image: private}]}}")

	b.open("/settings")
	b.fill("#token-name", "runner")
	b.click("#token-permissions-managed")
	b.click("#token [type=submit]")
	b.awaitText("#tokens", "managed")

	call[models.Domain](s, http.MethodPost, "/domains", `{"name": "guest"}`)
	var token models.IssuedToken
	if got := s.request(s.token, http.MethodPost, "/api/v1/tokens", `{"name": "guest", "permissions": ["admin"]}`, "X-Drover-Domain", "guest"); json.Unmarshal([]byte(got.body), &token) != nil || token.Secret == "" {
		t.Fatal(got.body)
	}
	guest := *s
	guest.token = token.Secret
	call[models.Plugin](&guest, http.MethodPost, "/plugins", "{name: tool, spec: {versions: [{version: one, image: tool}]}}")
	publish(spec.PublishedPlugin{PluginID: "tool", Version: "one", State: spec.InstanceActive, Endpoint: hostile})
	b = s.browse(guest.token)
	b.open("/plugins/tool")
	b.awaitText(".endpoints", hostile)
	b.awaitCount(".endpoints :is(a, img), .tail", 0)
	b.click("#instances .name")
	b.awaitText("main .notice", "public supervisor of another domain")
	b.awaitTexts("#instances .name", "tool")
	b.awaitCount(".page-head .button, #log > li", 0)
}
