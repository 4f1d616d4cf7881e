package e2e

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/spec"
)

const (
	hanlonRoot = "/hanlon/api/v1/active_model"
	boardUUID  = "4c4c4544-0042-3510-8051-b4c04f4d3732"
)

// startHanlonFleet has a real agent, web-1, whose model is complete; db-1 and db-2, which wait; and an unbound node.
func startHanlonFleet(t *testing.T) (s *server, web, db1, db2 models.ActiveModel) {
	t.Helper()
	s = startServer(t)
	s.apply(stepFile("site") + webPolicy(5, "{apply: site}") + `---
{kind: Model, name: vetted, spec: {steps: [approve]}}
---
{kind: Policy, name: db, spec: {tags: [db, sql], match: any, model: vetted}}
---
{kind: Policy, name: idle, spec: {tags: [none], model: vetted}}`)
	s.startAgent("web-1", "--tag", "web")
	web = s.awaitModel("web-1", models.ModelComplete)
	nics := func(macs ...string) spec.Value {
		var all []spec.Value
		for _, mac := range macs {
			all = append(all, spec.ObjectValue(spec.Values{"mac": spec.StringValue(mac)}))
		}
		return spec.ListValue(all...)
	}
	s.enrolOnly("db-1", spec.Values{"smbios_uuid": spec.StringValue(boardUUID), "nics": nics("", "52:54:00:00:00:ff")}, "db")
	db1 = s.awaitModel("db-1", models.ModelWaiting)
	s.enrolOnly("db-2", spec.Values{"smbios_uuid": spec.StringValue(""), "nics": nics("52:54:00:ab:cd:02", "52:54:00:00:00:ff")}, "db")
	db2 = s.awaitModel("db-2", models.ModelWaiting)
	s.enrolOnly("spare", spec.Values{"nics": nics("52:54:00:ab:cd:03")})
	return s, web, db1, db2
}

// hanlon makes a call that must succeed, checks its envelope and returns the response. It reads the wire, not the server's types.
func (s *server) hanlon(token, method, path, command string) spec.Value {
	s.t.Helper()
	got := s.request(token, method, hanlonRoot+path, "")
	outcome := `"result":"Ok","http_err_code":200`
	if method == "DELETE" {
		outcome = `"result":"Removed","http_err_code":202`
	}
	if start := `{"resource":"ProjectHanlon::Slice::ActiveModel","command":"` + command + `",` + outcome + `,"errcode":0,"response":`; got.status != 200 || !strings.HasPrefix(got.body, start) {
		s.t.Fatalf("%s %s: %d %s", method, path, got.status, got.body)
	}
	return fromJSON[spec.Values](s.t, got.body)["response"]
}

func keyOf(v spec.Value, path string) spec.Value {
	for key := range strings.SplitSeq(path, ".") {
		v = v.Fields()[key]
	}
	return v
}

func TestHanlonAPI(t *testing.T) {
	t.Parallel()
	s, web, db1, db2 := startHanlonFleet(t)
	const all = "get_all_active_models"
	reader := strings.TrimSpace(s.cli("token", "create", "reader"))

	for query, want := range map[string][]models.ActiveModel{
		"":                                      {db1, db2, web},
		"/":                                     {db1, db2, web},
		"?policy=web":                           {web},
		"?policy=" + db1.PolicyID.String()[24:]: {db1, db2},
		"?policy=idle":                          {},
		"?policy=idle&filter_str=label=x":       {},
		"?filter_str=model.current_state=complete|failed":              {web},
		"?filter_str=label=db+model.counter=2":                         {db2},
		"?filter_str=" + url.QueryEscape("tags=db&sql+label=regex:^d"): {db1, db2},
		"?filter_str=model.node.hw_id=" + strings.ToUpper(boardUUID):   {db1},
	} {
		var stubs []string
		for _, a := range want {
			stubs = append(stubs, fmt.Sprintf(`{"@uuid":"%s","@classname":"ProjectHanlon::PolicyTemplate::LinuxDeploy","@noun":"active_model","@uri":"%s%s/%[1]s"}`, a.ID, s.url, hanlonRoot))
		}
		if got := s.hanlon(reader, "GET", query, all); !got.Equal(fromJSON[spec.Value](t, "["+strings.Join(stubs, ",")+"]")) {
			t.Errorf("%s lists %s", query, got.Text())
		}
	}

	whole := s.hanlon(s.token, "GET", "/"+web.ID.String()[26:], "get_active_model_by_uuid")
	for path, want := range map[string]any{
		"@uuid": web.ID, "@version": 3, "@is_template": false, "@label": "web", "@bound": true, "@root_policy": web.PolicyID, "@node_uuid": web.NodeID,
		"@bind_timestamp": web.CreatedAt.Unix(), "@tags": `["web"]`, "@match_using": "and", "@maximum_count": 5,
		"@model.@label": "web-server", "@model.@current_state": "complete", "@model.@counter": 1, "@model.@node.@uuid": web.NodeID,
	} {
		if got := keyOf(whole, path).Text(); got != fmt.Sprint(want) {
			t.Errorf("%s is %s, want %v", path, got, want)
		}
	}
	if log := keyOf(whole, "@model.@log").Items(); len(log) != 3 || keyOf(log[2], "state").Text() != "complete" ||
		!slices.Equal(log[0].Fields().Names(), []string{"action", "method", "node_uuid", "old_state", "result", "state", "timestamp"}) {
		t.Errorf("the raw log is %s", keyOf(whole, "@model.@log").Text())
	}
	for query, want := range map[string]models.ActiveModel{
		"node_uuid=" + web.NodeID.String()[24:]: web, "hw_id=" + strings.ToUpper(boardUUID): db1,
		"hw_id=52-54-00-AB-CD-02": db2, "hw_id=525400ABCD02_525400ABCD99___": db2,
	} {
		if got := s.hanlon(reader, "GET", "?"+query, all); keyOf(got, "@uuid").Text() != want.ID.String() || keyOf(got, "@model.@log").Text() != "[]" {
			t.Errorf("without the logs permission, %s gives %s", query, got.Text())
		}
	}

	rows := s.hanlon(s.token, "GET", "/"+web.ID.String()+"/logs", "get_active_model_logs").Items()
	first := fmt.Sprintf(`{"State":"unbound=>running","Action":"bind","Result":"tagged web","Time":"%s UTC","Last":"0 sec","Total":"0 sec"}`, web.CreatedAt.Format("2006-01-02 15:04:05"))
	if len(rows) != 3 || !rows[0].Equal(fromJSON[spec.Value](t, first)) || keyOf(rows[1], "State").Text() != "running" || keyOf(rows[2], "Result").Text() != "apply site: Compliant" {
		t.Errorf("the rows are %s", spec.ListValue(rows...).Text())
	}
	if rows = s.hanlon(s.token, "GET", "/logs", "get_active_model_logs").Items(); len(rows) != 7 ||
		keyOf(rows[0], "NodeUUID").Text() != web.NodeID.String() || keyOf(rows[6], "NodeUUID").Text() != db2.NodeID.String() {
		t.Errorf("the merged rows are %s", spec.ListValue(rows...).Text())
	}

	s.cli("domain", "create", "acme")
	tenant := strings.TrimSpace(s.cli("token", "create", "theirs", "--permission", "admin", "--domain", "acme"))
	id := "/" + web.ID.String()
	for _, c := range []struct{ token, method, path, want string }{
		{"", "GET", "", "401 MethodNotAllowed"}, {s.joinToken, "DELETE", id, "401 MethodNotAllowed"}, {"", "GET", "/a/b/c", "401 MethodNotAllowed"},
		{reader, "GET", "/logs", "403 MethodNotAllowed"}, {reader, "GET", id + "/logs", "403 MethodNotAllowed"},
		{reader, "DELETE", id, "403 MethodNotAllowed"}, {reader, "DELETE", "?hw_id=" + boardUUID, "403 MethodNotAllowed"},
		{s.token, "POST", "", "405 MethodNotAllowed"}, {s.token, "PUT", id, "405 MethodNotAllowed"}, {s.token, "DELETE", "/logs", "405 MethodNotAllowed"},
		{s.token, "GET", "s", "404 InvalidCommand"},
		{s.token, "GET", "/nothing", "400 InvalidUUID"}, {s.token, "DELETE", "/-", "400 InvalidUUID"}, {s.token, "GET", "?policy=nothing", "400 InvalidUUID"},
		{s.token, "GET", "?hw_id=525400abcd03", "400 InvalidUUID"}, {s.token, "DELETE", "?hw_id=5254000000ff", "400 InvalidUUID"},
		{s.token, "DELETE", "?hw_id=", "400 InvalidUUID"}, {s.token, "DELETE", "?node_uuid=", "400 InvalidUUID"},
		{tenant, "DELETE", id, "400 InvalidUUID"}, {tenant, "GET", "?hw_id=" + boardUUID, "400 InvalidUUID"}, {tenant, "GET", "?policy=web", "400 InvalidUUID"},
		{s.token, "DELETE", "", "400 InputError"}, {s.token, "DELETE", id + "?dry_run=true", "400 InputError"},
		{s.token, "GET", "?hw_id=a&node_uuid=b", "400 InputError"}, {s.token, "GET", "?filter_str=colour=red", "400 InputError"},
	} {
		got := s.request(c.token, c.method, hanlonRoot+c.path, "")
		code, class, _ := strings.Cut(c.want, " ")
		if fmt.Sprint(got.status) != code || !strings.HasPrefix(got.body, `{"response":{"result":{"code":`+code+`,"type":"ProjectHanlon::Error::Slice::`+class+`","description":"`) {
			t.Errorf("%s %s: got %d %s, want %s", c.method, c.path, got.status, got.body, c.want)
		}
	}
	if list, logs := s.hanlon(tenant, "GET", "", all).Text(), s.hanlon(tenant, "GET", "/logs", "get_active_model_logs").Text(); list != "[]" || logs != "[]" {
		t.Errorf("another domain sees %s and %s", list, logs)
	}

	s.cli("policy", "delete", "db", "web", "--yes")
	if left := s.hanlon(reader, "GET", "?policy="+db1.PolicyID.String(), all).Items(); len(left) != 2 {
		t.Errorf("the deleted policy has %d", len(left))
	}
	for _, c := range []struct {
		path, command string
		removes       models.ActiveModel
	}{{id[:14], "by_uuid", web}, {"?hw_id=" + boardUUID, "by_hw_id", db1}, {"?node_uuid=" + db2.NodeID.String(), "by_hw_id", db2}} {
		if got := s.hanlon(s.token, "DELETE", c.path, "remove_active_model_"+c.command).Text(); got != "Active Model ["+c.removes.ID.String()+"] removed" {
			t.Errorf("DELETE %s: %s", c.path, got)
		}
	}
	s.awaitTally(models.ModelTally{Unbound: 4})
}

func TestHanlonCommands(t *testing.T) {
	t.Parallel()
	s, web, db1, db2 := startHanlonFleet(t)
	same := func(lines []string, texts ...string) string {
		t.Helper()
		want := s.prints("active_model "+lines[0], texts...)
		for _, line := range lines[1:] {
			if got := s.prints("active_model " + line); got != want {
				t.Errorf("%q prints\n%s\nand %q\n%s", line, got, lines[0], want)
			}
		}
		return want
	}
	row := func(a models.ActiveModel) string {
		return fmt.Sprintf("%s %s %s none %d %s", a.Policy, a.State, a.NodeID, a.Number, a.ID)
	}
	same([]string{"", "get", "all", "get all"}, "Label State Node UUID Broker Bind # UUID "+row(db1)+" "+row(db2)+" "+row(web))
	if out := same([]string{"--policy web", "get all --policy " + web.PolicyID.String()[24:]}, row(web)); strings.Count(out, "\n") != 2 {
		t.Errorf("one policy's list is\n%s", out)
	}
	id := db1.ID.String()
	same([]string{id, "get " + id[24:], "--hw_id " + boardUUID, "get --node_uuid " + db1.NodeID.String()},
		fmt.Sprintf("UUID => %s Label => db Template => linux_deploy Node UUID => %s Model Label => vetted Model Name => vetted Current State => waiting Broker Target => none Bound Number => 1 Bind Time =>", id, db1.NodeID))
	const headings = "State Action Result Time Last Total Node "
	if out := same([]string{id + " logs", "get " + id + " logs", "--hw_id " + boardUUID + " logs"}, headings); strings.Count(out, "\n") != 3 ||
		!regexp.MustCompile(`unbound=>running +bind +tagged db +\d\d:\d\d:\d\d +0 sec +0 sec +`+db1.NodeID.String()).MatchString(out) {
		t.Errorf("one log is\n%s", out)
	}
	s.prints("active_model logs", headings, web.NodeID.String(), db2.NodeID.String())
	s.prints("active_model approve db-2", "complete")

	s.try("active_model", "logs", "--token", s.cli("token", "create", "reader")).failsWith(t, `needs the "logs" permission`)
	s.try("active_model", "nothing").failsWith(t, `there is no active model "nothing"`)
	s.try("active_model", "remove", "all", "--yes").failsWith(t, "drover active-model delete --all")
	s.try("active_model", "remove", "--yes").failsWith(t, "name the active model")
	s.try("active_model", "remove", id, "logs", "--yes").failsWith(t, `"logs" is not expected`)
	s.try("active_model", "remove", id, "--hw_id", boardUUID, "--yes").failsWith(t, "only one of")
	s.try("active_model", "remove", id).failsWith(t, "Policy db binds 1 node (db-1)")
	s.prints("active_model remove -y "+id, "Active Model ["+id+"] removed")
	s.prints("active_model remove -y --hw_id 52:54:00:ab:cd:02", "Active Model ["+db2.ID.String()+"] removed")
	s.awaitTally(models.ModelTally{Complete: 1, Waiting: 2, Unbound: 1})
}
