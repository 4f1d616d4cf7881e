package console

import (
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/nodes"
)

// selectionOf reads which nodes a bulk form is for: its ticked rows, or all that match its filter.
// A dialog carries them on to its own form with ui.Selection.
func selectionOf(f ui.Form) spec.Selection {
	if !f.Values.Has(ui.MatchingField) {
		return spec.Selection{Nodes: f.Values["selected"]}
	}
	filter := strings.TrimSpace(f.Values.Get(ui.MatchingField))
	return spec.Selection{Filter: filter, All: filter == "", Digest: f.Values.Get(ui.DigestField)}
}

// selected returns the nodes of a bulk form, by name. Ticked ones that no longer exist are left out.
func (s *Console) selected(v *visit, f ui.Form) (found []models.Node, err error) {
	in := selectionOf(f)
	switch {
	case f.Values.Has(ui.MatchingField):
		return s.Nodes.Select(v.ctx, v.actor, in)
	case len(in.Nodes) > query.MaxLimit:
		return nil, models.Refuse(models.Conflict, "tick at most %d nodes, or select all that match", query.MaxLimit)
	case len(in.Nodes) > 0:
		found, err = choicesOf(v, s.Nodes.List, only("id", in.Nodes...))
	}
	if err == nil && len(found) == 0 {
		err = models.Refuse(models.NotFound, "none of the selected nodes exists any more")
	}
	return found, err
}

// asksFirst is for a bulk action that has no dialog of its own. If it is for all that match, and nobody
// has yet been told how many they are, it opens a dialog that posts the form's fields again, and reports so.
func (s *Console) asksFirst(v *visit, f ui.Form, verb string, fields ...string) (asked bool, _ error) {
	if !f.Values.Has(ui.MatchingField) || f.Values.Has(ui.DigestField) {
		return false, nil
	}
	all, err := s.selected(v, f)
	if err != nil {
		return true, err
	}
	return true, v.review(nodes.Confirm(f, v.url.Path, verb, all, fields))
}
