// Package disk reads and changes files under a root, among users who cannot be trusted.
//
// Every path is walked one name at a time from an open directory, and the kernel
// is never asked to follow a link. So no path leaves the root, and what was
// checked is what is used.
package disk

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// MaxLinks is how many links one path may pass through.
	MaxLinks = 40
	// A Tree is Full at this many open directories or staged files.
	maxOpen   = 128
	maxStaged = 4096
)

// Errors that callers tell apart.
var (
	ErrNotDirectory = errors.New("is not a directory")
	ErrNotEmpty     = errors.New("is a directory that is not empty, which Drover never removes")
	ErrChanged      = errors.New("was changed by something else meanwhile")
	ErrPlanted      = errors.New("that another user could have planted")

	errStaged = errors.New("is about to be replaced")
)

// Tree is a short-lived view of the files under a root, for one goroutine. It
// keeps the directories that it passes open until Close.
type Tree struct {
	root string
	tidy bool
	uid  int

	// dirs finds an open directory by any path that has led to it.
	dirs   map[string]*dir
	opened []*dir
	swept  map[fileID]bool
	buffer []byte

	staged      []stagedFile
	stagedNames map[place]bool
	// written must be on disk before the staged files take their places; changed after.
	written, changed syncSet
}

// dir is an open directory.
type dir struct {
	fd int
	id fileID
	// path is where it is inside the root, free of links.
	path   string
	parent *dir
	uid    int
	// listable is false for one that may be passed through but not read.
	listable bool
	// exposed says that another user can decide what a name in it stands for,
	// and movable that they can also replace a directory of ours in it.
	exposed, movable bool
	locked           bool
}

type fileID struct{ device, inode uint64 }

func idOf(st *unix.Stat_t) fileID {
	return fileID{uint64(st.Dev), st.Ino} //nolint:unconvert // narrower on other systems
}

// place is a name in a directory, by whichever path it was reached.
type place struct {
	dir  fileID
	name string
}

// NewTree returns a view of root, an absolute path that need not exist. If tidy
// is set, looking into a directory removes what a killed writer left in it.
func NewTree(root string, tidy bool) *Tree {
	return &Tree{
		root: root, tidy: tidy, uid: os.Geteuid(),
		dirs: map[string]*dir{}, swept: map[fileID]bool{}, stagedNames: map[place]bool{},
	}
}

// Root returns the folder that the tree reads as "/".
func (t *Tree) Root() string { return t.root }

// Full reports that it is time to Place, Sync and Close.
func (t *Tree) Full() bool { return len(t.opened) >= maxOpen || len(t.staged) >= maxStaged }

// Rest syncs and closes the tree if it is Full and nothing is staged. Work on
// many paths calls it between them, while it holds no Entry.
func (t *Tree) Rest() error {
	if !t.Full() || t.Staging() {
		return nil
	}
	defer t.Close()
	return t.Sync()
}

// Staging reports whether any file waits for Place.
func (t *Tree) Staging() bool { return len(t.staged) > 0 }

// Close discards staged files and closes every directory, which ends the use of
// every Entry. The tree itself may be used again, and then starts from the root.
func (t *Tree) Close() {
	t.discard()
	t.written.close()
	t.changed.close()
	for _, d := range t.opened {
		unix.Close(d.fd)
	}
	t.opened = nil
	clear(t.dirs)
}

// Locate returns the place of a path on this machine. From a parent that is
// missing or cannot be followed, the rest stays as written.
func (t *Tree) Locate(name string) string {
	parent, base := path.Split(path.Clean("/" + name))
	d, rest, _ := t.walk(parent, false)
	at := "/"
	if d != nil {
		at = d.path
	}
	return filepath.Join(t.root, path.Join(at, rest, base))
}

// walk opens the directory at name, making what is missing if create is set. If
// it fails, it returns the last directory reached and what was still to walk.
func (t *Tree) walk(name string, create bool) (d *dir, rest string, err error) {
	if d := t.dirs[name]; d != nil {
		return d, "", nil
	}
	top, err := t.top(create)
	if err != nil {
		return nil, name, err
	}
	d, rest = top, name
	for links := 0; rest != ""; {
		first, after, _ := strings.Cut(rest, "/")
		switch first {
		case "", ".":
		case "..":
			d = d.parent
		default:
			next, target, err := t.enter(d, first, create)
			switch {
			case err != nil:
				return d, rest, err
			case next != nil:
				d = next
			case links == MaxLinks:
				return d, rest, failure("follow", path.Join(d.path, first), unix.ELOOP)
			default:
				links++
				after = target + "/" + after
				if path.IsAbs(target) {
					d = top
				}
			}
		}
		rest = after
	}
	t.dirs[name] = d
	return d, "", nil
}

func (t *Tree) top(create bool) (*dir, error) {
	if d := t.dirs["/"]; d != nil {
		return d, nil
	}
	d, err := t.open(nil, t.root, 0)
	if errors.Is(err, unix.ENOENT) && create {
		if err := t.makeRoot(); err != nil {
			return nil, err
		}
		d, err = t.open(nil, t.root, 0)
	}
	return d, failure("open the root", t.root, err)
}

// makeRoot makes the root as any parent is made, from the nearest folder that exists.
func (t *Tree) makeRoot() error {
	existing := filepath.Dir(t.root)
	for {
		if _, err := os.Stat(existing); !errors.Is(err, os.ErrNotExist) {
			break
		}
		existing = filepath.Dir(existing)
	}
	outer := NewTree(existing, false)
	defer outer.Close()
	if _, _, err := outer.walk(strings.TrimPrefix(t.root, existing), true); err != nil {
		return fmt.Errorf("make the root %s: %w", t.root, err)
	}
	return outer.Sync()
}

// enter returns either the directory called name in d, or the target of a link that may be followed.
func (t *Tree) enter(d *dir, name string, create bool) (next *dir, target string, err error) {
	full := path.Join(d.path, name)
	if next := t.dirs[full]; next != nil && next.path == full {
		return next, "", nil
	}
	e, err := t.stat(d, name, full)
	if err != nil {
		return nil, "", err
	}
	switch {
	case e.Kind == Link && (d.exposed || !t.trusts(e.UID)):
		return nil, "", fmt.Errorf("%s is a link %w, so Drover does not follow it", full, ErrPlanted)
	case e.Kind == Link:
		return nil, e.Target, nil
	case e.Kind == Missing && create:
		// Another writer may be making the same parent.
		if err := e.Mkdir(Meta{Mode: Keep, UID: Keep, GID: Keep}); err != nil && !errors.Is(err, unix.EEXIST) {
			return nil, "", err
		}
	case e.Kind != Directory && e.Kind != Missing:
		return nil, "", fmt.Errorf("%s %w", full, ErrNotDirectory)
	}
	next, err = t.open(d, name, unix.O_NOFOLLOW)
	return next, "", failure("open", full, err)
}

// open adds the directory called name in parent, or the root if parent is nil.
func (t *Tree) open(parent *dir, name string, flags int) (*dir, error) {
	d := &dir{path: "/", parent: parent, listable: true}
	at := unix.AT_FDCWD
	if parent == nil {
		d.parent = d
	} else {
		at, d.path = parent.fd, path.Join(parent.path, name)
	}
	var err error
	d.fd, err = openat(at, name, unix.O_DIRECTORY|flags, 0)
	if errors.Is(err, unix.EACCES) {
		d.listable = false
		d.fd, err = openat(at, name, unix.O_DIRECTORY|openToSearch|flags, 0)
	}
	if err != nil {
		return nil, err
	}
	t.opened = append(t.opened, d)
	if err := t.describe(d); err != nil {
		return nil, err
	}
	t.dirs[d.path] = d
	return d, nil
}

// describe works out who can change an open directory.
func (t *Tree) describe(d *dir) error {
	var st unix.Stat_t
	if err := unix.Fstat(d.fd, &st); err != nil {
		return err
	}
	d.id, d.uid = idOf(&st), int(st.Uid)

	theirs := !t.trusts(d.uid) || d.parent.movable
	shared := t.shared(d.fd, metaOf(&st))
	d.exposed = theirs || shared
	d.movable = theirs || shared && st.Mode&unix.S_ISVTX == 0
	return nil
}

func (t *Tree) trusts(uid int) bool { return uid == 0 || uid == t.uid }

// shared reports whether the mode of an open file or directory lets another user write to it.
func (t *Tree) shared(fd int, m Meta) bool {
	return m.Mode&0o002 != 0 || m.Mode&0o020 != 0 && !t.ownGroup(fd, m.GID)
}

// ownGroup reports whether the group bits of a file or directory speak only for root's
// group or our private one. Under an ACL they speak for whoever it names.
func (t *Tree) ownGroup(fd, gid int) bool {
	if gid != 0 && (gid != t.uid || gid != os.Getegid()) {
		return false
	}
	_, err := unix.Fgetxattr(fd, accessACL, nil)
	return errors.Is(err, errNoAttribute) || errors.Is(err, unix.ENOTSUP)
}

// openat tries again when a signal interrupts it, as happens on network file systems.
func openat(at int, name string, flags int, mode uint32) (int, error) {
	for {
		fd, err := unix.Openat(at, name, flags|unix.O_CLOEXEC, mode)
		if !errors.Is(err, unix.EINTR) {
			return fd, err
		}
	}
}

// failure names the step and the path of err, if there is one.
func failure(step, name string, err error) error {
	if err == nil {
		return nil
	}
	return &os.PathError{Op: step, Path: name, Err: err}
}
