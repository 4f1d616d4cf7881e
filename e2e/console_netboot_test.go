package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/services/netboot/power/powertest"
)

// usedDisks are those of a machine that no policy may install unasked.
var usedDisks = []protocol.Disk{
	{ID: "SYS-1", Name: "sda", Model: "Fast 480", Bytes: 480 << 30, Signature: "a GPT partition table"},
	{ID: "DATA-1", Name: "sdb", Model: "Big 4000", Bytes: 4000 << 30, Rotational: true, Signature: "a LUKS header"},
}

// discover plays the machine with a number reporting its hardware.
func (b bootPort) discover(n int, serial, vendor string, disks ...protocol.Disk) {
	b.t.Helper()
	b.wants(200, protocol.PathRegister, fmt.Sprintf(
		`{"mac_id": "5254000000%02d", "serial": %q, "last_state": "idle", "disks": %s,
			"attributes_hash": {"vendor": %q, "product": "R640", "cpus": 32, "memory_bytes": 68719476736}}`, n, serial, jsonText(b.t, disks), vendor))
}

func (s *server) machine(ref string) models.Machine {
	s.t.Helper()
	return call[models.Machine](s, http.MethodGet, "/machines/"+ref, "")
}

func (s *server) wantGranted(ref string, disks ...string) {
	s.t.Helper()
	if got := s.machine(ref).Granted; !slices.Equal(got, disks) {
		s.t.Fatalf("%s may have %q overwritten, want %q", ref, got, disks)
	}
}

func TestTheMachinesPageSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := s.browse(s.token)
	b.open("/machines")
	b.awaitText("#results", "No machines yet")
	b.awaitText("#no-listener", "--boot-listen")
	b.awaitText("#no-kernel", "drover image discovery")
}

func TestAnInstallIsFollowedLive(t *testing.T) {
	t.Parallel()
	s, port := startBootPort(t, "{install: debian}")
	b, model := s.browse(s.token), s.browse(s.token)
	b.open("/machines")
	b.awaitCount("#no-listener, #no-kernel", 0)
	var callbacks, body string
	b.withoutReload(func() {
		port.discover(2, "CZ2", "Other", usedDisks...)
		b.awaitText("tr[data-stage=discovery] .hardware", "Other R640\n32 CPUs · 64 GiB")
		b.awaitText("#machines .disks", "2 disks, 4.4 TiB\nNot blank")
		callbacks, body = port.begin()
		port.wants(200, callbacks+protocol.CallProgress, `{"done": 1000, "total": 4000}`)
		b.awaitTexts("tr[data-name=web-1] .share", "25%")
	})
	b.choose("#filter-install", "waiting,cleared,booted,writing,written")
	b.awaitTexts("#machines .name", "web-1")

	model.open("/active-models/web-1")
	b.click("#machines .name")
	b.awaitText("#install", "Writing the image debian.")
	b.awaitLive()
	b.withoutReload(func() {
		port.wants(200, callbacks+protocol.CallProgress, `{"done": 2000, "total": 4000, "lines": ["one", "two"]}`)
		port.wants(200, callbacks+protocol.CallProgress, `{"done": 3000, "total": 4000, "lines": ["`+markup+`"]}`)
		b.awaitTexts("#output .text", "one", "two", markup)
		b.awaitTexts("#install .share", "75%")
		model.awaitTexts("#steps .share", "75%")

		var seed protocol.Seed
		if err := json.Unmarshal([]byte(body), &seed); err != nil {
			t.Fatal(err)
		}
		port.wants(200, callbacks+protocol.CallEnd, "{}")
		s.request("", http.MethodPost, protocol.PathEnrol,
			fmt.Sprintf(`{"token": %q, "credential": %q, "name": "x", "facts": {"vendor": "Acme"}}`, joinTokenForm.FindString(seed.UserData), strings.Repeat("A", 26)))
		b.awaitText("#install", "Installed as web-1")
		b.awaitText("#disks", "Holds the system that Drover installed")
		b.awaitCount("#log [data-kind='install.written']", 1)
		b.awaitCount("#log [data-kind='install.output']", 0)
	})
	b.click("#node a")
	b.awaitText("#netboot", "Installed")
	b.awaitText("#log [data-kind='install.output'] .badge", "Output")
	b.click("#open-machine")
	b.awaitCount("#disks", 1)
}

func TestAReinstallGrantsOnlyWhatWasConfirmed(t *testing.T) {
	t.Parallel()
	s, port := startBootPort(t, "{install: debian}")
	port.discover(1, "CZ1", "Other", usedDisks...)
	b := s.browse(s.token)
	b.open("/machines/CZ1")
	b.click("#reinstall")
	b.awaitTexts("#review .disk", "SYS-1 Fast 480 · 480 GiB\nHolds a GPT partition table", "DATA-1 Big 4000 · 3.9 TiB\nHolds a LUKS header")
	b.awaitCount("#review :checked", 0)
	b.fill("#review-target", "machine-cz1")
	b.click("#review-yes")
	b.awaitText("#review .notice", "Tick a disk of machine-cz1")
	b.click("[data-disk=SYS-1]")
	b.fill("#review-target", "machine-cz2")
	b.click("#review-yes")
	b.awaitText("#review .fault", "Type machine-cz1")
	s.wantGranted("CZ1")

	// The disk comes to hold something else while the question stands.
	changed := slices.Clone(usedDisks)
	changed[0].Signature = "an LVM header"
	port.discover(1, "CZ1", "Other", changed...)
	b.fill("#review-target", " Machine-CZ1 ")
	b.click("#review-yes")
	b.awaitText("#review .notice", "has changed since it was shown")
	b.awaitText("[data-disk=SYS-1]", "an LVM header")
	b.awaitCount("#review :checked", 0)
	s.wantGranted("CZ1")

	b.click("[data-disk=SYS-1]")
	b.fill("#review-target", " Machine-CZ1 ")
	b.click("#review-yes")
	b.awaitText("#grant", "One install may overwrite disk SYS-1.")
	s.wantGranted("CZ1", "SYS-1")
	b.click("#cancel-reinstall")
	b.awaitCount("#grant", 0)
	s.wantGranted("CZ1")
	b.click("#lock")
	b.awaitCount("#reinstall", 0)
	b.click("#unlock")
	b.awaitCount("#reinstall", 1)
}

func TestOneConfirmationCoversSeveralMachines(t *testing.T) {
	t.Parallel()
	s, port := startBootPort(t, "{install: debian}")
	port.discover(1, "CZ1", "Other", usedDisks...)
	port.discover(2, "CZ2", "Other", usedDisks...)
	b := s.browse(s.token)
	b.open("/machines")
	b.click("[data-select-all]")
	b.fill("#bulk-tag", "rack:4")
	b.click("#bulk-add")
	b.awaitTexts("#machines .tag", "rack:4", "rack:4")
	b.click("#bulk-lock")
	b.awaitCount("#machines .locked", 2)
	b.click("#bulk-reinstall")
	b.awaitText("#review .notice", "machine-cz2 is locked")
	b.awaitCount("#review-yes", 0)
	b.click("#review-no")
	b.click("#bulk-unlock")
	b.awaitCount("#machines .locked", 0)
	b.click("#bulk-reinstall")
	b.click("#review [data-name=machine-cz1] [data-disk=SYS-1]")
	b.click("#review [data-name=machine-cz2] [data-disk=DATA-1]")
	b.fill("#review-target", "2 machines")
	b.click("#review-yes")
	b.awaitCount("#machines .granted", 2)
	s.wantGranted("CZ1", "SYS-1")
	s.wantGranted("CZ2", "DATA-1")

	b.click("#reinstall-list")
	b.fill("#review-list", "serial,disk\nCZ1,DATA-1\nCZ2,NOPE")
	b.click("#review-yes")
	b.awaitText("#review .fault", "Line 3: machine-cz2 has no disk")
	// A node that joined by itself is no machine until it is reinstalled.
	s.request("", http.MethodPost, protocol.PathEnrol, fmt.Sprintf(
		`{"token": %q, "credential": %q, "name": "old", "facts": {"serial": "OLD1", "disks": [{"serial": "OLD-D", "size_bytes": 1000}]}}`, s.joinToken, strings.Repeat("A", 26)))
	b.attach("#open-list", writeFile(t, filepath.Join(t.TempDir(), "rack.csv"), "\ufeffSerial;Disk\r\ncz1;data-1\r\nCZ2;SYS-1\r\nold;OLD-D\r\n"))
	b.awaitText("#review-list", "cz1;data-1")
	b.click("#review-yes")
	b.awaitTexts("#review .disk .name", "DATA-1", "SYS-1", "OLD-D")
	b.click("#review-yes")
	b.awaitText("#review .fault", "Type 3 machines")
	s.wantGranted("CZ1", "SYS-1")
	b.fill("#review-target", "3 machines")
	b.click("#review-yes")
	b.awaitCount("#review[open]", 0)
	s.wantGranted("old", "OLD-D")
	s.wantGranted("CZ1", "DATA-1")
	s.wantGranted("CZ2", "SYS-1")
}

func TestAConflictIsSettledInTheConsole(t *testing.T) {
	t.Parallel()
	s, port := startBootPort(t, "{install: debian}")
	port.discover(1, "CZ1", "Other", usedDisks...)
	b := s.browse(s.token)
	settle := func(list, verdict string) {
		t.Helper()
		b.click(list + " [id^=settle-]")
		b.click("#review-verdict-" + verdict)
		b.click("#review-yes")
		b.awaitCount("[id^=conflict-]", 0)
	}
	// Its card turns up under another serial.
	port.discover(1, "CZ9", "Other", usedDisks...)
	b.awaitText("#attention", "CZ9 may or may not be machine-cz1")
	b.click("#attention [id^=settle-]")
	b.awaitText("#comparison tr:last-child", "52:54:00:00:00:01 same")
	b.click("#review-yes")
	b.awaitText("#review .fault", "Choose one")
	b.click("#review-no")
	settle("#attention", "dismiss")

	b.open("/machines")
	port.discover(1, "CZ9", "Other", usedDisks...)
	settle("#conflicts", s.machine("CZ1").ID.String())
	if got := s.machine("machine-cz1").Serial; got != "CZ9" {
		t.Errorf("the node's serial is %s", got)
	}
	port.discover(1, "CZ7", "Other", usedDisks...)
	settle("#conflicts", "new")
	b.awaitTexts("#machines .name", "machine-cz1", "machine-cz7")
}

func TestWhatAMachineClaimsStaysText(t *testing.T) {
	t.Parallel()
	s, port := startBootPort(t, "{install: debian}")
	b := s.browse(s.token)
	b.open("/machines")
	port.discover(1, markup, markup, protocol.Disk{ID: markup, Name: markup, Model: markup, Bytes: 1 << 30, Signature: markup})
	port.discover(1, markup+"2", markup)
	b.awaitMarkup("#machines .serial", "#machines .hardware", "#conflicts")
	b.click("[id^=settle-]")
	b.awaitMarkup("#review h2", "#comparison")
	b.click("#review-no")
	b.click("#machines .name")
	b.awaitMarkup("#disks", "#hardware")
	b.click("#reinstall")
	b.awaitMarkup("#review legend", "#review .disk")
}

func TestAMachineIsDeclaredAndPoweredFromTheConsole(t *testing.T) {
	t.Parallel()
	bmc := powertest.Start(t)
	s, port := startBootPort(t, "{install: debian}")
	s.piping(powertest.Password, "secret", "set", "bmc")
	port.discover(1, "CZ1", "Other", usedDisks...)
	b := s.browse(s.token)
	b.open("/machines/CZ1")
	b.click("#declare-bmc")
	b.awaitTexts("#edit-serial, #edit-macs", "CZ1", "52:54:00:00:00:01")
	b.fill("#edit-name", "db-1")
	b.fill("#edit-network", `{interfaces: [{name: lan0, mac: "52:54:00:00:00:01", addresses: [nonsense]}]}`)
	b.choose("#edit-bmc-protocol", "ipmi")
	b.fill("#edit-bmc-address", bmc.Spec().Address)
	b.choose("#edit-bmc-secret", "bmc")
	b.submitRefused("#save")
	b.awaitText("#edit-network-notes .fault", "interfaces[0].addresses")
	b.awaitCount("#edit-bmc-user-notes .fault", 1)
	b.fill("#edit-network", `{interfaces: [{name: lan0, mac: "52:54:00:00:00:01", addresses: [192.0.2.5/24]}]}`)
	b.fill("#edit-bmc-user", bmc.Spec().User)
	b.click("#save")
	b.awaitText("#declaration", "192.0.2.5/24")
	b.awaitTexts("h1", "db-1")

	b.click("#power-on")
	b.awaitTexts("#power-state", "On")
	b.click("#power-off")
	b.awaitText("#confirm", "Power off db-1?")
	if got := bmc.Chassis(); !strings.HasPrefix(got, "1") {
		t.Errorf("before the answer, the machine is %q", got)
	}
	b.click("#confirm-yes")
	b.awaitTexts("#power-state", "Off")
	b.click("#power-netboot")
	b.awaitText("#toasts", "next boot")
	if got := bmc.Chassis(); got != "0 pxe" {
		t.Errorf("the machine is %q", got)
	}

	b.click("#edit")
	b.awaitText("#preview", "Nothing that nodes see has changed")
	b.open("/machines/db-1")
	b.confirm("#undeclare")
	b.awaitText("#power", "No BMC is declared")

	b.open("/machines/new")
	b.fill("#edit-name", "db-2")
	b.fill("#edit-macs", "52-54-00-00-00-07")
	b.click("#save")
	b.awaitText("#stage", "Not seen yet")
	b.confirm("#undeclare")
	b.awaitTexts("#machines .name", "db-1")
}
