package template

import (
	"errors"
	"fmt"
	"maps"
	"strings"

	"drover/models/spec"
)

// MaxExpansion is how many bytes the placeholders of one template may add up to.
const MaxExpansion = 64 << 20

// resolver fills in placeholders, in one pass: what it puts in is never read again.
// It works with as much as is known, and checks the names of the rest.
type resolver struct {
	declared map[string]spec.Parameter
	names    []string    // of the declared parameters
	bound    spec.Values // nil until a configuration gives values
	machine  spec.Values // "node" and "facts"; nil away from a node
	secrets  map[string]string
	answers  map[string]answer
	expanded int
	// open is set on meeting a placeholder whose value is not known yet.
	open bool
}

// answer is what a reference stands for. Its value is null if that is not known yet.
type answer struct {
	value spec.Value
	text  string
}

func newResolver(t spec.Template, bound spec.Values) *resolver {
	return &resolver{declared: t.Parameters, names: parameterNames(t), bound: bound, answers: map[string]answer{}}
}

func (r *resolver) exhausted() bool { return r.expanded > MaxExpansion }

// properties returns a resolved copy of a state's properties. Those that cannot
// be resolved in full stay as written, and are listed in open too.
func (r *resolver) properties(state spec.State) (resolved spec.Values, open []spec.Value, err error) {
	resolved = maps.Clone(state.Properties)
	if state.Literal {
		return resolved, nil, nil
	}
	var errs spec.Errors
	for _, name := range resolved.Names() {
		if errs.Full() {
			break
		}
		r.open = false
		v, err := r.value(resolved[name])
		if err != nil {
			errs.Nest("Properties."+name, err)
		}
		if err != nil || r.open {
			open = append(open, resolved[name])
		} else {
			resolved[name] = v
		}
	}
	return resolved, open, errs.Err()
}

func (r *resolver) value(v spec.Value) (spec.Value, error) {
	var errs spec.Errors
	var err error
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
		r.open = r.open || a.value.IsZero()
		size += len(a.text)
	}
	if r.expanded += size; r.exhausted() {
		errs.Add("", "the template's placeholders expand to more than %d MiB", MaxExpansion>>20)
	}
	switch {
	case len(errs) > 0 || r.open:
		return spec.Value{}, errs.Err()
	case found[0].fills(text):
		return r.answers[found[0].reference].value, nil
	}
	var out strings.Builder
	out.Grow(len(text) + size)
	at := 0
	for _, p := range found {
		out.WriteString(text[at:p.start])
		out.WriteString(r.answers[p.reference].text)
		at = p.end
	}
	out.WriteString(text[at:])
	return spec.StringValue(out.String()), nil
}

func (r *resolver) answer(reference string) (answer, error) {
	if a, ok := r.answers[reference]; ok {
		return a, nil
	}
	v, err := r.lookUp(strings.FieldsFunc(reference, func(r rune) bool { return r == '.' || r == '[' || r == ']' }))
	if err != nil {
		return answer{}, err
	}
	a := answer{value: v, text: v.Text()}
	r.answers[reference] = a
	return a, nil
}

func (r *resolver) lookUp(path []string) (spec.Value, error) {
	name := path[0]
	if name == nodeRoot || name == factsRoot {
		if err := checkMachinePath(path); err != nil || r.machine == nil {
			return spec.Value{}, err
		}
		return follow(r.machine[name], path)
	}
	if _, declared := r.declared[name]; name == secretRoot && (len(path) > 1 || !declared) {
		return r.secret(path)
	}
	if _, ok := r.declared[name]; !ok {
		choices := r.names
		if len(path) > 1 {
			choices = []string{nodeRoot, factsRoot, secretRoot}
		}
		if nearest, ok := spec.Nearest(name, choices); ok {
			return spec.Value{}, fmt.Errorf("%s is not a declared parameter: did you mean %s?", spec.Quote(name), spec.Quote(nearest))
		}
		return spec.Value{}, fmt.Errorf("%s is not a declared parameter: add it to Parameters or, %s", spec.Quote(name), literalHint)
	}
	if len(path) > 1 {
		return spec.Value{}, errors.New("a parameter is used whole: declare the part as a parameter of its own")
	}
	return r.bound[name], nil
}
