package netboot_test

import (
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/fleettest"
)

const mac1, mac2, mac3 = "52:54:00:00:00:01", "52:54:00:00:00:02", "52:54:00:00:00:03"

func TestABlankMachineIsInstalledOnceAndOnlyAGrantInstallsItAgain(t *testing.T) {
	r := newRig(t, "{install: {image: debian, disk: {choose: largest}}}")
	b := r.box("S1", mac1, "", "")
	b.boots(models.StageDiscovery)
	order, token := b.begins()
	if order.Disks[0] != "D2" || order.Image != "sum-debian" || len(order.Granted) != 0 {
		t.Fatalf("got %+v", order)
	}
	refused(r.s.Begin(r.ctx, order.Ticket, protocol.Begin{Disks: b.disks}))(t, "over")
	must(0, r.s.Progress(r.ctx, order.Ticket, protocol.Progress{Done: 3, Total: 9}))(t)
	if m := b.machine(); m.Name != "web-1" || m.Install.Done != 3 || m.InstalledAt != nil {
		t.Fatalf("got %+v", m)
	}
	fleettest.Eventually(t, "the model's reason", "writing the image debian", func() string { return must(r.Policies.ActiveModel(r.ctx, r.Admin, "web-1"))(t).Reason })
	must(0, r.s.End(r.ctx, order.Ticket, protocol.End{}))(t)
	b.told(protocol.Reboot)
	b.boots(models.StageDisk)
	link := b.comesUp(token)
	b.model(models.ModelComplete, "")

	must(r.Policies.Remove(r.ctx, r.Admin, spec.Removal{All: true}, false))(t)
	b.model(models.ModelComplete, "")
	b.boots(models.StageDisk)
	b.vendor, b.Serial = "Forged", "s1"
	if b.register(); r.Node(b.node.ID).Facts["vendor"].Text() != "Acme" || b.machine().Serial != "S1" || !r.Node(b.node.ID).Online {
		t.Fatal("a boot request changed an enrolled node")
	}

	b.vendor = "Acme"
	refused(b.reinstall())(t, "name the disks")
	refused(b.reinstall("D9"))(t, "no disk with the serial")
	must(b.reinstall("d1"))(t)
	if request := link.Request(); request.Kind != protocol.RequestReboot || request.BootID != "1" {
		t.Fatalf("its agent got %+v", request)
	}
	link.Session.Close(r.ctx)
	b.boots(models.StageDiscovery)
	if order, token = b.begins(); order.Disks[0] != "D1" || len(b.machine().Granted) != 0 {
		t.Fatalf("got %+v, and the machine is %+v", order, b.machine())
	}
	must(0, r.s.End(r.ctx, order.Ticket, protocol.End{}))(t)
	b.comesUp(token)
	b.model(models.ModelComplete, "")
	b.boots(models.StageDisk)
}

func TestAMachineThatIsNotBlankOrIsLockedIsNeverWritten(t *testing.T) {
	r := newRig(t, "{install: debian}")
	b, unread := r.box("S1", mac1, "", "an LVM header"), r.box("S2", mac2, "")
	unread.disks[0].Fault = "I/O error"
	for words, b := range map[string]*box{"disk D2 holds an LVM header": b, "disk D1 cannot be read": unread, "have not been read": r.box("S3", mac3)} {
		b.register()
		b.model(models.ModelFailed, words)
		b.boots(models.StageDisk)
	}
	must(r.s.SetLock(r.ctx, r.Admin, "S1", true))(t)
	refused(b.reinstall("D2"))(t, "locked")
	must(r.s.SetLock(r.ctx, r.Admin, "S1", false))(t)
	must(b.reinstall("D2"))(t)
	b.boots(models.StageDiscovery)

	// The disk is swapped between the order and the first write.
	order := b.told(protocol.Carry)
	refused(r.s.Begin(r.ctx, order.Ticket, protocol.Begin{Disks: []protocol.Disk{{ID: "D7", Bytes: 1, Signature: "ext4"}}}))(t, "0 of those that may be overwritten")
	b.model(models.ModelFailed, "")
	b.register()
	must(b.reinstall("D2"))(t)
	order = b.told(protocol.Carry)
	must(0, r.s.Revoke(r.ctx, r.Admin, "S1"))(t)
	refused(r.s.Begin(r.ctx, order.Ticket, protocol.Begin{Disks: b.disks}))(t, "over")
	b.model(models.ModelFailed, "took back")
	must(b.reinstall("D2"))(t)
	b.install()
}

func TestAnInstallThatDiesIsTriedAgainUpToItsLimitAndNeverCountsAsInstalled(t *testing.T) {
	r := newRig(t, "{install: debian, attempts: 2}")
	b := r.box("S1", mac1, "")
	first, token := b.begins()
	b.boots(models.StageDiscovery)
	second, _ := b.begins()
	refused(0, r.s.End(r.ctx, first.Ticket, protocol.End{}))(t, "over")
	refused(r.Nodes.Enrol(r.ctx, protocol.Enrolment{Token: token, Credential: strings.Repeat("x", 30), Name: "x"}))(t, "wrong or revoked")
	must(0, r.s.End(r.ctx, second.Ticket, protocol.End{Fault: "the checksum is wrong"}))(t)
	b.model(models.ModelFailed, "attempt 2 of 2 failed: the checksum is wrong")
	if m := b.machine(); m.InstalledAt != nil {
		t.Errorf("got %+v", m)
	}
	must(r.Policies.Retry(r.ctx, r.Admin, "web-1"))(t)
	b.install()
}

func TestALostFinalReportStartsNoSecondInstall(t *testing.T) {
	r := newRig(t, "{install: {image: debian, hostname: 'Same.example.com'}}")
	b := r.box("S1", mac1, "")
	order, token := b.begins()
	b.disk(order).Mark = order.Mark
	b.boots(models.StageDiscovery)
	if got := b.checkin(); got.Name != protocol.Reboot {
		t.Fatalf("with the image whole on its disk, it is told %+v", got)
	}
	b.boots(models.StageDisk)
	b.comesUp(token)
	b.model(models.ModelComplete, "")

	// This one boots straight from its disk.
	c := r.box("S2", mac2, "")
	_, token = c.begins()
	c.comesUp(token)
	c.model(models.ModelComplete, "")
	if c.boots(models.StageDisk); b.machine().Hostname != "same.example.com" || c.machine().Hostname != "same-2.example.com" {
		t.Errorf("the host names are %s and %s", b.machine().Hostname, c.machine().Hostname)
	}
}

func TestAnInstallerIsGuardedServedOnceAndFollowedByAReboot(t *testing.T) {
	r := newRig(t, "{install: {installer: {format: preseed, kernel: linux, initrd: d-i}, disk: {count: 2}}}, reboot")
	must(database.Save(r.ctx, r.DB, false, r.Admin, models.Edit[spec.Secret]{Name: "ipmi", Spec: spec.Secret{Value: "pw"}}, r.States.SaveSecret))(t)
	must(r.Apply("{kind: Node, name: db-1, spec: {macs: 5254.0000.0001, bmc: {protocol: ipmi, address: 192.0.2.9, user: admin, secret: ipmi}}}"))(t)
	b := r.box("S1", mac1, "", "")
	b.boots(models.StageDiscovery)
	order, _ := b.begins()
	must(0, r.s.End(r.ctx, order.Ticket, protocol.End{}))(t)
	b.told(protocol.Reboot)
	fleettest.Eventually(t, "what the BMC got", true, func() bool { return strings.HasSuffix(r.BMCs.Sent(), " pw netboot") })
	boot := b.boots(models.StageInstaller)
	file := must(r.s.AnswerFile(r.ctx, boot.Ticket, "http://192.0.2.1/cb"))(t)
	refused(r.s.AnswerFile(r.ctx, boot.Ticket, "http://192.0.2.1/cb"))(t, "served already")
	must(0, r.s.Start(r.ctx, boot.Ticket))(t)
	if b.boots(models.StageDisk); boot.Kernel != "sum-linux" || boot.Hostname != "db-1" {
		t.Errorf("got %+v", boot)
	}
	link := b.comesUp(tokenForm.FindString(file))
	request := link.Request()
	b.model(models.ModelRunning, "has not come back")
	must(0, link.Session.SetFacts(r.ctx, spec.Values{"vendor": spec.StringValue("Acme"), "boot_id": spec.StringValue(request.BootID + "+")}))(t)
	b.model(models.ModelComplete, "")
}

func TestModelsThatOnlyTakeInventoryOrBootFromDisk(t *testing.T) {
	r := newRig(t, "{boot: inventory}")
	b := r.box("S1", mac1, "ext4")
	b.told(protocol.PowerOff)
	b.boots(models.StageDiscovery)
	must(r.Apply("{kind: Model, name: m, spec: {steps: [{boot: disk}]}}"))(t)
	must(r.Policies.Remove(r.ctx, r.Admin, spec.Removal{All: true}, false))(t)
	b.told(protocol.Reboot)
	b.boots(models.StageDisk)
	refused(r.s.Power(r.ctx, r.Admin, "S1", spec.PowerOn))(t, "no BMC")
}

func TestAGrantNamesOneDiskEvenIfTwoDifferOnlyInCase(t *testing.T) {
	b := newRig(t, "{install: debian}").box("S1", mac1, "ext4", "ext4")
	b.disks[0].ID, b.disks[1].ID = "ab", "AB"
	b.register()
	refused(b.reinstall("Ab"))(t, "no disk with the serial")
	if got := must(b.reinstall("AB"))(t)[0].Disks; len(got) != 1 || got[0].ID != "AB" {
		t.Errorf("got %+v", got)
	}
}

func TestAnotherAttemptLeavesAloneWhatSomeoneElseHasPutOnTheDisk(t *testing.T) {
	r := newRig(t, "{install: debian, attempts: 1}")
	b := r.box("S1", mac1, "")
	dies := func(leaving string) {
		order, _ := b.begins()
		b.disk(order).Signature = leaving
		must(0, r.s.End(r.ctx, order.Ticket, protocol.End{Fault: "the download broke"}))(t)
		b.model(models.ModelFailed, "the download broke")
		must(r.Policies.Retry(r.ctx, r.Admin, "web-1"))(t)
	}
	dies("a LUKS header")
	b.model(models.ModelFailed, "disk D1 now holds a LUKS header")

	// What a person has seen and named may be overwritten by each attempt.
	must(b.reinstall("D1"))(t)
	dies("a LUKS header")
	dies("an XFS file system")
	b.model(models.ModelFailed, "disk D1 now holds an XFS file system")
}

func TestAReinstallCanBeTakenBackUntilItsInstallerWrites(t *testing.T) {
	r := newRig(t, "{install: {installer: {format: preseed, kernel: linux, initrd: d-i}}}")
	b := r.box("S1", mac1, "an LVM header")
	b.register()
	b.model(models.ModelFailed, "not blank")
	for _, takeBack := range []func(){
		func() {
			must(r.s.SetLock(r.ctx, r.Admin, "S1", true))(t)
			must(r.s.SetLock(r.ctx, r.Admin, "S1", false))(t)
		},
		func() { must(0, r.s.Revoke(r.ctx, r.Admin, "S1"))(t) },
	} {
		must(b.reinstall("D1"))(t)
		b.begins()
		boot := b.boots(models.StageInstaller)
		revocable := b.machine().Install.Revocable
		if takeBack(); !revocable || b.machine().Install.Revocable {
			t.Errorf("revocable was %v before it was taken back, and it is now %+v", revocable, b.machine().Install)
		}
		refused(0, r.s.Start(r.ctx, boot.Ticket))(t, "over")
		b.model(models.ModelFailed, "")
		must(r.Policies.Retry(r.ctx, r.Admin, "web-1"))(t)
		b.model(models.ModelFailed, "not blank")
		b.boots(models.StageDisk)
	}
}

func TestAGrantDoesNotPassToAnotherDiskInTheSameSlot(t *testing.T) {
	b := newRig(t, "{install: debian}").box("S1", mac1, "ext4")
	b.register()
	b.model(models.ModelFailed, "not blank")
	for _, swap := range []func(){func() { b.disks[0].Bytes *= 8 }, func() { b.disks[0].Model += "x" }} {
		b.disks[0].Model = "first"
		b.register()
		must(b.reinstall("D1"))(t)
		swap()
		b.register()
		b.model(models.ModelFailed, "another size or model")
	}
	must(b.reinstall("D1"))(t)
	b.install()
}
