package e2e

import (
	"fmt"
	"net/url"

	"drover/models"
)

// awaitModel waits until the active model of the one node with a name is in a state, and returns it.
func (s *server) awaitModel(node string, state models.ModelState) (found models.ActiveModel) {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("the active model of %s is %s", node, state), func() error {
		all := items[models.ActiveModel](s, "/active-models?node="+url.QueryEscape(node))
		if len(all) != 1 || all[0].State != state {
			return fmt.Errorf("the list has %+v", all)
		}
		found = all[0]
		return nil
	})
	return found
}

// walkProvisioning calls every route of tag rules, models, policies and active models on what furnish made, and then deletes those.
func (c apiClient) walkProvisioning(ids map[string]string) {
	c.t.Helper()
	active := "/active-models/" + ids["active-models"]
	c.want(200, "GET /overview", "", `"active_models":{"running":0,"waiting":1,"complete":0,"failed":0,"unbound":0}`)
	c.want(200, "GET /active-models?state=waiting&policy=intake", "", `"node_id":"`+ids["nodes"], `"policy":"intake"`, `"number":1`, `"step":"approve"`)
	for _, ref := range []string{ids["active-models"][:8], "WEB-1", ids["nodes"], ids["nodes"][:8]} {
		c.want(200, "GET /active-models/"+ref, "", `"model":{"id":"`+ids["models"], `"hostname"`, `"action":"bind"`)
	}
	c.want(409, "POST "+active+"/retry", "", "only a failed one")
	c.want(200, "POST "+active+"/reject", `{"comment": "not ours"}`, `"state":"failed"`, "rejected by admin: not ours")
	c.want(200, "POST "+active+"/retry", "", `"state":"running"`)
	c.awaitModel("web-1", models.ModelWaiting)
	c.want(200, "POST "+active+"/approve", "", `"step_number":2`)
	c.awaitModel("web-1", models.ModelWaiting)
	c.want(409, "POST "+active+"/approve", `{"step": 1}`, "is now at step 2")
	c.want(200, "POST "+active+"/approve", `{"step": 2}`, `"state":"complete"`)
	c.want(200, "GET "+active+"/log?limit=1", "", `"old_state":"unbound"`, `"total":8`)
	c.want(200, "GET /active-model-logs?action=approve&node=web-1", "", `"total":2`)

	c.want(200, "PUT /models/"+ids["models"], `{"steps": [{"approve": true, "timeout": "2 days"}]}`, "The old steps stay with 1 bound node")
	c.want(200, "GET /models/vetted", "", `"used_by":["intake"]`)
	c.want(409, "DELETE /models/vetted", "", "in use by policy intake")
	c.want(200, "PUT /policies/large", `{"tags": ["roomy"], "model": "vetted"}`, `"action":"created"`)
	c.want(200, "POST /policies/large/move", `{"position": 1}`, `"position":1`)
	c.fault("POST /policies/large/move", `{"position": 3}`, "line 1: position: this must be from 1 to 2")
	c.want(200, "GET /policies/intake", "", `"position":2`, `"bound":1`)
	c.want(200, "GET /nodes/web-1/why", "", `"reason":"lacks roomy"`, `"fit":"bound"`)

	plan := fromJSON[models.Removal](c.t, c.want(200, "DELETE "+active+"?dry_run", "", `"binds":[{"policy":"intake"`)).Plan
	c.want(200, "PUT /policies/intake", `{"tags": ["frontend"], "model": "vetted", "enabled": false}`)
	c.want(409, "DELETE "+active+"?plan="+plan, "", "has changed since it was shown")
	c.fault("POST /active-models/remove", "{}", "line 1: active_models: either name")
	plan = fromJSON[models.Removal](c.t, c.want(200, "POST /active-models/remove?dry_run", `{"all": true}`, `"unbound":{"total":1`)).Plan
	c.want(200, "GET "+active, "", `"model_changed":true`)
	c.want(200, "POST /active-models/remove", `{"all": true, "plan": "`+plan+`"}`, `"removed":{"total":1`)
	c.want(404, "GET "+active, "")

	const roomy = `{"rule": "facts.memory_bytes > 1000"}`
	c.want(200, "POST /tags/try", roomy, `"matches":{"total":1`)
	c.want(200, "POST /tags/try", `{"name": "rack", "value": "facts.rack"}`, `there is no fact \"rack\"`)
	c.fault("POST /tags/try", "name: x\nrule: cpus > 1", "line 2: rule: at character 1: cpus is not known")
	c.want(201, "POST /tags?dry_run", `{"name": "roomy", "spec": `+roomy+`}`, `"reaches":{"total":1`, "Policy large then binds 1 node, such as web-1")
	c.want(404, "GET /tags/roomy", "")
	c.want(200, "PUT /tags/roomy", roomy)
	c.awaitModel("web-1", models.ModelWaiting)
	c.want(200, "GET /tags/roomy", "", `"nodes":1`, `"spec":{"rule"`)
	c.want(409, "DELETE /tags/roomy", "", "in use by policy large")

	for _, item := range []string{"/policies/large", "/policies/intake", "/models/vetted", "/tags/roomy"} {
		c.want(204, "DELETE "+item, "")
		c.want(404, "GET "+item, "")
	}
	c.want(200, "DELETE /active-models/web-1", "", `"binds":[]`)
}
