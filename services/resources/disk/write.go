package disk

import (
	"errors"

	"golang.org/x/sys/unix"
)

// stagedFile is complete under a temporary name, beside the entry that it will replace.
type stagedFile struct {
	entry     Entry
	temporary string
}

// Write is Stage and Place in one, for when nothing else is staged.
func (e Entry) Write(contents string, want Meta) error {
	if err := e.Stage(contents, want); err != nil {
		return err
	}
	_, err := e.tree.Place()
	return err
}

// Stage prepares a file that Place will put in the place of e. A file that it
// replaces passes on its extended attributes, and whatever want leaves open.
func (e Entry) Stage(contents string, want Meta) error {
	e, err := e.withParents()
	if err != nil {
		return err
	}
	temporary := e.dir.temporaryName()
	fd, err := openat(e.dir.fd, temporary, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL|unix.O_NOFOLLOW, 0o600)
	if err != nil {
		return failure("write beside", e.path, err)
	}
	err = e.fill(fd, contents, want)
	if closeErr := unix.Close(fd); err == nil {
		err = failure("write", e.path, closeErr)
	}
	if err != nil {
		_ = unix.Unlinkat(e.dir.fd, temporary, 0)
		return err
	}
	e.tree.staged = append(e.tree.staged, stagedFile{e, temporary})
	e.tree.stagedNames[place{e.dir.id, e.name}] = true
	return nil
}

// fill gives the mode last: until then the file is private, and chown would clear setuid.
func (e Entry) fill(fd int, contents string, want Meta) error {
	for data := []byte(contents); len(data) > 0; {
		n, err := unix.Write(fd, data)
		if err != nil && !errors.Is(err, unix.EINTR) {
			return failure("write", e.path, err)
		}
		data = data[max(n, 0):]
	}
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return failure("write", e.path, err)
	}
	fresh := metaOf(&st)
	next := want.over(Meta{fileMode, fresh.UID, fresh.GID})
	privileged := false
	if e.Kind == File {
		next = want.over(e.Meta)
		// Privileges do not pass to another owner, nor from a file that may be any file.
		privileged = next.UID == e.UID && next.GID == e.GID && !e.Planted()
		if want.Mode == Keep && !privileged {
			next.Mode &^= setIDBits
		}
	}
	if next.UID != fresh.UID || next.GID != fresh.GID {
		if err := unix.Fchown(fd, next.UID, next.GID); err != nil {
			return failure("set the owner of", e.path, err)
		}
	}
	if e.Kind == File {
		if err := e.copyAttributes(fd, privileged); err != nil {
			return err
		}
	}
	if err := unix.Fchmod(fd, uint32(next.Mode)); err != nil {
		return failure("set the mode of", e.path, err)
	}
	return failure("sync", e.path, e.tree.written.add(fd, idOf(&st)))
}

// Place syncs the staged files, then renames them into place in order, and
// returns how many it placed. After an error it discards the rest.
func (t *Tree) Place() (int, error) {
	defer t.discard()
	if len(t.staged) == 0 {
		return 0, nil
	}
	if err := t.written.sync(); err != nil {
		return 0, failure("sync", t.staged[0].entry.path, err)
	}
	placed := 0
	for ; len(t.staged) > 0; t.staged = t.staged[1:] {
		if err := t.staged[0].entry.takePlace(t.staged[0].temporary); err != nil {
			return placed, err
		}
		placed++
	}
	return placed, nil
}

// Sync makes every change so far survive a power cut.
func (t *Tree) Sync() error { return t.changed.sync() }

func (t *Tree) discard() {
	for _, s := range t.staged {
		_ = unix.Unlinkat(s.entry.dir.fd, s.temporary, 0)
	}
	t.staged = nil
	clear(t.stagedNames)
}
