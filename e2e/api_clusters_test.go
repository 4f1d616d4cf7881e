package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"drover/handlers/api"
	"drover/models"
)

// cloudConnection is never dialled.
const cloudConnection = `{"kind": "openstack", "endpoint": "https://keystone.invalid/v3", "user": "drover", "project": "shop", "secret": "tr0ub4dor"}`

// awaitAction waits until an action has ended, and insists on how.
func (s *server) awaitAction(id fmt.Stringer, want models.ActionStatus) (a models.ActionDetail) {
	s.t.Helper()
	eventually(s.t, "the action ends", func() error {
		a = call[models.ActionDetail](s, http.MethodGet, "/actions/"+id.String(), "")
		return holds(a.Status.Final())
	})
	if a.Status != want {
		s.t.Fatalf("%s on %s is %s, want %s: %s", a.Kind, a.Target, a.Status, want, a.StatusReason)
	}
	return a
}

// accepted insists that a request starts an action and says where that is, and returns it at once.
func (c apiClient) accepted(target, body string) models.Action {
	c.t.Helper()
	got := c.send(target, body)
	if got.status != http.StatusAccepted {
		c.t.Fatalf("%s: status %d: %s", target, got.status, got.body)
	}
	a := fromJSON[models.Action](c.t, got.body)
	if at := got.header.Get("Location"); at != api.Prefix+"/actions/"+a.ID.String() {
		c.t.Errorf("%s: action %s is said to be at %q", target, a.ID, at)
	}
	return a
}

// does is accepted for an action that must succeed.
func (c apiClient) does(target, body string) models.ActionDetail {
	c.t.Helper()
	return c.awaitAction(c.accepted(target, body).ID, models.ActionSucceeded)
}

// furnishClusters makes one object of each kind, and no node.
func (c apiClient) furnishClusters() {
	c.t.Helper()
	c.want(201, "POST /connections", `{"name": "cloud", "spec": `+cloudConnection+`}`)
	c.want(201, "POST /profiles", `{"name": "box", "spec": {"type": "drover.sandbox"}}`)
	c.does("POST /clusters", `{"name": "pool", "spec": {"profile": "box", "max_size": 5, "rollout": "none", "config": {"node.name.format": "pool-$I"}}}`)
}

// walkClusters calls every route of connections, profiles, machines, clusters and actions on what furnishClusters made, and then deletes that.
func (c apiClient) walkClusters() {
	c.t.Helper()
	c.want(200, "PUT /connections/cloud", strings.Replace(cloudConnection, "tr0ub4dor", "(hidden)", 1), `"action":"unchanged"`)
	c.want(200, "GET /connections?kind=openstack", "", `"secret":"(hidden)"`)
	c.want(200, "GET /connections/cloud", "", `"secret":"(hidden)"`)
	c.want(200, "GET /profile-types", "", "drover.container-1.0", "drover.sandbox-1.0")
	c.want(200, "GET /profile-types/os.nova.server", "", `"name":"flavor"`)
	c.want(200, "PUT /profiles/next", `{"type": "drover.sandbox-1.0", "properties": {"facts": {"rack": 7}}}`, `"action":"created"`)
	c.want(200, "PATCH /profiles/next", `{"name": "racked"}`, `"name":"racked"`)
	c.want(200, "GET /profiles", "", `"built_in":true`, `"total":3`)
	c.want(200, "GET /profiles/box", "", `"clusters":["pool"]`)

	node := "/nodes/" + c.does("POST /nodes", `{"name": "solo", "profile": "box", "role": "spare"}`).TargetID.String()
	machine := fromJSON[models.Node](c.t, c.want(200, "GET "+node, "", `"status":"ACTIVE"`, `"role":"spare"`, `"index":-1`)).PhysicalID
	c.want(200, "PATCH "+node, `{"role": "primary", "tainted": true}`, `"role":"primary"`, `"tainted":true`)
	c.want(200, "GET "+node+"/details", "", `"root":`, `"error":""`)
	c.does("POST "+node+"/operations", `{"name": "stop"}`)
	c.does("POST "+node+"/check", "")
	c.want(200, "GET /nodes?status=ERROR&orphan=true&profile=box", "", `"total":1`, "stopped")
	c.does("POST "+node+"/recover", `{"operation": "reboot"}`)
	c.does("POST "+node+"/update", `{"profile": "racked", "tainted": false}`)
	c.want(200, "GET "+node, "", `"profile":"racked"`, `"status":"ACTIVE"`, machine)
	c.want(409, "POST "+node+"/token", "", "has an agent already")
	c.want(204, "DELETE "+node+"?release", "")
	adoption := `{"identity": "` + machine + `", "type": "drover.sandbox", "name": "found"}`
	c.want(200, "POST /nodes/adopt/preview", adoption, `"rack":7`)
	c.want(201, "POST /nodes/adopt", adoption, `"profile":"prof-found"`, machine)
	c.awaitOnline("found", true)

	c.does("POST /clusters/pool/resize", `{"number": 1}`)
	c.does("POST /clusters/pool/scale-out", "")
	c.does("POST /clusters/pool/members/add", `{"nodes": ["found"]}`)
	c.want(200, "GET /nodes?cluster=pool&sort=-index&limit=1", "", `"name":"found"`, `"index":3`, `"total":3`)
	c.does("POST /clusters/pool/members/remove", `{"nodes": ["pool-1"]}`)
	c.does("POST /clusters/pool/members/replace", `{"nodes": {"found": "pool-1"}}`)
	c.does("POST /clusters/pool/operations", `{"name": "stop", "filters": {"name": "pool-2"}}`)
	c.does("POST /clusters/pool/check", "")
	c.want(200, "GET /clusters?status=WARNING", "", `"active":1`, `"desired_capacity":2`)
	if a := c.does("POST /clusters/pool/recover", ""); len(a.Children) != 1 || a.Children[0].Target != "pool-2" {
		c.t.Errorf("the recovery had the parts %+v", a.Children)
	}
	c.does("PATCH /clusters/pool", `{"profile": "racked"}`)
	c.want(200, "GET /nodes?profile=racked", "", `"total":2`)
	scaled := c.does("POST /clusters/pool/scale-in", `{"count": 1}`)
	c.want(200, "GET /actions/"+scaled.ID.String()[:8], "", `"nodes_removed"`, `"destroys"`, `"action":"NODE_DELETE"`)
	c.want(200, "GET /actions?target=pool&action=CLUSTER_SCALE_IN", "", `"total":1`)
	saved := c.send("PUT /clusters/pool", `{"profile": "racked", "desired_capacity": 2, "health": {"max_sick": "50%", "recover": ["reboot"]}}`)
	if id := fromJSON[models.Change](c.t, saved.body).ActionID; id == nil || !strings.HasSuffix(saved.header.Get("Location"), id.String()) {
		c.t.Fatalf("saving a new size: %+v", saved)
	} else {
		c.awaitAction(id, models.ActionSucceeded)
	}
	c.want(200, "GET /clusters/pool", "", `"status":"ACTIVE"`, `"active":2`, `"health":"`)

	// In a freeze an action stands still, and its node has no agent.
	c.want(200, "PUT /freeze", "")
	late := c.accepted("POST /nodes", `{"name": "late", "profile": "box"}`)
	c.want(409, "DELETE /nodes/late", "", "force")
	c.accepted("POST /actions/"+late.ID.String()+"/cancel", "")
	c.awaitAction(late.ID, models.ActionCancelled)
	c.want(409, "POST /actions/"+late.ID.String()+"/cancel", "", "has ended")
	c.want(200, "DELETE /freeze", "")
	c.want(201, "POST /nodes/late/token", "", `"token":"drj_`, `"max_uses":1`)

	c.want(409, "DELETE /profiles/racked", "", "in use by cluster pool")
	for _, item := range []string{"/nodes/late?force=true", "/nodes/found", "/clusters/pool"} {
		c.does("DELETE "+item, "")
	}
	for _, item := range []string{"/profiles/racked", "/profiles/box", "/profiles/prof-found", "/connections/cloud"} {
		c.want(204, "DELETE "+item, "")
	}
	c.want(200, "GET /clusters", "", `"total":0`)
}

func TestAPIDestroysOnlyWhatItsDryRunNamed(t *testing.T) {
	t.Parallel()
	c := startAPI(t)
	c.furnishClusters()
	c.does("POST /clusters/pool/resize", `{"number": 3}`)
	c.want(201, "POST /profiles", `{"name": "restored", "spec": {"type": "drover.sandbox", "properties": {"snapshot": "monday"}}}`)
	c.want(201, "POST /profiles", `{"name": "racked", "spec": {"type": "drover.sandbox", "properties": {"facts": {"rack": 7}}}}`)
	for _, name := range []string{"pool-1", "pool-2", "pool-3"} {
		c.awaitOnline(name, true)
	}
	before := c.want(200, "GET /actions", "")
	foresee := func(target, body, want string) api.Accepted {
		t.Helper()
		got := c.send(target, body)
		a := fromJSON[api.Accepted](t, got.body)
		var names []string
		for _, n := range models.ReachOf(a.Outputs.Destroys).Nodes {
			names = append(names, n.Name)
		}
		if got.status != 202 || got.header.Get("Location") != "" || strings.Join(names, " ") != want || len(names) != len(a.Outputs.Destroys) {
			t.Errorf("%s %s: want it to destroy %q, got %+v", target, body, want, got)
		}
		return a
	}
	const all = "pool-1 pool-2 pool-3"
	foresee("DELETE /clusters/pool?dry_run", "", all)
	foresee("DELETE /clusters/pool?dry_run&release", "", "")
	foresee("DELETE /clusters/pool?dry_run", `{"release": true}`, "")
	foresee("DELETE /nodes/pool-2?dry_run", "", "pool-2")
	foresee("PATCH /clusters/pool?dry_run", `{"profile": "restored"}`, all)
	foresee("PATCH /clusters/pool?dry_run", `{"profile": "racked"}`, "")
	foresee("POST /nodes/pool-1/update?dry_run", `{"profile": "restored", "name": "pool-1"}`, "pool-1")
	foresee("POST /nodes/pool-1/recover?dry_run", "", "pool-1")
	foresee("POST /nodes/pool-1/recover?dry_run", `{"operation": "reboot"}`, "")
	foresee("POST /clusters/pool/members/remove?dry_run", `{"nodes": ["pool-1"], "destroy": true}`, "pool-1")
	foresee("POST /clusters/pool/resize?dry_run", `{"number": 1}`, "pool-2 pool-3")
	foresee("POST /clusters?dry_run", `{"name": "more", "spec": {"profile": "box", "min_size": 2}}`, "")
	const smaller = `{"profile": "box", "desired_capacity": 2}`
	saves := map[string]string{"PUT /clusters/pool": smaller, "POST /apply": `{"kind": "Cluster", "name": "pool", "spec": ` + smaller + `}`}
	plan := foresee("POST /clusters/pool/scale-in?dry_run", "", "pool-3").Plan
	for target, body := range saves {
		c.want(200, target+"?dry_run&plan="+plan, body, "This destroys 1 machine.", `"destroys":[{`, `"plan":"`+plan+`"`)
	}
	if after := c.want(200, "GET /actions", ""); after != before {
		t.Fatalf("the dry runs left %s", after)
	}

	c.want(200, "PATCH /nodes/pool-1", `{"tainted": true}`)
	c.want(409, "POST /clusters/pool/scale-in?plan="+plan, "", "would now destroy other machines")
	for target, body := range saves {
		c.want(409, target+"?plan="+plan, body, "would now destroy other machines")
	}
	c.does("POST /clusters/pool/scale-in?plan="+foresee("POST /clusters/pool/scale-in?dry_run", "", "pool-1").Plan, "")
	c.want(404, "GET /nodes/pool-1", "")

	c.fault("DELETE /clusters/pool?relase=true", "", `relase: unknown parameter: did you mean "release"?`)
	c.fault("POST /clusters/pool/resize", "strict: yes\nnumber: 6", "line 2: number: a size of 6 is above the max_size of 5")
	c.fault("POST /clusters", "name: x\nspec:\n  profile: box\n  health: {interval: 1ms}", "line 4: health.interval:")
	c.fault("POST /clusters", "spec: {profile: box}\nname: POOL", "line 2: name: there is already a cluster")
	c.fault("POST /nodes", "name: x\nprofile: absent", `line 2: profile: there is no profile "absent"`)
	if got := c.want(422, "PUT /connections/cloud", "{kind: openstack, secret: abc, tr0ub4dor}") + c.want(200, "GET /events", ""); strings.Contains(got, "tr0ub4dor") {
		t.Errorf("a secret shows in %s", got)
	}
}
