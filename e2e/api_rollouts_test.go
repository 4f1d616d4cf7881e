package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"drover/handlers/api"
	"drover/models"
	"drover/services/secrets"
)

// awaitRun waits until a preview or a run has all its answers, and returns it.
func (s *server) awaitRun(run models.Run) models.Run {
	s.t.Helper()
	eventually(s.t, "the run is done", func() error {
		run = call[models.Run](s, http.MethodGet, "/runs/"+run.ID.String(), "")
		return holds(run.Done)
	})
	return run
}

func (s *server) configuration(name string) models.Configuration {
	s.t.Helper()
	return call[models.Configuration](s, http.MethodGet, "/configurations/"+name, "")
}

// awaitRollout waits until a roll-out's state and reason, with ": " between them, start as wanted.
func (s *server) awaitRollout(name, start string) {
	s.t.Helper()
	eventually(s.t, fmt.Sprintf("the roll-out of %s is %q", name, start), func() error {
		if c := s.configuration(name); !strings.HasPrefix(fmt.Sprintf("%s: %s", c.Rollout.State, c.Rollout.Reason), start) {
			return fmt.Errorf("it is %+v", c.Rollout)
		}
		return nil
	})
}

// walkSecrets calls every route of secrets on the one that furnish made, and then deletes it.
func (c apiClient) walkSecrets(ids map[string]string) {
	c.t.Helper()
	c.want(200, "PUT /secrets/DB-Password", `{"value": "correct horse"}`, `"action":"unchanged"`)
	c.want(200, "PUT /secrets/db-password?dry_run", `{"value": "battery staple"}`, `"version":2`, `"diff":""`)
	c.want(200, "PUT /secrets/"+ids["secrets"]+"?if_version=1", `{"description": "For the shop"}`, `"action":"updated"`, `"version":1`)
	c.want(200, "GET /secrets/db-password", "", `"description":"For the shop"`, `"used_by":[]`)
	c.want(200, "GET /secrets?q=shop", "", `"total":1`)
	c.want(204, "DELETE /secrets/db-password", "")
	c.want(404, "GET /secrets/db-password", "")
}

// walkRollouts calls every route of roll-outs, previews and runs on a configuration of its own, which goes to the one node.
func (c apiClient) walkRollouts() {
	c.t.Helper()
	const (
		template = `{"Parameters": {"word": {"Type": "String", "Default": "one"}},
			"States": [{"ResourceType": "File", "Properties": {"DestinationPath": "/word", "Contents": "{{ word }}\n"}}]}`
		later = `{"template": "word", "targets": {"all": true}, "overrides": [{"tags": ["frontend"], "parameters": {"word": "two"}}],
			"rollout": {"canary": 1, "batch": "50%", "pause": "1s"}, "start_at": "2099-01-01T00:00:00Z", "windows": [{"cron": "0 0 * * * ?", "duration": "1h"}]}`
		item = "/configurations/word"
	)
	previewed := func(target, body, diff string) {
		c.t.Helper()
		run := c.awaitRun(*fromJSON[api.Preview](c.t, c.want(200, target, body, `"action":"updated"`)).Run)
		c.want(200, "GET /runs/"+run.ID.String(), "", `"kind":"preview"`, `"answered":1`, diff)
	}
	c.want(200, "PUT /templates/word", template)
	c.want(200, "PUT "+item, `{"template": "word", "targets": {"all": true}, "rollout": "none"}`)
	c.awaitRollout("word", "complete")
	c.want(409, "POST "+item+"/rollout/halt", "", "no roll-out under way")

	c.want(200, "POST /templates/word/preview", template, `"run":null`)
	previewed("POST /templates/word/preview", strings.Replace(template, "one", "uno", 1), `-one\n+uno`)
	previewed("POST "+item+"/preview", later, `-one\n+two`)
	previewed("POST /apply/preview", `{"kind": "StateConfiguration", "name": "word", "spec": `+later+`}`, `-one\n+two`)
	c.fault("POST "+item+"/preview", "template: word\nrollout: {batch: 0}", "line 2: rollout.batch:")

	c.want(200, "PUT "+item+"?if_version=1", later)
	c.want(200, "POST "+item+"/rollout/halt", "", `"state":"halted"`)
	c.want(200, "GET /overview", "", `{"configuration":"word","state":"halted","revision":2`)
	c.want(200, "GET "+item+"/rollout/nodes?state=pending", "", `"total":1`, `"revision":1`)
	c.want(200, "POST "+item+"/rollout/resume", "", "starts at 2099")
	c.want(200, "POST "+item+"/rollout/resume", "", `"state":"running"`)
	c.awaitRollout("word", "complete")
	c.want(200, "GET "+item+"/resolution?node=tags", "", `"value":"two","source":"overrides[0], for nodes tagged frontend"`, `"Contents":"two\n"`)
	c.fault("GET "+item+"/resolution", "", "node: a node is required")
	c.want(202, "POST "+item+"/run", `{"nodes": ["tags"], "repair": true}`, `"asked":1`)
	c.want(404, "POST "+item+"/run", `{"nodes": ["nobody"]}`, "nobody")

	c.want(200, "POST "+item+"/rollback?dry_run", "", `"from":2,"to":1`, `"reaches":{"total":1`, `"not_undone":[]`)
	c.want(409, "POST "+item+"/rollback?if_version=1", "", "someone else has saved")
	c.want(200, "POST "+item+"/rollback?if_version=2", "")
	c.want(200, "GET "+item, "", `"rolled_back":true`, `"stable":1`)
	c.want(204, "DELETE "+item, "")
	c.want(204, "DELETE /templates/word", "")
}

func TestAPINeverQuotesASecretsBody(t *testing.T) {
	t.Parallel()
	c := startAPI(t)
	c.want(200, "PUT /secrets/taken", `{"value": "first"}`)
	for _, body := range []string{
		"HUSH", "HUSH: HUSH", "value=HUSH", `{"value": "HUSH`, `{"value": HUSH,HUSH}`, `{"value": "HUSH\HUSH"}`, `{"value": "a"HUSH"}`, `["HUSH"]`,
		"value: *HUSH", "value: !HUSH a", "value: &HUSH [*HUSH]", "value: {HUSH: 1, HUSH: 2}", "value: a: HUSH", "value: %HUSH", "value: @HUSH",
		"value: HUSH\nvalue: HUSH", "value: a\n---\nHUSH", "value: HUSH\xff", "value: HUSH\x01", "value: |\n  a\n HUSH", "<<: HUSH", "? [HUSH]\n: a", "%HUSH\n---\nvalue: a",
		`{"value": "` + strings.Repeat("HUSH", secrets.MaxValue/4+1) + `"}`,
	} {
		for _, request := range [][2]string{
			{"PUT /secrets/taken", body}, {"PUT /secrets/free", body}, {"POST /secrets", body},
			{"POST /secrets", "name: free\nspec:\n  " + strings.ReplaceAll(body, "\n", "\n  ")},
		} {
			if got := c.send(request[0], request[1]); got.status != 422 || strings.Contains(strings.ToUpper(got.body), "HUS") {
				t.Errorf("%s %.60q: %d %.300s", request[0], request[1], got.status, got.body)
			}
		}
	}
	c.fault("PUT /secrets/taken", "description: x\nvalue: [HUSH]", "line 2: value: the body cannot be read")
	c.fault("POST /secrets", `{"name": "a=HUSH", "spec": {"value": "a"}}`, "line 1: name: a secret's name is")
	c.fault("PUT /secrets/free", `{"description": "none"}`, "line 1: value: a value is required")
	c.want(200, "GET /secrets", "", `"total":1`, `"version":1`)
	if told := c.output() + c.want(200, "GET /events", ""); strings.Contains(told, "HUSH") {
		t.Errorf("the log or the timeline has a piece of a body: %s", told)
	}
}
