//go:build long

package e2e

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"drover/models/protocol"
	"drover/services/fleettest"
)

// plainRecipe makes a system with neither Drover nor PostgreSQL. Its only repository is a folder that holds the latter.
var plainRecipe = []string{
	"--variant=apt",
	"--include=systemd,systemd-sysv,dbus,curl,procps,git,apt-utils,rpm",
	`--customize-hook=chroot "$1" sh -ec '
		mkdir -p /srv/mirror/partial
		apt-get install -y --download-only --no-install-recommends -o Dir::Cache::archives=/srv/mirror postgresql ca-certificates tini
		cd /srv/mirror
		apt-ftparchive packages . > Packages
		echo "deb [trusted=yes] copy:/srv/mirror ./" > /etc/apt/sources.list
		echo "127.0.0.1 localhost" > /etc/hosts'`,
	"bookworm",
}

// onHost runs a program on this machine, for as long as it takes, and returns its output.
func onHost(t *testing.T, program string, args ...string) string {
	t.Helper()
	return toTheEnd(t, exec.Command(program, args...))
}

func toTheEnd(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var said strings.Builder
	cmd.Stderr = &said
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, out, &said)
	}
	return strings.TrimSpace(string(out))
}

func TestPackages(t *testing.T) {
	t.Parallel()
	dist := t.TempDir() + "/dist"
	onHost(t, "make", "-C", "..", "dist", "DIST="+dist, "PLATFORMS=linux/"+runtime.GOARCH, "VERSION=9.8.7")
	onHost(t, "sh", "-ec", `cd "$1"; sha256sum --check SHA256SUMS; test "$(wc -l <SHA256SUMS)" = 3`, "sh", dist)
	if got := onHost(t, "sh", "-c", `tar -tf "$1"/drover-9.8.7-linux-*.tar.gz`, "sh", dist); got != "drover\nLICENSE\nNOTICES" {
		t.Errorf("the archive has:\n%s", got)
	}

	t.Run("deb", func(t *testing.T) {
		t.Parallel()
		d := bootRecipe(t, plainRecipe, "--bind-ro="+dist+":/mnt")
		d.usePackage(packageVerbs{
			install: "apt-get update; apt-get install -y /mnt/*.deb", upgrade: "dpkg --install /mnt/*.deb",
			verify: "dpkg --verify drover", remove: "apt-get purge -y drover",
			licences: "/usr/share/doc/drover/copyright /usr/share/doc/drover/NOTICES",
		})
		d.runDemo("drover")
	})
	t.Run("rpm", func(t *testing.T) {
		t.Parallel()
		d := bootRecipe(t, plainRecipe, "--bind-ro="+dist+":/mnt")
		d.prints(`rpm -qp --queryformat '%{NAME} %{VERSION} %{LICENSE} %{BUILDHOST}' /mnt/*.rpm`, "drover 9.8.7 Apache-2.0 localhost")
		d.prints(`rpm -qp --configfiles /mnt/*.rpm`, "/etc/drover/server.env")
		// Debian's rpm knows nothing of what dpkg has installed.
		d.usePackage(packageVerbs{
			install: "rpm --install --nodeps /mnt/*.rpm", upgrade: "rpm --upgrade --force --nodeps /mnt/*.rpm",
			verify: "rpm --verify --nodeps drover", remove: "rpm --erase drover",
			licences: "/usr/share/licenses/drover/LICENSE /usr/share/licenses/drover/NOTICES",
		})
	})
	t.Run("compose", func(t *testing.T) {
		t.Parallel()
		useCompose(t, dist)
	})
}

// packageVerbs are one package manager's commands, and where its package has the licences.
type packageVerbs struct{ install, upgrade, verify, remove, licences string }

// await waits until a script succeeds.
func (d debian) await(script string) {
	d.Helper()
	eventually(d.T, script, func() error {
		if got := d.try(script); got.status != 0 {
			return errors.New(got.stdout + got.stderr)
		}
		return nil
	})
}

// slowly runs a script that may take minutes.
func (d debian) slowly(script string, args ...string) {
	d.Helper()
	toTheEnd(d.T, d.script("export DEBIAN_FRONTEND=noninteractive; "+script, args...))
}

// installPostgreSQL installs only the programs, as the manual says to.
func (d debian) installPostgreSQL() {
	d.Helper()
	d.write("/etc/postgresql-common/createcluster.d/drover.conf", "create_main_cluster = false\n")
	d.slowly("apt-get update; apt-get install -y --no-install-recommends postgresql")
}

// usePackage takes a package through its life, and leaves it installed with nothing running.
func (d debian) usePackage(p packageVerbs) {
	d.Cleanup(func() {
		if d.Failed() {
			d.Log(d.try("journalctl --unit 'drover-*' --lines 60").stdout)
		}
	})
	const (
		units  = " drover-server.service drover-agent.service"
		idle   = "systemctl is-active" + units + " || :; systemctl is-enabled" + units + " || :"
		online = `drover node show guest -o json | grep -q '"online": *true'`
	)
	d.slowly(p.install)
	d.prints(idle, "inactive\ninactive\ndisabled\ndisabled")
	d.sh(`drover version | grep -F 9.8.7; if ldd /usr/bin/drover; then exit 1; fi; grep -q gorm.io/gorm ` + p.licences + `; test ! -e /var/lib/drover; systemd-analyze verify` + units)
	d.sh("for file in " + p.licences + "; do grep -q 'Apache License' $file; done")

	d.installPostgreSQL()
	d.sh("systemctl enable --now drover-server")
	d.await("drover login-link")
	d.prints("ps -o user= -C drover,postgres | sort -u; stat -c '%U %a' /var/lib/drover", "drover\ndrover 700")
	d.sh(`drover agent install --server http://127.0.0.1:8420 --join-token "$(cat /var/lib/drover/join.token)" --name guest`)
	d.await(online)
	d.prints("ls /usr/local/bin; readlink /proc/$(systemctl show --property MainPID --value drover-agent)/exe", "/usr/bin/drover")
	d.write("/root/fleet.yaml", readFile(d.T, "../examples/fleet.yaml"))
	d.sh("drover apply -f /root/fleet.yaml")
	d.await("grep name=guest /etc/drover-example/identity")

	if got := d.try("drover operation upgrade guest --yes --wait"); !strings.Contains(got.stdout+got.stderr, "upgrade that package") {
		d.Errorf("an agent must not replace the package's binary: %+v", got)
	}
	d.prints(p.verify, "")

	// The agent upgrades its own package, which restarts both services and keeps their settings.
	d.sh("echo DROVER_LISTEN=127.0.0.1:443 >>/etc/drover/server.env")
	d.sh("sed -i s/:8420/:443/ /etc/systemd/system/drover-agent.service.d/install.conf")
	d.sh(`drover operation run guest --yes -- "$1"`, p.upgrade)
	d.await("grep :443 /var/lib/drover/server.url; " + online)
	d.await(`drover operation list -o json | grep -q '"state": *"complete"'`)
	d.prints("for unit in"+units+"; do readlink /proc/$(systemctl show --property MainPID --value $unit)/exe; done", "/usr/bin/drover\n/usr/bin/drover")

	d.slowly(p.remove)
	d.prints("pgrep -l 'drover|postgres' || :; find /usr/bin /etc/systemd /usr/lib/systemd -name '*drover*'", "")
	d.sh("ls /var/lib/drover/master.key /var/lib/drover-agent/identity.json /etc/drover-example/identity")

	d.slowly(p.install)
	d.prints(idle, "inactive\ninactive\ndisabled\ndisabled")
	d.sh("echo DROVER_SERVER=http://127.0.0.1:8420 >/etc/drover/agent.env; systemctl start" + units)
	d.await(online + "; drover configuration show identity")
	d.sh("systemctl stop" + units)
	d.prints("systemctl show --property Result --value drover-server; tail -1 /var/lib/drover/postgres/postgres.log | grep -o 'is shut down'", "success\nis shut down")
}

// asUser starts a script that runs the rest of its line as a user who is not root, in their home.
const asUser = `id visitor >/dev/null 2>&1 || useradd --create-home visitor; cd /home/visitor
exec setpriv --reuid visitor --regid visitor --init-groups --reset-env `

// runDemo runs a program's demo as that user, and sees it serve the console and repair a file.
func (d debian) runDemo(program string) {
	d.Helper()
	d.sh(asUser + "true")
	d.sh(`systemd-run --unit demo --uid visitor --working-directory /home/visitor --property KillMode=mixed --property RemainAfterExit=yes "$1" demo`, program)
	const printed = "journalctl --unit demo --output cat"
	d.Cleanup(func() {
		if d.Failed() {
			d.Log(d.try(printed).stdout)
		}
	})
	d.await(printed + " | grep Ctrl-C")
	data := d.sh(printed + ` | sed -n 's/.*DROVER_DATA=\([^` + "`" + `]*\).*/\1/p'`)
	client := asUser + "env DROVER_DATA=" + data + " " + program
	for _, node := range []string{"web-1", "build-2", "worker-3"} {
		d.await(client + " node show " + node + ` -o json | grep -q '"compliance": *"` + string(protocol.Compliant) + `"'`)
	}
	d.await(client + " plugin wait hello")
	d.prints("ps -o user= -C drover,postgres | sort -u", "visitor")
	d.sh("curl --fail --silent http://127.0.0.1:8420/login | grep 'Sign in'")
	motd := data + "/nodes/web-1/root/etc/motd"
	d.sh(`test -s "$1"; echo oops >"$1"`, motd)
	d.await("test -s " + motd + "; ! grep oops " + motd)

	d.sh("kill -INT $(systemctl show --property MainPID --value demo)")
	d.await("systemctl show --property SubState --value demo | grep -v running")
	d.prints("systemctl show --property ExecMainStatus --value demo; ls -d "+data+" 2>/dev/null || :", "0")
	d.await("! pgrep --uid visitor")
}

// TestGoInstallFromACloneRunsTheDemo clones what is committed, and not the files as they are.
func TestGoInstallFromACloneRunsTheDemo(t *testing.T) {
	t.Parallel()
	origin := filepath.Join(t.TempDir(), "drover.git")
	onHost(t, "git", "clone", "--quiet", "--bare", "--no-local", "--single-branch", "..", origin)
	onHost(t, "go", "mod", "download")
	goEnv := func(name string) string { return onHost(t, "go", "env", name) }
	// The guest has no network, so this machine's downloads stand in for the module proxy. Its build cache saves minutes.
	d := bootRecipe(t, plainRecipe, "--bind-ro="+origin+":/mnt/drover.git", "--bind-ro="+fleettest.Must(filepath.EvalSymlinks(goEnv("GOROOT")))(t)+":/usr/local/go",
		"--bind-ro="+goEnv("GOMODCACHE")+"/cache/download:/mnt/proxy", "--bind-ro="+goEnv("GOCACHE")+":/mnt/cache")
	d.installPostgreSQL()
	d.sh(asUser + "mkdir -p .cache/go-build")
	d.sh(`cp -r /mnt/drover.git /srv; chown -R visitor /srv/drover.git
		mkdir /mnt/changes; mount -t tmpfs tmpfs /mnt/changes; cd /mnt/changes; mkdir upper work
		mount -t overlay overlay -o lowerdir=/mnt/cache,upperdir=upper,workdir=work /home/visitor/.cache/go-build
		cd /home/visitor/.cache/go-build; chown visitor . ??`)
	d.slowly(asUser+`env GOFLAGS="$1" GOPROXY=file:///mnt/proxy sh -ec '
		git clone file:///srv/drover.git; cd drover; /usr/local/go/bin/go install .; cd; rm -rf drover'`, os.Getenv("GOFLAGS"))
	d.runDemo("/home/visitor/go/bin/drover")
}
