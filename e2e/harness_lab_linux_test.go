package e2e

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"drover/services/agent/discovery/kernel"
)

const (
	labHost    = "10.77.0.1"
	guestUUID  = "6f1c2a34-5b6d-4e7f-8a9b-0c1d2e3f4a5b"
	guestLimit = 5 * time.Minute
)

// oneGuest keeps guests from running side by side.
var oneGuest sync.Mutex

// enterLab moves the test's goroutine, and so each socket and process that it makes, into a network namespace
// that has only a tap device, with dnsmasq as the site's DHCP server. The thread ends with the test.
func enterLab(t *testing.T, dnsmasqFlags ...string) {
	t.Helper()
	oneGuest.Lock()
	t.Cleanup(oneGuest.Unlock)
	runtime.LockOSThread()
	if err := unix.Unshare(unix.CLONE_NEWNET); err != nil {
		t.Fatalf("the lab needs root, for a network namespace: %v", err)
	}
	labShell(t, "", "ip link set lo up; ip tuntap add lab mode tap; ip address add "+labHost+"/24 dev lab; ip link set lab up")
	launch(t, exec.Command("dnsmasq", append([]string{
		"--no-daemon", "--conf-file=/dev/null", "--port=0", "--no-ping", "--interface=lab", "--leasefile-ro", "--dhcp-range=10.77.0.50,10.77.0.99",
	}, dnsmasqFlags...)...)).await(t, "IP range")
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

// kernelPackage returns Debian's kernel, which is downloaded once and kept. Call it before enterLab.
func kernelPackage(t *testing.T) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(cache, "drover-tests", "kernel")
	if kept, _ := filepath.Glob(filepath.Join(dir, "*.deb")); len(kept) > 0 {
		return kept[0]
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	// Only a whole download is moved into the cache.
	partial, err := os.MkdirTemp(dir, "partial-")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(partial)
	deb, err := kernel.Download(t.Context(), "amd64", partial)
	kept := filepath.Join(dir, filepath.Base(deb))
	if err == nil {
		err = os.Rename(deb, kept)
	}
	if err != nil {
		t.Fatal(err)
	}
	return kept
}

// startGuest starts a machine on the lab's network. Its disk is a file, and has the serial LAB-DISK.
func startGuest(t *testing.T, disk string, flags ...string) *process {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), guestLimit)
	t.Cleanup(cancel)
	return launch(t, exec.CommandContext(ctx, "qemu-system-x86_64", append(strings.Fields(
		"-accel tcg -machine q35 -smp 1 -m 768 -nodefaults -display none -serial stdio -uuid "+guestUUID+
			" -smbios type=1,manufacturer=Lab,product=Guest,serial=LAB-1"+
			" -netdev tap,id=net,ifname=lab,script=no,downscript=no -device virtio-net-pci,netdev=net,mac=52:54:00:77:00:01,bootindex=1"+
			" -device ide-hd,drive=disk,serial=LAB-DISK,bootindex=2 -drive"), append([]string{"if=none,id=disk,format=raw,file=" + disk}, flags...)...)...))
}
