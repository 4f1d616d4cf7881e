package clusters

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/events"
)

// parentRecheck is how often a cluster's action is looked at although none of its parts has ended.
const parentRecheck = 10 * time.Second

func (t *txn) clusterAction(kind models.ActionKind, c *cluster) *action {
	return t.newAction(kind, c.ref(), c)
}

// launchCluster stores a cluster's action, whose first parts are launched.
func (t *txn) launchCluster(a *action) error {
	if err := t.started(a, models.ActionWaiting, ""); err != nil {
		return err
	}
	if a.Kind == models.ClusterRecover {
		if err := t.trust(a.TargetID); err != nil {
			return err
		}
	}
	t.stir(&a.TargetID)
	return t.wait(a, "About to start")
}

func (t *txn) wait(a *action, reason string) error {
	t.putOff(a, reason)
	return t.save(a)
}

func (t *txn) putOff(a *action, reason string) {
	if a.StatusReason, a.Owner, a.DueAt = reason, nil, new(t.clock.Now.Add(parentRecheck)); t.clock.Frozen {
		a.StatusReason = frozenReason
	}
}

// stir has a cluster's action, if it has one, looked at before the transaction ends.
func (t *txn) stir(clusterID *uuid.UUID) {
	if clusterID != nil && !slices.Contains(t.stirred, *clusterID) {
		t.stirred = append(t.stirred, *clusterID)
	}
}

// tally counts the parts of a cluster's action.
type tally struct {
	Total, Open, Failed int
	// First is the first failure, with the name of its node.
	First string
}

func (t *txn) tally(a *action) (sum tally, err error) {
	err = t.Raw(`
		SELECT count(*) AS total, count(*) FILTER (WHERE ended_at IS NULL) AS open, count(*) FILTER (WHERE status IN ('FAILED', 'CANCELLED')) AS failed,
			COALESCE((SELECT target || ': ' || status_reason FROM actions WHERE parent_id = ? AND status IN ('FAILED', 'CANCELLED') ORDER BY ended_at LIMIT 1), '') AS first
		FROM actions WHERE parent_id = ?`, a.ID, a.ID).Scan(&sum).Error
	return sum, err
}

// moveCluster brings a cluster's action up to date with its parts. It ends in the transaction that ends the last of them.
func (t *txn) moveCluster(id uuid.UUID) error {
	// The whole row lists every member, so reading it as each of them ends would cost the square of their number.
	a := &action{}
	found := t.Raw(`SELECT id, kind, total, cancelling, json_build_object('batch', plan->'batch') AS plan
		FROM actions WHERE ended_at IS NULL AND target_id = ? ORDER BY created_at LIMIT 1 FOR UPDATE`, id).Scan(a)
	if found.Error != nil || found.RowsAffected == 0 {
		return found.Error
	}
	sum, err := t.tally(a)
	if err != nil {
		return err
	}
	if sum.Open > 0 {
		a.count(sum)
		t.putOff(a, a.progress())
		events.Wake(t.Tx, t.actor.DomainID)
		return t.Exec("UPDATE actions SET done = ?, total = ?, status_reason = ?, owner = NULL, due_at = ?, updated_at = ? WHERE id = ?",
			a.Done, a.Total, a.StatusReason, a.DueAt, t.clock.Now, a.ID).Error
	}
	if err := t.Take(a).Error; err != nil {
		return err
	}
	a.count(sum)
	c, err := t.cluster(id.String())
	switch {
	case err != nil:
		return err
	case a.Kind == models.ClusterDelete:
		return t.moveDeletion(c, a, sum)
	case a.Cancelling:
		return t.ended(a, models.ActionCancelled, a.cancelled())
	case a.Kind == models.ClusterUpdate:
		return t.moveUpdate(c, a, sum)
	case sum.Failed > 0:
		return t.ended(a, models.ActionFailed, sum.failure())
	}
	if c.BuiltAt == nil {
		c.BuiltAt = &t.clock.Now
		if err := t.storeCluster(c); err != nil {
			return err
		}
	}
	return t.ended(a, models.ActionSucceeded, c.standing(a.Plan.Note))
}

func (a *action) count(sum tally) {
	if a.Done = sum.Total - sum.Open; a.Kind != models.ClusterUpdate {
		a.Total = sum.Total
	}
}

func (a *action) progress() string {
	switch {
	case a.Cancelling:
		return "Stopping"
	case a.Plan.Batch > 0:
		return fmt.Sprintf("Batch %d; %d of %d done", a.Plan.Batch, a.Done, a.Total)
	}
	return fmt.Sprintf("%d of %d done", a.Done, a.Total)
}

func (sum tally) failure() string {
	return fmt.Sprintf("%d of %d did not succeed; the first was %s", sum.Failed, sum.Total, sum.First)
}

func (c *cluster) standing(note string) string {
	return strings.TrimSuffix(fmt.Sprintf("%d of %d members active; %s", c.Active, c.DesiredCapacity, note), "; ")
}

// moveDeletion deletes a cluster once it has no nodes.
func (t *txn) moveDeletion(c *cluster, a *action, sum tally) error {
	var left int64
	if err := t.Table("nodes").Where("cluster_id = ?", c.ID).Count(&left).Error; err != nil {
		return err
	}
	switch {
	case int(left) > c.Members:
		return t.wait(a, "Waits for members that were being deleted already")
	case left == 0 && !a.Cancelling:
		if err := t.ended(a, models.ActionSucceeded, "The cluster is deleted"); err != nil {
			return err
		}
		return events.Undefine(t.Tx, t.actor, clusterKind, c.ID, c.Name, c.Spec)
	}
	c.Held = "Its deletion did not finish, so nothing is made or recovered. Delete it again, or recover it to keep it."
	if err := t.storeCluster(c); err != nil {
		return err
	}
	if a.Cancelling {
		return t.ended(a, models.ActionCancelled, a.cancelled())
	}
	return t.ended(a, models.ActionFailed, strings.TrimSuffix(fmt.Sprintf("It still has %s; %s", models.Count(c.Members, "member"), sum.First), "; "))
}

// cancelCluster cancels the parts of a cluster's action, and deletes the members that those were making.
func (t *txn) cancelCluster(a *action) error {
	if a.Cancelling {
		return nil
	}
	a.Cancelling, a.Plan.CancelledBy = true, t.actor.Name
	t.stir(&a.TargetID)
	parts, err := t.openActions("parent_id = ?", a.ID)
	for i := 0; i < len(parts) && err == nil; i++ {
		if err = t.cancelNode(parts[i]); err == nil && parts[i].Kind == models.NodeCreate {
			err = t.unmake(parts[i].TargetID, a)
		}
	}
	return cmp.Or(err, t.save(a))
}

func (t *txn) unmake(nodeID uuid.UUID, parent *action) error {
	n, err := t.node(nodeID.String())
	if err != nil || n.Status == models.NodeDeleting {
		return err
	}
	c, err := t.cluster(parent.TargetID.String())
	if err != nil {
		return err
	}
	if _, err := t.delete(n, c, spec.Deletion{}, parent); err != nil {
		return err
	}
	return t.setSize(c, max(c.DesiredCapacity-1, c.MinSize))
}
