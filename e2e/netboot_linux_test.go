package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"drover/models"
	"drover/models/protocol"
	"drover/services/database/dbtest"
)

// labInit is the installed system. It is no cloud-init: it takes only the agent's server and token from the seed.
const labInit = `#!/busybox sh
/busybox mkdir -p /bin /proc /sys /dev /tmp /boot /seed /etc; /busybox --install -s /bin; export PATH=/bin
mount -t proc proc /proc; mount -t sysfs sys /sys; mount -t devtmpfs dev /dev
for m in $(cat /modules); do insmod /$m 2>/dev/null; done
until mount -r -t vfat "$(findfs LABEL=CIDATA)" /seed; do sleep 1; done
mount -r -t vfat /dev/sda1 /boot
ip link set eth0 up; ip address add 10.77.0.10/24 dev eth0
echo the installed system is up
exec /boot/drover agent --data /data $(grep -o -e '--server [^ ]* --join-token [^)]*' /seed/user-data | head -1)
`

// labImage makes a bootable disk image from folders, with no mount.
const labImage = `dpkg-deb -x kernel.deb tree; version=$(ls tree/lib/modules); depmod -b tree $version
cp $(command -v busybox) root; chmod +x root/init
for m in $(modprobe -d tree -S $version -C /dev/null -a --show-depends ahci sd_mod vfat nls_cp437 nls_ascii virtio_pci virtio_net | awk '/^insmod/ && !seen[$2]++ {print $2}')
do cp $m root; basename $m >>root/modules; done
(cd root; find . | cpio --quiet -o -H newc) | zstd >initrd
printf 'default l\nlabel l\nkernel linux\nappend initrd=initrd console=ttyS0 quiet\n' >syslinux.cfg
truncate -s 200M image; echo '2048,,c,*' | sfdisk -q image; dd if=/usr/lib/syslinux/mbr/mbr.bin of=image conv=notrunc
mkfs.fat --offset 2048 -h 2048 image; syslinux --offset 1048576 image
mcopy -i image@@1M tree/boot/vmlinuz-* ::linux; mcopy -i image@@1M initrd syslinux.cfg drover ::
zstd -1 --rm image; rm -r tree; truncate -s 256M disk`

func TestABlankMachineBecomesACompliantNode(t *testing.T) {
	t.Parallel()
	dir, deb := t.TempDir(), kernelPackage(t)
	writeFile(t, filepath.Join(dir, "root/init"), labInit)
	labShell(t, dir, fmt.Sprintf("ln -s '%s' kernel.deb; ln -s '%s' drover; %s", deb, binary, labImage))
	s := &server{t: t, data: t.TempDir(), flags: []string{"--database-url", dbtest.URL(t), "--boot-listen", labHost + ":8026"}}

	enterLab(t, "--dhcp-boot=http://"+labHost+":8026/hanlon/api/v1/config/ipxe")
	s.start(labHost + ":8443")
	s.cli("image", "discovery", "--deb", deb)
	s.cli("image", "add", "lab", filepath.Join(dir, "image.zst"))
	s.apply(stepFile("base") + `
{kind: Tag, name: lab, spec: {rule: 'facts.vendor == "Lab"'}}
---
{kind: Model, name: lab, spec: {steps: [{install: {image: lab}}, {apply: base}]}}
---
{kind: Policy, name: lab, spec: {tags: [lab], model: lab}}
`)
	// The client is a process, and so in the lab, which this test's other goroutines are not.
	onlyNode := func() models.Node {
		var nodes models.Page[models.Node]
		if out := s.cli("node", "list", "-o", "json"); json.Unmarshal([]byte(out), &nodes) != nil || len(nodes.Items) != 1 {
			t.Fatalf("the nodes are %s", out)
		}
		return nodes.Items[0]
	}

	guest := startGuest(t, filepath.Join(dir, "disk"))
	guest.await(t, "registered with")
	discovered := onlyNode()
	guest.await(t, "the order is done")
	guest.await(t, "the installed system is up")
	eventually(t, "the same node is compliant", func() error {
		if n := onlyNode(); n.ID != discovered.ID || n.Compliance != protocol.Compliant {
			return fmt.Errorf("it is %+v", n)
		}
		return nil
	})
	if n := strings.Count(guest.output(), "the order is done"); n != 1 {
		t.Errorf("it was installed %d times", n)
	}
}
