package disk

import (
	"errors"
	"fmt"
	"path"

	"golang.org/x/sys/unix"
)

// The modes of what is made without one.
const (
	fileMode      = 0o644
	directoryMode = 0o755
)

const setIDBits = unix.S_ISUID | unix.S_ISGID

// withParents returns e in an open directory, making any that are missing.
func (e Entry) withParents() (Entry, error) {
	if e.dir != nil {
		return e, nil
	}
	parent, _ := path.Split(e.path)
	var err error
	e.dir, _, err = e.tree.walk(parent, true)
	return e, err
}

// touched records that the name of e now stands for something else.
func (e Entry) touched() error {
	e.forget()
	return failure("sync", e.dir.path, e.tree.changed.addDir(e.dir))
}

// forget drops what the tree knows of the paths through e.
func (e Entry) forget() {
	if e.Kind == Link || e.Kind == Directory && e.tree.dirs[path.Join(e.dir.path, e.name)] != nil {
		top := e.tree.dirs["/"]
		clear(e.tree.dirs)
		e.tree.dirs["/"] = top
	}
}

// Remove removes a file, a link or an empty directory.
func (e Entry) Remove() error {
	if e.aside != "" {
		return e.moveAside()
	}
	flags := 0
	if e.Kind == Directory {
		flags = unix.AT_REMOVEDIR
		if fd, err := e.open(); err == nil {
			e.tree.removeLeftovers(fd)
			unix.Close(fd)
		}
	}
	if err := unix.Unlinkat(e.dir.fd, e.name, flags); err != nil && !errors.Is(err, unix.ENOENT) {
		return failure("remove", e.path, err)
	}
	return e.touched()
}

// Mkdir puts a directory in the place of a file, a link or nothing.
func (e Entry) Mkdir(want Meta) error {
	e, err := e.withParents()
	if err != nil {
		return err
	}
	if e.Kind != Missing {
		if err := e.Remove(); err != nil {
			return err
		}
	}
	// A wanted mode is given after the owner. Should we die first, it shows as drift.
	first := uint32(0o700)
	if want.Mode == Keep {
		first = directoryMode
	}
	if err := unix.Mkdirat(e.dir.fd, e.name, first); err != nil {
		return failure("make the directory", e.path, err)
	}
	if err := e.touched(); err != nil {
		return err
	}
	made, err := e.tree.stat(e.dir, e.name, e.path)
	if err != nil {
		return err
	}
	if made.Kind != Directory {
		return e.failure("make the directory", unix.ENOTDIR)
	}
	if want.Mode == Keep {
		want.Mode = directoryMode | made.Mode&unix.S_ISGID
	}
	if !made.Differs(want) {
		return nil
	}
	return made.Adjust(want)
}

// Symlink puts a link in the place of e. A link that it replaces passes on its owner.
func (e Entry) Symlink(target string, want Meta) error {
	e, err := e.withParents()
	if err != nil {
		return err
	}
	if e.Kind == Link {
		want = want.Over(e.Meta)
	}
	temporary := e.dir.temporaryName()
	if err := unix.Symlinkat(target, e.dir.fd, temporary); err != nil {
		return failure("make the link", e.path, err)
	}
	if want.UID != Keep || want.GID != Keep {
		err = failure("set the owner of", e.path, chownLink(e.dir.fd, temporary, want))
	}
	if err == nil {
		err = e.takePlace(temporary)
	}
	if err != nil {
		_ = unix.Unlinkat(e.dir.fd, temporary, 0)
	}
	return err
}

// takePlace renames a neighbour to the name of e.
func (e Entry) takePlace(temporary string) error {
	if err := e.makeWay(); err != nil {
		return err
	}
	if err := unix.Renameat(e.dir.fd, temporary, e.dir.fd, e.name); err != nil {
		return failure("replace", e.path, err)
	}
	return e.touched()
}

// makeWay readies e for a file or link to be renamed over it.
func (e Entry) makeWay() error {
	if e.guarded {
		var st unix.Stat_t
		err := unix.Fstatat(e.dir.fd, e.name, &st, unix.AT_SYMLINK_NOFOLLOW)
		if (err != nil) != (e.Kind == Missing) || idOf(&st) != e.id || st.Ctim != e.changeTime || st.Size != e.Size {
			return fmt.Errorf("%s %w", e.path, ErrChanged)
		}
	}
	switch {
	case e.Kind == Directory:
		return e.Remove()
	case e.aside == "" || unix.Linkat(e.dir.fd, e.name, e.dir.fd, e.aside, 0) == nil:
		return nil
	}
	// Without hard links, the path is empty for a moment.
	return e.moveAside()
}

// Guarded returns e such that replacing it fails with ErrChanged if it has been
// written to since it was looked at, so that an edit loses nobody else's.
func (e Entry) Guarded() Entry {
	e.guarded = true
	return e
}

// Adjust changes the mode and owner of a file or directory in place. As with
// chown, a file that changes owner loses its setuid and setgid bits unless want has them.
func (e Entry) Adjust(want Meta) error {
	if err := e.CheckNotPlanted(); err != nil {
		return err
	}
	fd, err := e.open()
	if errors.Is(err, unix.EACCES) && want.Mode != Keep && !e.dir.exposed {
		// Only root opens a file against its mode. Here nobody else can swap the name.
		if err := unix.Fchmodat(e.dir.fd, e.name, uint32(want.Mode|0o400), 0); err != nil {
			return failure("set the mode of", e.path, err)
		}
		fd, err = e.open()
	}
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	e.forget()

	if next := want.Over(e.Meta); next.UID != e.UID || next.GID != e.GID {
		// In between, neither the old owner nor the new may have more than they should.
		if both := e.Mode & next.Mode; both != e.Mode {
			if err := unix.Fchmod(fd, uint32(both)); err != nil {
				return failure("set the mode of", e.path, err)
			}
		}
		if err := unix.Fchown(fd, want.UID, want.GID); err != nil {
			return failure("set the owner of", e.path, err)
		}
	}
	if want.Mode != Keep {
		if err := unix.Fchmod(fd, uint32(want.Mode)); err != nil {
			return failure("set the mode of", e.path, err)
		}
	}
	return failure("sync", e.path, e.tree.changed.add(fd, e.id))
}
