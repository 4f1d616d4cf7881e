package disk

import (
	"errors"
	"io"
	"os"
	"path/filepath"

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
func (e Entry) Stage(contents string, want Meta) error { return e.StageFrom(Text(contents), want) }

// Contents writes what a file should hold.
type Contents func(w io.Writer) error

// Text returns text as Contents.
func Text(text string) Contents {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}
}

// descriptor writes to an open file, without the system calls that os.File adds.
type descriptor struct {
	fd   int
	path string
}

func (d descriptor) Write(data []byte) (written int, err error) {
	for written < len(data) {
		n, err := unix.Write(d.fd, data[written:])
		if err != nil && !errors.Is(err, unix.EINTR) {
			return written, failure("write", d.path, err)
		}
		written += max(n, 0)
	}
	return written, nil
}

// StageFrom is Stage for contents that are streamed.
func (e Entry) StageFrom(contents Contents, want Meta) error {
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
func (e Entry) fill(fd int, contents Contents, want Meta) error {
	if err := contents(descriptor{fd, e.path}); err != nil {
		return err
	}
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		return failure("write", e.path, err)
	}
	fresh := metaOf(&st)
	next := want.Over(Meta{fileMode, fresh.UID, fresh.GID})
	privileged := false
	if e.Kind == File {
		next = want.Over(e.Meta)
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

// Staged returns the real path of the file that was staged last.
func (t *Tree) Staged() string {
	last := t.staged[len(t.staged)-1]
	return filepath.Join(t.root, last.entry.dir.path, last.temporary)
}

// Unstage discards the file that was staged last.
func (t *Tree) Unstage() {
	last := t.staged[len(t.staged)-1]
	_ = unix.Unlinkat(last.entry.dir.fd, last.temporary, 0)
	t.staged = t.staged[:len(t.staged)-1]
	delete(t.stagedNames, place{last.entry.dir.id, last.entry.name})
}

// SyncFirst has a file from elsewhere reach the disk with the staged files, before they take their places.
func (t *Tree) SyncFirst(f *os.File) error {
	var st unix.Stat_t
	if err := unix.Fstat(int(f.Fd()), &st); err != nil {
		return failure("sync", f.Name(), err)
	}
	return failure("sync", f.Name(), t.written.add(int(f.Fd()), idOf(&st)))
}

// Flush syncs now what would be synced by Place.
func (t *Tree) Flush() error { return t.written.sync() }

// Overwrite writes to a file in place, in one call, as the kernel's settings must be.
func (e Entry) Overwrite(contents string) error {
	if e.Kind != File || e.dir.exposed {
		return failure("write", e.path, unix.EPERM)
	}
	fd, err := openat(e.dir.fd, e.name, unix.O_WRONLY|unix.O_TRUNC|unix.O_NOFOLLOW, 0)
	if err != nil {
		return e.failure("write", err)
	}
	defer unix.Close(fd)
	_, err = unix.Write(fd, []byte(contents))
	return failure("write", e.path, err)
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
