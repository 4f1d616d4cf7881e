package netboot

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
)

// MaxDisks is how many disks a machine reports.
const MaxDisks = 1024

// cleanDisks returns disks as they can be stored and shown. One without an id of its own counts as unreadable.
func cleanDisks(given []protocol.Disk) []protocol.Disk {
	if given == nil || len(given) > MaxDisks {
		return nil
	}
	disks, count := slices.Clone(given), map[string]int{}
	for i := range disks {
		d := &disks[i]
		for _, text := range []*string{&d.ID, &d.Name, &d.Model, &d.Signature, &d.Fault, &d.Mark} {
			*text = models.Text(*text, spec.MaxNodeName)
		}
		count[d.ID]++
	}
	for i, d := range disks {
		if clean, err := spec.CleanNodeName(d.ID); err != nil || clean != d.ID || count[d.ID] > 1 {
			disks[i].Fault = "it has no id of its own"
		}
	}
	return disks
}

// disksIn reads the disks in an agent's facts. A running system has not looked for signatures, so none is blank.
func disksIn(facts spec.Values) (disks []protocol.Disk) {
	for _, item := range facts["disks"].Items() {
		d := item.Fields()
		if d["serial"].Text() == "" {
			continue
		}
		size, _ := humanize.ParseBytes(d["size_bytes"].Text())
		disks = append(disks, protocol.Disk{
			ID: d["serial"].Text(), Name: d["name"].Text(), Model: d["model"].Text(), Bytes: int64(min(size, 1<<62)),
			Rotational: d["rotational"].Text() == "true", Signature: "what the running system keeps on it",
		})
	}
	return cleanDisks(disks)
}

// occupied says why a machine is not blank, and is empty if it is.
func occupied(disks []protocol.Disk) string {
	if disks == nil {
		return "its disks have not been read"
	}
	for _, d := range disks {
		if d.Fault != "" {
			return fmt.Sprintf("disk %s cannot be read: %s", d.ID, d.Fault)
		} else if !d.Blank() {
			return fmt.Sprintf("disk %s holds %s", d.ID, d.Signature)
		}
	}
	return ""
}

// grant returns the disks that a person has allowed one install to overwrite.
func (s *subject) grant() models.Strings {
	if s.m == nil || s.m.GrantedUntil == nil || !s.clock.Now.Before(*s.m.GrantedUntil) {
		return nil
	}
	return s.m.Granted
}

// allowed returns the disks that may be overwritten whatever they hold: those of a grant, or those that this install has begun to write.
func (s *subject) allowed() models.Strings {
	if grant := s.grant(); len(grant) > 0 || s.i == nil || s.i.OwnedUntil == nil || !s.clock.Now.Before(*s.i.OwnedUntil) {
		return grant
	}
	return s.i.Disks
}

// foreign reports whether a disk holds something that is neither part of the install's image nor what a person allowed it to overwrite.
// What an installer has left cannot be told from anything else.
func (i *install) foreign(d protocol.Disk) bool {
	return i.Kind == protocol.OrderImage && !slices.Contains(i.Named, d.Signature) &&
		!slices.Contains([]string{"", protocol.UnknownData, protocol.BackupGPT}, d.Signature)
}

// pin notes what some disks are. An id may be only a slot, or a hypervisor's default, and so pass to another disk.
func (m *machine) pin(ids []string) {
	m.Pinned = slices.DeleteFunc(m.Pinned, func(d protocol.Disk) bool { return slices.Contains(ids, d.ID) })
	for _, d := range m.Disks {
		if slices.Contains(ids, d.ID) {
			m.Pinned = append(m.Pinned, d)
		}
	}
}

// swapped reports whether a disk is not the one that was pinned under its id.
func (m *machine) swapped(d protocol.Disk) bool {
	return slices.ContainsFunc(m.Pinned, func(was protocol.Disk) bool {
		return was.ID == d.ID && (was.Bytes != d.Bytes || agree(label(was.Model), label(d.Model)) < 0)
	})
}

// guard returns the disks that the install may write, given how they are now, or why it may write none.
func (s *subject) guard(disks []protocol.Disk) (chosen []string, refusal string) {
	allowed := s.allowed()
	switch why := occupied(disks); {
	case s.m.Locked:
		return nil, "the machine is locked"
	case len(allowed) == 0 && why != "":
		return nil, fmt.Sprintf("the machine is not blank: %s. To overwrite it, reinstall the node", why)
	case len(allowed) == 0 && (s.enrolled() || s.m.InstalledAt != nil || s.i.Kind == protocol.OrderErase):
		return nil, "the leave to overwrite its disks has expired"
	}
	var fitting []protocol.Disk
	for _, d := range disks {
		if slices.Contains(allowed, d.ID) && d.Fault == "" && s.m.swapped(d) {
			return nil, fmt.Sprintf("disk %s has another size or model than the one that may be overwritten. To overwrite it, reinstall the node", d.ID)
		}
		if len(s.grant()) == 0 && slices.Contains(allowed, d.ID) && s.i.foreign(d) {
			return nil, fmt.Sprintf("disk %s now holds %s, which the attempt before did not leave there. To overwrite it, reinstall the node", d.ID, d.Signature)
		}
		if d.Fault == "" && (len(allowed) == 0 || slices.Contains(allowed, d.ID)) && fits(s.i.Plan.Disk, d) {
			fitting = append(fitting, d)
		}
	}
	count := max(s.i.Plan.Disk.Count, 1)
	if s.i.Kind == protocol.OrderErase {
		count = len(allowed)
	}
	if len(fitting) < count && len(allowed) > 0 {
		return nil, fmt.Sprintf("it needs %s, and %d of those that may be overwritten (%s) are there and fit", models.Count(count, "disk"), len(fitting), strings.Join(allowed, ", "))
	} else if len(fitting) < count {
		return nil, fmt.Sprintf("it needs %s, and %d of the machine's %d fit the rule", models.Count(count, "disk"), len(fitting), len(disks))
	}
	// Ids order ties, because the kernel's names can change between two boots.
	slices.SortFunc(fitting, func(a, b protocol.Disk) int {
		bySize := cmp.Compare(a.Bytes, b.Bytes)
		if s.i.Plan.Disk.Choose == spec.LargestDisk {
			bySize = -bySize
		}
		return cmp.Or(bySize, cmp.Compare(a.ID, b.ID))
	})
	for _, d := range fitting[:count] {
		chosen = append(chosen, d.ID)
	}
	return chosen, ""
}

func fits(rule spec.DiskRule, d protocol.Disk) bool {
	size := spec.Bytes(max(d.Bytes, 0))
	return size > 0 && size >= rule.MinSize && (rule.MaxSize == 0 || size <= rule.MaxSize) &&
		strings.Contains(strings.ToLower(d.Model), strings.ToLower(rule.Model)) && (rule.Rotational == nil || *rule.Rotational == d.Rotational)
}
