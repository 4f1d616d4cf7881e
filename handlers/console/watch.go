package console

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/a-h/templ"
	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"drover/handlers/live"
	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	ui "drover/views/components"
	"drover/views/settings"
)

// watch serves a page's socket. Each beat checks the session afresh, and losing a right closes the socket at once.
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
	own := uuid.NewString()
	err := s.hub.Serve(c.Response(), c.Request(), func(ctx context.Context) (live.Page, error) {
		v.ctx = ctx
		if err := s.admit(v, needs, domain); err != nil {
			return live.Page{}, goneIfRefused(err)
		}
		return s.livePage(*v, own, load), nil
	})
	if err != nil && !models.Refused(err, models.Throttled) {
		s.Log.Error("a page could not be kept current", "route", c.Path(), "error", err)
	}
	return nil
}

// livePage says how a visit's page is drawn, and with whom that is shared. The key own is the socket's alone.
func (s *Console) livePage(v visit, own string, load loader) live.Page {
	// The drawing may outlive the request.
	v.echo = nil
	personal := strings.HasPrefix(v.url.Path, "/settings") || strings.HasPrefix(v.url.Path, settings.AccountPath)
	// A name may come to mean another object than the one that an older socket follows.
	if named := v.ref != "" && uuid.Validate(v.ref) != nil; !personal && !named {
		// What is shared is drawn for nobody in particular, so it cannot show one reader's things to another.
		own, v.actor = "", models.Actor{Kind: models.ActorSession, DomainID: v.actor.DomainID, Domain: v.actor.Domain, Permissions: v.actor.Permissions}
	}
	return live.Page{
		Key:       fmt.Sprintf("%q %q %q %s %q", own, v.url.RequestURI(), v.tail.run, v.actor.DomainID, v.actor.Permissions),
		Subscribe: func() (<-chan struct{}, func()) { return s.Events.Subscribe(v.actor) },
		Render: func(ctx context.Context) ([]live.Part, error) {
			v.ctx = ctx
			parts, err := s.parts(&v, load)
			return parts, goneIfRefused(err)
		},
	}
}

func refused(err error) bool { return problem.From(err).Status < http.StatusInternalServerError }

func goneIfRefused(err error) error {
	// A page that is over its rate connects again, as after any other failure.
	if err != nil && refused(err) && !models.Refused(err, models.Throttled) {
		return live.ErrGone
	}
	return err
}

func (s *Console) parts(v *visit, load loader) (parts []live.Part, err error) {
	page, err := s.framed(v, load)
	if err != nil {
		return nil, err
	}
	answers, err := s.openRun(v)
	if err != nil {
		return nil, err
	}
	regions, err := ui.Regions(ui.WithActor(v.ctx, v.actor), templ.Join(page, answers))
	for _, region := range regions {
		parts = append(parts, live.Part{ID: region.ID, HTML: region.HTML})
	}
	return parts, err
}

// tail is what a socket knows of its page beyond the address.
type tail struct {
	// run is the id of the run whose answers the page shows in its dialog, if any.
	run string
}
