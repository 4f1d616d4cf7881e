package policies

import (
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/states"
	"drover/services/supervisors"
)

// superviseStep makes the node's agent a supervisor, registers that, and waits until it can run plugins.
type superviseStep struct{}

func (superviseStep) name() models.StepKind  { return models.StepSupervise }
func (superviseStep) asks(in spec.Step) bool { return in.Supervise != nil }
func (superviseStep) waitsForPerson() bool   { return false }

func (superviseStep) freeze(_ finder, in *spec.Step) (step models.Step, err error) {
	how := *in.Supervise
	if how.Runtime == "" {
		return step, spec.Invalid("", "name a runtime: %s", spec.Offer(how.Runtime.Choices()))
	}
	var errs spec.Errors
	how.Labels, err = spec.CleanLabels(how.Labels)
	errs.Nest("labels", err)
	in.Supervise = &how
	return models.Step{Name: "supervise " + string(how.Runtime), Supervise: &how, Timeout: spec.Duration(5 * time.Minute), Attempts: 3}, errs.Err()
}

func (superviseStep) begin(s *Service, tx *database.Tx, actor models.Actor, runs []*run) error {
	for _, r := range runs {
		vouched, err := states.Trusted(tx.DB, r.hold())
		if err != nil {
			return err
		}
		err = s.supervisors.Supervise(tx, actor, models.NodeRef{ID: r.NodeID, Name: r.NodeName}, r.step().Supervise.Runtime, r.step().Supervise.Labels, vouched)
		// A domain that is at its limit lets the attempt time out.
		if err := models.NestFaults(new(spec.Errors), "", err); err != nil {
			return err
		}
	}
	return nil
}

func (superviseStep) look(_ *Service, tx *database.Tx, runs []*run) ([]finding, error) {
	findings := make([]finding, len(runs))
	for i, r := range runs {
		ok, why, err := supervisors.Working(tx, r.NodeID)
		if err != nil {
			return nil, err
		}
		if findings[i] = (finding{reason: why, again: time.Second}); ok {
			findings[i] = finding{done: true, reason: "registered"}
		}
	}
	return findings, nil
}
