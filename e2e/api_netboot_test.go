package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"drover/services/netboot/power/powertest"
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

	boot, bmc := c.bootPort(), powertest.Start(c.t)
	boot.register(`"serial": "SN2", "mac_id": "525400000002", "uuid": "`+clonedUUID+`"`, "Acme")
	c.piping(powertest.Password, "secret", "set", "bmc")
	c.want(200, "PUT /machines/r2", declaredWith(bmc))
	c.want(200, "POST /machines/r2/power", `{"command": "on"}`, `"power":"on"`)
	c.want(200, "POST /machines/reinstall", `{"machines": [{"node": "SN2", "disks": ["d1"]}]}`, `"id":"D1"`)
	c.want(204, "DELETE /machines/r2/reinstall", "")
	c.want(409, "DELETE /machines/r2/reinstall", "", "no grant")
	c.want(204, "DELETE /identity-conflicts/"+boot.clone(c.server, "525400000003"), "")
	c.want(200, "POST /identity-conflicts/"+boot.clone(c.server, "525400000003")+"/settle", `{"new": true}`, `"macs":["52:54:00:00:00:03"]`)
}

func declaredWith(bmc powertest.BMC) string {
	return fmt.Sprintf(`{"serial": "SN2", "bmc": {"protocol": "ipmi", "address": %q, "user": %q, "secret": "bmc"}}`, bmc.Address, powertest.User)
}

func TestCommandsOnAMachineThatHasBooted(t *testing.T) {
	t.Parallel()
	s, boot := startBootPort(t, "{install: debian}")
	bmc := powertest.Start(t)
	boot.register(`"serial": "SN2", "mac_id": "525400000002", "uuid": "`+clonedUUID+`"`, "Other")
	s.piping(powertest.Password, "secret", "set", "bmc")
	s.cli("machine", "declare", "r2", "-f", writeFile(t, filepath.Join(t.TempDir(), "r2.json"), declaredWith(bmc)))
	s.prints("node power r2", "off")
	s.prints("node power r2 on", "on")
	s.cli("node", "power", "r2", "netboot")
	if s.try("node", "power", "r2", "off").failsWith(t, "--yes"); bmc.Chassis() != "1 pxe" {
		t.Errorf("the chassis is %s", bmc.Chassis())
	}
	if s.prints("node power r2 off --yes", "off"); bmc.Chassis() != "0 pxe" {
		t.Errorf("the chassis is %s", bmc.Chassis())
	}

	s.prints("node reinstall r2 --disk D1 --yes", "r2")
	s.prints("machine show r2", "may overwrite D1")
	s.cli("node", "reinstall", "r2", "--cancel")
	s.cli("machine", "dismiss", boot.clone(s, "525400000003"))
	conflict := boot.clone(s, "525400000003")
	s.prints("machine conflicts", "r2 (the same UUID, but other MACs)")
	if got := s.try("node", "reinstall", "r2", "--disk", "D1", "--yes", "--wait"); got.status != 1 || !strings.Contains(got.stderr, "has no active model") {
		t.Errorf("waiting for an install that nothing starts: %+v", got)
	}
	s.try("machine", "settle", conflict, "--as", "r2").failsWith(t, "--yes")
	if shown := s.prints("machine settle "+conflict+" --as r2 --yes", "52:54:00:00:00:03"); strings.Contains(shown, "may overwrite") {
		t.Errorf("the grant passed to other hardware:\n%s", shown)
	}
	s.cli("node", "lock", "r2")
	s.try("machine", "settle", boot.clone(s, "525400000004"), "--as", "r2", "--yes").failsWith(t, "r2 is locked")
	if shown := s.cli("logs", "--diff") + s.output(); strings.Contains(shown, powertest.Password) {
		t.Errorf("the password is in %s", shown)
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
