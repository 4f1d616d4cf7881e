package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"path"

	"golang.org/x/sys/unix"
)

// asideSuffix is as long as temporarySuffix. No sweep removes such a name.
const asideSuffix = ".old"

// Undo says how to take back the replacement or removal of what was at a path.
type Undo struct {
	Path []byte `json:"path"` // a name need not be valid text
	// Aside is the hidden neighbour that holds what was there. It is empty if nothing was.
	Aside string `json:"aside,omitempty"`
}

// Sparing returns e such that replacing or removing it leaves it under a hidden
// name, until the Undo is given to Revert or Release.
func (e Entry) Sparing() (Entry, Undo) {
	if e.Kind != Missing {
		e.aside = temporaryPrefix + rand.Text()[:temporaryRandom] + asideSuffix
	}
	return e, Undo{Path: []byte(e.Path()), Aside: e.aside}
}

// SparingAs is Sparing for an Undo that an earlier look at the same path gave.
func (e Entry) SparingAs(u Undo) (Entry, error) {
	if (e.Kind == Missing) != (u.Aside == "") {
		return e, fmt.Errorf("%s %w", e.path, ErrChanged)
	}
	e.aside = u.Aside
	return e, nil
}

func (e Entry) moveAside() error {
	if err := unix.Renameat(e.dir.fd, e.name, e.dir.fd, e.aside); err != nil {
		return e.failure("remove", err)
	}
	return e.touched()
}

// Revert puts back what was at a path. It may be repeated, and the change need not have been made.
func (t *Tree) Revert(u Undo) error {
	now, old, err := t.sides(u)
	switch {
	case err != nil || now.dir == nil:
		return err
	case u.Aside == "":
		return now.RemoveAll()
	case old.Kind == Missing:
		return nil
	case old.id == now.id: // two names of one file, which a rename would leave as they are
		return old.Remove()
	case old.Kind == Directory || now.Kind == Directory:
		if err := now.RemoveAll(); err != nil {
			return err
		}
		now.Kind = Missing
	}
	return now.takePlace(old.name)
}

// Release removes what was spared. It may be repeated.
func (t *Tree) Release(u Undo) error {
	_, old, err := t.sides(u)
	if err != nil {
		return err
	}
	return old.RemoveAll()
}

// sides returns what is at the path of u, and what was spared.
func (t *Tree) sides(u Undo) (now, old Entry, err error) {
	now, err = t.Look(string(u.Path))
	if errors.Is(err, ErrNotDirectory) {
		return Entry{}, Entry{}, nil
	}
	if err == nil && now.dir != nil && u.Aside != "" {
		old, err = t.stat(now.dir, u.Aside, path.Join(now.dir.path, u.Aside))
	}
	return now, old, err
}
