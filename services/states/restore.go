package states

import (
	"fmt"

	"drover/models"
	"drover/services/database"
)

// Interrupt halts the domain's roll-outs after a restore, since any of them may have been rolled back after the backup.
func Interrupt(tx *database.Tx, actor models.Actor) (stopped []models.Interruption, err error) {
	var ids []string
	if err := tx.Raw("SELECT configuration_id FROM rollouts WHERE domain_id = ? AND state = ?", actor.DomainID, models.RolloutRunning).Scan(&ids).Error; err != nil {
		return nil, err
	}
	for _, id := range ids {
		r, err := takeRollout(tx, actor, id)
		if err != nil {
			return nil, err
		}
		r.State, r.Reason, r.DueAt = models.RolloutHalted, models.Restored, &r.clock.Now
		if err := r.record(models.Warning, "halted", "halted, because %s", models.Restored); err != nil {
			return nil, err
		}
		if err := r.store(); err != nil {
			return nil, err
		}
		stopped = append(stopped, models.Interruption{
			DomainID: actor.DomainID, Noun: "configuration", ID: r.c.ID, Name: r.c.Name,
			Detail: fmt.Sprintf("the roll-out of revision %d is halted; resume it or roll it back", r.Revision),
		})
	}
	return stopped, nil
}
