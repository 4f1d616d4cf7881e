// Package template checks state templates, and turns them into resources for one node.
// Faults come back as spec.Errors.
package template

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/resources"
)

// Scope is what placeholders can name.
type Scope struct {
	// Parameters are as given; Resolve binds them.
	Parameters spec.Values
	Node       protocol.Node
	Facts      spec.Values
	// Secrets holds each value by its name in lower case.
	Secrets map[string]string
}

// Validate checks all that can be known of t without parameter values, and puts
// its defaults and spellings into the form that is stored.
func Validate(t *spec.Template) error {
	var errs spec.Errors
	if version := strings.TrimSpace(t.FormatVersion); version == "" || strings.EqualFold(version, spec.FormatVersion) {
		t.FormatVersion = spec.FormatVersion
	} else {
		errs.Add("FormatVersion", "%s is not a known format: use %s", spec.Quote(version), spec.FormatVersion)
	}
	for _, name := range parameterNames(*t) {
		p := t.Parameters[name]
		errs.Nest("Parameters."+name, cleanParameter(name, &p))
		t.Parameters[name] = p
	}
	if len(t.States) == 0 {
		errs.Add("States", "a template needs at least one state")
	}
	r, paths := newResolver(*t, nil), claims{}
	for i := 0; i < len(t.States) && !errs.Full(); i++ {
		errs.Nest(statePath(i), r.check(&t.States[i], i, paths))
	}
	return errs.Capped().Err()
}

// Check reports whether given suits t: it binds the values, then checks each
// property that they settle. A fault's path is the name of the parameter to
// change, or empty if no one parameter is to blame.
func Check(t spec.Template, given spec.Values) error {
	bound, err := Bind(t, given)
	if err != nil {
		return err
	}
	var errs spec.Errors
	r, paths := newResolver(t, bound), claims{}
	for i := 0; i < len(t.States) && !errs.Full() && !r.exhausted(); i++ {
		state := t.States[i]
		var faults spec.Errors
		faults.Nest("", r.check(&state, i, paths))
		for _, fault := range faults {
			property := t.States[i].Properties[strings.TrimPrefix(fault.Path, "Properties.")]
			errs.Add(soleParameter(t, property), "%s: %s", spec.JoinPath(statePath(i), fault.Path), fault.Message)
		}
	}
	return errs.Capped().Err()
}

// soleParameter returns the parameter that a property uses, if there is just one.
func soleParameter(t spec.Template, property spec.Value) string {
	found, _ := placeholders(property.Text()) // on a fault there are none, and so no name
	name := ""
	for _, p := range found {
		if _, declared := t.Parameters[p.reference]; !declared {
			continue
		}
		if name != "" && name != p.reference {
			return ""
		}
		name = p.reference
	}
	return name
}

// Resolved is one resource of a template as a node gets it.
type Resolved struct {
	// State has no placeholders left.
	State    spec.State
	Resource resources.Resource
}

// Resolve returns the resources that t describes for one node, in order. It leaves t as it is.
func Resolve(t spec.Template, scope Scope) ([]resources.Resource, error) {
	expanded, err := Expand(t, scope)
	var built []resources.Resource
	for _, one := range expanded {
		built = append(built, one.Resource)
	}
	return built, err
}

// Expand is Resolve, with the state that each resource was built from.
func Expand(t spec.Template, scope Scope) ([]Resolved, error) {
	bound, err := Bind(t, scope.Parameters)
	if err != nil {
		return nil, err
	}
	r, paths := newResolver(t, bound), claims{}
	r.machine, r.secrets = machineValues(scope), scope.Secrets
	var errs spec.Errors
	expanded := make([]Resolved, len(t.States))
	for i := 0; i < len(t.States) && !errs.Full() && !r.exhausted(); i++ {
		one := &expanded[i]
		one.State = t.States[i]
		if one.State.Properties, _, err = r.properties(one.State); err == nil {
			if one.Resource, err = resources.Build(one.State); err == nil {
				err = paths.claim(one.Resource, i)
			}
		}
		errs.Nest(statePath(i), err)
	}
	if len(errs) > 0 {
		return nil, errs.Capped()
	}
	return expanded, nil
}

// check resolves what it can of a state and validates that much. It gives the
// state a new set of properties, so a copy of a state can be checked without harm.
func (r *resolver) check(state *spec.State, index int, paths claims) error {
	var errs spec.Errors
	properties, open, err := r.properties(*state)
	errs.Nest("", err)
	state.Properties = properties
	// Looking for braces would not do: a parameter's value may hold some as plain text.
	pending := func(v spec.Value) bool { return slices.ContainsFunc(open, v.Equal) }
	errs.Nest("", resources.Clean(state, pending))
	if len(errs) > 0 {
		return errs
	}
	// If the state stands without its open properties, its paths are known already.
	settled := *state
	settled.Properties = maps.Clone(state.Properties)
	maps.DeleteFunc(settled.Properties, func(_ string, v spec.Value) bool { return pending(v) })
	if resource, err := resources.Build(settled); err == nil {
		return paths.claim(resource, index)
	}
	return nil
}

// claims says which state has each claim.
type claims resources.Holders[int]

func (c claims) claim(resource resources.Resource, index int) error {
	holders := resources.Holders[int](c)
	for _, claim := range resource.Claims() {
		if first, taken := holders.Rival(claim, index); taken {
			return fmt.Errorf("%s is already managed by %s", spec.Quote(claim.String()), statePath(first))
		}
		holders.Take(claim, index)
	}
	return nil
}

func statePath(index int) string { return fmt.Sprintf("States[%d]", index) }

func parameterNames(t spec.Template) []string { return slices.Sorted(maps.Keys(t.Parameters)) }
