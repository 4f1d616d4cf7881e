package template

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"drover/models/spec"
	"drover/services/resources"
)

// cleanNames checks each state's Name and Notify, and spells the latter as the former.
func cleanNames(states []spec.State) error {
	var errs spec.Errors
	var names []string
	named := map[string]int{}
	for i := range states {
		state := &states[i]
		state.Name = strings.TrimSpace(state.Name)
		first, taken := named[nameKey(state.Name)]
		switch path := statePath(i) + ".Name"; {
		case state.Name == "" || errs.Full():
		case len(state.Name) > spec.MaxName:
			errs.Add(path, "has at most %d characters", spec.MaxName)
		case strings.ContainsFunc(state.Name, unicode.IsControl):
			errs.Add(path, "%s has a line break or another control character", spec.Quote(state.Name))
		case strings.Contains(state.Name, "{{"):
			errs.Add(path, "takes no placeholders: reports add what tells the items of a ForEach apart")
		case taken:
			errs.Add(path, "%s is already the Name of %s", spec.Quote(state.Name), statePath(first))
		default:
			named[nameKey(state.Name)], names = i, append(names, state.Name)
		}
	}
	targets := make([][]int, len(states))
	for i := 0; i < len(states) && !errs.Full(); i++ {
		var proper []string
		for j, written := range states[i].Notify {
			parts := []string{strings.TrimSpace(written)}
			if _, whole := named[nameKey(parts[0])]; !whole {
				parts = spec.SplitList(written)
			}
			for _, name := range parts {
				target, found := named[nameKey(name)]
				switch path := fmt.Sprintf("%s.Notify[%d]", statePath(i), j); {
				case errs.Full():
				case !found:
					errs.Add(path, "no state has the Name %s: %s", spec.Quote(name), spec.Suggest(name, names))
				case !slices.Contains(targets[i], target):
					errs.Nest(path, resources.CheckReacts(states[target]))
					targets[i], proper = append(targets[i], target), append(proper, states[target].Name)
				}
			}
		}
		states[i].Notify = proper
	}
	if i, found := findCircle(targets); found {
		errs.Add(statePath(i)+".Notify", "leads back to %s itself, which would then act without end", spec.Quote(states[i].Name))
	}
	return errs.Err()
}

// nameKey is alike for names that a person could not tell apart, or that differ in case or spacing.
func nameKey(name string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(name)), " "))
}

// findCircle returns a state from which targets lead back to it.
func findCircle(targets [][]int) (at int, found bool) {
	open, done := make([]bool, len(targets)), make([]bool, len(targets))
	var visit func(i int) bool
	visit = func(i int) bool {
		if at = i; open[i] || done[i] {
			return open[i]
		}
		open[i] = true
		if slices.ContainsFunc(targets[i], visit) {
			return true
		}
		open[i], done[i] = false, true
		return false
	}
	for i := range targets {
		if visit(i) {
			return at, true
		}
	}
	return 0, false
}
