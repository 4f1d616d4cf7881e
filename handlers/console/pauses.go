package console

import (
	"errors"

	"github.com/a-h/templ"

	"drover/models/spec"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/nodes"
	"drover/views/overview"
)

func (s *Console) pauseNode(v *visit) error {
	f := v.form(nodes.PauseFormID)
	var in spec.Pause
	err := spec.DecodeForm(f.Values, &in)
	if err == nil {
		_, err = s.Nodes.Pause(v.ctx, v.actor, v.ref, in)
	}
	if err != nil {
		return v.refuse(f, err, func(f ui.Form) templ.Component { return nodes.PauseForm(v.url.Path, f) })
	}
	return v.goTo("/nodes/"+v.ref, "Paused.")
}

func (s *Console) resumeNode(v *visit) error {
	if _, err := s.Nodes.Resume(v.ctx, v.actor, v.ref, v.url.Query().Get("path")); err != nil {
		return err
	}
	return v.done("Resumed.")
}

func (s *Console) loadGuards(v *visit, d *overview.Data) error {
	first := query.List{Limit: overviewRows}
	var errs [3]error
	d.Pauses, errs[0] = s.Nodes.Pauses(v.ctx, v.actor, first)
	d.Restless, errs[1] = s.States.Assignments(v.ctx, v.actor, first.Where("restless", "true"))
	// An offline node has a line of its own, which says more.
	d.Overdue, errs[2] = s.States.Assignments(v.ctx, v.actor, first.Where("overdue", "true").Where("online", "true"))
	return errors.Join(errs[:]...)
}
