package policies

import (
	"strings"
	"time"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/states"
)

// joinRetry is how soon a node tries again to join a cluster that is full or busy.
const joinRetry = 5 * time.Second

// joinStep makes the node a member of a cluster. It does nothing for one that is a member of any.
type joinStep struct{}

func (joinStep) name() models.StepKind  { return models.StepJoin }
func (joinStep) asks(in spec.Step) bool { return strings.TrimSpace(in.Join) != "" }
func (joinStep) waitsForPerson() bool   { return false }

func (joinStep) freeze(find finder, in *spec.Step) (models.Step, error) {
	c, err := find.cluster(in.Join)
	if err != nil {
		return models.Step{}, err
	}
	in.Join = c.Name
	return models.Step{Name: "join " + c.Name, ClusterID: &c.ID, Timeout: spec.Duration(10 * time.Minute), Attempts: 3}, nil
}

func (joinStep) begin(*Service, *database.Tx, models.Actor, []*run) error { return nil }

func (joinStep) look(s *Service, tx *database.Tx, runs []*run) ([]finding, error) {
	findings := make([]finding, len(runs))
	for i, r := range runs {
		vouched, err := states.Trusted(tx.DB, r.hold())
		if err != nil {
			return nil, err
		}
		result, err := s.clusters.Join(tx, models.System(r.DomainID), r.NodeID, *r.step().ClusterID, vouched)
		if findings[i] = (finding{done: true, reason: result}); models.Refused(err, models.Conflict) {
			findings[i] = finding{reason: err.Error(), again: joinRetry}
		} else if err != nil {
			return nil, err
		}
	}
	return findings, nil
}
