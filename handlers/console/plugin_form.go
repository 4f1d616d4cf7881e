package console

import (
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/plugins"
)

func (s *Console) mountPluginForm(r router) {
	r.still("/plugins/new", spec.PermitAuthor, newPlugin)
	r.still("/plugins/:id/edit", spec.PermitAuthor, s.editPlugin)
	r.editor(editor{path: "/plugins", try: s.tryPlugin, draw: func(_ *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
		return plugins.Form(f, p), nil
	}})
}

func newPlugin(*visit) (layout.Page, error) {
	f := ui.Form{ID: ui.EditorID, Values: ui.RolloutFields(spec.Rollout{})}
	f.Values.Set("versions", plugins.Starter)
	return layout.Page{Title: "New plugin", Body: plugins.Edit(f)}, nil
}

func (s *Console) editPlugin(v *visit) (layout.Page, error) {
	p, err := s.Supervisors.Plugin(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	fields, err := pluginFields(p.Spec)
	maps.Copy(fields, url.Values{"ref": {p.ID.String()}, "base": {strconv.Itoa(p.Version)}, "name": {p.Name}})
	return layout.Page{Title: "Edit " + p.Name, Body: plugins.Edit(ui.Form{ID: ui.EditorID, Values: fields})}, err
}

// pluginFields returns a spec as its form shows it.
func pluginFields(p spec.Plugin) (url.Values, error) {
	fields := url.Values{
		"description": {p.Description}, "resource_type": {p.ResourceType}, "version": {p.Version}, "labels": {ui.LabelsText(p.Labels)}, "protocol": {string(p.Protocol)},
	}
	maps.Copy(fields, plugins.HealthFields(p.Health))
	maps.Copy(fields, ui.RolloutFields(p.Rollout))
	for _, field := range []struct {
		name  string
		set   bool
		value any
	}{
		{"replicas", p.Replicas != nil, p.Replicas}, {"port", p.Port != 0, p.Port},
		{"limits.memory", p.Limits.Memory != 0, p.Limits.Memory}, {"limits.cpus", p.Limits.CPUs != 0, p.Limits.CPUs},
		{"args", len(p.Args) > 0, p.Args}, {"env", len(p.Env) > 0, p.Env}, {"secrets", len(p.Secrets) > 0, p.Secrets}, {"versions", true, p.Versions},
	} {
		if !field.set {
			continue
		}
		text, err := spec.YAML(field.value)
		if err != nil {
			return fields, err
		}
		// The last line break of a longer text may belong to a value.
		if strings.Count(string(text), "\n") == 1 {
			text = text[:len(text)-1]
		}
		fields.Set(field.name, string(text))
	}
	return fields, nil
}

// readPlugin decodes the form. The document is that of its versions.
func readPlugin(typed url.Values) (p spec.Plugin, versions spec.Document, err error) {
	var errs spec.Errors
	typed, p.Rollout = paced(typed)
	errs.Nest("", spec.DecodeForm(without(without(without(typed, "versions"), "args"), "labels"), &p))
	p.Labels, err = ui.ReadLabels(typed.Get("labels"))
	errs.Nest("labels", err)
	// DecodeForm would split arguments at their commas.
	if text := typed.Get("args"); strings.TrimSpace(text) != "" {
		if _, err := spec.Decode("", []byte(text), &p.Args); err != nil {
			errs.Add("args", "%s", err)
		}
	}
	versions, err = spec.Decode("", []byte(typed.Get("versions")), &p.Versions)
	errs.Nest("versions", err)
	return p, versions, errs.Capped().Err()
}

func (s *Console) tryPlugin(v *visit, f ui.Form, dryRun bool) ([]models.Change, error) {
	p, versions, err := readPlugin(f.Values)
	if err != nil {
		return nil, err
	}
	changes, err := saveDefinition(s.DB, v, f, dryRun, models.Edit[spec.Plugin]{Spec: p}, s.Supervisors.SavePlugin)
	if f.Errors = faultsOf(err); f.Errors == nil || models.Refused(err, models.Stale) {
		return changes, blamed(err)
	}
	// Only the versions are on lines of the editor.
	faults, inner := f.Others("versions"), f.Faults("versions")
	for i := range inner {
		inner[i].Path = strings.TrimPrefix(inner[i].Path, "versions")
	}
	faults.Nest("versions", versions.Locate(inner.Err()))
	return nil, faults
}
