package console

import (
	"fmt"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/events"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/templates"
)

func (s *Console) mountTemplates(r router) {
	r.page("/templates", spec.PermitRead, s.templateList)
	r.page("/templates/:id", spec.PermitRead, s.template)
	r.still("/templates/new", spec.PermitAuthor, newTemplate)
	r.still("/templates/:id/edit", spec.PermitAuthor, s.editTemplate)
	r.delete("/templates/:id", spec.PermitAuthor, s.deleteTemplate)
	r.editor(editor{path: "/templates", try: s.tryTemplate, draw: func(_ *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
		return templates.Form(f, p), nil
	}})
}

func (s *Console) templateList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.States.Templates)
	return layout.Page{Title: "Templates", Body: templates.List(v.url, page)}, err
}

// pinned returns the reference to a version of a template, or to its newest if version is empty.
func pinned(template, version string) string {
	if template == "" || version == "" {
		return template
	}
	return template + "@" + version
}

func (s *Console) template(v *visit) (layout.Page, error) {
	t, err := s.States.Template(v.ctx, v.actor, pinned(v.ref, v.url.Query().Get("version")))
	if err != nil {
		return layout.Page{}, err
	}
	users, err := s.States.Configurations(v.ctx, v.actor, query.List{}.Where("template", t.ID.String()))
	var diff string
	if err == nil && t.SpecVersion > 1 {
		var before models.TemplateDetail
		if before, err = s.States.Template(v.ctx, v.actor, fmt.Sprintf("%s@%d", t.ID, t.SpecVersion-1)); err == nil {
			diff, err = events.Diff(t.Name, &before.Spec, &t.Spec)
		}
	}
	return layout.Page{Title: t.Name, Body: templates.Show(t, diff, users)}, err
}

func newTemplate(*visit) (layout.Page, error) {
	f := ui.Form{ID: ui.EditorID, Values: url.Values{"source": {templates.Starter}}}
	return layout.Page{Title: "New template", Body: templates.Edit(f)}, nil
}

// editTemplate opens the newest version or, to bring an older one back, that one's text on top of the newest.
func (s *Console) editTemplate(v *visit) (layout.Page, error) {
	t, err := s.States.Template(v.ctx, v.actor, pinned(v.ref, v.url.Query().Get("version")))
	f := ui.Form{ID: ui.EditorID, Values: url.Values{"ref": {t.ID.String()}, "base": {strconv.Itoa(t.Version)}, "name": {t.Name}, "source": {t.Source}}}
	return layout.Page{Title: "Edit " + t.Name, Body: templates.Edit(f)}, err
}

func (s *Console) tryTemplate(v *visit, f ui.Form, dryRun bool) ([]models.Change, error) {
	edit := models.Edit[spec.Template]{Source: f.Values.Get("source")}
	document, err := spec.Decode("", []byte(edit.Source), &edit.Spec)
	if err != nil {
		return nil, err
	}
	changes, err := saveDefinition(s.DB, v, f, dryRun, edit, s.States.SaveTemplate)
	if err == nil || models.Refused(err, models.Stale) || faultsOf(err) == nil {
		return changes, err
	}
	// The name is a field of its own, and on no line of the text.
	f.Errors = faultsOf(err)
	faults := f.Faults("name")
	faults.Nest("", document.Locate(f.Others("name").Err()))
	return nil, faults
}

func (s *Console) deleteTemplate(v *visit) error {
	if err := s.States.DeleteTemplate(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo("/templates", "Deleted the template.")
}
