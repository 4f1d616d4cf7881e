package models

import "drover/models/spec"

// Edit asks to save a definition whose spec is an S.
type Edit[S any] struct {
	Name string
	Spec S
	// Base is the version or revision that the editor started from; the save is
	// refused if there is another by now. Zero means that the name must be free.
	// Nil saves over whatever is there.
	Base *int
	// Source is the spec as it was typed, for the kinds that keep it.
	Source string
}

// Follows refuses the edit if it would overwrite one that its author has not seen.
// The stored version is zero if there is none.
func (e Edit[S]) Follows(noun string, stored int) error {
	switch {
	case e.Base == nil || *e.Base == stored:
		return nil
	case *e.Base == 0:
		return spec.Invalid("name", "there is already a %s %q", noun, e.Name)
	case stored == 0:
		return Refuse(Stale, "someone else has deleted %s %s since you opened it", noun, e.Name)
	default:
		return Refuse(Stale, "someone else has saved %s %s since you opened it: it is now at %d, and you started from %d", noun, e.Name, stored, *e.Base)
	}
}
