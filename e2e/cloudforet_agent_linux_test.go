package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"drover/models/protocol"
	"drover/services/agent/supervisor/demoplugin"
	"drover/services/docker/dockertest"
)

func TestCloudforetEndpointsOnARealAgent(t *testing.T) {
	t.Parallel()
	c := startCloudforet(t)
	c.startPluginHost("rack", "--supervisor", "process")
	c.registerOffer("rack")
	c.refuses("publish", `{"name": "other", "hostname": "rack"}`, "AlreadyExists ERROR_SAVE_UNIQUE_VALUES")
	program := fmt.Sprintf(`binary: {url: "file://%s", sha256: %q}`, binary, protocol.Hash([]byte(readFile(t, binary))))
	declare := func(version string) {
		c.declare("hello", fmt.Sprintf(`version: %q, replicas: 0, protocol: http, rollout: {pause: 0}, versions: [
			{version: "1", %s, args: [demo-plugin, --version, "1"]}, {version: "2", %[2]s, args: [demo-plugin, --deaf], health: {start: 1s}}]`, version, program))
	}
	const auto = `{"plugin_id": "hello", "upgrade_mode": "AUTO"}`
	ask := func() (endpoint string, answer demoplugin.Answer) {
		found := c.gives("get_plugin_endpoint", auto, "")
		endpoint = found["endpoint"].Text()
		if answer = askDemoPlugin(endpoint); answer.Version != "1" || found["updated_version"].Text() != "1" {
			t.Fatalf("%v answers %+v", found, answer)
		}
		return endpoint, answer
	}

	declare("1")
	var callers []*process
	for range 20 {
		callers = append(callers, launch(t, c.command("get_plugin_endpoint", auto)))
	}
	endpoint, first := ask()
	for _, caller := range callers {
		caller.await(t, `"`+endpoint+`"`)
	}
	const states = `{"query": {"only": ["version", "state"], "sort": [{"key": "version"}]}}`
	const one = `{"total_count": 1, "results": [{"version": "1", "state": "ACTIVE"}]}`
	c.gives("list_plugins", states, one)

	const ref = `{"supervisor_id": "rack", "plugin_id": "hello", "version": "1"}`
	c.gives("notify_failure", ref, `{}`)
	if state := c.gives("recover_plugin", ref, "")["state"].Text(); state != "RE_PROVISIONING" {
		t.Errorf("it is %s", state)
	}
	c.comesTo("list_plugins", states, one)
	_, second := ask()
	if second.PID == first.PID {
		t.Errorf("recovery left the copy %d", first.PID)
	}

	declare("2")
	c.refuses("get_plugin_endpoint", `{"plugin_id": "hello", "version": "2"}`, "FailedPrecondition ERROR_PLUGIN_STATE_CHANGE", "is failing on rack")
	eventually(t, "the upgrade halts", func() error { return holds(strings.Contains(c.drover("logs"), "hello 2 failed on rack")) })
	if _, third := ask(); third != second {
		t.Errorf("%+v has replaced %+v", third, second)
	}
}

func TestCloudforetTellsWhyAnImageCannotBePulled(t *testing.T) {
	t.Parallel()
	registry := httptest.NewServer(http.NotFoundHandler())
	registry.Close()
	address := registry.Listener.Addr().String()
	engine, c := dockertest.Start(t), startCloudforet(t)
	c.startPluginHost("rack", "--supervisor", "docker", "--supervisor-engine", engine.Endpoint, "--supervisor-network", "host")
	c.registerOffer("rack")
	c.declare("absent", `replicas: 0, versions: [{version: "1", image: "`+address+`/absent:1"}]`)
	c.refuses("get_plugin_endpoint", `{"plugin_id": "absent", "version": "1"}`, "NotFound ERROR_PLUGIN_IMAGE_NOT_FOUND", address+"/absent:1", "connection refused")
}
