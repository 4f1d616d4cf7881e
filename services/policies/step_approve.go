package policies

import (
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// approveStep waits for a person: for ever, unless it has a timeout.
type approveStep struct{}

func (approveStep) name() models.StepKind  { return models.StepApprove }
func (approveStep) asks(in spec.Step) bool { return !in.Approve.IsZero() }
func (approveStep) waitsForPerson() bool   { return true }

func (approveStep) freeze(_ finder, in *spec.Step) (models.Step, error) {
	step := models.Step{Name: "approve", Attempts: 1}
	text := models.Description(in.Approve.Text())
	switch yes, notBool := spec.ParseBool(text); {
	case in.Approve.Kind() == spec.List || in.Approve.Kind() == spec.Object:
		return step, spec.Invalid("", "this is true, or what the person should check; timeout and attempts go beside it")
	case yes || text == "":
		in.Approve = spec.BoolValue(true)
	case notBool == nil:
		return step, spec.Invalid("", "to do without approval, remove the step")
	default:
		in.Approve, step.Note = spec.StringValue(text), text
	}
	return step, nil
}

func (approveStep) begin(*Service, *database.Tx, models.Actor, []*run) error { return nil }

func (approveStep) look(_ *Service, _ *database.Tx, runs []*run) ([]finding, error) {
	findings := make([]finding, len(runs))
	for i, r := range runs {
		findings[i].reason = strings.TrimSuffix("nobody has approved it: "+r.step().Note, ": ")
		if r.approvedBefore() {
			findings[i] = finding{done: true, reason: "approved before the node was recovered"}
		}
	}
	return findings, nil
}
