package disk

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"unicode/utf16"
)

const (
	gptMagic = "EFI PART"
	mbrMagic = "\x55\xaa"
	// basicData is the GPT's type for a FAT volume, as it is stored.
	basicData = "\xa2\xa0\xd0\xeb\xe5\xb9\x33\x44\x87\xc0\x68\xb6\xb7\x26\x99\xc7"

	mbrProtective, mbrFAT12 = 0xee, 0x01
)

var le = binary.LittleEndian

// table is the partition table in a disk's first MiB. Its slices are parts of that, so it is edited in place.
type table struct {
	disk Disk
	head []byte
	// header and array are nil for an MBR.
	header, array []byte
	entries       [][]byte
}

func (d Disk) table(head []byte) (table, error) {
	t := table{disk: d, head: head}
	has := func(offset int64, magic string) bool { return bytes.HasPrefix(head[offset:], []byte(magic)) }
	switch {
	case has(0, "QFI\xfb"):
		return t, errors.New("the image is qcow2: convert it with `qemu-img convert -O raw`")
	case has(d.Sector, gptMagic):
		return t, t.readGPT()
	case !has(510, mbrMagic):
		return t, errors.New("the image has no partition table: it must be that of a whole disk")
	case d.Sector != 512 || has(4096, gptMagic):
		return t, fmt.Errorf("the image is not made for this disk's sectors of %d bytes", d.Sector)
	}
	t.entries = t.mbr()
	if slices.ContainsFunc(t.entries, func(e []byte) bool { return e[4] == mbrProtective }) {
		return t, errors.New("the image's GPT is missing")
	}
	if !slices.ContainsFunc(t.entries, t.used) {
		return t, errors.New("the image has no partitions: it must be that of a whole disk")
	}
	return t, nil
}

func (t table) mbr() [][]byte { return slices.Collect(slices.Chunk(t.head[446:510], 16)) }

func (t *table) readGPT() error {
	damaged := errors.New("the image's GPT is damaged, or does not lie in its first MiB")
	h := t.head[t.disk.Sector : 2*t.disk.Sector]
	size, lba, count, each := le.Uint32(h[12:]), le.Uint64(h[72:]), int64(le.Uint32(h[80:])), int64(le.Uint32(h[84:]))
	if size < 92 || int(size) > len(h) || lba < 2 || lba > mib || each < 128 || each > mib || int64(lba)*t.disk.Sector+count*each > mib {
		return damaged
	}
	t.header, t.array = h[:size], t.head[int64(lba)*t.disk.Sector:][:count*each]
	if le.Uint32(h[16:]) != headerSum(t.header) || le.Uint32(h[88:]) != crc32.ChecksumIEEE(t.array) {
		return damaged
	}
	t.entries = slices.Collect(slices.Chunk(t.array, int(each)))
	return nil
}

func headerSum(header []byte) uint32 {
	header = slices.Clone(header)
	clear(header[16:20])
	return crc32.ChecksumIEEE(header)
}

func (t table) used(entry []byte) bool {
	if t.header == nil {
		return entry[4] != 0
	}
	return [16]byte(entry) != [16]byte{}
}

// span returns a partition's first sector and its last.
func (t table) span(entry []byte) (first, last uint64) {
	if t.header == nil {
		first = uint64(le.Uint32(entry[8:]))
		return first, first + uint64(le.Uint32(entry[12:])) - 1
	}
	return le.Uint64(entry[32:]), le.Uint64(entry[40:])
}

// seedOffset is where the seed lies: at the end of what the table can address, but for a MiB that the backup GPT needs.
func (t table) seedOffset() int64 {
	end := t.disk.Bytes
	if t.header == nil {
		end = min(end, math.MaxUint32*512)
	}
	return end&^(mib-1) - mib - seedBytes
}

func (t table) hasSeed() bool {
	return slices.ContainsFunc(t.entries, func(e []byte) bool {
		first, _ := t.span(e)
		return t.used(e) && int64(first) == t.seedOffset()/t.disk.Sector
	})
}

func (t table) tooLarge() error {
	return fmt.Errorf("the image is too large: beside the seed, the disk has room for %d bytes", max(0, t.seedOffset()))
}

// addSeed enters the seed's partition. For a GPT it returns the backup, which belongs at the very end of the disk.
func (t table) addSeed(mark string) (backup []byte, err error) {
	if t.seedOffset() < mib {
		return nil, t.tooLarge()
	}
	sector := t.disk.Sector
	start, length, sectors := uint64(t.seedOffset()/sector), uint64(seedBytes/sector), uint64(t.disk.Bytes/sector)
	for _, e := range t.entries {
		if _, last := t.span(e); t.used(e) && last >= start {
			return nil, t.tooLarge()
		}
	}
	free := slices.IndexFunc(t.entries, func(e []byte) bool { return !t.used(e) })
	if free < 0 {
		return nil, errors.New("the image's partition table has no free entry for the seed")
	}
	entry := t.entries[free]
	clear(entry)
	if t.header == nil {
		// The largest cylinder, head and sector say that only the linear address counts.
		copy(entry, []byte{0, 0xfe, 0xff, 0xff, mbrFAT12, 0xfe, 0xff, 0xff})
		le.PutUint32(entry[8:], uint32(start))
		le.PutUint32(entry[12:], uint32(length))
		return nil, nil
	}
	// The GUID comes from the mark, since a machine that has just booted may have no entropy.
	guid := sha256.Sum256([]byte(mark))
	copy(entry, basicData)
	copy(entry[16:32], guid[:])
	le.PutUint64(entry[32:], start)
	le.PutUint64(entry[40:], start+length-1)
	putUTF16(entry[56:], seedLabel)
	for _, e := range t.mbr() {
		// A hybrid MBR's protective entry covers only the table, and stays as it is.
		if e[4] == mbrProtective && uint64(le.Uint32(e[12:])) >= le.Uint64(t.header[32:]) {
			le.PutUint32(e[12:], uint32(min(sectors-1, math.MaxUint32)))
		}
	}

	arraySectors := uint64((int64(len(t.array)) + sector - 1) / sector)
	le.PutUint64(t.header[32:], sectors-1)
	le.PutUint64(t.header[48:], sectors-2-arraySectors)
	le.PutUint32(t.header[88:], crc32.ChecksumIEEE(t.array))
	le.PutUint32(t.header[16:], headerSum(t.header))

	backup = make([]byte, int64(arraySectors+1)*sector)
	copy(backup, t.array)
	header := backup[int64(arraySectors)*sector:][:len(t.header)]
	copy(header, t.header)
	le.PutUint64(header[24:], sectors-1)
	le.PutUint64(header[32:], 1)
	le.PutUint64(header[72:], sectors-1-arraySectors)
	le.PutUint32(header[16:], headerSum(header))
	return backup, nil
}

func putUTF16(to []byte, text string) {
	for i, unit := range utf16.Encode([]rune(text)) {
		le.PutUint16(to[2*i:], unit)
	}
}
