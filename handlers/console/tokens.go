package console

import (
	"net/http"
	"net/url"

	"github.com/a-h/templ"

	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/settings"
)

const tokenForm = "token"

func (s *Console) mountTokens(r router) {
	r.page("/settings", spec.PermitAdmin, s.apiTokens)
	r.page("/settings/join-tokens", spec.PermitAdmin, s.joinTokens)
	r.page("/settings/sessions", spec.PermitAdmin, s.sessions)
	r.post("/settings/tokens", spec.PermitAdmin, s.makeAPIToken)
	r.delete("/settings/tokens/:id", spec.PermitAdmin, s.revokeToken)
}

func (s *Console) apiTokens(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Auth.Tokens, only("kind", string(spec.TokenAPI)))
	f := ui.Form{ID: tokenForm, Values: url.Values{"expires": {"720h"}, "permissions": {string(spec.PermitRead)}}}
	return layout.Page{Title: "API tokens", Body: settings.APITokens(v.url, page, f)}, err
}

func (s *Console) joinTokens(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Auth.Tokens, only("kind", string(spec.TokenJoin)))
	return layout.Page{Title: "Join tokens", Body: settings.JoinTokens(v.url, page)}, err
}

func (s *Console) sessions(v *visit) (layout.Page, error) {
	page, err := listed(v, s.Auth.Tokens, only("kind", string(spec.TokenSession), string(spec.TokenLink)))
	return layout.Page{Title: "Sessions", Body: settings.Sessions(v.url, page)}, err
}

func (s *Console) makeAPIToken(v *visit) error {
	f := v.form(tokenForm)
	token, err := s.makeToken(v, f, spec.TokenAPI)
	if err != nil {
		return v.refuse(f, err, func(f ui.Form) templ.Component { return settings.TokenForm(f, settings.TokensPath) })
	}
	return v.render(http.StatusOK, settings.Issued(token, "/settings"))
}

func (s *Console) makeToken(v *visit, f ui.Form, kind spec.TokenKind) (models.IssuedToken, error) {
	var in spec.Token
	if err := spec.DecodeForm(f.Values, &in); err != nil {
		return models.IssuedToken{}, err
	}
	in.Kind = kind
	token, err := s.Auth.CreateToken(v.ctx, v.actor, in)
	if err == nil {
		v.notify("Made token " + token.Name + ".")
	}
	return token, err
}

func (s *Console) revokeToken(v *visit) error {
	if err := s.Auth.RevokeToken(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.done("Revoked.")
}
