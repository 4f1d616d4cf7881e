package console

import (
	"cmp"
	"context"
	"net/http"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	operating "drover/services/operations"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/operations"
)

// shownResults is how many different results an operation's page holds. Each node's own is a click away.
const shownResults = 20

func (s *Console) mountOperations(r router) {
	r.page("/operations", spec.PermitRead, s.operationList)
	r.page("/operations/:id", spec.PermitRead, s.operationPage)
	r.post("/operations/:id/resume", spec.PermitOperate, s.resumeOperation)
	r.post("/operations/:id/cancel", spec.PermitOperate, s.cancelOperation)
	for _, kind := range operations.Kinds {
		path, needs := operations.StartPath(kind), spec.FleetOperation{Kind: kind}.Needs()
		r.question(path, needs,
			func(v *visit, f ui.Form) (templ.Component, error) { return s.askToStartOperation(v, f, kind) },
			func(v *visit, f ui.Form) error { return s.startOperation(v, f, kind) })
		r.post(path+"/plan", needs, func(v *visit) error {
			f := v.form(ui.ReviewID)
			plan, err := s.planOperation(v, f, kind)
			if err := tried(&f, err); err != nil {
				return err
			}
			return v.render(http.StatusOK, operations.Plan(plan, f.Errors))
		})
	}
}

func (s *Console) operationList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Operations.List)
	return layout.Page{Title: "Operations", Body: operations.List(v.url, page)}, err
}

func (s *Console) operationPage(v *visit) (layout.Page, error) {
	o, err := s.Operations.Get(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	d := operations.Detail{FleetOperation: o, URL: v.url}
	if operating.CanSeeResults(v.actor) {
		results, err := s.Operations.Results(v.ctx, v.actor, o.ID.String(), v.url.Query().Get(operations.ResultParam), shownResults)
		if d.Results = &results; err != nil {
			return layout.Page{}, err
		}
	}
	d.Nodes, err = listed(v, func(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.OperationNode], error) {
		list.Filter, _ = list.Filter.Take(operations.ResultParam)
		return s.Operations.Nodes(ctx, actor, o.ID.String(), list)
	})
	return layout.Page{Title: o.Name, Body: operations.Show(d)}, err
}

func (s *Console) resumeOperation(v *visit) error {
	if _, err := s.Operations.Resume(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.done("The operation goes on.")
}

func (s *Console) cancelOperation(v *visit) error {
	if _, err := s.Operations.Cancel(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.done("Asked it to stop.")
}

func (s *Console) readOperation(v *visit, f ui.Form, kind spec.OperationKind) (in spec.FleetOperation, err error) {
	typed, rollout := paced(f.Values)
	in.Rollout = rollout
	if err := spec.DecodeForm(typed, &in); err != nil {
		return in, err
	}
	if in.Kind, in.Targets = kind, selectionOf(f); len(in.Targets.Nodes) > 0 {
		// Ticked nodes that have since been deleted are left out.
		all, err := s.selected(v, f)
		in.Targets.Nodes = models.IDsOf(all).Strings()
		return in, err
	}
	return in, nil
}

func (s *Console) planOperation(v *visit, f ui.Form, kind spec.OperationKind) (models.OperationPlan, error) {
	in, err := s.readOperation(v, f, kind)
	if err != nil {
		return models.OperationPlan{}, err
	}
	// The plan does not depend on the command, which may not have been typed yet.
	if kind == spec.CommandOperation {
		in.Command = ":"
	}
	planned, err := s.Operations.Start(v.ctx, v.actor, in, true)
	return planned.Plan, err
}

func (s *Console) askToStartOperation(v *visit, f ui.Form, kind spec.OperationKind) (_ templ.Component, err error) {
	q := operations.Question{Form: f, Kind: kind, Timeout: operating.DefaultTimeout(kind)}
	f.Values.Set(ui.PaceField, cmp.Or(f.Values.Get(ui.PaceField), ui.RolloutFields(spec.Rollout{}).Get(ui.PaceField)))
	if q.Nodes, err = s.selected(v, f); err != nil {
		return nil, err
	}
	if kind == spec.UpgradeOperation && v.actor.Can(spec.PermitAuthor) {
		if q.Binaries, err = choicesOf(v, s.Images.List, only("kind", string(spec.AgentImage)), only("state", string(models.ImageReady))); err != nil {
			return nil, err
		}
	}
	// What is wrong with the fields is shown beside them once the form is sent.
	q.Plan, err = s.planOperation(v, f, kind)
	return operations.Ask(q), tried(&f, err)
}

func (s *Console) startOperation(v *visit, f ui.Form, kind spec.OperationKind) error {
	in, err := s.readOperation(v, f, kind)
	if err != nil {
		return err
	}
	started, err := s.Operations.Start(v.ctx, v.actor, in, false)
	if err != nil {
		return err
	}
	return v.goTo(operations.URL(started.ID), "")
}
