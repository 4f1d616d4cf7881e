package cloudforet

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"google.golang.org/protobuf/encoding/protojson"

	"drover/handlers/api"
	"drover/handlers/problem"
)

const gatewayExample = "a path such as /plugin/supervisor/list-plugins"

func (s *server) mountGateway(e *echo.Echo, methods []method) {
	routes := map[string]method{}
	for _, m := range methods {
		path := strings.ToLower(string(m.service)) + "/" + strings.ReplaceAll(m.name, "_", "-")
		routes[path], routes["v1/"+path] = m, m
	}
	e.Any("/plugin/*", func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Cache-Control", "no-store")
		answer, err := s.dispatch(c, routes)
		if err == nil {
			return c.JSON(http.StatusOK, answer)
		}
		f := s.failureOf(c.Request().Context(), c.Request().URL.Path, err)
		_, status := f.status()
		switch told := problem.From(err).Status; told {
		case http.StatusUnauthorized:
			header.Set("WWW-Authenticate", "Bearer")
		case http.StatusMethodNotAllowed, http.StatusRequestEntityTooLarge:
			status = told
		}
		return c.JSON(status, struct {
			Detail *failure `json:"detail"`
		}{f})
	})
}

// dispatch returns JSON that is still to be compacted: the library varies its spacing on purpose.
func (s *server) dispatch(c echo.Context, routes map[string]method) (json.RawMessage, error) {
	r := c.Request()
	actor, err := s.authenticate(r)
	if err != nil {
		return nil, err
	}
	m, ok := routes[strings.TrimSuffix(c.Param("*"), "/")]
	switch {
	case !ok:
		return nil, refuse(errNotFound, "there is no such route; a method has %s", gatewayExample)
	case r.Method != http.MethodPost:
		c.Response().Header().Set("Allow", http.MethodPost)
		return nil, problem.New(http.StatusMethodNotAllowed, "this path takes only POST")
	case r.URL.RawQuery != "":
		// Ignoring ?domain_id= would act in the wrong domain.
		return nil, refuse(errInvalid, "parameters go in the JSON body, not in the URL")
	}
	body, err := api.Body(maxMessage).ReadJSON(c.Response(), r)
	if err != nil {
		return nil, err
	}
	in := m.request()
	if body = bytes.TrimPrefix(body, []byte("\uFEFF")); len(bytes.TrimSpace(body)) > 0 {
		if err := (protojson.UnmarshalOptions{RecursionLimit: maxNesting}).Unmarshal(body, in); err != nil {
			return nil, refuse(errInvalid, "the body cannot be read: %s", plain(err))
		}
	}
	out, err := s.call(r.Context(), actor, m, in)
	if err != nil {
		return nil, err
	}
	return protojson.MarshalOptions{UseProtoNames: true}.Marshal(out)
}
