// Package template checks state templates, and turns them into resources for one node.
// Faults come back as spec.Errors.
package template

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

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
	// StandIns says that Secrets does not hold the real values, so that a property need not accept them.
	StandIns bool
}

// Validate checks all that can be known of t without parameter values, and puts
// its defaults and spellings into the form that is stored.
func Validate(t *spec.Template) error { return validate(t, false) }

// Prepare is Validate for a template that is resolved at once and not stored. It
// leaves to Resolve the properties that are the same there, and so reads them once.
func Prepare(t *spec.Template) error {
	if validate(t, true) != nil {
		return Validate(t) // which lists every fault
	}
	return nil
}

func validate(t *spec.Template, resolving bool) error {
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
	r := newResolver(*t, nil)
	for i := 0; i < len(t.States) && !errs.Full() && !r.exhausted(); i++ {
		errs.Nest(statePath(i), r.clean(&t.States[i], i, resolving))
	}
	errs.Nest("", cleanNames(t.States))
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
	// Counting first spares a refusal the work of the loops before the one that passes the limit.
	counter := newResolver(t, bound)
	for i, state := range t.States {
		if state.When != "" || state.ForEach.IsZero() || counter.exhausted() {
			continue
		}
		if _, _, err := counter.entries(state); counter.items > MaxItems {
			errs.Add(soleParameter(t, state, "ForEach"), "%s.ForEach: %s", statePath(i), err)
			return errs
		}
	}
	r := newResolver(t, bound)
	for i := 0; i < len(t.States) && !errs.Full() && !r.exhausted(); i++ {
		var faults spec.Errors
		faults.Nest("", r.check(t.States[i], i))
		for _, fault := range faults {
			errs.Add(soleParameter(t, t.States[i], fault.Path), "%s: %s", spec.JoinPath(statePath(i), fault.Path), fault.Message)
		}
	}
	return errs.Capped().Err()
}

// soleParameter returns the parameter that a fault at path in a state comes from, if there is just one.
func soleParameter(t spec.Template, state spec.State, path string) string {
	name, _ := strings.CutPrefix(path, "Properties.")
	text := state.Properties[name[:strings.IndexAny(name+".", ".[")]].Text()
	if strings.HasPrefix(path, "ForEach") || strings.Contains(text, itemRoot) {
		text += state.ForEach.Text()
	}
	found, _ := placeholders(text) // on a fault there are none, and so no name
	name = ""
	for _, p := range found {
		root := splitReference(p.reference)[0]
		if _, declared := t.Parameters[root]; !declared {
			continue
		}
		if name != "" && name != root {
			return ""
		}
		name = root
	}
	return name
}

// clean checks a state as it is written, whatever its condition and items, and gives it the proper
// spellings. Then it checks what is known of its resources.
func (r *resolver) clean(state *spec.State, index int, resolving bool) error {
	var errs spec.Errors
	state.When = strings.TrimSpace(state.When)
	if _, err := r.condition(*state); err != nil {
		errs.Nest("When", err)
	}
	if !state.ForEach.IsZero() {
		// The items are counted when they are visited.
		counted := r.items
		_, _, err := r.entries(*state)
		errs.Nest("ForEach", err)
		r.items = counted
	}
	if state.Timeout < 0 || time.Duration(state.Timeout) > resources.MaxTimeout {
		errs.Add("Timeout", "is at most %s", spec.Duration(resources.MaxTimeout))
	}
	if state.Render != "" && state.Render != spec.RenderGo {
		errs.Add("Render", "%s is not allowed: %s", spec.Quote(string(state.Render)), spec.Offer(state.Render.Choices()))
	} else if state.Render != "" && !slices.ContainsFunc(state.Properties.Names(), isRendered) {
		errs.Add("Render", "applies to the property %s, which this state lacks", rendered)
	}
	if state.Literal && (state.Render != "" || !state.ForEach.IsZero()) {
		errs.Add("Literal", "cannot go with Render or ForEach, which need placeholders")
	}

	if resolving && state.When == "" && state.ForEach.IsZero() && settled(*state) {
		return errs.Err()
	}
	r.enter(!state.ForEach.IsZero(), spec.Value{})
	p, err := r.properties(*state)
	r.enter(false, spec.Value{})
	errs.Nest("", err)
	errs.Nest("", resources.CheckSecrets(state.ResourceType, p.secretive))
	// A page is stored as written, even if it needs nothing that is unknown.
	for name := range state.Properties {
		if state.Render != "" && isRendered(name) {
			p.open = append(p.open, name)
		}
	}
	pending := among(state.Properties, p.open)
	errs.Nest("", resources.Clean(state, pending))
	switch {
	case len(errs) > 0:
		return errs
	case state.When == "" && state.ForEach.IsZero():
		return r.claimSettled(*state, index, pending)
	}
	return r.check(*state, index)
}

// check resolves what it can of each resource that a state is known to give, and validates that much.
func (r *resolver) check(state spec.State, index int) error {
	return r.instances(state, func(leftOut string) error {
		if leftOut != "" {
			return nil
		}
		var errs spec.Errors
		p, err := r.properties(state)
		errs.Nest("", err)
		one := state
		one.Properties = p.values
		pending := among(p.values, p.open)
		if errs.Nest("", resources.Clean(&one, pending)); len(errs) > 0 {
			return errs
		}
		return r.claimSettled(one, index, pending)
	})
}

// claimSettled makes a valid state's claims, if they are known already. They are for a
// File that stands without its pending properties. With other types, any of those may
// be what tells two claims apart.
func (r *resolver) claimSettled(state spec.State, index int, pending func(spec.Value) bool) error {
	for name, value := range state.Properties {
		if !pending(value) {
			continue
		}
		if strings.TrimPrefix(state.ResourceType, "ACS:") != "File" {
			return nil
		}
		state.Properties = without(state.Properties, []string{name})
	}
	if resource, err := resources.Build(state); err == nil {
		return r.claim(resource, index)
	}
	return nil
}

// UsesFacts reports whether resolving t may need any fact. It may say yes in vain.
func UsesFacts(t spec.Template) bool {
	mentions := func(text string) bool { return strings.Contains(text, "{{") && strings.Contains(text, factsRoot) }
	for _, state := range t.States {
		if state.Render != "" || strings.Contains(state.When, factsRoot) || mentions(state.ForEach.Text()) {
			return true
		}
		for _, value := range state.Properties {
			if !state.Literal && mentions(value.Text()) {
				return true
			}
		}
	}
	return false
}

func statePath(index int) string { return fmt.Sprintf("States[%d]", index) }

func parameterNames(t spec.Template) []string { return slices.Sorted(maps.Keys(t.Parameters)) }
