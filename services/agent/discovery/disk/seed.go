package disk

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"slices"

	"drover/models/protocol"
)

// The seed is a FAT12 volume. Its first cluster holds the boot sector and, out of the installed system's way, the mark.
// The next three hold the two FATs and the root folder.
const (
	seedLabel = "CIDATA"
	seedBytes = 4 * mib
	cluster   = 4096

	markMagic  = "DROVER MARK "
	markOffset = 1024
	markBytes  = 512
)

// Mark returns the mark of the order whose image the disk holds whole, if any. The partition table is
// the last thing written and the first cleared, so a mark counts only while that lists the seed.
func (d Disk) Mark() string {
	head, err := d.read(0, mib)
	if err != nil {
		return ""
	}
	t, err := d.table(head)
	if err != nil || !t.hasSeed() {
		return ""
	}
	field, _ := d.read(t.seedOffset()+markOffset, markBytes)
	if mark, ok := bytes.CutPrefix(field, []byte(markMagic)); ok {
		return string(bytes.TrimRight(mark, "\x00"))
	}
	return ""
}

func seedVolume(seed protocol.Seed, mark string, sector int64) ([]byte, error) {
	if len(markMagic+mark) > markBytes || sector > cluster {
		return nil, fmt.Errorf("no seed can have a mark of %d bytes and sectors of %d", len(mark), sector)
	}
	v := make([]byte, seedBytes)
	perCluster := uint16(cluster / sector)
	copy(v, "\xeb\x3c\x90DROVER  ")
	le.PutUint16(v[11:], uint16(sector))
	v[13] = byte(perCluster)
	le.PutUint16(v[14:], perCluster) // reserved sectors
	v[16] = 2                        // FATs
	le.PutUint16(v[17:], cluster/32) // entries of the root folder
	le.PutUint16(v[19:], uint16(seedBytes/sector))
	v[21] = 0xf8                     // a fixed disk
	le.PutUint16(v[22:], perCluster) // sectors of a FAT
	v[24], v[26], v[36], v[38] = 32, 64, 0x80, 0x29
	le.PutUint32(v[39:], crc32.ChecksumIEEE([]byte(mark)))
	label := fmt.Sprintf("%-11s", seedLabel)
	copy(v[43:], label+"FAT12   \xcd\x18")
	copy(v[510:], mbrMagic)
	copy(v[markOffset:], markMagic+mark)

	fat := v[cluster : 2*cluster]
	link := func(from, to int) {
		pair := fat[from*3/2:]
		le.PutUint16(pair, le.Uint16(pair)|uint16(to)<<(from%2*4))
	}
	const last = 0xfff
	link(0, 0xff8)
	link(1, last)
	root, next := folderEntry(label, 0x08, 0, 0), 2
	for _, f := range []struct{ name, short, text string }{
		{"meta-data", "META-D~1   ", seed.MetaData},
		{"user-data", "USER-D~1   ", seed.UserData},
		{"network-config", "NETWOR~1   ", seed.NetworkConfig},
	} {
		// cloud-init needs the first two even if they are empty.
		if f.text == "" && f.name == "network-config" {
			continue
		}
		if copy(v[(next+2)*cluster:], f.text) < len(f.text) {
			return nil, fmt.Errorf("the seed is larger than its volume of %d MiB", seedBytes/mib)
		}
		first := 0
		if f.text != "" {
			first = next
			for range (len(f.text) - 1) / cluster {
				link(next, next+1)
				next++
			}
			link(next, last)
			next++
		}
		root = slices.Concat(root, longName(f.name, f.short), folderEntry(f.short, 0x20, first, len(f.text)))
	}
	copy(v[2*cluster:], fat)
	copy(v[3*cluster:], root)
	return v, nil
}

func folderEntry(short string, attributes byte, first, size int) []byte {
	e := make([]byte, 32)
	copy(e, short)
	e[11] = attributes
	le.PutUint16(e[24:], 1<<5|1) // 1 January 1980
	le.PutUint16(e[26:], uint16(first))
	le.PutUint32(e[28:], uint32(size))
	return e
}

// longName returns the entries that give a file its real name, 13 characters to each and the last first.
func longName(name, short string) (entries []byte) {
	var sum byte
	for _, c := range []byte(short) {
		sum = sum>>1 + sum<<7 + c
	}
	parts := (len(name) + 12) / 13
	units := bytes.Repeat([]byte{0xff}, parts*26+2)
	putUTF16(units, name+"\x00")
	for i := parts; i > 0; i-- {
		u := units[(i-1)*26:]
		entries = slices.Concat(entries, []byte{byte(i)}, u[:10], []byte{0x0f, 0, sum}, u[10:22], []byte{0, 0}, u[22:26])
	}
	entries[0] |= 0x40
	return entries
}
