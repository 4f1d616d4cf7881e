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
	// This order is that of the index of flagged nodes.
	flagged := query.List{Sort: []query.Order{{Field: "online", Descending: true}}}
	var errs [5]error
	d.Cloned, errs[3] = s.Nodes.List(v.ctx, v.actor, query.List{Limit: overviewRows}.Where("cloned", "true"))
	d.Strangers, errs[4] = s.Backup.Waiting(v.ctx, v.actor)
	if d.Fleet.Paused > 0 {
		d.Pauses, errs[0] = s.Nodes.Pauses(v.ctx, v.actor, query.List{Limit: overviewRows, Uncounted: true})
	}
	if d.Fleet.Restless > 0 {
		d.Restless, errs[1] = s.troubles(v, flagged.Where("restless", "true"), only("restless", "true"))
	}
	// An offline node has a line of its own, which says more.
	if d.Fleet.Overdue > 0 {
		d.Overdue, errs[2] = s.troubles(v, flagged.Where("overdue", "true").Where("online", "true"), only("overdue", "true"))
	}
	return errors.Join(errs[:]...)
}
