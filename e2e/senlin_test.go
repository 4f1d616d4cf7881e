package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"drover/models/spec"
	"drover/services/fleettest"
)

func TestSenlinVersions(t *testing.T) {
	t.Parallel()
	c := startSenlin(t)
	version := `{"id":"1.0","status":"CURRENT","min_version":"1.0","max_version":"1.14","links":[{"rel":"self","href":"` + c.url + senlinRoot + `"}]}`
	for _, end := range []string{"", "/"} {
		if got := c.request("", "GET", senlinRoot+end, ""); got.status != 200 || got.body != `{"version":`+version+"}\n" {
			t.Errorf("the version: %d %s", got.status, got.body)
		}
		if got := c.request("", "GET", "/clustering"+end, ""); got.status != 300 || got.body != `{"versions":[`+version+"]}\n" {
			t.Errorf("the versions: %d %s", got.status, got.body)
		}
	}
	const header = "OpenStack-API-Version"
	for asked, want := range map[string]string{"": "1.0", "clustering 1.7": "1.7", "Clustering  LATEST": "1.14", "compute 2.9, clustering 1.14": "1.14", "compute 2.9": "1.0"} {
		if got := c.send("GET /nodes/", "", header, asked); got.body != `{"nodes":[]}`+"\n" || got.header.Get(header) != "clustering "+want || got.header.Get("Vary") != header {
			t.Errorf("asking for %q: %d %v %s", asked, got.status, got.header, got.body)
		}
	}
	for _, asked := range []string{"", "1", "1.x", "1.07", "1.2.3"} {
		c.refuses("400 BadRequest", "GET /nodes", "", "is not a version", header, "clustering "+asked)
	}
	for _, asked := range []string{"1.15", "2.0", "1.99999999999999999999"} {
		c.refuses("406 NotAcceptable", "GET /nodes", "", "from 1.0 to 1.14", header, "clustering "+asked)
	}
	if got := c.request(c.token, "GET", senlinRoot+"/build-info", ""); got.status != 200 {
		t.Errorf("with a bearer token: %d %s", got.status, got.body)
	}
}

func TestSenlinObjects(t *testing.T) {
	t.Parallel()
	c := startSenlin(t)
	created := c.does("POST /clusters", `{"cluster": {"name": "web", "profile_id": "box", "min_size": "1", "max_size": null, "timeout": null, "metadata": null}}`)
	member := keyOf(created, "outputs.nodes_added").Items()[0].Text()
	c.ends("FAILED", c.starts("POST /nodes", `{"node": {"name": "adopt", "profile_id": "broken", "cluster_id": null, "role": null}}`))
	c.enrolOnly("rack 7/a%", spec.Values{"cpus": spec.IntValue(4)})

	const owner = " user project domain"
	for path, want := range map[string]string{
		"/profiles": "id name type spec metadata created_at updated_at" + owner,
		"/nodes":    "id name cluster_id index role profile_id profile_name physical_id status status_reason metadata data dependents tainted init_at created_at updated_at" + owner,
		"/clusters": "id name profile_id profile_name min_size max_size desired_capacity timeout status status_reason nodes policies config metadata data dependents init_at created_at updated_at" + owner,
		"/actions":  "id name action target cluster_id cause status status_reason owner interval timeout start_time end_time inputs outputs data depends_on depended_by created_at updated_at" + owner,
		"/events":   "id timestamp oid oname otype cluster_id action status status_reason level meta_data" + owner,
	} {
		for _, row := range c.get(path).Items() {
			if got := row.Fields().Names(); !slices.Equal(got, slices.Sorted(strings.FieldsSeq(want))) {
				t.Errorf("%s has the fields %v", path, got)
			}
			for key, value := range row.Fields() {
				if value.IsZero() && !slices.Contains([]string{"physical_id", "created_at", "owner", "user", "domain"}, key) {
					t.Errorf("%s has a null %s", path, key)
				}
			}
			if alone := c.get(path + "/" + keyOf(row, "id").Text()[:8]); keyOf(alone, "id").Text() != keyOf(row, "id").Text() || len(alone.Fields()) != len(row.Fields()) {
				t.Errorf("%s lists %s and shows %s", path, row.Text(), alone.Text())
			}
		}
	}
	hasFields(t, c.get("/clusters/web"), "desired_capacity=1", "max_size=-1", "timeout=3600", `nodes=["`+member+`"]`)
	hasFields(t, c.get("/profiles/host"), `spec={"description":"A machine that joined by itself","properties":{},"type":"drover.host","version":"1.0"}`)
	hasFields(t, c.get("/nodes/adopt?show_details=True"), "status=ERROR", "physical_id=", "created_at=", "details={}")
	hasFields(t, c.get("/nodes/"+url.PathEscape("rack 7/a%")+"?show_details=true"), "profile_name=host", "details.cpus=4")
	hasColumn(t, c.get("/events?oname=adopt"), "status", "start", "error")
	hasColumn(t, c.get("/events?level=40&level=warning"), "oname", "adopt")
	hasColumn(t, c.get("/nodes?name=ADOPT&global_project=False"), "id")
	hasColumn(t, c.get("/nodes?status=warning&status=error"), "name", "adopt")
	hasColumn(t, c.get("/actions?cluster_id=nope"), "id")
	hasColumn(t, c.get("/events?cluster_id=nope"), "id")

	// An edit that is over at once still starts before it ends, and leaves the node's health alone.
	for i := range 8 {
		c.does("PATCH /nodes/adopt", fmt.Sprintf(`{"node": {"role": "r%d"}}`, i))
	}
	hasColumn(t, c.get("/events?action=NODE_UPDATE"), "status", slices.Repeat([]string{"start", "end"}, 8)...)
	c.does("PATCH /nodes/adopt", `{"node": {"role": ""}}`)
	hasFields(t, c.get("/nodes/adopt"), "status=ERROR", "role=")

	c.does("PATCH /nodes/"+member, `{"node": {"metadata": {"big": 12345678901234567890, "a/b": null, "nics": [{"v": 6, "ip": "::1"}, {"v": 4, "ip": "10.0.0.1"}]}}}`)
	for path, want := range map[string][]string{
		"index": {"1"}, "$.metadata.big": {"12345678901234567890"}, "metadata.nics[0].ip": {"::1"}, "metadata.nics[?@.v==4].ip": {"10.0.0.1"},
		"$..ip": {"::1"}, "metadata['a/b']": {""}, "metadata.nope": {}, "details.status": {"the sandbox is running"},
	} {
		hasColumn(t, c.get("/clusters/web/attrs/"+url.PathEscape(path)), "value", want...)
	}

	recovered := c.does("POST /nodes/"+member+"/actions", `{"recover": {"operation": "Reboot", "operation_params": {"type": "soft"}, "delete_timeout": "7", "force_recreate": true}}`)
	hasFields(t, recovered, "inputs.operation=reboot", "inputs.soft=true", "inputs.delete_timeout=7 seconds", "inputs.force=true")
	c.does("POST /nodes/"+member+"/ops", `{"reboot": null}`)
	c.does("POST /clusters/web/actions", `{"check": null}`)

	// History is found by the name that a deleted cluster had.
	c.does("DELETE /clusters/web", "")
	hasColumn(t, c.get("/actions?cluster_id=web&action=CLUSTER_CREATE"), "id", keyOf(created, "id").Text())
	hasColumn(t, c.get("/events?cluster_id="+keyOf(created, "target").Text()+"&action=CLUSTER_DELETE"), "status", "start", "end")
}

func TestSenlinRefusals(t *testing.T) {
	t.Parallel()
	c := startSenlin(t)
	created := keyOf(c.does("POST /clusters", `{"cluster": {"name": "web", "profile_id": "box", "min_size": 1, "config": {"node.name.format": "web-$I"}}}`), "id").Text()
	c.does("POST /clusters", `{"cluster": {"name": "hosts", "profile_id": "host"}}`)
	for _, name := range []string{"twin", "twin", "metal"} {
		c.enrolOnly(name, nil)
	}
	const bad, missing, unsupported = "400 BadRequest", "404 ResourceNotFound", "409 FeatureNotSupported"
	for _, r := range [][4]string{
		{missing, "GET /nodes/nope", "", `there is no node "nope"`},
		{missing, "GET /actions/" + created[:7], "", "there is no action"},
		{missing, "GET /actions/" + created[:7] + "%25", "", "there is no action"},
		{missing, "GET /events/%20", "", "there is no event"},
		{missing, "GET /nodes/a%00b", "", "there is no node"},
		{missing, "POST /clusters/nope/actions", `{"check": {}}`, "there is no cluster"},
		{missing, "GET /clusters/nope/policies", "", "there is no cluster"},
		{missing, "GET /nodez", "", "no such route"},
		{"405 MethodNotAllowed", "PUT /nodes/web-1", "", "DELETE, GET, PATCH"},
		{"400 MultipleChoices", "GET /nodes/twin", "", "Multiple"},
		{"400 MultipleChoices", "POST /clusters/hosts/actions", `{"add_nodes": {"nodes": ["twin"]}}`, "Multiple"},

		{bad, "GET /nodes?colour=red", "", "no such filter"},
		{bad, "GET /nodes?=red", "", "a filter has a name"},
		{bad, "GET /nodes?status=ASLEEP", "", "ACTIVE"},
		{bad, "GET /nodes?sort=cluster_id", "", "sort"},
		{bad, "GET /nodes?sort=name:up", "", "desc"},
		{bad, "GET /nodes?limit=0", "", "limit"},
		{bad, "GET /nodes?marker=" + created, "", "not the full id of a row"},
		{bad, "GET /nodes?global_project=True", "", "one domain"},
		{bad, "GET /nodes?" + strings.Repeat("cluster_id=web&", 101), "", "at most 100 values"},
		{bad, "GET /nodes/web-1?show_details=maybe", "", "not true or false"},
		{bad, "DELETE /nodes/metal?dry_run=true", "", "unknown parameter"},
		{bad, "DELETE /nodes/metal", `{"release": true}`, "unknown key"},
		{bad, "GET /clusters/web/attrs/a%5B", "", "not a JSON path"},
		{bad, "GET /clusters/web/attrs/$..*..*", "", "only once"},
		{bad, "GET /clusters/web/attrs/" + strings.Repeat("a", 513), "", "at most 512"},

		{bad, "POST /nodes", "", `the one key "node"`},
		{bad, "POST /nodes", `{"name": "x", "profile_id": "box"}`, `the one key "node"`},
		{bad, "POST /nodes", `{"node": {"name": "x"`, "not JSON"},
		{bad, "POST /nodes", `[]`, "mapping"},
		{bad, "POST /nodes", `{"node": {"metadata": ` + strings.Repeat(`{"a":`, 200) + "1" + strings.Repeat("}", 202), "100"},
		{bad, "POST /nodes", `{"node": {"name": "x", "profile": "box"}}`, "profile_id"},
		{bad, "POST /nodes", `{"node": {"name": "x", "profile_id": "box", "cluster_id": "nope"}}`, `there is no cluster "nope"`},
		{bad, "POST /nodes", `{"node": {"name": "x", "profile_id": "box", "cluster_id": "hosts"}}`, "of type drover.host-1.0"},
		{bad, "PATCH /nodes/web-1", `{"node": {"name": null, "metadata": {}}}`, "changes nothing"},
		{bad, "POST /nodes/web-1/actions", `{"check": {}, "recover": {}}`, "one key"},
		{bad, "POST /nodes/web-1/actions", `{"chekc": {}}`, "check"},
		{bad, "POST /nodes/web-1/actions", `{"recover": {"operation": "pray"}}`, "recreate"},
		{bad, "POST /nodes/web-1/actions", `{"recover": {"check_capacity": true}}`, "unknown key"},
		{bad, "POST /nodes/web-1/actions", `{"recover": {"delete_timeout": -1}}`, "negative"},
		{bad, "POST /nodes/web-1/ops", `{"reboot": {"type": "GENTLE"}}`, "SOFT"},
		{bad, "POST /nodes/adopt-preview", `{"identity": "x", "type": "nope-1.0"}`, "there is no profile type"},
		{unsupported, "POST /nodes/metal/actions", `{"recover": {}}`, "cannot recover"},
		{unsupported, "POST /clusters/hosts/actions", `{"recover": {}}`, "cannot recover"},
		{"409 ResourceInUse", "DELETE /nodes/web-1", "", "below the min_size"},

		{bad, "POST /clusters", `{"cluster": {"name": "x", "profile_id": "box", "max_size": "many"}}`, "not a whole number"},
		{bad, "POST /clusters", `{"cluster": {"name": "x", "profile_id": "box", "timeout": 18446744074}}`, "out of range"},
		{bad, "POST /clusters", `{"cluster": {"name": "x", "profile_id": "box", "max_size": 0, "desired_capacity": 1}}`, "above the max_size of 0"},
		{bad, "PATCH /clusters/web", `{"cluster": {"profile_only": false}}`, "changes nothing"},
		{bad, "PATCH /clusters/web", `{"cluster": {"config": "[1]"}}`, "config"},
		{bad, "POST /clusters/web/actions", `{"scale_out": {"count": 0}}`, "from 1 to"},
		{bad, "POST /clusters/web/actions", `{"resize": {"adjustment_type": "EXACT_CAPACITY", "number": 0}}`, "below the min_size"},
		{bad, "POST /clusters/web/ops", `{"stop": {"filters": {"role": "none"}}}`, "no member"},
		{bad, "POST /clusters/web/ops", `{"stop": {"filters": {"index": 1}}}`, "filters.index"},

		{"400 InvalidSpec", "POST /profiles", `{"profile": {"name": "x", "spec": {"type": "drover.sandbox", "version": "2.0"}}}`, "there is no profile type"},
		{"400 InvalidSpec", "POST /profiles/validate", `{"profile": {"spec": {}}}`, "a type is required"},
		{bad, "POST /profiles", `{"profile": {"name": "a b", "spec": {"type": "drover.sandbox", "version": 1}}}`, "is not a name"},
		{bad, "PATCH /profiles/box", `{"profile": {"spec": {"type": "drover.sandbox"}}}`, "never changes"},
		{bad, "PATCH /profiles/box", `{"profile": {"name": null}}`, "changes nothing"},
		{"409 ResourceInUse", "DELETE /profiles/box", "", "in use by cluster web"},

		{bad, "PATCH /actions/" + created, `{"action": {"status": "READY"}}`, "CANCELLED"},
		{"409 ActionImmutable", "PATCH /actions/" + created + "?force=true", `{"action": {"status": "CANCELLED"}}`, "has ended already"},
		{unsupported, "POST /policies", `{}`, "`health` block"},
		{unsupported, "POST /policies/validate", `{}`, "`rollout` block"},
		{unsupported, "POST /receivers", `{}`, "receivers"},
		{unsupported, "POST /clusters/web/actions", `{"complete_lifecycle": {}}`, "lifecycle hooks"},
	} {
		c.refuses(r[0], r[1], r[2], r[3])
	}
	hasColumn(t, c.get("/nodes?sort=name"), "name", "metal", "twin", "twin", "web-1")

	// A body above the limit is refused before it is sent.
	unsent, _ := io.Pipe()
	defer unsent.Close()
	large := fleettest.Must(http.NewRequestWithContext(t.Context(), http.MethodPost, c.url+senlinRoot+"/profiles", unsent))(t)
	large.ContentLength, large.Header = 8<<20+1, http.Header{"X-Auth-Token": {c.token}}
	got, err := http.DefaultClient.Do(large)
	if err != nil || got.StatusCode != http.StatusRequestEntityTooLarge {
		t.Fatalf("a large body: %v, %v", got, err)
	}
	got.Body.Close()

	// While Drover is frozen, an action stays open.
	c.cli("freeze")
	creation := c.starts("POST /nodes", `{"node": {"name": "slow", "profile_id": "box"}}`)
	c.starts("POST /clusters", `{"cluster": {"name": "slow", "profile_id": "box", "desired_capacity": 1}}`)
	for _, path := range []string{"/nodes/slow", "/clusters/slow"} {
		c.refuses("409 ActionConflict", "POST "+path+"/actions", `{"check": {}}`, "has an action in progress")
		c.refuses("409 ActionInProgress", "DELETE "+path, "", "force the deletion")
		c.refuses("409 ActionInProgress", "DELETE "+path, `{"force": false}`, "force the deletion")
	}
	deletions := []string{c.starts("DELETE /nodes/slow", `{"force": true}`), c.starts("DELETE /clusters/slow?force=true", "")}
	c.cli("resume")
	c.ends("CANCELLED", creation)
	for _, id := range deletions {
		c.ends("SUCCEEDED", id)
	}
}

func TestSenlinKeepsCallersApartOnEveryRoute(t *testing.T) {
	t.Parallel()
	c := startSenlin(t)
	action := c.does("POST /clusters", `{"cluster": {"name": "web", "profile_id": "box", "desired_capacity": 1}}`)
	first := func(list string) string { return columnOf(c.get(list), "id")[0] }
	node, cluster, profile, event := first("/nodes"), first("/clusters"), first("/profiles?name=box"), first("/events")
	aim := strings.NewReplacer("NODE", node, "CLUSTER", cluster, "PROFILE", profile, "EVENT", event, "ACTION", keyOf(action, "id").Text())
	const adoption = `{"type": "drover.sandbox-1.0", "identity": "x"}`
	// Each route has a body that would be accepted, where it is aimed at an object.
	routes := map[spec.Permission]map[string]string{
		spec.PermitRead: {
			"GET /build-info": "", "GET /profile-types": "", "GET /profile-types/drover.host-1.0": "", "GET /profile-types/drover.host-1.0/ops": "",
			"GET /profiles": "", "GET /profiles/PROFILE": "", "GET /nodes": "", "GET /nodes/NODE": "", "GET /nodes/NODE?show_details=true": "",
			"GET /clusters": "", "GET /clusters/CLUSTER": "", "GET /clusters/CLUSTER/attrs/name": "", "GET /clusters/CLUSTER/policies": "",
			"GET /actions": "", "GET /actions/ACTION": "", "GET /policies": "", "GET /policy-types": "", "GET /receivers": "",
		},
		spec.PermitLogs: {"GET /events": "", "GET /events/EVENT": ""},
		spec.PermitOperate: {
			"POST /nodes": "", "PATCH /nodes/NODE": `{"node": {"role": "x"}}`, "DELETE /nodes/NODE": "", "POST /nodes/NODE/actions": `{"recover": {}}`,
			"POST /nodes/NODE/ops": `{"stop": {}}`, "POST /clusters/CLUSTER/actions": `{"scale_in": {}}`, "POST /clusters/CLUSTER/ops": `{"stop": {}}`,
			"PATCH /actions/ACTION": `{"action": {"status": "CANCELLED"}}`, "POST /receivers/x/notify": "", "POST /webhooks/x/trigger": "",
		},
		spec.PermitAuthor: {
			"POST /profiles": "", "POST /profiles/validate": "", "PATCH /profiles/PROFILE": `{"profile": {"name": "x"}}`, "DELETE /profiles/PROFILE": "",
			"POST /nodes/adopt": adoption, "POST /nodes/adopt-preview": adoption,
			"POST /clusters": "", "PATCH /clusters/CLUSTER": `{"cluster": {"name": "x"}}`, "DELETE /clusters/CLUSTER": "",
			"POST /policies": "", "PATCH /policies/x": "", "DELETE /policies/x": "", "POST /receivers": "", "DELETE /receivers/x": "",
		},
	}
	c.cli("domain", "create", "acme")
	outsider := c.with("outsider", "--permission", "admin", "--domain", "acme")
	holders := map[spec.Permission]senlinClient{}
	for permission := range routes {
		holders[permission] = c.with("may-"+string(permission), "--permission", string(permission))
	}
	before := c.get("/actions")
	for needs, targets := range routes {
		for route, body := range targets {
			target := aim.Replace(route)
			for _, token := range []string{"", "dra_WRONG", c.joinToken} {
				senlinClient{c.server, token}.refuses("401 Unauthorized", target, body, "token")
			}
			for has, holder := range holders {
				if needs != spec.PermitRead && has != needs {
					holder.refuses("403 Forbidden", target, body, string(needs))
				} else if strings.HasPrefix(target, "GET") {
					holder.want(200, target, "")
				}
			}
			if target != route {
				outsider.refuses("404 ResourceNotFound", target, body, "there is no")
			}
			outsider.refuses("404 ResourceNotFound", target, body, "there is no domain", "X-Drover-Domain", "default")
		}
	}
	senlinClient{c.server, ""}.refuses("401 Unauthorized", "GET /nodez", "", "X-Auth-Token")

	for _, list := range []string{"/nodes", "/clusters", "/profiles?name=box", "/actions", "/events", "/actions?cluster_id=CLUSTER", "/actions?target=NODE", "/events?oid=NODE"} {
		hasColumn(t, outsider.get(aim.Replace(list)), "id")
	}
	outsider.does("POST /clusters", `{"cluster": {"name": "web", "profile_id": "host"}}`)
	for target, body := range map[string]string{
		"GET /nodes?cluster_id=CLUSTER": "", "GET /nodes?marker=NODE": "", "GET /events?marker=EVENT": "",
		"POST /nodes":                `{"node": {"name": "x", "profile_id": "PROFILE"}}`,
		"POST /clusters":             `{"cluster": {"name": "x", "profile_id": "PROFILE"}}`,
		"POST /clusters/web/actions": `{"add_nodes": {"nodes": ["NODE"]}}`,
	} {
		outsider.refuses("400 BadRequest", aim.Replace(target), aim.Replace(body), map[bool]string{true: "not the full id", false: "there is no"}[strings.Contains(target, "marker")])
	}
	if after := c.get("/actions"); !after.Equal(before) {
		t.Errorf("the refused requests have left %s", after.Text())
	}

	// The permission that a route names is also enough.
	holders[spec.PermitAuthor].does("POST /clusters", `{"cluster": {"name": "idle", "profile_id": "box"}}`)
	holders[spec.PermitAuthor].does("DELETE /clusters/idle", "")
	holders[spec.PermitOperate].does("DELETE /nodes/"+node, "")
	outsider.refuses("400 BadRequest", "GET /nodes?marker="+node, "", "not the full id")
}
