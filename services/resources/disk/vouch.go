package disk

import (
	"errors"
	"fmt"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// Vouch returns nil if name leads to a file that no user but root and this one
// could have written or put there, so that it is safe to run by that name.
func (t *Tree) Vouch(name string) error {
	// The walk follows only the links that can be trusted, and stops at what is no directory.
	d, rest, err := t.walk(name, false)
	if err != nil && !errors.Is(err, ErrNotDirectory) {
		return err
	}
	base := strings.TrimRight(rest, "/")
	full := path.Join(d.path, base)
	if base == "" || strings.Contains(base, "/") {
		return fmt.Errorf("%s is not a file", full)
	}
	e, err := t.stat(d, base, full)
	switch {
	case err != nil:
		return err
	case e.Kind != File:
		return fmt.Errorf("%s is not a file", full)
	case d.exposed:
		for d.parent != d && d.parent.movable {
			d = d.parent
		}
		return fmt.Errorf("another user can write to the folder %s", d.path)
	case !t.trusts(e.UID):
		return fmt.Errorf("%s belongs to another user", full)
	}
	fd, err := openat(d.fd, base, unix.O_NOFOLLOW|unix.O_NONBLOCK, 0)
	if err != nil {
		return failure("open", full, err)
	}
	defer unix.Close(fd)
	if t.shared(fd, e.Meta) {
		return fmt.Errorf("another user can write to %s", full)
	}
	return nil
}
