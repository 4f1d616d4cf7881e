package clusters

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/nodes"
	"drover/services/states"

	"github.com/google/uuid"

	"drover/services/secrets"
)

// stepName is stored with an action, so each keeps its meaning.
type stepName string

const (
	stepInspect stepName = "inspect"
	stepCheck   stepName = "check"
	stepVerify  stepName = "verify"
	stepDestroy stepName = "destroy"
	stepCreate  stepName = "create"
	stepLocate  stepName = "locate"
	stepReboot  stepName = "reboot"
	stepRebuild stepName = "rebuild"
	stepUpdate  stepName = "update"
	stepOperate stepName = "operate"
	stepAwait   stepName = "await"
	stepSettle  stepName = "settle"
	stepLabel   stepName = "label"
	stepProve   stepName = "prove"
)

// step is one call to a driver, made again until it is done. Before and after run in transactions, and may be nil.
type step struct {
	says string
	// touches says that the call changes the machine, and atomic that a refusal leaves it unchanged.
	touches, atomic bool
	// waits says that only the action's timeout ends a run of errors.
	waits bool
	// slow gives the call time to move an image.
	slow   bool
	before func(*txn, *job) error
	call   func(context.Context, *job) answer
	after  func(*txn, *job, *answer) (verdict, error)
}

func (s step) limit() time.Duration {
	if s.slow {
		return 30 * time.Minute
	}
	return 2 * time.Minute
}

// stepInput is what some steps read from the database for their calls.
type stepInput struct {
	join       *driver.Join
	credential []byte
	had        spec.Values
	operation  spec.Operation
}

// answer is what a call came back with.
type answer struct {
	done   bool
	err    error
	id     string
	status driver.Status
	// probed is the failure of an HTTP probe, and credential that of the agent from before the call.
	probed     error
	credential []byte
}

func did(err error) answer { return answer{done: err == nil, err: err} }

var steps = map[stepName]step{
	stepInspect: {says: "Starting a check", call: func(ctx context.Context, j *job) answer {
		if inspector, ok := j.supply.Driver.(driver.Inspector); ok && j.machine.ID != "" {
			_ = inspector.Inspect(ctx, j.machine) // the check that follows meets the same trouble, or has an answer anyway
		}
		return did(nil)
	}},
	stepCheck:   {says: "Checking the machine", call: callStatus, after: afterCheck},
	stepVerify:  {says: "Making sure that a machine can be made", slow: true, before: beforeVerify, call: callVerify},
	stepDestroy: {says: "Destroying the machine", touches: true, call: callDestroy, after: afterDestroy},
	stepCreate: {says: "Making the machine", touches: true, slow: true, before: beforeCreate, call: func(ctx context.Context, j *job) answer {
		id, err := j.supply.Create(ctx, j.machine)
		return answer{id: id, err: err, done: err == nil}
	}},
	stepLocate: {says: "Looking for a machine that may have been made", call: callStatus},
	stepReboot: {says: "Rebooting the machine", touches: true, atomic: true, call: func(ctx context.Context, j *job) answer {
		return did(withMachine(j, func() error { return j.supply.Reboot(ctx, j.machine, j.Plan.Recover.Soft) }))
	}},
	stepRebuild: {says: "Rebuilding the machine", touches: true, atomic: true, slow: true, before: beforeRebuild, after: afterRebuild, call: func(ctx context.Context, j *job) answer {
		a := did(withMachine(j, func() error { return j.supply.Rebuild(ctx, j.machine) }))
		a.credential = j.credential
		return a
	}},
	stepUpdate: {says: "Changing the machine", touches: true, before: beforeUpdate, call: func(ctx context.Context, j *job) answer {
		done, err := j.supply.Update(ctx, j.machine, j.had)
		return answer{done: done, err: err}
	}},
	stepOperate: {says: "Asking for the operation", touches: true, atomic: true, before: beforeOperate, call: func(ctx context.Context, j *job) answer {
		return did(withMachine(j, func() error { return j.supply.Operate(ctx, j.machine, j.operation) }))
	}},
	stepAwait:  {says: "Waiting for the machine", waits: true, call: callAwait, after: afterAwait},
	stepSettle: {says: "Waiting for the operation", waits: true, call: callStatus, after: afterSettle},
	stepLabel:  {says: "Labelling the machine", call: callLabel, after: afterLabel},
	stepProve:  {says: "Watching that it stays well", waits: true, before: beforeProve, call: callProve, after: afterProve},
}

// recoverySteps returns the steps of a recovery. Verify comes first, so that nothing is destroyed that cannot be made again.
func recoverySteps(in spec.Recover) (all []stepName) {
	if in.Check {
		all = []stepName{stepCheck}
	}
	switch in.Operation {
	case spec.Reboot:
		return append(all, stepReboot, stepAwait)
	case spec.Rebuild:
		return append(all, stepVerify, stepRebuild, stepAwait)
	}
	return append(all, stepVerify, stepDestroy, stepCreate, stepAwait)
}

// updateSteps returns the steps that give a node's machine other properties.
func updateSteps(n *node, change models.PropertyChange) []stepName {
	switch {
	case change == models.ChangeRecreate || n.PhysicalID == "":
		return recoverySteps(spec.Recover{Operation: spec.Recreate})
	case change == models.ChangeRebuild:
		return []stepName{stepVerify, stepRebuild, stepAwait, stepUpdate, stepAwait}
	case change == models.ChangeInPlace && n.Status != models.NodeActive:
		// A machine that was down may stay so.
		return []stepName{stepVerify, stepUpdate, stepSettle}
	case change == models.ChangeInPlace:
		return []stepName{stepVerify, stepUpdate, stepAwait}
	}
	return nil
}

// wipes reports whether some steps lose what is on a machine.
func wipes(steps []stepName) bool {
	return slices.Contains(steps, stepDestroy) || slices.Contains(steps, stepRebuild)
}

const noMachine = "it has no machine"

func withMachine(j *job, call func() error) error {
	if j.machine.ID == "" {
		return driver.Refuse(noMachine + "; recover it by recreate")
	}
	return call()
}

func beforeVerify(t *txn, j *job) error {
	if j.supply.agent() {
		j.join = &driver.Join{ServerURL: cmp.Or(j.supply.serverURL, t.s.auth.URL())}
	}
	if j.Plan.Steps[j.Done+1] == stepUpdate {
		return beforeUpdate(t, j)
	}
	return nil
}

func callVerify(ctx context.Context, j *job) answer {
	err := j.supply.Verify(ctx, j.machine)
	if had := j.machine; driver.Refused(err) && j.had != nil {
		// A change in place makes no machine, so what stood in the way of one before, such as a deleted image, does not count.
		if had.Properties = j.had; fmt.Sprint(j.supply.Verify(ctx, had)) == err.Error() {
			err = nil
		}
	}
	return did(err)
}

// observe returns how a node's machine stands. It also finds one that was made and never recorded.
func observe(ctx context.Context, d driver.Driver, m driver.Machine, building bool) (a answer) {
	if m.ID == "" && building {
		ids, err := d.Find(ctx, m)
		if err != nil {
			return did(err)
		} else if len(ids) > 0 {
			m.ID, a.id = ids[0], ids[0]
		}
	}
	if a.status = (driver.Status{State: driver.Gone, Reason: noMachine}); m.ID != "" {
		a.status, a.err = d.Status(ctx, m)
	}
	a.done = a.err == nil && a.status.State != driver.Busy
	return a
}

func callStatus(ctx context.Context, j *job) answer {
	return observe(ctx, j.supply.Driver, j.machine, j.node.Building)
}

// deathNoticed is how long an agent may still seem online after its machine has gone.
const deathNoticed = 4 * protocol.PingInterval

const goneYetOnline = "the driver finds no machine, yet its agent is online"

func afterCheck(t *txn, j *job, a *answer) (verdict, error) {
	p := &j.Plan
	switch {
	case a.err != nil:
		return failure("cannot tell how the machine is, so nothing was done: %s", a.err), nil //nolint:nilerr // the action fails, not its transaction
	case !a.done:
		return verdict{reason: "Waiting, because " + a.status.Reason}, nil
	case j.Kind == models.NodeCheck && j.node.PhysicalID == "":
		return failure(noMachine + " to check"), nil
	case a.status.State == driver.Gone && j.node.Online && j.node.PhysicalID != "":
		// The connection may lead to another engine by now, and forgetting or replacing the machine would leak it.
		if a.done = false; t.clock.Now.Sub(p.Began) > deathNoticed {
			return failure("cannot tell how the machine is, so nothing was done: %s", goneYetOnline), nil
		}
		return verdict{reason: "Waiting, because " + goneYetOnline}, nil
	case a.status.State == driver.Healthy:
		p.Rest, p.RestReason = models.NodeActive, "The machine is healthy"
		return verdict{end: models.ActionSucceeded, reason: p.RestReason}, nil
	case a.status.State == driver.Gone && j.Kind == models.NodeCheck:
		j.node.PhysicalID = ""
	}
	if p.Rest, p.RestReason = models.NodeError, upperFirst(a.status.Reason); p.OnlyIfGone && a.status.State != driver.Gone {
		return failure("the machine exists after all, and is left alone: %s", a.status.Reason), nil
	}
	return verdict{}, nil
}

// remove deletes the machines with these ids, and reports whether they are all gone.
func remove(ctx context.Context, j *job, ids []string) answer {
	all, m := true, j.machine
	for _, m.ID = range ids {
		gone, err := j.supply.Delete(ctx, m)
		if err != nil {
			return did(err)
		}
		all = all && gone
	}
	return answer{done: all}
}

// twins returns the machines, beside the node's own, that calls whose answers were lost have made.
// Once a build is over the key is not searched for, since a copy of the machine could carry it too.
func twins(ctx context.Context, j *job) ([]string, error) {
	if !j.node.Building {
		return nil, nil
	}
	ids, err := j.supply.Find(ctx, j.machine)
	return slices.DeleteFunc(ids, func(id string) bool { return id == j.machine.ID }), err
}

func callDestroy(ctx context.Context, j *job) answer {
	ids, err := twins(ctx, j)
	if err != nil {
		return did(err)
	}
	if j.machine.ID != "" {
		ids = append(ids, j.machine.ID)
	}
	a := remove(ctx, j, ids)
	if sweeper, ok := j.supply.Driver.(driver.Sweeper); ok && a.done && j.machine.Key != "" {
		return did(sweeper.Sweep(ctx, j.machine))
	}
	return a
}

func afterDestroy(t *txn, j *job, a *answer) (verdict, error) {
	how := j.Plan.Recover
	limit := time.Duration(cmp.Or(how.DeleteTimeout, spec.Duration(20*time.Second)))
	switch late := t.clock.Now.Sub(j.Plan.Began) > limit; {
	case a.done:
	case how.Force && (late || driver.Refused(a.err)):
		line := j.event("abandoned", fmt.Sprintf("Could not destroy the machine %s; it is no longer tracked", j.node.PhysicalID))
		line.Level, *a = models.Warning, did(nil)
		if err := t.record(line); err != nil {
			return verdict{}, err
		}
	case how.DeleteTimeout > 0 && late:
		return failure("the machine was not destroyed within %s", how.DeleteTimeout), nil
	default:
		return verdict{}, nil
	}
	j.node.PhysicalID, j.node.BuildKey, j.node.Building = "", "", false
	return verdict{}, t.wiped(j, true)
}

// wiped forgets what was known of a machine whose contents are lost.
func (t *txn) wiped(j *job, shutOut bool) error {
	if j.Plan.Wiped = true; shutOut && j.node.Enrolled {
		j.node.Enrolled, j.node.Online = false, false
		if err := nodes.SetCredential(t.Tx, j.node.ID, nil); err != nil {
			return err
		}
	}
	return states.Reset(t.Tx, j.node.ID)
}

func beforeCreate(t *txn, j *job) error {
	if !j.Plan.Keyed {
		j.Plan.Keyed, j.node.BuildKey, j.node.Building = true, uuid.NewString(), true
	}
	return t.invite(j)
}

// invite gives a job the token with which its machine's agent comes up as the node.
func (t *txn) invite(j *job) (err error) {
	j.join, err = t.joinFor(j.supply, j.node.Ref(), time.Duration(j.Timeout))
	return err
}

// bootGrace is how long a machine has, after it is made, to start its agent.
const bootGrace = time.Hour

func (t *txn) joinFor(su supply, n models.NodeRef, making time.Duration) (*driver.Join, error) {
	if !su.agent() {
		return nil, nil
	}
	token, err := t.s.auth.NodeToken(t.Tx, t.actor, n, making+bootGrace, su.serverURL)
	return &driver.Join{ServerURL: cmp.Or(su.serverURL, t.s.auth.URL()), Token: token.Secret, Command: token.Command}, err
}

func beforeRebuild(t *txn, j *job) (err error) {
	if j.credential, err = nodes.Credential(t.Tx, j.node.ID); err != nil {
		return err
	}
	return t.invite(j)
}

// afterRebuild shuts the old agent out only now, when the driver has agreed, and unless the new one is here already.
func afterRebuild(t *txn, j *job, a *answer) (verdict, error) {
	credential, err := nodes.Credential(t.Tx, j.node.ID)
	if err != nil || !a.done {
		return verdict{}, err
	}
	return verdict{}, t.wiped(j, bytes.Equal(credential, a.credential))
}

func beforeUpdate(t *txn, j *job) error {
	had, err := t.s.supply(t.DB, j.node.ProfileID)
	j.had = had.properties
	return err
}

func beforeOperate(t *txn, j *job) error {
	text, err := t.s.key.Open(secrets.Operations.Of(j.ID), j.Sealed)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, &j.operation)
}

func callAwait(ctx context.Context, j *job) answer {
	a := callStatus(ctx, j)
	if !a.done {
		return a
	}
	ids, err := twins(ctx, j)
	if err != nil {
		return did(err)
	}
	removed := remove(ctx, j, ids)
	a.done, a.err = removed.done, removed.err
	return a
}

func afterAwait(t *txn, j *job, a *answer) (verdict, error) {
	switch {
	case !a.done && a.status.State == driver.Busy && a.status.Reason != "":
		return verdict{reason: "Waiting, because " + a.status.Reason}, nil
	case !a.done:
		return verdict{}, nil
	}
	if j.node.Building = false; a.status.State != driver.Healthy {
		return failure("%s", a.status.Reason), nil
	}
	j.Plan.Rest, j.Plan.RestReason, j.node.BuiltAt = models.NodeActive, "The machine is running", cmp.Or(j.node.BuiltAt, &t.clock.Now)
	return verdict{}, nil
}

// afterSettle takes any state for done, since an operation such as stop is meant to leave the machine down.
func afterSettle(_ *txn, j *job, a *answer) (verdict, error) {
	if !a.done {
		return verdict{}, nil
	}
	if j.Plan.RestReason = upperFirst(cmp.Or(a.status.Reason, "the machine is running")); a.status.State == driver.Healthy {
		j.Plan.Rest = models.NodeActive
	}
	return verdict{}, nil
}

func callLabel(ctx context.Context, j *job) answer {
	m := j.machine
	if j.Plan.Release {
		m.ClusterID, m.Index = "", models.Orphan
	}
	labeller, ok := j.supply.Driver.(driver.Labeller)
	if !ok || m.ID == "" {
		return did(nil)
	}
	return did(labeller.Label(ctx, m))
}

// afterLabel never fails the action: labels only inform, and the change of cluster has been made.
func afterLabel(_ *txn, j *job, a *answer) (verdict, error) {
	if a.err != nil && (j.Plan.Errors >= 2 || driver.Refused(a.err)) {
		return verdict{end: models.ActionSucceeded, reason: "The machine keeps its old labels, because " + a.err.Error()}, nil
	}
	return verdict{}, nil
}
