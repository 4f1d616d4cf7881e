package resources

import (
	"errors"
	"fmt"
	"path"
	"slices"

	"drover/models/protocol"
	"drover/services/resources/disk"
)

// attempts is how often a resource is tried while something else keeps replacing it.
const attempts = 3

// run is one walk through a list of resources.
type run struct {
	apply         bool
	tree          *disk.Tree
	users, groups accounts

	list    []Resource
	results []protocol.ResourceResult
	failed  bool
	// staged and unsynced index the changes that wait for settle: files that are
	// not yet in place, in the order of staging, and changes that are.
	staged, unsynced []int
	// drifted holds the paths that a check would have changed, and driftedBelow their parents.
	drifted, driftedBelow map[string]bool
}

func newRun(root string, list []Resource, apply bool) *run {
	tree := disk.NewTree(root, apply)
	r := &run{
		apply: apply, tree: tree, list: list,
		users:   accounts{kind: users, tree: tree},
		groups:  accounts{kind: groups, tree: tree},
		results: make([]protocol.ResourceResult, len(list)),
		drifted: map[string]bool{}, driftedBelow: map[string]bool{},
	}
	for i, resource := range list {
		r.results[i] = protocol.ResourceResult{Name: resource.Name(), Result: protocol.ResultSkipped}
	}
	return r
}

func (r *run) step(i int) {
	if r.tree.Full() {
		if r.settle(); r.failed {
			return
		}
	}
	switch err := persist(func() error { return r.try(i) }); {
	case err == nil:
	case r.awaitsDrift(i, err):
		r.drift(i, &change{message: "depends on an earlier change: " + printable(err.Error())})
	default:
		r.fail(i, err)
	}
}

// persist repeats do while something else replaces what it is working on.
func persist(do func() error) (err error) {
	for range attempts {
		if err = do(); !errors.Is(err, disk.ErrChanged) {
			break
		}
	}
	return err
}

func (r *run) try(i int) error {
	c, err := r.list[i].plan(r)
	if len(r.staged) > 0 && (err != nil || c != nil && !c.staged) {
		// The staged files come first, and may be just what this resource lacked.
		if r.settle(); r.failed {
			return nil
		}
		c, err = r.list[i].plan(r)
	}
	switch {
	case err != nil:
		return err
	case c == nil:
		r.results[i].Result, r.results[i].Diff = protocol.ResultUnchanged, ""
	case !r.apply:
		r.drift(i, c)
	default:
		return r.commit(i, c)
	}
	return nil
}

func (r *run) commit(i int, c *change) error {
	r.results[i].Diff = c.diff
	if err := c.commit(); err != nil {
		return err
	}
	r.results[i].Result, r.results[i].Message = protocol.ResultRepaired, c.message
	if c.staged {
		r.staged = append(r.staged, i)
		return nil
	}
	r.unsynced = append(r.unsynced, i)
	r.verify(i)
	return nil
}

// settle puts the staged files in place, makes every change so far durable, and
// checks the files again from the root down.
func (r *run) settle() {
	placed, err := r.tree.Place()
	if err != nil {
		first := r.staged[placed]
		r.fail(first, err)
		for i := first + 1; i < len(r.results); i++ {
			r.results[i] = protocol.ResourceResult{Name: r.results[i].Name, Result: protocol.ResultSkipped}
		}
	}
	err = r.tree.Sync()
	r.tree.Close()
	if err != nil {
		for _, i := range slices.Concat(r.unsynced, r.staged[:placed]) {
			r.fail(i, fmt.Errorf("changed, but perhaps not on disk: %w", err))
		}
	} else {
		for _, i := range r.staged[:placed] {
			r.verify(i)
		}
		r.tree.Close()
	}
	r.staged, r.unsynced = nil, nil
}

func (r *run) verify(i int) {
	var c *change
	err := persist(func() (err error) {
		c, err = r.list[i].plan(r)
		return err
	})
	switch {
	case err != nil:
		r.fail(i, fmt.Errorf("check after applying: %w", err))
	case c != nil:
		r.fail(i, fmt.Errorf("applied, but it did not hold: %s", c.message))
	}
}

func (r *run) fail(i int, err error) {
	r.failed = true
	r.results[i].Result, r.results[i].Message = protocol.ResultFailed, printable(err.Error())
}

func (r *run) drift(i int, c *change) {
	r.results[i].Result, r.results[i].Message, r.results[i].Diff = protocol.ResultDrifted, c.message, c.diff
	for _, p := range r.list[i].Paths() {
		r.drifted[p] = true
		for p = path.Dir(p); !r.driftedBelow[p]; p = path.Dir(p) {
			r.driftedBelow[p] = true
		}
	}
}

// awaitsDrift reports whether a check met an obstacle that applying the earlier
// resources may well clear, such as a directory that they would empty.
func (r *run) awaitsDrift(i int, err error) bool {
	if errors.Is(err, errNoAccount) {
		return r.drifted[users.file] || r.drifted[groups.file]
	}
	for _, p := range r.list[i].Paths() {
		if r.driftedBelow[p] && errors.Is(err, disk.ErrNotEmpty) {
			return true
		}
		for ; p != "/"; p = path.Dir(p) {
			if r.drifted[p] {
				return true
			}
		}
	}
	return false
}
