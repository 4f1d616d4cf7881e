// Package pause counts down a node's pauses, whatever happens to its clock.
package pause

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models/protocol"
	"drover/models/spec"
)

// maxOver is how many pauses that are over wait for the server to hear of them.
const maxOver = 100

// Pause has its times as lengths from Noted.
type Pause struct {
	ID uuid.UUID `json:"id"`
	// Path is empty for the whole node.
	Path     string        `json:"path"`
	Reason   string        `json:"reason"`
	By       string        `json:"by"`
	LiftedBy string        `json:"lifted_by,omitempty"`
	Age      time.Duration `json:"age"`
	Left     time.Duration `json:"left"`
	Noted    Moment        `json:"noted"`
}

func (p Pause) over() bool { return p.Left <= 0 }

// List is a node's pauses, oldest first, with those that are over until the server knows it.
type List []Pause

// At returns the list as it stands at a later moment.
func (l List) At(now Moment) List {
	l = slices.Clone(l)
	for i := range l {
		p := &l[i]
		// The bound keeps a wild clock from overflowing a length.
		passed := min(now.Since(p.Noted), 52*spec.MaxPause)
		p.Age, p.Left, p.Noted = p.Age+passed, p.Left-passed, now
	}
	return l
}

// InForce returns those that are not over.
func (l List) InForce() List { return slices.DeleteFunc(slices.Clone(l), Pause.over) }

// Paths returns the path of each pause in force.
func (l List) Paths() (paths []string) {
	for _, p := range l.InForce() {
		paths = append(paths, p.Path)
	}
	return paths
}

// Alike reports whether two lists differ in no more than the time that has passed.
func (l List) Alike(other List) bool {
	return slices.EqualFunc(l, other, func(a, b Pause) bool { return a.ID == b.ID && a.over() == b.over() })
}

// Add returns the list with a clean pause in place of any of the same path.
func (l List) Add(in spec.Pause, by string, now Moment) (List, error) {
	l = l.Lift(func(p Pause) bool { return p.Path == in.Path }, by)
	if len(l.InForce()) >= spec.MaxPauses {
		return nil, spec.Invalid("path", "a node has at most %d pauses: pause a folder instead", spec.MaxPauses)
	}
	return append(l, Pause{ID: uuid.New(), Path: in.Path, Reason: in.Reason, By: by, Left: time.Duration(*in.For), Noted: now}), nil
}

// Lift returns the list with the chosen pauses ended.
func (l List) Lift(chosen func(Pause) bool, by string) List {
	l = slices.Clone(l)
	for i, p := range l {
		if !p.over() && chosen(p) {
			l[i].Left, l[i].LiftedBy = 0, by
		}
	}
	for excess := len(l) - len(l.InForce()) - maxOver; excess > 0; excess-- {
		oldest := slices.IndexFunc(l, Pause.over)
		l = slices.Delete(l, oldest, oldest+1)
	}
	return l
}

// Join returns the list with those of other that it lacks.
func (l List) Join(other List) List {
	l = slices.Clone(l)
	for _, p := range other {
		if !slices.ContainsFunc(l, func(known Pause) bool { return known.ID == p.ID }) {
			l = append(l, p)
		}
	}
	return l
}

// Hear returns the list with what the server knows.
func (l List) Hear(told protocol.Pauses, now Moment) List {
	var theirs List
	for _, p := range told.Items {
		left := time.Duration(min(p.LeftMS, spec.MaxPause.Milliseconds())) * time.Millisecond
		theirs = append(theirs, Pause{ID: p.ID, Path: p.Path, Reason: p.Reason, By: p.By, Age: time.Duration(p.AgeMS) * time.Millisecond, Left: left, Noted: now})
	}
	return slices.DeleteFunc(l.Join(theirs), func(p Pause) bool { return slices.Contains(told.Over, p.ID) })
}

// Tell returns the list as the server is sent it.
func (l List) Tell() (told protocol.Pauses) {
	for _, p := range l {
		told.Items = append(told.Items, protocol.Pause{
			ID: p.ID, Path: p.Path, Reason: p.Reason, By: p.By, LiftedBy: p.LiftedBy, AgeMS: p.Age.Milliseconds(), LeftMS: p.Left.Milliseconds(),
		})
	}
	return told
}
