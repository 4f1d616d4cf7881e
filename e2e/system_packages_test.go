//go:build long && linux

package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
)

// publishing defines shell functions that build packages into /srv/repo and index them, signed.
// Both builders take a name, a version, and optionally a relation and its object.
const publishing = `
deb() {
	d=$(mktemp -d); chmod 755 $d; mkdir -p $d/DEBIAN $d/etc /srv/repo
	echo "version $2" > $d/etc/$1.conf; echo /etc/$1.conf > $d/DEBIAN/conffiles
	printf 'Package: %s\nVersion: %s\nArchitecture: all\nMaintainer: none\nDescription: a test\n%s\n' "$1" "$2" "${3:+$3: $4}" > $d/DEBIAN/control
	printf '#!/bin/sh\nif rm /run/hang 2>/dev/null; then touch /run/hanging; sleep 600; fi\n' > $d/DEBIAN/postinst; chmod 755 $d/DEBIAN/postinst
	dpkg-deb -Znone -b $d /srv/repo
}
index_deb() {
	sleep 1 # HTTP dates are whole seconds
	cd /srv/repo; rm -f InRelease; apt-ftparchive packages . > Packages
	apt-ftparchive release . | gpg --batch --clearsign > /tmp/InRelease; mv /tmp/InRelease .
}
rpm_() {
	printf 'Name: %s\nVersion: %s\nRelease: 1\nSummary: a test\nLicense: none\nBuildArch: noarch\n%s\n%%description\n%%install\nmkdir -p %%{buildroot}/etc\necho version %s > %%{buildroot}/etc/%s.conf\n%%files\n%%config(noreplace) /etc/%s.conf\n' \
		"$1" "$2" "${3:+$3: $4}" "$2" "$1" "$1" | sed s/^Depends/Requires/ > /tmp/test.spec
	rpmbuild --quiet -bb --define '_rpmdir /srv/repo' --define '__os_install_post %{nil}' /tmp/test.spec
	rpmsign --define '_gpg_name repository' --define '__gpg /usr/bin/gpg' --addsign /srv/repo/noarch/$1-$2-1.noarch.rpm
}
index_rpm_() { createrepo_c --quiet /srv/repo; }
`

// manager is how a test drives apt or dnf beside Drover.
type manager struct {
	name, builder string
	// repository holds the properties that name /srv/repo, and release what follows a version.
	repository, release string
	// list prints the installed packages whose names start with "t-", and runs counts transactions.
	list, runs string
	upgradeAll string
	lock       string
}

var managers = []manager{
	{
		name: "apt", builder: "deb", repository: "URL: 'http://127.0.0.1:8000', Suites: ./",
		list:       `dpkg-query -Wf '${Status} ${Package}=${Version}\n' | sed -n 's/.* installed t-/t-/p'`,
		runs:       "grep -c '^Commandline.* t-' /var/log/apt/history.log",
		upgradeAll: "apt-get update; apt-get -y -o DPkg::Options::=--force-confold upgrade", lock: "/var/lib/dpkg/lock-frontend",
	},
	{
		name: "dnf", builder: "rpm_", repository: "URL: 'http://127.0.0.1:8000'", release: "-1",
		list:       `rpm -qa --qf '%{NAME}=%{VERSION}\n' 't-*' | sort`,
		runs:       "dnf history | grep -c '^ *[0-9]'",
		upgradeAll: "dnf -y --refresh upgrade", lock: "/var/lib/rpm/.rpm.lock",
	},
}

// shop is a system with one manager, and a signed repository of small packages.
type shop struct {
	debian
	manager
}

func (s shop) in(t *testing.T) shop { return shop{s.debian.in(t), s.manager} }

func (s shop) publish(packages ...string) {
	s.Helper()
	s.sh(publishing + s.builder + " " + strings.Join(packages, "; "+s.builder+" ") + "; index_" + s.builder)
}

// managed leaves apt to be detected.
func (s shop) managed(kind, properties string) string {
	if s.name != "apt" {
		properties = "Manager: " + s.name + ", " + properties
	}
	return resource(kind, properties)
}

func (s shop) pkg(properties string) string { return s.managed("Package", properties) }

// has wants exactly these packages among those whose names start with prefix.
func (s shop) has(prefix, want string) {
	s.Helper()
	s.prints("echo $("+s.list+" | grep ^"+prefix+")", want)
}

func openShop(t *testing.T, m manager) shop {
	s := shop{bootDebian(t), m}
	// dnf asks a package of the distribution for this, and Debian has none.
	s.write("/etc/dnf/vars/releasever", "12\n")
	// Debian turns on this plugin, which elsewhere is a package of its own.
	s.write("/etc/dnf/plugins/local.conf", "[main]\nenabled=0\n")
	key := s.sh("gpg --batch --passphrase '' --quick-generate-key repository rsa2048 sign; gpg --armor --export")
	s.publish("t-first 1")
	s.serve("/srv/repo")
	s.converge(s.managed("Repository", fmt.Sprintf("Name: local, %s, Key: %q", m.repository, key)))
	return s
}

func TestSystemPackages(t *testing.T) {
	for _, m := range managers {
		t.Run(m.name, func(t *testing.T) {
			s := openShop(t, m)
			for _, test := range []struct {
				name string
				run  func(s shop)
			}{
				{"neighbours share a transaction", neighboursShareATransaction},
				{"versions, latest and local settings", versionsAreFollowed},
				{"holds", holdsAreKept},
				{"a virtual package is installed once", virtualPackageIsInstalledOnce},
				{"removal takes nothing else", removalTakesNothingElse},
				{"it waits for the lock", lockIsAwaited},
				{"a bad repository never stays", badRepositoryNeverStays},
			} {
				t.Run(test.name, func(t *testing.T) { test.run(s.in(t)) })
			}
		})
	}
}

func neighboursShareATransaction(s shop) {
	s.converge(s.pkg("Name: t-first"))
	// These are in no index that the machine has read yet.
	s.publish("t-a1 1", "t-a2 1", "t-a3 1", "t-a4 1")
	before, _ := strconv.Atoi(s.sh(s.runs))
	s.says(s.converge(s.pkg("Name: [t-a1, t-a2]"), s.pkg("Name: t-a3")), "t-a1 absent → installed, t-a2 absent → installed")
	s.has("t-a", "t-a1=1 t-a2=1 t-a3=1")
	s.prints(s.runs, strconv.Itoa(before+1))
	// The index now names a file that has left the mirror.
	s.sh("find /srv/repo -name 't-a4*' -delete")
	s.publish("t-a4 2")
	s.run("apply", "repaired", s.pkg("Name: t-a4"))
	// As a pattern, this would match the three.
	s.refuses(s.pkg("Name: t.a1"), "t.a1")

	s.sh(`for p in dpkg-query rpm apt-get apt-cache dnf; do
		printf '#!/bin/sh\necho %s >> /run/asked\nexec /usr/bin/%s "$@"\n' $p $p > /usr/local/sbin/$p; chmod +x /usr/local/sbin/$p; done`)
	defer s.sh("rm /usr/local/sbin/*")
	s.run("apply", "unchanged unchanged unchanged", s.pkg("Name: t-a1"), s.pkg("Name: t-a2"), s.pkg("Name: t-none, Ensure: Absent"))
	s.prints("wc -l < /run/asked", "1")
}

func versionsAreFollowed(s shop) {
	s.publish("t-b 1.0", "t-b 1.1", "t-b 2.0")
	s.converge(s.pkg("Name: t-b, Version: 1.0" + s.release))
	s.has("t-b", "t-b=1.0")
	s.write("/etc/t-b.conf", "mine")
	s.run("apply", "unchanged", s.pkg("Name: t-b"))
	s.says(s.converge(s.pkg("Name: t-b, Ensure: Latest")), "1.0"+s.release+" → 2.0")
	s.converge(s.pkg("Name: t-b, Version: 1.*"))
	s.has("t-b", "t-b=1.1")
	s.refuses(s.pkg("Name: t-b, Version: 9"), "t-b")

	s.converge(s.pkg("Name: t-b, Ensure: Latest"))
	s.publish("t-b 3.0")
	s.sh("touch -d '2 hours ago' /var/lib/drover-state/packages/*")
	s.run("check", "unchanged", s.pkg("Name: t-b, Ensure: Latest"))
	s.run("apply", "repaired", s.pkg("Name: t-b, Ensure: Latest"))
	s.has("t-b", "t-b=3.0")
	s.prints("cat /etc/t-b.conf", "mine")
}

func holdsAreKept(s shop) {
	s.publish("t-c 1", "t-c 2", "t-c 3")
	s.converge(s.pkg("Name: t-c, Version: 1, Hold: true"))
	s.sh(s.upgradeAll)
	s.has("t-c", "t-c=1")
	s.refuses(s.pkg("Name: t-c, Version: 2"), "t-c is held at 1")
	s.refuses(s.pkg("Name: t-c, Version: 9, Hold: true"))
	s.run("check", "unchanged", s.pkg("Name: t-c, Version: 1, Hold: true"))
	s.converge(s.pkg("Name: t-c, Version: 2, Hold: true"))
	s.sh(s.upgradeAll)
	s.has("t-c", "t-c=2")
	s.converge(s.pkg("Name: t-c, Ensure: Latest, Hold: false"))
	s.has("t-c", "t-c=3")
}

func virtualPackageIsInstalledOnce(s shop) {
	s.publish("t-d 1 Provides t-mailer")
	s.converge(s.pkg("Name: t-mailer"))
	s.has("t-d", "t-d=1")
	s.run("apply", "unchanged", s.pkg("Name: t-mailer, Ensure: Latest"))
	s.run("apply", "unchanged", s.pkg("Name: t-mailer, Ensure: Absent"))
	s.has("t-d", "t-d=1")
}

func removalTakesNothingElse(s shop) {
	s.publish("t-e-lib 1", "t-e-app 1 Depends t-e-lib", "t-e-rival 1 Conflicts t-e-app")
	s.converge(s.pkg("Name: t-e-app"))
	s.refuses(s.pkg("Name: t-e-lib, Ensure: Absent"), "this would also remove t-e-app")
	s.refuses(s.pkg("Name: t-e-rival"), "t-e-app")
	s.has("t-e", "t-e-app=1 t-e-lib=1")
	s.converge(s.pkg("Name: t-e-rival"), s.pkg("Name: t-e-app, Ensure: Absent"))
	s.has("t-e", "t-e-lib=1 t-e-rival=1")
	s.converge(s.pkg("Name: t-e-rival, Ensure: Absent"), s.pkg("Name: t-e-app"))
	s.converge(s.pkg("Name: t-e-lib, Ensure: Absent"), s.pkg("Name: t-e-app, Ensure: Absent"))
	s.has("t-e", "")
}

func lockIsAwaited(s shop) {
	s.publish("t-f 1")
	s.sh(`systemd-run --unit=locker python3 -c 'import fcntl, sys, time
f = open(sys.argv[1], "w"); fcntl.lockf(f, fcntl.LOCK_EX); open("/run/locked", "w"); time.sleep(600)' "$1"
		until test -e /run/locked; do sleep 0.1; done`, s.lock)
	s.refuses(s.pkg("Name: t-f | Timeout: 3s"), "waited for "+s.lock+", which process")
	s.sh("systemd-run --on-active=3 --timer-property=AccuracySec=1ms systemctl stop locker")
	s.run("apply", "repaired", s.pkg("Name: t-f"))
}

func badRepositoryNeverStays(s shop) {
	const listing = "cat /etc/apt/sources.list.d/* /etc/yum.repos.d/* || true; ls /etc/apt/keyrings /etc/pki/rpm-gpg || true"
	before := s.sh(listing)
	for _, name := range []string{"local", "another"} {
		s.refuses(s.managed("Repository", "Name: "+name+", URL: 'http://127.0.0.1:9/', Suites: ./, Unsigned: true"), "the change was taken back")
		s.prints(listing, before)
	}
	s.converge(s.managed("Repository", "Name: local, Ensure: Absent"))
	if left := s.sh(listing); strings.Contains(left, "local") {
		s.Fatalf("left: %s", left)
	}

	s.publish("t-g 1")
	s.write("/etc/stranger.asc", s.sh("gpg --batch --passphrase '' --quick-generate-key stranger rsa2048 sign; gpg --armor --export stranger"))
	// apt checks the index's signature, and dnf the package's.
	s.state("apply", "States:\n"+s.managed("Repository", "Name: local, KeyPath: /etc/stranger.asc, "+s.repository))
	s.try("rpm -e --allmatches gpg-pubkey")
	s.refuses(s.pkg("Name: t-g"))
	s.converge(s.managed("Repository", "Name: local, Unsigned: true, "+s.repository), s.pkg("Name: t-g"))
}

func TestSystemPackagesHideDnfsPasswords(t *testing.T) {
	s := openShop(t, managers[1])
	// Finding no key, dnf prints all the repository's settings.
	s.sh("sed -i 's/^gpgkey=.*/username=u\\npassword=s3cret/' /etc/yum.repos.d/local.repo")
	got := s.run("apply", "failed", s.pkg("Name: t-first"))
	if s.says(got, "gpgcheck: 1"); strings.Contains(got.String(), "s3cret") {
		t.Errorf("the password is shown:\n%s", got)
	}
}

func TestSystemPackagesRecoverFromAnInterruptedDpkg(t *testing.T) {
	s := openShop(t, managers[0])
	s.publish("t-a 1", "t-b 1", "t-c-lib 1", "t-c 1 Depends t-c-lib")
	s.sh(`touch /run/hang; apt-get update; systemd-run --unit=installer apt-get install -y t-a
		until test -e /run/hanging; do sleep 0.1; done; systemctl kill --signal=KILL installer`)
	s.says(s.run("check", "drifted", s.pkg("Name: t-a")), "t-a half-configured → installed")
	s.converge(s.pkg("Name: t-b"))
	s.sh("dpkg --unpack /srv/repo/t-c_1_all.deb")
	s.converge(s.pkg("Name: t-c"))
	s.has("t-", "t-a=1 t-b=1 t-c=1 t-c-lib=1")
}
