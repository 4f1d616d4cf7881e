package e2e

import (
	"drover/models"
)

// walkOperations calls every route of operations, on two nodes that it then deletes.
func (c apiClient) walkOperations() {
	agents := []*freeAgent{c.newFreeAgent("free-1").start(), c.newFreeAgent("free-2").start()}
	for _, a := range agents {
		c.awaitOnline(a.name, true)
	}
	const failing = `{"kind": "command", "command": "echo no; exit 3", "targets": {"nodes": ["free-1", "free-2"]}}`
	c.want(422, "POST /operations", `{"kind": "command", "targets": {}}`, "give the command", "name some nodes")
	c.want(202, "POST /operations?dry_run=true", failing, `"canary":true`, "free-2")
	id := fromJSON[models.FleetOperation](c.t, c.want(202, "POST /operations", failing)).ID.String()
	c.awaitOperation(id, "halted: 1 failed, 1 waiting")
	c.want(200, "GET /operations?state=halted&kind=command", "", id)
	c.want(200, "GET /operations/"+id, "", "free-1 failed: exit status 3")
	c.want(200, "GET /operations/"+id+"/nodes?state=failed", "", `"exit_status":3`)
	c.want(200, "GET /operations/"+id+"/results?node=free-1&limit=1", "", `"output":"no\n"`)
	c.want(200, "POST /operations/"+id+"/resume", "")
	c.awaitOperation(id, "failed: 2 failed")
	c.want(409, "POST /operations/"+id+"/cancel", "", "has ended already")

	id = fromJSON[models.FleetOperation](c.t, c.want(202, "POST /operations", failing)).ID.String()
	c.awaitOperation(id, "halted: 1 failed, 1 waiting")
	c.want(200, "POST /operations/"+id+"/cancel", "", `"state":"cancelled"`)
	for _, a := range agents {
		a.stop()
		c.cli("node", "delete", a.name, "--yes")
	}
}
