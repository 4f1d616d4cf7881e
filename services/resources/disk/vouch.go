package disk

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// Vouch returns nil if name leads to a file that no user but root and this one
// could have written or put there, so that it is safe to run by that name.
func (t *Tree) Vouch(name string) error {
	e, err := t.Reach(name)
	d, base, full := e.dir, e.name, e.path
	switch {
	case err != nil:
		return err
	case e.Kind == Missing:
		return failure("open", full, unix.ENOENT)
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
