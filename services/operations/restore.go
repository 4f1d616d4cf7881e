package operations

import (
	"drover/models"
	"drover/services/database"
)

// Interrupt ends the domain's operations after a restore, since their nodes may have had their turns after the backup.
// Unlike a cancel it asks nothing of any node.
func Interrupt(tx *database.Tx, actor models.Actor) (stopped []models.Interruption, err error) {
	var ids []string
	if err := tx.Raw("SELECT id FROM operations WHERE domain_id = ? AND ended_at IS NULL", actor.DomainID).Scan(&ids).Error; err != nil {
		return nil, err
	}
	for _, id := range ids {
		o, err := open(tx, actor, id)
		if err != nil {
			return nil, err
		}
		left := tx.Exec(`UPDATE operation_nodes SET state = 'cancelled', message = 'whether it had its turn after the backup is not known', ended_at = now()
			WHERE operation_id = ? AND state IN ('pending', 'working')`, o.ID)
		if o.State, o.Reason, o.EndedAt = models.OperationCancelled, models.Restored, &o.clock.Now; left.Error != nil {
			return nil, left.Error
		}
		if err := o.record(models.Warning, string(o.State), "cancelled, because %s", models.Restored); err != nil {
			return nil, err
		}
		if err := o.store(); err != nil {
			return nil, err
		}
		stopped = append(stopped, models.Interruption{
			DomainID: actor.DomainID, Noun: "operation", ID: o.ID, Name: o.Name,
			Detail: "is cancelled, with " + models.Count(int(left.RowsAffected), "node") + " still to finish",
		})
	}
	return stopped, nil
}
