package cloudforet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"connectrpc.com/connect"

	"drover/handlers/problem"
	"drover/models"
	"drover/services/auth"
	"drover/services/supervisors"
)

// The names of errors, beside those that the services give their refusals.
const (
	errRequired        = "ERROR_REQUIRED_PARAMETER"
	errInvalid         = "ERROR_INVALID_PARAMETER"
	errUpdate          = "ERROR_SUPERVISOR_UPDATE"
	errNotFound        = "ERROR_NOT_FOUND"
	errUnauthenticated = "ERROR_AUTHENTICATE_FAILURE"
	errForbidden       = "ERROR_PERMISSION_DENIED"
	errThrottled       = "ERROR_TOO_MANY_REQUESTS"
	errUnknown         = "ERROR_UNKNOWN"
)

// failure is an error as Cloudforet's clients know it.
type failure struct {
	Name    string `json:"code"`
	Message string `json:"message"`
}

// Error is gRPC's status message, which clients split at its first colon.
func (f *failure) Error() string { return f.Name + ": " + f.Message }

func refuse(name, format string, args ...any) error {
	return &failure{name, fmt.Sprintf(format, args...)}
}

// status returns the failure's code in gRPC and in HTTP.
func (f *failure) status() (connect.Code, int) {
	switch f.Name {
	case errUnauthenticated:
		return connect.CodeUnauthenticated, http.StatusUnauthorized
	case errForbidden:
		return connect.CodePermissionDenied, http.StatusForbidden
	case errThrottled:
		return connect.CodeResourceExhausted, http.StatusTooManyRequests
	case errNotFound, supervisors.CodeNoPlugin, supervisors.CodeNoImage, supervisors.CodeCannotRecover:
		return connect.CodeNotFound, http.StatusNotFound
	case supervisors.CodeTaken:
		return connect.CodeAlreadyExists, http.StatusConflict
	case supervisors.CodeSupervisorState, supervisors.CodeInstanceState, supervisors.CodeHasInstances, supervisors.CodeNoSupervisor, supervisors.CodeInit:
		return connect.CodeFailedPrecondition, http.StatusBadRequest
	case errUnknown, supervisors.CodeTimeout:
		return connect.CodeInternal, http.StatusInternalServerError
	default:
		return connect.CodeInvalidArgument, http.StatusBadRequest
	}
}

// failureOf returns what a caller may be told of err, and logs the rest.
func (s *server) failureOf(ctx context.Context, route string, err error) *failure {
	err = cmp.Or(auth.Revoked(ctx), err)
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	p, name := problem.From(err), errInvalid
	switch {
	case p.Status == http.StatusUnauthorized:
		name = errUnauthenticated
	case p.Status == http.StatusForbidden:
		name = errForbidden
	case p.Status == http.StatusNotFound:
		name = errNotFound
	case p.Status == http.StatusTooManyRequests:
		name = errThrottled
	case p.Status >= http.StatusInternalServerError:
		name = errUnknown
	}
	if refusal, ok := errors.AsType[*models.Refusal](err); ok {
		name = cmp.Or(refusal.Code, name)
	} else if name == errUnknown && ctx.Err() == nil {
		s.Log.Error("a request to Cloudforet's API failed", "route", route, "error", err)
	}
	return &failure{name, p.Detail}
}

// plain returns a decoder's complaint without the library's name. It may quote any amount of the request.
func plain(err error) string {
	return models.Text(strings.TrimSpace(strings.TrimPrefix(err.Error(), "proto:")), 500)
}
