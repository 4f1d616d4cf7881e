package console

import (
	"context"
	"net/http"
	"slices"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"drover/handlers/live"
	"drover/handlers/problem"
	"drover/models/spec"
	"drover/services/events"
	"drover/services/query"
	ui "drover/views/components"
	"drover/views/logs"
)

// watch serves a page's socket. Every rendering checks the session afresh, so revoking it closes the socket.
func (s *Console) watch(c echo.Context, needs spec.Permission, load loader) error {
	v := newVisit(c)
	params := v.url.Query()
	domain := params.Get("domain")
	v.tail = &tail{cursor: events.Cursor(params.Get("cursor")), run: params.Get("answers")}
	params.Del("domain")
	params.Del("cursor")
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
	v.tail.frame = live.Frame{}
	page, err := s.framed(v, load)
	if err != nil {
		return live.Frame{}, err
	}
	answers, err := s.openRun(v)
	if err != nil {
		return live.Frame{}, err
	}
	regions, err := ui.Regions(ui.WithActor(v.ctx, v.actor), templ.Join(page, answers))
	frame := v.tail.frame
	for _, region := range regions {
		frame.Parts = append(frame.Parts, live.Part{ID: region.ID, HTML: region.HTML})
	}
	return frame, err
}

// tail is how far a socket has followed its page's log, and the lines to send next.
type tail struct {
	cursor events.Cursor
	frame  live.Frame
	// run is the id of the run whose answers the page shows in its dialog, if any.
	run string
}

// linesPerFrame bounds one message to a browser that has fallen behind.
const linesPerFrame = 250

// log returns a page's log: the newest events for a request, while a socket is sent only those that it lacks.
func (s *Console) log(v *visit, list query.List, style logs.Style) (logs.Log, error) {
	log := logs.Log{URL: v.url, Style: style}
	list.Sort = nil
	if v.tail == nil {
		page, cursor, err := s.Events.Recent(v.ctx, v.actor, list)
		log.Events, log.Cursor = page, string(cursor)
		return log, err
	}
	// New lines do not belong on top of an older page.
	if list.Marker != "" {
		return log, nil
	}
	list.Limit = linesPerFrame
	news, err := s.Events.Follow(v.ctx, v.actor, list, v.tail.cursor)
	if err != nil {
		return log, err
	}
	slices.Reverse(news.Items)
	html, err := ui.HTML(v.ctx, logs.Lines(news.Items, style))
	v.tail.cursor = news.Cursor
	v.tail.frame = live.Frame{Parts: []live.Part{{ID: logs.FeedID, HTML: html, Cursor: string(news.Cursor)}}, More: news.More}
	return log, err
}

// timeline returns the log of the page's object, for those who may read it. The page's own query values are no filters of it.
func (s *Console) timeline(v *visit, field string, style logs.Style, own ...string) (logs.Log, error) {
	if !v.actor.Can(spec.PermitLogs) {
		return logs.Log{}, nil
	}
	params := v.url.Query()
	for _, name := range own {
		params.Del(name)
	}
	list, err := query.Parse(params)
	if err != nil {
		return logs.Log{}, err
	}
	list.Limit = timelineLines
	return s.log(v, list.Where(field, v.ref), style)
}
