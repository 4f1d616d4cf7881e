package console

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	table "drover/services/policies"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/policies"
)

func (s *Console) mountModels(r router) {
	r.page("/models", spec.PermitRead, s.modelList)
	r.page("/models/:id", spec.PermitRead, s.model)
	r.still("/models/new", spec.PermitAuthor, s.newModel)
	r.get("/models/new/step", spec.PermitAuthor, s.newStep)
	r.still("/models/:id/edit", spec.PermitAuthor, s.editModel)
	r.delete("/models/:id", spec.PermitAuthor, s.deleteModel)
	r.editor(editor{path: "/models", try: s.tryModel, draw: func(v *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
		choices, err := s.stepChoices(v)
		return policies.ModelForm(f, choices, p), err
	}})
}

func (s *Console) modelList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Policies.Models)
	return layout.Page{Title: "Models", Body: policies.Models(v.url, page)}, err
}

func (s *Console) model(v *visit) (layout.Page, error) {
	m, err := s.Policies.Model(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	users, err := s.Policies.Policies(v.ctx, v.actor, query.List{Limit: query.MaxLimit}.Where("model", m.ID.String()))
	return layout.Page{Title: m.Name, Body: policies.Model(m, users.Items)}, err
}

func (s *Console) stepChoices(v *visit) (choices policies.StepChoices, err error) {
	if choices.Configurations, err = choicesOf(v, s.States.Configurations); err != nil {
		return choices, err
	}
	if choices.Clusters, err = choicesOf(v, s.Clusters.Clusters); err == nil {
		choices.Images, err = choicesOf(v, s.Images.List, only("state", string(models.ImageReady), string(models.ImageMissing)))
	}
	return choices, err
}

func (s *Console) newModel(v *visit) (layout.Page, error) {
	return s.modelEditor(v, "New model", url.Values{}, []spec.Step{{}})
}

func (s *Console) editModel(v *visit) (layout.Page, error) {
	m, err := s.Policies.Model(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	fields := url.Values{"ref": {m.ID.String()}, "base": {strconv.Itoa(m.Version)}, "name": {m.Name}, "description": {m.Spec.Description}}
	return s.modelEditor(v, "Edit "+m.Name, fields, m.Spec.Steps)
}

func (s *Console) modelEditor(v *visit, title string, fields url.Values, steps []spec.Step) (layout.Page, error) {
	for i, step := range steps {
		policies.AddStep(fields, strconv.Itoa(i+1), step)
	}
	choices, err := s.stepChoices(v)
	return layout.Page{Title: title, Body: policies.EditModel(ui.Form{ID: ui.EditorID, Values: fields}, choices)}, err
}

// newStep draws one more row for the editor.
func (s *Console) newStep(v *visit) error {
	choices, err := s.stepChoices(v)
	if err != nil {
		return err
	}
	f := ui.Form{Values: url.Values{"key": {rand.Text()}, "kind": {v.url.Query().Get("kind")}}}
	v.echo.Response().Header().Set("HX-Trigger-After-Settle", "fields")
	return v.render(http.StatusOK, policies.StepRow(policies.Steps(f)[0], choices))
}

func (s *Console) tryModel(v *visit, f ui.Form, dryRun bool) ([]models.Change, error) {
	if len(f.Values["key"]) > table.MaxSteps {
		return nil, spec.Invalid("steps", "a model has at most %d steps", table.MaxSteps)
	}
	var edit models.Edit[spec.Model]
	var errs spec.Errors
	var renumber []string
	errs.Nest("", spec.DecodeForm(url.Values{"description": f.Values["description"]}, &edit.Spec))
	for i, row := range policies.Steps(f) {
		step, err := readStep(row.Values)
		errs.Nest(policies.StepPath(i), err)
		edit.Spec.Steps, renumber = append(edit.Spec.Steps, step), append(renumber, fmt.Sprintf("steps[%d]", i), policies.StepPath(i))
	}
	if len(errs) > 0 {
		return nil, errs
	}
	changes, err := saveDefinition(s.DB, v, f, dryRun, edit, s.Policies.SaveModel)
	if errs = faultsOf(err); errs == nil || models.Refused(err, models.Stale) {
		return changes, err
	}
	paths := strings.NewReplacer(renumber...)
	for i := range errs {
		errs[i].Path = paths.Replace(errs[i].Path)
	}
	return nil, errs
}

// readStep decodes a row of the editor, which has the fields of every kind, as its chosen kind.
func readStep(row url.Values) (step spec.Step, err error) {
	var errs spec.Errors
	errs.Nest("", spec.DecodeForm(url.Values{"timeout": row["timeout"], "attempts": row["attempts"]}, &step))
	switch models.StepKind(row.Get("kind")) {
	case models.StepApprove:
		// A note is text, and DecodeForm would read it as YAML.
		step.Approve = spec.StringValue(cmp.Or(strings.TrimSpace(strings.ReplaceAll(row.Get("approve"), "\r\n", "\n")), "true"))
	case models.StepJoin:
		if step.Join = row.Get("join"); step.Join == "" {
			errs.Add("join", "choose a cluster")
		}
	case models.StepSupervise:
		step.Supervise = &spec.Supervise{}
		errs.Nest("", spec.DecodeForm(url.Values{"runtime": row["runtime"]}, step.Supervise))
		step.Supervise.Labels, err = ui.ReadLabels(row.Get("labels"))
		errs.Nest("labels", err)
	case models.StepInstall:
		step.Install, err = policies.ReadInstall(row)
		errs.Nest("", err)
	case models.StepBoot:
		errs.Nest("", spec.DecodeForm(url.Values{"boot": row["boot"]}, &step))
	case models.StepReboot:
		step.Reboot = true
	default:
		if step.Apply = row.Get("apply"); step.Apply == "" {
			errs.Add("apply", "choose a configuration")
		}
	}
	return step, errs.Err()
}

func (s *Console) deleteModel(v *visit) error {
	if err := s.Policies.DeleteModel(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo("/models", "Deleted the model.")
}
