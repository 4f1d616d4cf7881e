package disk

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// Workshop is a private, hidden directory in which a tree is built before it is moved into place.
type Workshop struct {
	// Root reads and writes inside it, and cannot leave it.
	*os.Root
	// view sees it as "/", and home is the open directory that holds it.
	view *Tree
	home *dir
	name string
}

// NewWorkshop makes a workshop in the directory at name, and that directory if it
// is missing. It outlasts the tree's Close. If its maker dies, a later sweep removes it.
func (t *Tree) NewWorkshop(name string) (*Workshop, error) {
	d, _, err := t.walk(name, true)
	if err != nil {
		return nil, err
	}
	t.sweep(d)
	// A descriptor of its own keeps the lock that wards off sweepers.
	home := &dir{id: d.id, path: d.path, exposed: true}
	if home.fd, err = openat(d.fd, ".", unix.O_DIRECTORY, 0); err != nil {
		return nil, failure("open", d.path, err)
	}
	w := &Workshop{view: NewTree("/", false), home: home, name: home.temporaryName()}
	if err := w.open(filepath.Join(t.root, d.path, w.name)); err != nil {
		w.Close()
		return nil, failure("make a directory in", d.path, err)
	}
	return w, nil
}

func (w *Workshop) open(place string) (err error) {
	if err := unix.Mkdirat(w.home.fd, w.name, 0o700); err != nil {
		return err
	}
	if w.Root, err = os.OpenRoot(place); err != nil {
		return err
	}
	f, err := w.Open(".")
	if err != nil {
		return err
	}
	defer f.Close()
	top, err := w.view.open(&dir{fd: int(f.Fd()), path: "/"}, ".", 0)
	if err != nil {
		return err
	}
	top.parent = top
	// It was opened by its path, which another user may have been able to divert.
	made, err := w.view.stat(w.home, w.name, w.name)
	if err == nil && (made.id != top.id || top.uid != w.view.uid || top.exposed) {
		return ErrChanged
	}
	return err
}

// Sync puts all that it holds on disk.
func (w *Workshop) Sync() error { return syncFileSystem(w.view.dirs["/"].fd) }

// Move renames something of the workshop to the place of to, which it removes.
func (w *Workshop) Move(name string, to Entry) error {
	if w.view.Full() {
		w.view.closeBelowTop()
	}
	parent, base := path.Split(path.Join("/", name))
	from, _, err := w.view.walk(parent, false)
	if err != nil {
		return err
	}
	moved, err := w.view.stat(from, base, name)
	if err != nil {
		return err
	}
	if to, err = to.withParents(); err != nil {
		return err
	}
	if moved.Kind == Directory || to.Kind == Directory {
		err = to.RemoveAll()
	} else {
		err = to.makeWay()
	}
	if err != nil {
		return err
	}
	if err := unix.Renameat(from.fd, base, to.dir.fd, to.name); errors.Is(err, unix.EXDEV) {
		return fmt.Errorf("%s is on another file system than %s", to.dir.path, w.home.path)
	} else if err != nil {
		return failure("replace", to.path, err)
	}
	return to.touched()
}

// closeBelowTop closes every directory but the first, which could not be found again by its path.
func (t *Tree) closeBelowTop() {
	top := t.opened[0]
	t.opened = t.opened[1:]
	t.Close()
	t.opened, t.dirs["/"] = []*dir{top}, top
}

// Close removes the workshop. What cannot be removed now is left to a sweep.
func (w *Workshop) Close() {
	if e, err := w.view.stat(w.home, w.name, w.name); err == nil && w.view.dirs["/"] != nil && e.id == w.view.dirs["/"].id {
		_ = e.erase()
	}
	if w.Root != nil {
		w.Root.Close()
	}
	w.view.Close()
	unix.Close(w.home.fd)
}
