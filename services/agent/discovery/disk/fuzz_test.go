package disk

import (
	"hash/crc32"
	"testing"
)

// memory is a disk that fails the test if it is used beyond its ends.
type memory []byte

func (m memory) ReadAt(p []byte, offset int64) (int, error) {
	return copy(p, m[offset:offset+int64(len(p))]), nil
}

func (m memory) WriteAt(p []byte, offset int64) (int, error) {
	return copy(m[offset:offset+int64(len(p))], p), nil
}

func (memory) Sync() error { return nil }

// A disk with data near either end is never blank, and is blank once its signatures are cleared.
func FuzzSignature(f *testing.F) {
	f.Add([]byte("LUKS\xba\xbe"), uint32(0), uint16(100))
	f.Add([]byte(gptMagic), uint32(3*mib-512), uint16(3*mib/512-1))
	f.Add([]byte("\x5e\xf1\xab\x2f"), uint32(2*mib), uint16(4*mib/512))
	f.Add([]byte{1}, uint32(511), uint16(0))
	f.Fuzz(func(t *testing.T, data []byte, offset uint32, sectors uint16) {
		size := (int64(sectors)%(5*mib/512) + 1) * 512
		device, at := make(memory, size), int64(offset)%size
		copy(device[at:], data)
		d := Disk{Device: device, Bytes: size, Sector: 512}
		marked := len(data) > 0 && data[0] != 0 && data[0] != 0xff && (at < mib || at >= size-mib)
		if name, err := d.Signature(); err != nil || marked && name == "" {
			t.Fatalf("it is taken for blank: %v", err)
		}
		if err := d.clearSignatures(t.Context()); err != nil {
			t.Fatal(err)
		}
		if name, err := d.Signature(); err != nil || name != "" {
			t.Fatalf("once cleared it holds %q, %v", name, err)
		}
	})
}

// The seed gets a partition that overlaps no other, in a table that can still be read.
func FuzzPartitionTable(f *testing.F) {
	mbr, gpt := make([]byte, 512), make([]byte, 1024+256)
	copy(mbr[510:], mbrMagic)
	mbr[446+4], mbr[446+9], mbr[446+13] = 0x83, 8, 8
	copy(gpt[512:], gptMagic)
	gpt[512+12], gpt[512+72], gpt[512+80], gpt[512+84] = 92, 2, 2, 128
	gpt[1024], gpt[1024+33], gpt[1024+41] = 1, 8, 16
	f.Add(mbr, uint32(64))
	f.Add(gpt, uint32(3<<20))
	f.Fuzz(func(t *testing.T, start []byte, mibs uint32) {
		head, d := make([]byte, mib), Disk{Bytes: int64(mibs) * mib, Sector: 512}
		copy(head, start)
		// Without right checksums, nearly every change to a GPT would be refused unread.
		h := head[512:1024]
		if from, length := uint64(le.Uint32(h[72:]))*512, uint64(le.Uint32(h[80:]))*uint64(le.Uint32(h[84:])); from < mib && length <= mib-from {
			le.PutUint32(h[88:], crc32.ChecksumIEEE(head[from:from+length]))
			le.PutUint32(h[16:], headerSum(h[:min(max(le.Uint32(h[12:]), 92), 512)]))
		}
		before, err := d.table(head)
		if err != nil {
			return
		}
		backup, err := before.addSeed("mark")
		if err != nil {
			return
		}
		after, err := d.table(head)
		if err != nil || !after.hasSeed() || after.seedOffset()+seedBytes > d.Bytes-int64(len(backup)) {
			t.Fatalf("the table has no seed, or its backup overlaps that: %v", err)
		}
		reaching := 0
		for _, entry := range after.entries {
			if _, last := after.span(entry); after.used(entry) && last >= uint64(after.seedOffset()/512) {
				reaching++
			}
		}
		if reaching != 1 {
			t.Fatalf("%d partitions reach the seed's place", reaching)
		}
	})
}
