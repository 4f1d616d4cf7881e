package console

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/supervisors"
	"drover/views/layout"
	"drover/views/plugins"
)

const (
	// outputWait is how long a request for lines is held while there are none.
	outputWait = 10 * time.Second
	// outputLines bounds one answer, and so the lines with which the tail begins.
	outputLines = 1000
)

// The lines do not come by the page's socket. Each read has agents go on sending, so only a tail that is being watched asks for them.
func (s *Console) mountPluginOutput(r router) {
	r.page("/plugins/:id/output", spec.PermitLogs, s.pluginOutput)
	r.get("/plugins/:id/output/lines", spec.PermitLogs, s.pluginLines)
}

func (s *Console) pluginOutput(v *visit) (layout.Page, error) {
	p, instances, err := s.pluginAndInstances(v)
	return layout.Page{Title: "Output of " + p.Name, Body: plugins.Output(p, instances.Items, v.url.Query().Get("instance"))}, err
}

// pluginLines answers with the lines after a cursor, and with the next cursor in a header.
func (s *Console) pluginLines(v *visit) error {
	params := v.url.Query()
	after, err := strconv.ParseInt(params.Get("after"), 10, 64)
	if err != nil {
		return problem.New(http.StatusBadRequest, "after must be the cursor of the last answer, or 0")
	}
	lines, err := s.Supervisors.Logs(v.ctx, v.actor, v.ref, supervisors.LogRequest{After: after, Limit: outputLines, Instance: params.Get("instance"), Wait: outputWait})
	if err != nil {
		return err
	}
	if len(lines) > 0 {
		after = lines[len(lines)-1].Cursor
	}
	// Each instance's backlog arrives in one piece.
	slices.SortStableFunc(lines, func(a, b models.PluginLine) int { return a.Time.Compare(b.Time) })
	v.echo.Response().Header().Set("Drover-Cursor", strconv.FormatInt(after, 10))
	return v.render(http.StatusOK, plugins.Lines(lines))
}
