//go:build long

package e2e

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/moby/moby/client"

	"drover/services/docker/dockertest"
	"drover/services/fleettest"
)

// useCompose builds the Containerfile on plainRecipe's system, since no registry is at hand, and runs the Compose file on podman.
func useCompose(t *testing.T, dist string) {
	const base = "localhost/plain"
	e := dockertest.StartIsolated(t)
	archive := func(args ...string) *os.File {
		path := filepath.Join(t.TempDir(), "archive.tar")
		onHost(t, "tar", append([]string{"--create", "--file", path}, args...)...)
		file := fleettest.Must(os.Open(path))(t)
		t.Cleanup(func() { file.Close() })
		return file
	}
	wantNoError := func(progress io.ReadCloser) {
		t.Helper()
		defer progress.Close()
		if said, err := io.ReadAll(progress); err != nil || strings.Contains(string(said), `"error"`) {
			t.Fatalf("%v\n%s", err, said)
		}
	}
	system := archive("-C", fleettest.Must(debianImage(plainRecipe))(t), ".")
	wantNoError(fleettest.Must(e.Client.ImageImport(t.Context(), client.ImageImportSource{Source: system, SourceName: "-"}, base, client.ImageImportOptions{}))(t))
	context := archive("-C", filepath.Dir(dist), "dist/linux-"+runtime.GOARCH, "-C", fleettest.Must(filepath.Abs(".."))(t), "Containerfile", ".dockerignore")
	wantNoError(fleettest.Must(e.Client.ImageBuild(t.Context(), context, client.ImageBuildOptions{
		Dockerfile: "Containerfile", Tags: []string{"drover"}, BuildArgs: map[string]*string{"BASE": new(base)},
		// The default is below this process's control group, which the engine cannot see.
		CgroupParent: "/build",
	}))(t).Body)

	compose := func(args ...string) *exec.Cmd {
		cmd := exec.Command("docker-compose", append([]string{"--file", "../compose.yaml"}, args...)...)
		cmd.Env = []string{"DOCKER_HOST=" + e.Endpoint, "HOME=" + t.TempDir(), "DROVER_ADVERTISE_URL=https://drover.example.com:8420"}
		return cmd
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(finish(t, compose("logs")))
		}
	})
	var id string
	up := func() {
		toTheEnd(t, compose("up", "--detach", "--no-build"))
		id = toTheEnd(t, compose("ps", "--all", "--quiet", "server"))
		eventually(t, "the container is healthy", func() error {
			e.RunHealthcheck(id)
			found, err := e.Client.ContainerInspect(t.Context(), id, client.ContainerInspectOptions{})
			return errors.Join(err, holds(err == nil && found.Container.State.Health != nil && found.Container.State.Health.Status == "healthy"))
		})
	}
	inside := func(script string) string {
		return toTheEnd(t, compose("exec", "-T", "server", "sh", "-ec", script))
	}
	up()
	if got := inside("id -un; test -s /usr/share/doc/drover/NOTICES; drover login-link"); !strings.HasPrefix(got, "drover\n") || !strings.Contains(got, "https://drover.example.com:8420/login") {
		t.Errorf("it printed %s", got)
	}
	inside("drover domain create kept")
	toTheEnd(t, compose("down"))
	up()
	inside("drover domain show kept")
	toTheEnd(t, compose("down", "--volumes"))
}
