package console

import (
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	"drover/services/policies"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/tags"
)

func (s *Console) mountTags(r router) {
	r.page("/tags", spec.PermitRead, s.tagList)
	r.page("/tags/:id", spec.PermitRead, s.tagRule)
	r.still("/tags/new", spec.PermitAuthor, s.newRule)
	r.still("/tags/:id/edit", spec.PermitAuthor, s.editRule)
	r.delete("/tags/:id", spec.PermitAuthor, s.deleteRule)
	r.post("/tags/try", spec.PermitAuthor, s.matchRule)
	r.editor(editor{path: "/tags", try: s.tryRule, draw: func(v *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
		facts, err := s.Nodes.FactNames(v.ctx, v.actor)
		return tags.Form(f, facts, p), err
	}})
}

func (s *Console) tagList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Nodes.Tags)
	return layout.Page{Title: "Tags", Body: tags.List(v.url, page)}, err
}

// rule returns the tag that the address names, which has a page only if it has a rule.
func (s *Console) rule(v *visit) (models.Tag, error) {
	t, err := s.Nodes.Tag(v.ctx, v.actor, v.ref)
	if err == nil && t.ID == nil {
		err = models.Refuse(models.NotFound, "the tag %s has no rule", t.Name)
	}
	return t, err
}

func (s *Console) tagRule(v *visit) (layout.Page, error) {
	t, err := s.rule(v)
	if err != nil {
		return layout.Page{}, err
	}
	trial, err := s.Nodes.RuleOutcome(v.ctx, v.actor, *t.ID)
	if err != nil {
		return layout.Page{}, err
	}
	users, err := s.policyTable(v)
	users = slices.DeleteFunc(users, func(p models.Policy) bool {
		return !slices.ContainsFunc(p.Spec.Tags, func(tag string) bool { return strings.HasPrefix(tag+":", t.Name+":") })
	})
	return layout.Page{Title: t.Name, Body: tags.Show(t, trial, users)}, err
}

func (s *Console) newRule(v *visit) (layout.Page, error) {
	facts, err := s.Nodes.FactNames(v.ctx, v.actor)
	return layout.Page{Title: "New rule", Body: tags.Edit(ui.Form{ID: ui.EditorID}, facts)}, err
}

func (s *Console) editRule(v *visit) (layout.Page, error) {
	t, err := s.rule(v)
	if err != nil {
		return layout.Page{}, err
	}
	f := ui.Form{ID: ui.EditorID, Values: url.Values{
		"ref": {t.ID.String()}, "base": {strconv.Itoa(t.Version)}, "name": {t.Name},
		"description": {t.Spec.Description}, "rule": {t.Spec.Rule}, "value": {t.Spec.Value},
	}}
	facts, err := s.Nodes.FactNames(v.ctx, v.actor)
	return layout.Page{Title: "Edit " + t.Name, Body: tags.Edit(f, facts)}, err
}

// matchRule answers the editor as the person types. Unlike a dry run, it needs no name and locks nothing.
func (s *Console) matchRule(v *visit) error {
	f := v.form(ui.EditorID)
	var rule spec.Tag
	var trial models.RuleTrial
	err := spec.DecodeForm(f.Values, &rule)
	if err == nil && rule.Rule+rule.Value == "" {
		return v.render(http.StatusOK, tags.NoTrial(nil))
	} else if err == nil {
		trial, err = s.Nodes.TryRule(v.ctx, v.actor, f.Values.Get("name"), rule)
	}
	if faults := faultsOf(err); faults != nil {
		return v.render(http.StatusOK, tags.NoTrial(faults))
	} else if err != nil {
		return err
	}
	return v.render(http.StatusOK, tags.Trial(trial))
}

func (s *Console) tryRule(v *visit, f ui.Form, dryRun bool) ([]models.Change, error) {
	var edit models.Edit[spec.Tag]
	if err := spec.DecodeForm(f.Values, &edit.Spec); err != nil {
		return nil, err
	}
	return saveDefinition(s.DB, v, f, dryRun, edit, policies.Foreseen(s.Nodes.SaveRule))
}

func (s *Console) deleteRule(v *visit) error {
	if err := s.Nodes.DeleteRule(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo("/tags", "Deleted the rule.")
}
