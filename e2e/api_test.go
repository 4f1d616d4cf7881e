package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"drover/handlers/api"
	"drover/handlers/problem"
	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/events"
)

const (
	bannerTemplate      = `{"States": [{"ResourceType": "File", "Properties": {"DestinationPath": "/etc/banner", "Contents": "hello\n"}}]}`
	bannerConfiguration = `{"template": "banner", "mode": "ApplyAndAutoCorrect", "targets": {"all": true}}`
)

// apiClient calls the API as one token, and holds every exchange against the server's OpenAPI document.
type apiClient struct {
	*server
	as, domain string
	// operations are by method and path, as in "GET /nodes/{ref}".
	operations map[string]apiOperation
	schemas    *jsonschema.Compiler
	succeeded  map[string]bool
	// audited, unless nil, says of each operation that has changed something whether it added to the audit trail.
	audited map[string]bool
}

type apiOperation struct {
	Security    []map[string][]spec.Permission
	RequestBody *json.RawMessage
	Responses   map[string]json.RawMessage
}

func startAPI(t *testing.T) apiClient {
	t.Helper()
	s := startServer(t, "--sandbox", "--boot-listen", "0")
	c := apiClient{server: s, as: s.token, operations: map[string]apiOperation{}, schemas: jsonschema.NewCompiler(), succeeded: map[string]bool{}}
	text := s.request("", http.MethodGet, "/api/v1/openapi.json", "").body
	for path, methods := range fromJSON[struct {
		Paths map[string]map[string]apiOperation
	}](t, text).Paths {
		for method, operation := range methods {
			c.operations[strings.ToUpper(method)+" "+path] = operation
		}
	}
	c.schemas.AssertFormat()
	if err := c.schemas.AddResource("urn:openapi", fromJSON[any](t, text)); err != nil {
		t.Fatal(err)
	}
	return c
}

func fromJSON[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.500s", err, text)
	}
	return value
}

// with returns the client of a new token.
func (c apiClient) with(permission spec.Permission) apiClient {
	c.t.Helper()
	c.as = fromJSON[models.IssuedToken](c.t, c.want(201, "POST /tokens", fmt.Sprintf(`{"name": "may-%s", "permissions": [%[1]q]}`, permission))).Secret
	c.domain = ""
	return c
}

// on returns the client for a subtest.
func (c apiClient) on(t *testing.T) apiClient {
	c.server = new(*c.server)
	c.t = t
	return c
}

func (c apiClient) in(domain string) apiClient {
	c.domain = domain
	return c
}

// send takes a method and a path, as in "GET /nodes".
func (c apiClient) send(target, body string) answer {
	c.t.Helper()
	method, path, _ := strings.Cut(target, " ")
	grown := c.watchTrail(method)
	got := c.request(c.as, method, api.Prefix+path, body, api.DomainHeader, c.domain)

	path, _, _ = strings.Cut(path, "?")
	if parts := strings.Split(path, "/"); len(parts) > 2 && c.operations[method+" "+path].Responses == nil {
		parts[2] = "{ref}"
		path = strings.Join(parts, "/")
	}
	operation, documented := c.operations[method+" "+path]
	if !documented {
		return got
	}
	conform := func(text string, pointer ...string) {
		c.t.Helper()
		location := "urn:openapi#"
		for _, part := range slices.Concat([]string{"paths", path, strings.ToLower(method)}, pointer, []string{"schema"}) {
			location += "/" + url.PathEscape(strings.ReplaceAll(part, "/", "~1"))
		}
		schema, err := c.schemas.Compile(location)
		if err == nil {
			err = schema.Validate(fromJSON[any](c.t, text))
		}
		if err != nil {
			c.t.Errorf("%s departs from the OpenAPI document: %v\n%.500s", target, err, text)
		}
	}
	status, media := strconv.Itoa(got.status), got.header.Get("Content-Type")
	if got.status/100 != 2 {
		conform(got.body, "responses", "default", "content", media)
		return got
	}
	c.succeeded[method+" "+path] = true
	if c.audited != nil && !c.audited[method+" "+path] && !strings.Contains(target, "dry_run") && !strings.Contains(got.body, `"action":"unchanged"`) {
		c.audited[method+" "+path] = grown()
	}
	if operation.Responses[status] == nil {
		c.t.Errorf("%s: status %s is not in the OpenAPI document", target, status)
	} else if media == "application/json" {
		conform(got.body, "responses", status, "content", media)
	}
	if json.Valid([]byte(body)) && operation.RequestBody != nil && !strings.HasPrefix(path, "/apply") {
		conform(body, "requestBody", "content", "application/json")
	}
	return got
}

// want insists on a status and on some texts in the answer, and returns it.
func (c apiClient) want(status int, target, body string, texts ...string) string {
	c.t.Helper()
	got := c.send(target, body)
	if got.status != status {
		c.t.Fatalf("%s: status %d, want %d: %.1000s", target, got.status, status, got.body)
	}
	for _, text := range texts {
		if !strings.Contains(got.body, text) {
			c.t.Errorf("%s: no %s in %.1000s", target, text, got.body)
		}
	}
	return got.body
}

// fault insists on a 422 with one fault, and checks how it starts.
func (c apiClient) fault(target, body, start string) {
	c.t.Helper()
	faults := fromJSON[problem.Problem](c.t, c.want(422, target, body)).Errors
	if len(faults) != 1 || !strings.HasPrefix(faults[0].Error(), start) {
		c.t.Errorf("%s: got %q, want %q", target, faults.Error(), start)
	}
}

// furnish gives the domain one object of every kind, and returns their ids by collection.
func (c apiClient) furnish() map[string]string {
	c.t.Helper()
	c.want(201, "POST /templates", `{"name": "banner", "spec": `+bannerTemplate+`}`, `"action":"created"`)
	c.want(201, "POST /configurations", `{"name": "greeting", "spec": `+bannerConfiguration+`}`)
	c.want(201, "POST /models", `{"name": "vetted", "spec": {"steps": [{"approve": "Is it ours?"}, {"approve": true}]}}`)
	c.want(201, "POST /policies", `{"name": "intake", "spec": {"tags": ["frontend"], "model": "vetted"}}`)
	c.startAgent("web-1", "--tag", "frontend")
	c.awaitCompliance("web-1", protocol.Compliant)
	c.awaitModel("web-1", models.ModelWaiting)
	c.want(201, "POST /secrets", `{"name": "db-password", "spec": {"value": "correct horse"}}`)
	c.furnishClusters()
	c.furnishPlugins()
	ids := map[string]string{"tags": "frontend", "runs": c.awaitRun(fromJSON[models.Run](c.t, c.want(202, "POST /configurations/greeting/run", ""))).ID.String()}
	for _, collection := range []string{"nodes", "templates", "configurations", "reports", "tokens", "domains", "models", "policies", "active-models", "secrets", "connections", "profiles", "clusters", "actions", "supervisors", "plugins", "plugin-instances"} {
		ids[collection] = items[struct{ ID string }](c.server, "/"+collection)[0].ID
	}
	return ids
}

func TestAPIServesWhatItDocuments(t *testing.T) {
	t.Parallel()
	c := startAPI(t)
	c.audited = map[string]bool{}
	for _, list := range []string{"nodes", "tags", "templates", "configurations", "assignments", "reports", "models", "policies", "active-models", "active-model-logs", "secrets", "connections", "clusters", "actions", "supervisors", "plugins", "plugin-instances"} {
		c.want(200, "GET /"+list, "", `{"items":[],"total":0,"next":""}`)
	}
	ids := c.furnish()
	c.walkProvisioning(ids)
	c.walkPauses()
	c.walkInventory()
	c.walkPeople()
	c.walkFinding()
	c.walkIntegrations()

	c.want(200, "GET /nodes?tag=frontend&online=true", "", `"total":1`, `"index":-1`, `"metadata":{}`)
	c.want(200, "GET /nodes/"+ids["nodes"][:8], "", `"hostname"`)
	c.want(200, "PATCH /nodes/web-1", `{"name": "rack 1/50%", "metadata": {"bios": 1.10}, "add_tags": ["site/eu"]}`, `"bios":1.10`)
	c.want(200, "GET /nodes/"+url.PathEscape("rack 1/50%"), "")
	c.want(200, "PATCH /nodes/"+ids["nodes"], "name: 50%25", `"name":"50%25"`)
	c.want(200, "PATCH /nodes/50%2525", "name: tags")
	c.want(200, "GET /nodes/tags", "", ids["nodes"])
	c.want(200, "GET /events?node=tags&kind=report", "", `"node":"web-1"`)
	c.want(404, "POST /nodes/tags", `{"nodes": ["tags", "nobody"], "add_tags": ["db"]}`, "nobody")
	c.want(200, "POST /nodes/tags", `{"nodes": ["tags"], "add_tags": ["db"]}`, `"changed":1`)
	c.want(200, "GET /tags/site%2Feu", "", `"nodes":1`)
	c.want(204, "DELETE /tags/site%2Feu", "")
	c.want(200, "GET /tags", "", `"total":2`)
	c.want(200, "GET /assignments?configuration=greeting", "", `"status":"Compliant"`)
	c.want(200, "GET /reports/"+ids["reports"], "", `"result":"repaired"`, `+hello`)
	c.want(200, "GET /overview", "", `"compliant":1`, `"online":1`)

	c.want(200, "PUT /templates/"+ids["templates"], strings.Replace(bannerTemplate, "hello", "bye", 1), `"name":"banner"`, `"version":2`, `"reaches":{"total":1`)
	c.want(200, "GET /templates/banner@1", "", "hello", `"used_by":["greeting"]`)
	c.want(200, "GET /templates/banner/versions?limit=1", "", `"version":2`, `"total":2`)
	c.want(200, "PUT /configurations/greeting", bannerConfiguration, `"action":"unchanged"`)
	c.want(200, "GET /configurations/greeting/revisions", "", `"total":2`)
	shown := c.want(200, "GET /configurations/greeting", "")
	if runs := fromJSON[struct {
		NextRuns []string `json:"next_runs"`
	}](t, shown).NextRuns; len(runs) != 5 || !strings.HasSuffix(runs[0], "Z") {
		t.Errorf("next runs = %q", runs)
	}
	c.want(200, "POST /apply", c.want(200, "GET /export", "", "kind: StateTemplate"), `"action":"unchanged"`)

	c.walkSecrets(ids)
	c.walkRollouts()
	c.walkAlerts()

	c.want(200, "PUT /freeze", `{"reason": "audit"}`, `"frozen":true`)
	c.want(200, "PUT /freeze", "")
	c.want(200, "GET /freeze", "", `"reason":"audit"`)
	c.want(200, "DELETE /freeze", "", `"frozen":false`)
	c.want(200, "GET /whoami", "", `"permissions":["system"]`)
	c.want(201, "POST /login-links", "", "/login?token=")
	c.want(200, "GET /events/follow", "", "drover.resumed")
	c.want(201, "POST /domains", `{"name": "acme"}`)
	c.want(200, "GET /domains/acme", "")
	c.want(200, "GET /domains", "", `"total":2`)
	made := fromJSON[models.IssuedToken](t, c.want(201, "POST /tokens", `{"name": "racks", "kind": "join", "expires": "2 days", "max_uses": 3}`, "agent install"))
	secret, _ := protocol.SplitToken(made.Secret)
	for _, target := range []string{"GET /tokens", "GET /tokens/racks", "GET /events"} {
		if strings.Contains(c.want(200, target, "", "racks"), secret) {
			t.Errorf("%s shows the secret", target)
		}
	}

	c.want(409, "DELETE /templates/banner", "", "in use by 1 configuration: greeting")
	for _, item := range []string{"/configurations/greeting", "/templates/banner", "/nodes/tags", "/tokens/racks", "/domains/acme"} {
		c.want(204, "DELETE "+item, "")
		c.want(404, "GET "+item, "")
	}
	c.walkClusters()
	c.walkPlugins()
	c.walkNetboot()
	c.walkOperations()
	c.walkBackup()
	c.walkRotation()
	for target := range c.operations {
		if !c.succeeded[target] {
			t.Errorf("%s is documented, and this test does not call it", target)
		} else if audited, tried := c.audited[target]; tried && !audited && !changesNothing(target) {
			t.Errorf("%s left no event in the audit trail", target)
		}
	}
}

func TestAPIRefusesWithTheCauseAndPlace(t *testing.T) {
	t.Parallel()
	c := startAPI(t)
	c.want(200, "PUT /templates/banner", bannerTemplate)
	before := c.want(200, "GET /events", "")
	edited := strings.Replace(bannerTemplate, "hello", "bye", 1)

	c.fault("GET /nodes?compliancy=Failed", "", `compliancy: unknown parameter: did you mean "compliance"?`)
	c.fault("GET /nodes?compliance=Failde", "", `compliance: "Failde" is not allowed: did you mean "Failed"?`)
	c.fault("GET /nodes?sort=-namez", "", `sort: "namez" is not allowed: did you mean "name"?`)
	c.fault("GET /nodes?limit=1001", "", "limit:")
	c.fault("GET /nodes?marker=x", "", "marker:")
	c.fault("GET /events/follow?cursor=x", "", "cursor:")
	c.fault("GET /events/follow?wait=1h", "", "wait:")
	c.fault("PUT /templates/banner?dryrun=true", edited, `dryrun: unknown parameter: did you mean "dry_run"?`)
	c.fault("PUT /templates/banner?dry_run=perhaps", edited, "dry_run:")
	c.fault("PUT /templates/banner?dry_run=false&DRY_RUN=true", edited, "dry_run: the parameter is given twice")
	c.fault("PUT /templates/banner?if_version=", edited, "if_version:")
	c.fault("DELETE /templates/banner?dry_run=true", "", "dry_run: unknown parameter")
	c.want(400, "PUT /templates/banner?a=1;dry_run=true", edited)

	const relative = "States:\n- ResourceType: File\n  Properties:\n    DestinationPath: etc\n"
	c.fault("PUT /templates/banner", relative, "line 4: States[0].Properties.DestinationPath:")
	c.fault("PUT /templates/banner", "", "the document is empty")
	c.fault("PUT /templates/a%20b", bannerTemplate, `name: "a b" is not a name`)
	c.fault("POST /templates", "spec: "+edited+"\nname: Banner", "line 2: name: there is already a template")
	c.fault("POST /templates", "name: other", "line 1: spec: a spec is required")
	c.fault("POST /configurations", "name: x\nspec:\n  template: banner\n  mdoe: ApplyOnly", `line 4: mdoe: unknown key: did you mean "mode"?`)
	c.fault("POST /configurations", "name: x\nspec:\n  mode: ApplyOnly\n  template: absent", "line 4: template: there is no template")
	c.fault("POST /tokens", "{\"name\": \"x\",\n\"kind\": \"join\",\n\"max_uses\": -1}", "line 3: max_uses:")
	c.fault("POST /nodes/tags", `{"add_tags": ["web"]}`, "line 1: nodes:")
	huge, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, c.url+"/api/v1/domains", strings.NewReader(strings.Repeat(" ", 4<<20+1)))
	huge.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Expect": {"100-continue"}}
	if got, err := http.DefaultClient.Do(huge); err != nil || got.Body.Close() != nil || got.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("a body over the limit: %+v, %v", got, err)
	}
	c.want(409, "PUT /templates/banner?if_version=7", edited, "someone else has saved")

	for _, dryRun := range []string{"dry_run", "dry_run=true", "Dry_Run=YES"} {
		c.want(200, "PUT /templates/banner?if_version=1&"+dryRun, edited, `"action":"updated"`, "+        bye")
	}
	c.want(201, "POST /configurations?dry_run=true", `{"name": "greeting", "spec": `+bannerConfiguration+`}`)
	c.want(404, "GET /configurations/greeting", "")
	if after := c.want(200, "GET /events", ""); after != before {
		t.Errorf("refusals and dry runs changed something: %s", after)
	}

	c.want(404, "GET /nodez", "", "no such route")
	if got := c.send("POST /templates/banner", ""); got.status != 405 || got.header.Get("Allow") != "GET, PUT, DELETE" || got.header.Get("Content-Type") != problem.ContentType {
		t.Errorf("a wrong method: %+v", got)
	}
}

func TestAPIKeepsCallersApartOnEveryRoute(t *testing.T) {
	t.Parallel()
	c := startAPI(t)
	ids := c.furnish()
	ids["images"] = fromJSON[models.Image](t, c.want(200, "PUT /images/base/file", bootSector)).ID.String()
	ids["machines"] = fromJSON[models.Change](t, c.want(200, "PUT /machines/r1", `{"serial": "SN1"}`)).ID.String()
	c.furnishPeople(ids)
	ids["identity-conflicts"] = ids["machines"]
	targets := slices.Sorted(maps.Keys(c.operations))
	aim := func(target string) string {
		return strings.Replace(target, "{ref}", ids[strings.Split(target, "/")[1]], 1)
	}

	t.Run("without a token", func(t *testing.T) {
		c := c.on(t)
		revoked := c.with(spec.PermitAdmin)
		c.want(204, "DELETE /tokens/may-admin", "")
		_, link, _ := strings.Cut(call[models.LoginLink](c.server, "POST", "/login-links", "").URL, "token=")
		for _, token := range []string{"", "dra_WRONG", revoked.as, c.joinToken, link} {
			stranger := c.in("nowhere")
			stranger.as = token
			for _, target := range append(slices.Clone(targets), "GET /nodez", "PUT /nodes") {
				if got := stranger.send(aim(target)+"?bad=1", "]"); got.status != 401 || got.header.Get("WWW-Authenticate") != "Bearer" {
					t.Errorf("%s with token %q: %d %s", target, token, got.status, got.body)
				}
			}
		}
	})

	t.Run("by permission", func(t *testing.T) {
		c := c.on(t)
		// Stated here, not read from the server: every other route needs only read.
		needs := map[spec.Permission][]string{
			spec.PermitLogs: {"GET /events", "GET /events/follow", "GET /active-models/{ref}/log", "GET /active-model-logs", "GET /plugins/{ref}/logs", "GET /operations/{ref}/results"},
			spec.PermitOperate: {
				"PUT /machines/{ref}/lock", "DELETE /machines/{ref}/lock", "POST /machines/{ref}/power", "POST /machines/reinstall", "DELETE /machines/{ref}/reinstall",
				"POST /identity-conflicts/{ref}/settle", "DELETE /identity-conflicts/{ref}",
				"PATCH /nodes/{ref}", "DELETE /nodes/{ref}", "POST /nodes/tags", "DELETE /tags/{ref}",
				"POST /operations", "POST /operations/{ref}/resume", "POST /operations/{ref}/cancel",
				"POST /nodes/{ref}/pauses", "DELETE /nodes/{ref}/pauses",
				"POST /nodes", "POST /nodes/{ref}/check", "POST /nodes/{ref}/recover", "POST /nodes/{ref}/operations", "POST /nodes/{ref}/update",
				"POST /clusters/{ref}/resize", "POST /clusters/{ref}/scale-in", "POST /clusters/{ref}/scale-out", "POST /actions/{ref}/cancel",
				"POST /clusters/{ref}/members/add", "POST /clusters/{ref}/members/remove", "POST /clusters/{ref}/members/replace",
				"POST /supervisors/publish", "POST /supervisors/{ref}/register", "PATCH /supervisors/{ref}", "DELETE /supervisors/{ref}",
				"POST /supervisors/{ref}/enable", "POST /supervisors/{ref}/disable", "POST /plugins/{ref}/retry", "POST /plugins/{ref}/endpoint",
				"POST /plugin-instances/{ref}/recover", "POST /plugin-instances/{ref}/probe",
				"POST /clusters/{ref}/check", "POST /clusters/{ref}/recover", "POST /clusters/{ref}/operations",
				"POST /active-models/{ref}/approve", "POST /active-models/{ref}/reject", "POST /active-models/{ref}/retry",
				"DELETE /active-models/{ref}", "POST /active-models/remove",
				"POST /configurations/{ref}/rollout/halt", "POST /configurations/{ref}/rollout/resume", "POST /configurations/{ref}/rollback", "POST /configurations/{ref}/run",
			},
			spec.PermitAuthor: {
				"POST /images", "PUT /images/{ref}/file", "DELETE /images/{ref}", "PUT /machines/{ref}", "DELETE /machines/{ref}/declaration",
				"POST /templates", "PUT /templates/{ref}", "DELETE /templates/{ref}", "POST /apply",
				"POST /configurations", "PUT /configurations/{ref}", "DELETE /configurations/{ref}",
				"POST /tags", "PUT /tags/{ref}", "POST /models", "PUT /models/{ref}", "DELETE /models/{ref}",
				"POST /policies", "PUT /policies/{ref}", "DELETE /policies/{ref}", "POST /policies/{ref}/move",
				"POST /secrets", "PUT /secrets/{ref}", "DELETE /secrets/{ref}",
				"POST /profiles", "PUT /profiles/{ref}", "PATCH /profiles/{ref}", "DELETE /profiles/{ref}", "POST /nodes/adopt", "POST /nodes/adopt/preview",
				"POST /clusters", "PUT /clusters/{ref}", "PATCH /clusters/{ref}", "DELETE /clusters/{ref}",
				"POST /plugins", "PUT /plugins/{ref}", "DELETE /plugins/{ref}",
				"POST /templates/{ref}/preview", "POST /configurations/{ref}/preview", "POST /apply/preview",
			},
			spec.PermitAdmin: {
				"GET /users", "GET /users/{ref}", "POST /users", "DELETE /users/{ref}", "POST /users/{ref}/reset", "POST /users/{ref}/disable", "POST /users/{ref}/enable",
				"POST /roles", "DELETE /users/{ref}/role", "GET /groups", "GET /groups/{ref}", "POST /groups", "DELETE /groups/{ref}",
				"GET /receivers", "GET /receivers/{ref}", "POST /receivers", "PUT /receivers/{ref}", "DELETE /receivers/{ref}", "POST /receivers/{ref}/test",
				"GET /deliveries", "GET /deliveries/{ref}", "POST /deliveries/{ref}/retry",
				"GET /tokens", "GET /tokens/{ref}", "POST /tokens", "DELETE /tokens/{ref}",
				"POST /connections", "PUT /connections/{ref}", "DELETE /connections/{ref}", "POST /nodes/{ref}/token",
				"POST /credential-rotations", "POST /nodes/{ref}/revoke",
			},
			spec.PermitSystem: {
				"POST /domains", "DELETE /domains/{ref}", "PUT /freeze", "DELETE /freeze",
				"GET /review", "GET /review/findings", "GET /strangers", "POST /strangers/{ref}/admit", "DELETE /strangers/{ref}",
				"GET /authority", "POST /authority/begin", "POST /authority/finish", "POST /authority/abort",
			},
		}
		for _, has := range []spec.Permission{spec.PermitRead, spec.PermitLogs, spec.PermitOperate, spec.PermitAuthor, spec.PermitAdmin} {
			caller := c.with(has)
			for _, target := range targets {
				need := spec.PermitRead
				for permission, routes := range needs {
					if slices.Contains(routes, target) {
						need = permission
					}
				}
				allowed := need == spec.PermitRead || need == has || has == spec.PermitAdmin && need != spec.PermitSystem ||
					has == spec.PermitAuthor && (target == "DELETE /tags/{ref}" || strings.Contains(target, " /operations"))
				// Nothing has this name, so an allowed call changes nothing.
				got := caller.send(strings.Replace(target, "{ref}", "absent", 1), "")
				if (got.status != 403) != allowed || got.status >= 500 {
					t.Errorf("%s with %s: %d %s", target, has, got.status, got.body)
				}
				if documented := c.operations[target].Security[0]["token"][0]; documented != need {
					t.Errorf("%s needs %s, and is documented with %s", target, need, documented)
				}
			}
		}
		c.with(spec.PermitAdmin).fault("POST /tokens", `{"name": "more", "permissions": ["system"]}`, `line 1: permissions: you cannot grant "system"`)
	})

	t.Run("by domain", func(t *testing.T) {
		c := c.on(t)
		c.want(201, "POST /domains", `{"name": "acme"}`)
		tenant := c.in("acme").with(spec.PermitAdmin)
		before := c.want(200, "GET /events", "")
		for _, target := range targets {
			if got := tenant.in("default").send(aim(target), ""); got.status != 404 || !strings.Contains(got.body, "there is no domain") {
				t.Errorf("%s in another's domain: %d %s", target, got.status, got.body)
			}
			body := map[string]string{"POST /machines/{ref}/power": `{"command": "status"}`, "POST /identity-conflicts/{ref}/settle": `{"new": true}`}[target]
			got := tenant.send(aim(target), cmp.Or(body, "{}"))
			// An upload's {ref} is the name that it is to have.
			if target == "PUT /images/{ref}/file" {
				continue
			}
			// A tag is named by its name alone, which every domain may use.
			if strings.Contains(target, "{ref}") && target != "PUT /tags/{ref}" {
				if got.status != 404 && got.status != 403 {
					t.Errorf("%s on another's object: %d %s", target, got.status, got.body)
				}
				continue
			}
			for _, private := range slices.AppendSeq([]string{"web-1", "banner", "greeting", "vetted", "intake", "db-password", "keystone.invalid", `"pool"`, `"online":1`, `"waiting":1`}, maps.Values(ids)) {
				if strings.Contains(got.body, private) {
					t.Errorf("%s shows another's %s: %s", target, private, got.body)
				}
			}
		}
		tenant.want(404, "POST /nodes/tags", `{"nodes": ["`+ids["nodes"]+`"], "add_tags": ["mine"]}`)
		tenant.fault("PUT /configurations/theirs", "template: "+ids["templates"], "line 1: template: there is no template")
		tenant.want(200, "PUT /templates/banner", bannerTemplate, `"action":"created"`)
		tenant.want(200, "PUT /configurations/greeting", "{template: banner, targets: {all: true, nodes: ["+ids["nodes"]+"]}}", `"reaches":{"total":0`)
		tenant.want(200, "GET /events?node="+ids["nodes"], "", `"total":0`)
		c.in("acme").want(200, "GET /configurations", "", `"total":1`)
		if after := c.want(200, "GET /events", ""); after != before {
			t.Errorf("the tenant changed the default domain: %s", after)
		}
	})
}

func TestAPIFollowsEventsFromACursor(t *testing.T) {
	t.Parallel()
	c := startAPI(t)
	follow := func(cursor events.Cursor, more string) events.News {
		return fromJSON[events.News](t, c.want(200, "GET /events/follow?kind=domain&cursor="+url.QueryEscape(string(cursor))+more, ""))
	}
	news := follow(follow("", "").Cursor, "&wait=0s")
	if len(news.Items) != 0 {
		t.Fatalf("nothing has happened, yet there is %+v", news.Items)
	}
	want := []string{"a", "b", "c", "d", "e"}
	// The commands run beside the polls, so some events come during a wait and some between two.
	script := command([]string{"DROVER_URL=" + c.url, "DROVER_TOKEN=" + c.token})
	script.Path, script.Args = "/bin/sh", append([]string{"sh", "-ec", `for name; do "$0" domain create $name; "$0" token create $name; done`, binary}, want...)
	launch(t, script)
	var got []string
	for len(got) < len(want) {
		if news = follow(news.Cursor, "&limit=2&wait=90s"); len(news.Items) == 0 {
			t.Fatalf("the poll came back empty after %q", got)
		}
		for _, event := range news.Items {
			got = append(got, event.SubjectName)
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if latest := follow("", "&limit=2").Items; len(latest) != 2 || latest[0].SubjectName != "d" || latest[1].SubjectName != "e" {
		t.Errorf("the latest two are %+v", latest)
	}
}
