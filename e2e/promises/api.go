package promises

import (
	"net/http"
	"net/http/httptest"

	"github.com/labstack/echo/v4"

	"drover/handlers/api"
	"drover/handlers/deps"
)

// ofAPI returns the OpenAPI document as it is served.
func ofAPI() []byte {
	e, answer := echo.New(), httptest.NewRecorder()
	api.Mount(e, deps.Services{})
	e.ServeHTTP(answer, httptest.NewRequest(http.MethodGet, api.Prefix+"/openapi.json", nil))
	return answer.Body.Bytes()
}
