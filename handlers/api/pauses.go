package api

import (
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"drover/models"
	"drover/models/spec"
	"drover/services/nodes"
)

// Resumed is the answer to a resume.
type Resumed struct {
	Ended []models.Pause `json:"ended" doc:"The pauses that were in force"`
}

func (s *server) mountPauses() {
	list(s, route{path: "/pauses", id: "list-pauses", summary: "List the pauses in force, the first to end first", needs: spec.PermitRead}, nodes.PauseSchema, s.Nodes.Pauses)
	handle(s, route{
		method: http.MethodPost, path: "/nodes/{ref}/pauses", id: "pause-node", summary: "Keep a node from changing a path, or anything, for a time",
		needs: spec.PermitOperate, status: http.StatusCreated, body: optionalBodyOf[spec.Pause](s),
	}, func(c *call) (models.Pause, error) {
		return withOptionalBody(c, func(in spec.Pause) (models.Pause, error) { return s.Nodes.Pause(c.ctx, c.actor, c.ref, in) })
	})
	handle(s, route{
		method: http.MethodDelete, path: "/nodes/{ref}/pauses", id: "resume-node", summary: "End a node's pauses, wherever they were made", needs: spec.PermitOperate,
		params: []*huma.Param{param("path", "End only the pause of this path, or with / that of the whole node", oneText)},
	}, func(c *call) (Resumed, error) {
		path := c.params.Get("path")
		// An unset variable must not come to mean every pause.
		if c.params.Has("path") && strings.TrimSpace(path) == "" {
			return Resumed{}, spec.Invalid("path", "give it a value, or leave it out")
		}
		ended, err := s.Nodes.Resume(c.ctx, c.actor, c.ref, path)
		return Resumed{ended}, err
	})
}
