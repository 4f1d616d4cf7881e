package policies

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/states"
)

// applyStep makes the node one more target of a configuration, and waits until it reports Compliant.
type applyStep struct{}

func (applyStep) name() models.StepKind  { return models.StepApply }
func (applyStep) asks(in spec.Step) bool { return strings.TrimSpace(in.Apply) != "" }
func (applyStep) waitsForPerson() bool   { return false }

func (applyStep) freeze(find finder, in *spec.Step) (models.Step, error) {
	c, err := find.configuration(in.Apply)
	if err != nil {
		return models.Step{}, err
	}
	in.Apply = c.Name
	return models.Step{Name: "apply " + c.Name, ConfigurationID: &c.ID, Timeout: spec.Duration(10 * time.Minute), Attempts: 3}, nil
}

// hold says why, and on whose word, a node has come as far as its present step.
func (r *run) hold() states.Hold {
	return states.Hold{
		NodeID:   r.NodeID,
		Reason:   fmt.Sprintf("step %d of model %s, by policy %s", r.StepNumber, r.Model.Name, r.Policy),
		Approved: slices.ContainsFunc(r.Model.Steps[:r.StepNumber], func(step models.Step) bool { return step.Kind == models.StepApprove }),
		Tags:     append(models.Strings{}, r.PolicySpec.Tags...), AnyTag: r.PolicySpec.Match == spec.MatchAny,
	}
}

func holdsOf(runs []*run) []states.Hold {
	holds := make([]states.Hold, len(runs))
	for i, r := range runs {
		holds[i] = r.hold()
		holds[i].ConfigurationID = *r.step().ConfigurationID
	}
	return holds
}

func (applyStep) begin(_ *Service, tx *database.Tx, actor models.Actor, runs []*run) error {
	return states.Give(tx, actor, holdsOf(runs))
}

func (applyStep) look(_ *Service, tx *database.Tx, runs []*run) ([]finding, error) {
	outcomes, err := states.Outcomes(tx, holdsOf(runs))
	findings := make([]finding, len(outcomes))
	for i, outcome := range outcomes {
		findings[i] = findingOf(outcome)
	}
	return findings, err
}

func findingOf(o states.Outcome) finding {
	f := finding{status: o.Status}
	switch {
	case o.Status == protocol.Compliant:
		f.done, f.reason = true, string(protocol.Compliant)
	case o.Status == "":
		f.reason = "the node has a tag that the configuration's targets exclude"
	case o.Status == protocol.NotCompliant && o.Observe:
		f.failed, f.reason = true, "the agent only observes, and sees "+o.Message
	case o.Status != protocol.Unknown:
		f.failed, f.reason = true, o.Message
	case o.Message != "":
		f.reason = "the node is not given the configuration: " + o.Message
	case o.Online:
		f.reason = "the node has not reported on it"
	default:
		f.reason = "the node has been offline"
	}
	return f
}
