package e2e

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

const bannerFleet = `
kind: StateTemplate
name: banner
spec: ` + bannerTemplate + `
---
kind: StateConfiguration
name: banner
spec: {template: banner, rollout: none, targets: {all: true}}
`

func (c apiClient) walkIntegrations() {
	c.want(200, "GET /metrics", "", `drover_clusters{domain="default",status="ERROR"}`, "drover_cluster_members{", "drover_plugin_copies{")
	c.want(200, "GET /prometheus/targets?tag=frontend&port=9113", "", `:9113"]`)
	c.want(200, "GET /prometheus/targets?tag=none", "", "[]")
	c.fault("GET /prometheus/targets?port=65536", "", "port:")
	c.want(200, "GET /ansible/inventory?q=tag:frontend+facts.cpus%3E0", "", "tag_frontend", "drover_facts")
}

// tool runs another program that must succeed without a warning, with the admin's way to the server and drover on its PATH.
func (s *server) tool(input, program string, args ...string) string {
	s.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdin = s.t.TempDir(), strings.NewReader(input)
	if err := os.Symlink(binary, filepath.Join(cmd.Dir, "drover")); err != nil {
		s.t.Fatal(err)
	}
	cmd.Env = append(s.adminEnv(), "PATH="+cmd.Dir+":"+os.Getenv("PATH"), "HOME="+cmd.Dir, "LC_ALL=C.UTF-8")
	got := finish(s.t, cmd)
	if got.status != 0 || strings.Contains(got.stderr, "WARNING") {
		s.t.Fatalf("%s %q: %+v", program, args, got)
	}
	return got.stdout
}

func TestOtherProgramsReadTheFleet(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.apply(bannerFleet)
	s.startAgent("web-1", "--tag", "site:eu-1")
	s.startAgent("{{ 7*7 }} $(id)")
	web := s.awaitCompliance("web-1", protocol.Compliant)
	s.awaitCompliance("{{ 7*7 }} $(id)", protocol.Compliant)
	s.cli("domain", "create", "acme")
	has := func(what, text string, wanted ...string) {
		t.Helper()
		for _, want := range wanted {
			if !strings.Contains(text, want) {
				t.Errorf("no %s in %s: %.3000s", want, what, text)
			}
		}
	}

	open, fleet := s.request("", "GET", "/metrics", "").body, s.cli("metrics")
	s.tool(open, "promtool", "check", "metrics")
	s.tool(fleet, "promtool", "check", "metrics")
	has("the fleet's metrics", fleet, `drover_nodes_by_presence{domain="default",presence="online"} 2`, `drover_nodes_by_presence{domain="default",presence="offline"} 0`,
		`drover_configuration_nodes{compliance="Compliant",configuration="banner",domain="default"} 2`)
	has("another domain's", s.cli("metrics", "--domain", "acme"), `drover_nodes_by_presence{domain="acme",presence="online"} 0`)
	if !regexp.MustCompile(`drover_task_runs_total\{task="retarget"\} [1-9]`).MatchString(open) || strings.Contains(open, "domain") || strings.Contains(open, "banner") {
		t.Errorf("the open metrics are %s", open)
	}

	script := writeFile(t, filepath.Join(t.TempDir(), "drover.sh"), "#!/bin/sh\nexec drover ansible-inventory --no-facts \"$@\"\n")
	if err := os.Chmod(script, 0o700); err != nil {
		t.Fatal(err)
	}
	has("the script's inventory", s.tool("", "ansible-inventory", "-i", script, "--list"),
		`"tag_site_eu_1"`, `"ansible_host": "`+web.Address+`"`, `"__ansible_unsafe": "{{ 7*7 }} $(id)"`)
	file := writeFile(t, filepath.Join(t.TempDir(), "drover.json"), s.cli("ansible-inventory", "--tag", "site:eu-1"))
	if got := s.tool("", "ansible-inventory", "-i", file, "--list"); !strings.Contains(got, `"os_family"`) || strings.Contains(got, "7*7") {
		t.Errorf("the file's inventory is %s", got)
	}

	for typed, want := range map[string]string{
		"node show w": "web-1", "node tag web-1 s": "site:eu-1", "node list --tag s": "site:eu-1", "node list --compliance Failed,n": "Failed,NotCompliant",
		"configuration resolve banner w": "web-1", "template save b": "banner", "node power web-1 o": "on off", "status --domain a": "acme", "node show {": "",
		"node list --url http://127.0.0.1:1 --tag s": "", "user grant ada a": "author admin",
	} {
		if got := strings.Fields(s.cli(append([]string{"__complete"}, strings.Fields(typed)...)...)); strings.Join(got[:len(got)-1], " ") != want {
			t.Errorf("%s completes to %q, want %q", typed, got, want)
		}
	}
	has("fish's completion", s.tool("", "fish", "--no-config", "-c", "drover completion fish | source; complete -C 'drover node show w'"), "web-1")
	has("bash's completion", s.tool("", "bash", "-c", `. /usr/share/bash-completion/bash_completion; . <(drover completion bash)
		COMP_LINE='drover node show w' COMP_POINT=18 COMP_WORDS=(drover node show w) COMP_CWORD=3; __start_drover; echo "${COMPREPLY[@]}"`), "web-1")
	s.tool(s.cli("completion", "zsh"), "zsh", "-n")
}

// Prometheus drops every target that it discovers, so it scrapes no node.
func TestPrometheusDiscoversNodes(t *testing.T) {
	t.Parallel()
	s, dir := startServer(t), t.TempDir()
	s.startAgent("web-1", "--tag", "web")
	node := s.awaitNode("web-1", "having an address", func(n models.Node) bool { return n.Address != "" })
	token, _ := protocol.SplitToken(s.token)
	config := writeFile(t, filepath.Join(dir, "prometheus.yml"), fmt.Sprintf(`
scrape_configs:
- job_name: nodes
  http_sd_configs: [{url: "%s/api/v1/prometheus/targets?tag=web", authorization: {type: Bearer, credentials: %q}}]
  relabel_configs: [{action: drop}]
`, s.url, token))
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil || free.Close() != nil {
		t.Fatal(err)
	}
	launch(t, exec.Command("prometheus", "--config.file", config, "--storage.tsdb.path", dir+"/data", "--web.listen-address", free.Addr().String())).await(t, "ready to receive")
	prometheus := &server{t: t, url: "http://" + free.Addr().String()}
	eventually(t, "the node is discovered", func() error {
		found := prometheus.request("", "GET", "/api/v1/targets", "").body
		return holds(strings.Contains(found, net.JoinHostPort(node.Address, "9100")) && strings.Contains(found, `"__meta_drover_tags":",web,"`))
	})
}

func TestCommandsWaitForWhatTheyStart(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	a := s.startAgent("web-1")
	s.awaitOnline("web-1", true)
	s.apply(bannerFleet + `
---
kind: Model
name: vetted
spec: {steps: [approve, {apply: banner}]}
---
kind: Policy
name: intake
spec: {tags: [new], model: vetted}
`)
	holdsNow := func(want string) {
		t.Helper()
		if got := readFile(t, a.path("/etc/banner")); got != want {
			t.Errorf("the command returned while the node had %q, not %q", got, want)
		}
	}
	save := func(contents string) outcome {
		return s.piping(strings.Replace(bannerTemplate, `hello\n`, contents, 1), "template", "save", "banner", "-f", "-", "--wait")
	}
	s.cli("configuration", "rollout", "banner", "--wait")
	s.piping("one", "secret", "set", "word")
	if got := s.piping("{template: banner, rollout: none, trust_claims: true, targets: {all: true}}", "configuration", "save", "banner", "-f", "-", "--wait"); got.status != 0 {
		t.Fatalf("%+v", got)
	}
	save("{{ secret.word }}")
	holdsNow("one")
	s.piping("two", "secret", "set", "word", "--wait")
	holdsNow("two")
	s.cli("configuration", "rollback", "banner", "--yes", "--wait")
	holdsNow("one")
	if got := save("{{ facts.absent }}"); got.status != 1 || !strings.Contains(got.stderr, "banner has failed on 1 node") {
		t.Errorf("%+v", got)
	}
	save("well")

	s.cli("node", "tag", "web-1", "new")
	s.awaitModel("web-1", models.ModelWaiting)
	s.cli("active-model", "reject", "web-1")
	s.try("active-model", "wait", "web-1").failsWith(t, "the model of web-1 has failed")
	retrying := launch(t, command(s.adminEnv(), "active-model", "retry", "web-1", "--wait"))
	retrying.await(t, "web-1: waiting 1/2 approve")
	if got := s.try("active-model", "approve", "web-1", "--wait"); got.status != 0 || !strings.Contains(got.stderr, "web-1: complete") {
		t.Errorf("%+v", got)
	}
	retrying.awaitExit(t, 0)
}

func TestTheReferenceDescribesEveryRoute(t *testing.T) {
	t.Parallel()
	c := startAPI(t)
	b := c.browse(c.token)
	b.open("/settings")
	b.click(`.tabs a[href="/settings/api"]`)
	b.awaitCount(".routes li", len(c.operations))
	b.click(`.routes a[href$="#route-save-receiver"]`)
	b.awaitText("#route-save-receiver", "if_version")
	b.awaitText("#object-ReceiverSpec", `"webhook" | "slack" | "email"`)
	broken := script[[]string](b, `(async () => {
		const load = async (address) => new DOMParser().parseFromString(await (await fetch(address)).text(), "text/html");
		const broken = [];
		for (const part of (await load("/settings/api")).querySelectorAll("nav.tags a")) {
			const page = await load(part.getAttribute("href"));
			if (!page.querySelector(".route")) broken.push(part.textContent);
			for (const link of page.querySelectorAll(".entries a")) if (!page.getElementById(link.getAttribute("href").slice(1))) broken.push(link.textContent);
		}
		return broken;
	})()`)
	if len(broken) > 0 {
		t.Errorf("these lead nowhere: %q", broken)
	}
}
