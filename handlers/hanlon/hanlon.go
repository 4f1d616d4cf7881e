// Package hanlon serves Hanlon's active_model API over Drover's active models.
package hanlon

import (
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"slices"

	"github.com/labstack/echo/v4"

	"drover/handlers/api"
	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/policies"
)

// Prefix starts the path of every route.
const Prefix = "/hanlon/api/v1"

// Deps are the services that the handlers call.
type Deps struct {
	Auth     *auth.Service
	Policies *policies.Service
	Log      *slog.Logger
}

type server struct{ Deps }

// operation is one method on one path.
type operation struct {
	needs  spec.Permission
	params []string
	run    func(*call) (Success[any], error)
}

// methods are the operations of one path.
type methods map[string]operation

// Mount adds the routes.
func Mount(e *echo.Echo, deps Deps) {
	s := &server{deps}
	for path, takes := range map[string]methods{
		"/active_model": {
			http.MethodGet:    {spec.PermitRead, []string{nodeParam, hardwareParam, policyParam, filterParam}, s.list},
			http.MethodDelete: {spec.PermitOperate, []string{nodeParam, hardwareParam}, s.removeByNode},
		},
		"/active_model/:id": {
			http.MethodGet:    {spec.PermitRead, nil, s.show},
			http.MethodDelete: {spec.PermitOperate, nil, s.removeByID},
		},
		"/active_model/logs":     {http.MethodGet: {spec.PermitLogs, nil, s.allLogs}},
		"/active_model/:id/logs": {http.MethodGet: {spec.PermitLogs, nil, s.oneLog}},
	} {
		e.Any(Prefix+path, s.serve(takes))
		e.Any(Prefix+path+"/", s.serve(takes))
	}
	e.Any(Prefix+"/*", s.serve(nil))
}

func (s *server) serve(takes methods) echo.HandlerFunc {
	return func(e echo.Context) error {
		e.Response().Header().Set("Cache-Control", "no-store")
		answer, err := s.dispatch(e, takes)
		if err == nil {
			return e.JSON(http.StatusOK, answer)
		}
		failure := FailureOf(err)
		switch code := failure.Response.Result.Code; {
		case code == http.StatusUnauthorized:
			e.Response().Header().Set("WWW-Authenticate", "Bearer")
		case code == http.StatusInternalServerError && e.Request().Context().Err() == nil:
			s.Log.Error("a request to Hanlon's API failed", "method", e.Request().Method, "route", e.Path(), "error", err)
		}
		return e.JSON(failure.Response.Result.Code, failure)
	}
}

func (s *server) dispatch(e echo.Context, takes methods) (none Success[any], err error) {
	r := e.Request()
	c := &call{ctx: r.Context(), id: e.Param("id")}
	if c.actor, err = api.Authenticate(s.Auth, r); err != nil {
		return none, err
	}
	if takes == nil {
		return none, problem.New(http.StatusNotFound, "there is no such route; of Hanlon's API, Drover serves "+Prefix+"/active_model")
	}
	op, err := problem.ByMethod(e.Response(), r, takes)
	if err != nil {
		return none, err
	}
	if err := c.actor.Need(op.needs); err != nil {
		return none, err
	}
	if c.params, err = url.ParseQuery(r.URL.RawQuery); err != nil {
		return none, spec.Invalid("", "the query cannot be read: %s", err)
	}
	// Hanlon ignores what it does not know, but a dry_run here must not remove anything.
	for name, values := range c.params {
		if !slices.Contains(op.params, name) {
			return none, spec.Invalid("", "unknown parameter %s", spec.Quote(name))
		} else if len(values) > 1 {
			return none, spec.Invalid(name, "the parameter is given twice")
		}
	}
	return op.run(c)
}

// call is one request.
type call struct {
	ctx    context.Context
	actor  models.Actor
	id     string
	params url.Values
}
