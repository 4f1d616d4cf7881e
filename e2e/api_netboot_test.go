package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"
)

var bootSector = strings.Repeat("\x00", 510) + "\x55\xaa"

func imageMirror(t *testing.T) string {
	t.Helper()
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, bootSector+strings.Repeat("x", 2<<20)) }))
	t.Cleanup(mirror.Close)
	return mirror.URL
}

func (c apiClient) walkNetboot() {
	c.t.Helper()
	c.want(200, "PUT /images/base/file", bootSector, `"kind":"disk"`, fmt.Sprintf("%x", sha256.Sum256([]byte(bootSector))))
	c.want(200, "GET /images/base", "", `"bytes":512`)
	c.want(200, "GET /images/base/file", "", bootSector)
	c.want(201, "POST /images", fmt.Sprintf(`{"name": "far", "url": %q}`, imageMirror(c.t)))
	c.want(200, "GET /images", "", `"total":2`)
	c.want(204, "DELETE /images/far", "")
	c.want(200, "PUT /machines/r1", `{"serial": "SN1"}`, `"action":"created"`)
	c.want(200, "GET /machines/sn1", "", `"name":"r1"`, `"stage":"unseen"`)
	c.want(200, "PUT /machines/r1/lock", "", `"locked":true`)
	c.want(200, "GET /machines?locked=true", "", `"total":1`)
	c.want(200, "DELETE /machines/r1/lock", "", `"locked":false`)
	c.want(200, "GET /identity-conflicts", "", `"total":0`)
	c.want(204, "DELETE /machines/r1/declaration", "")
	// These succeed only with a machine that has booted, or a BMC.
	for _, target := range []string{
		"POST /machines/{ref}/power", "POST /machines/reinstall", "DELETE /machines/{ref}/reinstall", "POST /identity-conflicts/{ref}/settle", "DELETE /identity-conflicts/{ref}",
	} {
		if got := c.send(strings.Replace(target, "{ref}", "absent", 1), "{}"); got.status != 404 && got.status != 422 {
			c.t.Errorf("%s: %d %s", target, got.status, got.body)
		}
		delete(c.operations, target)
	}
}

func TestCommandsOnImages(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	s := startServer(t, "--images", folder)
	file := func(text string) string { return writeFile(t, filepath.Join(t.TempDir(), "f"), text) }
	wrong := strings.Repeat("0", 64)
	s.prints("image add base "+file(bootSector), "disk", "ready")
	s.cli("image", "add", "base", file(bootSector))
	s.try("image", "add", "base", file(bootSector+"2")).failsWith(t, "already an image base")
	s.try("image", "add", "x", file(bootSector), "--sha256", wrong).failsWith(t, "and not "+wrong)
	s.try("image", "add", "x", file("QFI\xfb"+strings.Repeat("x", 8<<20))).failsWith(t, "qemu-img convert")
	s.try("image", "add", "x", file("<!DOCTYPE html><p>"), "--kind", "disk").failsWith(t, "a web page")
	if got := s.request(s.token, "GET", "/api/v1/images/base/file", "", "Range", "bytes=510-"); got.status != 206 || got.body != "\x55\xaa" {
		t.Errorf("a range: %d %q", got.status, got.body)
	}
	source := strings.Replace(imageMirror(t), "//", "//me:hunter2@", 1) + "/a.raw?sig=hunter2"
	s.try("image", "add", "far", source, "--sha256", wrong).failsWith(t, "and not "+wrong)
	if shown := s.prints("image add far "+source, "ready", "/a.raw") + s.cli("logs"); strings.Contains(shown, "hunter2") {
		t.Errorf("credentials are shown: %s", shown)
	}
	s.cli("image", "add", "base", file(bootSector+"2"), "--replace")
	s.cli("image", "delete", "base", "far", "--yes")
	if left, _ := filepath.Glob(folder + "/*"); len(left) > 0 {
		t.Errorf("files are left: %q", left)
	}
}

func TestCommandsOnMachines(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.cli("image", "add", "debian-13", writeFile(t, filepath.Join(t.TempDir(), "f"), bootSector))
	s.cli("validate", "-f", "../examples/netboot.yaml")
	s.apply(readFile(t, "../examples/netboot.yaml") + "---\nkind: Model\nname: adopt\nspec:\n  steps: [{boot: disk}, {reboot: true}]\n")
	s.prints("schema", `"Node"`, `"install"`, `"boot"`, `"reboot"`)
	exported := s.prints("export", "kind: Node", "image: debian-13", "boot: disk", "reboot: true")
	if s.apply(exported); s.cli("export") != exported {
		t.Error("the export does not apply back")
	}
	s.try("image", "delete", "debian-13", "--yes").failsWith(t, "in use by")
	s.prints("machine show cz2001", "db-1", "unseen")
	s.try("node", "reinstall", "db-1", "--yes").failsWith(t, "--disk")
	s.try("node", "power", "db-1").failsWith(t, "no BMC")
	s.prints("node lock db-1", "is locked")
	s.piping("Rack 4\r\nSerial;Disk\r\nCZ2001;D1\r\n", "node", "reinstall", "-f", "-", "--yes").failsWith(t, "stdin:3: db-1 is locked")
	s.prints("node unlock db-1", "is unlocked")
	s.cli("machine", "undeclare", "db-1")
	s.try("machine", "show", "db-1").failsWith(t, "there is no")
}
