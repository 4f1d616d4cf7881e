package e2e

import (
	"fmt"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
)

func TestPluginsFromTheCommandLine(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.startPluginHost("runner", "--supervisor", "process", "--supervisor-label", "old")
	says := func(text string, words ...string) {
		t.Helper()
		for _, word := range words {
			if !strings.Contains(text, word) {
				t.Errorf("%q is missing from:\n%s", word, text)
			}
		}
	}
	s.awaitSupervisorThat("runner", func(sup models.Supervisor) bool { return !sup.Approved })
	says(s.cli("status"), "1 supervisor waiting to be registered")
	says(s.cli("supervisor", "register", "runner", "--label", "Zone=eu, ssd", "--remove-label", "old", "--priority", "5"), "ENABLED", "ssd,zone=eu\n")
	says(s.cli("supervisor", "update", "runner", "--tag", "owner=ops"), `"owner":"ops"`, "ssd,zone=eu\n")

	source := fmt.Sprintf("binary: {url: '%s', sha256: %s}", binary, protocol.Hash([]byte(readFile(t, binary))))
	s.apply(fmt.Sprintf(`{kind: Plugin, name: hello, spec: {replicas: 0, labels: {zone: eu}, protocol: http, health: {path: /healthz, timeout: 20s}, rollout: {pause: 0}, versions: [
		{version: 1, args: [demo-plugin, --message, "one \e[31m"], %s}, {version: 2, args: [demo-plugin, --version, 2], %[1]s},
		{version: 3, args: [demo-plugin, --crash, 3, --message, no licence], %[1]s}]}}`, source))
	endpoint := strings.TrimSpace(s.cli("plugin", "endpoint", "hello"))
	if past := s.cli("plugin", "logs", "hello"); !strings.Contains(past, "one") || strings.Contains(past, "\x1b") {
		t.Errorf("the log is %q", past)
	}
	logs := launch(t, command(s.adminEnv(), "plugin", "logs", "hello", "-f"))
	askDemoPlugin(endpoint + "/marker")
	logs.await(t, "/marker")

	s.cli("plugin", "scale", "hello", "2", "--wait")
	if failed := s.try("plugin", "upgrade", "hello", "3", "--wait"); failed.status != 1 || !strings.Contains(failed.stderr, "the upgrade stopped") {
		t.Errorf("got %+v", failed)
	}
	says(s.cli("plugin", "show", "hello"), "halted, to 3", "2 of 2", "no licence")
	s.cli("plugin", "upgrade", "hello", "2", "--wait")
	if got := askDemoPlugin(strings.TrimSpace(s.cli("plugin", "endpoint", "hello"))); got.Version != "2" {
		t.Errorf("it answers %+v", got)
	}
	says(s.cli("plugin", "recover", "hello"), "RE_PROVISIONING")
	says(s.cli("supervisor", "show", "runner"), "hello")
	says(s.try("supervisor", "deregister", "runner", "--yes").stderr, "still has plugin instances")
	s.cli("plugin", "delete", "hello", "--yes")
	s.cli("supervisor", "deregister", "runner", "--yes")
}
