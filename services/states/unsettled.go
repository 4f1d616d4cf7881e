package states

import (
	"context"
	"slices"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

// Unsettled returns, by name, the configurations whose latest revision has not reached all
// their targets: its roll-out is running or halted, or it is withheld from some.
func (s *Service) Unsettled(ctx context.Context, actor models.Actor) ([]models.Configuration, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	db := s.db.Read(ctx)
	var all []models.Configuration
	err := query.InDomain(db, "configurations", actor).Where(`(
		id IN (SELECT configuration_id FROM rollouts WHERE state <> 'complete')
		OR (SELECT sum(nodes) FROM assignment_tallies WHERE configuration_id = configurations.id AND status = 'Unknown') > 0)`).Order("lower(name)").Find(&all).Error
	if err == nil {
		err = addProgress(db, all)
	}
	return slices.DeleteFunc(all, func(c models.Configuration) bool { return c.Rollout.State == models.RolloutComplete && c.Withheld == 0 }), err
}
