package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/agent/supervisor/demoplugin"
)

func (s *server) offerToSupervise(name string, flags ...string) *agent {
	s.t.Helper()
	return s.startPluginHost(name, append(flags, "--supervisor", "process")...)
}

// register approves a supervisor once it is in the queue.
func (b *tab) register(name string) {
	b.t.Helper()
	b.open("/supervisors")
	b.click(fmt.Sprintf("#waiting [data-name=%q] .register", name))
	b.agree("Register " + name)
	b.awaitCount(fmt.Sprintf("#supervisors [data-name=%q][data-state=ENABLED]", name), 1)
}

// withBinary puts the program under test, as a plugin's binary, in place of each BINARY.
func withBinary(t *testing.T, text string) string {
	t.Helper()
	return strings.ReplaceAll(text, "BINARY", fmt.Sprintf("{url: %q, sha256: %q}", binary, protocol.Hash([]byte(readFile(t, binary)))))
}

const helloFleet = `
kind: Plugin
name: hello
spec:
  protocol: http
  health: {path: /healthz, interval: 1s}
  rollout: {pause: 0}
  versions:
    - {version: one, binary: BINARY, args: [demo-plugin, --version, one]}
    - {version: two, binary: BINARY, args: [demo-plugin, --version, two]}
    - {version: broken, binary: BINARY, args: [demo-plugin, --crash, "3", --message, no licence]}
`

// awaitAnswer waits until the page shows one active instance of a version, whose endpoint answers from another process than the one given.
func (b *tab) awaitAnswer(version string, notPID int) (endpoint string, answer demoplugin.Answer) {
	b.t.Helper()
	eventually(b.t, version+" answers", func() error {
		shown := b.texts(fmt.Sprintf("#instances [data-state=ACTIVE][data-version=%q] .endpoints button", version))
		if len(shown) != 1 {
			return fmt.Errorf("the endpoints are %q", shown)
		}
		endpoint = strings.TrimSpace(shown[0])
		answer = askDemoPlugin(endpoint)
		return holds(answer.PID != 0 && answer.PID != notPID)
	})
	return endpoint, answer
}

// awaitTicks waits until the output goes beyond a tick, checks that none is missing or doubled, and returns the last.
func (b *tab) awaitTicks(beyond int) int {
	b.t.Helper()
	var ticks []int
	eventually(b.t, fmt.Sprint("the output goes beyond tick ", beyond), func() error {
		ticks = nil
		for _, line := range b.texts("#output .text") {
			var n int
			if _, err := fmt.Sscanf(line, "tick %d", &n); err == nil {
				ticks = append(ticks, n)
			}
		}
		return holds(len(ticks) > 0 && ticks[len(ticks)-1] > beyond)
	})
	for i, n := range ticks {
		if n != ticks[0]+i {
			b.t.Fatalf("tick %d follows tick %d", n, ticks[i-1])
		}
	}
	return ticks[len(ticks)-1]
}

func TestOutputTailsLive(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(withBinary(t, strings.Replace(helloFleet, "--version, one", "--every, 300ms", 1)))
	s.offerToSupervise("host")
	b, other := s.browse(s.token), s.browse(s.token)
	b.register("host")
	b.open("/plugins/hello")
	endpoint, _ := b.awaitAnswer("one", 0)
	request := func(path string) {
		t.Helper()
		if askDemoPlugin(endpoint+path).PID == 0 {
			t.Fatal("no answer from", endpoint)
		}
	}
	b.click(".tail")
	b.awaitTexts("#sources [aria-current]", "one on host")
	other.open("/plugins/hello/output")
	b.withoutReload(func() {
		b.awaitText("#output", "is listening on")
		request("/live")
		b.awaitText("#output", "GET /live")

		b.click("#output-follow")
		b.awaitTexts("#output-state", "Paused")
		paused := b.awaitTicks(-1)
		other.awaitTicks(paused + 3)
		if now := b.awaitTicks(-1); now != paused {
			t.Errorf("paused at tick %d, it went on to %d", paused, now)
		}
		b.click("#output-follow")
		b.awaitTicks(paused + 4)

		s.stop()
		b.awaitTexts("#output-state", "Reconnecting")
		lost := b.awaitTicks(-1)
		s.restart()
		b.awaitTicks(lost + 3)

		other.open("/plugins")
		for round := range 3 {
			for n := range 100 {
				request(fmt.Sprintf("/%d/%d", round, n))
			}
			b.awaitText("#output", fmt.Sprintf("GET /%d/99", round))
		}
		b.awaitText("#output-kept", "Only the last 5,000 lines")
		script[bool](b, `document.getElementById("output-box").focus(), true`)
		b.do(chromedp.KeyEvent(kb.Home))
		b.awaitText("#output", "is listening on")
		b.fill("#output-pattern", `GET /\d/7$`)
		b.awaitCount("#output mark", 3)
		if out := s.cli("plugin", "logs", "hello", "--pattern", `GET /\d/7$`, "--source", "host"); strings.Count(out, "GET") != 3 {
			t.Errorf("the command printed %q", out)
		}
	})

	b.open("/plugins/hello/output?instance=gone")
	b.awaitText("#output-fault", "There is no plugin instance")
}

func TestAPluginIsWrittenInTheConsoleAndRunsOnDemand(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	call[struct{}](s, http.MethodPut, "/secrets/key", `{"value": "hunter-two"}`)
	s.offerToSupervise("host", "--supervisor-label", "zone=eu")
	b := s.browse(s.token)
	b.open("/plugins")
	b.click("#new-first")
	b.fill("#edit-name", "lazy")
	b.fill("#edit-versions", "- version: one\n  image: a\n- version: one\n  image: b\n")
	b.awaitText("#preview", "Line 3 versions[1].version")
	b.fill("#edit-versions", withBinary(t, "- {version: one, binary: BINARY}"))
	b.fill("#edit-replicas", "none")
	b.fill("#edit-labels", " Zone: eu ;")
	b.choose("#edit-protocol", "http")
	b.click("#start-fields summary")
	b.fill("#edit-args", `[demo-plugin, --message, "a, b"]`)
	b.fill("#edit-secrets", "KEY: key")
	b.submitRefused("#save")
	b.awaitCount("#edit-replicas[aria-invalid]", 1)
	b.fill("#edit-replicas", "0")
	b.click("#save")
	b.awaitTexts("#state dd", "Idle")
	b.awaitTexts("#arguments code", "demo-plugin", "--message", "a, b")

	b.click("#get-endpoint")
	b.awaitText("#answer", "host is not registered")
	b.register("host")
	b.open("/plugins/lazy")
	b.click("#get-endpoint")
	b.awaitText("#endpoint", "http://")
	if endpoint := b.texts("#endpoint")[0]; askDemoPlugin(endpoint).PID == 0 {
		t.Error("no answer from", endpoint)
	}

	b.open("/secrets/key")
	b.awaitTexts("#users a", "lazy")
	b.awaitCount(`#delete[disabled][title="It is in use by 1 plugin."]`, 1)
}

func TestTheFormsOfPluginsAndModelsDropNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	call[struct{}](s, http.MethodPut, "/secrets/key", `{"value": "hunter-two"}`)
	s.apply(`
kind: Plugin
name: full
spec:
  description: Has every field.
  version: "1.10"
  replicas: 0
  labels: {zone: "eu, west", gpu: ""}
  resource_type: inventory.Collector
  rollout: {canary: 2, batch: 50%, pause: 1m}
  args: [" spaced ", "a,b", "", "{port}", "010", "two\nlines\n"]
  port: 8080
  protocol: tcp
  env: {EMPTY: "", TEXT: "two\nlines\n"}
  secrets: {KEY: key}
  limits: {memory: 1.5GB, cpus: 0.25}
  health: {check: http, path: /up, interval: 10s, timeout: 3s, failures: 5, start: 2m}
  versions:
    - {version: "2", image: registry.example.com/full:2, env: {MODE: "on"}}
    - {version: "1.10", image: registry.example.com/full:1.10}
---
kind: Model
name: host
spec:
  steps:
    - {supervise: {runtime: docker, labels: {zone: eu, note: "a=b"}}, attempts: 2}
    - supervise: kubernetes
`)
	b := s.browse(s.token)
	b.savesUnchanged(s, "/plugins/full", "/models/host")

	b.open("/models/new")
	b.fill("#edit-name", "new-host")
	b.click("[data-remove-row]")
	b.click("#add-supervise")
	b.choose("#steps [name=runtime]", "docker")
	b.fill("#steps [name=labels]", "zone=eu tier=web")
	b.submitRefused("#save")
	b.awaitText("#steps .fault", "with commas between labels")
	b.fill("#steps [name=labels]", "zone=eu, tier=web")
	b.click("#save")
	b.awaitTexts("#steps .name", "supervise docker")
	b.awaitTexts("#steps .tag", "tier=web", "zone=eu")
}

func TestPluginsShowOnlyTextAndOnlyWhatIsAllowed(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(withBinary(t, strings.ReplaceAll(`
kind: Plugin
name: noisy
spec:
  description: MARKUP
  labels: {MARKUP: MARKUP}
  protocol: http
  versions:
    - {version: one, binary: BINARY, args: [demo-plugin, --crash, "1", --message, MARKUP printed]}
    - {version: two, image: noisy}
`, "MARKUP", markup)))
	s.offerToSupervise(markup, "--supervisor-label", markup+"="+markup)
	b := s.browse(s.token)
	b.awaitText("#attention", markup+" asks to be a supervisor")
	b.open("/supervisors")
	b.click(".register")
	b.fill("#review-labels", jsonText(t, spec.Labels{markup: markup}))
	b.awaitMarkup("#waiting .name", "#review h2")
	b.click("#review-yes")
	b.awaitMarkup("#supervisors .name", "#supervisors .tag")
	b.click("#supervisors .name")
	b.awaitMarkup("h1", "#placement .tag", "#instances pre", "#log")
	home := script[string](b, "location.pathname")
	node := script[string](b, `document.getElementById("node").pathname`)
	b.open("/plugins/noisy")
	b.awaitMarkup(".page-head", "#settings .tag", "#instances .name", "#instances pre")
	b.open("/plugins/noisy/output")
	b.awaitMarkup("#sources", "#output .text", "#output .from")

	tokenFor := func(permission spec.Permission) string {
		return call[models.IssuedToken](s, http.MethodPost, "/tokens", jsonText(t, spec.Token{Name: string(permission), Permissions: []spec.Permission{permission}})).Secret
	}
	reader := tokenFor(spec.PermitRead)
	b = s.browse(reader)
	for _, path := range []string{"/", "/supervisors", home, node, "/plugins", "/plugins/noisy"} {
		b.open(path)
		b.wantNoOffers()
		if shown := b.texts(".last-output, .tail, .tabs, #edit"); len(shown) > 0 {
			t.Errorf("%s shows a reader %q", path, shown)
		}
	}
	instance := "/plugin-instances/" + strings.TrimPrefix(script[string](b, `document.querySelector("#instances > li").id`), "instance-")
	s.wantForbidden(reader,
		"GET "+home+"/edit", "POST "+home, "POST "+home+"/register", "POST "+home+"/deregister", "POST "+home+"/enable", "POST "+home+"/disable",
		"GET /plugins/new", "POST /plugins", "DELETE /plugins/noisy", "POST /plugins/noisy/change", "POST /plugins/noisy/retry", "POST /plugins/noisy/endpoint",
		"GET /plugins/noisy/output", "GET /logs/all", "GET /logs/all/download", "POST "+instance+"/recover", "POST "+instance+"/probe",
	)

	// Only managed is shown the box, and an edit without it leaves the supervisor public.
	b = s.browse(tokenFor(spec.PermitManaged))
	b.open(home + "/edit")
	b.click("#edit-is_public-true")
	b.click("#save")
	b.awaitText("#placement", "Every domain")
	b = s.browse(tokenFor(spec.PermitOperate))
	b.open(home + "/edit")
	b.awaitCount("[name=is_public]", 0)
	b.fill("#edit-priority", "4")
	b.click("#save")
	b.awaitTexts("#priority", "4")
	b.awaitText("#placement", "Every domain")
	b.awaitCount(".recover", 1)
	b.awaitCount(".last-output, .tail", 0)
}
