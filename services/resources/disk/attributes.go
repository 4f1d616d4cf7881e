package disk

import (
	"encoding/binary"
	"errors"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	accessACL    = "system.posix_acl_access"
	capabilities = "security.capability"
)

// copyAttributes gives the file fd the extended attributes of e, and file
// capabilities only if privileged. The caller sets the mode afterwards.
func (e Entry) copyAttributes(fd int, privileged bool) error {
	old, err := e.open()
	if err != nil {
		return err
	}
	defer unix.Close(old)
	names, err := sized(func(buf []byte) (int, error) { return unix.Flistxattr(old, buf) })
	if errors.Is(err, unix.ENOTSUP) {
		return nil
	} else if err != nil {
		return failure("list the attributes of", e.path, err)
	}

	var acl []byte
	for name := range strings.SplitSeq(string(names), "\x00") {
		switch {
		case name == "", name == capabilities && !privileged:
			continue
		case name == "security.ima", name == "security.evm":
			continue // signatures of the old contents
		case e.Planted() && strings.HasPrefix(name, "user."):
			continue // as private as the contents
		}
		value, err := sized(func(buf []byte) (int, error) { return unix.Fgetxattr(old, name, buf) })
		if err == nil && name == accessACL {
			acl = value
		} else if err == nil {
			err = unix.Fsetxattr(fd, name, value, 0)
		}
		if err != nil {
			return failure("keep the attribute "+name+" of", e.path, err)
		}
	}
	// The ACL comes last, as it may take away our own right to set the others.
	if acl != nil {
		return failure("keep the ACL of", e.path, unix.Fsetxattr(fd, accessACL, closeACL(acl), 0))
	}
	// The old file had none, so drop any that the directory handed down.
	if err := unix.Fremovexattr(fd, accessACL); !errors.Is(err, errNoAttribute) && !errors.Is(err, unix.ENOTSUP) {
		return failure("keep the ACL of", e.path, err)
	}
	return nil
}

// sized asks get how much room it needs, and then for the value.
func sized(get func(buf []byte) (int, error)) ([]byte, error) {
	n, err := get(nil)
	if err != nil || n == 0 {
		return nil, err
	}
	buf := make([]byte, n)
	if n, err = get(buf); err != nil {
		return nil, err
	}
	return buf[:n], nil
}

// closeACL empties the two entries that chmod rewrites for others than the
// owner. Otherwise the old mode would open the new contents for a moment.
func closeACL(acl []byte) []byte {
	const header, entry, tagMask, tagOther = 4, 8, 0x10, 0x20
	for i := header; i+entry <= len(acl); i += entry {
		if tag := binary.LittleEndian.Uint16(acl[i:]); tag == tagMask || tag == tagOther {
			binary.LittleEndian.PutUint16(acl[i+2:], 0)
		}
	}
	return acl
}
