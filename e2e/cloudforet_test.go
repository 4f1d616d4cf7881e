package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"drover/models/spec"
)

func TestCloudforetMethods(t *testing.T) {
	t.Parallel()
	for name, way := range map[string]struct {
		gateway string
		tls     bool
	}{"grpcurl": {"", false}, "grpcurl over TLS": {"", true}, "curl": {"/plugin", false}, "curl over TLS with v1": {"/plugin/v1", true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var flags []string
			var cert, key string
			if way.tls {
				cert, key = loopbackCertificate(t)
				flags = []string{"--tls-cert", cert, "--tls-key", key}
			}
			c := startCloudforet(t, flags...)
			c.gateway, c.authority = way.gateway, cert
			c.runPlugin(c.admitSupervisor())
		})
	}
}

// admitSupervisor takes one from its first publication to ENABLED, and returns the field that names it.
func (c cloudforet) admitSupervisor() (id string) {
	info := func(state, more string) string {
		return `{"supervisor_id": "ID", "hostname": "rack.example", "domain_id": "DOMAIN", "created_at": "TIME", "updated_at": "TIME", "state": "` + state + `", ` + more + `}`
	}
	// The daemon asks what to run before it has ever published.
	c.gives("list_plugins", `{"hostname": "rack.example"}`, `{}`)
	c.refuses("publish", `{"name": "rack", "hostname": " "}`, "InvalidArgument ERROR_REQUIRED_PARAMETER", "hostname")
	const first = `"name": "rack", "labels": {"zone": "eu", "gpu": ""}, "tags": {"teams": ["x"], "rack": 7, "owner": {"on_call": true, "phone": null}}`
	answer := c.gives("publish", `{"name": "rack", "hostname": "rack.example", "secret_key": "sesame", "labels": [" Zone = eu", "gpu", ""],
		"tags": {"teams": ["x"], "rack": 7, "owner": {"on_call": true, "phone": null}}}`, info("PENDING", first))
	id = `"supervisor_id": "` + answer["supervisor_id"].Text() + `"`
	c.refuses("publish", `{"name": "rack", "hostname": "rack.example", "secret_key": "barley"}`, "PermissionDenied ERROR_PERMISSION_DENIED")
	c.gives("get", `{`+id+`, "domain_id": "`+answer["domain_id"].Text()+`"}`, info("PENDING", first))
	c.refuses("get", `{"supervisor_id": "supervisor-000000000000"}`, "NotFound ERROR_NOT_FOUND")
	c.refuses("enable", `{`+id+`}`, "FailedPrecondition ERROR_SUPERVISOR_STATE")

	const labels = `"labels": {"cores": "8", "ssd": "true"}`
	c.gives("register", `{`+id+`, "domain_id": "default", "priority": 5, "is_public": true, "labels": {"cores": 8, "ssd": true}, "tags": {}}`,
		info("ENABLED", `"name": "rack", "is_public": true, `+labels))
	const edited = `"name": "rack-1", "is_public": true, ` + labels
	c.gives("update", `{`+id+`, "name": "rack-1", "is_public": false, "priority": 0}`, info("ENABLED", edited))
	c.gives("stat", `{"query": {"distinct": "priority"}}`, `{"results": [5]}`)
	c.refuses("stat", `{}`, "InvalidArgument ERROR_REQUIRED_PARAMETER", "query")
	c.refuses("update", `{`+id+`, "labels": {"zone": ["eu"]}}`, "InvalidArgument ERROR_SUPERVISOR_UPDATE", "zone")
	c.gives("disable", `{`+id+`}`, info("DISABLED", edited))
	c.gives("list", `{"name": "rack-1", "is_public": true}`, `{"total_count": 1, "results": [`+info("DISABLED", edited)+`]}`)
	c.refuses("list", `{"query": {"filter": [{"k": "secret_key", "v": "sesame", "o": "eq"}]}}`, "InvalidArgument ERROR_DB_QUERY")
	c.gives("enable", `{`+id+`}`, info("ENABLED", edited))
	return id
}

// runPlugin plays a supervisor that only calls list_plugins and publish, and those who use its plugin.
func (c cloudforet) runPlugin(id string) {
	endpoint, stop := startCollector(c.t)
	instance := func(state string) string {
		info := `{"plugin_id": "aws", "version": "1.0", "managed": true, "domain_id": "DOMAIN", "supervisor_id": "ID", "supervisor_name": "rack-1", "state": "` + state + `"`
		if state == "ACTIVE" || state == "RE_PROVISIONING" {
			info += fmt.Sprintf(`, "endpoint": %q, "endpoints": [%[1]q]`, endpoint)
		}
		return info + "}"
	}
	listed := func(state string) string { return `{"total_count": 1, "results": [` + instance(state) + `]}` }
	publish := func() {
		c.gives("publish", fmt.Sprintf(`{"name": "rack", "hostname": "rack.example", "secret_key": "sesame",
			"plugin_info": [{"plugin_id": "aws", "version": "1.0", "state": "ACTIVE", "endpoint": %q}]}`, endpoint), "")
	}
	const fetch, auto = `{"hostname": "rack.example"}`, `{"plugin_id": "aws", "upgrade_mode": "AUTO", "version": "ignored"}`
	ref := `{` + id + `, "plugin_id": "aws", "version": "1.0"}`

	c.refuses("get_plugin_endpoint", auto, "NotFound ERROR_PLUGIN_NOT_FOUND")
	c.declare("aws", `replicas: 0, resource_type: inventory.Collector, versions: [{version: "1.0", image: "localhost/aws:1.0"}]`)
	c.refuses("get_plugin_endpoint", `{"plugin_id": "aws"}`, "InvalidArgument ERROR_REQUIRED_PARAMETER", "version")
	c.refuses("get_plugin_endpoint", `{"plugin_id": "aws", "version": "9"}`, "InvalidArgument ERROR_INVALID_PLUGIN_VERSION")
	c.refuses("get_plugin_endpoint", `{"plugin_id": "aws", "upgrade_mode": "AUTO", "labels": {"cores": 4}}`, "FailedPrecondition ERROR_NO_POSSIBLE_SUPERVISOR", "cores=4")
	caller := launch(c.t, c.command("get_plugin_endpoint", auto))
	c.comesTo("list_plugins", fetch, listed("PROVISIONING"))
	c.refuses("recover_plugin", ref, "FailedPrecondition ERROR_PLUGIN_STATE_CHANGE")
	publish()
	caller.await(c.t, endpoint)
	c.gives("get_plugin_endpoint", `{"plugin_id": "aws", "version": "1.0"}`, fmt.Sprintf(`{"endpoint": %q, "updated_version": "1.0"}`, endpoint))
	c.gives("get_plugin_metadata", `{"plugin_id": "aws", "version": "1.0", "options": {"region": ["eu", 1]}}`, `{"metadata": {"echo": {"region": ["eu", 1]}}}`)
	c.refuses("get_plugin_metadata", auto, "FailedPrecondition ERROR_PLUGIN_INIT", "ERROR_REQUIRED_PARAMETER: options.region")
	c.gives("list_plugins", `{"state": "ERROR"}`, `{}`)

	c.refuses("recover_plugin", `{"supervisor_id": "supervisor-000000000000", "plugin_id": "aws", "version": "1.0"}`, "NotFound ERROR_NOT_SUPPORT_RECOVER_PLUGIN")
	c.gives("recover_plugin", ref, instance("RE_PROVISIONING"))
	publish() // it was on its way, and must not undo that
	c.gives("list_plugins", fetch, listed("RE_PROVISIONING"))
	publish()
	c.gives("notify_failure", ref, `{}`)
	c.gives("list_plugins", `{`+id+`, "state": "ACTIVE"}`, listed("ACTIVE"))
	stop()
	c.refuses("get_plugin_metadata", auto, "FailedPrecondition ERROR_PLUGIN_INIT", "connection refused")
	c.gives("notify_failure", ref, `{}`)
	c.gives("list_plugins", fetch, listed("ERROR"))

	c.refuses("deregister", `{`+id+`}`, "FailedPrecondition ERROR_INSTALLED_PLUGIN_EXIST")
	idle := c.gives("publish", `{"name": "idle", "hostname": "idle.example"}`, "")["supervisor_id"].Text()
	c.gives("deregister", `{"supervisor_id": "`+idle+`"}`, `{}`)
	c.refuses("deregister", `{"supervisor_id": "`+idle+`"}`, "NotFound ERROR_NOT_FOUND")
}

func TestCloudforetQueriesArriveWhole(t *testing.T) {
	t.Parallel()
	c := startCloudforet(t)
	for name, more := range map[string]string{"alpha": `["zone=eu"], "tags": {"teams": ["x", "y"]}`, "beta": `["zone=eu"]`, "gamma": `["zone=us"], "tags": {"teams": ["x"]}`} {
		c.gives("publish", fmt.Sprintf(`{"name": %q, "hostname": "%[1]s.example", "labels": %s}`, name, more), "")
		c.gives("register", fmt.Sprintf(`{"supervisor_id": %q}`, name), "")
	}
	c.gives("disable", `{"supervisor_id": "beta"}`, "")
	for _, call := range [][3]string{
		{"list", `{"filter":[{"k":"state","v":"ENABLED","o":"eq"}], "keyword":"ALP mm", "sort":[{"key":"name","desc":true}], "page":{"start":2,"limit":1}, "only":["name"]}`,
			`{"results":[{"name":"alpha"}], "total_count":2}`},
		{"stat", `{"aggregate":[{"unwind":{"path":"tags.teams"}}, {"group":{"keys":[{"k":"tags.teams","n":"team"}], "fields":[{"o":"count","n":"n"}]}}, {"sort":[{"key":"n","desc":true}]}]}`,
			`{"results":[{"team":"x","n":2},{"team":"y","n":1}]}`},
		{"stat", `{"distinct":"labels.zone"}`, `{"results":["eu","us"]}`},

		{"list", `{"count_only":true, "filter_or":[{"key":"name","value":["beta"],"operator":"in"}, {"key":"labels.zone","value":"us","operator":"eq"}]}`, `{"total_count":2}`},
		{"list", `{"minimal":true, "filter":[{"k":"tags.teams","v":null,"o":"eq"}]}`,
			`{"results":[{"supervisor_id":"ID","name":"beta","state":"DISABLED","labels":{"zone":"eu"}}], "total_count":1}`},
		{"stat", `{"distinct":"name", "keyword":"alp bet", "filter":[{"k":"name","v":"gamma","o":"not"}], "page":{"start":2,"limit":5}}`, `{"results":["beta"], "total_count":2}`},
		{"stat", `{"distinct":"name", "filter_or":[{"k":"name","v":"delta","o":"eq"}]}`, `{"results":[]}`},
		{"stat", `{"aggregate":[{"unwind":{"path":"tags.teams", "filter":[{"k":"tags.teams","v":"x","o":"eq"}]}}, {"count":{"name":"rows"}}]}`, `{"results":[{"rows":2}]}`},
		{"stat", `{"aggregate":[{"group":{"keys":[{"key":"labels.zone","name":"zone"}, {"k":"created_at","n":"era","date_format":"%C"}], "fields":[
			{"operator":"count","name":"on","conditions":[{"k":"state","v":"DISABLED","o":"eq"}]}, {"o":"push","n":"all","fields":[{"k":"name","n":"who"}]}]}},
			{"sort":[{"key":"zone"}]}, {"skip":1}, {"limit":1}]}`, `{"results":[{"zone":"us","era":"20","on":0,"all":[{"who":"gamma"}]}]}`},
		{"stat", `{"aggregate":[{"group":{"keys":[{"k":"is_public","n":"public"}], "fields":[{"k":"name","o":"add_to_set","n":"names"}]}},
			{"project":{"fields":[{"k":"names","n":"n","o":"size"}], "exclude_keys":true}}]}`, `{"results":[{"n":3}]}`},
	} {
		if _, err := c.check(call[0], `{"query": `+call[1]+`}`, call[2]); err != nil {
			t.Errorf("%s:\n%v", call[1], err)
		}
	}
	for query, name := range map[string]string{
		`"filter":[{"k":"name","v":["a"],"o":"eq"}]`:   "ERROR_OPERATOR_VALUE_TYPE",
		`"filter":[{"k":"name","v":"a","o":"in"}]`:     "ERROR_OPERATOR_LIST_VALUE_TYPE",
		`"filter":[{"k":"tags","v":"a","o":"match"}]`:  "ERROR_OPERATOR_DICT_VALUE_TYPE",
		`"filter":[{"k":"name","v":"a","o":"exists"}]`: "ERROR_OPERATOR_BOOLEAN_TYPE",
		`"unwind":{"path":"tags.teams"}`:               "ERROR_DB_QUERY",
		`"lookup":[{"from":"tokens"}]`:                 "ERROR_DB_QUERY",
		`"add_fields":{"a":"b"}`:                       "ERROR_DB_QUERY",
	} {
		c.refuses("list", `{"query": {`+query+`}}`, "InvalidArgument "+name)
	}
}

func TestCloudforetKeepsDomainsApart(t *testing.T) {
	t.Parallel()
	system := startCloudforet(t)
	system.drover("domain", "create", "acme")
	const denied = "PermissionDenied ERROR_PERMISSION_DENIED"
	admin, managed, stranger := system.holding(spec.PermitAdmin, "default"), system.holding(spec.PermitManaged, "default"), system.holding(spec.PermitAdmin, "acme")

	admin.refuses("publish", `{"name": "rack", "hostname": "rack", "is_public": true}`, denied, "MANAGED")
	rack := admin.gives("publish", `{"name": "rack", "hostname": "rack", "secret_key": "sesame", "tags": {"owner": "ops"}}`, "")
	id, home := `"supervisor_id": "`+rack["supervisor_id"].Text()+`"`, rack["domain_id"].Text()
	admin.refuses("publish", `{"name": "rack", "hostname": "rack", "secret_key": "sesame", "is_public": true}`, denied, "MANAGED")
	admin.refuses("register", `{`+id+`, "is_public": true}`, denied, "MANAGED")
	admin.gives("register", `{`+id+`}`, "")
	admin.refuses("update", `{`+id+`, "is_public": true}`, denied, "MANAGED")
	system.holding(spec.PermitRead, "default").refuses("disable", `{`+id+`}`, denied)

	stranger.refuses("get", `{`+id+`}`, "NotFound ERROR_NOT_FOUND")
	stranger.gives("list", `{`+id+`}`, `{}`)
	stranger.gives("stat", `{"query": {"distinct": "name"}}`, `{"results": []}`)
	for _, domain := range []string{home, "default", "nowhere"} {
		stranger.refuses("list", `{"domain_id": "`+domain+`"}`, denied)
	}
	stranger.refuses("stat", `{"domain_id": "default", "query": {"distinct": "name"}}`, denied)
	stranger.with("-rpc-header", "x_domain_id: default").refuses("list", `{}`, denied)
	system.gives("list", `{"domain_id": " acme "}`, `{}`)
	system.with("-rpc-header", "x_domain_id: acme").gives("list", `{}`, `{}`)
	system.refuses("list", `{"domain_id": "nowhere"}`, "NotFound ERROR_NOT_FOUND")

	for _, key := range []string{"secret_key", "secret_hash"} {
		admin.refuses("list", `{"query": {"only": ["`+key+`"]}}`, "InvalidArgument ERROR_DB_QUERY")
		admin.refuses("stat", `{"query": {"distinct": "`+key+`"}}`, "InvalidArgument ERROR_DB_QUERY")
	}
	seen := spec.ObjectValue(admin.gives("list", `{}`, "")).Text() + spec.ObjectValue(admin.gives("get", `{`+id+`}`, "")).Text() + system.drover("logs", "-o", "json") + system.output()
	if strings.Contains(seen, "sesame") {
		t.Errorf("the secret key shows in %s", seen)
	}

	managed.gives("update", `{`+id+`, "is_public": true}`, "")
	stranger.gives("get", `{`+id+`}`,
		`{"supervisor_id": "ID", "name": "rack", "hostname": "rack", "state": "ENABLED", "is_public": true, "domain_id": "DOMAIN", "created_at": "TIME", "updated_at": "TIME"}`)
	stranger.refuses("disable", `{`+id+`}`, "NotFound ERROR_NOT_FOUND")
	system.drover("apply", "--domain", "acme", "-f", writeFile(t, t.TempDir()+"/fleet.yaml", `{kind: Plugin, name: aws, spec: {versions: [{version: "1", image: localhost/aws}]}}`))
	const only = `"query": {"only": ["plugin_id", "managed"]}`
	stranger.comesTo("list_plugins", `{`+only+`}`, `{"results": [{"plugin_id": "aws"}], "total_count": 1}`)
	admin.gives("list_plugins", `{}`, `{}`)
	// A daemon removes whatever its list lacks, so that is whole or refused.
	admin.refuses("list_plugins", `{"hostname": "rack"}`, denied)
	for _, hostname := range []string{"rack", " Rack "} {
		managed.gives("list_plugins", `{"hostname": "`+hostname+`", "domain_id": "`+home+`", `+only+`}`, `{"results": [{"plugin_id": "aws"}], "total_count": 1}`)
	}
}

func TestCloudforetSupervisorsTimeOut(t *testing.T) {
	t.Parallel()
	c := startCloudforet(t, "--supervisor-timeout", "2s")
	const states, lost = `{"query": {"distinct": "state"}}`, `{"results": ["DISCONNECTED"]}`
	publish := func(want string) {
		t.Helper()
		if got := c.gives("publish", `{"name": "rack", "hostname": "rack"}`, "")["state"].Text(); got != want {
			t.Fatalf("it is %s, want %s", got, want)
		}
	}
	publish("PENDING")
	c.comesTo("stat", states, lost)
	publish("PENDING")
	c.gives("register", `{"supervisor_id": "rack"}`, "")
	c.comesTo("stat", states, lost)
	publish("ENABLED")
}

func TestCloudforetDescribesItselfAndRefusesClearly(t *testing.T) {
	t.Parallel()
	c := startCloudforet(t)
	web := c
	web.gateway = "/plugin"
	for _, open := range []struct {
		body, word, want string
	}{
		{"", "list", "grpc.health.v1.Health\ngrpc.reflection.v1.ServerReflection\nspaceone.api.plugin.v1.Plugin\nspaceone.api.plugin.v1.Supervisor\n"},
		{"", "describe", "rpc list_plugins ( .spaceone.api.plugin.v1.PluginQuery ) returns ( .spaceone.api.plugin.v1.PluginsInfo )"},
		{`{}`, "grpc.health.v1.Health/Check", `"SERVING"`},
		{`{"service": "spaceone.api.plugin.v1.Plugin"}`, "grpc.health.v1.Health/Check", `"SERVING"`},
		{`{"service": "other"}`, "grpc.health.v1.Health/Check", "NotFound"},
	} {
		if got := finish(t, c.with("-d", open.body).grpcurl(open.word)); !strings.Contains(got.stdout+got.stderr, open.want) {
			t.Errorf("%s gave %+v, want %q", open.word, got, open.want)
		}
	}
	// grpcurl would choose the newer reflection, so the older is asked in bytes: a frame that holds list_services.
	raw := func(path, frame string) string {
		curl := web.with("--http2-prior-knowledge", "-i", "-H", "Content-Type: application/grpc", "--request-target", path)
		return finish(t, curl.command("list", frame)).stdout
	}
	for _, call := range [][3]string{
		{"/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo", "\x00\x00\x00\x00\x02\x3a\x00", "spaceone.api.plugin.v1.Supervisor"},
		{"/spaceone.api.plugin.v1.Supervisor/list", "\x00\x00\x00\x00\x00", "grpc-status: 0"},
		{"/spaceone.api.plugin.v1.Supervisor/list", "\x00\x00\x00\x00\x01\xff", "ERROR_INVALID_PARAMETER: the request is not a 2.x SupervisorQuery"},
		{"/spaceone.api.plugin.v1.Supervisor/erase", "\x00\x00\x00\x00\x00", "grpc-status: 12"},
	} {
		if got := raw(call[0], call[1]); !strings.Contains(got, call[2]) {
			t.Errorf("%s gave %q, want %q", call[0], got, call[2])
		}
	}

	const invalid = "InvalidArgument ERROR_INVALID_PARAMETER"
	tagged := func(tags string) string { return `{"name": "a", "hostname": "a", "tags": ` + tags + `}` }
	nested := func(depth int) string {
		return tagged(strings.Repeat(`{"a":`, depth) + "1" + strings.Repeat("}", depth))
	}
	large := tagged(`{"a": "` + strings.Repeat("x", 4<<20) + `"}`)
	for _, c := range []cloudforet{c, web} {
		for _, token := range []string{"", "wrong", c.joinToken} {
			nobody := c
			nobody.as = token
			nobody.refuses("list", `{}`, "Unauthenticated ERROR_AUTHENTICATE_FAILURE")
		}
		c.refuses("publish", `{"name": "a", "hostname": "a", "labels": ["a", {"zone": "eu"}]}`, invalid, "labels[1]")
		c.refuses("publish", `{"name": "a", "hostname": "a", "plugin_info": [{"state": 9}]}`, invalid, "plugin_info[0].state")
		c.refuses("publish", nested(120), invalid)
		c.gives("publish", nested(30), "")
		c.refuses("get", `{"supervisor_id": "a\u0000"}`, "NotFound ERROR_NOT_FOUND")
		c.refuses("list", `{"domain_id": "a\u0000"}`, "NotFound ERROR_NOT_FOUND")
	}
	if _, err := c.send("publish", large); err == nil || !strings.HasPrefix(err.Error(), "ResourceExhausted") {
		t.Errorf("a large message gave %v", err)
	}
	web.refuses("publish", large, "413 ERROR_INVALID_PARAMETER", "4194304 bytes")
	web.refuses("list", "{\n\"colour\": 1}", invalid, "line 2:1", "colour")
	web.refuses("erase", `{}`, "NotFound ERROR_NOT_FOUND")
	web.with("-X", "GET").refuses("list", `{}`, "405 ERROR_INVALID_PARAMETER")
	web.with("--url-query", "domain_id=other").refuses("list", `{}`, invalid)
	for _, body := range []string{"", "\uFEFF{}\r\n"} {
		web.gives("list_plugins", body, `{}`)
	}
	if got := c.request(c.token, http.MethodPost, "/spaceone.api.plugin.v1.Supervisor/list", `{}`); got.status != http.StatusUnsupportedMediaType {
		t.Errorf("JSON on gRPC's path gave %+v", got)
	}

	c.gives("register", `{"supervisor_id": "a"}`, "")
	c.declare("slow", `versions: [{version: "1", image: localhost/slow}]`)
	const ask = `{"plugin_id": "slow", "version": "1"}`
	c.refuses("get_plugin_metadata", ask, "FailedPrecondition ERROR_PLUGIN_INIT", "resource_type")
	// On a busy machine the deadline can overtake the answer.
	eventually(t, "a caller with a deadline is told why it passed", func() error {
		_, err := c.with("-max-time", "3").send("get_plugin_endpoint", ask)
		return holds(err != nil && strings.HasPrefix(err.Error(), "Internal ERROR_INSTALL_PLUGIN_TIMEOUT: plugin slow is not healthy yet"))
	})
	c.declare("idle", `replicas: 0, versions: [{version: "1", image: localhost/idle}]`)
	waiting := launch(t, c.command("get_plugin_endpoint", `{"plugin_id": "idle", "version": "1"}`))
	c.comesTo("list_plugins", `{"query": {"count_only": true}}`, `{"total_count": 2}`)
	if status := c.stop(); status != 0 {
		t.Errorf("the server ended with %d", status)
	}
	waiting.await(t, "Code: Unavailable\n  Message: ERROR_UNKNOWN: the server is stopping")
}
