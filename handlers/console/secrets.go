package console

import (
	"crypto/rand"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/secrets"
)

func (s *Console) mountSecrets(r router) {
	r.page("/secrets", spec.PermitRead, s.secretList)
	r.page("/secrets/:id", spec.PermitRead, s.secret)
	r.still("/secrets/new", spec.PermitAuthor, newSecret)
	r.still("/secrets/:id/edit", spec.PermitAuthor, s.editSecret)
	r.delete("/secrets/:id", spec.PermitAuthor, s.deleteSecret)
	r.editor(editor{path: "/secrets", try: s.trySecret, draw: func(_ *visit, f ui.Form, p ui.Preview) (templ.Component, error) {
		return secrets.Form(f, p), nil
	}})
}

func (s *Console) secretList(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Vault.List)
	return layout.Page{Title: "Secrets", Body: secrets.List(v.url, page)}, err
}

func (s *Console) secret(v *visit) (layout.Page, error) {
	secret, err := s.Vault.Get(v.ctx, v.actor, v.ref)
	return layout.Page{Title: secret.Name, Body: secrets.Show(secret)}, err
}

func newSecret(v *visit) (layout.Page, error) {
	f := ui.Form{ID: ui.EditorID, Values: url.Values{"name": {v.url.Query().Get("name")}}}
	return layout.Page{Title: "New secret", Body: secrets.Edit(f)}, nil
}

func (s *Console) editSecret(v *visit) (layout.Page, error) {
	secret, err := s.Vault.Get(v.ctx, v.actor, v.ref)
	f := ui.Form{ID: ui.EditorID, Values: url.Values{
		"ref": {secret.ID.String()}, "base": {strconv.Itoa(secret.Version)}, "name": {secret.Name}, "description": {secret.Description},
	}}
	return layout.Page{Title: "Edit " + secret.Name, Body: secrets.Edit(f)}, err
}

func (s *Console) trySecret(v *visit, f ui.Form, dryRun bool) ([]models.Change, error) {
	secret := spec.Secret{Value: spec.SecretText(lineEnds.Replace(f.Values.Get("value"))), Description: f.Values.Get("description")}
	// The browser sends the value only to save it. Any new one reaches the same nodes.
	if dryRun {
		secret.Value = rand.Text()
	}
	changes, err := saveDefinition(s.DB, v, f, dryRun, models.Edit[spec.Secret]{Spec: secret}, s.States.SaveSecret)
	return changes, blamed(err)
}

func (s *Console) deleteSecret(v *visit) error {
	if err := s.Vault.Delete(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.goTo("/secrets", "Deleted the secret.")
}
