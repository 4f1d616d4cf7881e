package hanlon

import (
	"net/http"

	"drover/handlers/problem"
	"drover/models"
)

// Success wraps every answer. Its Code is for the body only: the HTTP status is 200.
type Success[T any] struct {
	Resource string `json:"resource"`
	Command  string `json:"command"`
	Result   string `json:"result"`
	Code     int    `json:"http_err_code"`
	ErrCode  int    `json:"errcode"`
	Response T      `json:"response"`
}

func found(command string, response any) Success[any] {
	return Success[any]{Resource: "ProjectHanlon::Slice::ActiveModel", Command: command, Result: "Ok", Code: http.StatusOK, Response: response}
}

// Failure wraps every error.
type Failure struct {
	Response struct {
		Result Fault `json:"result"`
	} `json:"response"`
}

// Fault is an error. Its Code is also the HTTP status.
type Fault struct {
	Code        int    `json:"code"`
	Type        string `json:"type"`
	Description string `json:"description"`
}

// FailureOf returns what a caller may be told of err.
func FailureOf(err error) (f Failure) {
	p := problem.From(err)
	code, class := p.Status, "InternalError"
	switch {
	case models.Refused(err, models.NotFound), models.Refused(err, models.Ambiguous):
		code, class = http.StatusBadRequest, "InvalidUUID"
	case code == http.StatusUnprocessableEntity:
		code, class = http.StatusBadRequest, "InputError"
	case code == http.StatusNotFound:
		class = "InvalidCommand"
	case code == http.StatusTooManyRequests:
		class = "TooManyRequests"
	case code < http.StatusInternalServerError:
		class = "MethodNotAllowed"
	}
	f.Response.Result = Fault{code, "ProjectHanlon::Error::Slice::" + class, p.Detail}
	return f
}
