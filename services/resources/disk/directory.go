package disk

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// Limits on a walk through a directory.
const (
	// MaxDepth is how many names the path of a directory may have.
	MaxDepth = 128
	// MaxNames is how many names one directory may hold.
	MaxNames = 1_000_000
)

// Name returns the last name of its path.
func (e Entry) Name() string { return e.name }

// Mounted reports whether another file system, or another part of one, begins at e.
func (e Entry) Mounted() bool {
	// On an overlay, files alone may give the device of a lower layer.
	return e.Kind == Directory && e.id.device != e.dir.id.device || e.Kind != Missing && isMountRoot(e.dir.fd, e.name)
}

// Each calls visit with what a directory holds, by order of name. An entry is
// good only during that call, and may be adjusted but not replaced. No link is followed.
func (e Entry) Each(visit func(child Entry) error) error {
	if strings.Count(e.Path(), "/") > MaxDepth {
		return fmt.Errorf("%s is more than %d names deep", e.path, MaxDepth)
	}
	fd, err := e.open()
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	d := &dir{fd: fd, path: e.Path(), parent: e.dir, listable: true}
	if err := e.tree.describe(d); err != nil {
		return failure("open", e.path, err)
	}
	var names []string
	err = e.tree.list(fd, func(name string) bool {
		names = append(names, name)
		return len(names) <= MaxNames
	})
	if err != nil {
		return e.failure("list", err)
	} else if len(names) > MaxNames {
		return fmt.Errorf("%s holds more than %d names", e.path, MaxNames)
	}
	slices.Sort(names)
	for _, name := range names {
		child, err := e.tree.stat(d, name, path.Join(e.path, name))
		if err == nil && child.Kind != Missing {
			err = visit(child)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RemoveAll removes e with all that it holds. It follows no link, and fails at a mount.
func (e Entry) RemoveAll() error {
	switch {
	case e.Kind == Missing:
		return nil
	case e.aside != "":
		return e.moveAside()
	}
	if err := e.erase(); err != nil {
		return err
	}
	return e.touched()
}

func (e Entry) erase() error {
	flags := 0
	if e.Kind == Directory {
		if e.Mounted() {
			return failure("remove", e.path, unix.EBUSY)
		}
		if err := e.Each(Entry.erase); err != nil {
			return err
		}
		flags = unix.AT_REMOVEDIR
	}
	if err := unix.Unlinkat(e.dir.fd, e.name, flags); err != nil && !errors.Is(err, unix.ENOENT) {
		return failure("remove", e.path, err)
	}
	return nil
}
