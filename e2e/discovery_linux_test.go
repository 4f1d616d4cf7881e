//go:build long

package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/cavaliergopher/cpio"

	"drover/models/protocol"
	"drover/services/agent/discovery/kernel"
)

// The server is a stand-in, so that it can be away at first, and give an order that the real one would not.
func TestDiscoveryInAGuestGuardsAndWritesItsDisk(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	files, err := kernel.Build(t.Context(), kernelPackage(t))
	if err != nil {
		t.Fatal(err)
	}
	var initrd strings.Builder
	initrd.Write(files.Initrd)
	program, archive := readFile(t, binary), cpio.NewWriter(&initrd)
	_ = archive.WriteHeader(&cpio.Header{Name: "init", Mode: cpio.TypeReg | 0o755, Size: int64(len(program))})
	_, _ = archive.Write([]byte(program))
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	labShell(t, dir, `truncate -s 8M image; echo 2048, | sfdisk -q -X gpt image; zstd -q image; truncate -s 32M disk; printf 'LUKS\272\276' | dd of=disk conv=notrunc`)
	disk, image := filepath.Join(dir, "disk"), readFile(t, filepath.Join(dir, "image.zst"))
	before := readFile(t, disk)

	enterLab(t, "")
	guest := hardware{disks: []string{disk}, flags: []string{
		"-no-reboot", "-kernel", writeFile(t, filepath.Join(dir, "kernel"), string(files.Kernel)),
		"-initrd", writeFile(t, filepath.Join(dir, "initrd"), initrd.String()), "-append", "console=ttyS0 quiet panic=-1 drover.server=http://" + labBoot,
	}}.start(t)
	guest.shows("connection refused")

	var mu sync.Mutex
	var command protocol.Command
	var last protocol.Registration
	tell := func(c protocol.Command) {
		mu.Lock()
		defer mu.Unlock()
		command = c
	}
	listener, err := net.Listen("tcp", labBoot)
	if err != nil {
		t.Fatal(err)
	}
	standIn := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		switch path := r.URL.Path; {
		case path == protocol.PathRegister:
			last = protocol.Registration{}
			_ = json.NewDecoder(r.Body).Decode(&last)
		case path == protocol.PathCheckin:
			_ = json.NewEncoder(w).Encode(map[string]protocol.Command{"response": command})
		case strings.HasSuffix(path, protocol.CallBegin):
			_ = json.NewEncoder(w).Encode(protocol.Seed{UserData: "#cloud-config\n"})
		case strings.HasPrefix(path, protocol.PathImage):
			fmt.Fprint(w, image)
		}
	})}
	go func() { _ = standIn.Serve(listener) }()
	defer standIn.Close()

	order := protocol.Order{
		Kind: protocol.OrderImage, Ticket: "first", Disks: []string{"DISK-1"},
		Image: fmt.Sprintf("%x", sha256.Sum256([]byte(image))), Bytes: int64(len(image)), Mark: "the-mark",
	}
	tell(protocol.Command{Name: protocol.Carry, Order: order})
	guest.shows("DISK-1 is not blank (a LUKS header)")
	if readFile(t, disk) != before {
		t.Fatal("the disk changed without a grant")
	}
	order.Ticket, order.Granted = "second", order.Disks
	tell(protocol.Command{Name: protocol.Carry, Order: order})
	guest.shows("the order is done")
	tell(protocol.Command{Name: protocol.PowerOff})
	guest.awaitExit(t, 0)

	mu.Lock()
	defer mu.Unlock()
	if want := (protocol.Identity{UUID: guestUUID, MACs: "525400770001", Serial: "LAB-1"}); !strings.EqualFold(fmt.Sprint(last.Identity), fmt.Sprint(want)) {
		t.Errorf("it is %+v, want %+v", last.Identity, want)
	}
	if len(last.Disks) != 1 || last.Disks[0].Mark != order.Mark || last.Facts["product"].Text() != "Guest" {
		t.Errorf("it last registered %+v", last)
	}
	if got := labShell(t, dir, "mtype -i disk@@27M ::user-data"); got != "#cloud-config\n" {
		t.Errorf("the seed has %q", got)
	}
}
