package api

import (
	"net/http"

	"drover/models"
	"drover/models/spec"
	"drover/services/policies"
)

// Move is the body that puts a policy elsewhere in the table.
type Move struct {
	Position int `json:"position" doc:"Its place in the table afterwards, from 1"`
}

func (s *server) mountPolicies() {
	list(s, route{path: "/models", id: "list-models", summary: "List models", needs: spec.PermitRead}, policies.ModelSchema, s.Policies.Models)
	show(s, route{path: "/models/{ref}", id: "show-model", summary: "Show a model", needs: spec.PermitRead}, s.Policies.Model)
	remove(s, route{path: "/models/{ref}", id: "delete-model", summary: "Delete a model that no policy uses", needs: spec.PermitAuthor}, s.Policies.DeleteModel)
	definition[spec.Model, models.Model]{
		noun: "model", path: "/models", save: s.Policies.SaveModel, get: s.Policies.Model,
		name: func(m models.Model) string { return m.Name },
	}.mount(s)

	list(s, route{path: "/policies", id: "list-policies", summary: "List the policy table, in its order", needs: spec.PermitRead}, policies.PolicySchema, s.Policies.Policies)
	show(s, route{path: "/policies/{ref}", id: "show-policy", summary: "Show a policy", needs: spec.PermitRead}, s.Policies.Policy)
	remove(s, route{path: "/policies/{ref}", id: "delete-policy", summary: "Delete a policy; its active models stay", needs: spec.PermitAuthor}, s.Policies.DeletePolicy)
	definition[spec.Policy, models.Policy]{
		noun: "policy", path: "/policies", save: s.Policies.SavePolicy, get: s.Policies.Policy,
		name: func(p models.Policy) string { return p.Name },
	}.mount(s)
	handle(s, route{
		method: http.MethodPost, path: "/policies/{ref}/move", id: "move-policy", summary: "Put a policy at a position in the table",
		needs: spec.PermitAuthor, body: bodyOf[Move](s),
	}, func(c *call) (models.Policy, error) {
		return withBody(c, func(in Move) (models.Policy, error) { return s.Policies.MovePolicy(c.ctx, c.actor, c.ref, in.Position) })
	})

	show(s, route{path: "/nodes/{ref}/why", id: "explain-node", summary: "Explain each policy that a node fits or misses", needs: spec.PermitRead}, s.Policies.Why)
}
