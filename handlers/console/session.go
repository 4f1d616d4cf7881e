package console

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	ui "drover/views/components"
	"drover/views/layout"
	"drover/views/signin"
)

const (
	sessionCookie = "drover_session"
	// domainCookie names the domain that someone with the system permission has switched to.
	domainCookie = "drover_domain"
	// domainHeader names the domain in which the page that makes a request was drawn.
	domainHeader = "Drover-Domain"

	signInForm    = "login"
	maxSignInForm = 64 << 10
)

func (s *Console) mountSignIn(r router) {
	r.echo.GET("/login", func(c echo.Context) error { return s.signInPage(newVisit(c)) })
	r.echo.POST("/login", func(c echo.Context) error { return s.signInWithToken(newVisit(c)) })
	r.post("/logout", spec.PermitRead, s.signOut)
}

// admit finds the visit's actor, and refuses one that lacks a permission. It also
// refuses a page that was drawn in another domain, as one in a second tab may have been.
func (s *Console) admit(v *visit, needs spec.Permission, drawnIn string) error {
	actor, err := s.Auth.Session(v.ctx, v.cookie(sessionCookie))
	if err != nil {
		return err
	}
	// A domain that has been deleted leaves the session in its own.
	if entered, err := s.Auth.Enter(v.ctx, actor, v.cookie(domainCookie)); err == nil {
		actor = entered
	} else if !models.Refused(err, models.NotFound) {
		return err
	}
	v.actor = actor
	if drawnIn != "" && drawnIn != actor.Domain {
		return models.Refuse(models.Conflict, "this page belongs to domain %s, but the browser has since switched to %s; switch back or reload", drawnIn, actor.Domain)
	}
	return actor.Need(needs)
}

func (s *Console) signInPage(v *visit) error {
	f := ui.Form{ID: signInForm, Values: url.Values{"next": {v.url.Query().Get("next")}}}
	status, problem := http.StatusOK, ""
	if link := v.url.Query().Get("token"); link != "" {
		if err := s.signIn(v, link, ""); !models.Refused(err, models.Unauthenticated) {
			return err
		}
		status, problem = http.StatusUnauthorized, "This link has been used, or has expired."
	}
	signedIn := s.admit(v, spec.PermitRead, "") == nil
	return v.render(status, layout.Solo(layout.Page{Title: "Sign in", Body: signin.Page(f, problem, signedIn)}))
}

func (s *Console) signInWithToken(v *visit) error {
	if err := v.readForm(maxSignInForm); err != nil {
		return err
	}
	f := v.form(signInForm)
	err := s.signIn(v, f.Values.Get("token"), f.Values.Get("next"))
	if models.Refused(err, models.Unauthenticated) {
		return v.refuse(f, spec.Invalid("token", "this is not an API token, or it has expired or been revoked"), signin.Form)
	}
	return err
}

func (s *Console) signIn(v *visit, secret, next string) error {
	session, err := s.Auth.SignIn(v.ctx, strings.TrimSpace(secret))
	if err != nil {
		return err
	}
	s.setCookie(v, sessionCookie, session)
	s.setCookie(v, domainCookie, "")
	return v.goTo(localAddress(next), "")
}

// localAddress returns next if it is a page of this site, and otherwise the overview.
func localAddress(next string) string {
	u, err := url.Parse(next)
	if err != nil || u.Scheme != "" || u.Host != "" || !strings.HasPrefix(u.Path, "/") || strings.HasPrefix(u.Path, "//") {
		return "/"
	}
	// This escapes a backslash, which a browser would read as a slash.
	return u.RequestURI()
}

func (s *Console) signOut(v *visit) error {
	if err := s.Auth.SignOut(v.ctx, v.actor); err != nil {
		return err
	}
	s.setCookie(v, sessionCookie, "")
	return v.goTo("/login", "Signed out.")
}

func (v *visit) cookie(name string) string {
	cookie, err := v.echo.Cookie(name)
	if err != nil {
		return ""
	}
	return cookie.Value
}

// setCookie sets a cookie for as long as a session can last, or removes it if value is empty.
func (s *Console) setCookie(v *visit, name, value string) {
	cookie := &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(auth.SessionLife / time.Second), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: v.echo.IsTLS() || strings.HasPrefix(s.Auth.URL(), "https:"),
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	v.echo.SetCookie(cookie)
}
