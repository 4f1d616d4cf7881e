package console

import (
	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/runs"
)

func (s *Console) mountRuns(r router) {
	r.page("/runs/:id", spec.PermitRead, s.run)
	r.get("/configurations/:id/run", spec.PermitOperate, s.askToRun)
	r.post("/configurations/:id/run", spec.PermitOperate, s.runNow)
}

// checkedEditor adds an editor whose unsaved edit can also be checked on live nodes, at path/check.
func (r router) checkedEditor(e editor, prepare func(*visit, ui.Form) (saving, error)) {
	e.try = func(v *visit, f ui.Form, dryRun bool) ([]models.Change, error) {
		save, err := prepare(v, f)
		if err != nil {
			return nil, err
		}
		return tryAsShown(r.console.DB, v, f, dryRun, save)
	}
	r.editor(e)
	r.post(e.path+"/check", spec.PermitAuthor, func(v *visit) error {
		f := v.form(ui.EditorID)
		save, err := prepare(v, f)
		var run models.Run
		if err == nil {
			run, err = r.console.States.Preview(v.ctx, v.actor, func(tx *database.Tx) error {
				_, err := save(tx)
				return err
			})
		}
		if err == nil {
			return v.review(runs.Dialog(run))
		}
		outcome, err := e.refusal(f, err, true)
		if err != nil {
			return err
		}
		return e.redraw(v, outcome)
	})
}

func (s *Console) run(v *visit) (layout.Page, error) {
	run, err := s.States.Run(v.ctx, v.actor, v.ref)
	return layout.Page{Title: runs.Title(run), Body: runs.Page(run)}, err
}

// openRun returns the answers in the dialog that is open on a socket's page, if one is.
func (s *Console) openRun(v *visit) (templ.Component, error) {
	if v.tail.run == "" {
		return templ.NopComponent, nil
	}
	run, err := s.States.Run(v.ctx, v.actor, v.tail.run)
	// The page outlives a run that is no longer kept.
	if models.Refused(err, models.NotFound) {
		return templ.NopComponent, nil
	}
	return runs.Dialog(run), err
}

// askedRun reads which node, if only one, is to run, and whether it repairs.
func askedRun(v *visit) spec.Run {
	return spec.Run{Nodes: v.url.Query()["node"], Repair: v.url.Query().Get("repair") == "true"}
}

func (s *Console) askToRun(v *visit) error {
	c, err := s.States.Configuration(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	in := askedRun(v)
	reach, err := s.States.RunReach(v.ctx, v.actor, v.ref, in)
	if err != nil {
		return err
	}
	return v.review(runs.Question(v.url.RequestURI(), c, in.Repair, reach))
}

func (s *Console) runNow(v *visit) error {
	run, err := s.States.RunNow(v.ctx, v.actor, v.ref, askedRun(v))
	if err != nil {
		return err
	}
	return v.review(runs.Dialog(run))
}
