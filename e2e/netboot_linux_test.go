//go:build long

package e2e

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/services/fleettest"
)

// labInit is the installed system. It is no cloud-init: it takes only the agent's server and token from the seed.
const labInit = `#!/busybox sh
/busybox mkdir -p /bin /proc /sys /dev /tmp /boot /seed /etc; /busybox --install -s /bin; export PATH=/bin
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
for m in $(cat /modules); do insmod /$m 2>/dev/null; done
until seed=$(findfs LABEL=CIDATA) && mount -r -t vfat $seed /seed; do sleep 1; done
mount -r -t vfat ${seed%2}1 /boot
ip link set eth0 up; ip address add 10.77.0.10/24 dev eth0
echo the installed system is up
exec /boot/drover agent --data /data $(grep -o -e '--server [^ ]* --join-token [^)]*' /seed/user-data | tr -d "'")
`

// labImage makes a bootable disk image from folders, with no mount.
const labImage = `dpkg-deb -x kernel.deb tree; version=$(ls tree/lib/modules); depmod -b tree $version
cp $(command -v busybox) root; chmod +x root/init
for m in $(modprobe -d tree -S $version -C /dev/null -a --show-depends ahci sd_mod vfat nls_cp437 nls_ascii virtio_pci virtio_net | awk '/^insmod/ && !seen[$2]++ {print $2}')
do cp $m root; basename $m >>root/modules; done
(cd root; find . | cpio --quiet -o -H newc) | zstd >initrd
printf 'default l\nlabel l\nkernel linux\nappend initrd=initrd console=ttyS0 quiet\n' >syslinux.cfg
truncate -s 128M image; echo '2048,,c,*' | sfdisk -q image; dd if=/usr/lib/syslinux/mbr/mbr.bin of=image conv=notrunc
mkfs.fat --offset 2048 -h 2048 image; syslinux --offset 1048576 image
mcopy -i image@@1M tree/boot/vmlinuz-* ::linux; mcopy -i image@@1M initrd syslinux.cfg drover ::
zstd -1 --rm image; rm -r tree`

// smallImage returns the file of that image. Call it before enterLab.
func smallImage(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	writeFile(t, filepath.Join(dir, "root/init"), labInit)
	labShell(t, dir, fmt.Sprintf("ln -s '%s' kernel.deb; ln -s '%s' drover; %s", kernelPackage(t), binary, labImage))
	return filepath.Join(dir, "image.zst")
}

// diskFile returns a disk of zeros, on which script has then worked as $disk.
func diskFile(t *testing.T, size, script string) string {
	t.Helper()
	dir := t.TempDir()
	labShell(t, dir, "disk=disk; truncate -s "+size+" disk; "+script)
	return filepath.Join(dir, "disk")
}

func checksums(t *testing.T, files ...string) string {
	t.Helper()
	sum := sha256.New()
	for _, name := range files {
		file := fleettest.Must(os.Open(name))(t)
		fleettest.Must(io.Copy(sum, file))(t)
		file.Close()
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// wantCompliant insists that the lab has one node, which is online and compliant, and has been installed once.
func wantCompliant(s *server) models.Node {
	s.t.Helper()
	nodes := onLab[models.Page[models.Node]](s, "node", "list").Items
	if len(nodes) != 1 || !nodes[0].Online || nodes[0].Compliance != protocol.Compliant {
		s.t.Fatalf("the nodes are %+v", nodes)
	}
	if timeline := s.cli("logs", "--limit", "0"); strings.Count(timeline, "is on disk") != 1 {
		s.t.Fatalf("it was not installed once:\n%s", timeline)
	}
	return nodes[0]
}

func TestABlankMachineBecomesACompliantNodeAndStaysInstalled(t *testing.T) {
	t.Parallel()
	image, machine := smallImage(t), hardware{disks: []string{diskFile(t, "256M", "")}}
	s := startLab(t, "")
	s.cli("image", "add", "lab", image)
	s.apply(labFleet("{install: lab}, {apply: base}"))

	guest := machine.start(t)
	guest.shows("starting discovery", "registered with")
	discovered := onLab[models.Machine](s, "machine", "show", "LAB-1")
	guest.shows("the order is done", "booting from disk: it is installed", "the installed system is up")
	guest.reaches(s, models.ModelComplete)
	if node := wantCompliant(s); node.ID != discovered.ID || node.Name != "lab-1" {
		t.Errorf("the machine %s became %+v", discovered.ID, node)
	}

	// The policy binds it again, and still nothing is installed.
	guest.kill()
	installed := checksums(t, machine.disks...)
	s.cli("active-model", "delete", "lab-1", "--yes")
	guest = machine.start(t)
	guest.shows("booting from disk: it is installed", "the installed system is up")
	if guest.kill(); checksums(t, machine.disks...) != installed {
		t.Error("its disk changed")
	}
	s.prints("active-model log lab-1", "it has a system already")
}
