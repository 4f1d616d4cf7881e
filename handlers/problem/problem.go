// Package problem turns a service's error into an HTTP status and an RFC 9457 problem.
package problem

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"drover/models"
	"drover/models/spec"
)

// ContentType is the media type of a Problem.
const ContentType = "application/problem+json"

// Problem is an error as HTTP clients see it.
type Problem struct {
	// Type is set for the few problems that a program has to tell apart.
	Type   string `json:"type,omitempty"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Detail string `json:"detail"`
	// Errors lists each fault in the input, with its place.
	Errors spec.Errors `json:"errors,omitempty" nullable:"false"`
}

func (p *Problem) Error() string { return p.Detail }

// New returns a problem with a status and what the caller should know.
func New(status int, detail string) *Problem {
	return &Problem{Title: http.StatusText(status), Status: status, Detail: detail}
}

var statuses = map[models.Reason]int{
	models.NotFound:        http.StatusNotFound,
	models.Ambiguous:       http.StatusConflict,
	models.Conflict:        http.StatusConflict,
	models.Stale:           http.StatusConflict,
	models.Unauthenticated: http.StatusUnauthorized,
	models.Unavailable:     http.StatusBadGateway,
	models.Forbidden:       http.StatusForbidden,
	models.Throttled:       http.StatusTooManyRequests,
	models.Invalid:         http.StatusUnprocessableEntity,
}

// From returns what a caller may be told of err. An internal error gives status
// 500 and none of its text, so whoever gets that status logs err.
func From(err error) *Problem {
	var known *Problem
	var faults spec.Errors
	var refusal *models.Refusal
	var tooLarge *http.MaxBytesError
	switch {
	case errors.As(err, &known):
		return known
	case errors.As(err, &faults):
		p := New(http.StatusUnprocessableEntity, faults.Error())
		p.Errors = faults
		return p
	case errors.As(err, &refusal):
		return New(statuses[refusal.Reason], refusal.Message)
	case errors.As(err, &tooLarge):
		return New(http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than the limit of %d bytes", tooLarge.Limit))
	default:
		return New(http.StatusInternalServerError, "something went wrong on the server; its log has the cause")
	}
}

// ByMethod returns what a path does for the request's method, or a problem that names the methods which it takes.
func ByMethod[T any](w http.ResponseWriter, r *http.Request, takes map[string]T) (T, error) {
	op, ok := takes[r.Method]
	if !ok {
		allowed := strings.Join(slices.Sorted(maps.Keys(takes)), ", ")
		w.Header().Set("Allow", allowed)
		return op, New(http.StatusMethodNotAllowed, "this path takes only "+allowed)
	}
	return op, nil
}

// Write sends the problem.
func (p *Problem) Write(w http.ResponseWriter) error {
	w.Header().Set("Content-Type", ContentType)
	w.WriteHeader(p.Status)
	return json.NewEncoder(w).Encode(p)
}
