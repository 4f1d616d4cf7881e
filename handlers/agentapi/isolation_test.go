package agentapi_test

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"

	"drover/handlers/agentapi"
	"drover/handlers/intake"
	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
	"drover/services/inventory"
)

// rowsAbout returns every row of every table that mentions one of the ids, unless it also mentions but.
func rowsAbout(f *fleettest.Fleet, but uuid.UUID, ids ...uuid.UUID) (rows []string) {
	db := f.DB.Read(f.T.Context())
	var tables []string
	must(0, db.Raw("SELECT tablename FROM pg_tables WHERE schemaname = current_schema() AND tablename !~ '^river|_[0-9]+$|^node_notices$' ORDER BY 1").Scan(&tables).Error)(f.T)
	for _, table := range tables {
		var found []string
		// Workers move what is due whenever they like.
		must(0, db.Raw("SELECT ? || ' ' || (to_jsonb(t) - '{due_at,targets_due_at}'::text[]) FROM "+table+" t WHERE t::text ~ ? AND t::text !~ ? ORDER BY 1",
			table, strings.Join(uuid.UUIDs(ids).Strings(), "|"), but.String()).Scan(&found).Error)(f.T)
		rows = append(rows, found...)
	}
	return rows
}

func TestANodeCannotReadOrReportOnAnother(t *testing.T) {
	t.Parallel()
	f, ctx := fleettest.New(t), t.Context()
	e := echo.New()
	room := intake.New(1 << 30)
	e.Use(echo.WrapMiddleware(room.Handler))
	agentapi.New(agentapi.Deps{
		Room: room, Auth: f.Auth, Nodes: f.Nodes, Gateway: f.Gateway, States: f.States, Inventory: inventory.New(f.DB), Supervisors: f.Supervisors, Operations: f.Operations,
		Binary: must(agentapi.OpenBinary())(t), Log: dbtest.Quiet,
	}).Mount(e)
	server := httptest.NewServer(e)
	defer server.Close()

	// The other node has one of everything that a message can name.
	other := f.Join("other")
	link := f.Greet(other, protocol.Hello{Abilities: &protocol.Abilities{Platform: "linux-amd64", Refusals: map[protocol.RequestKind]string{"upgrade": ""}}})
	must(database.Save(ctx, f.DB, false, f.Admin, models.Edit[spec.Secret]{Name: "pass", Spec: spec.Secret{Value: "hunter2"}}, f.States.SaveSecret))(t)
	must(f.Nodes.Retag(ctx, f.Admin, []string{"other"}, []string{"db"}, nil))(t)
	must(f.Apply(`{kind: StateTemplate, name: t, spec: {States: [{ResourceType: File, Properties: {DestinationPath: /f, Contents: "{{ secret.pass }}"}}]}}
---
{kind: StateConfiguration, name: theirs, spec: {template: t, rollout: none, targets: {tags: [db]}}}
---
{kind: Plugin, name: hello, spec: {versions: [{version: 1, image: a}]}}`))(t)
	report := link.Run("theirs", protocol.ResourceResult{Name: "f", Result: protocol.ResultRepaired})
	must(0, f.Supervisors.Report(ctx, link.Session, protocol.Supervisor{Runtime: spec.RunDocker, Offered: true}))(t)
	must(f.Supervisors.Register(ctx, f.Admin, "other", spec.SupervisorUpdate{}))(t)
	var supervision protocol.Supervision
	fleettest.Eventually(t, "the number of instances", 1, func() int {
		_ = json.Unmarshal(link.Body(protocol.SectionSupervision), &supervision) // there is none at first
		return len(supervision.Instances)
	})
	instance := supervision.Instances[0]
	must(0, f.DB.Read(ctx).Exec("UPDATE plugin_instances SET follow_until = now() + interval '1 hour'").Error)(t)
	must(f.States.RunNow(ctx, f.Admin, "theirs", spec.Run{}))(t)
	run := link.Request()
	must(f.Operations.Start(ctx, f.Admin, spec.FleetOperation{Kind: spec.UpgradeOperation, Targets: spec.Selection{All: true}}, false))(t)
	upgrade := link.Request().Chore
	pause := must(f.Nodes.Pause(ctx, f.Admin, "other", spec.Pause{Path: "/theirs"}))(t)
	must(f.Rotation.RotateCredentials(ctx, f.Admin, spec.CredentialRotation{Targets: spec.Selection{All: true}}))(t)
	var hashes []string
	for _, section := range link.Manifest().Sections {
		hashes = append(hashes, section.Hash)
	}

	// This one takes its name, and asks for its tag.
	token := must(f.Auth.CreateToken(ctx, f.Admin, spec.Token{Name: "join", Kind: spec.TokenJoin, AllowedTags: []string{"*"}}))(t).Secret
	credential := rand.Text()
	self := must(f.Nodes.Enrol(ctx, protocol.Enrolment{Token: token, Credential: credential, Name: "other", Tags: []string{"db"}}))(t).NodeID
	f.Settle()
	before := rowsAbout(f, self, other.ID, instance.ID)

	header := http.Header{"Authorization": {"Bearer " + credential}}
	conn, resp, err := websocket.DefaultDialer.Dial("ws"+server.URL[len("http"):]+protocol.PathConnect, header)
	must(0, err)(t)
	defer resp.Body.Close()
	defer conn.Close()
	must(0, conn.SetReadDeadline(time.Now().Add(time.Minute)))(t)
	await := func(wanted func(protocol.Message) bool) {
		for m := (protocol.Message{}); !wanted(m); {
			_, frame, err := conn.ReadMessage()
			must(0, err)(t)
			must(0, json.Unmarshal(frame, &m))(t)
			if m.Content != nil || m.Request != nil || m.Renewal != nil || strings.Contains(string(frame), "theirs") || strings.Contains(string(frame), other.ID.String()) {
				t.Errorf("it was sent %s", frame)
			}
		}
	}
	messages := []protocol.Message{
		{Hello: &protocol.Hello{Protocol: protocol.Version, Stream: other.ID, Bearer: &protocol.Bearer{Instance: other.ID, Displaced: true}}},
		{Facts: spec.Values{"id": spec.StringValue(other.ID.String())}},
		{Fetch: &protocol.Fetch{Hashes: hashes}},
		{Answer: &protocol.Answer{ID: run.ID, Revision: 1, Status: protocol.Compliant}},
		{Output: []protocol.Output{{Configuration: "theirs", Text: "x"}}},
		{Outcome: &protocol.Outcome{ID: upgrade.ID, Ending: protocol.EndedWell}},
		{InventoryOffer: &protocol.InventoryOffer{Hashes: map[protocol.InventoryKind]string{protocol.Applications: "x"}}},
		{Inventory: &protocol.Inventory{Kind: protocol.Applications, Hash: "x", Items: []protocol.Item{{Name: "x"}}}},
		{Supervisor: &protocol.Supervisor{Runtime: spec.RunDocker, Offered: true, Instances: []protocol.InstanceStatus{
			{ID: instance.ID, Generation: instance.Generation, State: spec.InstanceActive, Ready: 1, Endpoints: []string{"grpc://127.0.0.1:1"}},
		}}},
		{PluginOutput: &protocol.PluginOutput{InstanceID: instance.ID, Lines: []protocol.PluginLine{{Text: "x"}}}},
		{Pauses: &protocol.Pauses{Items: []protocol.Pause{{ID: pause.ID, LiftedBy: "x"}}, Over: []uuid.UUID{pause.ID}}},
		{Holding: &protocol.Holding{Node: &protocol.Node{ID: other.ID, Name: "other"}}},
		{Authorities: []string{"x"}},
		{Renewal: &protocol.Renewal{Credential: rand.Text()}},
		// Its acknowledgement shows that all before it have been handled.
		{Reports: &protocol.Reports{SentAt: time.Now(), Items: []protocol.Report{report}}},
	}
	untried := map[string]bool{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[protocol.Message]()) {
		if !slices.Contains([]string{"Welcome", "Manifest", "Content", "Ack", "Request", "InventoryWant"}, field.Name) &&
			!slices.ContainsFunc(messages, func(m protocol.Message) bool { return !reflect.ValueOf(m).FieldByIndex(field.Index).IsZero() }) {
			untried[field.Name] = true
		}
	}
	if len(untried) > 0 || len(e.Routes()) != 4 {
		t.Errorf("this test does not try the messages %v, or a new route", untried)
	}
	must(0, conn.WriteJSON(messages[0]))(t)
	await(func(m protocol.Message) bool { return m.Manifest != nil })
	for _, m := range messages[1:] {
		must(0, conn.WriteJSON(m))(t)
	}
	await(func(m protocol.Message) bool { return m.Ack != nil })

	// The routes are this one, the two that were used above, and the public download.
	req, answer := httptest.NewRequest(http.MethodGet, protocol.PathBinary+upgrade.SHA256, nil), httptest.NewRecorder()
	req.Header = header
	if e.ServeHTTP(answer, req); answer.Code != http.StatusNotFound {
		t.Errorf("the other's upgrade gave %d", answer.Code)
	}
	if after := rowsAbout(f, self, other.ID, instance.ID); !slices.Equal(before, after) || len(before) < 10 || link.CloseCode() != 0 {
		t.Errorf("the other node had\n%s\nand has\n%s", strings.Join(before, "\n"), strings.Join(after, "\n"))
	}
}
