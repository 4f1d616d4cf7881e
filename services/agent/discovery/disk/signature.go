// Package disk reads and writes the contents of a disk, which may as well be a plain file.
package disk

import (
	"bytes"
	"fmt"
	"io"

	"drover/models/protocol"
)

const mib = 1 << 20

// Device is an open disk.
type Device interface {
	io.ReaderAt
	io.WriterAt
	Sync() error
}

// Disk is a device with its size, and the size of its logical sectors.
type Disk struct {
	Device
	Bytes, Sector int64
}

type signature struct {
	name, magic string
	offsets     []int64
}

// signatures lists what is known, for a disk of some size. The first that is found names the disk,
// so containers come before what shows through them, and boot sectors before the MBR, whose magic they share.
func signatures(size int64) []signature {
	const md, k = "\xfc\x4e\x2b\xa9", 1 << 10
	at := func(offsets ...int64) []int64 { return offsets }
	var uberblocks []int64
	for _, label := range at(0, 256*k, size&^(256*k-1)-512*k, size&^(256*k-1)-256*k) {
		for slot := int64(128 * k); slot < 256*k; slot += k {
			uberblocks = append(uberblocks, label+slot)
		}
	}
	pages := at(4*k-10, 8*k-10, 16*k-10, 64*k-10)
	return []signature{
		{"an md RAID member", md, at(0, 4*k, (size-8*k)&^(4*k-1), size&^(64*k-1)-64*k)},
		{"an md RAID member", "\xa9\x2b\x4e\xfc", at(size&^(64*k-1) - 64*k)},
		{"an Intel RAID member", "Intel Raid ISM Cfg Sig. ", at(size - k)},
		{"a DDF RAID member", "\xde\x11\xde\x11", at(size - 512)},
		{"a LUKS header", "LUKS\xba\xbe", at(0)},
		{"a LUKS header", "SKUL\xba\xbe", at(16*k, 32*k, 64*k, 128*k, 256*k, 512*k, mib, 2*mib, 4*mib)},
		{"an LVM physical volume", "LABELONE", at(0, 512, 1024, 1536)},
		{"a bcache device", "\xc6\x85\x73\xf6\x4e\x1a\x45\xca\x82\x65\xf5\x7f\x48\xba\x6d\x81", at(4*k + 24)},
		{"a Ceph OSD", "bluestore block device", at(0, 1<<30, 10<<30)},
		{"a VMFS volume", "\x0d\xd0\x01\xc0", at(mib)},
		{"a VMFS file system", "\x5e\xf1\xab\x2f", at(2 * mib)},
		{"an ISO 9660 file system", "CD001", at(32*k + 1)},
		{"a GPT partition table", gptMagic, at(512, 4*k)},
		{"an XFS file system", "XFSB", at(0)},
		{"a btrfs file system", "_BHRfS_M", at(64*k+64, 64*mib+64)},
		{"a ZFS pool member", "\x0c\xb1\xba\x00\x00\x00\x00\x00", uberblocks},
		{"a ZFS pool member", "\x00\x00\x00\x00\x00\xba\xb1\x0c", uberblocks},
		{"swap space", "SWAPSPACE2", pages},
		{"a hibernated system", "S1SUSPEND", pages},
		{"an NTFS file system", "NTFS    ", at(3)},
		{"a BitLocker volume", "-FVE-FS-", at(3)},
		{"an exFAT file system", "EXFAT   ", at(3)},
		{"a FAT file system", "FAT1", at(54)},
		{"a FAT file system", "FAT32", at(82)},
		{"an F2FS file system", "\x10\x20\xf5\xf2", at(k)},
		{"an ext file system", "\x53\xef", at(k + 56)},
		{"an MBR partition table", mbrMagic, at(510)},
		{protocol.BackupGPT, gptMagic, at(size-512, size-4*k)},
	}
}

// Signature names what the disk holds, and is empty if it is blank. It only reads.
func (d Disk) Signature() (string, error) {
	if d.Bytes <= 0 {
		return "", fmt.Errorf("it claims a size of %d bytes", d.Bytes)
	}
	edge := min(mib, d.Bytes)
	head, err := d.read(0, edge)
	if err != nil {
		return "", err
	}
	tail, err := d.read(d.Bytes-edge, edge)
	if err != nil {
		return "", err
	}
	for _, s := range signatures(d.Bytes) {
		for _, offset := range s.offsets {
			var found []byte
			switch end := offset + int64(len(s.magic)); {
			case offset < 0 || end > d.Bytes:
			case end <= edge:
				found = head[offset:end]
			case offset >= d.Bytes-edge:
				found = tail[offset-(d.Bytes-edge):]
			default:
				if found, err = d.read(offset, end-offset); err != nil {
					return "", err
				}
			}
			if bytes.HasPrefix(found, []byte(s.magic)) {
				return s.name, nil
			}
		}
	}
	if !erased(head) || !erased(tail) {
		return protocol.UnknownData, nil
	}
	return "", nil
}

// erased reports whether each sector is all zeros or, as erased flash reads, all ones.
func erased(data []byte) bool {
	for len(data) > 0 {
		sector := data[:min(512, len(data))]
		if (sector[0] != 0 && sector[0] != 0xff) || bytes.Count(sector, sector[:1]) != len(sector) {
			return false
		}
		data = data[len(sector):]
	}
	return true
}

func (d Disk) read(offset, n int64) ([]byte, error) {
	data := make([]byte, n)
	if _, err := d.ReadAt(data, offset); err != nil {
		return nil, fmt.Errorf("reading at byte %d: %w", offset, err)
	}
	return data, nil
}
