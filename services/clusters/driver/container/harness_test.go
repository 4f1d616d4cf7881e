package container_test

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4" //nolint:depguard // real agents need the real routes

	"drover/handlers/agentapi" //nolint:depguard // real agents need the real routes
	"drover/handlers/cli"      //nolint:depguard // this binary is the agent
	"drover/handlers/intake"   //nolint:depguard // those routes need it
	"drover/models/spec"
	"drover/services/agent"
	"drover/services/clusters/driver"
	"drover/services/clusters/driver/container"
	"drover/services/database/dbtest"
	"drover/services/docker/dockertest"
	"drover/services/fleettest"
)

// The driver copies the running program into containers, where it must be Drover.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "agent" {
		os.Exit(cli.Run(os.Args[1:], cli.Servers{}))
	}
	dbtest.Main(m)
}

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func values(t *testing.T, text string) (v spec.Values) {
	t.Helper()
	ok(t, json.Unmarshal([]byte(text), &v))
	return v
}

// clean returns properties as a driver is given them.
func clean(t *testing.T, given spec.Values) spec.Values {
	t.Helper()
	declared := container.Type().Properties
	return driver.WithDefaults(declared, must(driver.Clean(declared, given))(t))
}

func open(t *testing.T, endpoint string) driver.Driver {
	return must(container.Type().Open(spec.Connection{Endpoint: endpoint}))(t)
}

type world struct {
	driver.Driver
	t      *testing.T
	engine *dockertest.Engine
	fleet  *fleettest.Fleet
	url    string
}

func newWorld(t *testing.T, start func(testing.TB) *dockertest.Engine) *world {
	t.Parallel()
	f, e := fleettest.New(t), echo.New()
	room := intake.New(1 << 30)
	e.Use(echo.WrapMiddleware(room.Handler))
	agentapi.New(agentapi.Deps{Room: room, Auth: f.Auth, Nodes: f.Nodes, Gateway: f.Gateway, States: f.States, Log: dbtest.Quiet}).Mount(e)
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	engine := start(t)
	return &world{Driver: open(t, engine.Endpoint), t: t, engine: engine, fleet: f, url: server.URL}
}

// machine takes JSON fields, which are laid over busybox on the host's network.
func (w *world) machine(fields string) driver.Machine {
	given := values(w.t, `{"image": "`+dockertest.Busybox+`", "network": "host"`+strings.TrimSuffix(","+fields, ",")+`}`)
	return driver.Machine{NodeID: uuid.New(), Name: "web_1", Key: uuid.NewString(), Properties: clean(w.t, given), Join: w.join()}
}

func (w *world) join() *driver.Join {
	token := must(w.fleet.Auth.CreateToken(w.t.Context(), w.fleet.Admin, spec.Token{Name: uuid.NewString(), Kind: spec.TokenJoin}))(w.t)
	return &driver.Join{ServerURL: w.url, Token: token.Secret}
}

func (w *world) create(fields string) driver.Machine {
	w.t.Helper()
	m := w.machine(fields)
	m.ID = must(w.Create(w.t.Context(), m))(w.t)
	return m
}

func (w *world) status(m driver.Machine) driver.Status {
	w.t.Helper()
	return must(w.Status(w.t.Context(), m))(w.t)
}

func (w *world) await(m driver.Machine, reason string) {
	w.t.Helper()
	fleettest.Eventually(w.t, "the reason", "the container "+reason, func() string { return w.status(m).Reason })
}

// node waits until a container's agent is connected as any node but one, and returns which.
func (w *world) node(m driver.Machine, not uuid.UUID) uuid.UUID {
	w.t.Helper()
	var status agent.Status
	fleettest.Eventually(w.t, "the agent", "connected", func() string {
		said := w.engine.Shell(m.ID, "/var/lib/drover-agent/drover agent status -o json")
		if json.Unmarshal([]byte(said), &status) != nil || !status.Connected || status.NodeID == not {
			return said
		}
		return "connected"
	})
	return status.NodeID
}

// proxy passes requests to the engine. It is not started.
func (w *world) proxy(around func(http.ResponseWriter, *http.Request, http.Handler)) *httptest.Server {
	pass := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "engine"})
	pass.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	pass.Transport = &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) { return w.engine.Client.Dialer()(ctx) }}
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { around(w, r, pass) }))
	w.t.Cleanup(server.Close)
	return server
}

// through returns a driver whose requests go round a handler.
func (w *world) through(around func(http.ResponseWriter, *http.Request, http.Handler)) driver.Driver {
	server := w.proxy(around)
	server.Start()
	return open(w.t, "tcp://"+server.Listener.Addr().String())
}
