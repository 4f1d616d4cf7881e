//go:build long && linux

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"drover/models/protocol"
)

// debianRecipe makes a system with systemd and both package managers, whose only
// repository is a folder that holds what the examples install.
var debianRecipe = []string{
	"--variant=apt",
	"--include=systemd,systemd-sysv,dbus,curl,procps,openssh-client,apt-utils,gpg,gpg-agent,dnf,dnf-plugins-core,rpm,createrepo-c",
	`--customize-hook=chroot "$1" sh -ec '
		mkdir -p /srv/mirror/partial /etc/rpm
		apt-get install -y --download-only -o Dir::Cache::archives=/srv/mirror nginx openssh-server sudo
		cd /srv/mirror
		apt-get download prometheus-node-exporter
		apt-ftparchive packages . > Packages
		echo "deb [trusted=yes] copy:/srv/mirror ./" > /etc/apt/sources.list
		echo "%_dbpath /var/lib/rpm" > /etc/rpm/macros
		echo "127.0.0.1 localhost" > /etc/hosts'`,
	"bookworm",
}

// debianImage returns the folder of a recipe's system.
func debianImage(recipe []string) (string, error) {
	return kept("debian", fmt.Sprint(recipe), func(dir string) error {
		return prepare(dir, "mmdebstrap", slices.Concat(recipe, []string{dir, "http://deb.debian.org/debian"})...)
	})
}

// prepare runs a program that may take minutes, and whose mounts end with it.
func prepare(dir, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Unshareflags: syscall.CLONE_NEWNS}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, out)
	}
	return nil
}

// bootScript runs in namespaces of its own, and takes the image, a folder for changes, and flags for systemd-nspawn.
const bootScript = `
mount -t tmpfs tmpfs /run
mount -t tmpfs tmpfs /sys/fs/cgroup
mount -t cgroup2 cgroup2 /sys/fs/cgroup
mount -t tmpfs tmpfs "$2"
cd "$2"
mkdir upper work root
mount -t overlay overlay -o "lowerdir=$1,upperdir=upper,workdir=work" root
shift 2
exec systemd-nspawn --directory=root --machine=guest --quiet --boot --private-network --register=no --keep-unit \
	--link-journal=no --resolv-conf=off --timezone=off --console=read-only "$@" systemd.show_status=error
`

// debian is a booted copy of the image. Its network is a loopback of its own, and its changes are kept in memory.
type debian struct {
	*testing.T
	// init is the id of its systemd, as this machine counts.
	init string
}

// bootDebian boots debianRecipe's system, with the binary in /usr/local/bin.
func bootDebian(t *testing.T) debian {
	t.Helper()
	return bootRecipe(t, debianRecipe, "--bind-ro="+binary+":/usr/local/bin/drover")
}

func bootRecipe(t *testing.T, recipe []string, flags ...string) debian {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Fatal("only root can boot a container")
	}
	image, err := debianImage(recipe)
	if err != nil {
		t.Fatal(err)
	}
	group := newControlGroup(t)
	cmd := exec.Command("unshare", "--mount", "--cgroup", "--net", "--pid", "--kill-child", "--mount-proc",
		"sh", "-ec", bootScript, "sh", image, t.TempDir())
	cmd.Args = append(cmd.Args, flags...)
	cmd.SysProcAttr = &syscall.SysProcAttr{UseCgroupFD: true, CgroupFD: int(group.Fd()), Pdeathsig: syscall.SIGKILL}
	container := launch(t, cmd)
	t.Cleanup(container.kill)

	d := debian{T: t}
	eventually(t, "Debian has booted", func() error {
		if container.exited() {
			t.Fatal("the container ended")
		}
		ids, err := os.ReadFile(group.Name() + "/payload/init.scope/cgroup.procs")
		if len(strings.Fields(string(ids))) != 1 {
			return fmt.Errorf("systemd has not started: %w", err)
		}
		d.init = strings.TrimSpace(string(ids))
		if got := d.try("systemctl is-system-running --wait"); got.status != 0 {
			return errors.New(got.stdout + got.stderr)
		}
		return nil
	})
	return d
}

// newControlGroup makes the group in which a container's systemd makes its own.
func newControlGroup(t *testing.T) *os.File {
	parent := "/sys/fs/cgroup"
	if _, err := os.Stat(parent + "/unified"); err == nil {
		parent += "/unified"
	}
	path, err := os.MkdirTemp(parent, "drover-test-")
	if err != nil {
		t.Fatal(err)
	}
	group, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		group.Close()
		eventually(t, "the container's control groups are empty", func() error {
			var groups []string
			err := filepath.WalkDir(path, func(path string, entry fs.DirEntry, err error) error {
				if err == nil && entry.IsDir() {
					groups = append(groups, path)
				}
				return err
			})
			for _, path := range slices.Backward(groups) {
				err = errors.Join(err, os.Remove(path))
			}
			return err
		})
	})
	return group
}

// in returns d for a subtest.
func (d debian) in(t *testing.T) debian { return debian{t, d.init} }

// script is the command that runs a shell script inside.
func (d debian) script(script string, args ...string) *exec.Cmd {
	cmd := exec.Command("nsenter", append([]string{"--target", d.init, "--all", "--root", "--wd", "sh", "-ec", script, "sh"}, args...)...)
	cmd.Env = []string{"PATH=/usr/local/bin:/usr/sbin:/usr/bin", "HOME=/root"}
	return cmd
}

func (d debian) try(script string, args ...string) outcome {
	d.Helper()
	return finish(d.T, d.script(script, args...))
}

// sh runs a script that must succeed, and returns what it printed, trimmed.
func (d debian) sh(script string, args ...string) string {
	d.Helper()
	got := d.try(script, args...)
	if got.status != 0 {
		d.Fatalf("%s: status %d\n%s%s", script, got.status, got.stdout, got.stderr)
	}
	return strings.TrimSpace(got.stdout)
}

func (d debian) prints(script, want string) {
	d.Helper()
	if got := d.sh(script); got != want {
		d.Fatalf("%s printed %q, want %q", script, got, want)
	}
}

func (d debian) write(path, text string) {
	d.Helper()
	d.sh(`mkdir -p "$(dirname "$1")"; printf %s "$2" > "$1"`, path, text)
}

// serve offers a folder at http://127.0.0.1:8000.
func (d debian) serve(dir string) {
	d.Helper()
	d.sh(`systemd-run python3 -m http.server --directory "$1"; curl -s --retry 60 --retry-delay 1 --retry-connrefused http://127.0.0.1:8000`, dir)
}

// results is what one run reported.
type results []protocol.ResourceResult

func (list results) String() string {
	var text strings.Builder
	for _, r := range list {
		fmt.Fprintf(&text, "%s %s: %s\n%s%s", r.Result, r.Name, r.Message, r.Diff, r.Output)
	}
	return text.String()
}

// kinds lists the result of each resource.
func (list results) kinds() string {
	var kinds []string
	for _, r := range list {
		kinds = append(kinds, string(r.Result))
	}
	return strings.Join(kinds, " ")
}

// state runs drover state with a template's text.
func (d debian) state(verb, template string, args ...string) results {
	d.Helper()
	cmd := d.script(`exec drover state "$@"`, append([]string{verb, "-", "-o", "json"}, args...)...)
	cmd.Stdin = strings.NewReader(template)
	got := finish(d.T, cmd)
	var report struct{ Resources results }
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
		d.Fatalf("%v\n%s%s", err, got.stdout, got.stderr)
	}
	return report.Resources
}

// resource writes one state. More of its keys may follow the properties, after a bar.
func resource(kind, properties string) string {
	properties, more, _ := strings.Cut(properties, " | ")
	return fmt.Sprintf("- {ResourceType: %s, Properties: {%s}, %s}\n", kind, properties, more)
}

// run wants the results of some states to be these, in order.
func (d debian) run(verb, want string, states ...string) results {
	d.Helper()
	got := d.state(verb, "States:\n"+strings.Join(states, ""))
	if got.kinds() != want {
		d.Fatalf("%s: want %s, got:\n%s", verb, want, got)
	}
	return got
}

// converge wants every state to be drifted, then repaired, then unchanged.
func (d debian) converge(states ...string) results {
	d.Helper()
	all := func(result string) string { return strings.TrimSpace(strings.Repeat(result+" ", len(states))) }
	d.run("check", all("drifted"), states...)
	got := d.run("apply", all("repaired"), states...)
	d.run("apply", all("unchanged"), states...)
	return got
}

// says wants each text somewhere in the results.
func (d debian) says(got results, texts ...string) {
	d.Helper()
	for _, text := range texts {
		if !strings.Contains(got.String(), text) {
			d.Fatalf("want %q in:\n%s", text, got)
		}
	}
}

// refuses wants a state to fail, and to say these things.
func (d debian) refuses(state string, texts ...string) {
	d.Helper()
	d.says(d.run("apply", "failed", state), texts...)
}
