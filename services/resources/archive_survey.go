package resources

import (
	"crypto"
	"encoding/gob"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"drover/models/protocol"
	"drover/services/resources/disk"
)

// markerDir holds a marker for each destination, named by the hash of its real path.
const markerDir = "archives"

// marker is what was last unpacked at a destination.
type marker struct {
	// Recipe changes with anything that would make the tree another.
	Recipe  string
	Members members
}

// members are named from the destination, which is ".". A directory is one only if Drover made it.
type members map[string]member

type member struct {
	Kind disk.Kind
	Meta disk.Meta
	// Holds is the SHA-256 of a file, or the target of a link.
	Holds string
	// Stamp spares reading a file that has not been touched.
	Stamp disk.Stamp
}

// names puts a directory before what it holds.
func (m members) names() []string {
	names := slices.Sorted(maps.Keys(m))
	// Names such as "-x" sort before the top.
	if at := slices.Index(names, "."); at > 0 {
		names = slices.Insert(slices.Delete(names, at, at+1), 0, ".")
	}
	return names
}

func (r *run) markerName(dir string) string {
	return protocol.Hash([]byte(filepath.Join(r.host.root, dir)))
}

// loadMarker takes one that is missing or damaged for none, which has the archive unpacked again.
func (r *run) loadMarker(dir string) (m marker) {
	f, err := os.Open(filepath.Join(r.host.StateDir, markerDir, r.markerName(dir)))
	if err != nil {
		return m
	}
	defer f.Close()
	if gob.NewDecoder(f).Decode(&m) != nil {
		return marker{}
	}
	return m
}

func (r *run) saveMarker(dir string, m marker) error {
	var encoded strings.Builder
	if err := gob.NewEncoder(&encoded).Encode(m); err != nil {
		return err
	}
	return r.host.keep(markerDir, map[string]string{r.markerName(dir): encoded.String()})
}

// sighting is what a survey found under one name.
type sighting struct {
	kind disk.Kind
	meta disk.Meta
	// disposable says that it is a member, and holds nothing else.
	disposable bool
	// changed says that it is a member and not as it was unpacked. ceded says that another state decides about it.
	changed, ceded bool
}

// survey compares a destination with its marker.
type survey struct {
	walker
	old members
	// enter holds the directories that are worth a look inside.
	enter map[string]bool
	seen  map[string]sighting
}

// surveyTree also looks where the coming members would go.
func surveyTree(r *run, top disk.Entry, old, coming members) (*survey, error) {
	s := &survey{walker: walker{run: r}, old: old, enter: map[string]bool{".": true}, seen: map[string]sighting{}}
	for _, set := range []members{old, coming} {
		for name := range set {
			for ; !s.enter[name]; name = path.Dir(name) {
				s.enter[name] = true
			}
		}
	}
	if top.Kind == disk.Missing {
		return s, nil
	}
	return s, s.look(".", top, false)
}

// look leaves modes and owners below a declared directory to its state, which may have Recurse.
func (s *survey) look(name string, e disk.Entry, belowCeded bool) error {
	was, ours := s.old[name]
	found := sighting{kind: e.Kind, meta: e.Meta, ceded: name != "." && s.declares(e.Path())}
	found.disposable = ours && (e.Kind != disk.Directory || was.Kind == disk.Directory && !e.Mounted())
	if ours && !found.ceded {
		found.changed = e.Kind != was.Kind || e.Meta != was.Meta && name != "." && !belowCeded || !s.intact(e, was)
	}
	if e.Kind == disk.Directory {
		err := s.each(e, func(child disk.Entry) (err error) {
			inner := path.Join(name, child.Name())
			if s.enter[inner] {
				err = s.look(inner, child, belowCeded || found.ceded)
			}
			found.disposable = found.disposable && s.seen[inner].disposable && !s.seen[inner].ceded
			return err
		})
		if err != nil {
			return err
		}
	}
	s.seen[name] = found
	return nil
}

func (s *survey) intact(e disk.Entry, was member) bool {
	if e.Kind != disk.File {
		return e.Target == was.Holds
	}
	if e.Stamp() == was.Stamp || e.Size != was.Stamp.Size {
		return e.Size == was.Stamp.Size
	}
	sum, err := s.sumOf(e, crypto.SHA256)
	return err == nil && sum.hex == was.Holds
}

// diff lists the members that are missing or changed, and returns how many.
func (s *survey) diff(out *report, dir string) (count int) {
	for _, name := range s.old.names() {
		place := path.Join(dir, name)
		if found, there := s.seen[name]; found.changed {
			out.listed("changed %s", printable(place))
		} else if !there && (name == "." || !s.declares(place)) {
			out.listed("missing %s", printable(place))
		} else {
			continue
		}
		count++
	}
	return count
}
