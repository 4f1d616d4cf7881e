package template

import (
	"fmt"
	"maps"
	"slices"

	"drover/models/spec"
	"drover/services/resources"
)

// Resolved is one resource of a template as a node gets it.
type Resolved struct {
	// State has no placeholders left, nor ForEach or Render. One that is left out has no Properties.
	State spec.State
	// Index is the place in the template of the state that it came from.
	Index int
	// LeftOut says why the node does not run it, if it does not.
	LeftOut  string
	Resource resources.Resource
}

// Resolve returns the resources that t describes for one node, in order. It leaves t as it is.
func Resolve(t spec.Template, scope Scope) ([]resources.Resource, error) {
	expanded, err := Expand(t, scope)
	if err != nil {
		return nil, err
	}
	built := make([]resources.Resource, len(expanded))
	for i, one := range expanded {
		built[i] = one.Resource
	}
	return built, nil
}

// Expand is Resolve, with the state that each resource was built from. It reads nothing but its arguments.
func Expand(t spec.Template, scope Scope) ([]Resolved, error) {
	bound, err := Bind(t, scope.Parameters)
	if err != nil {
		return nil, err
	}
	r := newResolver(t, bound)
	r.machine, r.secrets, r.standIns = machineValues(scope), scope.Secrets, scope.StandIns
	var errs spec.Errors
	expanded := make([]Resolved, 0, len(t.States))
	for i := 0; i < len(t.States) && !errs.Full() && !r.exhausted(); i++ {
		state, labels := t.States[i], map[string]int{}
		errs.Nest(statePath(i), r.instances(state, func(leftOut string) error {
			one, err := r.resolve(state, i, leftOut)
			if err != nil {
				return err
			}
			if r.looping && state.Name != "" {
				one.Resource.Label = state.Name + ": " + one.Resource.Label
				// A notification is kept under its label, so no two may share one.
				if labels[one.Resource.Label]++; labels[one.Resource.Label] > 1 {
					one.Resource.Label += fmt.Sprintf(" (%d)", labels[one.Resource.Label])
				}
			} else if state.Name != "" {
				one.Resource.Label = state.Name
			}
			expanded = append(expanded, one)
			return r.claim(one.Resource, i)
		}))
	}
	if len(errs) == 0 && r.exhausted() {
		errs.Nest("", r.limit())
	}
	if len(errs) > 0 {
		return nil, errs.Capped()
	}
	return expanded, nil
}

// resolve builds a state with the item at hand. The resource is labelled as if the state had no Name.
func (r *resolver) resolve(state spec.State, index int, leftOut string) (Resolved, error) {
	one := Resolved{State: state, Index: index, LeftOut: leftOut}
	one.State.ForEach, one.State.Render = spec.Value{}, ""
	if leftOut != "" {
		// Its properties may well need what this node lacks, and serve only to name it.
		state.Properties, state.Render = without(state.Properties, []string{rendered}), ""
		p, _ := r.properties(state)
		state.Properties, one.State.Properties = without(p.values, slices.Concat(p.open, p.secretive)), nil
		one.Resource = resources.Omit(resources.Label(state, statePath(index)), leftOut)
		return one, nil
	}

	p, err := r.properties(state)
	if err != nil {
		return one, err
	}
	one.State.Properties = p.values
	if len(p.secretive) == 0 {
		if one.Resource, err = resources.Build(one.State); state.Sensitive {
			one.Resource.Label = resources.Label(one.State, statePath(index))
		}
		return one, err
	}

	// Faults and names repeat values, so both are first worked out with the secrets left out.
	discreet := one.State
	one.State.Sensitive = true
	discreet.Properties = maps.Clone(p.values)
	for _, name := range p.secretive {
		discreet.Properties[name] = state.Properties[name]
	}
	if err := resources.Clean(&discreet, among(state.Properties, p.secretive)); err != nil {
		return one, err
	}
	discreet.Properties = without(p.values, p.secretive)
	if one.Resource, err = resources.Build(one.State); err == nil {
		one.Resource.Label = resources.Label(discreet, statePath(index))
		return one, nil
	}
	if r.standIns {
		one.Resource = resources.Omit(resources.Label(discreet, statePath(index)), "it needs the real secrets")
		return one, nil
	}
	var faults spec.Errors
	faults.Nest("", err)
	for i := range faults {
		faults[i].Message = "is not valid once its secrets are filled in; the reason could show them"
	}
	return one, faults
}

func without(values spec.Values, names []string) spec.Values {
	values = maps.Clone(values)
	for _, name := range names {
		delete(values, name)
	}
	return values
}

// among returns a test of whether a value is one of the named ones. Looking for
// braces would not do: a parameter's value may hold some as plain text.
func among(values spec.Values, names []string) func(spec.Value) bool {
	return func(v spec.Value) bool {
		return slices.ContainsFunc(names, func(name string) bool { return v.Equal(values[name]) })
	}
}

// holder is one resource, by its state and its place among all.
type holder struct{ state, serial int }

// claim refuses a resource that has a hold on what an earlier one has.
func (r *resolver) claim(resource resources.Resource, index int) error {
	r.claimants++
	own := holder{index, r.claimants}
	for _, claim := range resource.Claims() {
		rival, taken := r.claims.Rival(claim, own)
		switch {
		case taken && rival.state == index:
			return fmt.Errorf("%s is already managed by an earlier item", spec.Quote(resource.Describe(claim)))
		case taken:
			return fmt.Errorf("%s is already managed by %s", spec.Quote(resource.Describe(claim)), statePath(rival.state))
		}
		r.claims.Take(claim, own)
	}
	return nil
}
