package intake

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
)

// arrival waits for a place once its input proves not to be small.
type arrival struct {
	io.Reader
	free  int64
	place func() error
}

func (a *arrival) Read(p []byte) (int, error) {
	if a.place != nil && a.free < 0 {
		if err := a.place(); err != nil {
			return 0, err
		}
		a.place = nil
	}
	n, err := a.Reader.Read(p)
	a.free -= int64(n)
	return n, err
}

// Arrive returns a reader of an input of at most so many bytes.
func (s *Stay) Arrive(ctx context.Context, lane Lane, input io.Reader, most int64) io.Reader {
	return &arrival{input, small[lane], func() error { return s.take(ctx, s.room.arriving[lane], most) }}
}

// Body says what a route takes.
type Body struct {
	Lane  Lane
	Limit int64
	// Time is how long it may take to arrive.
	Time time.Duration
}

// Read returns a request's body, or refuses it.
func (b Body) Read(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	if r.ContentLength > b.Limit {
		return nil, &http.MaxBytesError{Limit: b.Limit}
	}
	stay, body := Of(r.Context()), io.Reader(http.MaxBytesReader(w, r.Body, b.Limit))
	var text bytes.Buffer
	if r.ContentLength < 0 {
		body = stay.Arrive(r.Context(), b.Lane, body, 2*b.Limit)
	} else if r.ContentLength > small[b.Lane] {
		// A client that has asked whether to go on sends nothing meanwhile, and so can read a refusal.
		if err := stay.take(r.Context(), stay.room.arriving[b.Lane], r.ContentLength); err != nil {
			return nil, err
		}
		text.Grow(int(r.ContentLength) + bytes.MinRead)
	}
	connection := http.NewResponseController(w)
	// It fails only for a connection that has closed, which the reader meets.
	_ = connection.SetReadDeadline(time.Now().Add(b.Time))
	_, err := text.ReadFrom(body)
	switch {
	case errors.As(err, new(*http.MaxBytesError)), models.Refused(err, models.Throttled):
		return nil, err
	case err != nil:
		// Its text could quote a piece of a secret's body.
		return nil, problem.New(http.StatusBadRequest, "the body did not arrive whole, or not within "+spec.Duration(b.Time).String())
	}
	_ = connection.SetReadDeadline(time.Time{})
	return text.Bytes(), nil
}

// ReadFile is Read for a body that package spec is to parse. It waits until there is room for that.
func (b Body) ReadFile(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	text, err := b.Read(w, r)
	if err != nil {
		return nil, err
	}
	return text, Of(r.Context()).Work(r.Context(), len(text), spec.Bulk(text))
}

// ReadJSON is ReadFile for any other decoder of JSON.
func (b Body) ReadJSON(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	text, err := b.Read(w, r)
	if err != nil {
		return nil, err
	}
	return text, Of(r.Context()).WorkOnJSON(r.Context(), text)
}

// WorkOnJSON is Work for a program's JSON, which it refuses if that has too many values.
func (s *Stay) WorkOnJSON(ctx context.Context, text []byte) error {
	values, err := spec.CountJSON(text)
	if err != nil {
		return err
	}
	return s.Work(ctx, len(text), values)
}
