package template

import (
	"errors"
	"slices"
	"strings"

	"drover/models/expr"
	"drover/models/spec"
)

// paramsRoot holds every parameter in a condition, for those whose names CEL cannot spell.
const paramsRoot = "params"

var parameterKinds = map[spec.ParameterType]spec.Kind{spec.TypeString: spec.String, spec.TypeBoolean: spec.Boolean, spec.TypeList: spec.List}

// condition compiles a state's When. It is nil for a state that has none.
func (r *resolver) condition(state spec.State) (*expr.Condition, error) {
	if strings.TrimSpace(state.When) == "" {
		return nil, nil
	}
	if found, _ := placeholders(state.When); len(found) > 0 { // any other fault is CEL's to explain
		return nil, errors.New("a condition has no placeholders: write " + found[0].reference + " without braces or quotes")
	}
	variables := map[string]spec.Kind{paramsRoot: spec.Object}
	for name, p := range r.declared {
		if strings.Contains(state.When, name) {
			variables[name] = parameterKinds[p.Type]
		}
	}
	if !state.ForEach.IsZero() {
		variables[itemRoot] = spec.Null
	}
	return expr.NewConditionWith(state.When, variables)
}

// verdict is what can be said of a condition so far.
type verdict int

const (
	undecided verdict = iota
	included
	excluded
)

func (r *resolver) decide(when *expr.Condition) (verdict, error) {
	if when == nil {
		return included, nil
	}
	if !r.hasAll(slices.Values(when.Reads())) {
		return undecided, nil
	}
	if r.subject == nil {
		r.subject = expr.NewSubject(r.machine[nodeRoot].Fields(), r.machine[factsRoot].Fields())
		r.subject.Set(paramsRoot, spec.ObjectValue(r.bound))
		for name, value := range r.bound {
			r.subject.Set(name, value)
		}
	}
	r.subject.Set(itemRoot, r.item)
	holds, err := when.Holds(r.subject)
	if err == nil {
		err = r.limit()
	}
	switch {
	case err != nil:
		return undecided, spec.Invalid("When", "%s", err)
	case holds:
		return included, nil
	}
	return excluded, nil
}
