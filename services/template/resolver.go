package template

import (
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"drover/models/expr"
	"drover/models/spec"
	"drover/services/resources"
)

// resolver fills in placeholders, in one pass: what it puts in is never read again.
// It works with as much as is known, and checks the names of the rest.
type resolver struct {
	budget
	declared map[string]spec.Parameter
	names    []string    // of the declared parameters
	bound    spec.Values // nil until a configuration gives values
	machine  spec.Values // "node" and "facts"; nil away from a node
	secrets  map[string]string
	standIns bool
	// looping is set within a ForEach, whose item is null while it is not known.
	looping bool
	item    spec.Value

	// open is set on meeting a placeholder whose value is not known yet, and secretive on meeting a secret.
	open, secretive bool

	claims    resources.Holders[holder]
	claimants int

	// What has been worked out already.
	answers, itemAnswers map[string]answer
	pages                map[pageKey]*page
	plain                map[string]any
	subject              *expr.Subject
}

// answer is what a reference stands for. Its value is null if that is not known yet.
type answer struct {
	value  spec.Value
	text   string
	secret bool
}

func newResolver(t spec.Template, bound spec.Values) *resolver {
	return &resolver{
		budget: budget{began: time.Now()}, declared: t.Parameters, names: parameterNames(t), bound: bound, claims: resources.Holders[holder]{},
		answers: map[string]answer{}, itemAnswers: map[string]answer{}, pages: map[pageKey]*page{},
	}
}

// filled is a resolved copy of a state's properties.
type filled struct {
	values spec.Values
	// open names those that cannot be resolved in full, which stay as written, and secretive those that use a secret.
	open, secretive []string
}

func isRendered(property string) bool {
	return strings.EqualFold(strings.TrimSpace(property), rendered)
}

// settled reports whether a state's properties surely have nothing to fill in.
func settled(state spec.State) bool {
	for _, v := range state.Properties {
		if !isScalar(v) || strings.Contains(v.Text(), "{{") {
			return false
		}
	}
	return state.Render == ""
}

// properties may return the state's own values, so they must not be changed.
func (r *resolver) properties(state spec.State) (filled, error) {
	// In a loop, even text without placeholders is charged for.
	if state.Literal || !r.looping && settled(state) {
		return filled{values: state.Properties}, nil
	}
	p := filled{values: maps.Clone(state.Properties)}
	var errs spec.Errors
	for _, name := range p.values.Names() {
		if errs.Full() {
			break
		}
		r.open, r.secretive = false, false
		fill := r.value
		if state.Render != "" && isRendered(name) {
			fill = r.render
		}
		v, err := fill(p.values[name])
		if err != nil {
			errs.Nest("Properties."+name, err)
		}
		if err != nil || r.open {
			p.open = append(p.open, name)
		} else {
			p.values[name] = v
		}
		if r.secretive {
			p.secretive = append(p.secretive, name)
		}
	}
	return p, errs.Err()
}

func (r *resolver) value(v spec.Value) (spec.Value, error) {
	var errs spec.Errors
	var err error
	if r.looping {
		// Each item gets a copy of even what has no placeholder.
		size := itemCost
		if isScalar(v) {
			size += len(v.Text())
		}
		if err := r.spend(size); err != nil {
			return v, err
		}
	}
	switch v.Kind() {
	case spec.String:
		return r.text(v.Text())
	case spec.List:
		items := make([]spec.Value, len(v.Items()))
		for i := 0; i < len(items) && !errs.Full(); i++ {
			if items[i], err = r.value(v.Items()[i]); err != nil {
				errs.Nest(fmt.Sprintf("[%d]", i), err)
			}
		}
		v = spec.ListValue(items...)
	case spec.Object:
		fields := make(spec.Values, len(v.Fields()))
		for _, name := range v.Fields().Names() {
			fields[name], err = r.value(v.Fields()[name])
			if errs.Nest(name, err); errs.Full() {
				break
			}
		}
		v = spec.ObjectValue(fields)
	}
	return v, errs.Err()
}

func (r *resolver) text(text string) (spec.Value, error) {
	found, err := placeholders(text)
	if len(found) == 0 {
		return spec.StringValue(text), err
	}
	// Everything is looked up and measured before anything is built.
	var errs spec.Errors
	failed, size := map[string]bool{}, 0
	for _, p := range found {
		if failed[p.reference] || errs.Full() {
			continue
		}
		a, err := r.answer(p.reference)
		if err != nil {
			failed[p.reference] = true
			errs.Add("", "{{ %s }}: %s", p.reference, err)
		}
		r.open, r.secretive = r.open || a.value.IsZero(), r.secretive || a.secret
		size += len(a.text)
	}
	errs.Nest("", r.spend(size))
	switch {
	case len(errs) > 0 || r.open:
		return spec.Value{}, errs.Err()
	case found[0].fills(text):
		return r.answersTo(found[0].reference)[found[0].reference].value, nil
	}
	var out strings.Builder
	out.Grow(len(text) + size)
	at := 0
	for _, p := range found {
		out.WriteString(text[at:p.start])
		out.WriteString(r.answersTo(p.reference)[p.reference].text)
		at = p.end
	}
	out.WriteString(text[at:])
	return spec.StringValue(out.String()), nil
}

// answersTo returns where the answer to a reference is kept. A parameter whose name
// merely starts like the item's is only looked up more often.
func (r *resolver) answersTo(reference string) map[string]answer {
	if strings.HasPrefix(reference, itemRoot) {
		return r.itemAnswers
	}
	return r.answers
}

func splitReference(reference string) []string {
	return strings.FieldsFunc(reference, func(r rune) bool { return r == '.' || r == '[' || r == ']' })
}

func (r *resolver) answer(reference string) (a answer, err error) {
	if a, ok := r.answersTo(reference)[reference]; ok {
		return a, nil
	}
	path := splitReference(reference)
	if _, declared := r.declared[secretRoot]; path[0] == secretRoot && (len(path) > 1 || !declared) {
		a.secret = true
		a.value, err = r.secret(path)
	} else {
		a.value, err = r.lookUp(path)
	}
	if err == nil {
		a.text = a.value.Text()
		r.answersTo(reference)[reference] = a
	}
	return a, err
}

func (r *resolver) lookUp(path []string) (spec.Value, error) {
	name := path[0]
	if name == nodeRoot || name == factsRoot {
		if err := checkMachinePath(path); err != nil || r.machine == nil {
			return spec.Value{}, err
		}
		return follow(r.machine[name], path, "this node has no")
	}
	if err := r.knows(name); errors.Is(err, errUndeclared) {
		return spec.Value{}, fmt.Errorf("%w: add it to Parameters or, %s", err, literalHint)
	} else if err != nil {
		return spec.Value{}, err
	}
	v := r.item
	if name != itemRoot {
		v = r.bound[name]
		if kind := r.declared[name].Type; len(path) > 1 && kind != spec.TypeJSON && kind != spec.TypeList {
			return spec.Value{}, errors.New("only a parameter of Type Json or List has parts")
		}
	}
	if v.IsZero() {
		return v, nil
	}
	return follow(v, path, "there is no")
}

var errUndeclared = errors.New("is not a declared parameter")

// knows returns nil if name is a parameter or is built in.
func (r *resolver) knows(name string) error {
	if _, declared := r.declared[name]; declared || name == nodeRoot || name == factsRoot || name == itemRoot && r.looping {
		return nil
	}
	if name == itemRoot {
		return errors.New("only the properties and the condition of a state with ForEach have an item")
	}
	if nearest, ok := spec.Nearest(name, slices.Concat(r.names, []string{nodeRoot, factsRoot, secretRoot})); ok {
		return fmt.Errorf("%s is not a declared parameter: did you mean %s?", spec.Quote(name), spec.Quote(nearest))
	}
	return fmt.Errorf("%s %w", spec.Quote(name), errUndeclared)
}

// hasAll reports whether the values behind names are known.
func (r *resolver) hasAll(names iter.Seq[string]) bool {
	for name := range names {
		known := r.bound != nil
		switch name {
		case nodeRoot, factsRoot:
			known = r.machine != nil
		case itemRoot:
			known = !r.item.IsZero()
		}
		if !known {
			return false
		}
	}
	return true
}
