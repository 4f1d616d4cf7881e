package template

import (
	"errors"
	"fmt"
	"slices"

	"drover/models/spec"
)

// itemRoot is the name under which a state finds the item of its ForEach.
const itemRoot = "item"

// entry is one item of a ForEach, with how messages refer to it.
type entry struct {
	item  spec.Value
	label string
}

// entries resolves a state's ForEach. It returns false if that needs something not known yet.
func (r *resolver) entries(state spec.State) ([]entry, bool, error) {
	r.open, r.secretive = false, false
	v, err := r.value(state.ForEach)
	switch {
	case r.secretive:
		return nil, false, errors.New("cannot use a secret: use it in Properties")
	case err != nil:
		return nil, false, err
	case r.open:
		return nil, false, nil
	case v.Kind() != spec.List && v.Kind() != spec.Object:
		return nil, false, fmt.Errorf("must be a list, a mapping or a placeholder for one, as in {{ users }}, not %s", v.Kind())
	}
	if r.items += len(v.Items()) + len(v.Fields()); r.exhausted() {
		return nil, false, r.limit()
	}
	var entries []entry
	for i, item := range v.Items() {
		if !item.IsZero() {
			entries = append(entries, entry{item, fmt.Sprintf("item %d", i+1)})
		}
	}
	for _, key := range v.Fields().Names() {
		pair := spec.Values{"key": spec.StringValue(key), "value": v.Fields()[key]}
		entries = append(entries, entry{spec.ObjectValue(pair), "the item " + spec.Quote(key)})
	}
	return entries, true, nil
}

// Why a state, or one item of it, is left out.
const (
	whenIsFalse    = "left out: When is false"
	forEachIsEmpty = "left out: ForEach is empty"
)

// instances calls visit for a state, or with each of its items in place, until it
// fails. It passes over what cannot be decided yet. leftOut is why not to run it, if so.
func (r *resolver) instances(state spec.State, visit func(leftOut string) error) error {
	defer r.enter(false, spec.Value{})
	when, err := r.condition(state)
	if err != nil {
		return spec.Invalid("When", "%s", err)
	}
	// A condition that does not read the item comes first, so that it can guard the list.
	whole, err := r.decide(when)
	switch {
	case err != nil:
		return err
	case whole == excluded:
		return visit(whenIsFalse)
	case state.ForEach.IsZero() && whole == included:
		return visit("")
	case state.ForEach.IsZero() || whole == undecided && !slices.Contains(when.Reads(), itemRoot):
		return nil
	}

	entries, known, err := r.entries(state)
	if err != nil {
		var errs spec.Errors
		errs.Nest("ForEach", err)
		return errs
	}
	if known && len(entries) == 0 {
		return visit(forEachIsEmpty)
	}
	for _, e := range entries {
		r.enter(true, e.item)
		one := whole
		if one == undecided {
			one, err = r.decide(when)
		}
		switch one {
		case included:
			err = visit("")
		case excluded:
			err = visit(whenIsFalse)
		}
		if err != nil {
			var errs spec.Errors
			errs.Nest("", err)
			for i := range errs {
				errs[i].Message = fmt.Sprintf("for %s: %s", e.label, errs[i].Message)
			}
			return errs
		}
	}
	return nil
}

// enter says whether item is a name, and what it stands for. That is null if it is not known yet.
func (r *resolver) enter(looping bool, item spec.Value) {
	r.looping, r.item = looping, item
	clear(r.itemAnswers)
}
