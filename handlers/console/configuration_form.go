package console

import (
	"crypto/rand"
	"maps"
	"net/http"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	"drover/services/template"
	ui "drover/views/components"
	"drover/views/configurations"
	"drover/views/layout"
)

func (s *Console) mountConfigurationForm(r router) {
	r.still("/configurations/new", spec.PermitAuthor, s.newConfiguration)
	r.still("/configurations/:id/edit", spec.PermitAuthor, s.editConfiguration)
	r.post("/configurations/parameters", spec.PermitAuthor, s.parameterFields)
	r.post("/configurations/override", spec.PermitAuthor, s.newOverride)
	r.post("/configurations/window", spec.PermitAuthor, newWindow)
	r.post("/configurations/schedule", spec.PermitAuthor, drawn(configurations.NextRuns))
	r.post("/configurations/openings", spec.PermitAuthor, drawn(configurations.NextOpenings))
	r.checkedEditor(editor{path: "/configurations", draw: s.configurationForm}, s.prepareConfiguration)
}

func (s *Console) newConfiguration(v *visit) (layout.Page, error) {
	c := spec.Configuration{Template: v.url.Query().Get("template"), Mode: spec.ApplyAndMonitor}
	return s.configurationEditor(v, "New configuration", c, nil)
}

func (s *Console) editConfiguration(v *visit) (layout.Page, error) {
	c, err := s.States.Configuration(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	return s.configurationEditor(v, "Edit "+c.Name, c.Spec, url.Values{"ref": {c.ID.String()}, "base": {strconv.Itoa(c.Revision)}, "name": {c.Name}})
}

func (s *Console) configurationEditor(v *visit, title string, c spec.Configuration, identity url.Values) (layout.Page, error) {
	choices, err := s.templateChoices(v, c.Template)
	if err != nil {
		return layout.Page{}, err
	}
	fields, err := configurationFields(c, len(choices.Parameters()))
	maps.Copy(fields, identity)
	return layout.Page{Title: title, Body: configurations.Edit(ui.Form{ID: ui.EditorID, Values: fields}, choices)}, err
}

func (s *Console) configurationForm(v *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
	choices, err := s.templateChoices(v, templateOf(f))
	return configurations.Form(f, choices, p), err
}

func templateOf(f ui.Form) string { return pinned(f.Values.Get("template"), f.Values.Get("version")) }

// templateChoices has no Chosen if ref names none that exists; the preview then says so.
func (s *Console) templateChoices(v *visit, ref string) (choices configurations.Templates, err error) {
	all, err := s.States.Templates(v.ctx, v.actor, query.List{Limit: query.MaxLimit})
	if choices.All = all.Items; err != nil {
		return choices, err
	}
	if choices.Clusters, err = choicesOf(v, s.Clusters.Clusters); err != nil {
		return choices, err
	}
	t, err := s.States.Template(v.ctx, v.actor, ref)
	if models.Refused(err, models.NotFound) {
		return choices, nil
	}
	choices.Chosen, choices.Secrets = &t, template.Secrets(t.Spec)
	return choices, err
}

// parameterFields draws the fields that depend on the template or version that has just been chosen.
func (s *Console) parameterFields(v *visit) error {
	f := v.form(ui.EditorID)
	if v.echo.Request().Header.Get("HX-Trigger-Name") == "template" {
		f.Values.Del("version")
	}
	choices, err := s.templateChoices(v, templateOf(f))
	if err != nil {
		return err
	}
	return v.fields(configurations.TemplateParts(f, choices))
}

func (s *Console) newOverride(v *visit) error {
	choices, err := s.templateChoices(v, templateOf(v.form(ui.EditorID)))
	if err != nil {
		return err
	}
	return v.fields(configurations.OverrideRow(ui.Form{ID: ui.EditorID}, newRow(configurations.OverrideRows), choices))
}

func newWindow(v *visit) error {
	return v.fields(configurations.WindowRow(ui.Form{ID: ui.EditorID}, newRow(configurations.WindowRows)))
}

func newRow(list configurations.RowList) configurations.Row {
	return configurations.Row{List: list, Key: rand.Text()}
}

// fields answers with new fields for an editor, whose preview then runs again.
func (v *visit) fields(c templ.Component) error {
	v.echo.Response().Header().Set("HX-Trigger-After-Settle", "fields")
	return v.render(http.StatusOK, c)
}

// drawn answers with a part of an editor that follows from its fields alone.
func drawn(part func(ui.Form) templ.Component) action {
	return func(v *visit) error { return v.render(http.StatusOK, part(v.form(ui.EditorID))) }
}

func (s *Console) prepareConfiguration(v *visit, f ui.Form) (saving, error) {
	var stored models.Configuration
	if id := f.Values.Get("ref"); id != "" {
		var err error
		// Saving refuses the edit of one that has been deleted.
		if stored, err = s.States.Configuration(v.ctx, v.actor, id); err != nil && !models.Refused(err, models.NotFound) {
			return nil, err
		}
	}
	c, err := readConfiguration(f.Values, stored.Spec)
	return savingOf(v, f, models.Edit[spec.Configuration]{Spec: c}, s.States.SaveConfiguration), err
}
