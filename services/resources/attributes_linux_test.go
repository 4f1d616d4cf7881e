package resources

import (
	"bytes"
	"encoding/binary"
	"testing"

	"golang.org/x/sys/unix"
)

// acl lets user 1234 read and write, within mask.
func acl(mask, other uint16) []byte {
	const nobody = 0xffffffff
	data, _ := binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian, []struct {
		Tag, Rights uint16
		ID          uint32
	}{{0x01, 6, nobody}, {0x02, 6, 1234}, {0x04, 4, nobody}, {0x10, mask, nobody}, {0x20, other, nobody}})
	return data
}

func TestReplacingKeepsExtendedAttributes(t *testing.T) {
	const access = "system.posix_acl_access"
	m := newMachine(t)
	m.write("/f", "old", 0o644)
	m.write("/plain", "old", 0o640)
	must(t, unix.Setxattr(m.at("/f"), "user.note", []byte("kept"), 0), unix.Setxattr(m.at("/f"), access, acl(6, 4), 0),
		unix.Setxattr(m.at("/"), "system.posix_acl_default", acl(6, 0), 0))
	expect := func(path, name string, want []byte) {
		t.Helper()
		buf := make([]byte, 256)
		n, _ := unix.Getxattr(m.at(path), name, buf)
		if got := buf[:max(n, 0)]; !bytes.Equal(got, want) {
			t.Errorf("%s of %s is %q, want %q", name, path, got, want)
		}
	}

	m.converge("/f|Contents=new", "/plain|Contents=new")
	m.holds("/f", "new", 0o664)
	expect("/f", "user.note", []byte("kept"))
	expect("/f", access, acl(6, 4))
	expect("/plain", access, nil)

	m.converge("/f|Contents=newer|Mode=640")
	expect("/f", access, acl(4, 0))
}
