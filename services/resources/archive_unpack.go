package resources

import (
	"cmp"
	"context"
	"crypto"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"drover/services/resources/disk"
)

// Limits on an archive.
const (
	// MaxUnpacked bounds the files of an archive together, in bytes.
	MaxUnpacked = 32 << 30
	// MaxMembers bounds its files, directories and links.
	MaxMembers = 250_000
)

// unpacker writes an archive's members into a folder that nobody else can enter.
// It makes every directory itself and writes through no link, so a name means what it says.
type unpacker struct {
	ctx   context.Context
	into  *os.Root
	strip int
	owner disk.Meta

	members members
	count   int
	size    int64
}

func (u *unpacker) add(p packed) error {
	if err := cmp.Or(context.Cause(u.ctx), u.charge(p.size)); err != nil {
		return err
	}
	name, err := u.clean(p.name)
	if err == nil && name != "" {
		err = u.write(name, p)
	}
	if err != nil {
		return fmt.Errorf("its member %.200q: %w", p.name, err)
	}
	return nil
}

// charge counts one member, before any of it is written.
func (u *unpacker) charge(size int64) error {
	switch u.count, u.size = u.count+1, u.size+min(size, MaxUnpacked+1); {
	case u.count > MaxMembers:
		return fmt.Errorf("it has more than %d members", MaxMembers)
	case u.size > MaxUnpacked:
		return fmt.Errorf("it unpacks to more than %d GiB", MaxUnpacked>>30)
	}
	return nil
}

var errLeaves = errors.New("it would lead out of the destination")

// clean returns "" for a name of which StripComponents leaves nothing. As with tar, "." counts as a component.
func (u *unpacker) clean(name string) (string, error) {
	parts := strings.FieldsFunc(name, func(c rune) bool { return c == '/' })
	switch {
	case path.IsAbs(name) || slices.Contains(parts, ".."):
		return "", errLeaves
	case len(name) > MaxPath || len(parts) > MaxPathDepth:
		return "", fmt.Errorf("a path has at most %d bytes and %d names", MaxPath, MaxPathDepth)
	}
	if name = path.Join(parts[min(u.strip, len(parts)):]...); name == "." {
		return "", nil
	}
	return name, nil
}

func (u *unpacker) write(name string, p packed) error {
	if err := u.parents(name); err != nil {
		return err
	}
	// Nobody but the owner may write, and nothing is setuid.
	mode := p.mode & 0o755
	if earlier, twice := u.members[name]; twice && (earlier.Kind == disk.Directory) != p.mode.IsDir() {
		return errors.New("it is both a directory and not")
	} else if twice && p.mode.IsDir() {
		return u.into.Chmod(name, mode|0o700)
	} else if twice {
		if err := u.into.Remove(name); err != nil {
			return err
		}
	}
	switch {
	case p.twin != "":
		return u.hardLink(name, p.twin)
	case p.mode.IsDir():
		return u.directory(name, mode|0o700)
	case p.mode.IsRegular():
		return u.file(name, mode|0o400, p)
	case p.mode&fs.ModeSymlink != 0:
		return u.link(name, p.target)
	}
	return errors.New("it is a device, FIFO or socket")
}

func (u *unpacker) parents(name string) error {
	dir := path.Dir(name)
	switch parent, made := u.members[dir]; {
	case parent.Kind == disk.Directory:
		return nil
	case made:
		return fmt.Errorf("%q is a %s, so nothing is written below it", dir, parent.Kind)
	}
	if err := cmp.Or(u.charge(0), u.parents(dir)); err != nil {
		return err
	}
	return u.directory(dir, 0o755)
}

func (u *unpacker) directory(name string, mode fs.FileMode) error {
	u.members[name] = member{Kind: disk.Directory}
	return cmp.Or(u.into.Mkdir(name, 0o700), u.give(name), u.into.Chmod(name, mode))
}

func (u *unpacker) give(name string) error {
	if u.owner.UID == disk.Keep && u.owner.GID == disk.Keep {
		return nil
	}
	return u.into.Lchown(name, u.owner.UID, u.owner.GID)
}

func (u *unpacker) file(name string, mode fs.FileMode, p packed) error {
	f, err := u.into.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	sum, err := copySum(u.ctx, crypto.SHA256, f, p.body)
	u.members[name] = member{Kind: disk.File, Holds: sum.hex}
	return cmp.Or(err, u.give(name), f.Chmod(mode), f.Close(), u.into.Chtimes(name, time.Time{}, p.time))
}

// link allows ".." only at the start of a target, where it climbs real directories.
// After a name, which may be a link, it could lead anywhere.
func (u *unpacker) link(name, target string) error {
	climbs, descended := 0, false
	for part := range strings.SplitSeq(target, "/") {
		switch {
		case part == ".." && descended:
			return fmt.Errorf("its target %.200q has \"..\" after a name, so it may lead out of the destination", target)
		case part == "..":
			climbs++
		case part != "." && part != "":
			descended = true
		}
	}
	if path.IsAbs(target) || climbs > strings.Count(name, "/") {
		return errLeaves
	}
	u.members[name] = member{Kind: disk.Link, Holds: target}
	return cmp.Or(u.into.Symlink(target, name), u.give(name))
}

func (u *unpacker) hardLink(name, twin string) error {
	first, err := u.clean(twin)
	if err != nil {
		return err
	}
	if u.members[first].Kind != disk.File {
		return fmt.Errorf("it is a hard link to %.200q, which is no earlier file of the archive", twin)
	}
	u.members[name] = u.members[first]
	return u.into.Link(first, name)
}
