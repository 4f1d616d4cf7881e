package console

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/rollouts"
)

func (s *Console) mountRollouts(r router) {
	r.page("/configurations/:id/rollout", spec.PermitRead, s.rolloutNodes)
	r.post("/configurations/:id/halt", spec.PermitOperate, s.halt)
	r.get("/configurations/:id/resume", spec.PermitOperate, s.askToResume)
	r.post("/configurations/:id/resume", spec.PermitOperate, s.resumeRollout)
	r.post("/configurations/:id/rollback/preview", spec.PermitOperate, s.askToRollBack)
	r.post("/configurations/:id/rollback", spec.PermitOperate, s.rollBack)
}

// rollout reads how a configuration's latest change stands.
func (s *Console) rollout(v *visit, c models.Configuration) (rollouts.Progress, error) {
	id := c.ID.String()
	counts, err := s.States.RolloutBatches(v.ctx, v.actor, id)
	// The failed come first, so the few that are listed are among these however many nodes there are.
	members, listErr := s.States.RolloutNodes(v.ctx, v.actor, id, query.List{Limit: rollouts.MaxCells})
	return rollouts.Progress{Configuration: c, Counts: counts, Members: members}, errors.Join(err, listErr)
}

func (s *Console) rolloutNodes(v *visit) (layout.Page, error) {
	c, err := s.States.Configuration(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	page, err := listed(v, func(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.RolloutNode], error) {
		return s.States.RolloutNodes(ctx, actor, v.ref, list)
	})
	return layout.Page{Title: "Roll-out of " + c.Name, Body: rollouts.Nodes(v.url, c, page)}, err
}

func (s *Console) halt(v *visit) error {
	c, err := s.States.Halt(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.done("Halted the roll-out of " + c.Name + ".")
}

func (s *Console) askToResume(v *visit) error {
	c, err := s.States.Configuration(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.review(rollouts.Resume(c))
}

func (s *Console) resumeRollout(v *visit) error {
	c, err := s.States.Resume(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.done("The roll-out of " + c.Name + " goes on.")
}

func (s *Console) askToRollBack(v *visit) error {
	f := v.form(ui.ReviewID)
	back, err := s.States.RollBack(v.ctx, v.actor, v.ref, baseOf(f), true)
	if err != nil {
		return movedOn(err, f)
	}
	return v.review(rollouts.RollBack(strings.TrimSuffix(v.url.Path, "/preview"), f, back))
}

func (s *Console) rollBack(v *visit) error {
	f := v.form(ui.ReviewID)
	back, err := s.States.RollBack(v.ctx, v.actor, v.ref, baseOf(f), false)
	if err != nil {
		return movedOn(err, f)
	}
	return v.done(fmt.Sprintf("Rolled back revision %d on %s.", back.From, ui.Count(back.Reaches.Total, "node")))
}

// movedOn words the refusal of a rollback whose revision is no longer the latest.
func movedOn(err error, f ui.Form) error {
	if models.Refused(err, models.Stale) {
		return models.Refuse(models.Stale, "nothing was rolled back, because revision %d is no longer the latest", *baseOf(f))
	}
	return err
}
