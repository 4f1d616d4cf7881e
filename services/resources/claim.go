package resources

import "fmt"

// Claim is a resource's hold on a path, on a part of a file, or on something
// that has no path. Two resources with one hold would undo each other on every run.
type Claim struct {
	// Path is watched for drift. It is empty for something that has none.
	Path string
	// Part is what is held, if that is not all of Path.
	Part string
	// Watch says that nothing is held.
	Watch bool
}

// attributes is the part of a file that is not its contents.
const attributes = "the mode and owner"

// owns holds all of a path, against any other claim on it.
func owns(path string) Claim { return Claim{Path: path} }

// shares holds one part of a file, such as "the block motd", and leaves the rest to others.
func shares(path, part string) Claim { return Claim{Path: path, Part: part} }

// watches holds nothing, but has the resource checked when path changes.
func watches(path string) Claim { return Claim{Path: path, Watch: true} }

// holds claims something that is not a path, as in holds("package", "nginx").
func holds(noun, name string) Claim { return Claim{Part: "the " + noun + " " + name} }

func (c Claim) String() string {
	switch {
	case c.Path == "":
		return c.Part
	case c.Part == "" || c.Part == attributes:
		return c.Path
	}
	return fmt.Sprintf("%s of %s", c.Part, c.Path)
}

// Holders says who has each claim, by path and then by part.
type Holders[T comparable] map[string]map[string]T

// Rival returns someone other than holder whose claim stands in the way of c.
func (h Holders[T]) Rival(c Claim, holder T) (rival T, found bool) {
	if c.Watch {
		return rival, false
	}
	parts := h[c.Path]
	for _, part := range []string{"", c.Part} {
		if other, taken := parts[part]; taken && other != holder {
			return other, true
		}
	}
	if c.Part != "" {
		return rival, false
	}
	// The first part by name, so that every run names the same rival.
	first := ""
	for part, other := range parts {
		if other != holder && (!found || part < first) {
			rival, first, found = other, part, true
		}
	}
	return rival, found
}

// Take gives c to holder, and reports whether that is new.
func (h Holders[T]) Take(c Claim, holder T) bool {
	if had, taken := h[c.Path][c.Part]; c.Watch || taken && had == holder {
		return false
	}
	if h[c.Path] == nil {
		h[c.Path] = map[string]T{}
	}
	h[c.Path][c.Part] = holder
	return true
}

// Release drops the chosen claims, and reports whether there were any.
func (h Holders[T]) Release(chosen func(c Claim, holder T) bool) (freed bool) {
	for path, parts := range h {
		for part, holder := range parts {
			if chosen(Claim{Path: path, Part: part}, holder) {
				delete(parts, part)
				freed = true
			}
		}
		if len(parts) == 0 {
			delete(h, path)
		}
	}
	return freed
}
