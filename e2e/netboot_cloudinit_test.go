//go:build long && linux

package e2e

import (
	"path/filepath"
	"testing"
	"time"

	"drover/models"
	"drover/services/fleettest"
)

// cloudImage makes Debian with cloud-init into a disk image for UEFI, from folders.
// Any other source than NoCloud would have cloud-init probe metadata addresses.
const cloudImage = `mmdebstrap --variant=apt --include=systemd,systemd-sysv,udev,dbus,curl,iproute2,linux-image-amd64,zstd,cloud-init,cloud-guest-utils,e2fsprogs,netplan.io,openssh-server \
	--customize-hook='chroot "$1" systemctl enable systemd-networkd' bookworm root http://deb.debian.org/debian
echo 'datasource_list: [ NoCloud ]' >root/etc/cloud/cloud.cfg.d/99_lab.cfg
printf 'locale: C.UTF-8\nsystem_info: {network: {renderers: [netplan]}}\n' >>root/etc/cloud/cloud.cfg.d/99_lab.cfg
echo 'LABEL=root / ext4 defaults 0 1' >root/etc/fstab
rm -f root/etc/resolv.conf root/etc/hostname
printf 'search --label --set root\nlinux /vmlinuz root=LABEL=root console=ttyS0 quiet\ninitrd /initrd.img\nboot\n' >grub.cfg
grub-mkstandalone --format=x86_64-efi --output=BOOTX64.EFI --modules=part_gpt --locales= --fonts= --themes= boot/grub/grub.cfg=grub.cfg
truncate -s 1100M image; printf '2048,32M,U\n,,L\n' | sfdisk -q -X gpt image
mkfs.fat -F 16 --offset 2048 image 32768; mmd -i image@@1M ::EFI ::EFI/BOOT; mcopy -i image@@1M BOOTX64.EFI ::EFI/BOOT
mke2fs -q -t ext4 -L root -d root -E offset=$((33 << 20)) image 1060M
rm -r root; zstd -1 --rm image`

// bondedGuest declares the lab's guest, with a bond of both its cards.
const bondedGuest = `---
kind: Node
name: db-1
spec:
  serial: LAB-1
  network:
    interfaces:
      - {name: lan0, mac: "52:54:00:77:00:01"}
      - {name: lan1, mac: "52:54:00:77:00:02"}
      - {name: bond0, members: [lan0, lan1], addresses: [10.77.0.20/24], gateway: 10.77.0.1}
      - {name: bond0.7, link: bond0, vlan: 7, addresses: [10.77.7.20/24]}
`

const labKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8g lab"

// asDeclared is a configuration that fails unless cloud-init has made the system as bondedGuest says.
const asDeclared = `---
kind: StateTemplate
name: declared
spec:
  States:
    - ResourceType: Command
      Properties:
        Run: ip address; cat /var/lib/cloud/data/result.json; exit 1
        Unless: >-
          test "$(hostname)" = db-1 && grep -qF '` + labKey + `' /root/.ssh/authorized_keys && test ! -e /var/lib/drover-join.sh &&
          ip address show bond0 | grep -q 10.77.0.20/24 && ip address show bond0.7 | grep -q 10.77.7.20/24 &&
          test "$(wc -w </sys/class/net/bond0/bonding/slaves)" = 2 && test -d /sys/firmware/efi && test $(df -m --output=size / | tail -1) -gt 2500 &&
          grep -q DataSourceNoCloud /var/lib/cloud/data/result.json && grep -qF '"errors": []' /var/lib/cloud/data/result.json
---
{kind: StateConfiguration, name: declared, spec: {template: declared, mode: ApplyAndAutoCorrect}}
`

func TestCloudInitBringsUpAnImageUnderUEFI(t *testing.T) {
	t.Parallel()
	dir := fleettest.Must(kept("cloud-image", cloudImage, func(dir string) error { return prepare(dir, "sh", "-ec", cloudImage) }))(t)
	machine := hardware{disks: []string{diskFile(t, "3G", "")}, cards: 2, uefi: true, limit: 20 * time.Minute}
	s := startLab(t, "")
	s.cli("image", "add", "debian", filepath.Join(dir, "image.zst"))
	s.apply(labFleet(`{install: {image: debian, ssh_keys: ["`+labKey+`"]}}, reboot, {apply: declared, timeout: 4m}`) + bondedGuest + asDeclared)
	declared := onLab[models.Machine](s, "machine", "show", "db-1")

	guest := machine.start(t)
	guest.shows("starting discovery", "the order is done", "booting from disk")
	guest.reaches(s, models.ModelComplete)
	guest.shows("booting from disk")
	if node := wantCompliant(s); node.ID != declared.ID {
		t.Errorf("the machine %s became %+v", declared.ID, node)
	}
}
