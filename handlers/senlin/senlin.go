// Package senlin serves OpenStack Senlin's clustering API over Drover's nodes, profiles and clusters.
package senlin

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"drover/handlers/api"
	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/auth"
	"drover/services/clusters"
)

// Root starts the path of every route, and Prefix that of all but the list of versions.
const (
	Root   = "/clustering"
	Prefix = Root + "/v1"
)

const tokenHeader = "X-Auth-Token"

// Deps are the services that the handlers call.
type Deps struct {
	Auth     *auth.Service
	Clusters *clusters.Service
	Log      *slog.Logger
}

type server struct {
	Deps
	read clusters.Senlin
}

// operation is one method on one path.
type operation struct {
	needs spec.Permission
	run   func(*call) (reply, error)
	// flag is the one parameter that it takes, if any. A list reads its own.
	flag   string
	isList bool
	// conflict is the type of its 409s that are not for a busy target, if not ResourceInUse.
	conflict string
}

// methods are the operations of one path.
type methods map[string]operation

func shows(run func(*call) (reply, error)) operation {
	return operation{needs: spec.PermitRead, run: run}
}

func lists(run func(*call) (reply, error)) operation {
	return operation{needs: spec.PermitRead, run: run, isList: true}
}

func authors(run func(*call) (reply, error)) operation {
	return operation{needs: spec.PermitAuthor, run: run}
}

func operates(run func(*call) (reply, error)) operation {
	return operation{needs: spec.PermitOperate, run: run, conflict: notSupported}
}

func (s *server) routes() map[string]methods {
	const get, post, patch, remove = http.MethodGet, http.MethodPost, http.MethodPatch, http.MethodDelete
	absent := methods{get: shows(refusePolicies), patch: authors(refusePolicies), remove: authors(refusePolicies), post: authors(refusePolicies)}
	return map[string]methods{
		"/build-info":             {get: shows(buildInfo)},
		"/profile-types":          {get: shows(s.listTypes)},
		"/profile-types/:ref":     {get: shows(s.showType)},
		"/profile-types/:ref/ops": {get: shows(s.listOperations)},

		"/profiles":      {get: lists(s.listProfiles), post: authors(s.createProfile)},
		"/profiles/:ref": {get: shows(s.showProfile), patch: authors(s.updateProfile), remove: authors(s.deleteProfile)},

		"/nodes": {get: lists(s.listNodes), post: operates(s.createNode)},
		"/nodes/:ref": {
			get:    {needs: spec.PermitRead, run: s.showNode, flag: "show_details"},
			patch:  operates(s.updateNode),
			remove: {needs: spec.PermitOperate, run: deleting(s.Clusters.DeleteNode), flag: "force"},
		},
		"/nodes/:ref/actions": {post: operates(s.actOnNode)},
		"/nodes/:ref/ops":     {post: operates(s.operateNode)},

		"/clusters": {get: lists(s.listClusters), post: authors(s.createCluster)},
		"/clusters/:ref": {
			get:    shows(s.showCluster),
			patch:  authors(s.updateCluster),
			remove: {needs: spec.PermitAuthor, run: deleting(s.Clusters.DeleteCluster), flag: "force"},
		},
		"/clusters/:ref/actions": {post: operates(s.actOnCluster)},
		"/clusters/:ref/ops":     {post: operates(s.operateCluster)},
		"/clusters/:ref/attrs/*": {get: shows(s.collect)},

		"/actions": {get: lists(s.listActions)},
		"/actions/:ref": {
			get:   shows(s.showAction),
			patch: {needs: spec.PermitOperate, run: s.cancelAction, flag: "force", conflict: "ActionImmutable"},
		},
		"/events":      {get: {needs: spec.PermitLogs, run: s.listEvents, isList: true}},
		"/events/:ref": {get: {needs: spec.PermitLogs, run: s.showEvent}},

		"/policy-types":                   {get: lists(noRows("policy_types"))},
		"/policies":                       {get: lists(noRows("policies")), post: authors(refusePolicies)},
		"/receivers":                      {get: lists(noRows("receivers")), post: authors(refusePolicies)},
		"/clusters/:ref/policies":         {get: lists(s.listBindings)},
		"/clusters/:ref/policies/:policy": {get: shows(refusePolicies)},
		"/policy-types/:ref":              {get: shows(refusePolicies)},
		"/policies/:ref":                  absent,
		"/receivers/:ref":                 absent,
		"/receivers/:ref/notify":          {post: operates(refusePolicies)},
		"/webhooks/:ref/trigger":          {post: {needs: spec.PermitOperate, run: refusePolicies, isList: true}},
	}
}

// Mount adds the routes.
func Mount(e *echo.Echo, deps Deps) {
	s := &server{deps, deps.Clusters.Senlin()}
	for _, end := range []string{"", "/"} {
		e.GET(Root+end, s.listVersions)
		e.GET(Prefix+end, s.showVersion)
		for path, takes := range s.routes() {
			e.Any(Prefix+strings.Replace(path+end, "*/", "*", 1), s.serve(takes))
		}
		// With any other method, these words are the names of a node or a profile.
		for path, run := range map[string]func(*call) (reply, error){
			"/nodes/adopt": s.adopt, "/nodes/adopt-preview": s.previewAdoption, "/profiles/validate": s.validateProfile,
		} {
			e.POST(Prefix+path+end, s.serve(methods{http.MethodPost: authors(run)}))
		}
	}
	e.Any(Root+"/*", s.serve(nil))
}

func (s *server) serve(takes methods) echo.HandlerFunc {
	return func(e echo.Context) error {
		r, header := e.Request(), e.Response().Header()
		header.Set("Cache-Control", "no-store")
		answer, err := s.dispatch(e, takes)
		if err != nil {
			failure := failureOf(err, r.Method, takes[r.Method].conflict)
			switch {
			case failure.Code == http.StatusUnauthorized:
				header.Set("WWW-Authenticate", "Bearer")
			case failure.Code == http.StatusInternalServerError && r.Context().Err() == nil:
				s.Log.Error("a request to Senlin's API failed", "method", r.Method, "route", e.Path(), "error", err)
			}
			return e.JSON(failure.Code, failure)
		}
		if answer.action != "" {
			header.Set("Location", s.url("/actions/"+answer.action))
		}
		if answer.body == nil {
			return e.NoContent(answer.status)
		}
		return e.JSON(answer.status, answer.body)
	}
}

func (s *server) dispatch(e echo.Context, takes methods) (none reply, err error) {
	r := e.Request()
	c := &call{echo: e, ctx: r.Context(), origin: s.Auth.URL()}
	if c.actor, err = s.authenticate(r); err != nil {
		return none, err
	}
	if err := negotiate(r.Header, e.Response().Header()); err != nil {
		return none, err
	}
	if takes == nil {
		return none, problem.New(http.StatusNotFound, "there is no such route; the endpoint of Senlin's API is "+s.url(""))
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
	if c.ref = c.pathValue("ref"); !op.isList {
		if c.flag, err = onlyFlag(c.params, op.flag); err != nil {
			return none, err
		}
	}
	return op.run(c)
}

func (s *server) authenticate(r *http.Request) (models.Actor, error) {
	switch token := r.Header.Get(tokenHeader); {
	case token != "":
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+token)
	case r.Header.Get("Authorization") == "":
		return models.Actor{}, s.Auth.Anonymous(r.Context(), models.Refuse(models.Unauthenticated, "send a Drover API token in the header %s", tokenHeader))
	}
	return api.Authenticate(s.Auth, r)
}

// onlyFlag returns a boolean parameter, and refuses any other.
func onlyFlag(params url.Values, name string) (set bool, err error) {
	for key, values := range params {
		if name == "" || !strings.EqualFold(key, name) {
			return false, spec.Invalid("", "unknown parameter %s", spec.Quote(key))
		} else if len(values) > 1 || len(params) > 1 {
			return false, spec.Invalid("", "the only parameter is %s, given once", name)
		}
		if set, err = spec.ParseBool(cmp.Or(values[0], "false")); err != nil {
			return false, spec.Invalid(name, "%s", err)
		}
	}
	return set, nil
}

func (s *server) url(path string) string { return s.Auth.URL() + Prefix + path }

// call is one request.
type call struct {
	echo   echo.Context
	ctx    context.Context
	actor  models.Actor
	origin string
	ref    string
	params url.Values
	// flag is the value of its operation's flag.
	flag bool
}

// pathValue unescapes a part of the path, which Echo leaves escaped if the client's escaping is not Go's own.
func (c *call) pathValue(name string) string {
	value := c.echo.Param(name)
	if c.echo.Request().URL.RawPath != "" {
		value, _ = url.PathUnescape(value) // net/http has refused a malformed path
	}
	return value
}
