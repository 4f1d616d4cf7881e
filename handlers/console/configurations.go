package console

import (
	"slices"

	"drover/models"
	"drover/models/spec"
	"drover/services/events"
	"drover/services/query"
	"drover/views/configurations"
	"drover/views/layout"
)

func (s *Console) mountConfigurations(r router) {
	r.page("/configurations", spec.PermitRead, s.configurationList)
	r.page("/configurations/:id", spec.PermitRead, s.configuration)
	r.page("/configurations/:id/revisions", spec.PermitRead, s.revisions)
	r.delete("/configurations/:id", spec.PermitAuthor, s.deleteConfiguration)
	r.still("/configurations/new", spec.PermitAuthor, s.newConfiguration)
	r.still("/configurations/:id/edit", spec.PermitAuthor, s.editConfiguration)
	r.post("/configurations/parameters", spec.PermitAuthor, s.parameterFields)
	r.post("/configurations/schedule", spec.PermitAuthor, nextRuns)
	r.editor(editor{path: "/configurations", try: s.tryConfiguration, draw: s.configurationForm})
}

func (s *Console) configurationList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.States.Configurations)
	return layout.Page{Title: "Configurations", Body: configurations.List(v.url, page)}, err
}

func (s *Console) configuration(v *visit) (layout.Page, error) {
	c, err := s.States.Configuration(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	results, err := listed(v, s.States.Assignments, only("configuration", c.ID.String()))
	return layout.Page{Title: c.Name, Body: configurations.Show(v.url, c, results)}, err
}

func (s *Console) revisions(v *visit) (layout.Page, error) {
	c, err := s.States.Configuration(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	page, err := s.States.Revisions(v.ctx, v.actor, v.ref, query.List{Limit: pageSize, Marker: v.url.Query().Get("marker")})
	// The oldest on this page is compared with the first of the next.
	var next models.Page[models.Revision]
	if err == nil && page.Next != "" {
		next, err = s.States.Revisions(v.ctx, v.actor, v.ref, query.List{Limit: 1, Marker: page.Next})
	}
	all := slices.Concat(page.Items, next.Items)
	diffs := make([]string, len(page.Items))
	for i := 0; i < len(diffs) && err == nil; i++ {
		var before *spec.Configuration
		if i+1 < len(all) {
			before = &all[i+1].Spec
		}
		diffs[i], err = events.Diff(c.Name, before, &all[i].Spec)
	}
	return layout.Page{Title: "Revisions of " + c.Name, Body: configurations.Revisions(v.url, c, page, diffs)}, err
}

func (s *Console) deleteConfiguration(v *visit) error {
	if err := s.States.DeleteConfiguration(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo("/configurations", "Deleted the configuration.")
}
