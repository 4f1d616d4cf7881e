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

// installerFiles fetches Debian's installer. Its disk drivers and its partitioner come from a mirror, which the lab lacks. So the drivers
// are added to its initrd, and the step that would choose the mirror first does what the partitioner does before its first write.
const installerFiles = `apt-get -qq download debian-installer-12-netboot-amd64; dpkg-deb -x *.deb tree; rm *.deb
cp tree/usr/lib/debian-installer/images/12/amd64/text/debian-installer/amd64/linux tree/usr/lib/debian-installer/images/12/amd64/text/debian-installer/amd64/initrd.gz .
version=$(zcat initrd.gz | cpio --quiet -t | sed -n 's|^lib/modules/\([^/]*\)$|\1|p')
apt-get -qq download linux-image-$version; dpkg-deb -x *.deb tree; rm *.deb; depmod -b tree $version
mkdir -p more/var/lib/dpkg/info; step=more/var/lib/dpkg/info/choose-mirror.postinst
printf '#!/bin/sh\n. /usr/share/debconf/confmodule\n' >$step
for m in $(modprobe -d tree -S $version -C /dev/null -a --show-depends ahci sd_mod | awk '/^insmod/ && !seen[$2]++ {print $2}')
do cp $m more; echo "insmod /$(basename $m)" >>$step; done
cat >>$step <<'END'
until [ -e /sys/block/sdc ]; do sleep 1; done
for question in partman/early_command partman-auto/disk grub-installer/bootdev partman-auto/expert_recipe partman-auto-raid/recipe
do db_get $question || db_register debian-installer/dummy $question; done
preseed_command partman/early_command
db_get partman-auto/disk
for disk in $RET; do logger "it would partition $(tail -c +5 /sys/block/${disk#/dev/}/device/vpd_pg80)"; done
choose-mirror
END
chmod +x $step; (cd more; find . | cpio --quiet -o -H newc | gzip) >>initrd.gz; rm -r tree more`

func TestDebiansInstallerTakesItsPreseedAndCallsBack(t *testing.T) {
	t.Parallel()
	dir := fleettest.Must(kept("installer", installerFiles, func(dir string) error { return prepare(dir, "sh", "-ec", installerFiles) }))(t)
	machine := hardware{disks: []string{diskFile(t, "256M", ""), diskFile(t, "64M", ""), diskFile(t, "256M", "")}}
	s := startLab(t, "dhcp-option=option:dns-server,10.77.0.2\n"+documentedDnsmasq(t))
	s.cli("image", "add", "linux", filepath.Join(dir, "linux"))
	s.cli("image", "add", "installer", filepath.Join(dir, "initrd.gz"))
	s.apply(labFleet(`{attempts: 1, install: {disk: {count: 2, min_size: 100MiB},
  installer: {format: preseed, kernel: linux, initrd: installer, mirror: "http://` + labHost + `:1/debian", args: [console=ttyS0]}}}`))

	guest := machine.start(t)
	guest.shows("starting discovery", "starting the installer")
	if a := guest.reaches(s, models.ModelFailed); !strings.Contains(a.Reason, "mirror") {
		t.Errorf("it failed because %s", a.Reason)
	}
	timeline := s.prints("logs --limit 0 --diff", "The installer has found its disks", "it would partition DISK-1", "it would partition DISK-3")
	if wrong := regexp.MustCompile(`it would partition DISK-2|drj_|/callback/`).FindString(timeline); wrong != "" {
		t.Errorf("%q is in:\n%s", wrong, timeline)
	}
	if m := onLab[models.Machine](s, "machine", "show", "LAB-1"); m.InstalledAt != nil {
		t.Errorf("it counts as installed: %+v", m)
	}
}
