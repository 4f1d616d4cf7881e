package operations

import (
	"fmt"
	"slices"

	"drover/models"
	"drover/services/batch"
	"drover/services/database"
	"drover/services/nodes"
)

// advanceAll takes each of the domain's operations that is due one step on, the oldest first.
func advanceAll(tx *database.Tx, actor models.Actor) (more bool, err error) {
	clock, err := lock(tx, actor)
	if err != nil {
		return false, err
	}
	var rows []row
	if err := tx.Raw("SELECT * FROM operations o WHERE domain_id = ? AND "+due+" ORDER BY created_at", actor.DomainID).Scan(&rows).Error; err != nil {
		return false, err
	}
	for _, r := range rows {
		o := &operation{row: r, tx: tx, actor: actor, clock: clock}
		if err := o.advance(); err != nil {
			return false, err
		}
		if err := o.store(); err != nil {
			return false, err
		}
	}
	return false, nil
}

func (o *operation) counts() (models.FleetOperation, error) {
	return read(o.tx.DB, o.actor, o.ID.String())
}

func (o *operation) advance() error {
	if err := o.watch(); err != nil {
		return err
	}
	now, err := o.counts()
	switch {
	case err != nil:
		return err
	case now.Working == 0 && now.Waiting == 0:
		return o.finish(now)
	case o.State != models.OperationRunning:
		// Those that were under way are still seen to their end.
		return nil
	case now.Waiting == 0:
		// There is nothing left that a halt would spare.
		return nil
	}
	if halted, err := o.haltOnFailures(now.Total); err != nil || halted || now.Working > 0 {
		return err
	}
	members, err := o.members()
	if err != nil {
		return err
	}
	if step := batch.Next(o.plan(), o.standings(members, false)); step.Verdict == batch.Start {
		return o.start(step)
	}
	return o.skipRest(members)
}

func (o *operation) haltOnFailures(total int) (halted bool, err error) {
	var failed []progress
	err = o.tx.Raw("SELECT node_name, message FROM operation_nodes WHERE operation_id = ? AND state = 'failed' ORDER BY batch, node_name", o.ID).Scan(&failed).Error
	if err != nil || !batch.Exceeded(o.plan(), len(failed), total) {
		return false, err
	}
	o.State, o.Reason = models.OperationHalted, some(failed[0].NodeName, len(failed))+" failed: "+failed[0].Message
	return true, o.record(models.Error, "halted", "halted, because %s", o.Reason)
}

func (o *operation) start(step batch.Step) error {
	// A pause, a lock or a recovery may have come since they were read. Under the nodes' locks, none can.
	if _, err := nodes.Lock(o.tx, step.Members); err != nil {
		return err
	}
	members, err := o.members(step.Members...)
	members = slices.DeleteFunc(members, func(m member) bool {
		why, _ := o.obstacle(m)
		return why != ""
	})
	if err != nil || len(members) == 0 {
		return err
	}
	o.Batch++
	canaries := map[bool]string{true: ", of canaries,"}[step.Canary]
	if o.Reason = fmt.Sprintf("batch %d%s goes to %s", o.Batch, canaries, models.Count(len(members), "node")); step.Group != "" {
		o.Reason += fmt.Sprintf(" in %s %s", o.Spec.Rollout.By, step.Group)
	}
	if err := o.record(models.Info, "batch", "%s", o.Reason); err != nil {
		return err
	}
	return o.send(members)
}

// skipRest ends an operation whose remaining nodes cannot go, unless one of them is worth waiting for.
func (o *operation) skipRest(members []member) error {
	var skipped []progress
	for _, m := range members {
		if m.State != models.MemberPending {
			continue
		}
		if why := o.awaited(m); why != "" {
			o.Reason = "waits for " + m.NodeName + ", because " + why
			return nil
		}
		why, _ := o.obstacle(m)
		skipped = append(skipped, progress{NodeID: m.NodeID, NodeName: m.NodeName, State: models.MemberSkipped, Message: why})
	}
	if err := o.move(skipped); err != nil {
		return err
	}
	now, err := o.counts()
	if err != nil {
		return err
	}
	return o.finish(now)
}

func (o *operation) finish(now models.FleetOperation) error {
	level := models.Info
	switch o.EndedAt = &o.clock.Now; {
	case o.State == models.OperationCancelling:
		o.State = models.OperationCancelled
	case now.Failed > 0:
		o.State, o.Reason, level = models.OperationFailed, "", models.Error
	case now.Skipped > 0:
		o.State, o.Reason, level = models.OperationComplete, "", models.Warning
	default:
		o.State, o.Reason = models.OperationComplete, ""
	}
	return o.record(level, string(o.State), "%s: %s", o.State, now.Progress())
}
