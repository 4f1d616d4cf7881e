package disk

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"
)

// Kind is what a path holds.
type Kind uint8

// The kinds.
const (
	Missing Kind = iota
	File
	Directory
	Link
	// Pipe is a FIFO or a socket.
	Pipe
	Device
)

func (k Kind) String() string {
	return [...]string{"nothing", "file", "directory", "link", "FIFO or socket", "device"}[k]
}

// Keep leaves a field of a wanted Meta as it is.
const Keep = -1

// Meta is a mode, with its setuid, setgid and sticky bits, and an owner.
type Meta struct{ Mode, UID, GID int }

// Over returns m, with what it leaves open taken from base.
func (m Meta) Over(base Meta) Meta {
	pick := func(want, found int) int {
		if want == Keep {
			return found
		}
		return want
	}
	return Meta{pick(m.Mode, base.Mode), pick(m.UID, base.UID), pick(m.GID, base.GID)}
}

// Differs reports whether want sets anything to other than it is in m.
func (m Meta) Differs(want Meta) bool { return want.Over(m) != m }

func metaOf(st *unix.Stat_t) Meta { return Meta{int(st.Mode & 0o7777), int(st.Uid), int(st.Gid)} }

// Entry is what a path held when it was looked at. A link is the link itself.
type Entry struct {
	Kind Kind
	Meta
	Size int64
	// Links is how many names it has.
	Links int
	// Target is where a Link points.
	Target string

	tree *Tree
	// dir is nil while a parent is missing.
	dir        *dir
	name, path string
	id         fileID
	changeTime unix.Timespec
	writeTime  unix.Timespec
	// aside and guarded are set by Sparing and Guarded.
	aside   string
	guarded bool
}

// Path returns where it is inside the root, free of links if its parent exists.
func (e Entry) Path() string {
	if e.dir == nil {
		return e.path
	}
	return path.Join(e.dir.path, e.name)
}

// Stamp differs after any change to a file.
type Stamp struct{ Size, Written, Changed int64 }

// Stamp returns the size of a file, and its times in nanoseconds.
func (e Entry) Stamp() Stamp { return Stamp{e.Size, e.writeTime.Nano(), e.changeTime.Nano()} }

// Look returns what is at name, a clean absolute path other than "/". It fails
// for a path at or under a staged file.
func (t *Tree) Look(name string) (Entry, error) {
	parent, base := path.Split(name)
	d, _, err := t.walk(parent, false)
	switch {
	case errors.Is(err, unix.ENOENT):
		return Entry{tree: t, name: base, path: name}, nil
	case err != nil:
		return Entry{}, err
	}
	t.sweep(d)
	return t.stat(d, base, name)
}

// Reach is Look, but it also follows a link at the end of name, if that can be trusted.
func (t *Tree) Reach(name string) (Entry, error) {
	d, rest, err := t.walk(name, false)
	base := strings.TrimRight(rest, "/")
	switch {
	case errors.Is(err, unix.ENOENT):
		return Entry{tree: t, name: path.Base(name), path: name}, nil
	case err == nil:
		return t.stat(d.parent, path.Base(d.path), d.path)
	case !errors.Is(err, ErrNotDirectory) || strings.Contains(base, "/"):
		return Entry{}, err
	}
	return t.stat(d, base, path.Join(d.path, base))
}

func (t *Tree) stat(d *dir, name, full string) (Entry, error) {
	e := Entry{tree: t, dir: d, name: name, path: full}
	if name == "/" {
		return e, errors.New("/ itself cannot be managed")
	}
	if t.stagedNames[place{d.id, name}] {
		return e, fmt.Errorf("%s %w", full, errStaged)
	}
	var st unix.Stat_t
	if err := unix.Fstatat(d.fd, name, &st, unix.AT_SYMLINK_NOFOLLOW); errors.Is(err, unix.ENOENT) {
		return e, nil
	} else if err != nil {
		return e, failure("look at", full, err)
	}
	e.Meta, e.Size, e.Links, e.id = metaOf(&st), st.Size, int(st.Nlink), idOf(&st)
	e.changeTime, e.writeTime = st.Ctim, st.Mtim
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		e.Kind = File
	case unix.S_IFDIR:
		e.Kind = Directory
	case unix.S_IFIFO, unix.S_IFSOCK:
		e.Kind = Pipe
	case unix.S_IFLNK:
		n, err := unix.Readlinkat(d.fd, name, t.scratch())
		if err != nil {
			return e, e.failure("read the link", err)
		}
		e.Kind, e.Target = Link, string(t.scratch()[:n])
	default:
		e.Kind = Device
	}
	return e, nil
}

func (t *Tree) scratch() []byte {
	if t.buffer == nil {
		t.buffer = make([]byte, 32<<10)
	}
	return t.buffer
}

// failure turns the errors that mean "no longer what it was" into ErrChanged.
func (e Entry) failure(step string, err error) error {
	if errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ELOOP) || errors.Is(err, unix.ENOTDIR) {
		return fmt.Errorf("%s %w", e.path, ErrChanged)
	}
	return failure(step, e.path, err)
}

// Follow returns the directory that a link leads to. If it leads to none, or
// belongs to another user, the result is the link itself.
func (e Entry) Follow() (Entry, error) {
	if !e.tree.trusts(e.UID) {
		return e, nil
	}
	d, _, err := e.tree.walk(e.path, false)
	switch {
	case errors.Is(err, unix.ENOENT), errors.Is(err, unix.ELOOP), errors.Is(err, ErrNotDirectory):
		return e, nil
	case err != nil:
		return e, err
	case d.parent == d:
		return e, fmt.Errorf("%s is a link to /, which cannot be managed", e.path)
	}
	return e.tree.stat(d.parent, path.Base(d.path), d.path)
}

// Planted reports whether e is a hard link that another user could have made,
// to have some other file read or changed.
func (e Entry) Planted() bool { return e.Kind == File && e.Links > 1 && e.dir.exposed }

// CheckNotPlanted is Planted as an error.
func (e Entry) CheckNotPlanted() error {
	if e.Planted() {
		return fmt.Errorf("%s is a hard link %w", e.path, ErrPlanted)
	}
	return nil
}

// open opens a file or directory for reading, if it is still the one that was looked at.
func (e Entry) open() (int, error) {
	flags := unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_NOCTTY
	if e.Kind == Directory {
		flags |= unix.O_DIRECTORY
	}
	fd, err := openat(e.dir.fd, e.name, flags, 0)
	if err != nil {
		return -1, e.failure("open", err)
	}
	var st unix.Stat_t
	if err := unix.Fstat(fd, &st); err != nil {
		unix.Close(fd)
		return -1, e.failure("open", err)
	}
	// A hard link that is made and removed between our calls shows only in the change time.
	relinked := e.Kind == File && e.dir.exposed && (e.tree.trusts(e.UID) || e.UID != e.dir.uid) && st.Ctim != e.changeTime
	if idOf(&st) != e.id || relinked || e.Kind == File && (st.Mode&unix.S_IFMT != unix.S_IFREG || int(st.Nlink) != e.Links) {
		unix.Close(fd)
		return -1, fmt.Errorf("%s %w", e.path, ErrChanged)
	}
	return fd, nil
}

func (e Entry) openContents() (int, error) {
	if e.Kind != File {
		return -1, fmt.Errorf("%s is a %s, not a file", e.path, e.Kind)
	}
	if err := e.CheckNotPlanted(); err != nil {
		return -1, err
	}
	return e.open()
}

// Holds reports whether a file has exactly these contents.
func (e Entry) Holds(contents string) (bool, error) {
	fd, err := e.openContents()
	if err != nil {
		return false, err
	}
	defer unix.Close(fd)
	if e.Size != int64(len(contents)) {
		return false, nil
	}
	for buf := e.tree.scratch(); ; {
		n, err := unix.Read(fd, buf)
		switch {
		case errors.Is(err, unix.EINTR):
			continue
		case err != nil:
			return false, failure("read", e.path, err)
		case n > len(contents) || string(buf[:n]) != contents[:n]:
			return false, nil
		}
		// A short read that ends at the known size saves asking again for the end.
		if contents = contents[n:]; n == 0 || contents == "" && n < len(buf) {
			return contents == "", nil
		}
	}
}

// Open opens a file for reading.
func (e Entry) Open() (*os.File, error) {
	fd, err := e.openContents()
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), e.path), nil
}

// Read returns the contents of a file of at most limit bytes.
func (e Entry) Read(limit int64) ([]byte, error) {
	f, err := e.Open()
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("%s is larger than %d bytes", e.path, limit)
	}
	return data, err
}

// CheckEmpty returns ErrNotEmpty if a directory holds anything but leftovers of a killed writer.
func (e Entry) CheckEmpty() error {
	fd, err := e.open()
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	empty := true
	err = e.tree.list(fd, func(name string) bool {
		empty = isTemporary(name)
		return empty
	})
	if !empty {
		return fmt.Errorf("%s %w", e.path, ErrNotEmpty)
	}
	return failure("list", e.path, err)
}

// list calls visit with each name in a directory not yet read, until it returns false.
func (t *Tree) list(fd int, visit func(name string) bool) error {
	var names []string
	for {
		n, err := unix.ReadDirent(fd, t.scratch())
		if n <= 0 {
			return err
		}
		_, _, names = unix.ParseDirent(t.scratch()[:n], -1, names[:0])
		for _, name := range names {
			if !visit(name) {
				return nil
			}
		}
	}
}
