package clusters

import (
	"context"
	"errors"
	"fmt"
	"time"

	"drover/models"
	"drover/services/clusters/driver"
)

// maxErrors is how many errors in a row end an action, unless its step only waits. They take about a minute.
const maxErrors = 8

// job is a node's action with all that its present step needs.
type job struct {
	*action
	node *node
	step step
	// supply is of the profile that the machine is to have.
	supply  supply
	machine driver.Machine
	// A step's before fills in the rest.
	stepInput
}

// turn stores the answer to a worker's last call, if it made one, and returns its next job.
// With none, the action has ended, is due again later, or is another worker's by now.
func (t *txn) turn(c claim, last *answer) (*job, error) {
	open, err := t.openActions("id = ?", c.ID)
	if err != nil || len(open) == 0 || open[0].Owner == nil || *open[0].Owner != c.Owner {
		return nil, err
	}
	j := &job{action: open[0]}
	if j.Kind.OnCluster() {
		t.stir(&j.TargetID)
		return nil, nil
	}
	if j.node, err = t.node(j.TargetID.String()); err != nil {
		return nil, err
	}
	j.Target = j.node.Name
	if j.Status == models.ActionReady {
		if err := t.started(j.action, models.ActionRunning, j.Inputs["cause"].Text()); err != nil {
			return nil, err
		}
	}
	var v verdict
	if last != nil {
		if v, err = t.judge(j, *last); err != nil {
			return nil, err
		}
	}
	if v.end == "" && j.Plan.Ending == "" && j.Done < len(j.Plan.Steps) {
		v = t.interruption(j, v)
	}
	switch {
	case v.end != "" && j.Plan.Ending == "" && j.node.Building && j.node.PhysicalID == "" && j.Plan.Keyed:
		// The call that failed may have made a machine, and that must not be lost.
		j.Plan.Ending, j.Plan.EndReason, j.Plan.Steps = v.end, v.reason, append(j.Plan.Steps[:j.Done], stepLocate)
	case j.Plan.Ending != "" && last != nil:
		return nil, t.finishNode(j.action, j.node, j.Plan.Ending, j.Plan.EndReason)
	case v.end != "":
		return nil, t.finishNode(j.action, j.node, v.end, v.reason)
	case j.Done == len(j.Plan.Steps):
		return nil, t.finishNode(j.action, j.node, models.ActionSucceeded, "")
	case v.wait > 0:
		j.Owner, j.DueAt = nil, new(t.clock.Now.Add(v.wait))
		return nil, t.report(j, v.reason)
	}
	return t.prepare(j)
}

// interruption returns what a cancel, a timeout or a freeze makes of a verdict.
func (t *txn) interruption(j *job, v verdict) verdict {
	switch {
	case j.Cancelling:
		return verdict{end: models.ActionCancelled, reason: j.cancelled()}
	case t.clock.Frozen:
		return verdict{wait: time.Second, reason: frozenReason}
	case t.overdue(j.action):
		return failure("Timed out after %s: %s", j.Timeout, lowerFirst(j.StatusReason))
	}
	return v
}

// verdict is what comes of an answer. The zero value goes on to the next call.
type verdict struct {
	wait   time.Duration
	end    models.ActionStatus
	reason string
}

func failure(format string, args ...any) verdict {
	return verdict{end: models.ActionFailed, reason: upperFirst(fmt.Sprintf(format, args...))}
}

// judge stores an answer, and moves the action on to its next step if this one is done.
func (t *txn) judge(j *job, a answer) (v verdict, err error) {
	p := &j.Plan
	j.step = steps[p.Steps[j.Done]]
	if a.id != "" {
		j.node.PhysicalID = a.id
	}
	if errors.Is(a.err, context.DeadlineExceeded) {
		a.err = fmt.Errorf("there was no answer in time: %w", a.err)
	}
	if j.step.after != nil {
		if v, err = j.step.after(t, j, &a); err != nil || v.end != "" {
			return v, err
		}
	}
	switch {
	case a.err != nil && j.Cancelling && !j.step.touches:
		return v, nil
	case a.err != nil:
		if p.Errors++; driver.Refused(a.err) && p.Tries == 1 && j.step.atomic {
			p.Touched--
		}
		if driver.Refused(a.err) || p.Errors >= maxErrors && !j.step.waits && !driver.Coming(a.err) {
			return failure("%s", a.err), nil
		}
		return verdict{wait: t.s.opts.Retry << min(p.Errors-1, 4), reason: fmt.Sprintf("%s; trying again, because %s", j.step.says, a.err)}, nil
	case !a.done:
		p.Errors = 0
		// A quick machine is not kept waiting, and a slow one costs few calls.
		v.wait = min(max(t.clock.Now.Sub(p.Began)/4, 50*time.Millisecond), 5*time.Second)
		if v.reason == "" {
			v.reason = j.step.says
		}
		return v, nil
	}
	if p.Ending == "" {
		j.Done, p.Began, p.Tries, p.Errors = j.Done+1, time.Time{}, 0, 0
	}
	return verdict{}, nil
}

// prepare stores what must be stored before the present step's call.
func (t *txn) prepare(j *job) (_ *job, err error) {
	p := &j.Plan
	j.step, j.DueAt = steps[p.Steps[j.Done]], new(t.clock.Now.Add(t.s.opts.Lease))
	profileID := j.node.ProfileID
	if p.ProfileID != nil {
		profileID = *p.ProfileID
	}
	if j.supply, err = t.s.supply(t.DB, profileID); models.Refused(err, models.Conflict) {
		return nil, t.finishNode(j.action, j.node, models.ActionFailed, upperFirst(err.Error()))
	} else if err != nil {
		return nil, err
	}
	if p.Tries++; p.Tries == 1 {
		if p.Began = t.clock.Now; j.step.touches {
			p.Touched++
		}
	}
	if j.step.before != nil {
		if err := j.step.before(t, j); err != nil {
			return nil, err
		}
	}
	j.machine = j.supply.machine(j.node)
	j.machine.Join = j.join
	reason := j.StatusReason
	if p.Tries == 1 || reason == frozenReason {
		reason = j.step.says
	}
	return j, t.report(j, reason)
}

// report stores an action that goes on, and its node.
func (t *txn) report(j *job, reason string) error {
	j.StatusReason = reason
	status, step := statusDuring[j.Kind], j.Plan.Steps[j.Done]
	// A deletion that is queued has set the node's status already.
	if status != "" && step != stepCheck && step != stepInspect && (j.node.Status != models.NodeDeleting || j.Kind == models.NodeDelete) {
		j.node.Status, j.node.StatusReason = status, reason
	}
	if err := t.storeNode(j.node); err != nil {
		return err
	}
	return t.save(j.action)
}
