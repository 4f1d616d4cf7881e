package api

import (
	"errors"
	"net/http"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/states"
)

// Preview is what a save would do, with the question that is put to the nodes about it.
type Preview struct {
	Changes []models.Change `json:"changes" doc:"As in a dry run"`
	Run     *models.Run     `json:"run" doc:"Null if no configuration would change. Its answers gather at /runs/{id}"`
}

func (s *server) mountRuns() {
	handle(s, route{
		method: http.MethodPost, path: "/configurations/{ref}/run", id: "run-configuration", summary: "Have a configuration's online nodes run it now",
		needs: spec.PermitOperate, status: http.StatusAccepted, body: optionalBodyOf[spec.Run](s),
	}, func(c *call) (models.Run, error) {
		return withOptionalBody(c, func(in spec.Run) (models.Run, error) { return s.States.RunNow(c.ctx, c.actor, c.ref, in) })
	})
	show(s, route{path: "/runs/{ref}", id: "show-run", summary: "Show the preview or run with this whole id, and the answers so far", needs: spec.PermitRead}, s.States.Run)
}

func (s *server) preview(c *call, save func(*database.Tx) ([]models.Change, error)) (p Preview, err error) {
	run, err := s.States.Preview(c.ctx, c.actor, func(tx *database.Tx) (err error) {
		p.Changes, err = save(tx)
		return err
	})
	if errors.Is(err, states.ErrNothingToPreview) {
		return p, nil
	}
	p.Run = &run
	return p, err
}
