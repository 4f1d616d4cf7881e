package resources

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/resources/disk"
)

// attempts is how often a resource is tried while something else keeps replacing it.
const attempts = 3

// run is one walk through a list of resources.
type run struct {
	host          *Host
	apply         bool
	tree          *disk.Tree
	users, groups accounts
	// whole is the context of the run, and ctx that of the resource at hand, whose index is at.
	whole, ctx context.Context
	at         int

	list    []Resource
	results []protocol.ResourceResult
	outputs map[int]*transcript
	failed  bool
	// causes holds the error of each resource that failed.
	causes map[int]error

	pauses  pauses
	notices notices
	// reacted holds the resources whose change was a reaction.
	reacted map[int]bool
	// hiding and anyMarks hold the answers of hidden, and whether any path is marked as sensitive.
	hiding   map[int]bool
	anyMarks *bool

	// staged and unsynced index the changes that wait for settle: files that are
	// not yet in place, in the order of staging, and changes that are.
	staged, unsynced []int
	// launched says that a program has run, and so may have changed anything.
	launched          bool
	remembered        map[any]any
	managed, declared map[string]bool

	// trial is set while changes are made that may be taken back, and unproven
	// holds the paths that a dead process left on trial.
	trial    *trial
	unproven map[string]bool
	kept     shelf
	// fetched holds the checksums of the URLs that have been read.
	fetched map[*source]checksum

	// drifted holds the paths that a check would have changed, and driftedBelow their parents.
	drifted, driftedBelow map[string]bool
	// anyDrift says that a check would have changed something, and wideDrift more than a File.
	anyDrift, wideDrift bool
}

func newRun(ctx context.Context, host *Host, list []Resource, apply bool) *run {
	tree := disk.NewTree(host.root, apply)
	r := &run{
		host: host, apply: apply, tree: tree, list: list, whole: ctx, ctx: ctx,
		users:   accounts{kind: users, tree: tree},
		groups:  accounts{kind: groups, tree: tree},
		results: make([]protocol.ResourceResult, len(list)),
		causes:  map[int]error{}, reacted: map[int]bool{}, hiding: map[int]bool{},
		outputs: map[int]*transcript{}, remembered: map[any]any{},
		drifted: map[string]bool{}, driftedBelow: map[string]bool{},
		unproven: map[string]bool{}, fetched: map[*source]checksum{},
	}
	for i, resource := range list {
		r.results[i] = protocol.ResourceResult{Name: resource.Label, Result: protocol.ResultSkipped}
		if o, ok := resource.planner.(omitted); ok {
			r.results[i].Message = o.why
		}
	}
	return r
}

// walk runs the resources from one index up to another, and settles.
func (r *run) walk(from, to int) {
	for i := from; i < to && !r.failed; i++ {
		// One that has a result already was committed with a neighbour.
		if !r.list[i].leftOut() && r.results[i].Result == protocol.ResultSkipped && !r.interrupted(i) {
			r.step(i)
		}
	}
	r.settle()
}

// interrupted fails resource i if the run has been told to stop.
func (r *run) interrupted(i int) bool {
	err := context.Cause(r.whole)
	if err != nil {
		r.fail(i, fmt.Errorf("interrupted: %w", err))
	}
	return err != nil
}

// timeoutError is why a resource's context ended.
type timeoutError time.Duration

func (e timeoutError) Error() string {
	return fmt.Sprintf("it took longer than its Timeout of %s", spec.Duration(e))
}

// within calls do with resource i at hand, for at most timeout.
func (r *run) within(i int, timeout time.Duration, do func() error) error {
	outer, at := r.ctx, r.at
	ctx, cancel := context.WithTimeoutCause(r.whole, timeout, timeoutError(timeout))
	defer func() { cancel(); r.ctx, r.at = outer, at }()
	r.ctx, r.at = ctx, i
	return do()
}

func (r *run) plan(i int) (c *change, err error) {
	err = r.within(i, r.list[i].timeout, func() error {
		c, err = r.list[i].plan(r)
		return err
	})
	return c, err
}

func (r *run) step(i int) {
	if r.paused(i) && r.apply {
		r.hold(i, r.list[i].plan)
		return
	}
	// Another type may look at the staged files by ways that the tree cannot see.
	if r.tree.Full() || len(r.staged) > 0 && r.list[r.staged[0]].kind != r.list[i].kind {
		if r.settle(); r.failed {
			return
		}
	}
	r.conclude(i, r.within(i, r.list[i].timeout, func() error { return persist(func() error { return r.try(i) }) }))
}

// conclude deals with the error, if any, of planning or committing resource i.
func (r *run) conclude(i int, err error) {
	switch {
	case err == nil:
	case errors.Is(err, errObserving):
		r.results[i].Message = cmp.Or(r.results[i].Message, "not checked: "+errObserving.Error())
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
	case c.together != nil:
		r.commitTogether(i, c)
	default:
		return r.commit(i, c)
	}
	return nil
}

func (r *run) commit(i int, c *change) error {
	r.results[i].Diff = c.diff
	if err := r.notify(i); err != nil {
		return err
	}
	if err := r.change(c.commit); err != nil {
		return err
	}
	if c.answers {
		if err := r.answered(i); err != nil {
			return err
		}
	}
	r.results[i].Result, r.results[i].Message = protocol.ResultRepaired, c.message
	if c.staged {
		r.staged = append(r.staged, i)
		return nil
	}
	r.unsynced = append(r.unsynced, i)
	if !c.unverified {
		r.verify(i)
	}
	return nil
}

// change calls commit, and drops what the run knew that may no longer be so.
func (r *run) change(commit func() error) error {
	r.launched = false
	err := commit()
	clear(r.remembered)
	if r.launched {
		r.users.forget()
		r.groups.forget()
		if !r.tree.Staging() {
			err = cmp.Or(err, r.tree.Sync())
			r.tree.Close()
		}
	}
	return err
}

// commitTogether commits the change of first with those of the neighbours that follow it.
func (r *run) commitTogether(first int, c *change) {
	changes, members, timeout := map[int]*change{first: c}, []planner{r.list[first].planner}, r.list[first].timeout
	end := first + 1
	for ; end < len(r.list) && (r.list[end].kind == r.list[first].kind || r.list[end].leftOut()); end++ {
		if r.paused(end) {
			continue // it has its own turn
		}
		// They share their output, so they must be alike in whether it is shown.
		if !r.list[end].leftOut() && r.hidden(end) != r.hidden(first) {
			break
		}
		next, err := r.plan(end)
		if err != nil || next != nil && next.together == nil {
			break // it has its own turn
		}
		if next != nil {
			changes[end], members, timeout = next, append(members, r.list[end].planner), max(timeout, r.list[end].timeout)
		}
	}
	var err error
	for i := first; i < end && err == nil; i++ {
		if changes[i] != nil {
			err = r.notify(i)
		}
	}
	if err == nil {
		err = r.within(first, timeout, func() error { return r.change(func() error { return c.together(members) }) })
	}
	for i := first; i < end; i++ {
		if changes[i] == nil {
			continue
		}
		r.results[i].Diff = changes[i].diff
		if err != nil {
			r.fail(i, err)
			continue
		}
		r.results[i].Result, r.results[i].Message = protocol.ResultRepaired, changes[i].message
		r.unsynced = append(r.unsynced, i)
		if !changes[i].unverified {
			r.verify(i)
		}
	}
}

// settle puts the staged files in place, makes every change so far durable, and
// checks the files again from the root down.
func (r *run) settle() {
	placed, err := r.tree.Place()
	if err != nil {
		first := r.staged[placed]
		r.fail(first, err)
		for i := first + 1; i < len(r.results); i++ {
			if !r.list[i].leftOut() {
				r.results[i] = protocol.ResourceResult{Name: r.results[i].Name, Result: protocol.ResultSkipped}
			}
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

var errNotHeld = errors.New("applied, but it did not hold")

func (r *run) verify(i int) {
	var c *change
	err := persist(func() (err error) {
		c, err = r.plan(i)
		return err
	})
	switch {
	case err != nil:
		r.fail(i, fmt.Errorf("check after applying: %w", err))
	case c != nil:
		r.fail(i, fmt.Errorf("%w: %s", errNotHeld, c.message))
	}
}

func (r *run) fail(i int, err error) {
	r.failed, r.causes[i] = true, err
	r.results[i].Result, r.results[i].Message = protocol.ResultFailed, printable(err.Error())
}

func (r *run) drift(i int, c *change) {
	r.results[i].Result, r.results[i].Message, r.results[i].Diff = protocol.ResultDrifted, c.message, c.diff
	// A check writes no notices, so neither can fail.
	if _ = r.notify(i); c.answers {
		_ = r.answered(i)
	}
	r.anyDrift, r.wideDrift = true, r.wideDrift || r.list[i].kind.Name != "File"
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
	if _, ok := errors.AsType[unmetError](err); ok {
		return r.anyDrift
	}
	if errors.Is(err, errNoAccount) {
		return r.wideDrift || r.drifted[users.file] || r.drifted[groups.file]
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
