package cli

import (
	"errors"
	"net/http"
	"time"

	"drover/handlers/problem"
)

const (
	firstPollPause   = 100 * time.Millisecond
	longestPollPause = time.Second
)

// poll fetches a path until done says so, and waits out a lost server. The caller has
// just had an answer from it, so a wrong address has been ruled out.
func poll[T any](s *session, path string, done func(T) bool) (answer[T], error) {
	for lost, pause := false, firstPollPause; ; pause = min(2*pause, longestPollPause) {
		got, err := fetch[T](s.client, get(path))
		refusal, refused := errors.AsType[*problem.Problem](err)
		switch {
		case err == nil && done(got.value), refused && refusal.Status < http.StatusInternalServerError:
			return got, err
		case err != nil && !lost && s.ctx.Err() == nil:
			s.note("Lost the server, and will go on when it is back: %s", err)
		}
		lost = err != nil
		select {
		case <-s.ctx.Done():
			return got, errors.New("stopped waiting; what the server has begun goes on")
		case <-time.After(pause):
		}
	}
}
