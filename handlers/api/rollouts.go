package api

import (
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/states"
)

func (s *server) mountRollouts() {
	listOf(s, route{
		path: "/configurations/{ref}/rollout/nodes", id: "list-rollout-nodes", summary: "List the targets of a configuration's latest roll-out, failures first", needs: spec.PermitRead,
	}, states.RolloutNodeSchema, s.States.RolloutNodes)
	handle(s, route{
		method: http.MethodPost, path: "/configurations/{ref}/rollout/halt", id: "halt-rollout", summary: "Stop a roll-out from starting more batches", needs: spec.PermitOperate,
	}, func(c *call) (models.Configuration, error) { return s.States.Halt(c.ctx, c.actor, c.ref) })
	handle(s, route{
		method: http.MethodPost, path: "/configurations/{ref}/rollout/resume", id: "resume-rollout",
		summary: "Let a halted roll-out go on, or start one that waits for its start_at", needs: spec.PermitOperate,
	}, func(c *call) (models.Configuration, error) { return s.States.Resume(c.ctx, c.actor, c.ref) })
	handle(s, route{
		method: http.MethodPost, path: "/configurations/{ref}/rollback", id: "roll-back", summary: "Take a configuration's latest change back",
		needs: spec.PermitOperate, params: []*huma.Param{dryRunParam, ifVersionParam},
	}, s.rollBack)
}

func (s *server) rollBack(c *call) (back models.Rollback, err error) {
	dryRun, err := c.dryRun()
	if err != nil {
		return back, err
	}
	base, err := c.ifVersion()
	if err != nil {
		return back, err
	}
	return s.States.RollBack(c.ctx, c.actor, c.ref, base, dryRun)
}
