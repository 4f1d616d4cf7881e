package agentapi_test

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/labstack/echo/v4"

	"drover/handlers/agentapi"
	"drover/handlers/intake"
	"drover/handlers/problem"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

func mount(f *fleettest.Fleet) http.Handler {
	e := echo.New()
	room := intake.New(1 << 30)
	e.Use(echo.WrapMiddleware(room.Handler))
	agentapi.New(agentapi.Deps{Nodes: f.Nodes, Gateway: f.Gateway, States: f.States, Auth: f.Auth, Room: room, Log: dbtest.Quiet}).Mount(e)
	return e
}

func TestRefusalsAreProblems(t *testing.T) {
	t.Parallel()
	handler := mount(fleettest.New(t))
	for _, c := range []struct {
		method, path, authorization, body string
		status                            int
		kind                              string
	}{
		{"POST", protocol.PathEnrol, "", "{", 400, ""},
		{"POST", protocol.PathEnrol, "", `{"facts": {"a": ` + strings.Repeat("[", 100_000), 400, ""},
		{"POST", protocol.PathEnrol, "", strings.Repeat(" ", 2<<20), 413, ""},
		{"POST", protocol.PathEnrol, "", "{}", 422, ""},
		{"POST", protocol.PathEnrol, "", `{"name": "n", "credential": "` + rand.Text() + `"}`, 401, ""},
		{"GET", protocol.PathConnect, "Bearer " + rand.Text(), "", 401, protocol.ProblemUnknownNode},
		{"GET", protocol.PathConnect, "", "", 401, ""},
		{"GET", protocol.PathConnect, "Basic cHJveHk6", "", 401, ""},
		{"GET", protocol.PathDownload + "plan9-mips", "", "", 404, ""},
	} {
		req, answer := httptest.NewRequest(c.method, c.path, strings.NewReader(c.body)), httptest.NewRecorder()
		req.Header.Set("Authorization", c.authorization)
		handler.ServeHTTP(answer, req)
		var got problem.Problem
		if err := json.Unmarshal(answer.Body.Bytes(), &got); err != nil || answer.Code != c.status || got.Type != c.kind || got.Detail == "" {
			t.Errorf("%s %q %.30q: got %d %s", c.path, c.authorization, c.body, answer.Code, answer.Body)
		}
	}
}

func TestABadFrameEndsOnlyItsSession(t *testing.T) {
	t.Parallel()
	f := fleettest.New(t)
	server := httptest.NewServer(mount(f))
	defer server.Close()
	token := must(f.Auth.CreateToken(t.Context(), f.Admin, spec.Token{Name: "join", Kind: spec.TokenJoin}))(t).Secret
	credential := rand.Text()
	node := must(f.Nodes.Enrol(t.Context(), protocol.Enrolment{Token: token, Credential: credential, Name: "n"}))(t)

	const hello = `{"hello": {"protocol": 1, "from a newer agent": true}}`
	for want, frames := range map[string][]string{
		"must be a hello":    {`{"fetch": {}}`},
		"upgrade the server": {`{"hello": {"protocol": 99}}`},
		"not a message":      {hello, `{"from a newer agent": 1}`, `{"fetch": {"hashes": ["unknown"]}}`, "oops"},
		"at most 100":        {hello, `{"reports": {"items": [` + strings.Repeat("{},", protocol.MaxBatch) + `{}]}}`},
		"the limit is":       {hello, `{"facts": {"big": "` + strings.Repeat("x", protocol.MaxFacts) + `"}}`},
	} {
		conn, resp, err := websocket.DefaultDialer.Dial("ws"+server.URL[len("http"):]+protocol.PathConnect, http.Header{"Authorization": {"Bearer " + credential}})
		must(0, err)(t)
		_ = resp.Body.Close()
		for _, frame := range frames {
			must(0, conn.WriteMessage(websocket.TextMessage, []byte(frame)))(t)
		}
		for err = conn.SetReadDeadline(time.Now().Add(time.Minute)); err == nil; {
			_, _, err = conn.ReadMessage()
		}
		if _ = conn.Close(); !websocket.IsCloseError(err, websocket.ClosePolicyViolation) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		fleettest.Eventually(t, "being online", false, func() bool { return f.Node(node.NodeID).Online })
	}
}
