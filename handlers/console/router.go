package console

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"drover/handlers/api"
	"drover/handlers/live"
	"drover/models/spec"
	"drover/views/layout"
)

// maxForm holds the largest template even if every byte of it is escaped.
const maxForm = 16 << 20

// loader reads what a page shows.
type loader func(*visit) (layout.Page, error)

// movedError is a loader's answer to a request, never to a socket, that another address has what it asks for.
type movedError string

func (to movedError) Error() string { return "see " + string(to) }

// action answers a form or a button.
type action func(*visit) error

// router adds routes for people who are signed in. Each names the permission
// that it needs, so that nobody fills in a form that a service will then refuse.
type router struct {
	console *Console
	echo    *echo.Echo
}

// page adds a page that stays current: its socket runs load again after each change.
func (r router) page(path string, needs spec.Permission, load loader) {
	r.watched(path, needs, load, load)
}

// still adds a page that is loaded once, as an editor must be. Only the frame around it stays current.
func (r router) still(path string, needs spec.Permission, load loader) {
	r.watched(path, needs, load, func(*visit) (layout.Page, error) { return layout.Page{}, nil })
}

func (r router) watched(path string, needs spec.Permission, load, reload loader) {
	show := r.signedIn(needs, func(v *visit) error {
		page, err := r.console.framed(v, load)
		if to, ok := errors.AsType[movedError](err); ok {
			return v.goTo(string(to), "")
		} else if err != nil {
			return err
		}
		return v.render(http.StatusOK, page)
	})
	r.echo.GET(path, func(c echo.Context) error {
		if live.Wanted(c.Request()) {
			return r.console.watch(c, needs, reload)
		}
		return show(c)
	})
}

func (r router) get(path string, needs spec.Permission, act action) {
	r.echo.GET(path, r.signedIn(needs, act))
}

func (r router) post(path string, needs spec.Permission, act action) {
	r.echo.POST(path, r.signedIn(needs, func(v *visit) error {
		if err := v.readForm(api.Body(maxForm)); err != nil {
			return err
		}
		return act(v)
	}))
}

// stream adds a route whose body is no form, and is left for act to read and to limit.
func (r router) stream(path string, needs spec.Permission, act action) {
	r.echo.PUT(path, r.signedIn(needs, act))
}

func (r router) delete(path string, needs spec.Permission, act action) {
	r.echo.DELETE(path, r.signedIn(needs, act))
}

func (r router) signedIn(needs spec.Permission, act action) echo.HandlerFunc {
	return func(c echo.Context) error {
		v := newVisit(c)
		if err := r.console.admit(v, needs, c.Request().Header.Get(domainHeader)); err != nil {
			return err
		}
		return act(v)
	}
}
