package resources

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"drover/services/resources/disk"
)

// merge puts a new tree in the place of an old one. Whole directories are swapped where they
// hold nothing but members, and gone through where they do: what others put there never moves.
type merge struct {
	*survey
	dir    string
	coming members

	// These hold paths. swapped ones get the new member, or nothing if there is none.
	// entered are Drover's directories that stay, and lost is what neither archive has.
	swapped, entered, lost []string
}

func (m *merge) place(name string) string { return path.Join(m.dir, name) }

func (m *merge) name(place string) string {
	return cmp.Or(strings.TrimPrefix(strings.TrimPrefix(place, m.dir), "/"), ".")
}

// decide also drops from the coming members those directories that are not Drover's.
func (m *merge) decide() error {
	all := members{}
	for _, set := range []members{m.old, m.coming} {
		for name := range set {
			all[name] = member{}
		}
	}
	gone := map[string]bool{}
	for _, name := range all.names() {
		found, there := m.seen[name]
		next, comes := m.coming[name]
		_, ours := m.old[name]
		stays := found.kind == disk.Directory && (!found.disposable || found.ceded)
		switch {
		case name != "." && gone[path.Dir(name)]:
			gone[name] = true
		case !comes && (!there || stays || found.ceded):
			continue
		case stays && next.Kind == disk.Directory:
			if !ours {
				delete(m.coming, name)
			} else if !found.ceded && name != "." {
				m.entered = append(m.entered, m.place(name))
			}
		case stays, found.kind == disk.Device, found.kind == disk.Link && next.Kind == disk.Directory && !ours:
			return fmt.Errorf("%s is a %s that is not the archive's alone, where the archive has a %s", m.place(name), found.kind, next.Kind)
		default:
			gone[name], m.swapped = true, append(m.swapped, m.place(name))
		}
		if gone[name] && found.kind == disk.File && (found.changed || found.ceded || !ours) {
			m.lost = append(m.lost, m.place(name))
		}
	}
	return nil
}

func (m *merge) carryOut(shop *disk.Workshop, owner disk.Meta, backup bool) error {
	if backup {
		if err := cmp.Or(m.keepAll(m.dir, m.lost), m.tree.Flush()); err != nil {
			return err
		}
	}
	err := m.spareAll(m.swapped, func(place string, e disk.Entry) error {
		if _, comes := m.coming[m.name(place)]; !comes {
			return e.RemoveAll()
		}
		return shop.Move(path.Join(built, m.name(place)), e)
	})
	if err != nil {
		return err
	}
	if _, ours := m.coming["."]; ours && m.seen["."].kind == disk.Directory {
		m.entered = append(m.entered, m.dir)
	}
	return m.visit(m.entered, func(place string, e disk.Entry) error {
		// The destination's own mode is not the archive's to say.
		want := m.old[m.name(place)].Meta
		if place == m.dir {
			want = m.seen["."].meta
		}
		if want = owner.Over(want); !e.Differs(want) {
			return nil
		}
		return e.Adjust(want)
	})
}

// stamp notes how each member looks in its place.
func (m *merge) stamp() error {
	places := m.coming.names()
	for i, name := range places {
		places[i] = m.place(name)
	}
	return m.visit(places, func(place string, e disk.Entry) error {
		one := m.coming[m.name(place)]
		one.Meta, one.Stamp = e.Meta, e.Stamp()
		m.coming[m.name(place)] = one
		return nil
	})
}
