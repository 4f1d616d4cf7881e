package discovery

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"drover/models/protocol"
)

// rig is a machine whose disks are the files of a folder, and a server that has the file "image".
type rig struct {
	Hardware
	t     testing.TB
	dir   string
	disks []string
	url   string
	// refuse names a callback that is answered with 409. With cut, each response of the image breaks off.
	refuse string
	cut    bool

	begun atomic.Bool
	fault atomic.Value
}

var userData = "#cloud-config\n" + strings.Repeat("# more than a cluster\n", 600)

func newRig(t testing.TB, script string) *rig {
	r := &rig{t: t, dir: t.TempDir(), disks: []string{"disk"}}
	r.sh("truncate -s 32M disk; " + script)
	server := httptest.NewServer(r)
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func image(label string) string {
	return "seq 2000000 | head -c 8M >image; echo 2048,12288 | sfdisk -q -X " + label + " image; cp image raw; "
}

func (r *rig) sh(script string) string {
	r.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = r.dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (r *rig) Drives() (drives []Drive, _ error) {
	for _, name := range r.disks {
		d := Drive{Disk: protocol.Disk{ID: name, Bytes: 1 << 20}, Path: filepath.Join(r.dir, name), Sector: 512}
		if info, err := os.Stat(d.Path); err == nil {
			d.Bytes = info.Size()
		}
		drives = append(drives, d)
	}
	return drives, nil
}

func (r *rig) disk() protocol.Disk {
	drives, _ := r.Drives()
	return examine(drives)[0]
}

type cutOff struct{ http.ResponseWriter }

func (c cutOff) Write(p []byte) (int, error) {
	_, _ = c.ResponseWriter.Write(p)
	return 0, io.ErrClosedPipe
}

func (r *rig) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	switch call := strings.TrimPrefix(req.URL.Path, protocol.PathCallback+"ticket/"); call {
	case r.refuse:
		http.Error(w, "it is over", http.StatusConflict)
	case protocol.CallBegin:
		r.begun.Store(true)
		_ = json.NewEncoder(w).Encode(protocol.Seed{UserData: userData, NetworkConfig: "version: 2\n"})
	case protocol.CallProgress:
	case protocol.CallEnd:
		var end protocol.End
		_ = json.NewDecoder(req.Body).Decode(&end)
		r.fault.Store(end.Fault)
	default:
		if r.refuse == protocol.CallProgress {
			<-req.Context().Done()
		}
		if r.cut {
			w = cutOff{w}
		}
		http.ServeFile(w, req, filepath.Join(r.dir, "image"))
	}
}

func (r *rig) order() protocol.Order {
	f, err := os.Open(filepath.Join(r.dir, "image"))
	if err != nil {
		r.t.Fatal(err)
	}
	defer f.Close()
	sum := sha256.New()
	n, _ := io.Copy(sum, f)
	return protocol.Order{Kind: protocol.OrderImage, Ticket: "ticket", Disks: []string{"disk"}, Image: fmt.Sprintf("%x", sum.Sum(nil)), Bytes: n, Mark: "mark"}
}

// carry insists that the order ends with a fault that holds want, or with none.
func (r *rig) carry(order protocol.Order, want string) {
	r.t.Helper()
	m := Machine{Hardware: r, Server: r.url, Interval: 20 * time.Millisecond, Log: log.New(io.Discard, "", 0)}
	err := m.Carry(r.t.Context(), order)
	if got, _ := r.fault.Load().(string); err != nil || !strings.Contains(got, want) || (want == "") != (got == "") {
		r.t.Fatalf("it ended with %q and %v, want %q", got, err, want)
	}
}

func TestAnImageIsWrittenAndSeeded(t *testing.T) {
	for pack, label := range map[string]string{"cat": "dos", "gzip -1": "gpt", "xz -0": "dos", "zstd": "gpt"} {
		t.Run(pack, func(t *testing.T) {
			r := newRig(t, image(label)+pack+" <raw >image")
			r.cut = pack == "zstd"
			r.carry(r.order(), "")
			r.sh("cmp -i 1M -n 7M raw disk; dd if=disk of=seed bs=1M skip=27 count=4; fsck.fat -n seed")
			if got := r.sh("sfdisk --verify disk; sfdisk -d disk; blkid -p seed"); !strings.Contains(got, "No errors") || strings.Contains(got, "corrupt") ||
				strings.Contains(got, "mismatch") || !strings.Contains(got, " 55296, size=") || !strings.Contains(got, `LABEL="CIDATA"`) {
				t.Error(got)
			}
			if got := r.sh("for f in meta-data user-data network-config; do mtype -i seed ::$f; done"); got != userData+"version: 2\n" {
				t.Errorf("the seed has %q", got)
			}
			if got := r.disk(); got.Mark != "mark" || got.Blank() {
				t.Errorf("the disk is %+v", got)
			}
		})
	}
}

func TestAnImagesZerosReplaceWhatTheDiskHeld(t *testing.T) {
	r := newRig(t, image("gpt")+"dd if=/dev/zero of=raw bs=1M seek=2 count=8 conv=notrunc; truncate -s 21M raw; echo unaligned >>raw; zstd <raw >image; yes | head -c 32M >disk")
	order := r.order()
	order.Granted = order.Disks
	r.carry(order, "")
	r.sh("cmp -i 1M -n $((20*1024*1024+10)) raw disk")
}

func TestAFailedImageLeavesNoTableAndNoMark(t *testing.T) {
	for want, script := range map[string]string{"checksum is": ":", "too large": "truncate -s 30M image", "unexpected EOF": "zstd <raw | head -c -9 >image"} {
		r := newRig(t, image("gpt"))
		order := r.order()
		r.carry(order, "")
		r.sh(script)
		if order = r.order(); script == ":" {
			order.Image = strings.Repeat("0", 64)
		}
		order.Granted = order.Disks
		r.carry(order, want)
		if got := r.disk(); got.Mark != "" || !got.Blank() {
			t.Errorf("%s: the disk is %+v", want, got)
		}
	}
}

func TestWhatMustNotBeWrittenIsKept(t *testing.T) {
	for want, c := range map[string]struct {
		prepare func(*rig, *protocol.Order)
		begins  bool
	}{
		"disk is not blank":   {func(_ *rig, o *protocol.Order) { o.Granted = []string{"other"} }, false},
		"gone is not there":   {func(_ *rig, o *protocol.Order) { o.Disks = []string{"gone"} }, false},
		"knows no order":      {func(_ *rig, o *protocol.Order) { o.Kind = "new" }, false},
		"409 Conflict: it is": {func(r *rig, _ *protocol.Order) { r.refuse = protocol.CallBegin }, false},
		"it is over":          {func(r *rig, _ *protocol.Order) { r.refuse = protocol.CallProgress }, true},
		"no partition table": {func(r *rig, o *protocol.Order) {
			r.sh("seq 999 >image")
			o.Image, o.Bytes = r.order().Image, r.order().Bytes
		}, true},
		"the disk has room for 3": {func(r *rig, _ *protocol.Order) { r.sh("truncate -s 8M disk") }, true},
		"bad is not blank (unreadable": {func(r *rig, o *protocol.Order) {
			r.sh("truncate -s 0 disk; truncate -s 32M disk")
			r.disks, o.Granted = append(r.disks, "bad"), nil
		}, false},
	} {
		r := newRig(t, image("dos")+"echo data | dd of=disk conv=notrunc")
		order := r.order()
		order.Granted = order.Disks
		c.prepare(r, &order)
		r.sh("cp disk before")
		r.carry(order, want)
		if r.sh("cmp disk before"); r.begun.Load() != c.begins {
			t.Errorf("%s: begun is %v", want, r.begun.Load())
		}
	}
}

func TestEraseLeavesZeros(t *testing.T) {
	r := newRig(t, "yes | head -c 3146240 >disk")
	r.carry(protocol.Order{Kind: protocol.OrderErase, Ticket: "ticket", Disks: r.disks, Granted: r.disks}, "")
	if got, _ := os.ReadFile(filepath.Join(r.dir, "disk")); !bytes.Equal(got, make([]byte, 3146240)) {
		t.Error("something is left")
	}
}

func TestSignatures(t *testing.T) {
	put := func(text string, offset int) string {
		return fmt.Sprintf("printf '%s' | dd of=disk bs=1 seek=%d conv=notrunc", text, offset)
	}
	const gpt = "echo , | sfdisk -q -X gpt disk"
	for script, want := range map[string]string{
		":": "blank",
		`head -c 4M /dev/zero | tr '\0' '\377' >disk`: "blank",
		"echo , | sfdisk -q disk":                     "an MBR partition table",
		gpt:                                           "a GPT partition table",
		gpt + "; dd if=/dev/zero of=disk bs=1M count=1 conv=notrunc": "the backup of a GPT partition table",
		"mkfs.fat disk":                        "a FAT file system",
		"mke2fs -q disk":                       "an ext file system",
		"mkswap disk":                          "swap space",
		put("LABELONE", 512):                   "an LVM physical volume",
		put(`SKUL\272\276`, 4<<20):             "a LUKS header",
		put(`\374\116\053\251`, 32<<20-8<<10):  "an md RAID member",
		put(`\374\116\053\251`, 32<<20-64<<10): "an md RAID member",
		put(`\015\320\001\300`, 1<<20):         "a VMFS volume",
		put("x", 31<<20):                       "unknown data",
		"rm disk; mkdir disk":                  "unreadable",
	} {
		if got := contents(newRig(t, script).disk()); !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestDisksHaveDistinctIDs(t *testing.T) {
	r := newRig(t, `disk() { mkdir -p sys/block/$1 sys/devices/$2; ln -s ../../devices/$2 sys/block/$1/device; echo 8 >sys/block/$1/size; }
		for n in 1 2; do disk nvme0n$n nvme0; echo eui.$n >sys/block/nvme0n$n/wwid; done; echo same >sys/devices/nvme0/serial
		disk sda a; printf '\0\200\0\4  S1' >sys/devices/a/vpd_pg80
		disk sdb 0000:00:05.0/host7/target7:0:1/7:0:1:0
		mkdir -p sys/block/loop0 sys/bus/pci/devices/0000:00:09.0; echo 0x010400 >sys/bus/pci/devices/0000:00:09.0/class`)
	drives, err := listDrives(r.dir)
	var ids []string
	for _, d := range drives {
		ids = append(ids, d.ID)
	}
	if got := strings.Join(ids, " "); err != nil || got != "eui.1 eui.2 S1 pci-0000:00:05.0-scsi-0:1:0 pci-0000:00:09.0" || drives[4].Blank() {
		t.Errorf("got %+v, %v", drives, err)
	}
}

// benchImage has so many MiB of the Go toolchain's files, and zeros up to its size.
func benchImage(b *testing.B, files, size int) *rig {
	return newRig(b, fmt.Sprintf(`for pass in 1 2 3 4; do tar -cf - -C "$(go env GOROOT)" . 2>/dev/null; done | head -c %dM >raw
truncate -s %dM raw; echo 2048, | sfdisk -q -X gpt raw; zstd -q <raw >image; rm raw`, files, size))
}

// timed returns how long a write to a new disk takes, and how many bytes it allocates.
func (r *rig) timed(write func()) (took time.Duration, allocated float64) {
	// A virtual disk is quicker after a rest, so each write gets the same.
	r.sh("rm disk; truncate -s 1G disk; sync disk image; sleep 3")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start := time.Now()
	write()
	took = time.Since(start)
	runtime.ReadMemStats(&after)
	return took, float64(after.TotalAlloc - before.TotalAlloc)
}

// BenchmarkImage takes turns with the shell's pipeline, which checks no checksum, and compares the best of three.
func BenchmarkImage(b *testing.B) {
	b.Run("half-empty", func(b *testing.B) { compareWriters(b, benchImage(b, 384, 768), benchImage(b, 48, 96)) })
	b.Run("full", func(b *testing.B) { compareWriters(b, benchImage(b, 768, 768), benchImage(b, 96, 96)) })
}

func compareWriters(b *testing.B, r, small *rig) {
	order, smallOrder := r.order(), small.order()
	_, baseline := small.timed(func() { small.carry(smallOrder, "") })
	ours, theirs, allocated := time.Hour, time.Hour, 0.0
	for range 3 {
		took, bytes := r.timed(func() { r.carry(order, "") })
		ours, allocated = min(ours, took), max(allocated, bytes)
		took, _ = r.timed(func() {
			r.sh("curl -sf --noproxy '*' " + r.url + "/image | zstd -d | dd of=disk bs=1M conv=notrunc,fsync")
		})
		theirs = min(theirs, took)
	}
	b.ReportMetric(ours.Seconds(), "drover-s")
	b.ReportMetric(theirs.Seconds(), "pipeline-s")
	b.ReportMetric(ours.Seconds()/theirs.Seconds(), "ratio")
	b.ReportMetric(allocated/(1<<20), "allocated-MiB")
	b.ReportMetric(allocated/baseline, "allocated-ratio")
	if ours > theirs || allocated > 2*baseline {
		b.Errorf("it took %v, and the pipeline %v; it allocated %.1f times as much as for an eighth of the size", ours, theirs, allocated/baseline)
	}
}
