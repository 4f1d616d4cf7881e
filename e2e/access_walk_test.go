package e2e

import (
	"bytes"
	"cmp"
	"context"
	bigendian "encoding/binary"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/dynamicpb"

	"drover/handlers/api"
	"drover/models"
	"drover/models/spec"
)

// walkers is how many doors are tried at once, since some keep their callers waiting.
const walkers = 12

// absentID is the id of nothing.
const absentID = "00000000-0000-4000-8000-000000000000"

// collectionOf has the words before an id in a path that are not the API's name for that collection.
var collectionOf = map[string]string{"alerts": "receivers", "active_model": "active-models", "instances": "plugin-instances"}

// unowned are the words before a parameter that names no domain's object.
var unowned = []string{"profile-types", "policy-types", "webhooks", "download", "binary", "api"}

// senlinLacks matches what Senlin has and Drover does not.
var senlinLacks = regexp.MustCompile(`^/clustering/.*(policies|receivers)/:`)

// walk knocks at doors of a server whose default domain has an object of every kind.
type walk struct {
	apiClient
	ids map[string]string
	// private is what no other domain may see.
	private   []string
	http, rpc *http.Transport
}

// visitor is someone who knocks. Domain, if set, is one that they ask to act in.
type visitor struct {
	person
	domain string
}

func TestEveryRouteAdmitsOnlyThoseWhomItsRuleNames(t *testing.T) {
	t.Parallel()
	w := startWalk(t)
	staff := map[string]visitor{}
	for _, role := range spec.RoleViewer.Choices() {
		staff[role] = visitor{person: w.hire("the-"+role, spec.Role(role), "")}
	}
	w.want(201, "POST /domains", `{"name": "acme"}`)
	outsider := visitor{person: w.hire("outsider", spec.RoleAdmin, "acme")}
	before := w.want(200, "GET /export", "")

	rules, used := readRules(t), map[string]bool{}
	var group errgroup.Group
	group.SetLimit(walkers)
	for _, d := range doors() {
		used[d.key()] = true
		if d.path == "/logout" {
			_ = group.Wait() // faults go to t
		}
		group.Go(func() error {
			w.check(d, rules[d.key()], staff, outsider)
			return nil
		})
	}
	_ = group.Wait()
	for key := range rules {
		if !used[key] {
			t.Errorf("%s has a rule for %s, which is not served", rulesFile, key)
		}
	}

	if after := w.want(200, "GET /export", ""); after != before {
		t.Errorf("the definitions have changed:\n%s", after)
	}
	for _, e := range items[models.Event](w.server, "/events?actor=outsider") {
		t.Errorf("another domain's admin is on the timeline: %+v", e)
	}
	w.checkPrivacy("the other domain's timeline", w.in("acme").want(200, "GET /events?limit=1000", ""), "")
}

func (w *walk) check(d door, rule string, staff map[string]visitor, outsider visitor) {
	if rule == "" {
		if rule = w.observe(d, staff); rule != notServed {
			method, path, _ := strings.Cut(d.key(), " ")
			w.t.Errorf("no rule in %s; it now acts as: %s %s %s", rulesFile, path, method, rule)
		}
	}
	w.checkStranger(d, rule, staff["admin"])
	if rule == notServed {
		if got := w.knock(d, staff["admin"], w.target(d), false); got.status < 400 {
			w.t.Errorf("%s should only refuse, and answers %d", d.key(), got.status)
		}
		return
	}
	if rule != "anyone" {
		w.checkOutsider(d, outsider)
		for role, who := range staff {
			w.checkRole(d, rule, role, who)
		}
	}
}

func startWalk(t *testing.T) *walk {
	w := &walk{apiClient: startAPI(t), http: &http.Transport{MaxIdleConnsPerHost: walkers}, rpc: &http.Transport{Protocols: new(http.Protocols)}}
	w.rpc.Protocols.SetUnencryptedHTTP2(true)
	t.Cleanup(w.http.CloseIdleConnections)
	t.Cleanup(w.rpc.CloseIdleConnections)
	// An operation needs an agent that is not confined, which must be gone before a configuration targets all nodes.
	free := w.newFreeAgent("free").start()
	w.awaitOnline(free.name, true)
	w.want(202, "POST /operations", `{"kind": "command", "command": "exit 0", "targets": {"nodes": ["free"]}}`)
	free.stop()
	w.want(204, "DELETE /nodes/free", "")
	w.ids = w.furnish()
	w.furnishPeople(w.ids)
	w.want(200, "PUT /images/base/file", bootSector)
	w.want(200, "PUT /tags/racked", `{"rule": "false"}`)
	w.ids["tags"] = call[struct{ ID string }](w.server, http.MethodGet, "/tags/racked", "").ID
	w.want(201, "POST /receivers", `{"name": "pager", "spec": {"type": "webhook", "url": "`+startAlertSink(t).url+`", "secret": "hunter"}}`)
	w.want(200, "POST /receivers/pager/test", "")
	w.plantStranger("forgotten")
	boot := w.bootPort()
	w.ids["machines"] = boot.register(`"serial": "SN2", "mac_id": "525400000002", "uuid": "`+clonedUUID+`"`, "Acme")
	w.want(200, "PUT /machines/"+w.ids["machines"], `{"serial": "SN2"}`)
	boot.clone(w.server, "525400000003")
	w.ids["events"] = fromJSON[struct{ Events []struct{ ID string } }](t, w.request(w.token, http.MethodGet, "/clustering/v1/events", "").body).Events[0].ID
	for _, d := range doors() {
		w.object(d)
	}
	w.private = []string{"night-shift", "keystone.invalid", "yard.invalid", "grace-laptop", "the-viewer", "vetted", "intake", "racked"}
	for id := range maps.Values(w.ids) {
		if len(id) == len(absentID) {
			w.private = append(w.private, id)
		}
	}
	return w
}

var variable = regexp.MustCompile(`:\w+`)

var parameter = regexp.MustCompile(`([^/]+)/:\w+`)

// object returns the id of the default domain's object that a door's path is about, if it is about one.
func (w *walk) object(d door) string {
	m := parameter.FindStringSubmatch(d.path)
	if m == nil || slices.Contains(unowned, m[1]) || senlinLacks.MatchString(d.path) {
		return ""
	}
	collection := cmp.Or(logsOf[d.log], collectionOf[m[1]], m[1])
	if w.ids[collection] == "" {
		got := w.request(w.token, http.MethodGet, api.Prefix+"/"+collection, "")
		if found := regexp.MustCompile(`"id":"([^"]+)"`).FindStringSubmatch(got.body); found != nil {
			w.ids[collection] = found[1]
		} else {
			w.ids[collection] = absentID
			w.t.Errorf("%s needs one of the %s: make one in startWalk", d.path, collection)
		}
	}
	return w.ids[collection]
}

// target returns what to aim a door at: its own object, or else one that a form may select.
func (w *walk) target(d door) string {
	if d.rpc != nil {
		return w.ids["supervisors"]
	}
	return cmp.Or(w.object(d), w.ids[strings.Replace(strings.Split(d.path, "/")[1], "operations", "nodes", 1)], w.ids["nodes"])
}

// observe returns the rule by which a door acts, for whoever has to write it down.
func (w *walk) observe(d door, staff map[string]visitor) string {
	got := w.knock(d, staff["admin"], absentID, true)
	if d.anyMethod && (got.status == http.StatusMethodNotAllowed || strings.Contains(got.body, "no such route")) {
		return notServed
	}
	for _, rule := range ladder[:len(ladder)-1] {
		if status := w.knock(d, staff[rule], absentID, true).status; status != http.StatusUnauthorized && status != http.StatusForbidden {
			return rule
		}
	}
	if got.status == http.StatusUnauthorized {
		return agentsOnly
	}
	return "system"
}

func (w *walk) checkStranger(d door, rule string, admin visitor) {
	strangers := map[string]visitor{"nobody": {}}
	if rule != "anyone" {
		strangers["a token as a cookie, and a session as a token"] = visitor{person: person{
			cookie: "drover_session=" + admin.token, token: strings.TrimPrefix(admin.cookie, "drover_session="),
		}}
	}
	for name, who := range strangers {
		got := w.knock(d, who, w.target(d), false)
		if (got.status == http.StatusUnauthorized) == (rule == "anyone") || got.status >= 500 {
			w.t.Errorf("%s is for %s, and answers %s with %d %.200s", d.key(), rule, name, got.status, got.body)
		}
		w.checkPrivacy(d.key()+" as "+name, got.body, w.target(d))
		if text, _ := w.listen(d, who, w.target(d)); text != "" {
			w.t.Errorf("the socket of %s tells %s: %.200s", d.key(), name, text)
		}
	}
}

func (w *walk) checkRole(d door, rule, role string, who visitor) {
	if rule == agentsOnly || slices.Index(ladder, role) < slices.Index(ladder, rule) {
		want := http.StatusForbidden
		if rule == agentsOnly {
			want = http.StatusUnauthorized
		}
		if got := w.knock(d, who, w.target(d), false); got.status != want {
			w.t.Errorf("%s is for %s, and answers a %s with %d %.200s", d.key(), rule, role, got.status, got.body)
		}
		if text, _ := w.listen(d, who, w.target(d)); text != "" {
			w.t.Errorf("the socket of %s is for %s, and tells a %s: %.200s", d.key(), rule, role, text)
		}
		return
	}
	// Those who may change something are aimed at nothing, so that the objects stay for the other doors.
	id := absentID
	if d.method == http.MethodGet {
		id = w.target(d)
	}
	got := w.knock(d, who, id, true)
	missed := got.status == http.StatusNotFound && d.method == http.MethodGet && w.object(d) != ""
	if got.status == http.StatusUnauthorized || got.status == http.StatusForbidden || got.status == http.StatusInternalServerError || missed {
		w.t.Errorf("%s is for %s, and answers a %s with %d %.200s", d.key(), rule, role, got.status, got.body)
	}
	if role == rule && got.status == http.StatusOK && got.body != "" {
		if text, isSocket := w.listen(d, who, id); isSocket && text == "" {
			w.t.Errorf("the socket of %s is for %s, and closes on one", d.key(), rule)
		}
	}
}

// checkOutsider holds that to an admin of another domain, the default domain's objects are as if they did not exist.
func (w *walk) checkOutsider(d door, who visitor) {
	if d.path == "/logout" {
		return
	}
	id := w.target(d)
	// The same call is made twice, in case the first changes what it finds in the outsider's own domain.
	none, there := w.knock(d, who, absentID, false), w.knock(d, who, id, false)
	if there.status != none.status && there.status != w.knock(d, who, absentID, false).status {
		w.t.Errorf("%s answers another domain's admin with %d, but with %d for what does not exist: %.200s", d.key(), there.status, none.status, there.body)
	}
	text, _ := w.listen(d, who, id)
	w.checkPrivacy(d.key()+" as another domain's admin", there.body+text, id)

	who.domain = w.ids["domains"]
	asked := w.knock(d, who, id, false)
	// A session that asks for a domain that is not its user's stays in its own.
	if asked.status < 400 && (!d.isConsole() || d.method != http.MethodGet) {
		w.t.Errorf("%s lets another domain's admin in for the asking: %d %.200s", d.key(), asked.status, asked.body)
	}
	if text, _ = w.listen(d, who, id); text != "" {
		w.t.Errorf("the socket of %s lets another domain's admin in for the asking: %.200s", d.key(), text)
	}
	w.checkPrivacy(d.key()+" as another domain's admin who asks for this one", strings.ReplaceAll(asked.body, who.domain, ""), id)
}

// checkPrivacy allows an answer to repeat the id that was sent.
func (w *walk) checkPrivacy(what, text, sent string) {
	for _, private := range w.private {
		if private != sent && strings.Contains(text, private) {
			w.t.Errorf("%s shows %s", what, private)
		}
	}
}

func (d door) address(id string) string {
	if d.log != "" {
		id = d.log + "." + id
	}
	return strings.NewReplacer("*", "x").Replace(variable.ReplaceAllString(d.path, id))
}

func (v visitor) header() http.Header {
	header := http.Header{}
	if v.token != "" {
		header.Set("Authorization", "Bearer "+v.token)
		header.Set("Cookie", v.cookie)
	}
	if v.domain != "" {
		header.Set(api.DomainHeader, v.domain)
		header.Set("Cookie", v.cookie+"; drover_domain="+v.domain)
		header.Set("Drover-Domain", models.DefaultDomain)
	}
	return header
}

// content returns a request's body, which names the object wherever a body of its kind can.
func (w *walk) content(d door, id string) (media string, body []byte) {
	switch {
	case d.rpc != nil:
		plugin, fields := "absent", map[string]any{}
		if id != absentID {
			plugin = "tool"
		}
		for name, value := range map[string]any{
			"supervisor_id": id, "plugin_id": plugin, "version": "1", "name": "walker", "hostname": "walker.invalid", "query": struct{}{},
		} {
			if d.rpc.Input().Fields().ByTextName(name) != nil {
				fields[name] = value
			}
		}
		text, message := []byte(jsonText(w.t, fields)), dynamicpb.NewMessage(d.rpc.Input())
		if d.method != grpcCall {
			return "application/json", text
		}
		err := protojson.Unmarshal(text, message)
		if err == nil {
			body, err = proto.Marshal(message)
		}
		if err != nil {
			w.t.Fatal(err)
		}
		fallthrough
	case d.method == grpcCall:
		return "application/grpc", append(bigendian.BigEndian.AppendUint32([]byte{0}, uint32(len(body))), body...)
	case d.method == http.MethodGet || d.method == http.MethodDelete:
		return "", nil
	case d.isConsole():
		return formType, []byte(url.Values{"selected": {id}, "ref": {id}, "tag": {"taken"}, "tags": {"taken"}, "role": {"admin"}, "command": {"status"}}.Encode())
	}
	return "application/json", []byte(strings.ReplaceAll(cmp.Or(bodies[d.key()], "{}"), "ID", id))
}

// bodies get a call past the check of its input, to where it looks its object up.
var bodies = map[string]string{
	"POST /api/v1/operations":                     `{"kind": "upgrade", "targets": {"nodes": ["ID"]}}`,
	"POST /agent/v1/enrol":                        `{"token": "drj_ID", "credential": "a-credential-that-is-long-enough-ID", "name": "stray"}`,
	"POST /api/v1/nodes/tags":                     `{"nodes": ["ID"], "add_tags": ["taken"]}`,
	"POST /api/v1/machines/:ref/power":            `{"command": "status"}`,
	"POST /api/v1/machines/reinstall":             `{"machines": [{"node": "ID", "disks": ["d1"]}]}`,
	"POST /api/v1/identity-conflicts/:ref/settle": `{"new": true}`,
	"PATCH /clustering/v1/nodes/:ref":             `{"node": {"name": "taken"}}`,
	"PATCH /clustering/v1/clusters/:ref":          `{"cluster": {"name": "taken"}}`,
	"PATCH /clustering/v1/profiles/:ref":          `{"profile": {"name": "taken"}}`,
	"PATCH /clustering/v1/actions/:ref":           `{"action": {"status": "CANCELLED"}}`,
	"POST /clustering/v1/nodes/:ref/actions":      `{"check": {}}`,
	"POST /clustering/v1/clusters/:ref/actions":   `{"check": {}}`,
}

var grpcStatuses = map[string]int{"0": 200, "2": 500, "5": 404, "7": 403, "13": 500, "16": 401}

// knock calls a door, and gives its answer in HTTP's terms. For someone who is expected
// to get in, a call that keeps them waiting for news counts as having done so.
func (w *walk) knock(d door, who visitor, id string, expected bool) answer {
	limit := patience
	if expected && d.method == http.MethodGet {
		limit = 2 * time.Second
	}
	ctx, cancel := context.WithTimeout(w.t.Context(), limit)
	defer cancel()
	method, transport := d.method, w.http
	if method == grpcCall {
		method, transport = http.MethodPost, w.rpc
	}
	media, body := w.content(d, id)
	req, err := http.NewRequestWithContext(ctx, method, w.url+d.address(id), bytes.NewReader(body))
	if err != nil {
		w.t.Fatal(err)
	}
	req.Header = who.header()
	req.Header.Set("Content-Type", media)
	req.Header.Set("OpenStack-API-Version", "clustering latest")
	resp, err := transport.RoundTrip(req)
	if err == nil {
		defer resp.Body.Close()
		body, err = io.ReadAll(io.LimitReader(resp.Body, 1<<20))
	}
	switch {
	case ctx.Err() != nil && limit < patience:
		return answer{status: http.StatusOK}
	case err != nil:
		return answer{status: http.StatusInternalServerError, body: err.Error()}
	}
	got := answer{resp.StatusCode, resp.Header, string(body)}
	if d.method == grpcCall {
		got.status = cmp.Or(grpcStatuses[resp.Header.Get("Grpc-Status")+resp.Trailer.Get("Grpc-Status")], http.StatusBadRequest)
		got.body += resp.Header.Get("Grpc-Message") + resp.Trailer.Get("Grpc-Message")
	} else if strings.HasPrefix(resp.Header.Get("Location"), "/login") && (d.path != "/logout" || !strings.HasPrefix(who.token, "dra_")) {
		got.status = http.StatusUnauthorized
	}
	return got
}

// listen opens a door's socket as the page would, and returns its first message, if it has a socket and sends one.
func (w *walk) listen(d door, who visitor, id string) (text string, isSocket bool) {
	if d.method != http.MethodGet || !d.isConsole() {
		return "", false
	}
	params := url.Values{}
	if who.domain != "" {
		params.Set("domain", models.DefaultDomain)
	}
	conn, resp, err := new(websocket.Dialer).Dial("ws"+strings.TrimPrefix(w.url, "http")+d.address(id)+"?"+params.Encode(), who.header())
	if resp == nil {
		w.t.Errorf("%s: %v", d.key(), err)
		return "", false
	}
	if resp.Body.Close(); err != nil {
		return "", false
	}
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(patience))
	_, message, _ := conn.ReadMessage()
	return string(message), true
}
