package facts

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"drover/models/spec"
)

const (
	dmi = "sys/class/dmi/id/"
	// sectorSize is the kernel's unit for a disk's size, whatever the disk's own.
	sectorSize = 512
	// vpdHeader is how many bytes precede the serial number in SCSI's page 0x80.
	vpdHeader = 4
)

// disks lists block devices that hardware backs, so not loop, RAM or mapper devices.
func (m machine) disks(context.Context) (spec.Value, error) {
	entries, err := fs.ReadDir(m.root, "sys/block")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return spec.Value{}, err
	}
	var disks []spec.Value
	for _, entry := range entries {
		dir := "sys/block/" + entry.Name() + "/"
		if !m.exists(dir+"device") || m.first(dir+"hidden") == "1" {
			continue
		}
		sectors, err := strconv.ParseInt(m.first(dir+"size"), 10, 64)
		if err != nil {
			return spec.Value{}, err
		}
		disks = append(disks, spec.ObjectValue(spec.Values{
			"name":       spec.StringValue(entry.Name()),
			"size_bytes": spec.IntValue(sectors * sectorSize),
			"model":      spec.StringValue(m.first(dir + "device/model")),
			"serial":     spec.StringValue(m.diskSerial(dir)),
			"rotational": spec.BoolValue(m.first(dir+"queue/rotational") == "1"),
			"removable":  spec.BoolValue(m.first(dir+"removable") == "1"),
		}))
	}
	return spec.ListValue(disks...), nil
}

// diskSerial looks where NVMe, virtio and SCSI each keep it.
func (m machine) diskSerial(dir string) string {
	if serial := m.first(dir+"device/serial", dir+"serial"); serial != "" {
		return serial
	}
	page, err := fs.ReadFile(m.root, dir+"device/vpd_pg80")
	if err != nil || len(page) < vpdHeader {
		return ""
	}
	return clean(string(page[vpdHeader:]))
}

// first returns the text of the first of these files that has any.
func (m machine) first(paths ...string) string {
	for _, path := range paths {
		if s, err := m.read(path); err == nil && s != "" {
			return s
		}
	}
	return ""
}

// placeholderUUIDs are what firmware reports on every board of a kind, in either byte order.
var placeholderUUIDs = []string{
	"03000200-0400-0500-0006-000700080009", "00020003-0004-0005-0006-000700080009",
	"12345678-1234-5678-90ab-cddeefaabbcc", "78563412-3412-7856-90ab-cddeefaabbcc",
	// Dell's, for a board without a service tag.
	"4c4c4544-0000-2010-8020-80c04f202020", "44454c4c-0000-1020-8020-80c04f202020",
}

func (m machine) smbiosUUID(context.Context) (string, error) {
	written, err := m.read(dmi + "product_uuid")
	id, malformed := uuid.Parse(written)
	if malformed != nil || bytes.Count(id[:], id[:1]) == len(id) || slices.Contains(placeholderUUIDs, id.String()) {
		return "", err
	}
	return id.String(), nil
}

// hypervisors maps a word in the firmware's vendor or product to its hypervisor.
var hypervisors = []struct{ word, name string }{
	{"KVM", "kvm"},
	{"QEMU", "kvm"},
	{"OpenStack", "kvm"},
	{"Google Compute Engine", "kvm"},
	{"VMware", "vmware"},
	{"VirtualBox", "virtualbox"},
	{"Xen", "xen"},
	{"Parallels", "parallels"},
	{"Microsoft Corporation Virtual Machine", "hyperv"},
}

// virtual names the innermost container or hypervisor. It is empty on bare metal.
func (m machine) virtual(context.Context) (string, error) {
	switch {
	case m.exists(".dockerenv"):
		return "docker", nil
	case m.exists("run/.containerenv"):
		return "podman", nil
	}
	if name := m.first("run/systemd/container"); name != "" {
		return name, nil
	}
	firmware := m.first(dmi+"sys_vendor") + " " + m.first(dmi+"product_name")
	for _, h := range hypervisors {
		if strings.Contains(firmware, h.word) {
			return h.name, nil
		}
	}
	cpus, err := m.read("proc/cpuinfo")
	if strings.Contains(cpus, " hypervisor") {
		return "vm", nil
	}
	return "", err
}
