package api

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/query"
)

const (
	// defaultWait is below the 30 seconds after which many proxies give up.
	defaultWait = 25 * time.Second
	maxWait     = 5 * time.Minute
)

var (
	cursorParam = param("cursor", "The `cursor` of the answer before. Without one, the latest events come at once", oneText)
	waitParam   = param("wait", "How long to wait for an event: 25s unless given, and at most 5m", oneText)
)

func (s *server) mountEvents() {
	list(s, route{path: "/events", id: "list-events", summary: "List the timeline, newest first", needs: spec.PermitLogs}, events.Schema, s.listEvents)
	handle(s, route{
		method: http.MethodGet, path: "/events/follow", id: "follow-events", summary: "Wait for the events after a cursor, and return them oldest first",
		needs: spec.PermitLogs, params: append(filterParams(events.Schema), limitParam, cursorParam, waitParam),
	}, s.followEvents)
}

func (s *server) listEvents(ctx context.Context, actor models.Actor, l query.List) (models.Page[models.Event], error) {
	l, err := nodes.ResolveFilter(s.DB.Read(ctx), actor, l)
	if err != nil {
		return models.Page[models.Event]{}, err
	}
	return s.Events.List(ctx, actor, l)
}

func (s *server) followEvents(c *call) (news events.News, err error) {
	cursor := events.Cursor(strings.TrimSpace(c.params.Get(cursorParam.Name)))
	wait, err := c.wait()
	if err != nil {
		return news, err
	}
	c.params.Del(cursorParam.Name)
	c.params.Del(waitParam.Name)
	l, err := query.Parse(c.params)
	if err == nil {
		l, err = nodes.ResolveFilter(s.DB.Read(c.ctx), c.actor, l)
	}
	if err != nil {
		return news, err
	}
	if cursor != "" {
		return s.awaitEvents(c, l, cursor, wait)
	}
	page, cursor, err := s.Events.Recent(c.ctx, c.actor, l)
	slices.Reverse(page.Items)
	return events.News{Items: page.Items, Cursor: cursor}, err
}

// wait returns how long the caller will wait for an answer.
func (c *call) wait() (time.Duration, error) {
	text := c.params.Get(waitParam.Name)
	if text == "" {
		return defaultWait, nil
	}
	wait, err := spec.ParseDuration(text)
	if err != nil || wait > maxWait {
		return 0, spec.Invalid(waitParam.Name, "%s is not a length of time from 0s to %s", spec.Quote(text), spec.Duration(maxWait))
	}
	return wait, nil
}

func (s *server) awaitEvents(c *call, l query.List, cursor events.Cursor, wait time.Duration) (events.News, error) {
	hint, unsubscribe := s.Events.Subscribe(c.actor)
	defer unsubscribe()
	waiting, cancel := context.WithTimeout(c.ctx, wait)
	defer cancel()
	for {
		news, err := s.Events.Follow(c.ctx, c.actor, l, cursor)
		if err != nil || len(news.Items) > 0 {
			return news, err
		}
		if cursor = news.Cursor; news.More {
			continue
		}
		select {
		case <-waiting.Done():
			return news, nil
		case <-hint:
		case <-time.After(events.PollInterval):
		}
		// What wakes it may be the very event of its token's end.
		if c.actor, err = Authenticate(s.Auth, c.echo.Request()); err != nil {
			return news, err
		}
	}
}
