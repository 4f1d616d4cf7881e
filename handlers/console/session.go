package console

import (
	"net/http"
	"net/url"
	"strings"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
)

const (
	sessionCookie = "drover_session"
	// domainCookie names the domain that the browser has switched to.
	domainCookie = "drover_domain"
	// domainHeader names the domain in which the page that makes a request was drawn.
	domainHeader = "Drover-Domain"
)

// admit finds the visit's actor, and refuses one that lacks a permission. It also
// refuses a page that was drawn in another domain, as one in a second tab may have been.
func (s *Console) admit(v *visit, needs spec.Permission, drawnIn string) error {
	actor, err := s.Auth.Session(v.ctx, v.cookie(sessionCookie))
	if err != nil {
		return err
	}
	// A domain that has been deleted, or whose role is gone, leaves the session in its own.
	if entered, err := s.Auth.Enter(v.ctx, actor, v.cookie(domainCookie)); err == nil {
		actor = entered
	} else if !models.Refused(err, models.NotFound) {
		return err
	}
	v.actor = actor
	if drawnIn != "" && drawnIn != actor.Domain {
		return models.Refuse(models.Conflict, "this page belongs to domain %s, but the browser has since switched to %s; switch back or reload", drawnIn, actor.Domain)
	}
	if needs == supervising {
		if needs = spec.PermitOperate; actor.Supervises() {
			return nil
		}
	}
	return actor.Need(needs)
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
	s.setCookieFor(v, name, value, auth.SessionLife)
}

func (s *Console) setCookieFor(v *visit, name, value string, life time.Duration) {
	cookie := &http.Cookie{
		Name: name, Value: value, Path: "/", MaxAge: int(life / time.Second), HttpOnly: true, SameSite: http.SameSiteLaxMode,
		Secure: v.echo.IsTLS() || strings.HasPrefix(s.Auth.URL(), "https:"),
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	v.echo.SetCookie(cookie)
}
