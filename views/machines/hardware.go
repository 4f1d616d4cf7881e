// Package machines draws the machines that boot from the network, and the questions about them.
package machines

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"drover/models"
	"drover/models/protocol"
	ui "drover/views/components"
)

// joined leaves out the parts that are empty.
func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func product(h models.Hardware) string { return joined(" ", h.Vendor, h.Product) }

func processors(h models.Hardware) string {
	if n, err := strconv.Atoi(h.CPUs); err == nil {
		return ui.Count(n, "CPU")
	}
	return h.CPUs
}

func memory(h models.Hardware) string {
	if bytes, err := strconv.ParseInt(h.MemoryBytes, 10, 64); err == nil {
		return ui.Size(bytes)
	}
	return h.MemoryBytes
}

// capacity counts disks, as in "2 × 480 GiB" or "3 disks, 9 TiB".
func capacity(disks []protocol.Disk) string {
	var total int64
	for _, d := range disks {
		total += d.Bytes
	}
	if slices.ContainsFunc(disks, func(d protocol.Disk) bool { return d.Bytes != disks[0].Bytes }) {
		return ui.Count(len(disks), "disk") + ", " + ui.Size(total)
	}
	return ui.Number(len(disks)) + " × " + ui.Size(disks[0].Bytes)
}

// written reports whether Drover has put a system on a disk, which discovery may have last read while it was blank.
func written(m models.Machine, d protocol.Disk) bool {
	p := m.Install
	return p != nil && p.Kind != protocol.OrderErase && slices.Contains(p.Disks, d.ID) &&
		slices.Contains([]models.InstallState{models.InstallWriting, models.InstallWritten, models.InstallDone}, p.State)
}

// holds says what is on a disk. Only discovery reads disks, so none of a machine that has had a system since is called blank.
func holds(m models.Machine, d protocol.Disk) (text string, blank bool) {
	switch {
	case d.Fault != "":
		return "Cannot be read: " + d.Fault, false
	case written(m, d) && m.Install.State == models.InstallWriting:
		return "Is being written", false
	case written(m, d):
		return "Holds the system that Drover installed", false
	case d.Signature != "":
		return "Holds " + d.Signature, false
	case (m.Enrolled || m.InstalledAt != nil) && m.Stage != models.StageDiscovery:
		return "Was blank in discovery; may hold data now", false
	}
	return "Blank", true
}

func blankness(m models.Machine) string {
	if slices.ContainsFunc(m.Disks, func(d protocol.Disk) bool { _, blank := holds(m, d); return !blank }) {
		return "Not blank"
	}
	return "Blank"
}

func medium(d protocol.Disk) string {
	if d.Rotational {
		return "spinning"
	}
	return "solid-state"
}

// called names a machine that is no node by the most telling part of its identity.
func called(c models.IdentityConflict) string {
	return cmp.Or(c.Serial, strings.Join(c.MACs[:min(len(c.MACs), 1)], ""), c.UUID)
}
