package clusters

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/services/auth"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/query"
)

// node is a node with what only this package needs of it.
type node struct {
	models.Node
	BuildKey string
	// Building says that there may be machines with BuildKey beside, or in place of, PhysicalID.
	Building bool
	StatusAt time.Time
}

// node locks and returns the node that ref names.
func (t *txn) node(ref string) (*node, error) {
	id, err := nodes.Find(t.DB, t.actor, ref)
	if err != nil {
		return nil, err
	}
	if _, err := nodes.Lock(t.Tx, []uuid.UUID{id}); err != nil {
		return nil, err
	}
	n, err := query.Take[node](t.Table("node_readings").Where("id = ?", id), "node", ref)
	return &n, err
}

// storeNode writes what actions change about a locked node.
func (t *txn) storeNode(n *node) error {
	events.Wake(t.Tx, n.DomainID)
	return t.Exec(`
		UPDATE nodes SET status_at = CASE WHEN status = ? THEN status_at ELSE clock_timestamp() END, status = ?, status_reason = ?,
			physical_id = ?, build_key = ?, building = ?, profile_id = ?, recovery = ?, built_at = ?, updated_at = now() WHERE id = ?`,
		n.Status, n.Status, models.Text(n.StatusReason, events.MaxMessage), n.PhysicalID, n.BuildKey, n.Building, n.ProfileID, n.Recovery, n.BuiltAt, n.ID).Error
}

// statusDuring is the status of a node while an action of some kind works on it. Other kinds leave it alone.
var statusDuring = map[models.ActionKind]models.NodeStatus{
	models.NodeCreate: models.NodeCreating, models.NodeDelete: models.NodeDeleting, models.NodeUpdate: models.NodeUpdating,
	models.NodeRecover: models.NodeRecovering, models.NodeOperation: models.NodeOperating,
}

// nodeAction returns a new action on a node, which is yet to be launched.
func (t *txn) nodeAction(kind models.ActionKind, n *node, c *cluster, steps ...stepName) *action {
	a := t.newAction(kind, n.Ref(), c)
	a.Plan.Steps, a.Plan.Rest, a.Plan.RestReason, a.Total = steps, n.Status, n.StatusReason, len(steps)
	if wipes(steps) && (n.PhysicalID != "" || n.Building) {
		a.Outputs.Destroys = []models.NodeRef{n.Ref()}
	}
	return a
}

// launch hands a free node's action to the workers. One with no steps ends here.
func (t *txn) launch(a *action, n *node) error {
	if len(a.Plan.Steps) == 0 {
		return t.finishNode(a, n, models.ActionSucceeded, "")
	}
	a.Status, a.DueAt = models.ActionReady, &t.clock.Now
	if a.StatusReason == "" {
		a.StatusReason = "About to start"
	}
	if t.Hint(actionTopic); t.clock.Frozen {
		a.StatusReason = frozenReason
	}
	if err := t.save(a); err != nil {
		return err
	}
	// A recovery that asks first is no recovery until it knows.
	if status := statusDuring[a.Kind]; status != "" && a.Plan.Steps[0] != stepCheck && a.Plan.Steps[0] != stepInspect {
		n.Status, n.StatusReason = status, a.StatusReason
		return t.storeNode(n)
	}
	return nil
}

const frozenReason = "Waits, because Drover is frozen"

// finishNode ends a node's action, and leaves the node at rest or deleted. A success may leave its reason to the action's kind.
func (t *txn) finishNode(a *action, n *node, status models.ActionStatus, reason string) error {
	succeeded := status == models.ActionSucceeded
	if succeeded {
		reason = cmp.Or(reason, a.success(n))
	}
	if err := t.ended(a, status, reason); err != nil {
		return err
	}
	for _, id := range []*uuid.UUID{a.ClusterID, n.ClusterID} {
		t.stir(id)
	}
	if succeeded && a.Kind == models.NodeDelete {
		return t.forget(a, n)
	}
	if !succeeded && a.Plan.Touched > 0 && n.ProfileType == models.MetalType {
		if err := t.s.CallOff(t.Tx, n.ID); err != nil {
			return err
		}
	}
	if err := t.rest(a, n, succeeded); err != nil {
		return err
	}
	queued, err := t.openActions("target_id = ?", n.ID)
	switch {
	case err != nil:
		return err
	case len(queued) > 0:
		queued[0].Plan.Rest, queued[0].Plan.RestReason, queued[0].StatusReason = n.Status, n.StatusReason, ""
		return t.launch(queued[0], n)
	case a.Kind == models.NodeDelete:
		return t.keepMember(n)
	}
	return nil
}

// success is the reason with which an action on a node ends well.
func (a *action) success(n *node) string {
	switch {
	case a.Kind == models.NodeDelete && !slices.Contains(a.Plan.Steps, stepDestroy):
		return "The machine is left as it is"
	case a.Kind == models.NodeDelete && n.ProfileType == models.MetalType:
		return "The machine is erased"
	case a.Kind == models.NodeDelete:
		return "The machine is destroyed"
	case a.Kind == models.NodeJoin, a.Kind == models.NodeLeave:
		return "The machine's labels are in line"
	case a.Kind == models.NodeUpdate && a.Plan.ProfileID == nil:
		return "Its record is edited"
	case a.Kind == models.NodeUpdate:
		return "It has the profile " + a.Inputs["profile"].Text()
	case a.Plan.Keyed:
		return "Its machine is " + n.PhysicalID
	}
	return a.Plan.RestReason
}

// rest stores a node as its action leaves it.
func (t *txn) rest(a *action, n *node, succeeded bool) error {
	p, unbuilt := a.Plan, a.Kind == models.NodeCreate
	n.Status, n.StatusReason = p.Rest, p.RestReason
	if !succeeded && (p.Touched > 0 || unbuilt) {
		n.Status, n.StatusReason = models.NodeError, a.title()+" did not succeed: "+lowerFirst(a.StatusReason)
	}
	if p.ProfileID != nil && (succeeded || p.Touched > 0) {
		n.ProfileID = *p.ProfileID
	}
	if a.Kind == models.NodeRecover && p.Touched > 0 {
		n.Recovery = p.Recover.Operation
	}
	if err := t.storeNode(n); err != nil || p.Touched == 0 {
		return err
	}
	// What the checks knew was about the machine as it was.
	err := t.Exec("UPDATE member_health SET verdict = ?, reason = '', since = now(), strikes = 0, proved = false WHERE node_id = ?", models.Unchecked, n.ID).Error
	if err == nil && n.Enrolled {
		err = auth.RevokeNodeTokens(t.Tx, n.ID)
	}
	if err != nil || !succeeded || !p.Wiped || t.s.Renewed == nil {
		return err
	}
	return t.s.Renewed(t.Tx, t.actor, []uuid.UUID{n.ID})
}

func (t *txn) forget(a *action, n *node) error {
	queued, err := t.openActions("target_id = ?", n.ID)
	for i := 0; i < len(queued) && err == nil; i++ {
		t.stir(queued[i].ClusterID)
		err = t.ended(queued[i], models.ActionSucceeded, "The deletion before it had gone too far to stop")
	}
	if err != nil {
		return err
	}
	if n.ProfileType == models.MetalType {
		return t.releaseMetal(a, n)
	}
	if err := nodes.Forget(t.Tx, n.ID); err != nil {
		return err
	}
	return t.record(models.Event{Kind: "node.deleted", Message: "Deleted; " + lowerFirst(a.StatusReason)}.On(n.Ref()))
}

// cancelNode asks a node's action to stop. A worker ends it, unless none has begun it.
func (t *txn) cancelNode(a *action) error {
	if a.Cancelling {
		return nil
	}
	a.Cancelling, a.Plan.CancelledBy = true, t.actor.Name
	if a.Status == models.ActionQueued {
		return t.dropQueued(a)
	}
	if a.Owner == nil {
		a.DueAt = &t.clock.Now
	}
	t.Hint(actionTopic)
	return t.save(a)
}

// dropQueued ends a deletion that still waits behind another action.
func (t *txn) dropQueued(a *action) error {
	t.stir(a.ClusterID)
	if err := t.ended(a, models.ActionCancelled, a.cancelled()); err != nil {
		return err
	}
	n, err := t.node(a.TargetID.String())
	if err != nil {
		return err
	}
	ahead, err := t.openActions("target_id = ?", n.ID)
	if err != nil || ahead[0].Kind == models.NodeDelete {
		return err
	}
	n.Status, n.StatusReason = cmp.Or(statusDuring[ahead[0].Kind], ahead[0].Plan.Rest), ahead[0].StatusReason
	if err := t.storeNode(n); err != nil {
		return err
	}
	return t.keepMember(n)
}

func (a *action) cancelled() string { return "Cancelled by " + a.Plan.CancelledBy }
