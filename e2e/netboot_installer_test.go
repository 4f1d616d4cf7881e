//go:build long && linux

package e2e

import (
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"drover/models"
	"drover/services/fleettest"
)

// installerMirror fetches Debian's installer, and makes an unsigned mirror of what that needs for a small system.
const installerMirror = `mkdir -p apt/lists/partial apt/archives/partial pool dists/bookworm/main/debian-installer/binary-amd64 dists/bookworm/main/binary-amd64
echo 'deb http://deb.debian.org/debian bookworm main main/debian-installer' >apt/sources; touch apt/status
apt="-o Dir::State::lists=$PWD/apt/lists -o Dir::State::status=$PWD/apt/status -o Dir::Cache=$PWD/apt -o Dir::Etc::sourcelist=$PWD/apt/sources
	-o Dir::Etc::sourceparts=$PWD/apt/none -o APT::Sandbox::User=root -qq"
apt-get $apt update
apt-get $apt download debian-installer-12-netboot-amd64
dpkg-deb -x debian-installer-*.deb apt/installer; rm debian-installer-*.deb
cp apt/installer/usr/lib/debian-installer/images/12/amd64/text/debian-installer/amd64/linux apt/installer/usr/lib/debian-installer/images/12/amd64/text/debian-installer/amd64/initrd.gz .
udebs=$(/usr/lib/apt/apt-helper cat-file apt/lists/*debian-installer*Packages* | sed -n 's/^Package: //p' | grep -Ev '^fonts-|gtk|^xserver|espeak|^sound-|wireless')
(cd pool; apt-get $apt download $udebs)
apt-get $apt install -y --download-only --no-install-recommends '?priority(required) ?not(?section(debian-installer))' '?priority(important) ?not(?section(debian-installer))' \
	usr-is-merged linux-image-amd64 busybox zstd grub-pc mdadm locales console-setup openssh-server curl ca-certificates netplan.io systemd-resolved \
	pciutils discover installation-report eject
mv apt/archives/*.deb pool; rm -r apt
for file in pool/*%*; do mv "$file" "$(echo "$file" | tr -d %)"; done
main=dists/bookworm/main
dpkg-scanpackages -m pool >$main/binary-amd64/Packages; dpkg-scanpackages -m -t udeb pool >$main/debian-installer/binary-amd64/Packages
gzip -k $main/binary-amd64/Packages $main/debian-installer/binary-amd64/Packages
o=APT::FTPArchive::Release
apt-ftparchive -o $o::Suite=oldstable -o $o::Codename=bookworm -o $o::Components=main -o $o::Architectures=amd64 release dists/bookworm >Release
mv Release dists/bookworm; ln -s bookworm dists/oldstable`

// smallInstall keeps the installer to what the lab's mirror has.
const smallInstall = `d-i debian-installer/allow_unauthenticated boolean true
d-i base-installer/install-recommends boolean false
d-i apt-setup/services-select multiselect
d-i apt-setup/enable-source-repositories boolean false
d-i apt-setup/non-free-firmware boolean false
d-i clock-setup/ntp boolean false
d-i pkgsel/run_tasksel boolean false
d-i pkgsel/upgrade select none`

func TestDebiansInstallerMirrorsTwoDisksAndSparesAThird(t *testing.T) {
	t.Parallel()
	dir := fleettest.Must(kept("installer", installerMirror, func(dir string) error { return prepare(dir, "sh", "-ec", installerMirror) }))(t)
	machine := hardware{disks: []string{diskFile(t, "4G", ""), diskFile(t, "64M", ""), diskFile(t, "4G", "")}, cards: 2, limit: 50 * time.Minute}
	spare := checksums(t, machine.disks[1])
	s := startLab(t, "dhcp-option=option:dns-server,10.77.0.2\n"+documentedDnsmasq(t))
	mirror := &http.Server{Handler: http.StripPrefix("/debian", http.FileServer(http.Dir(dir)))}
	listener := fleettest.Must(net.Listen("tcp", labHost+":80"))(t)
	go func() { _ = mirror.Serve(listener) }()
	defer mirror.Close()
	s.cli("image", "add", "linux", filepath.Join(dir, "linux"))
	s.cli("image", "add", "installer", filepath.Join(dir, "initrd.gz"))
	s.apply(labFleet(`{attempts: 1, install: {disk: {count: 2, min_size: 1GiB}, ssh_keys: ["`+labKey+`"], installer: {format: preseed, kernel: linux, initrd: installer,
  mirror: "http://`+labHost+`/debian", args: ["---", "console=ttyS0", "mitigations=off"], answers: "`+strings.ReplaceAll(smallInstall, "\n", `\n`)+`"}}}, {apply: declared, timeout: 4m}`) +
		bondedGuest + settledAsDeclared(`grep -qF "[UU]" /proc/mdstat`))

	guest := machine.start(t)
	guest.shows("starting discovery", "starting the installer")
	guest.reaches(s, models.ModelComplete)
	wantCompliant(s)
	s.prints("logs --limit 0 --diff", "The installer has found its disks", "debootstrap")
	if checksums(t, machine.disks[1]) != spare {
		t.Error("the disk that was not chosen has changed")
	}
}
