package sandbox_test

import (
	"context"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4" //nolint:depguard // real agents need the real routes

	"drover/handlers/agentapi" //nolint:depguard // real agents need the real routes
	"drover/handlers/intake"   //nolint:depguard // those routes need it
	"drover/models/spec"
	"drover/services/agent"
	"drover/services/clusters/driver"
	"drover/services/clusters/driver/drivertest"
	"drover/services/clusters/driver/sandbox"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type world struct {
	*sandbox.Sandboxes
	t        *testing.T
	fleet    *fleettest.Fleet
	dir, url string
	shutDown func()
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	f, e := fleettest.New(t), echo.New()
	room := intake.New(1 << 30)
	e.Use(echo.WrapMiddleware(room.Handler))
	agentapi.New(agentapi.Deps{Room: room, Auth: f.Auth, Nodes: f.Nodes, Gateway: f.Gateway, States: f.States, Log: dbtest.Quiet}).Mount(e)
	server := httptest.NewServer(e)
	t.Cleanup(server.Close)
	w := &world{t: t, fleet: f, dir: filepath.Join(t.TempDir(), "sandboxes"), url: server.URL}
	w.open()
	w.run()
	return w
}

func (w *world) open() { w.Sandboxes = sandbox.New(w.dir, w.url, dbtest.Quiet) }

func (w *world) run() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	s := w.Sandboxes
	running.Go(func() { _ = s.Run(ctx) })
	w.shutDown = func() { cancel(); running.Wait() }
	w.t.Cleanup(w.shutDown)
}

func (w *world) machine(name string, properties spec.Values) driver.Machine {
	token := must(w.fleet.Auth.CreateToken(w.t.Context(), w.fleet.Admin, spec.Token{Name: uuid.NewString(), Kind: spec.TokenJoin}))(w.t)
	return driver.Machine{NodeID: uuid.New(), Name: name, Key: uuid.NewString(), Properties: properties, Join: &driver.Join{ServerURL: "http://127.0.0.1:1", Token: token.Secret}}
}

func (w *world) create(name string, properties spec.Values) driver.Machine {
	m := w.machine(name, properties)
	m.ID = must(w.Create(w.t.Context(), m))(w.t)
	w.await(m, driver.Healthy)
	return m
}

func (w *world) state(m driver.Machine) driver.State {
	return must(w.Status(w.t.Context(), m))(w.t).State
}

func (w *world) await(m driver.Machine, want driver.State) {
	w.t.Helper()
	fleettest.Eventually(w.t, "the state", want, func() driver.State { return w.state(m) })
}

func (w *world) node(m driver.Machine) uuid.UUID {
	return must(agent.ReadStatus(filepath.Join(w.dir, m.ID, "agent")))(w.t).NodeID
}

func (w *world) awaitOnline(node uuid.UUID, want bool) {
	w.t.Helper()
	fleettest.Eventually(w.t, "online", want, func() bool { return w.fleet.Node(node).Online })
}

func (w *world) file(m driver.Machine, name string) string {
	return filepath.Join(w.dir, m.ID, "root", name)
}

func site(name string) spec.Values {
	return spec.Values{"facts": spec.ObjectValue(spec.Values{"site": spec.StringValue(name)})}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestASandboxLivesAndGoes(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	m := w.create("web-1", site("ams"))
	node := w.node(m)
	w.awaitOnline(node, true)
	fact := func() string { return w.fleet.Node(node).Facts["site"].Text() }
	fleettest.Eventually(t, "the fact", "ams", fact)
	ok(t, filepath.WalkDir(w.dir, func(path string, entry fs.DirEntry, _ error) error {
		if !entry.Type().IsRegular() {
			return nil
		}
		secret, _, _ := strings.Cut(m.Join.Token, ".")
		if data, _ := os.ReadFile(path); strings.Contains(string(data), secret) {
			t.Errorf("%s holds the token", path)
		}
		return nil
	}))
	if got := must(w.Details(ctx, m))(t)["root"].Text(); got != w.file(m, "") {
		t.Errorf("the root is %s", got)
	}

	m.Properties = site("nyc")
	must(w.Update(ctx, m, site("ams")))(t)
	fleettest.Eventually(t, "the fact", "nyc", fact)

	ok(t, w.Operate(ctx, m, spec.Operation{Name: "stop"}))
	if w.state(m) != driver.Sick {
		t.Error("a stopped sandbox is not sick")
	}
	w.awaitOnline(node, false)
	ok(t, os.WriteFile(w.file(m, "kept"), nil, 0o600))
	ok(t, w.Reboot(ctx, m, true))
	w.awaitOnline(node, true)
	if !exists(w.file(m, "kept")) {
		t.Error("a reboot lost a file")
	}

	m.Join = w.machine("", nil).Join
	ok(t, w.Rebuild(ctx, m))
	w.await(m, driver.Healthy)
	if exists(w.file(m, "kept")) || w.node(m) == node {
		t.Error("a rebuild kept a file or the credential")
	}

	for range 2 {
		if !must(w.Delete(ctx, m))(t) || w.state(m) != driver.Gone || len(must(w.Find(ctx, m))(t)) > 0 || exists(filepath.Join(w.dir, m.ID)) {
			t.Error("the sandbox is not gone")
		}
	}
}

func TestCreateIsRepeatable(t *testing.T) {
	w := newWorld(t)
	w.shutDown()
	// A crash while the folder was being built.
	half := filepath.Join(w.dir, "scratch", "half", "root")
	ok(t, os.MkdirAll(half, 0o700))
	w.open()
	w.run()

	m := w.machine("web-1", nil)
	good := m.Join
	m.Join = &driver.Join{Token: "expired"}
	ids := make([]string, 4)
	var calls sync.WaitGroup
	for i := range ids {
		calls.Go(func() { ids[i], _ = w.Create(t.Context(), m) })
	}
	calls.Wait()
	if found := must(w.Find(t.Context(), m))(t); len(found) != 1 || !slices.Equal(slices.Compact(ids), found) {
		t.Fatalf("made %q and found %q", ids, found)
	}
	m.ID = ids[0]
	w.await(m, driver.Sick)
	m.Join = good
	must(w.Create(t.Context(), m))(t)
	w.await(m, driver.Healthy)
	if left := must(os.ReadDir(filepath.Join(w.dir, "scratch")))(t); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestARemovedFolderStaysGone(t *testing.T) {
	w := newWorld(t)
	m := w.create("web-1", nil)
	node, folder := w.node(m), filepath.Join(w.dir, m.ID)
	w.awaitOnline(node, true)
	ok(t, os.Rename(folder, filepath.Join(t.TempDir(), "away")))
	_ = os.MkdirAll(w.file(m, "etc"), 0o755) // as a repair would
	w.awaitOnline(node, false)
	if w.state(m) != driver.Gone || exists(folder) {
		t.Error("the sandbox came back")
	}
}

func TestARestartKeepsSandboxesAsTheyWere(t *testing.T) {
	w := newWorld(t)
	on, off := w.create("on", nil), w.create("off", nil)
	node := w.node(on)
	ok(t, w.Operate(t.Context(), off, spec.Operation{Name: "stop"}))
	w.shutDown()
	w.awaitOnline(node, false)
	if _, err := w.Status(t.Context(), on); err == nil || driver.Refused(err) {
		t.Errorf("a server that has stopped answers %v", err)
	}
	w.open()
	if w.state(on) != driver.Busy {
		t.Error("a sandbox is judged before its agent could start")
	}
	w.run()
	w.awaitOnline(node, true)
	if w.state(on) != driver.Healthy || w.state(off) != driver.Sick {
		t.Errorf("the states are %v and %v", w.state(on), w.state(off))
	}
}

func TestAnotherServerCannotTell(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	m := w.create("web-1", nil)
	other := sandbox.New(t.TempDir(), w.url, dbtest.Quiet)
	_, status := other.Status(ctx, m)
	_, deleted := other.Delete(ctx, m)
	_, created := other.Create(ctx, m)
	_, found := other.Find(ctx, m)
	for i, err := range []error{status, deleted, created, found, other.Rebuild(ctx, m), other.Reboot(ctx, m, true)} {
		if err == nil || driver.Refused(err) {
			t.Errorf("call %d answers %v", i, err)
		}
	}
}

func TestAdoptAndSnapshot(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	m := w.create("web-1", site("ams"))
	before := w.node(m)
	ok(t, os.WriteFile(w.file(m, "motd"), []byte("hello"), 0o640))
	ok(t, os.Symlink("/nowhere", w.file(m, "link")))
	found := must(w.Read(ctx, " WEB-1 "))(t)
	if found.ID != m.ID || found.Key != m.Key || !found.Properties.Equal(site("ams")) {
		t.Fatalf("found %+v", found)
	}

	adopted := w.machine("again", found.Properties)
	adopted.ID, adopted.Key = found.ID, ""
	ok(t, w.Enrol(ctx, adopted))
	w.await(adopted, driver.Healthy)
	if node := w.node(m); node == before || w.fleet.Node(node).Name != "again" {
		t.Error("the agent is still the old node")
	}

	must(w.Snapshot(ctx, adopted, "golden"))(t)
	clone := w.create("clone", must(w.Snapshot(ctx, adopted, "golden"))(t))
	if string(must(os.ReadFile(w.file(clone, "motd")))(t)) != "hello" || must(os.Stat(w.file(clone, "motd")))(t).Mode() != 0o640 ||
		must(os.Readlink(w.file(clone, "link")))(t) != "/nowhere" {
		t.Error("the copy differs")
	}
}

func TestNamesLeadNowhereElse(t *testing.T) {
	w, ctx := newWorld(t), t.Context()
	m := w.create("web-1", nil)
	for _, name := range []string{"", ".", "..", "../x", "a/b", m.ID + "/..", m.ID + "\n/", strings.Repeat("a", 300)} {
		bad := w.machine("x", spec.Values{"snapshot": spec.StringValue(name)})
		bad.ID, bad.Key = name, name
		_, read := w.Read(ctx, name)
		_, deleted := w.Delete(ctx, bad)
		_, created := w.Create(ctx, bad)
		_, copied := w.Snapshot(ctx, m, name)
		for i, err := range []error{read, deleted, created, copied, w.Rebuild(ctx, bad)} {
			if !driver.Refused(err) {
				t.Errorf("call %d with %q answers %v", i, name, err)
			}
		}
		if name != "" && (w.Type().Check(bad.Properties) == nil || !driver.Refused(w.Verify(ctx, bad))) {
			t.Errorf("the snapshot %q is accepted", name)
		}
	}
	if err := w.Verify(ctx, w.machine("x", spec.Values{"snapshot": spec.StringValue("absent")})); !driver.Refused(err) {
		t.Errorf("a missing snapshot gives %v", err)
	}
}

func TestTheManualMatchesTheDeclarations(t *testing.T) {
	drivertest.CheckManual(t, "../../../../docs/containers.md", sandbox.New(t.TempDir(), "", dbtest.Quiet).Type())
}
