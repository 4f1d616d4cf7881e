package console

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/events"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/configurations"
	"drover/views/layout"
)

// offered is how many nodes or revisions a field offers.
const offered = 200

func (s *Console) mountConfigurations(r router) {
	r.page("/configurations", spec.PermitRead, s.configurationList)
	r.page("/configurations/:id", spec.PermitRead, s.configuration)
	r.page("/configurations/:id/revisions", spec.PermitRead, s.revisions)
	r.page("/configurations/:id/compare", spec.PermitRead, s.compareRevisions)
	r.page("/configurations/:id/resolved", spec.PermitRead, s.resolved)
	r.delete("/configurations/:id", spec.PermitAuthor, s.deleteConfiguration)
	s.mountConfigurationForm(r)
	s.mountRollouts(r)
	s.mountRuns(r)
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
	progress, err := s.rollout(v, c)
	if err != nil {
		return layout.Page{}, err
	}
	results, err := listed(v, s.States.Assignments, only("configuration", c.ID.String()))
	return layout.Page{Title: c.Name, Body: configurations.Show(v.url, progress, results)}, err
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
	steps := make([]configurations.Step, len(page.Items))
	for i := 0; i < len(steps) && err == nil; i++ {
		var before *spec.Configuration
		if i+1 < len(all) {
			steps[i].Before, before = &all[i+1], &all[i+1].Spec
		}
		steps[i].Diff, err = events.Diff(c.Name, before, &all[i].Spec)
	}
	return layout.Page{Title: "Revisions of " + c.Name, Body: configurations.Revisions(v.url, c, page, steps)}, err
}

func (s *Console) compareRevisions(v *visit) (layout.Page, error) {
	c, err := s.States.Configuration(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	recent, err := s.States.Revisions(v.ctx, v.actor, v.ref, query.List{Limit: offered})
	if err != nil {
		return layout.Page{}, err
	}
	d := configurations.Comparison{Offered: recent.Items}
	if d.To, err = revisionAt(v, "to", c.Revision); err == nil {
		d.From, err = revisionAt(v, "from", max(d.To-1, 1))
	}
	if err == nil {
		d.Diff, err = s.States.CompareRevisions(v.ctx, v.actor, v.ref, d.From, d.To)
	}
	return layout.Page{Title: "Revisions of " + c.Name, Body: configurations.Compare(v.url, c, d)}, err
}

// revisionAt returns the revision that the address gives under a name, or else the usual one.
func revisionAt(v *visit, name string, usual int) (int, error) {
	text := cmp.Or(v.url.Query().Get(name), strconv.Itoa(usual))
	number, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0, spec.Invalid(name, "%s is not the number of a revision", spec.Quote(text))
	}
	return int(number), nil
}

// resolved shows the configuration as the node in the address gets it, or else as its first target does.
func (s *Console) resolved(v *visit) (layout.Page, error) {
	c, err := s.States.Configuration(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	targets, err := s.States.Assignments(v.ctx, v.actor, query.List{Limit: offered}.Where("configuration", c.ID.String()))
	d := configurations.Resolved{Asked: strings.TrimSpace(v.url.Query().Get("node")), Targets: targets.Items}
	if err == nil && (d.Asked != "" || len(d.Targets) > 0) {
		d.Resolution, err = s.States.Resolve(v.ctx, v.actor, v.ref, cmp.Or(d.Asked, ui.First(targets).NodeID.String()))
		err = models.NestFaults(&d.Faults, "", err)
	}
	if err == nil && d.Reason != "" {
		var own models.Page[models.Assignment]
		own, err = s.States.Assignments(v.ctx, v.actor, query.List{}.Where("configuration", c.ID.String()).Where("node", d.Node.ID.String()))
		d.Own = own.Items
	}
	if err == nil && len(d.States) > 0 {
		d.Text, err = spec.YAML(spec.Template{States: d.States})
	}
	return layout.Page{Title: c.Name + ", resolved", Body: configurations.Resolve(c, d)}, err
}

func (s *Console) deleteConfiguration(v *visit) error {
	if err := s.States.DeleteConfiguration(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo("/configurations", "Deleted the configuration.")
}
