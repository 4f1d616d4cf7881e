package clusters

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"drover/models"
)

// Terms let a caller see what a request destroys before agreeing to it.
type Terms struct {
	// DryRun answers with the action, and keeps nothing.
	DryRun bool
	// Plan, if set, refuses a request unless this is the PlanOf its action.
	Plan string
}

// Under returns a service whose methods that return an action keep to some terms. It is not to be run.
func (s *Service) Under(terms Terms) *Service {
	if terms == (Terms{}) {
		return s
	}
	bound := New(s.db, s.nodes, s.auth, s.key, s.opts)
	bound.Renewed, bound.terms = s.Renewed, terms
	return bound
}

// PlanOf returns a digest of the machines that an action destroys.
func PlanOf(a models.Action) string {
	ids := make([]string, len(a.Outputs.Destroys))
	for i, n := range a.Outputs.Destroys {
		ids[i] = n.ID.String()
	}
	slices.Sort(ids)
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, ids)))
}
