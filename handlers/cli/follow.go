package cli

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"drover/handlers/problem"
	"drover/models"
)

// reconnectPause is the time between two tries to reach a server that was lost.
const reconnectPause = time.Second

// news is a piece of a stream, with each item's own JSON.
type news[T any] struct {
	Items  []answer[T]
	Cursor string
}

// followEvents is followStream for the timeline.
func followEvents(s *session, params url.Values, batch int, take func(events []answer[models.Event], first bool) error) error {
	return followStream(s, "/events/follow", params, batch, take)
}

// followStream hands take the latest items and then, in batches, every later one, until it is interrupted.
// A batch is handed over again if take loses the server.
func followStream[T any](s *session, path string, params url.Values, batch int, take func(items []answer[T], first bool) error) error {
	for lost := false; ; {
		first := !params.Has("cursor")
		got, err := fetch[news[T]](s.client, request{method: http.MethodGet, path: path, query: params})
		if err == nil {
			err = take(got.value.Items, first)
		}
		refusal, refused := errors.AsType[*problem.Problem](err)
		switch {
		case s.ctx.Err() != nil:
			return nil //nolint:nilerr // an interrupt is how following ends
		case err == nil:
			lost = false
			params.Set("cursor", got.value.Cursor)
			params.Set("limit", strconv.Itoa(batch))
		case first, refused && refusal.Status < http.StatusInternalServerError, errors.Is(err, errOutput):
			return err
		default:
			if !lost {
				s.note("Lost the server, and will go on when it is back: %s", err)
			}
			lost = true
			select {
			case <-s.ctx.Done():
			case <-time.After(reconnectPause):
			}
		}
	}
}

var errOutput = errors.New("write the output")

// emit prints one item of a stream.
func (s *session) emit(item any, draw func(*screen)) (err error) {
	switch s.format {
	case asJSON:
		var text []byte
		if text, err = terminalJSON(item, ""); err == nil {
			_, err = s.cmd.OutOrStdout().Write(text)
		}
	case asYAML:
		fmt.Fprintln(s.cmd.OutOrStdout(), "---")
		fallthrough
	default:
		err = s.print(item, draw)
	}
	if err != nil {
		return fmt.Errorf("%w: %w", errOutput, err)
	}
	return nil
}
