package console

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/schedule"
	"drover/models/spec"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/configurations"
	"drover/views/layout"
)

func (s *Console) newConfiguration(v *visit) (layout.Page, error) {
	f := ui.Form{ID: ui.EditorID, Values: configurationFields(spec.Configuration{Template: v.url.Query().Get("template"), Mode: spec.ApplyAndMonitor})}
	choices, err := s.templateChoices(v, f)
	return layout.Page{Title: "New configuration", Body: configurations.Edit(f, choices)}, err
}

func (s *Console) editConfiguration(v *visit) (layout.Page, error) {
	c, err := s.States.Configuration(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	f := ui.Form{ID: ui.EditorID, Values: configurationFields(c.Spec)}
	f.Values.Set("ref", c.ID.String())
	f.Values.Set("base", strconv.Itoa(c.Revision))
	f.Values.Set("name", c.Name)
	// A blank rate means the default, and leaves the way free for a cron line.
	if c.Spec.Schedule.Rate == schedule.DefaultRate {
		f.Values.Del("schedule.rate")
	}
	choices, err := s.templateChoices(v, f)
	return layout.Page{Title: "Edit " + c.Name, Body: configurations.Edit(f, choices)}, err
}

// configurationFields returns a spec as its form shows it.
func configurationFields(c spec.Configuration) url.Values {
	template, version, _ := strings.Cut(c.Template, "@")
	fields := url.Values{
		"description": {c.Description}, "template": {template}, "version": {version}, "mode": {string(c.Mode)},
		"schedule.rate": {c.Schedule.Rate}, "schedule.cron": {c.Schedule.Cron},
		"targets.all": {strconv.FormatBool(c.Targets.All)}, "targets.tags": {strings.Join(c.Targets.Tags, ", ")},
		"targets.nodes": {strings.Join(c.Targets.Nodes, ", ")}, "targets.exclude": {strings.Join(c.Targets.Exclude, ", ")},
	}
	if text, err := spec.YAML(c.Rollout); err == nil {
		fields.Set("rollout", string(text))
	}
	for name, value := range c.Parameters {
		fields.Set(configurations.ParameterField(name), configurations.ParameterText(value))
	}
	return fields
}

func (s *Console) configurationForm(v *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
	choices, err := s.templateChoices(v, f)
	return configurations.Form(f, choices, p), err
}

func (s *Console) templateChoices(v *visit, f ui.Form) (choices configurations.Templates, err error) {
	all, err := s.States.Templates(v.ctx, v.actor, query.List{Limit: query.MaxLimit})
	if choices.All = all.Items; err != nil {
		return choices, err
	}
	choices.Chosen, err = s.chosenTemplate(v, f)
	return choices, err
}

// chosenTemplate returns nil if the form names none that exists; the preview then says so.
func (s *Console) chosenTemplate(v *visit, f ui.Form) (*models.TemplateDetail, error) {
	t, err := s.States.Template(v.ctx, v.actor, pinned(f.Values.Get("template"), f.Values.Get("version")))
	if models.Refused(err, models.NotFound) {
		return nil, nil
	}
	return &t, err
}

// parameterFields draws the fields of the template or version that has just been chosen.
func (s *Console) parameterFields(v *visit) error {
	f := v.form(ui.EditorID)
	if v.echo.Request().Header.Get("HX-Trigger-Name") == "template" {
		f.Values.Del("version")
	}
	chosen, err := s.chosenTemplate(v, f)
	if err != nil {
		return err
	}
	v.echo.Response().Header().Set("HX-Trigger-After-Settle", "fields")
	return v.render(http.StatusOK, configurations.Parameters(f, chosen))
}

func nextRuns(v *visit) error {
	return v.render(http.StatusOK, configurations.NextRuns(v.form(ui.EditorID)))
}

func (s *Console) tryConfiguration(v *visit, f ui.Form, dryRun bool) ([]models.Change, error) {
	var stored models.Configuration
	if id := f.Values.Get("ref"); id != "" {
		var err error
		// Saving refuses the edit of one that has been deleted.
		if stored, err = s.States.Configuration(v.ctx, v.actor, id); err != nil && !models.Refused(err, models.NotFound) {
			return nil, err
		}
	}
	c, err := readConfiguration(f.Values, stored.Spec)
	if err != nil {
		return nil, err
	}
	return saveDefinition(s.DB, v, f, dryRun, models.Edit[spec.Configuration]{Spec: c}, s.States.SaveConfiguration)
}

// readConfiguration decodes the form that was opened on stored. A field cannot
// spell every value, such as one with spaces around it, so one that was left alone keeps its own.
func readConfiguration(typed url.Values, stored spec.Configuration) (c spec.Configuration, err error) {
	if err := spec.DecodeForm(typed, &c); err != nil {
		return c, err
	}
	c.Template = pinned(c.Template, typed.Get("version"))
	// The form has no fields for these.
	c.Overrides, c.TrustClaims, c.Windows, c.StartAt = stored.Overrides, stored.TrustClaims, stored.Windows, stored.StartAt
	shown := configurationFields(stored)
	lineEnds := strings.NewReplacer("\r\n", "\n", "\r", "\n")
	untouched := func(field string) bool {
		return typed.Has(field) && lineEnds.Replace(typed.Get(field)) == lineEnds.Replace(shown.Get(field))
	}
	if untouched("targets.nodes") {
		c.Targets.Nodes = stored.Targets.Nodes
	}
	values := spec.Values{}
	for name, value := range c.Parameters {
		// In text of several lines, the indentation and the last line break are meant.
		if strings.Contains(value.Text(), "\n") {
			value = spec.StringValue(lineEnds.Replace(typed.Get(configurations.ParameterField(name))))
		}
		values[name] = value
	}
	for name, value := range stored.Parameters {
		if untouched(configurations.ParameterField(name)) {
			values[name] = value
		}
	}
	c.Parameters = values
	return c, nil
}
