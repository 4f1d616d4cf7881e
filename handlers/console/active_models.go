package console

import (
	"net/url"
	"path"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	"drover/views/activemodels"
	ui "drover/views/components"
	"drover/views/layout"
)

func (s *Console) mountActiveModels(r router) {
	r.page("/active-models", spec.PermitRead, s.activeModelList)
	r.still(activemodels.LogPath, spec.PermitLogs, s.activeModelLogs)
	r.page("/active-models/:id", spec.PermitRead, s.activeModel)
	r.post("/active-models/:id/decision", spec.PermitOperate, s.decide)
	r.post("/active-models/:id/retry", spec.PermitOperate, s.retryActiveModel)
	r.post("/active-models/remove/preview", spec.PermitOperate, func(v *visit) error { return s.previewRemoval(v, false) })
	r.post("/active-models/remove", spec.PermitOperate, s.removeActiveModels)
}

// policyFilter returns the choices of a list's filter. That is no live part, so a socket is spared them.
func (s *Console) policyFilter(v *visit) ([]models.Policy, error) {
	if v.tail != nil {
		return nil, nil
	}
	return s.policyTable(v)
}

func (s *Console) activeModelList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Policies.ActiveModels)
	if err != nil {
		return layout.Page{}, err
	}
	tally, err := s.Policies.Tally(v.ctx, v.actor)
	if err != nil {
		return layout.Page{}, err
	}
	choices, err := s.policyFilter(v)
	return layout.Page{Title: "Active models", Body: activemodels.List(v.url, page, tally, choices)}, err
}

func (s *Console) activeModelLogs(v *visit) (layout.Page, error) {
	choices, err := s.policyFilter(v)
	return layout.Page{Title: "Logs of active models", Body: activemodels.Log(choices)}, err
}

func (s *Console) activeModel(v *visit) (layout.Page, error) {
	a, err := s.Policies.ActiveModel(v.ctx, v.actor, v.ref)
	if models.Refused(err, models.NotFound) && v.tail == nil && s.onTimeline(v) {
		return layout.Page{}, movedError(ui.Link("/logs", "subject", v.ref))
	}
	var machine *models.Machine
	if err == nil {
		machine, err = s.hardwareOf(v, a.NodeID)
	}
	// The page's form belongs to this one, and not to the next that its node gets.
	v.ref = a.ID.String()
	return layout.Page{Title: a.Title() + " on " + a.NodeName, Body: activemodels.Show(a, machine)}, err
}

// onTimeline reports whether the visitor can read lines of the active model that the address names by id. They outlive its removal.
func (s *Console) onTimeline(v *visit) bool {
	if uuid.Validate(v.ref) != nil {
		return false
	}
	page, err := s.Events.List(v.ctx, v.actor, query.List{Limit: 1}.Where("subject", v.ref).Where("kind", "active_model"))
	return err == nil && len(page.Items) > 0
}

func (s *Console) decide(v *visit) error {
	f := v.form("")
	var decision spec.Decision
	if err := spec.DecodeForm(f.Values, &decision); err != nil {
		return err
	}
	answer, notice := s.Policies.Approve, "Approved "
	if verb := models.ModelAction(f.Values.Get("verb")); verb == models.ActReject {
		answer, notice = s.Policies.Reject, "Rejected "
	} else if verb != models.ActApprove {
		return spec.Invalid("", "choose Approve or Reject")
	}
	a, err := answer(v.ctx, v.actor, v.ref, decision)
	if err != nil {
		return err
	}
	return v.done(notice + a.NodeName + ".")
}

func (s *Console) retryActiveModel(v *visit) error {
	a, err := s.Policies.Retry(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	return v.done("Trying " + a.Step + " again on " + a.NodeName + ".")
}

func readRemoval(v *visit) spec.Removal {
	fields := v.form("").Values
	return spec.Removal{ActiveModels: fields["selected"], All: fields.Get("all") == "true", Policy: fields.Get("policy"), Plan: fields.Get("plan")}
}

func (s *Console) previewRemoval(v *visit, changed bool) error {
	in := readRemoval(v)
	in.Plan = ""
	plan, err := s.Policies.Remove(v.ctx, v.actor, in, true)
	if err != nil {
		return err
	}
	return v.review(activemodels.Removal(in, plan, changed))
}

// removeActiveModels carries out the plan that was shown, or shows the one that holds now.
func (s *Console) removeActiveModels(v *visit) error {
	in := readRemoval(v)
	if in.Plan == "" {
		return s.previewRemoval(v, false)
	}
	done, err := s.Policies.Remove(v.ctx, v.actor, in, false)
	if models.Refused(err, models.Stale) {
		return s.previewRemoval(v, true)
	} else if err != nil {
		return err
	}
	notice := "Removed " + ui.Count(done.Removed.Total, "active model") + "."
	// A list stays as it is filtered. An active model's own page is gone, and its node's shows what came next.
	if from, err := url.Parse(v.echo.Request().Header.Get("HX-Current-URL")); err == nil && path.Dir(from.Path) == "/active-models" && done.Removed.Total == 1 {
		return v.goTo(ui.NodeURL(done.Removed.Nodes[0].ID), notice)
	}
	return v.done(notice)
}
