package policies

import (
	"slices"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
)

// Interrupt fails those of the domain's running models that have a reboot ahead, which a restore must not repeat.
// Every other step finds its work done, or is guarded.
func Interrupt(tx *database.Tx, actor models.Actor) (stopped []models.Interruption, err error) {
	var ids []uuid.UUID
	if err := tx.Raw("SELECT node_id FROM active_models WHERE domain_id = ? AND state = ?", actor.DomainID, models.ModelRunning).Scan(&ids).Error; err != nil {
		return nil, err
	}
	runs, m, err := lockRuns(tx, actor, ids)
	if err != nil {
		return nil, err
	}
	runs = slices.DeleteFunc(runs, func(r *run) bool { return !r.rebootAhead() })
	for _, r := range runs {
		r.settle(m, models.ActFail, models.ModelFailed, models.Restored)
		stopped = append(stopped, models.Interruption{
			DomainID: actor.DomainID, Noun: "active model", ID: r.ID, Name: r.NodeName,
			Detail: "its model " + r.Model.Name + " is stopped, as it would reboot the node again; retry it to go on",
		})
	}
	return stopped, storeRuns(tx, actor, runs)
}

func (r *run) rebootAhead() bool {
	return slices.ContainsFunc(r.Model.Steps[r.StepNumber-1:], func(step models.Step) bool { return step.Kind == models.StepReboot })
}

// spareStrangers fails those of some new models that would reboot a machine which a restore had forgotten, and which may be in service.
func spareStrangers(tx *database.Tx, m moment, runs []*run) error {
	ids := make([]uuid.UUID, len(runs))
	for i, r := range runs {
		ids[i] = r.NodeID
	}
	var forgotten []uuid.UUID
	err := tx.Raw("UPDATE strangers SET bound = true WHERE NOT bound AND id = ANY (?::uuid[]) RETURNING id", database.Array(ids)).Scan(&forgotten).Error
	for _, r := range runs {
		if slices.Contains(forgotten, r.NodeID) && r.rebootAhead() {
			r.settle(m, models.ActFail, models.ModelFailed, "Drover was restored from a backup that does not know what this machine has been through, and this model would reboot it")
		}
	}
	return err
}
