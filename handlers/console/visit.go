package console

import (
	"cmp"
	"context"
	"mime"
	"net/http"
	"net/url"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"
	"golang.org/x/sync/errgroup"

	"drover/handlers/intake"
	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/layout"
)

// visit is one request from a browser, or one rendering of a page for its socket.
type visit struct {
	ctx   context.Context
	actor models.Actor
	// url is the page's address, which holds its filters, order and marker.
	url *url.URL
	// ref is the :id of the route.
	ref string
	// tail is set while a socket renders the page.
	tail *tail

	echo echo.Context
}

func newVisit(c echo.Context) *visit {
	return &visit{ctx: c.Request().Context(), url: c.Request().URL, ref: c.Param("id"), echo: c}
}

// pageSize is how many rows a table shows unless its address has a limit.
const pageSize = 50

// list returns the page of a list that the address asks for.
func (v *visit) list() (query.List, error) {
	list, err := query.Parse(v.url.Query())
	if list.Limit == 0 {
		list.Limit = pageSize
	}
	return list, err
}

// listed reads the page of a service's list that the address asks for.
func listed[T any](v *visit, read func(context.Context, models.Actor, query.List) (models.Page[T], error), fixed ...query.Filter) (models.Page[T], error) {
	list, err := v.list()
	if err != nil {
		return models.Page[T]{}, err
	}
	list.Filter.All = append(list.Filter.All, fixed...)
	return read(v.ctx, v.actor, list)
}

// together runs the reads of one page, a few at a time.
func together(reads ...func() error) error {
	var group errgroup.Group
	group.SetLimit(3)
	for _, read := range reads {
		group.Go(read)
	}
	return group.Wait()
}

// only is a filter for listed that the address cannot lift.
func only(field string, values ...string) query.Filter {
	return query.Filter{Field: field, Values: values}
}

// readForm fills the request's PostForm and Form. Any field may be a file to parse, so it waits until there is room for that.
func (v *visit) readForm(body intake.Body) error {
	r := v.echo.Request()
	text, err := body.Read(v.echo.Response(), r)
	if err != nil {
		return err
	}
	// With PostForm set, ParseForm only adds the query.
	r.PostForm = url.Values{}
	if media, _, _ := mime.ParseMediaType(r.Header.Get(echo.HeaderContentType)); media == echo.MIMEApplicationForm && r.Method == http.MethodPost {
		r.PostForm, err = url.ParseQuery(string(text))
	}
	if err = cmp.Or(err, r.ParseForm()); err != nil {
		return problem.New(http.StatusBadRequest, "the form cannot be read: "+err.Error())
	}
	values := 0
	for _, field := range r.PostForm {
		for _, typed := range field {
			values += spec.Bulk([]byte(typed))
		}
	}
	return intake.Of(v.ctx).Work(v.ctx, len(text), values)
}

// form returns what was posted, as the form with an id.
func (v *visit) form(id string) ui.Form { return ui.Form{ID: id, Values: v.echo.Request().PostForm} }

func (v *visit) fromHTMX() bool { return v.echo.Request().Header.Get("HX-Request") == "true" }

// render answers with a component, or with nothing if it fails half-way.
func (v *visit) render(status int, c templ.Component) error {
	html, err := ui.HTML(ui.WithActor(v.ctx, v.actor), c)
	if err != nil {
		return err
	}
	v.echo.Response().Header().Set(echo.HeaderCacheControl, "no-store")
	return v.echo.HTML(status, html)
}

// refuse draws a form again with what was typed and what err finds wrong with it.
// An error that is no fault of the form's is returned as it is.
func (v *visit) refuse(f ui.Form, err error, draw func(ui.Form) templ.Component) error {
	if f.Errors = faultsOf(err); f.Errors == nil {
		return err
	}
	return v.render(http.StatusUnprocessableEntity, draw(f))
}

// review answers by opening a dialog that holds a ui.Review.
func (v *visit) review(question templ.Component) error {
	v.echo.Response().Header().Set("HX-Retarget", "#"+ui.ReviewID)
	v.echo.Response().Header().Set("HX-Reswap", "innerHTML")
	return v.render(http.StatusOK, question)
}

// done ends an action with a notice. The page's socket brings the change itself.
func (v *visit) done(notice string) error {
	v.notify(notice)
	return v.echo.NoContent(http.StatusNoContent)
}

// goTo ends an action by opening another page, which shows the notice if there is one.
func (v *visit) goTo(address, notice string) error {
	if !v.fromHTMX() {
		return v.echo.Redirect(http.StatusSeeOther, address)
	}
	v.echo.Response().Header().Set("HX-Redirect", address)
	return v.done(notice)
}

func (v *visit) notify(notice string) {
	if notice != "" {
		v.echo.Response().Header().Set("Drover-Notice", url.PathEscape(notice))
	}
}

// framed loads a page and puts the sidebar and the banners around it.
func (s *Console) framed(v *visit, load loader) (templ.Component, error) {
	page, err := load(v)
	if err != nil {
		return nil, err
	}
	if page.Domains, err = s.switchable(v); err != nil {
		return nil, err
	}
	freeze, err := s.Gateway.Frozen(v.ctx, v.actor)
	return layout.Shell(page, v.url.Path, freeze), err
}

// switchable returns the domains for the switcher, which a socket does not draw.
func (s *Console) switchable(v *visit) ([]models.Domain, error) {
	if v.tail != nil || !v.actor.Roams && !v.actor.Can(spec.PermitSystem) {
		return nil, nil
	}
	return choicesOf(v, s.Auth.Domains)
}
