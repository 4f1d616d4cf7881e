package container_test

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/uuid"
	api "github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/clusters/driver/container"
	"drover/services/clusters/driver/drivertest"
	"drover/services/docker/dockertest"
	"drover/services/fleettest"
)

func TestTheAgentRunsBesideTheCommand(t *testing.T) {
	w, ctx := newWorld(t, dockertest.Start), t.Context()
	image := w.engine.Load(dockertest.Image{Name: "localhost/app", User: "app", Entrypoint: []string{"sh", "-c"}, Command: []string{
		`trap 'echo hup' HUP; trap 'exit 7' TERM; (sleep 0.1 &); echo "$(id) $HOME $PASS" >/dev/stdout; while :; do sleep 0.1; done`,
	}})
	m := w.create(`"image": "` + image + `", "secret_env": {"PASS": "hunter2"}, "env": {"DROVER_ROOT": "/elsewhere", "DROVER_USER": "root"}`)
	node := w.node(m, uuid.Nil)
	equal(t, "the name", w.fleet.Node(node).Name, "web_1")
	equal(t, "the status", w.status(m), driver.Status{State: driver.Healthy, Reason: "the container is running", Address: "127.0.0.1"})
	logged := func(text string) {
		t.Helper()
		fleettest.Eventually(t, "logged "+text, true, func() bool { return strings.Contains(w.engine.Logs(m.ID), text) })
	}
	logged("uid=1000(app) gid=1000(app) groups=50(staff),1000(app) /home/app hunter2")
	logged("root=/ ")
	must(w.engine.Client.ContainerKill(ctx, m.ID, client.ContainerKillOptions{Signal: "HUP"}))(t)
	logged("hup\n")
	fleettest.Eventually(t, "the zombies", "", func() string { return w.engine.Shell(m.ID, "ps -o stat,args | grep ^Z") })
	equal(t, "the agent's user", w.engine.Shell(m.ID, `ps -o user,args | awk '$4 == "--data" {print $1}'`), "root\n")

	token, _, _ := strings.Cut(m.Join.Token, ".")
	inspected := must(w.engine.Client.ContainerInspect(ctx, m.ID, client.ContainerInspectOptions{}))(t)
	equal(t, "the token in the settings", strings.Contains(string(inspected.Raw), token), false)
	equal(t, "the files with the token", w.engine.Shell(m.ID, "find /var/lib/drover-agent -type f -size -99 | xargs grep -l "+token), "")
	details := spec.ObjectValue(must(w.Details(ctx, m))(t)).Text()
	if strings.Contains(details, "hunter2") || strings.Contains(details, "elsewhere") || strings.Contains(details, "run-with") || !strings.Contains(details, m.ID) {
		t.Errorf("the details are %s", details)
	}

	w.engine.Shell(m.ID, `kill -9 $(ps -o pid,args | awk '$4 == "--data" {print $1}')`)
	equal(t, "the node after its agent was killed", w.node(m, uuid.Nil), node)
	ok(t, w.Operate(ctx, m, spec.Operation{Name: "stop"}))
	equal(t, "the status", w.status(m), driver.Status{State: driver.Sick, Reason: "the container exited with status 7"})
	for _, soft := range []bool{true, false} {
		ok(t, w.Reboot(ctx, m, soft))
		equal(t, "the node after a reboot", w.node(m, uuid.Nil), node)
	}
	for range 2 {
		equal(t, "gone", must(w.Delete(ctx, m))(t), true)
	}
	equal(t, "the state", w.status(m).State, driver.Gone)
	equal(t, "the volumes left", len(must(w.engine.Client.VolumeList(ctx, client.VolumeListOptions{}))(t).Items), 0)
}

func TestAnyImageGetsAnAgent(t *testing.T) {
	w := newWorld(t, dockertest.Start)
	for image, ending := range map[string]string{dockertest.Busybox: "143", w.engine.Load(dockertest.Image{Name: "localhost/idle"}): "0"} {
		m := w.create(`"image": "` + image + `"`)
		w.node(m, uuid.Nil)
		ok(t, w.Operate(t.Context(), m, spec.Operation{Name: "stop"}))
		w.await(m, "exited with status "+ending)
	}
}

func TestStatusSaysWhy(t *testing.T) {
	w, ctx := newWorld(t, dockertest.Start), t.Context()
	failing := w.engine.Load(dockertest.Image{Name: "localhost/failing", Entrypoint: []string{"false"}, Command: []string{"x"}})
	for fields, reason := range map[string]string{
		`"command": "exit 3"`:                 "exited with status 3",
		`"command": "nosuch"`:                 "exited with status 127 (command not found)",
		`"user": "nobody-here"`:               "exited with status 126 (command cannot be run)",
		`"agent": false, "command": "exit 4"`: "exited with status 4",
		`"agent": false, "image": "` + failing + `", "entrypoint": [""], "command": "exit 5"`: "exited with status 5",
		`"agent": false, "image": "` + failing + `", "entrypoint": ["sh", "-c", "exit $#"]`:   "exited with status 0",
	} {
		w.await(w.create(fields), reason)
	}

	greedy := w.create(`"agent": false, "memory": "8m", "command": ["tail", "/dev/zero"]`)
	fleettest.Eventually(t, "killed", true, func() bool { return strings.HasSuffix(w.status(greedy).Reason, "exited with status 137") })
	// Podman does not always notice why, so the flag is set on its behalf.
	noticing := w.through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		answer := httptest.NewRecorder()
		pass.ServeHTTP(answer, r)
		w.Header().Set("Api-Version", "1.41")
		fmt.Fprint(w, strings.Replace(answer.Body.String(), `"OOMKilled":false`, `"OOMKilled":true`, 1))
	})
	equal(t, "the reason", must(noticing.Status(ctx, greedy))(t).Reason, "the container ran out of memory and exited with status 137")

	m := w.create(`"agent": false, "image": "` + w.engine.Load(dockertest.Image{Name: "localhost/checked", Command: []string{"sh"}, Healthcheck: "test ! -e /ill"}) + `"`)
	equal(t, "the state before a check", w.status(m).State, driver.Busy)
	w.engine.RunHealthcheck(m.ID)
	for _, step := range []struct {
		op   string
		want driver.State
	}{{"pause", driver.Sick}, {"pause", driver.Sick}, {"unpause", driver.Healthy}, {"unpause", driver.Healthy}, {"pause", driver.Sick}, {"start", driver.Healthy}} {
		ok(t, w.Operate(ctx, m, spec.Operation{Name: step.op}))
		equal(t, "the state after "+step.op, w.status(m).State, step.want)
	}
	w.engine.Shell(m.ID, "touch /ill")
	w.engine.RunHealthcheck(m.ID)
	equal(t, "the reason", w.status(m).Reason, "the container fails its health check")
	ok(t, w.Operate(ctx, m, spec.Operation{Name: "pause"}))
	ok(t, w.Reboot(ctx, m, false))
	equal(t, "the state after a reboot", w.status(m).State, driver.Busy)
}

func TestOnlyWhatCannotMendIsRefused(t *testing.T) {
	w, ctx := newWorld(t, dockertest.Start), t.Context()
	for fields, want := range map[string]string{
		`"image": "localhost/absent", "pull": "never"`: "there is no image localhost/absent",
		`"agent": false, "network": "absent"`:          "no network absent",
		`"network": "bridge"`:                          "cannot reach http://127.0.0.1",
		`"agent": false, "command": "nosuch"`:          "nosuch",
		`"agent": false, "command": "/etc"`:            "/etc",
		`"agent": false, "user": "nobody-here"`:        "nobody-here",
		`"agent": false, "image": "` + w.engine.Load(dockertest.Image{Name: "localhost/idle"}) + `"`: "has no command",
	} {
		if _, err := w.Create(ctx, w.machine(fields)); !driver.Refused(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, refused: %v", fields, err, driver.Refused(err))
		}
	}
	foreign := w.through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
		if strings.HasSuffix(r.URL.Path, "/version") {
			fmt.Fprint(w, `{"Os": "linux", "Arch": "s390x"}`)
		} else {
			pass.ServeHTTP(w, r)
		}
	})
	if err := foreign.Verify(ctx, w.machine("")); !driver.Refused(err) || !strings.Contains(err.Error(), "linux-s390x") {
		t.Errorf("another platform gives %v", err)
	}
	ok(t, foreign.Verify(ctx, w.machine(`"agent": false`)))

	m := w.create(`"agent": false`)
	other := m
	other.Key = uuid.NewString()
	if _, err := w.Delete(ctx, other); !driver.Refused(err) {
		t.Errorf("deleting under another key gives %v", err)
	}
	w.engine.StopAPI()
	notFound := w.through(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { http.NotFound(w, r) })
	for _, d := range []driver.Driver{w.Driver, notFound} {
		_, status := d.Status(ctx, m)
		_, deleted := d.Delete(ctx, m)
		_, created := d.Create(ctx, m)
		_, read := d.Read(ctx, m.ID)
		for i, err := range []error{status, deleted, created, read, d.Verify(ctx, m), d.Reboot(ctx, m, true)} {
			if err == nil || driver.Refused(err) {
				t.Errorf("call %d without an engine gives %v", i, err)
			}
		}
	}
	w.engine.StartAPI()
	equal(t, "the state", w.status(m).State, driver.Healthy)
}

func TestCreateGoesOnAfterACut(t *testing.T) {
	w, ctx := newWorld(t, dockertest.Start), t.Context()
	for _, cut := range []struct{ path, when string }{
		{"/create", "before"}, {"/create", "after"}, {"/archive", "before"}, {"/archive", "during"}, {"/archive", "after"}, {"/start", "before"}, {"/start", "after"},
	} {
		var done atomic.Bool
		flaky := w.through(func(w http.ResponseWriter, r *http.Request, pass http.Handler) {
			if !strings.HasSuffix(r.URL.Path, cut.path) {
				pass.ServeHTTP(w, r)
				return
			}
			if cut.when == "during" {
				r.Body = io.NopCloser(io.LimitReader(r.Body, 1<<20))
			}
			if cut.when != "before" {
				pass.ServeHTTP(httptest.NewRecorder(), r)
			}
			done.Store(true)
			panic(http.ErrAbortHandler)
		})
		m := w.machine("")
		if _, err := flaky.Create(ctx, m); err == nil || driver.Refused(err) || !done.Load() {
			t.Fatalf("a cut %s %s gives %v", cut.when, cut.path, err)
		}
		if cut.path == "/start" && cut.when == "before" {
			ids := must(w.Find(ctx, m))(t)
			file := must(w.engine.Client.ContainerStatPath(ctx, ids[0], client.ContainerStatPathOptions{Path: "/var/lib/drover-agent/invitation.json"}))(t)
			equal(t, "the mode of the token's file", file.Stat.Mode, 0o600)
		}
		m.Join, m.Name = w.join(), "renamed"
		m.ID = must(w.Create(ctx, m))(t)
		w.node(m, uuid.Nil)
		equal(t, "the containers", fmt.Sprint(w.engine.Containers()), fmt.Sprint([]string{m.ID}))
		must(w.Delete(ctx, m))(t)
	}

	m := w.machine(`"agent": false`)
	var calls sync.WaitGroup
	for range 4 {
		calls.Go(func() {
			if _, err := w.Create(ctx, m); driver.Refused(err) {
				t.Error(err)
			}
		})
	}
	calls.Wait()
	equal(t, "the containers", fmt.Sprint(w.engine.Containers()), fmt.Sprint([]string{must(w.Create(ctx, m))(t)}))
}

func TestPropertiesReadBackAsTheyWereGiven(t *testing.T) {
	w, ctx := newWorld(t, dockertest.StartIsolated), t.Context()
	must(w.engine.Client.NetworkCreate(ctx, "back", client.NetworkCreateOptions{}))(t)
	image := w.engine.Load(dockertest.Image{Name: "localhost/app:1", User: "app", Entrypoint: []string{"env"}, Command: []string{"sh"}, Env: []string{"FROM=image"}, Labels: map[string]string{"from": "image"}})
	for _, fields := range []string{
		`"agent": true`, `"agent": false`, `"agent": false, "entrypoint": [""], "command": ["sleep", "99"]`, `"agent": true, "entrypoint": ["sleep", "99"], "user": "root"`,
		`"agent": true, "command": ["sh", "-c", "sleep 99", ""], "env": {"A": "b c", "EMPTY": "", "KEYMAP": "us"}, "secret_env": {"S": "x"}, "user": "0:50", "workdir": "/tmp",
		"network": "back", "ports": ["127.0.0.1:5353:53/udp", "8080:80"], "volumes": ["/cache", "` + t.TempDir() + `:/www:ro", "data:/data"],
		"memory": "256m", "cpus": "0.5", "labels": {"team": "web"}, "restart": "on-failure"`,
	} {
		want := values(t, `{"image": "`+image+`", `+fields+`}`)
		m := w.machine("")
		m.Properties, m.Join.ServerURL = clean(t, want), "https://10.88.0.1:1" // the engine's own bridge
		m.ID = must(w.Create(ctx, m))(t)
		found := must(w.Read(ctx, m.ID[:12]))(t)
		if found.ID != m.ID || found.Key != m.Key || !found.Properties.Equal(want) {
			t.Errorf("%s is read as %+v", spec.ObjectValue(want).Text(), spec.ObjectValue(found.Properties).Text())
		}
		if status := w.status(m); status.State != driver.Healthy || !strings.HasPrefix(status.Address, "10.8") {
			t.Errorf("the status is %+v", status)
		}
		equal(t, "the host name", w.engine.Shell(m.ID, "hostname"), "web-1\n")
		w.engine.Remove(m.ID)
	}
}

func TestAdoptAForeignContainer(t *testing.T) {
	w, ctx := newWorld(t, dockertest.Start), t.Context()
	id := w.engine.Run(client.ContainerCreateOptions{
		Name: "legacy", Config: &api.Config{Image: dockertest.Busybox, Cmd: []string{"sleep", "99"}, Env: []string{"MODE=x", "DB_PASSWORD=hunter2"}},
		HostConfig: &api.HostConfig{NetworkMode: "host", CapDrop: []string{"CHOWN"}},
	})
	w.engine.Shell(id, "echo kept >/etc/motd")
	found := must(w.Read(ctx, " legacy "))(t)
	want := values(t, `{"image": "`+dockertest.Busybox+`", "agent": false, "network": "host", "command": ["sleep", "99"], "env": {"MODE": "x"}, "secret_env": {"DB_PASSWORD": "hunter2"}}`)
	if found.ID != id || found.Key != "" || !found.Properties.Equal(want) || len(found.Warnings) != 1 || !strings.Contains(found.Warnings[0], "capabilities") {
		t.Fatalf("found %+v", found)
	}
	for _, name := range []string{"absent", "", "../version", "legacy/.."} {
		if _, err := w.Read(ctx, name); !driver.Refused(err) {
			t.Errorf("%q gives %v", name, err)
		}
	}
	adopted := driver.Machine{ID: id, Properties: clean(t, want), Join: w.join()}
	equal(t, "refused an agent", driver.Refused(w.Driver.(driver.Enroller).Enrol(ctx, adopted)), true)

	clone := w.machine("")
	maps.Copy(want, must(w.Snapshot(ctx, adopted, "Legacy ~ 机器"))(t))
	clone.Properties = clean(t, want)
	clone.ID = must(w.Create(ctx, clone))(t)
	equal(t, "the copy", w.engine.Shell(clone.ID, "cat /etc/motd; echo $DB_PASSWORD"), "kept\nhunter2\n")
	snapshot := must(w.engine.Client.ImageInspect(ctx, want["image"].Text()))(t)
	equal(t, "the secret in the image", strings.Contains(fmt.Sprint(snapshot.Config.Env), "hunter2"), false)

	w.engine.Load(dockertest.Image{Name: dockertest.Busybox, Command: []string{"true"}})
	moved := must(w.Read(ctx, id))(t).Properties
	equal(t, "the image after its tag has moved", strings.HasPrefix(moved["image"].Text(), "sha256:"), true)
	ok(t, w.Verify(ctx, driver.Machine{Properties: clean(t, moved)}))
}

func TestAdoptAReleasedContainer(t *testing.T) {
	w, ctx := newWorld(t, dockertest.Start), t.Context()
	m := w.create(`"user": "app", "command": ["sh", "-c", "echo a, b >>/tmp/starts; sleep 99"]`)
	first := w.node(m, uuid.Nil)
	adopted := driver.Machine{NodeID: uuid.New(), Name: "again", ID: m.ID, Properties: m.Properties, Join: w.join()}
	ok(t, w.Driver.(driver.Enroller).Enrol(ctx, adopted))
	second := w.node(m, first)
	equal(t, "the name", w.fleet.Node(second).Name, "again")
	equal(t, "the command's starts", w.engine.Shell(m.ID, "cat /tmp/starts"), "a, b\n")

	image := must(w.Snapshot(ctx, adopted, "golden"))(t)["image"].Text()
	plain := w.engine.Run(client.ContainerCreateOptions{Image: image, HostConfig: &api.HostConfig{NetworkMode: "none"}})
	equal(t, "the agent's files in the image", w.engine.Shell(plain, "ls /var/lib/drover-agent"), "")
	equal(t, "the image's first process", w.engine.Shell(plain, "stat -c %U /proc/1"), "app\n")
	equal(t, "its key", must(w.Read(ctx, plain))(t).Key, "")
	if node := w.node(w.create(`"image": "`+image+`"`), uuid.Nil); node == first || node == second {
		t.Error("a copy is the old node")
	}

	// An image that someone else commits has Drover's labels.
	must(w.engine.Client.ContainerCommit(ctx, m.ID, client.ContainerCommitOptions{Reference: "localhost/theirs", Config: &api.Config{}}))(t)
	theirs := w.engine.Run(client.ContainerCreateOptions{Config: &api.Config{Image: "localhost/theirs", Entrypoint: []string{"sleep", "99"}}, HostConfig: &api.HostConfig{NetworkMode: "none"}})
	equal(t, "what the key finds", fmt.Sprint(must(w.Find(ctx, m))(t)), fmt.Sprint([]string{m.ID}))
	equal(t, "their key", must(w.Read(ctx, theirs))(t).Key, "")
}

func TestCheckNamesTheFault(t *testing.T) {
	for fields, want := range map[string]string{
		`"image": "Not An Image"`:                 "image",
		`"memory": "512"`:                         "memory",
		`"memory": "lots"`:                        "memory",
		`"cpus": "NaN"`:                           "cpus",
		`"ports": ["80", "http"]`:                 "ports[1]",
		`"ports": ["99999"]`:                      "ports[0]",
		`"volumes": ["./here:/data"]`:             "volumes[0]",
		`"volumes": ["data"]`:                     "volumes[0]",
		`"volumes": ["a:/b:fast"]`:                "volumes[0]",
		`"labels": {"drover.key": 1}`:             "labels",
		`"env": {"A B": 1}`:                       "env",
		`"network": "none"`:                       "network",
		`"workdir": "tmp"`:                        "workdir",
		`"registry_login": "hunter2"`:             "registry_login",
		`"secret_env": {"A=hunter2": ""}`:         "secret_env",
		`"volumes": "a:/var/lib/drover-agent/"`:   "volumes[0]",
		`"network": "host", "ports": 80`:          "ports",
		`"env": {"A": 1}, "secret_env": {"A": 2}`: "secret_env",
		`"memory": "1.5 GiB", "cpus": 2, "ports": [80, "[::1]:53:53/UDP", "7000-7001:8000-8001"], "volumes": "/a:/b:ro,z"`: "",
	} {
		err := container.Type().Check(clean(t, values(t, `{"image": "nginx", `+fields+`}`)))
		if (err == nil) != (want == "") || err != nil && (!strings.HasPrefix(err.Error(), want+":") || strings.Contains(err.Error(), "hunter2")) {
			t.Errorf("%s gives %v", fields, err)
		}
	}
}

func TestTheManualMatchesTheDeclarations(t *testing.T) {
	drivertest.CheckManual(t, "../../../../docs/containers.md", container.Type())
}
