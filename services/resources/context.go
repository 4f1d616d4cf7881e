package resources

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// unmetError is an obstacle that applying an earlier state may clear.
type unmetError struct{ error }

func (e unmetError) Unwrap() error { return e.error }

// unmet marks err as the lack of something that an earlier state may supply, such as
// the unit of a package. A check that has met drift then reports drift, not failure.
func unmet(err error) error { return unmetError{err} }

// remember returns what load gave earlier for key, which is of a type of the
// caller's own. Every commit makes the run forget.
func remember[K comparable, T any](r *run, key K, load func() (T, error)) (T, error) {
	if known, ok := r.remembered[key].(T); ok {
		return known, nil
	}
	value, err := load()
	if err == nil {
		r.remembered[key] = value
	}
	return value, err
}

// placer is a planner with paths that it learns from the machine, and so cannot claim.
type placer interface{ places(r *run) []string }

// manages reports whether a resource of this run, or another configuration,
// holds name or something below it. name is free of links, as Entry.Path gives it.
func (r *run) manages(name string) bool {
	r.gather()
	return r.managed[filepath.Join(r.host.root, name)]
}

// declares is manages for name itself.
func (r *run) declares(name string) bool {
	r.gather()
	return r.declared[filepath.Join(r.host.root, name)]
}

func (r *run) gather() {
	if r.managed != nil {
		return
	}
	r.managed, r.declared = map[string]bool{}, map[string]bool{}
	note := func(place string) {
		for r.declared[place] = true; !r.managed[place]; place = filepath.Dir(place) {
			r.managed[place] = true
		}
	}
	for _, place := range r.host.Foreign {
		note(place)
	}
	locate, done := r.host.Locator()
	defer done()
	for _, resource := range r.list {
		paths := resource.Paths()
		if p, ok := resource.planner.(placer); ok {
			paths = append(paths, p.places(r)...)
		}
		for _, path := range paths {
			note(locate(path))
			note(filepath.Join(r.host.root, path))
		}
	}
}

// private returns the real path of a folder that only Drover can enter, and that
// lasts between runs. It is made if the run applies; in a check it may be missing.
func (r *run) private(name string) (string, error) {
	if r.host.StateDir == "" {
		return "", errNoStateDir
	}
	dir := filepath.Join(r.host.StateDir, name)
	if r.apply {
		return dir, mkdirPrivate(r.host.StateDir, dir)
	}
	return dir, nil
}

var errNoStateDir = errors.New("there is no folder in which to keep state")

// mkdirPrivate makes dir within top. Missing parents of top, such as /var/lib in an empty image, are open to all.
func mkdirPrivate(top, dir string) error {
	if err := cmp.Or(os.MkdirAll(filepath.Dir(top), 0o755), os.MkdirAll(dir, 0o700)); err != nil {
		return fmt.Errorf("make the state folder: %w", err)
	}
	return nil
}
