// Package dockertest runs a private podman for a test. It needs root.
//
// The engine has its own storage, settings, cgroups, mounts and processes, and can reach
// no registry but one on loopback. All of it is removed when the test ends or is killed.
package dockertest

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/client"

	"drover/services/docker"
)

//go:embed engine.sh
var script string

const settings = `[containers]
log_driver = "k8s-file"
default_ulimits = ["nofile=1024:1024", "nproc=4096:4096"]
http_proxy = false
[engine]
cgroup_manager = "cgroupfs"
events_logger = "file"
image_copy_tmp_dir = "%[1]s"
[network]
network_backend = "cni"
network_config_dir = "%[1]s/networks"
cni_plugin_dirs = ["%[2]s"]
`

// Engine is a running podman that has the image Busybox.
type Engine struct {
	// Endpoint is its address, as unix:///path.
	Endpoint string
	Client   *client.Client

	t       testing.TB
	dir     string
	orders  io.WriteCloser
	answers *bufio.Reader
}

// Start returns an engine whose containers reach the test's loopback with the network "host".
// The only other network is "none": a bridge would change this machine's set-up, so the engine has no means to make one.
func Start(t testing.TB) *Engine { return start(t, "shared", "") }

// StartIsolated returns an engine in a network namespace of its own. Bridges and published
// ports work in it, but neither the test nor the containers can reach the other.
func StartIsolated(t testing.TB) *Engine { return start(t, "isolated", "/usr/lib/cni") }

// StartInOwnNetwork returns an engine that makes bridges and publishes ports in the test's network.
// That must be a namespace which the test has made, with nothing but loopback in it.
func StartInOwnNetwork(t testing.TB) *Engine {
	t.Helper()
	ours, err := os.Readlink("/proc/self/ns/net")
	check(t, err)
	parents, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/net", os.Getppid()))
	check(t, err)
	if ours == parents {
		t.Fatal("this test has no network namespace of its own")
	}
	return start(t, "shared", "/usr/lib/cni")
}

func start(t testing.TB, network, plugins string) *Engine {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Fatal("tests with containers need root")
	}
	// A socket's path is short, and so is podman's limit for its run folder.
	dir, err := os.MkdirTemp("/tmp", "drover-podman-")
	check(t, err)
	e := &Engine{t: t, dir: dir, Endpoint: "unix://" + dir + "/api.sock"}
	for name, text := range map[string]string{
		"engine.sh":       script,
		"containers.conf": fmt.Sprintf(settings, dir, cmp.Or(plugins, dir)),
		"storage.conf":    fmt.Sprintf("[storage]\ndriver = \"overlay\"\ngraphroot = \"%[1]s/root\"\nrunroot = \"%[1]s/run\"\n", dir),
		"registries.conf": "[[registry]]\nlocation = \"127.0.0.1\"\ninsecure = true\n",
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	cmd := exec.Command("sh", dir+"/engine.sh", network)
	cmd.Env = []string{
		"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=" + dir, "TMPDIR=" + dir,
		"CONTAINERS_CONF=" + dir + "/containers.conf", "CONTAINERS_STORAGE_CONF=" + dir + "/storage.conf", "CONTAINERS_REGISTRIES_CONF=" + dir + "/registries.conf",
		// Nothing listens here, and only requests to loopback go round a proxy.
		"HTTPS_PROXY=http://127.0.0.1:1", "HTTP_PROXY=http://127.0.0.1:1",
	}
	// Ctrl-C must not stop it from tidying up, and its output must outlive this process.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	log, err := os.Create(dir + "/log")
	check(t, err)
	cmd.Dir, cmd.Stderr = dir, log
	e.orders, err = cmd.StdinPipe()
	check(t, err)
	answers, err := cmd.StdoutPipe()
	check(t, err)
	e.answers = bufio.NewReader(answers)
	check(t, cmd.Start())
	t.Cleanup(func() {
		defer log.Close()
		_ = e.orders.Close()
		if err := cmd.Wait(); err != nil {
			t.Errorf("podman ended badly: %v", err)
		}
		if t.Failed() {
			said, _ := io.ReadAll(io.NewSectionReader(log, 0, 16<<10))
			t.Logf("podman said:\n%s", said)
		}
	})
	e.Client, err = docker.Connect(docker.Endpoint{Address: e.Endpoint})
	check(t, err)
	e.StartAPI()
	e.Load(Image{Name: Busybox, Command: []string{"sh"}})
	return e
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (e *Engine) order(word string) {
	e.t.Helper()
	_, err := fmt.Fprintln(e.orders, word)
	check(e.t, err)
	_, err = e.answers.ReadString('\n')
	check(e.t, err)
}

// StopAPI kills the API. The containers keep running.
func (e *Engine) StopAPI() { e.order("stop") }

// StartAPI undoes StopAPI, and waits until the API answers.
func (e *Engine) StartAPI() {
	e.t.Helper()
	e.order("start")
	ctx, cancel := context.WithTimeout(e.t.Context(), time.Minute)
	defer cancel()
	for {
		_, err := e.Client.Ping(ctx, client.PingOptions{NegotiateAPIVersion: true})
		if err == nil {
			return
		}
		if ctx.Err() != nil {
			e.t.Fatalf("podman does not answer: %v", err)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Containers returns the ids of all containers, running or not.
func (e *Engine) Containers() (ids []string) {
	e.t.Helper()
	list, err := e.Client.ContainerList(e.t.Context(), client.ContainerListOptions{All: true})
	check(e.t, err)
	for _, c := range list.Items {
		ids = append(ids, c.ID)
	}
	return ids
}

// Run creates and starts a container, and returns its id.
func (e *Engine) Run(options client.ContainerCreateOptions) string {
	e.t.Helper()
	created, err := e.Client.ContainerCreate(e.t.Context(), options)
	check(e.t, err)
	_, err = e.Client.ContainerStart(e.t.Context(), created.ID, client.ContainerStartOptions{})
	check(e.t, err)
	return created.ID
}

// Remove kills and removes a container.
func (e *Engine) Remove(id string) {
	e.t.Helper()
	_, err := e.Client.ContainerRemove(e.t.Context(), id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
	check(e.t, err)
}

// Shell runs a script in a container, as root, and returns all that it printed.
func (e *Engine) Shell(id, script string) string {
	e.t.Helper()
	made, err := e.Client.ExecCreate(e.t.Context(), id, client.ExecCreateOptions{User: "0", Cmd: []string{"sh", "-c", script}, AttachStdout: true, AttachStderr: true})
	check(e.t, err)
	attached, err := e.Client.ExecAttach(e.t.Context(), made.ID, client.ExecAttachOptions{})
	check(e.t, err)
	defer attached.Close()
	return e.text(attached.Reader)
}

// Logs returns all that a container has printed.
func (e *Engine) Logs(id string) string {
	e.t.Helper()
	logs, err := e.Client.ContainerLogs(e.t.Context(), id, client.ContainerLogsOptions{ShowStdout: true, ShowStderr: true})
	check(e.t, err)
	defer logs.Close()
	return e.text(logs)
}

func (e *Engine) text(frames io.Reader) string {
	e.t.Helper()
	var out bytes.Buffer
	_, err := stdcopy.StdCopy(&out, &out, frames)
	check(e.t, err)
	return out.String()
}

// RunHealthcheck runs a container's HEALTHCHECK once. Podman leaves the timer to systemd, which this one lacks.
func (e *Engine) RunHealthcheck(id string) {
	e.t.Helper()
	direct := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return e.Client.Dialer()(ctx)
	}}}
	answer, err := direct.Get("http://podman/v4.0.0/libpod/containers/" + id + "/healthcheck")
	check(e.t, err)
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		e.t.Fatalf("the health check gives %s", answer.Status)
	}
}
