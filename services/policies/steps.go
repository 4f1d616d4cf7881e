package policies

import (
	"cmp"
	"slices"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// Limits on a model.
const (
	MaxSteps    = 100
	MaxAttempts = 100
	MinTimeout  = time.Second
	MaxTimeout  = 365 * 24 * time.Hour
)

// finder looks up what steps name.
type finder struct {
	configuration func(ref string) (models.Configuration, error)
	cluster       func(ref string) (models.Cluster, error)
	image         func(ref string) (models.Image, error)
}

// stepKind is one kind of step. begin and look take runs whose nodes are locked.
type stepKind interface {
	name() models.StepKind
	// asks reports whether a step is of this kind.
	asks(spec.Step) bool
	// freeze puts the kind's own field into its stored form, and returns the step with the kind's defaults.
	freeze(finder, *spec.Step) (models.Step, error)
	waitsForPerson() bool
	// begin sets off the attempt that each run has just started.
	begin(*Service, *database.Tx, models.Actor, []*run) error
	// look returns a finding for each run.
	look(*Service, *database.Tx, []*run) ([]finding, error)
}

var stepKinds = []stepKind{approveStep{}, applyStep{}, joinStep{}, superviseStep{}, installStep{}, bootStep{}, rebootStep{}}

// kindOf returns nil for a kind that only a newer server knows.
func kindOf(step models.Step) stepKind {
	at := slices.IndexFunc(stepKinds, func(kind stepKind) bool { return kind.name() == step.Kind })
	if at < 0 {
		return nil
	}
	return stepKinds[at]
}

func freezeStep(find finder, in *spec.Step) (step models.Step, err error) {
	var names []string
	var asked []stepKind
	for _, kind := range stepKinds {
		if names = append(names, string(kind.name())); kind.asks(*in) {
			asked = append(asked, kind)
		}
	}
	switch {
	case len(asked) == 0:
		return step, spec.Invalid("", "the step does nothing: %s", spec.Offer(names))
	case len(asked) > 1:
		return step, spec.Invalid(string(asked[1].name()), `a step does one thing, and this one has %s already: start another with "- "`, asked[0].name())
	}
	var errs spec.Errors
	step, err = asked[0].freeze(find, in)
	if err := models.NestFaults(&errs, string(asked[0].name()), err); err != nil {
		return step, err
	}
	if timeout := time.Duration(in.Timeout); timeout != 0 && (timeout < MinTimeout || timeout > MaxTimeout) {
		errs.Add("timeout", "this must be from %s to %s", spec.Duration(MinTimeout), spec.Duration(MaxTimeout))
	}
	if in.Attempts < 0 || in.Attempts > MaxAttempts {
		errs.Add("attempts", "this must be from 1 to %d", MaxAttempts)
	}
	step.Kind, step.Timeout, step.Attempts = asked[0].name(), cmp.Or(in.Timeout, step.Timeout), cmp.Or(in.Attempts, step.Attempts)
	return step, errs.Err()
}
