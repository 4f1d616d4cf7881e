package senlin

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"drover/handlers/problem"
	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

const notSupported = "FeatureNotSupported"

// failure is an error in Senlin's shape. Its Code is also the HTTP status.
type failure struct {
	Code        int    `json:"code"`
	Title       string `json:"title"`
	Explanation string `json:"explanation"`
	Error       fault  `json:"error"`
}

type fault struct {
	Code    int    `json:"code"`
	Type    string `json:"type"`
	Message string `json:"message"`
}

// typed is an error for which a handler has chosen Senlin's type.
type typed struct {
	error
	name string
}

func (t typed) Unwrap() error { return t.error }

func unsupported(format string, args ...any) error {
	return typed{models.Refuse(models.Conflict, format, args...), notSupported}
}

var explanations = map[int]string{
	http.StatusBadRequest:   "The request has a fault.",
	http.StatusUnauthorized: "The request has no valid token.",
	http.StatusForbidden:    "The token may not do this.",
	http.StatusNotFound:     "No such resource.",
	http.StatusConflict:     "This cannot be done to the resource as it is now.",
}

// failureOf words the error of a request. Conflict is the type that its route gives a 409, or empty.
func failureOf(err error, method, conflict string) failure {
	p := problem.From(err)
	f := fault{p.Status, strings.ReplaceAll(p.Title, " ", ""), p.Detail}
	switch busy := errors.As(err, new(clusters.Busy)); {
	case p.Errors != nil:
		f = fault{http.StatusBadRequest, "BadRequest", oneLine(p.Errors)}
	case models.Refused(err, models.Ambiguous):
		// Senlin's users look for this word.
		f = fault{http.StatusBadRequest, "MultipleChoices", "Multiple results: " + p.Detail}
	case f.Code == http.StatusNotFound:
		f.Type = "ResourceNotFound"
	case busy && method == http.MethodDelete:
		f.Type = "ActionInProgress"
	case busy:
		f.Type = "ActionConflict"
	case f.Code == http.StatusConflict:
		f.Type = cmp.Or(conflict, "ResourceInUse")
	case f.Code == http.StatusInternalServerError:
		f.Type = "InternalError"
	}
	if chosen, ok := errors.AsType[typed](err); ok {
		f.Type = chosen.name
	}
	return failure{f.Code, http.StatusText(f.Code), cmp.Or(explanations[f.Code], "The request was not served."), f}
}

// oneLine leaves out the line numbers, since a client wrote the body and its user has never seen it.
func oneLine(faults spec.Errors) string {
	lines := make([]string, len(faults))
	for i, e := range faults {
		lines[i] = spec.FieldError{Path: e.Path, Message: e.Message}.Error()
	}
	return strings.Join(lines, "; ")
}
