package console

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/policies"
)

func (s *Console) mountPolicies(r router) {
	r.page("/policies", spec.PermitRead, s.policyList)
	r.page("/policies/:id", spec.PermitRead, s.policy)
	r.still("/policies/new", spec.PermitAuthor, s.newPolicy)
	r.still("/policies/:id/edit", spec.PermitAuthor, s.editPolicy)
	r.post("/policies/:id/move", spec.PermitAuthor, s.movePolicy)
	r.post("/policies/:id/enabled", spec.PermitAuthor, s.switchPolicy)
	r.delete("/policies/:id", spec.PermitAuthor, s.deletePolicy)
	r.editor(editor{path: "/policies", try: s.tryPolicy, draw: func(v *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
		choices, err := s.modelChoices(v)
		return policies.PolicyForm(f, choices, p), err
	}})
}

// policyTable returns every policy in order. A domain has no more than fit on one page.
func (s *Console) policyTable(v *visit) ([]models.Policy, error) {
	page, err := s.Policies.Policies(v.ctx, v.actor, query.List{Limit: query.MaxLimit})
	return page.Items, err
}

func (s *Console) policyList(v *visit) (layout.Page, error) {
	all, err := s.policyTable(v)
	return layout.Page{Title: "Policies", Body: policies.Table(all)}, err
}

func (s *Console) policy(v *visit) (layout.Page, error) {
	p, err := s.Policies.Policy(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	model, err := s.Policies.Model(v.ctx, v.actor, p.ModelID.String())
	if err != nil {
		return layout.Page{}, err
	}
	active, err := listed(v, s.Policies.ActiveModels, only("policy", p.ID.String()))
	return layout.Page{Title: p.Name, Body: policies.Policy(v.url, p, model, active)}, err
}

func (s *Console) modelChoices(v *visit) ([]models.Model, error) {
	page, err := s.Policies.Models(v.ctx, v.actor, query.List{Limit: query.MaxLimit})
	return page.Items, err
}

func (s *Console) newPolicy(v *visit) (layout.Page, error) {
	f := ui.Form{ID: ui.EditorID, Values: policyFields(models.Policy{Spec: spec.Policy{Model: v.url.Query().Get("model")}})}
	choices, err := s.modelChoices(v)
	return layout.Page{Title: "New policy", Body: policies.EditPolicy(f, choices)}, err
}

func (s *Console) editPolicy(v *visit) (layout.Page, error) {
	p, err := s.Policies.Policy(v.ctx, v.actor, v.ref)
	if err != nil {
		return layout.Page{}, err
	}
	f := ui.Form{ID: ui.EditorID, Values: policyFields(p)}
	f.Values.Set("ref", p.ID.String())
	choices, err := s.modelChoices(v)
	return layout.Page{Title: "Edit " + p.Name, Body: policies.EditPolicy(f, choices)}, err
}

// policyFields returns a policy as its form shows it. The form has no order, so a policy stays where it is.
func policyFields(p models.Policy) url.Values {
	fields := url.Values{
		"base": {strconv.Itoa(p.Version)}, "name": {p.Name}, "description": {p.Spec.Description},
		"tags": {strings.Join(p.Spec.Tags, ", ")}, "match": {string(p.Spec.Match)}, "model": {p.Spec.Model},
		"default": {strconv.FormatBool(p.Spec.Default)}, "enabled": {strconv.FormatBool(p.Enabled())},
	}
	if p.Spec.Maximum > 0 {
		fields.Set("maximum", strconv.Itoa(p.Spec.Maximum))
	}
	return fields
}

func (s *Console) tryPolicy(v *visit, f ui.Form, dryRun bool) ([]models.Change, error) {
	var edit models.Edit[spec.Policy]
	if err := spec.DecodeForm(f.Values, &edit.Spec); err != nil {
		return nil, err
	}
	return saveDefinition(s.DB, v, f, dryRun, edit, s.Policies.SavePolicy)
}

func (s *Console) movePolicy(v *visit) error {
	position, _ := strconv.Atoi(v.form("").Values.Get("position")) // zero is refused, with the range
	p, err := s.Policies.MovePolicy(v.ctx, v.actor, v.ref, position)
	if err != nil {
		return err
	}
	return v.done(fmt.Sprintf("Moved %s to position %d.", p.Name, p.Position))
}

// switchPolicy enables or disables a policy. If that would bind nodes, it first shows which; the answer comes with a base.
func (s *Console) switchPolicy(v *visit) error {
	f := v.form("")
	on, err := spec.ParseBool(f.Values.Get("enabled"))
	if err != nil {
		return spec.Invalid("enabled", "%s", err)
	}
	p, err := s.Policies.Policy(v.ctx, v.actor, v.ref)
	if err != nil {
		return err
	}
	edit := models.Edit[spec.Policy]{Name: p.Name, Spec: p.Spec, Base: &p.Version}
	edit.Spec.Enabled = &on
	if f.Values.Has("base") {
		edit.Base = baseOf(f)
	} else if on {
		change, err := database.Save(v.ctx, s.DB, true, v.actor, edit, s.Policies.SavePolicy)
		if err != nil {
			return err
		} else if change.Reaches.Total > 0 {
			return v.review(policies.Enabling(p, change))
		}
	}
	if _, err := database.Save(v.ctx, s.DB, false, v.actor, edit, s.Policies.SavePolicy); err != nil {
		return err
	} else if on {
		return v.done("Enabled " + p.Name + ".")
	}
	return v.done("Disabled " + p.Name + ". The nodes that it has bound stay bound.")
}

func (s *Console) deletePolicy(v *visit) error {
	if err := s.Policies.DeletePolicy(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo("/policies", "Deleted the policy.")
}
