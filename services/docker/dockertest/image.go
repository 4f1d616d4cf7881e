package dockertest

import (
	"archive/tar"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"github.com/distribution/reference"
	"github.com/moby/moby/api/types/container"
)

// Busybox is the image that every Engine has. Like the public one, its command is sh.
// It has the users root and app, whose ids are 1000.
const Busybox = "localhost/busybox:latest"

// Image is a variant of Busybox.
type Image struct {
	// Name should start with localhost/.
	Name                string
	Entrypoint, Command []string
	Env                 []string
	User                string
	Labels              map[string]string
	// Healthcheck is a shell line.
	Healthcheck string
	// Files are added by path, and are executable.
	Files map[string][]byte
}

// Load gives the engine an image, and returns its name.
func (e *Engine) Load(image Image) string {
	e.t.Helper()
	layers := [][]byte{e.busybox()}
	if len(image.Files) > 0 {
		layers = append(layers, e.archive(nil, image.Files))
	}
	config := container.Config{
		Entrypoint: image.Entrypoint, Cmd: image.Command, User: image.User, Labels: image.Labels,
		Env: append([]string{"PATH=/usr/local/bin:/bin"}, image.Env...),
	}
	if image.Healthcheck != "" {
		config.Healthcheck = &container.HealthConfig{Test: []string{"CMD-SHELL", image.Healthcheck}, Retries: 1}
	}
	files := map[string][]byte{}
	var names, digests []string
	for _, layer := range layers {
		sum := fmt.Sprintf("%x", sha256.Sum256(layer))
		files[sum+".tar"], names, digests = layer, append(names, sum+".tar"), append(digests, "sha256:"+sum)
	}
	name, err := reference.ParseNamed(image.Name)
	check(e.t, err)
	files["config.json"], err = json.Marshal(map[string]any{
		"os": "linux", "architecture": runtime.GOARCH, "created": "2020-01-01T00:00:00Z", "config": config,
		"rootfs": map[string]any{"type": "layers", "diff_ids": digests}, "history": make([]struct{}, len(layers)),
	})
	check(e.t, err)
	files["manifest.json"], err = json.Marshal([]map[string]any{{"Config": "config.json", "RepoTags": []string{reference.TagNameOnly(name).String()}, "Layers": names}})
	check(e.t, err)
	loaded, err := e.Client.ImageLoad(e.t.Context(), bytes.NewReader(e.archive(nil, files)))
	check(e.t, err)
	defer loaded.Close()
	_, err = io.Copy(io.Discard, loaded)
	check(e.t, err)
	return image.Name
}

// busybox returns a layer made of this machine's busybox-static.
func (e *Engine) busybox() []byte {
	e.t.Helper()
	path, err := exec.LookPath("busybox")
	check(e.t, err)
	program, err := os.ReadFile(path)
	check(e.t, err)
	applets, err := exec.Command(path, "--list").Output()
	check(e.t, err)
	entries := []tar.Header{
		{Typeflag: tar.TypeDir, Name: "bin/", Mode: 0o755}, {Typeflag: tar.TypeDir, Name: "etc/", Mode: 0o755}, {Typeflag: tar.TypeDir, Name: "tmp/", Mode: 0o1777},
	}
	for _, applet := range strings.Fields(string(applets)) {
		if applet != "busybox" {
			entries = append(entries, tar.Header{Typeflag: tar.TypeSymlink, Name: "bin/" + applet, Linkname: "busybox"})
		}
	}
	return e.archive(entries, map[string][]byte{
		"bin/busybox": program,
		"etc/passwd":  []byte("root:x:0:0::/root:/bin/sh\napp:x:1000:1000::/home/app:/bin/sh\n"),
		"etc/group":   []byte("root:x:0:\napp:x:1000:\nstaff:x:50:app\n"),
	})
}

func (e *Engine) archive(entries []tar.Header, files map[string][]byte) []byte {
	e.t.Helper()
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, entry := range entries {
		check(e.t, w.WriteHeader(&entry))
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		check(e.t, w.WriteHeader(&tar.Header{Name: strings.TrimPrefix(name, "/"), Mode: 0o755, Size: int64(len(files[name]))}))
		_, err := w.Write(files[name])
		check(e.t, err)
	}
	check(e.t, w.Close())
	return out.Bytes()
}
