// Package api serves /api/v1.
package api

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"drover/handlers/deps"
	"drover/handlers/problem"
	"drover/models"
	"drover/services/auth"
)

const (
	// Prefix starts the path of every route.
	Prefix = "/api/v1"
	// DomainHeader names a domain to act in other than the token's own.
	DomainHeader = "X-Drover-Domain"

	actorKey = "api.actor"
)

type server struct {
	deps.Services
	huma huma.API
}

// Mount adds the API's routes, and returns the document that describes them.
func Mount(e *echo.Echo, services deps.Services) *huma.OpenAPI {
	s := &server{Services: services}
	// The group's middleware also sees the paths that no route takes.
	s.huma = humaecho.NewV4WithGroup(e, e.Group(Prefix, s.guard), huma.Config{OpenAPI: newDocument()})
	s.mountNodes()
	s.mountMachines()
	s.mountProfiles()
	s.mountClusters()
	s.mountActions()
	s.mountOperations()
	s.mountSupervisors()
	s.mountPlugins()
	s.mountPauses()
	s.mountRotation()
	s.mountTags()
	s.mountStates()
	s.mountRollouts()
	s.mountRuns()
	s.mountSecrets()
	s.mountAlerts()
	s.mountIntegrations()
	s.mountImages()
	s.mountNetboot()
	s.mountPolicies()
	s.mountActiveModels()
	s.mountInventory()
	s.mountFinding()
	s.mountEvents()
	s.mountAccess()
	s.mountPeople()
	s.mountFleet()
	s.mountFleetFile()
	// It is the same on every server, and code generators fetch it without a token.
	e.GET(Prefix+"/openapi.json", serveDocument(s.huma.OpenAPI()))
	return s.huma.OpenAPI()
}

// guard checks the token before anything else is looked at.
func (s *server) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		c.Response().Header().Set("Cache-Control", "no-store")
		c.Response().Header().Set("X-Content-Type-Options", "nosniff")
		actor, err := Authenticate(s.Auth, c.Request())
		if err == nil {
			c.Set(actorKey, actor)
			err = next(c)
		}
		if errors.Is(err, echo.ErrNotFound) || errors.Is(err, echo.ErrMethodNotAllowed) {
			err = s.noRoute(c)
		}
		if err != nil {
			s.refuse(c, err)
		}
		return nil
	}
}

// Authenticate returns the actor of a request's bearer token, in the domain that it asks for.
func Authenticate(tokens *auth.Service, r *http.Request) (models.Actor, error) {
	actor, err := Bearer(tokens, r)
	if err != nil {
		return actor, err
	}
	return tokens.Enter(r.Context(), actor, r.Header.Get(DomainHeader))
}

// Bearer returns the actor of a request's bearer token, in that token's own domain.
func Bearer(tokens *auth.Service, r *http.Request) (models.Actor, error) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return models.Actor{}, tokens.Anonymous(r.Context(), models.Refuse(models.Unauthenticated, "send an API token in the header Authorization: Bearer TOKEN"))
	}
	return tokens.Authenticate(r.Context(), token)
}

// noRoute tells a wrong method from a wrong path, which Echo does not do within a group.
func (s *server) noRoute(c echo.Context) error {
	r := c.Request()
	var allowed []string
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
		probe := c.Echo().NewContext(r, nil)
		if c.Echo().Router().Find(method, echo.GetPath(r), probe); s.huma.OpenAPI().Paths[documentPath(probe.Path())] != nil {
			allowed = append(allowed, method)
		}
	}
	if len(allowed) == 0 {
		return problem.New(http.StatusNotFound, "there is no such route; "+Prefix+"/openapi.json lists them")
	}
	c.Response().Header().Set("Allow", strings.Join(allowed, ", "))
	return problem.New(http.StatusMethodNotAllowed, "this path takes only "+strings.Join(allowed, ", "))
}

func documentPath(echoPath string) string {
	return strings.ReplaceAll(strings.TrimPrefix(echoPath, Prefix), ":ref", "{ref}")
}

func (s *server) refuse(c echo.Context, err error) {
	p := problem.From(cmp.Or(auth.Revoked(c.Request().Context()), err))
	switch {
	case p.Status == http.StatusUnauthorized:
		c.Response().Header().Set("WWW-Authenticate", "Bearer")
	case p.Status == http.StatusInternalServerError && c.Request().Context().Err() == nil:
		s.Log.Error("an API request failed", "method", c.Request().Method, "route", c.Path(), "error", err)
	}
	if !c.Response().Committed {
		_ = p.Write(c.Response()) // it fails only if the caller has gone
	}
}
