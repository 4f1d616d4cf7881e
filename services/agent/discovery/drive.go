package discovery

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"drover/models/protocol"
	"drover/services/agent/discovery/disk"
)

// readTimeout is how long a disk may take to show its signatures.
const readTimeout = time.Minute

// Drive is a disk that has been found, and not yet read.
type Drive struct {
	protocol.Disk
	Path   string
	Sector int64
}

func (d Drive) open(flag int) (disk.Disk, *os.File, error) {
	f, err := os.OpenFile(d.Path, flag, 0)
	return disk.Disk{Device: f, Bytes: d.Bytes, Sector: d.Sector}, f, err
}

func (d Drive) examine() protocol.Disk {
	if d.Fault != "" {
		return d.Disk
	}
	opened, f, err := d.open(os.O_RDONLY)
	if err == nil {
		defer f.Close()
		d.Signature, err = opened.Signature()
		d.Mark = opened.Mark()
	}
	if err != nil {
		d.Fault = err.Error()
	}
	return d.Disk
}

// examine reads all the drives at once.
func examine(drives []Drive) []protocol.Disk {
	disks := make([]protocol.Disk, len(drives))
	var readers sync.WaitGroup
	for i, d := range drives {
		readers.Go(func() {
			read := make(chan protocol.Disk, 1)
			go func() { read <- d.examine() }()
			select {
			case disks[i] = <-read:
			case <-time.After(readTimeout):
				disks[i] = d.Disk
				disks[i].Fault = "it does not answer"
			}
		})
	}
	readers.Wait()
	return disks
}

func contents(d protocol.Disk) string {
	if d.Fault != "" {
		return "unreadable: " + d.Fault
	}
	return cmp.Or(d.Signature, "blank")
}

// attribute reads a file of sysfs. One that is not there is empty.
func attribute(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return printable(string(data))
}

func printable(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' }), " ")
}

// listDrives finds the disks under root, which holds sys and dev.
func listDrives(root string) ([]Drive, error) {
	entries, err := fs.ReadDir(os.DirFS(root), "sys/block")
	if err != nil {
		return nil, err
	}
	var drives []Drive
	var names [][]string
	for _, e := range entries {
		dir := filepath.Join(root, "sys/block", e.Name())
		number := func(name string) int64 {
			n, _ := strconv.ParseInt(attribute(dir, name), 10, 64)
			return n
		}
		device, err := filepath.EvalSymlinks(filepath.Join(dir, "device"))
		emptySlot := number("removable") == 1 && number("size") == 0
		if err != nil || emptySlot || number("hidden") == 1 || bootArea().MatchString(e.Name()) {
			continue
		}
		drives = append(drives, Drive{
			Disk: protocol.Disk{Name: e.Name(), Model: attribute(device, "model"), Bytes: number("size") * 512, Rotational: number("queue/rotational") == 1},
			Path: filepath.Join(root, "dev", e.Name()), Sector: max(512, number("queue/logical_block_size")),
		})
		// SCSI's page of the serial number has a header of four bytes.
		page, _ := os.ReadFile(filepath.Join(device, "vpd_pg80"))
		names = append(names, []string{
			cmp.Or(attribute(dir, "serial"), attribute(device, "serial"), printable(string(page[min(4, len(page)):]))),
			cmp.Or(attribute(dir, "wwid"), attribute(device, "wwid")),
			place(device),
			place(device) + "-" + e.Name(),
		})
	}
	for i := range drives {
		for _, id := range names[i] {
			others := slices.Concat(slices.Concat(names[:i]...), slices.Concat(names[i+1:]...))
			if drives[i].ID = id; id != "" && !slices.Contains(others, id) {
				break
			}
		}
	}
	return append(drives, driverless(root)...), nil
}

var (
	bootArea   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^mmcblk\d+(boot|rpmb)`) })
	attachment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(.*/([0-9a-f]{4,}:[0-9a-f]{2}:[0-9a-f]{2}\.\d))(?:/(ata\d+))?(?:.*/\d+:(\d+:\d+:\d+)$)?`)
	})
)

// place says where a device is attached, without the numbers that the kernel gives out in the order of finding.
func place(device string) string {
	found := attachment().FindStringSubmatch(device)
	if found == nil {
		return filepath.Base(device)
	}
	where := "pci-" + found[2]
	if port := found[3]; port != "" {
		where += "-ata-" + attribute(found[1], port, "ata_port", port, "port_no")
	}
	if found[4] != "" {
		where += "-scsi-" + found[4]
	}
	return where
}

// driverless lists each storage controller that has no driver as an unreadable disk, since anything may lie behind it.
func driverless(root string) (drives []Drive) {
	devices, _ := filepath.Glob(filepath.Join(root, "sys/bus/pci/devices/*"))
	for _, device := range devices {
		if _, err := os.Stat(filepath.Join(device, "driver")); err != nil && strings.HasPrefix(attribute(device, "class"), "0x01") {
			address := filepath.Base(device)
			drives = append(drives, Drive{Disk: protocol.Disk{ID: "pci-" + address, Name: address, Fault: "it is a storage controller for which discovery has no driver"}})
		}
	}
	return drives
}
