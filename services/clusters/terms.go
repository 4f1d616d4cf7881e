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
	// Plan, if set, refuses a request unless this is the PlanOf what it destroys.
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

// KeepTo refuses a request that destroys other machines than its plan, if it has one.
func KeepTo(plan string, destroys []models.NodeRef) error {
	if plan != "" && plan != PlanOf(destroys) {
		return models.Refuse(models.Conflict, "nothing was changed, because this would now destroy other machines than its dry run named")
	}
	return nil
}

// PlanOf returns a digest of the machines that a request destroys.
func PlanOf(destroys []models.NodeRef) string {
	ids := make([]string, len(destroys))
	for i, n := range destroys {
		ids[i] = n.ID.String()
	}
	slices.Sort(ids)
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, ids)))
}
