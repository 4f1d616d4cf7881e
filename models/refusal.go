package models

import (
	"errors"
	"fmt"

	"drover/models/spec"
)

// Reason classes a refusal, so that each way in can answer in its own terms.
type Reason int

// The reasons.
const (
	NotFound Reason = iota + 1
	// Ambiguous means that a name or short id fits several objects.
	Ambiguous
	// Conflict means that the object's present state forbids the call.
	Conflict
	// Stale means that someone else saved after the caller read.
	Stale
	Unauthenticated
	Forbidden
	// Unavailable means that a system which the call needs did not answer.
	Unavailable
	// Invalid is a fault in input, for an API that names such faults by a Code.
	Invalid
	// Throttled means that the caller has tried too often, and must wait.
	Throttled
)

// Refusal is an error whose message is meant for the caller.
// Faults in input are spec.Errors instead; any other error is internal.
type Refusal struct {
	Reason  Reason
	Message string
	// Code tells apart refusals of one reason, for an API that has names for them.
	Code string
}

func (r *Refusal) Error() string { return r.Message }

// Refuse returns a Refusal.
func Refuse(reason Reason, format string, args ...any) error {
	return &Refusal{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// Refused reports whether err is a refusal for this reason.
func Refused(err error, reason Reason) bool {
	var r *Refusal
	return errors.As(err, &r) && r.Reason == reason
}

// NestFaults files err under path if it is the caller's doing, and otherwise returns it.
func NestFaults(errs *spec.Errors, path string, err error) error {
	var faults spec.Errors
	var refusal *Refusal
	if errors.As(err, &faults) || errors.As(err, &refusal) {
		errs.Nest(path, err)
		return nil
	}
	return err
}
