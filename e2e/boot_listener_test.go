package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database/dbtest"
)

// bootPort plays machines at a server's boot listener.
type bootPort struct{ *server }

// startBootPort starts a server that gives every machine of the vendor Acme one step. Its images have no files.
func startBootPort(t *testing.T, step string) (*server, bootPort) {
	url := dbtest.URL(t)
	s := startServerIn(t, t.TempDir(), "--database-url", url, "--boot-listen", "0")
	db, err := pgx.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close(t.Context())
	if _, err := db.Exec(t.Context(), `
		INSERT INTO images (id, domain_id, name, kind, state, sha256, bytes, created_by)
		SELECT gen_random_uuid(), d.id, i.name, kind, 'ready', encode(sha256(i.name::bytea), 'hex'), 9, '' FROM domains d,
			(VALUES ('discovery-kernel', 'kernel'), ('discovery-initrd', 'initrd'), ('debian', 'disk'), ('linux', 'kernel'), ('d-i', 'initrd')) i (name, kind)`); err != nil {
		t.Fatal(err)
	}
	s.apply(`{kind: Tag, name: acme, spec: {rule: "facts.vendor == 'Acme'"}}
---
{kind: Model, name: m, spec: {steps: [` + step + `]}}
---
{kind: Policy, name: web, spec: {tags: [acme], model: m}}`)
	return s, s.bootPort()
}

func (s *server) bootPort() bootPort {
	return bootPort{&server{t: s.t, url: regexp.MustCompile(`Machines boot from (\S+)`).FindStringSubmatch(s.output())[1]}}
}

// clone boots a machine that has a known one's UUID and another card, and returns the conflict.
func (b bootPort) clone(s *server, mac string) string {
	b.t.Helper()
	b.wants(200, bootPath+"uuid="+clonedUUID+"&mac_id="+mac, "", "a person must settle")
	return items[models.IdentityConflict](s, "/identity-conflicts")[0].ID.String()
}

// wants makes a request, a POST if it has a body, whose answer must have a status and some texts.
func (b bootPort) wants(status int, path, body string, texts ...string) string {
	b.t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	got := b.request("", method, path, body, "Content-Type", "text/json")
	for _, text := range append(texts, "") {
		if got.status != status || !strings.Contains(got.body, text) {
			b.t.Fatalf("%s %s: got %d %s, want %d with %q", method, path, got.status, got.body, status, text)
		}
	}
	return got.body
}

const (
	clonedUUID = "8f1c2d3e-4a5b-6c7d-9e0f-a1b2c3d4e5f7"
	bootPath   = "/hanlon/api/v1/boot?"
	blankDisks = `"disks": [{"id": "D1", "name": "sda", "bytes": 8000000000}]`
)

func (b bootPort) register(identity, vendor string) (id string) {
	b.t.Helper()
	body := b.wants(200, protocol.PathRegister, `{`+identity+`, "last_state": "idle", "attributes_hash": {"vendor": "`+vendor+`"}, `+blankDisks+`}`, "mk_checkin_interval")
	return regexp.MustCompile(`"@uuid":"([^"]+)"`).FindStringSubmatch(body)[1]
}

// begin plays a blank machine up to its leave to write, and returns its callbacks' path and the answer.
func (b bootPort) begin() (callbacks, answer string) {
	const mac = "525400000001"
	b.t.Helper()
	var got struct{ Response protocol.Command }
	eventually(b.t, "an order", func() error {
		if err := json.Unmarshal([]byte(b.wants(200, protocol.PathCheckin+"?last_state=idle&mac_id="+mac, "")), &got); err != nil || got.Response.Name == protocol.Carry {
			return err
		}
		if got.Response.Name == protocol.Register {
			b.register(`"mac_id": "`+mac+`"`, "Acme")
		}
		return fmt.Errorf("it is told %s", got.Response.Name)
	})
	callbacks = protocol.PathCallback + got.Response.Order.Ticket + "/"
	return callbacks, b.wants(200, callbacks+protocol.CallBegin, "{"+blankDisks+"}")
}

var joinTokenForm = regexp.MustCompile(`drj_[\w.-]+`)

func TestBootListenerTellsMachinesApart(t *testing.T) {
	t.Parallel()
	s, b := startBootPort(t, "{install: debian}")
	const placeholder = `"uuid": "03000200-0400-0500-0006-000700080009", `
	b.wants(200, bootPath+"uuid=&serial_hex=&mac_id=52-54-00-00-00-01___&dhcp_mac=52-54-00-00-00-01", "", "kernel ", "drover.server="+b.url, "BOOTIF=01-52-54-00-00-00-01")
	b.wants(200, protocol.PathCheckin+"?hw_id=525400000001", "", `"response":{"command_name":"register","command_param":{}}`)
	if nodes := items[models.Node](s, "/nodes"); len(nodes) != 0 {
		t.Errorf("booting alone made nodes: %v", nodes)
	}
	if b.register(placeholder+`"hw_id": "525400000001"`, "Other") == b.register(placeholder+`"mac_id": "525400000002"`, "Other") {
		t.Error("two machines with one placeholder UUID are one node")
	}
	if b.register(`"uuid": "8f1c2d3e-4a5b-6c7d-9e0f-a1b2c3d4e5f6"`, "Other") != b.register(`"uuid": "3E2D1C8F-5B4A-7D6C-9E0F-A1B2C3D4E5F6"`, "Other") {
		t.Error("a UUID in the other byte order is another node")
	}
	b.wants(200, protocol.PathRegister, `{"mac_id": "525400000003", "attributes_hash": {"serialnumber": "A&B 1"}}`)
	b.wants(200, bootPath+"serial_hex=4126422031", "", "booting from disk: its disks have not been read")

	b.wants(200, bootPath+"mac_id=1&hw_id=1", "", "booting from disk", "sanboot")
	b.wants(400, protocol.PathRegister, "{", "InputError")
	b.wants(413, protocol.PathRegister, strings.Repeat(" ", 2<<20+1))
	b.wants(409, protocol.PathCallback+"GUESS/"+protocol.CallBegin, "{}")
	b.wants(409, protocol.PathCallback+"GUESS/installer/file", "")
	for _, path := range []string{"/", "/api/v1/nodes", "/hanlon/api/v1/active_model", protocol.PathEnrol, "/metrics"} {
		b.wants(404, path, "")
	}
	for _, path := range []string{bootPath, protocol.PathCheckin, "/hanlon/api/v1/config/ipxe", "/ipxe/ipxe.efi"} {
		if got := s.request(s.token, http.MethodGet, path, ""); got.status == http.StatusOK {
			t.Errorf("the main port serves %s", path)
		}
	}
}

func TestBootListenerServesATokenOnceAndLeavesAnEnrolledNodeAlone(t *testing.T) {
	t.Parallel()
	s, b := startBootPort(t, "{install: debian}")
	callbacks, body := b.begin()
	var seed protocol.Seed
	if err := json.Unmarshal([]byte(body), &seed); err != nil {
		t.Fatal(err)
	}
	b.wants(409, callbacks+protocol.CallBegin, "{"+blankDisks+"}")
	b.wants(409, callbacks+"installer/file", "")
	b.wants(200, callbacks+protocol.CallProgress, `{"done": 3, "total": 9}`)
	b.wants(200, callbacks+protocol.CallEnd, "{}")
	enrol := func(credential string) answer {
		return s.request("", http.MethodPost, protocol.PathEnrol,
			fmt.Sprintf(`{"token": %q, "credential": %q, "name": "x", "facts": {"vendor": "Acme"}}`, joinTokenForm.FindString(seed.UserData), strings.Repeat(credential, 26)))
	}
	if first, second := enrol("A"), enrol("B"); first.status >= 300 || second.status < 400 {
		t.Fatalf("the token got %v, and then %v", first, second)
	}

	before := call[models.NodeDetail](s, http.MethodGet, "/nodes/web-1", "")
	b.register(`"mac_id": "525400000001_525400000009", "serial": "FORGED"`, "Forged")
	b.wants(200, bootPath+"mac_id=525400000001", "", "booting from disk: it is installed")
	b.wants(200, bootPath+"mac_id=525400000009", "", "it is not known yet")
	b.wants(200, protocol.PathCheckin+"?mac_id=525400000001", "", `"command_param":{}`)
	after := call[models.NodeDetail](s, http.MethodGet, "/nodes/web-1", "")
	if after.Facts["vendor"].Text() != "Acme" || !cmp.Equal(before.Tags, after.Tags) || len(items[models.Node](s, "/nodes")) != 1 {
		t.Errorf("a boot request changed %+v to %+v", before, after)
	}
	if ticket := strings.Trim(strings.TrimPrefix(callbacks, protocol.PathCallback), "/"); strings.Contains(s.output(), ticket) {
		t.Errorf("the ticket is in the log:\n%s", s.output())
	}
}

func TestBootListenerDrivesAnInstaller(t *testing.T) {
	t.Parallel()
	s, b := startBootPort(t, "{install: {installer: {format: preseed, kernel: linux, initrd: d-i}}}")
	callbacks, seed := b.begin()
	if joinTokenForm.MatchString(seed) {
		t.Errorf("discovery got a token: %s", seed)
	}
	b.wants(200, callbacks+protocol.CallEnd, "{}")
	script := b.wants(200, bootPath+"dhcp_mac=01-52-54-00-00-00-01", "", "starting the installer")
	installer := regexp.MustCompile(protocol.PathCallback + `\w+/installer/`).FindString(script)
	b.wants(200, installer+"file", "", "drj_")
	b.wants(409, installer+"file", "")
	b.wants(200, installer+"start", "", "ok")
	b.wants(200, installer+"log", "one\r\npartitioning\n")
	b.wants(200, installer+"fail?text=no+mirror", "")
	b.wants(409, installer+"end", "")
	eventually(t, "the installer's words on the timeline", func() error {
		if got := s.request(s.token, http.MethodGet, "/api/v1/events", "").body; !strings.Contains(got, "partitioning") || !strings.Contains(got, "no mirror") {
			return fmt.Errorf("got %s", got)
		}
		return nil
	})
}

func TestBootFlagsAreChecked(t *testing.T) {
	t.Parallel()
	for flags, want := range map[string]string{
		"--tftp-listen 0":                                 "need --boot-listen",
		"--boot-listen 0 --boot-url http://a/${b}":        "--boot-url is a scheme",
		"--boot-listen 0 --proxy-dhcp no-such-link":       "--proxy-dhcp no-such-link",
		"--boot-listen 0 --tftp-listen 0 --ipxe-dir /dev": "install the package ipxe",
	} {
		p := launch(t, command(nil, append([]string{"serve", "--data", t.TempDir(), "--listen", "0"}, strings.Fields(flags)...)...))
		p.await(t, want)
	}
}
