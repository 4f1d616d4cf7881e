package console

import (
	"cmp"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
	"drover/services/resources"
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
	r.checkedEditor(editor{path: "/templates", draw: func(_ *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
		return templates.Form(f, p, reference()), nil
	}}, s.prepareTemplate)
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
	var changes templates.Comparison
	if err == nil {
		changes, err = s.compareVersions(v, t)
	}
	return layout.Page{Title: t.Name, Body: templates.Show(t, changes, users)}, err
}

// compareVersions compares a version with the one that the address names, or else with the one before.
func (s *Console) compareVersions(v *visit, t models.TemplateDetail) (c templates.Comparison, err error) {
	from := v.url.Query().Get("from")
	if c.Asked = from != ""; !c.Asked && t.SpecVersion == 1 {
		return c, nil
	}
	other, err := s.States.Template(v.ctx, v.actor, pinned(t.ID.String(), cmp.Or(from, strconv.Itoa(t.SpecVersion-1))))
	if err != nil {
		return c, err
	}
	c.From = other.SpecVersion
	c.Diff, err = events.Diff(t.Name, &other.Spec, &t.Spec)
	return c, err
}

// reference describes the resource types for the editor.
func reference() (types []templates.ResourceType) {
	for _, t := range resources.Types() {
		entry := templates.ResourceType{Name: t.Name, Summary: t.Summary, Reacts: t.Reacts}
		for _, p := range t.Properties {
			entry.Properties = append(entry.Properties, templates.Property{
				Name: p.Name, Kind: string(p.Kind), Choices: p.Choices, Default: p.Default, Required: p.Required, Help: p.Help,
			})
		}
		types = append(types, entry)
	}
	return types
}

func newTemplate(*visit) (layout.Page, error) {
	f := ui.Form{ID: ui.EditorID, Values: url.Values{"source": {templates.Starter}}}
	return layout.Page{Title: "New template", Body: templates.Edit(f, reference())}, nil
}

// editTemplate opens the newest version or, to bring an older one back, that one's text on top of the newest.
func (s *Console) editTemplate(v *visit) (layout.Page, error) {
	t, err := s.States.Template(v.ctx, v.actor, pinned(v.ref, v.url.Query().Get("version")))
	f := ui.Form{ID: ui.EditorID, Values: url.Values{"ref": {t.ID.String()}, "base": {strconv.Itoa(t.Version)}, "name": {t.Name}, "source": {t.Source}}}
	return layout.Page{Title: "Edit " + t.Name, Body: templates.Edit(f, reference())}, err
}

func (s *Console) prepareTemplate(v *visit, f ui.Form) (saving, error) {
	edit := models.Edit[spec.Template]{Source: f.Values.Get("source")}
	document, err := spec.Decode("", []byte(edit.Source), &edit.Spec)
	if err != nil {
		return nil, err
	}
	return func(tx *database.Tx) ([]models.Change, error) {
		changes, err := savingOf(v, f, edit, s.States.SaveTemplate)(tx)
		if err == nil || models.Refused(err, models.Stale) || faultsOf(err) == nil {
			return changes, err
		}
		// The name is a field of its own, and on no line of the text.
		f.Errors = faultsOf(err)
		faults := f.Faults("name")
		faults.Nest("", document.Locate(f.Others("name").Err()))
		return nil, faults
	}, nil
}

func (s *Console) deleteTemplate(v *visit) error {
	if err := s.States.DeleteTemplate(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo("/templates", "Deleted the template.")
}
