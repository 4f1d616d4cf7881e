package console

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"

	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	ui "drover/views/components"
	"drover/views/layout"
)

// programRoots are the first segments of the paths that programs call. They get problems, not pages.
var programRoots = []string{"api", "agent", "clustering", "hanlon", "plugin", "healthz", "readyz", "metrics"}

// HandleError answers a request that failed: a program with a problem, htmx with
// a sentence to show, and a browser with a page.
func (s *Console) HandleError(err error, c echo.Context) {
	v := newVisit(c)
	p := problemOf(cmp.Or(auth.Revoked(v.ctx), err), c.Request())
	if p.Status >= http.StatusInternalServerError && v.ctx.Err() == nil {
		s.Log.Error("a request failed", "method", c.Request().Method, "route", c.Path(), "error", err)
	}
	if c.Response().Committed {
		return
	}
	if err := s.explain(v, p); err != nil {
		s.Log.Debug("an error could not be sent", "error", err)
	}
}

func problemOf(err error, r *http.Request) *problem.Problem {
	var routing *echo.HTTPError
	switch {
	case !errors.As(err, &routing):
		return problem.From(err)
	case routing.Code == http.StatusNotFound:
		return problem.New(routing.Code, "there is nothing at "+r.URL.Path)
	case routing.Code == http.StatusMethodNotAllowed:
		return problem.New(routing.Code, fmt.Sprintf("%s does not take %s", r.URL.Path, r.Method))
	default:
		return problem.New(routing.Code, strings.ToLower(http.StatusText(routing.Code)))
	}
}

func (s *Console) explain(v *visit, p *problem.Problem) error {
	root, _, _ := strings.Cut(strings.TrimPrefix(v.url.Path, "/"), "/")
	switch {
	case slices.Contains(programRoots, root):
		return p.Write(v.echo.Response())
	case v.fromHTMX() && p.Status == http.StatusUnauthorized:
		return v.echo.String(p.Status, "Your session has ended. Sign in from another tab, then try again here.")
	case v.fromHTMX() && p.Status == http.StatusUnprocessableEntity:
		// htmx takes that status for a form drawn again.
		return v.echo.String(http.StatusBadRequest, ui.Sentence(p.Detail))
	case v.fromHTMX():
		return v.echo.String(p.Status, ui.Sentence(p.Detail))
	case p.Status == http.StatusUnauthorized:
		next := ""
		if v.echo.Request().Method == http.MethodGet && v.url.RequestURI() != "/" {
			next = v.url.RequestURI()
		}
		return v.goTo(ui.Link("/login", "next", next), "")
	}
	page := layout.Problem(p.Status, ui.Sentence(p.Detail))
	if p.Status == http.StatusTooManyRequests || s.admit(v, spec.PermitRead, "") != nil {
		return v.render(p.Status, layout.Solo(page))
	}
	page.Domains, _ = s.switchable(v) // the error in hand matters more
	return v.render(p.Status, layout.Shell(page, v.url.Path, models.Freeze{}))
}

// faultsOf returns what err says is wrong with a form, or nil if the form is not to blame.
func faultsOf(err error) spec.Errors {
	var faults spec.Errors
	if !errors.As(err, &faults) && models.Refused(err, models.Stale) {
		faults.Add("", "%s", err)
	}
	return faults
}
