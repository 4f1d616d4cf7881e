package resources

import (
	"errors"
	"fmt"
	"strings"

	"drover/services/resources/disk"
)

// MaxEdited bounds a file of which a resource manages a part, in bytes.
const MaxEdited = 16 << 20

var keepMeta = disk.Meta{Mode: disk.Keep, UID: disk.Keep, GID: disk.Keep}

// edit is a shared file as it was read, to be written back with a part changed.
type edit struct {
	path   string
	found  disk.Entry
	before string
}

// startEdit reads a missing file as empty.
func startEdit(r *run, path string) (e edit, err error) {
	e.path = path
	switch e.found, err = r.tree.Look(path); {
	case err != nil || e.found.Kind == disk.Missing:
		return e, err
	case e.found.Kind == disk.Link:
		return e, fmt.Errorf("%s is a link to %s: name the real file", path, printable(e.found.Target))
	}
	data, err := e.found.Read(MaxEdited)
	if e.before = string(data); err == nil && strings.Contains(e.before, "\x00") {
		err = errors.New(path + " is binary or UTF-16, and only UTF-8 and the like are edited")
	}
	return e, err
}

// nothingThere reports whether the error of startEdit only says that there is no such file.
func nothingThere(err error) bool { return errors.Is(err, disk.ErrNotDirectory) }

// diff adds the difference to out.
func (e edit) diff(out *report, after string) {
	before := textSide(e.path, e.before)
	if e.found.Kind == disk.Missing {
		before.label = noFile
		out.header("new file")
	}
	out.contents(before, textSide(e.path, after))
}

// save fails with disk.ErrChanged, and so is planned again, if another program has written meanwhile.
func (e edit) save(r *run, s safeguards, after string, want disk.Meta) error {
	r.users.forget()
	r.groups.forget()
	return s.write(r, e.found.Guarded(), disk.Text(after), want)
}
