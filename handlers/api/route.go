package api

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/query"
)

// route is one operation, as it is both served and documented.
type route struct {
	method string
	// path may have one variable, {ref}.
	path        string
	id, summary string
	// needs is checked here too, ahead of the service, so that no body is read for a caller who will be refused.
	needs spec.Permission
	// orNeeds also gets a caller as far as the service, which knows which of the two the object takes.
	orNeeds spec.Permission
	// status is that of success, if it is not 200.
	status int
	// orEmpty says that it may answer 204 instead.
	orEmpty bool
	params  []*huma.Param
	body    *huma.RequestBody
}

// call is one request to a route.
type call struct {
	ctx   context.Context
	echo  echo.Context
	actor models.Actor
	// ref is the path's {ref}: a name, an id or a short id.
	ref string
	// params holds only keys that the route declares.
	params url.Values
	status int
}

// These answers are not JSON.
type (
	noContent struct{}
	yamlFile  []byte
)

// handle serves a route and adds it to the OpenAPI document. It does not use huma.Register,
// which would decode the body itself: every way in must read input as models/spec does.
func handle[Out any](s *server, r route, fn func(*call) (Out, error)) {
	if r.status == 0 {
		r.status = http.StatusOK
	}
	op := s.document(r, reflect.TypeFor[Out]())
	s.huma.Adapter().Handle(op, func(ctx huma.Context) {
		e := humaecho.UnwrapV4(ctx)
		c, err := r.accept(e)
		var out Out
		if err == nil {
			out, err = fn(c)
		}
		// A wait that was cut short must not read as an empty answer.
		if err == nil && slices.ContainsFunc(r.params, func(p *huma.Param) bool { return p.Name == waitParam.Name }) {
			err = auth.Revoked(c.ctx)
		}
		if err == nil {
			err = c.answer(out)
		}
		if err != nil {
			s.refuse(e, err)
		}
	})
}

func (r route) accept(e echo.Context) (c *call, err error) {
	c = &call{ctx: e.Request().Context(), echo: e, actor: e.Get(actorKey).(models.Actor), ref: e.Param("ref"), status: r.status}
	if err := c.actor.Need(r.needs); err != nil && (r.orNeeds == "" || !c.actor.Can(r.orNeeds)) {
		return nil, err
	}
	// Echo routes by the path as it was sent whenever decoding would lose something, such as %2F.
	if e.Request().URL.RawPath != "" {
		if c.ref, err = url.PathUnescape(c.ref); err != nil {
			return nil, problem.New(http.StatusBadRequest, err.Error())
		}
	}
	c.params, err = r.readParams(e.Request().URL.RawQuery)
	return c, err
}

// readParams refuses what the route does not declare: a misspelt dry_run must not save anything.
func (r route) readParams(text string) (url.Values, error) {
	given, err := url.ParseQuery(text)
	if err != nil {
		return nil, problem.New(http.StatusBadRequest, "the query cannot be read: "+err.Error())
	}
	var names []string
	for _, param := range r.params {
		names = append(names, param.Name)
	}
	params := url.Values{}
	var errs spec.Errors
	for _, key := range slices.Sorted(maps.Keys(given)) {
		name := strings.ToLower(strings.TrimSpace(key))
		i := slices.Index(names, name)
		params[name] = append(params[name], given[key]...)
		switch {
		case i < 0:
			errs.Add(key, "unknown parameter: %s", spec.Suggest(key, names))
		case len(params[name]) > 1 && r.params[i].Schema.Type != huma.TypeArray:
			errs.Add(name, "the parameter is given twice")
		}
	}
	return params, errs.Capped().Err()
}

func (c *call) answer(out any) error {
	if c.status == http.StatusNoContent {
		return c.echo.NoContent(c.status)
	}
	switch out := out.(type) {
	case csvFile:
		defer out.Close()
		return c.echo.Stream(c.status, mediaCSV, out)
	case imageFile:
		out.serve(c.echo.Response(), c.echo.Request())
		return nil
	case metricsText:
		return c.echo.Blob(c.status, mediaMetrics, out)
	case yamlFile:
		return c.echo.Blob(c.status, mediaYAML, out)
	}
	// Echo's own JSON would send the status before it knows that the value encodes.
	text, err := json.Marshal(out)
	if err != nil {
		return err
	}
	return c.echo.JSONBlob(c.status, append(text, '\n'))
}

// list serves a collection through the service method that pages it.
func list[T any](s *server, r route, schema query.Schema, page func(context.Context, models.Actor, query.List) (models.Page[T], error)) {
	listOf(s, r, schema, func(ctx context.Context, actor models.Actor, _ string, l query.List) (models.Page[T], error) {
		return page(ctx, actor, l)
	})
}

// listOf is list for a collection within an item.
func listOf[T any](s *server, r route, schema query.Schema, page func(context.Context, models.Actor, string, query.List) (models.Page[T], error)) {
	r.method, r.params = http.MethodGet, listParams(schema)
	handle(s, r, func(c *call) (models.Page[T], error) {
		l, err := query.Parse(c.params)
		if err != nil {
			return models.Page[T]{}, err
		}
		return page(c.ctx, c.actor, c.ref, l)
	})
}

// show serves one item.
func show[T any](s *server, r route, get func(context.Context, models.Actor, string) (T, error)) {
	r.method = http.MethodGet
	handle(s, r, func(c *call) (T, error) { return get(c.ctx, c.actor, c.ref) })
}

// create adds an item that is not a definition.
func create[In, Out any](s *server, r route, add func(context.Context, models.Actor, In) (Out, error)) {
	r.method, r.status, r.body = http.MethodPost, http.StatusCreated, bodyOf[In](s)
	handle(s, r, func(c *call) (Out, error) {
		return withBody(c, func(in In) (Out, error) { return add(c.ctx, c.actor, in) })
	})
}

// remove deletes one item.
func remove(s *server, r route, del func(context.Context, models.Actor, string) error) {
	r.method, r.status = http.MethodDelete, http.StatusNoContent
	handle(s, r, func(c *call) (noContent, error) { return noContent{}, del(c.ctx, c.actor, c.ref) })
}
