//go:build long && linux

package e2e

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"drover/models"
	"drover/services/fleettest"
)

// documentedDnsmasq returns the lines that the docs give to those who keep their own DHCP server.
func documentedDnsmasq(t *testing.T) string {
	lines := regexp.MustCompile(`(?m)^dhcp-.*\n`).FindAllString(readFile(t, "../docs/boot-services.md"), -1)
	return strings.ReplaceAll(strings.Join(lines, ""), "192.0.2.10", labHost)
}

func TestAUsedMachineKeepsItsDisksUntilItIsReinstalled(t *testing.T) {
	t.Parallel()
	image := smallImage(t)
	machine := hardware{disks: []string{
		diskFile(t, "256M", "echo 2048, | sfdisk -q -X gpt $disk"),
		diskFile(t, "32M", "printf 'LABELONE\\1%15sLVM2 001' | tr ' ' '\\0' | dd of=$disk bs=512 seek=1 conv=notrunc"),
		diskFile(t, "32M", "echo words | cryptsetup luksFormat -q --pbkdf pbkdf2 --pbkdf-force-iterations 1000 --disable-locks $disk -"),
		diskFile(t, "256M", ""),
	}}
	whole, others := checksums(t, machine.disks...), checksums(t, machine.disks[1:]...)
	s := startLab(t, documentedDnsmasq(t))
	// zstd skips this last frame, so only the checksum notices a change to it.
	good := readFile(t, image) + "\x50\x2a\x4d\x18\x01\x00\x00\x00a"
	sum := onLab[models.Image](s, "image", "add", "lab", writeFile(t, image, good)).SHA256
	stored := fleettest.Must(filepath.Glob(filepath.Join(s.data, "images", sum+"*")))(t)[0]
	s.apply(labFleet("{install: lab, attempts: 2}, {apply: base}"))

	guest := machine.start(t)
	if a := guest.reaches(s, models.ModelFailed); !strings.Contains(a.Reason, "not blank") || checksums(t, machine.disks...) != whole {
		t.Fatalf("its disks changed, or its model failed for another reason: %s", a.Reason)
	}
	s.prints("machine show LAB-1", "GPT", "LVM", "LUKS")

	writeFile(t, stored, strings.TrimSuffix(good, "a")+"b")
	s.cli("node", "reinstall", "LAB-1", "--disk", "DISK-1", "--yes")
	guest.shows("the order failed", "the order failed")
	if a, m := guest.reaches(s, models.ModelFailed), onLab[models.Machine](s, "machine", "show", "LAB-1"); !strings.Contains(a.Reason, "attempt 2 of 2") ||
		!strings.Contains(a.Reason, "checksum") || m.InstalledAt != nil {
		t.Fatalf("after %q the machine is %+v", a.Reason, m)
	}

	writeFile(t, stored, good)
	s.cli("active-model", "retry", "lab-1")
	guest.reaches(s, models.ModelComplete)
	if wantCompliant(s); checksums(t, machine.disks[1:]...) != others {
		t.Error("a disk that was not named has changed")
	}

	guest.kill()
	s.stop()
	machine.start(t).shows("the installed system is up")
}
