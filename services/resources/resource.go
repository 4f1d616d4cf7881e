// Package resources compares a machine with the states of a template, and repairs it.
//
// A resource plans, and a Host then either reports the plan or commits it, so
// checking and applying cannot disagree.
package resources

import (
	"slices"
	"strings"

	"drover/models/spec"
)

// Resource is one thing that a machine should have. It holds no state, so it
// may be run any number of times.
type Resource interface {
	// Name identifies the resource in a report.
	Name() string
	// Paths lists the paths that it manages, as the template names them.
	Paths() []string
	// plan writes nothing. It returns what would put the machine right, or nil if it is.
	plan(r *run) (*change, error)
}

// change is the difference between a machine and one resource.
type change struct {
	message string
	diff    string
	// staged says that commit only prepares one file, which takes its place when
	// the run next settles. Neighbouring changes of this kind share a sync.
	staged bool
	commit func() error
}

// Type is a kind of resource.
type Type struct {
	// Name is the short name. A template may also write "ACS:" before it.
	Name       string
	Summary    string
	Properties []Property

	// check adds the faults that lie between properties.
	check func(p properties, errs *spec.Errors)
	// build is given only properties that are resolved and valid.
	build func(p properties) Resource
}

const typePrefix = "ACS:"

var types = []Type{
	fileType,
}

// Types lists the kinds of resource.
func Types() []Type { return slices.Clone(types) }

// Clean gives the type, property names and choices of state their proper
// spelling, and returns all its faults as spec.Errors. A value for which pending
// is true still holds a placeholder, and is not judged.
func Clean(state *spec.State, pending func(spec.Value) bool) error {
	t, name, err := findType(state.ResourceType)
	if err != nil {
		return err
	}
	p, err := t.read(state.Properties, pending)
	state.ResourceType, state.Properties = name, p.values
	return err
}

// Build returns the resource that a fully resolved state describes.
func Build(state spec.State) (Resource, error) {
	t, _, err := findType(state.ResourceType)
	if err != nil {
		return nil, err
	}
	p, err := t.read(state.Properties, nil)
	if err != nil {
		return nil, err
	}
	return t.build(p), nil
}

// findType also returns the proper spelling of whichever name was written.
func findType(written string) (*Type, string, error) {
	written = strings.TrimSpace(written)
	var names []string
	for i := range types {
		t := &types[i]
		for _, name := range []string{t.Name, typePrefix + t.Name} {
			if strings.EqualFold(written, name) {
				return t, name, nil
			}
			names = append(names, name)
		}
	}
	if written == "" {
		return nil, "", spec.Invalid("ResourceType", "is required: one of %s", strings.Join(names, ", "))
	}
	return nil, "", spec.Invalid("ResourceType", "%s is not a resource type: %s", spec.Quote(written), spec.Suggest(written, names))
}
