package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/policies"
)

var planParam = param("plan", "The `plan` of a dry run. With it, the removal is refused with 409 if its outcome would differ", oneText)

func (s *server) mountActiveModels() {
	list(s, route{path: "/active-models", id: "list-active-models", summary: "List active models", needs: spec.PermitRead},
		policies.ActiveModelSchema, s.Policies.ActiveModels)
	show(s, route{path: "/active-models/{ref}", id: "show-active-model", summary: "Show an active model with its model, node and log; its node's name names it too", needs: spec.PermitRead},
		s.Policies.ActiveModel)
	listOf(s, route{path: "/active-models/{ref}/log", id: "list-active-model-log", summary: "List an active model's log, oldest first", needs: spec.PermitLogs},
		policies.LogSchema, s.Policies.LogOf)
	// Under /active-models, its name would hide a node's.
	list(s, route{path: "/active-model-logs", id: "list-active-model-logs", summary: "List the logs of all active models, merged, oldest first", needs: spec.PermitLogs},
		policies.LogSchema, s.Policies.Log)

	s.decision("approve", "Let an active model that waits for a person go on", s.Policies.Approve)
	s.decision("reject", "Fail an active model that waits for a person", s.Policies.Reject)
	handle(s, route{
		method: http.MethodPost, path: "/active-models/{ref}/retry", id: "retry-active-model", summary: "Start a failed active model again at the step that failed",
		needs: spec.PermitOperate,
	}, func(c *call) (models.ActiveModel, error) { return s.Policies.Retry(c.ctx, c.actor, c.ref) })

	handle(s, route{
		method: http.MethodDelete, path: "/active-models/{ref}", id: "delete-active-model", summary: "Remove an active model, so that its node faces the policy table afresh",
		needs: spec.PermitOperate, params: []*huma.Param{dryRunParam, planParam},
	}, func(c *call) (models.Removal, error) {
		return s.removeActiveModels(c, spec.Removal{ActiveModels: []string{c.ref}, Plan: strings.TrimSpace(c.params.Get(planParam.Name))})
	})
	handle(s, route{
		method: http.MethodPost, path: "/active-models/remove", id: "remove-active-models", summary: "Remove a selection of active models, a policy's or all; all or nothing",
		needs: spec.PermitOperate, params: []*huma.Param{dryRunParam}, body: bodyOf[spec.Removal](s),
	}, func(c *call) (models.Removal, error) {
		return withBody(c, func(in spec.Removal) (models.Removal, error) { return s.removeActiveModels(c, in) })
	})
}

func (s *server) decision(verb, summary string, decide func(context.Context, models.Actor, string, spec.Decision) (models.ActiveModel, error)) {
	handle(s, route{
		method: http.MethodPost, path: "/active-models/{ref}/" + verb, id: verb + "-active-model", summary: summary,
		needs: spec.PermitOperate, body: optionalBodyOf[spec.Decision](s),
	}, func(c *call) (models.ActiveModel, error) {
		return withOptionalBody(c, func(in spec.Decision) (models.ActiveModel, error) { return decide(c.ctx, c.actor, c.ref, in) })
	})
}

func (s *server) removeActiveModels(c *call, in spec.Removal) (models.Removal, error) {
	dryRun, err := c.dryRun()
	if err != nil {
		return models.Removal{}, err
	}
	return s.Policies.Remove(c.ctx, c.actor, in, dryRun)
}
