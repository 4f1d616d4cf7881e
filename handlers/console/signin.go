package console

import (
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"drover/handlers/intake"
	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/sso"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/signin"
)

const (
	maxSignInForm = 64 << 10

	// attemptCookie holds a sign-in at the identity provider while it is under way.
	attemptCookie = "drover_sign_in"
	attemptLife   = 15 * time.Minute
)

func (s *Console) mountSignIn(r router) {
	r.open(http.MethodGet, "/login", s.signInPage)
	r.open(http.MethodPost, "/login", s.signIn)
	r.open(http.MethodGet, auth.PasswordPath, s.passwordPage)
	r.open(http.MethodPost, auth.PasswordPath, s.setPassword)
	// A link leads here, not a form: the Content-Security-Policy lets no form be redirected to another site.
	r.open(http.MethodGet, signin.ProviderPath, s.leaveForProvider)
	r.open(http.MethodGet, sso.CallbackPath, s.returnFromProvider)
	r.post("/logout", spec.PermitRead, s.signOut)
}

// open adds a route for those who are not signed in.
func (r router) open(method, path string, act action) {
	r.echo.Add(method, path, func(c echo.Context) error {
		v := newVisit(c)
		if err := r.console.Auth.Anonymous(v.ctx, nil); err != nil {
			return err
		}
		if err := v.readForm(intake.Body{Lane: intake.Strangers, Limit: maxSignInForm, Time: time.Minute}); err != nil {
			return err
		}
		return act(v)
	})
}

func (s *Console) signInPage(v *visit) error {
	link, next := v.url.Query().Get("token"), v.url.Query().Get("next")
	if link == "" {
		return s.offerSignIn(v, http.StatusOK, "", next)
	}
	session, err := s.Auth.SignIn(v.ctx, strings.TrimSpace(link))
	if models.Refused(err, models.Unauthenticated) {
		return s.offerSignIn(v, http.StatusUnauthorized, "This link has been used, or has expired.", next)
	}
	return s.enter(v, session, "", err)
}

func (s *Console) offerSignIn(v *visit, status int, trouble, next string) error {
	offer := signin.Offer{Problem: trouble, Next: next, Provider: s.SSO.Name(), SignedIn: s.admit(v, spec.PermitRead, "") == nil}
	return v.render(status, layout.Solo(layout.Page{Title: "Sign in", Body: signin.Page(offer)}))
}

// turnAway shows the sign-in page with the reason for a refusal. Any other error is returned.
func (s *Console) turnAway(v *visit, err error, next string) error {
	if refusal, ok := errors.AsType[*models.Refusal](err); ok {
		return s.offerSignIn(v, problem.From(err).Status, ui.Sentence(refusal.Message), next)
	}
	return err
}

// asFault makes a refusal a fault of a form's field.
func asFault(field string, err error) error {
	if refusal, ok := errors.AsType[*models.Refusal](err); ok {
		return spec.Invalid(field, "%s", refusal.Message)
	}
	return err
}

func (s *Console) signIn(v *visit) error {
	f := v.form(signin.PasswordFormID)
	if f.Values.Has("token") {
		return s.signInWithToken(v)
	}
	session, err := s.Auth.SignInWithPassword(v.ctx, f.Values.Get("name"), f.Values.Get("password"))
	if err != nil {
		return v.refuse(f, asFault("password", err), signin.PasswordForm)
	}
	return s.enter(v, session, f.Values.Get("next"), nil)
}

func (s *Console) signInWithToken(v *visit) error {
	f := v.form(signin.TokenFormID)
	session, err := s.Auth.SignIn(v.ctx, strings.TrimSpace(f.Values.Get("token")))
	if models.Refused(err, models.Unauthenticated) {
		return v.refuse(f, spec.Invalid("token", "this is not an API token, or it has expired or been revoked"), signin.TokenForm)
	}
	return s.enter(v, session, f.Values.Get("next"), err)
}

// enter hands the browser its new session, unless making that failed.
func (s *Console) enter(v *visit, session, next string, err error) error {
	if err != nil {
		return err
	}
	s.setCookie(v, sessionCookie, session)
	s.setCookie(v, domainCookie, "")
	return v.goTo(localAddress(next), "")
}

func (s *Console) passwordPage(v *visit) error {
	f := ui.Form{ID: signin.ChooseFormID, Values: url.Values{"token": {v.url.Query().Get("token")}}}
	name, err := s.Auth.LinkedUser(v.ctx, f.Values.Get("token"))
	if models.Refused(err, models.Unauthenticated) {
		return s.offerSignIn(v, http.StatusGone, ui.Sentence(err.Error()), "")
	} else if err != nil {
		return err
	}
	f.Values.Set("name", name)
	return v.render(http.StatusOK, layout.Solo(layout.Page{Title: "Choose a password", Body: signin.Choose(f)}))
}

// typedTwice refuses a new password that was not repeated exactly.
func typedTwice(f ui.Form) error {
	if f.Values.Get("new") != f.Values.Get("again") {
		return spec.Invalid("again", "this is not the same as the new password")
	}
	return nil
}

func (s *Console) setPassword(v *visit) error {
	f, session := v.form(signin.ChooseFormID), ""
	err := typedTwice(f)
	if err == nil {
		session, err = s.Auth.SetPassword(v.ctx, f.Values.Get("token"), f.Values.Get("new"))
	}
	if err != nil {
		return v.refuse(f, asFault("", err), signin.Choose)
	}
	return s.enter(v, session, "", nil)
}

var errNoProvider = models.Refuse(models.NotFound, "this server has no identity provider")

func (s *Console) leaveForProvider(v *visit) error {
	next := v.url.Query().Get("next")
	if s.SSO == nil {
		return s.turnAway(v, errNoProvider, next)
	}
	address, attempt, err := s.SSO.Start(v.ctx)
	if err != nil {
		return s.turnAway(v, s.providerFault(err), next)
	}
	kept := url.Values{"state": {attempt.State}, "nonce": {attempt.Nonce}, "verifier": {attempt.Verifier}}
	// A browser drops a cookie of over 4 KiB.
	if len(url.QueryEscape(next)) < 3<<10 {
		kept.Set("next", next)
	}
	s.setCookieFor(v, attemptCookie, kept.Encode(), attemptLife)
	v.echo.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return v.echo.Redirect(http.StatusSeeOther, address)
}

func (s *Console) returnFromProvider(v *visit) error {
	if s.SSO == nil {
		return s.turnAway(v, errNoProvider, "")
	}
	kept, _ := url.ParseQuery(v.cookie(attemptCookie)) // what cannot be read matches no answer
	next := kept.Get("next")
	s.setCookie(v, attemptCookie, "")
	who, err := s.SSO.Finish(v.ctx, sso.Attempt{State: kept.Get("state"), Nonce: kept.Get("nonce"), Verifier: kept.Get("verifier")}, v.url.Query())
	if err != nil {
		if err := s.Auth.SignInFailed(v.ctx, "the identity provider did not vouch for anyone"); err != nil {
			return err
		}
		return s.turnAway(v, s.providerFault(err), next)
	}
	session, err := s.Auth.SignInAs(v.ctx, who)
	return s.turnAway(v, s.enter(v, session, next, err), next)
}

// providerFault logs what a stranger should not be told.
func (s *Console) providerFault(err error) error {
	if models.Refused(err, models.Unauthenticated) {
		return err
	}
	s.Log.Warn("a sign-in at the identity provider failed", "error", err)
	return models.Refuse(models.Unavailable, "signing in with %s did not work; the server's log has the cause", s.SSO.Name())
}
