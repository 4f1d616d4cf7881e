package console

import (
	"context"
	"net/http"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"drover/handlers/live"
	"drover/handlers/problem"
	"drover/models/spec"
	ui "drover/views/components"
)

// watch serves a page's socket. Every rendering checks the session afresh, so revoking it closes the socket.
func (s *Console) watch(c echo.Context, needs spec.Permission, load loader) error {
	v := newVisit(c)
	params := v.url.Query()
	domain := params.Get("domain")
	v.tail = &tail{run: params.Get("answers")}
	params.Del("domain")
	params.Del("answers")
	v.url = new(*v.url)
	v.url.RawQuery = params.Encode()

	// A browser cannot read why a handshake failed, so even a stranger's socket opens, to be closed with a reason.
	if err := s.admit(v, needs, domain); err != nil && !refused(err) {
		return err
	}
	changed, stop := s.Events.Subscribe(v.actor)
	defer stop()

	err := s.hub.Serve(c.Response(), c.Request(), changed, func(ctx context.Context) (live.Frame, error) {
		v.ctx = ctx
		err := s.admit(v, needs, domain)
		var frame live.Frame
		if err == nil {
			frame, err = s.frame(v, load)
		}
		if err != nil && refused(err) {
			err = live.ErrGone
		}
		return frame, err
	})
	if err != nil {
		s.Log.Error("a page could not be kept current", "route", c.Path(), "error", err)
	}
	return nil
}

func refused(err error) bool { return problem.From(err).Status < http.StatusInternalServerError }

func (s *Console) frame(v *visit, load loader) (live.Frame, error) {
	page, err := s.framed(v, load)
	if err != nil {
		return live.Frame{}, err
	}
	answers, err := s.openRun(v)
	if err != nil {
		return live.Frame{}, err
	}
	regions, err := ui.Regions(ui.WithActor(v.ctx, v.actor), templ.Join(page, answers))
	var frame live.Frame
	for _, region := range regions {
		frame.Parts = append(frame.Parts, live.Part{ID: region.ID, HTML: region.HTML})
	}
	return frame, err
}

// tail is what a socket knows of its page beyond the address.
type tail struct {
	// run is the id of the run whose answers the page shows in its dialog, if any.
	run string
}
