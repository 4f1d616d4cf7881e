package console

import (
	"net/http"
	"net/url"

	"github.com/a-h/templ"

	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/settings"
)

func (s *Console) mountAccount(r router) {
	r.page(settings.AccountPath, spec.PermitRead, s.account)
	r.post(settings.AccountPath+"/password", spec.PermitRead, s.changePassword)
	r.post(settings.OwnTokensPath, spec.PermitRead, s.makeOwnToken)
	r.delete(settings.OwnTokensPath+"/:id", spec.PermitRead, s.revokeOwnToken)
}

func (s *Console) account(v *visit) (layout.Page, error) {
	user, err := s.Auth.Self(v.ctx, v.actor)
	if err != nil {
		return layout.Page{}, err
	}
	tokens, err := listed(v, s.Auth.OwnTokens)
	f := ui.Form{ID: tokenForm, Values: url.Values{"expires": {"720h"}}}
	for _, p := range append([]spec.Permission{spec.PermitRead}, v.actor.Permissions...) {
		f.Values.Add("permissions", string(p))
	}
	return layout.Page{Title: "Your account", Body: settings.Account(v.url, user, tokens, f)}, err
}

func (s *Console) changePassword(v *visit) error {
	f := v.form(settings.PasswordFormID)
	err := typedTwice(f)
	if err == nil {
		err = s.Auth.ChangePassword(v.ctx, v.actor, spec.PasswordChange{Current: f.Values.Get("current"), New: f.Values.Get("new")})
	}
	if err != nil {
		return v.refuse(f, asFault("current", err), settings.PasswordForm)
	}
	return v.goTo(settings.AccountPath, "Your password is changed, and your other sessions have ended.")
}

func (s *Console) makeOwnToken(v *visit) error {
	f := v.form(tokenForm)
	draw := func(f ui.Form) templ.Component { return settings.TokenForm(f, settings.OwnTokensPath) }
	var in spec.Token
	if err := spec.DecodeForm(f.Values, &in); err != nil {
		return v.refuse(f, err, draw)
	}
	token, err := s.Auth.CreateOwnToken(v.ctx, v.actor, in)
	if err != nil {
		return v.refuse(f, err, draw)
	}
	return v.render(http.StatusOK, settings.Issued(token, settings.AccountPath))
}

func (s *Console) revokeOwnToken(v *visit) error {
	if err := s.Auth.RevokeOwnToken(v.ctx, v.actor, v.ref); err != nil {
		return err
	}
	return v.done("Revoked.")
}
