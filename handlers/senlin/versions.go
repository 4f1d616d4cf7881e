package senlin

import (
	"fmt"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/labstack/echo/v4"

	"drover/handlers/problem"
	"drover/models/protocol"
	"drover/models/spec"
)

const (
	versionHeader = "OpenStack-API-Version"
	service       = "clustering"
	// The microversions run from 1.0 to 1.lastMinor. Every feature is served at each of them.
	lastMinor = 14
)

type link struct {
	Rel  string `json:"rel"`
	Href string `json:"href"`
}

type version struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Min    string `json:"min_version"`
	Max    string `json:"max_version"`
	Links  []link `json:"links"`
}

func (s *server) version() version {
	return version{ID: "1.0", Status: "CURRENT", Min: "1.0", Max: fmt.Sprint("1.", lastMinor), Links: []link{{"self", s.url("")}}}
}

func (s *server) listVersions(e echo.Context) error {
	return e.JSON(http.StatusMultipleChoices, envelope{"versions": []version{s.version()}})
}

func (s *server) showVersion(e echo.Context) error {
	return e.JSON(http.StatusOK, envelope{"version": s.version()})
}

var versionForm = regexp.MustCompile(`^([1-9]\d*)\.(0|[1-9]\d*)$`)

// negotiate checks the microversion that a request asks for, and echoes it. The header may name other services too.
func negotiate(request, response http.Header) error {
	response.Add("Vary", versionHeader)
	asked := "1.0"
	for entry := range strings.SplitSeq(strings.Join(request.Values(versionHeader), ","), ",") {
		if words := strings.Fields(strings.ToLower(entry)); len(words) > 0 && words[0] == service {
			asked = strings.Join(words[1:], " ")
		}
	}
	if asked == "latest" {
		asked = fmt.Sprint("1.", lastMinor)
	}
	parts := versionForm.FindStringSubmatch(asked)
	if parts == nil {
		return spec.Invalid(versionHeader, "%s is not a version: write it as in %q", spec.Quote(asked), service+" 1.14")
	}
	if minor, err := strconv.Atoi(parts[2]); err != nil || parts[1] != "1" || minor > lastMinor {
		return problem.New(http.StatusNotAcceptable, fmt.Sprintf("version %s is not served: ask for one from 1.0 to 1.%d", spec.Quote(asked), lastMinor))
	}
	response.Set(versionHeader, service+" "+asked)
	return nil
}

func buildInfo(*call) (reply, error) {
	build := envelope{"revision": protocol.Release}
	return found("build_info", envelope{"api": build, "engine": build}), nil
}
