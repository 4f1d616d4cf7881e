package clusters

import (
	"slices"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/database"
)

// heldByRestore is why a restored cluster is not mended by itself.
const heldByRestore = "Recovery holds back, because Drover was restored, and the members may have been replaced or deleted after the backup. " +
	"Admit or adopt the newer ones, then recover the cluster by hand."

// Interrupt ends the domain's actions after a restore, with no call to any driver, and holds the recovery of its clusters back.
func (s *Service) Interrupt(tx *database.Tx, actor models.Actor) (stopped []models.Interruption, err error) {
	err = s.within(tx, actor, func(t *txn) error {
		open, err := t.openActions("domain_id = ?", actor.DomainID)
		if err != nil {
			return err
		}
		// A queued deletion would be launched by the end of the action ahead of it.
		slices.SortStableFunc(open, func(a, b *action) int {
			return btoi(b.Status == models.ActionQueued) - btoi(a.Status == models.ActionQueued)
		})
		for _, a := range open {
			if err := t.interrupt(a); err != nil {
				return err
			}
			if a.ParentID == nil {
				stopped = append(stopped, models.Interruption{DomainID: actor.DomainID, Noun: "action", ID: a.ID, Name: a.Target, Detail: "is cancelled, and what it did after the backup stays: " + lowerFirst(a.title())})
			}
		}
		return t.Exec("UPDATE clusters SET restored = true WHERE domain_id = ?", actor.DomainID).Error
	})
	return stopped, err
}

func btoi(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func (t *txn) interrupt(a *action) error {
	a.Cancelling, a.Plan.CancelledBy = true, "a restore"
	switch {
	case a.Kind.OnCluster():
		// It ends with its parts.
		t.stir(&a.TargetID)
		return t.save(a)
	case a.Status == models.ActionQueued:
		return t.dropQueued(a)
	}
	n, err := t.node(a.TargetID.String())
	if err != nil {
		return err
	}
	return t.finishNode(a, n, models.ActionCancelled, a.cancelled())
}

// doubted reports whether a restored cluster has yet to be found as the database has it. Until then a member
// that is gone or silent may have been deleted, replaced or rebuilt on purpose.
func (t *txn) doubted(c *cluster, members []*member) (restored bool, err error) {
	if err := t.Raw("SELECT restored FROM clusters WHERE id = ?", c.ID).Scan(&restored).Error; err != nil || !restored {
		return false, err
	}
	if c.Members < c.DesiredCapacity || slices.ContainsFunc(members, func(m *member) bool {
		// The record of one that is exempt is as old as the backup.
		return m.Record.Health != models.Well || m.exempt() || m.Node.Enrolled && !m.Node.Online
	}) {
		return true, nil
	}
	return false, t.trust(c.ID)
}

func (t *txn) trust(clusterID uuid.UUID) error {
	return t.Exec("UPDATE clusters SET restored = false WHERE id = ? AND restored", clusterID).Error
}
