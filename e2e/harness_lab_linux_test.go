//go:build long

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"drover/models"
	"drover/services/agent/discovery/kernel"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
)

const (
	labHost   = "10.77.0.1"
	labBoot   = labHost + ":8026"
	guestUUID = "6f1c2a34-5b6d-4e7f-8a9b-0c1d2e3f4a5b"
)

// oneGuest keeps guests from running side by side.
var oneGuest sync.Mutex

// enterLab moves the test's goroutine, and so each socket and process that it makes, into a network namespace with no way out.
// That has the bridge "lab", with two taps for a guest and, on a host of its own, dnsmasq as the site's DHCP server. The thread ends with the test.
func enterLab(t *testing.T, dnsmasqConfig string) {
	t.Helper()
	oneGuest.Lock()
	t.Cleanup(oneGuest.Unlock)
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		t.Fatalf("the lab needs root, for a network namespace: %v", err)
	}
	config := writeFile(t, filepath.Join(t.TempDir(), "dnsmasq.conf"), dnsmasqConfig)
	// Without a router's advertisement, iPXE waits 15 seconds for one at each boot.
	cmd := exec.Command("sh", "-ec", `until ip link set site up 2>/dev/null; do sleep 0.1; done; ip address add 10.77.0.2/24 dev site
ip address add fd77::2/64 dev site nodad || true
exec dnsmasq --no-daemon --conf-file="$0" --port=0 --no-ping --leasefile-ro --dhcp-range=10.77.0.50,10.77.0.99 --dhcp-range=fd77::,ra-only`, config)
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	site := launch(t, cmd)
	labShell(t, "", fmt.Sprintf(`ip link set lo up; ip link add lab address 52:54:00:77:00:ff type bridge; ip address add %s/24 dev lab; ip link set lab up
ip link add uplink type veth peer name site netns %d; ip tuntap add tap1 mode tap; ip tuntap add tap2 mode tap
for link in uplink tap1 tap2; do ip link set $link master lab up; done`, labHost, cmd.Process.Pid))
	site.await(t, "IP range")
}

func labShell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	got := finish(t, cmd)
	if got.status != 0 {
		t.Fatalf("%s: status %d\n%s%s", script, got.status, got.stdout, got.stderr)
	}
	return got.stdout
}

// kernelPackage returns Debian's kernel. Call it before enterLab.
func kernelPackage(t *testing.T) string {
	t.Helper()
	dir := fleettest.Must(kept("kernel", "amd64", func(dir string) error {
		_, err := kernel.Download(t.Context(), "amd64", dir)
		return err
	}))(t)
	return fleettest.Must(filepath.Glob(filepath.Join(dir, "*.deb")))(t)[0]
}

// startLab enters a lab, and starts a server there that has a discovery kernel.
// It answers machines by proxy DHCP, unless the site's server is told to send them on.
func startLab(t *testing.T, dnsmasqConfig string) *server {
	t.Helper()
	deb := kernelPackage(t)
	s := &server{t: t, data: t.TempDir(), flags: []string{"--database-url", dbtest.URL(t), "--boot-listen", labBoot, "--proxy-dhcp", "lab"}}
	if dnsmasqConfig != "" {
		s.flags = append(s.flags[:4], "--tftp-listen", labHost+":69")
	}
	enterLab(t, dnsmasqConfig)
	s.start(labHost + ":8443")
	s.cli("image", "discovery", "--deb", deb)
	return s
}

// labFleet gives the lab's guest a model with these steps. The configuration "base" is there to be applied.
func labFleet(steps string) string {
	return stepFile("base") + fmt.Sprintf(`
{kind: Tag, name: lab, spec: {rule: 'facts.vendor == "Lab"'}}
---
{kind: Model, name: lab, spec: {steps: [%s]}}
---
{kind: Policy, name: lab, spec: {tags: [lab], model: lab}}
`, steps)
}

// onLab asks the API through the command line, which runs in the lab, as the goroutines of an HTTP client would not.
func onLab[T any](s *server, args ...string) (result T) {
	s.t.Helper()
	if out := s.cli(append(args, "-o", "json")...); json.Unmarshal([]byte(out), &result) != nil {
		s.t.Fatalf("drover %q printed %s", args, out)
	}
	return result
}

// hardware is what a guest is made of. Its serial is LAB-1, and its cards' MACs end in 01 and 02.
type hardware struct {
	// disks are files, with the serials DISK-1, DISK-2 and so on.
	disks []string
	cards int
	// uefi boots by the firmware's own PXE. With BIOS, the card has iPXE in its ROM.
	uefi bool
	// limit is how long the guest may run, if not ten minutes.
	limit time.Duration
	flags []string
}

// guest is a machine on the lab's network, whose output is its serial console.
type guest struct {
	*process
	t *testing.T
	// read is how much of the output has been gone past.
	read int
}

func (h hardware) start(t *testing.T) *guest {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), max(h.limit, 10*time.Minute))
	t.Cleanup(cancel)
	args := "-accel tcg -machine q35 -smp 1 -m 1024 -nodefaults -nographic -serial stdio -device virtio-rng-pci -uuid " + guestUUID +
		" -smbios type=1,manufacturer=Lab,product=Guest,serial=LAB-1"
	for n := 1; n <= max(h.cards, 1); n++ {
		args += fmt.Sprintf(" -netdev tap,id=net%d,ifname=tap%[1]d,script=no,downscript=no -device virtio-net-pci,netdev=net%[1]d,mac=52:54:00:77:00:0%[1]d", n)
		// Index 0 is for a kernel that the flags name.
		if n == 1 {
			args += ",bootindex=1"
		}
		if h.uefi {
			args += ",romfile="
		}
	}
	if h.uefi {
		args += " -bios /usr/share/ovmf/OVMF.fd"
	}
	flags := append(strings.Fields(args), h.flags...)
	for i, file := range h.disks {
		flags = append(flags, "-device", fmt.Sprintf("ide-hd,bus=ide.%d,drive=disk%d,serial=DISK-%[2]d,bootindex=%d", i, i+1, i+2),
			"-drive", fmt.Sprintf("if=none,id=disk%d,format=raw,cache=unsafe,file=%s", i+1, file))
	}
	return &guest{process: launch(t, exec.CommandContext(ctx, "qemu-system-x86_64", flags...)), t: t}
}

// until waits, for as long as the guest may run, until check passes.
func (g *guest) until(what string, check func() error) {
	g.t.Helper()
	for {
		exited, err := g.exited() || strings.Contains(g.output(), "Kernel panic"), check()
		if err == nil {
			return
		} else if exited {
			g.t.Fatalf("the guest ended before %s: %v", what, err)
		}
		time.Sleep(500 * time.Millisecond)
	}
}

// shows waits until the console has shown each text, in this order and after those of earlier calls.
func (g *guest) shows(texts ...string) {
	g.t.Helper()
	for _, text := range texts {
		g.until("it showed "+text, func() error {
			at := strings.Index(g.output()[g.read:], text)
			if at >= 0 {
				g.read += at + len(text)
			}
			return holds(at >= 0)
		})
	}
}

// reaches waits until the guest's active model has ended, insists on how, and returns it.
func (g *guest) reaches(s *server, state models.ModelState) (a models.ActiveModel) {
	g.t.Helper()
	g.until("its model ended", func() error {
		for _, a = range onLab[models.Page[models.ActiveModel]](s, "active-model", "list").Items {
			if a.State == models.ModelComplete || a.State == models.ModelFailed {
				return nil
			}
		}
		time.Sleep(2 * time.Second)
		return fmt.Errorf("it is %s: %s", a.State, a.Reason)
	})
	if a.State != state {
		g.t.Fatalf("its model is %s (%s), want %s\n%s", a.State, a.Reason, state, s.cli("logs"))
	}
	return a
}
