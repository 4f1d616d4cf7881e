package e2e

import (
	"fmt"
	"strings"
)

const toolPlugin = "{version: %s, rollout: {pause: 0}, versions: [{version: 1, image: a}, {version: 2, image: b}], limits: {memory: 64 MiB}}"

// publishAs plays a supervisor that is no agent, with its instances as "version:state".
func (c apiClient) publishAs(instances ...string) {
	var info []string
	for _, i := range instances {
		version, state, _ := strings.Cut(i, ":")
		info = append(info, fmt.Sprintf("{plugin_id: tool, version: %s, state: %s, endpoint: 'grpc://127.0.0.1:%[1]s'}", version, state))
	}
	c.want(200, "POST /supervisors/publish", "{name: yard, hostname: yard.invalid, secret_key: sesame, plugin_info: ["+strings.Join(info, ", ")+"]}")
}

// furnishPlugins adds a supervisor and a plugin that runs on it.
func (c apiClient) furnishPlugins() {
	c.publishAs()
	c.want(200, "GET /overview", "", `"supervisors_waiting":1`)
	c.want(200, "POST /supervisors/yard/register", "", `"state":"ENABLED"`)
	c.want(201, "POST /plugins", "{name: tool, spec: "+fmt.Sprintf(toolPlugin, "1")+"}")
	c.publishAs("1:ACTIVE")
}

func (c apiClient) walkPlugins() {
	if shown := c.want(200, "GET /supervisors/yard", "", `"supervisor_id":"supervisor-`, `"active":1`); strings.Contains(shown, "sesame") {
		c.t.Error("the secret key is shown")
	}
	c.want(200, "PATCH /supervisors/yard", "{priority: 3, labels: {Zone: eu}}", `"zone":"eu"`)
	c.want(409, "PATCH /supervisors/yard?if_version=1", "{priority: 4}")
	c.want(200, "POST /supervisors/yard/disable", "", `"DISABLED"`)
	c.want(200, "POST /supervisors/yard/enable", "", `"ENABLED"`)
	c.want(200, "GET /plugins/tool", "", `"memory":"64MiB"`, `"ready":1`)
	c.want(200, "POST /plugins/tool/endpoint", "", `"endpoint":"grpc://127.0.0.1:1"`)
	c.want(404, "POST /plugins/tool/endpoint", "version: 9", "no version")
	c.want(200, "GET /plugin-instances?plugin=tool&supervisor=yard", "", `"managed":true`, `"total":1`)
	c.want(200, "GET /plugins/tool/logs", "", `{"items":[],"cursor":"0"}`)
	c.fault("GET /plugins/tool/logs?cursor=x", "", "cursor:")

	c.want(200, "PUT /plugins/tool", fmt.Sprintf(toolPlugin, "2"), "batch by batch")
	c.publishAs("1:ACTIVE", "2:ERROR")
	eventually(c.t, "the upgrade stops", func() error {
		if got := c.want(200, "GET /overview", ""); !strings.Contains(got, `"upgrade":"halted"`) {
			return fmt.Errorf("the overview is %s", got)
		}
		return nil
	})
	c.want(200, "POST /plugins/tool/retry", "", `"upgrade":"running"`)
	c.want(200, "PUT /plugins/tool", fmt.Sprintf(toolPlugin, "1"))
	c.want(200, "POST /plugin-instances/tool/probe", "", `"state":"ERROR"`)
	c.want(200, "POST /plugin-instances/tool/recover", "", `"state":"RE_PROVISIONING"`)
	c.want(200, "GET /plugin-instances/tool", "", `"generation":2`)
	c.want(502, "POST /plugins/tool/endpoint?wait=0", "", "goes on starting")
	c.want(409, "DELETE /supervisors/yard", "", "still has")
	c.want(204, "DELETE /supervisors/yard?force", "")
	c.want(204, "DELETE /plugins/tool", "")
}
