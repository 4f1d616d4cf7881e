package clusters

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/batch"
	"drover/services/clusters/driver"
)

// planUpdate lists the members that a rolling update has to reach, failed and sick ones first, and refuses if one of them cannot be moved.
func (t *txn) planUpdate(c *cluster, a *action, change *models.Change) error {
	members, err := t.members(c)
	if err != nil {
		return err
	}
	next, err := t.s.supply(t.DB, c.WantedID)
	if err != nil {
		return err
	}
	failed, err := t.failedUpdates(c, "n.cluster_id = ?", c.ID)
	if err != nil {
		return err
	}
	members = slices.DeleteFunc(members, func(m *member) bool { return m.Node.ProfileID == c.WantedID && failed[m.Node.ID] == nil })
	rank := func(m *member) int {
		return slices.Index([]bool{failed[m.Node.ID] != nil, m.Node.Status != models.NodeActive, true}, true)
	}
	slices.SortStableFunc(members, func(a, b *member) int { return rank(a) - rank(b) })
	changes, wiped := map[uuid.UUID]models.PropertyChange{}, 0
	var reached []models.NodeRef
	for _, m := range members {
		how, known := changes[m.Node.ProfileID]
		if !known {
			had, err := t.s.supply(t.DB, m.Node.ProfileID)
			if err != nil {
				return err
			}
			if how, err = had.changeTo(next); err != nil {
				return err
			}
			changes[m.Node.ProfileID] = how
		}
		if last := failed[m.Node.ID]; last != nil {
			how = last.changeLeft(&m.Node)
		}
		if (how == models.ChangeRebuild || how == models.ChangeRecreate) && m.Node.PhysicalID != "" {
			wiped, a.Outputs.Destroys = wiped+1, append(a.Outputs.Destroys, m.Node.Ref())
		}
		a.Plan.Members, reached = append(a.Plan.Members, m.Node.ID), append(reached, m.Node.Ref())
	}
	if a.Total, change.Reaches = a.Total+len(members), models.ReachOf(reached); wiped > 0 {
		change.Warnings = append(change.Warnings, fmt.Sprintf("This replaces the machines of %s, batch by batch. What is on them is lost.", models.Count(wiped, "member")))
	}
	return t.forgive(c)
}

// failedUpdates returns, by node, the updates that gave members the wanted profile and then failed.
// A retry that passed them over would break one more member each time.
func (t *txn) failedUpdates(c *cluster, where string, id uuid.UUID) (map[uuid.UUID]*action, error) {
	var found []*action
	err := t.Raw(`
		SELECT a.* FROM nodes n, LATERAL (
			SELECT * FROM actions WHERE target_id = n.id AND kind = ? AND ended_at IS NOT NULL AND plan->>'profile_id' IS NOT NULL
				AND (status = ? OR plan->>'touched' IS NOT NULL) ORDER BY ended_at DESC LIMIT 1) a
		WHERE a.status <> ? AND n.profile_id = ? AND `+where, models.NodeUpdate, models.ActionSucceeded, models.ActionSucceeded, c.WantedID, id).Scan(&found).Error
	failed := make(map[uuid.UUID]*action, len(found))
	for _, a := range found {
		failed[a.TargetID] = a
	}
	return failed, err
}

// changeLeft says what it takes to finish an update that failed. A machine that it renewed, and that runs by now, is not wiped again.
func (a *action) changeLeft(n *node) models.PropertyChange {
	renewed := a.Plan.Wiped && n.Status == models.NodeActive
	switch recreates := slices.Contains(a.Plan.Steps, stepDestroy); {
	case recreates && renewed:
		return ""
	case recreates:
		return models.ChangeRecreate
	case wipes(a.Plan.Steps) && !renewed:
		return models.ChangeRebuild
	}
	return models.ChangeInPlace
}

// moveUpdate starts a rolling update's next batch, or ends it. None of its parts is under way.
func (t *txn) moveUpdate(c *cluster, a *action, sum tally) error {
	members, err := t.members(c)
	if err != nil {
		return err
	}
	var parts []*action
	if err := t.Where("parent_id = ? AND kind = ?", a.ID, models.NodeUpdate).Find(&parts).Error; err != nil {
		return err
	}
	standing, byID := updateMembers(a, members, parts)
	plan := c.Spec.Rollout
	if plan.None {
		plan = spec.Rollout{Canary: &spec.Share{}, Batch: &spec.Share{N: MaxMembers}}
	}
	switch step := batch.Next(plan, standing); {
	case step.Verdict == batch.Halt:
		return t.ended(a, models.ActionFailed, fmt.Sprintf("Stopped at batch %d, and the other members are left as they are; %s", a.Plan.Batch, sum.First))
	case step.Verdict == batch.Complete && !slices.ContainsFunc(standing, func(m batch.Member) bool { return m.State == models.MemberPending }):
		return t.completeUpdate(c, a, sum)
	case t.overdue(a) && !t.clock.Frozen:
		return t.ended(a, models.ActionFailed, fmt.Sprintf("Timed out after %s, with %d of %d done", a.Timeout, a.Done, a.Total))
	case step.Verdict != batch.Start:
		return t.wait(a, "Waits for members that have an action in progress")
	default:
		a.Plan.Batch++
		for _, id := range step.Members {
			if err := t.updateMember(c, a, byID[id]); err != nil {
				return err
			}
		}
		return t.wait(a, a.progress())
	}
}

// updateMembers says how each member that an update has to reach stands, leaving out those that have gone meanwhile.
func updateMembers(a *action, members []*member, parts []*action) (standing []batch.Member, byID map[uuid.UUID]*member) {
	byID = make(map[uuid.UUID]*member, len(members))
	for _, m := range members {
		byID[m.Node.ID] = m
	}
	partOf := make(map[uuid.UUID]*action, len(parts))
	for _, part := range parts {
		partOf[part.TargetID] = part
	}
	for _, id := range a.Plan.Members {
		switch part, m := partOf[id], byID[id]; {
		case part != nil && part.Status == models.ActionSucceeded:
			standing = append(standing, batch.Member{ID: id, State: models.MemberSucceeded, Batch: part.Plan.Batch})
		case part != nil:
			standing = append(standing, batch.Member{ID: id, State: models.MemberFailed, Batch: part.Plan.Batch})
		case m != nil:
			standing = append(standing, batch.Member{ID: id, State: models.MemberPending, Ready: m.Busy == ""})
		}
	}
	return standing, byID
}

func (t *txn) updateMember(c *cluster, parent *action, m *member) error {
	n := &m.Node
	failed, err := t.failedUpdates(c, "n.id = ?", n.ID)
	if err != nil {
		return err
	}
	last := failed[n.ID]
	a, err := t.update(n, c, c.WantedID, last)
	if err != nil {
		var faults spec.Errors
		if err := models.NestFaults(&faults, "", err); err != nil {
			return err
		}
		a = t.nodeAction(models.NodeUpdate, n, c)
	}
	a.partOf(parent).Plan.Batch = parent.Plan.Batch
	parent.Total-- // it was counted from the start
	if err != nil {
		return t.finishNode(a, n, models.ActionFailed, upperFirst(err.Error()))
	}
	if rollout := c.Spec.Rollout.WithDefaults(); (len(a.Plan.Steps) > 0 || last != nil) && !rollout.None {
		a.Plan.Steps, a.Total = append(a.Plan.Steps, stepProve), a.Total+1
		a.Plan.Proof = &proof{
			Pause: *rollout.Pause, Timeout: rollout.Timeout, Online: n.Online || healthOf(c.Spec).Silence > 0, Was: n.Compliance, Probe: healthOf(c.Spec).HTTP,
		}
		// What the failed update broke is no standard to go by.
		if last != nil && last.Plan.Proof != nil {
			a.Plan.Proof.Online, a.Plan.Proof.Was = last.Plan.Proof.Online, last.Plan.Proof.Was
		}
	}
	return t.launch(a, n)
}

// completeUpdate makes the new profile the one that members get, and then makes those that the cluster lacks.
func (t *txn) completeUpdate(c *cluster, a *action, sum tally) error {
	c.ProfileID = c.WantedID
	if err := t.storeCluster(c); err != nil {
		return err
	}
	if c.Members < c.DesiredCapacity && c.ProfileType != models.HostType {
		if err := t.fit(c, a, true); err != nil {
			return err
		}
		// Metal is claimed at once, or not at all.
		if c.ProfileType != models.MetalType {
			return t.wait(a, a.progress())
		}
	}
	var others int64
	if err := t.Table("actions").Where("parent_id = ? AND kind <> ? AND status <> ?", a.ID, models.NodeUpdate, models.ActionSucceeded).Count(&others).Error; err != nil {
		return err
	}
	switch a.Total = sum.Total; {
	case others > 0:
		return t.ended(a, models.ActionFailed, sum.failure())
	case sum.Failed > 0:
		return t.ended(a, models.ActionSucceeded, c.standing("within max_failures, "+sum.failure()))
	}
	return t.ended(a, models.ActionSucceeded, c.standing("all have the profile "+c.Spec.Profile))
}

// proof is the test that an updated member has to pass, for the whole of a pause, before the next batch starts.
type proof struct {
	Pause   spec.Duration `json:"pause"`
	Timeout spec.Duration `json:"timeout"`
	// Online asks for its agent, if the new profile starts one. It must then be no less compliant than it Was.
	Online bool            `json:"online,omitempty"`
	Was    protocol.Status `json:"was"`
	Probe  *spec.HTTPProbe `json:"probe,omitempty"`
	// WellSince is when it began to show all that.
	WellSince *time.Time `json:"well_since,omitempty"`
}

func beforeProve(_ *txn, j *job) error {
	p := j.Plan.Proof
	p.Online = p.Online && (j.supply.agent() || !j.Plan.Wiped && j.node.Enrolled)
	return nil
}

func callProve(ctx context.Context, j *job) answer {
	a := callStatus(ctx, j)
	if p := j.Plan.Proof.Probe; p != nil && a.status.State == driver.Healthy {
		a.probed = probe(ctx, *p, j.node, a.status)
	}
	return a
}

func afterProve(t *txn, j *job, a *answer) (verdict, error) {
	p, n, lacks := j.Plan.Proof, j.node, ""
	switch {
	case a.err != nil:
		lacks = a.err.Error()
	case a.status.State == driver.Sick || a.status.State == driver.Gone:
		return failure("it did not stay up: %s", a.status.Reason), nil
	case a.status.State == driver.Busy:
		lacks = a.status.Reason
	case p.Online && !n.Online:
		lacks = "its agent is not online"
	case p.Online && n.Compliance == protocol.Failed && p.Was != protocol.Failed:
		return failure("a configuration fails on the new machine"), nil
	case p.Online && p.Was == protocol.Compliant && n.Compliance != protocol.Compliant:
		lacks = "it is not Compliant yet"
	case a.probed != nil:
		lacks = a.probed.Error()
	}
	if a.done = false; lacks == "" {
		if p.WellSince == nil {
			p.WellSince = &t.clock.Now
		}
		a.done = t.clock.Now.Sub(*p.WellSince) >= time.Duration(p.Pause)
		return verdict{}, nil
	}
	if p.WellSince = nil; t.clock.Now.After(t.clock.Deadline(j.Plan.Began, time.Duration(p.Timeout))) {
		return failure("it was not well within %s: %s", p.Timeout, lacks), nil
	}
	return verdict{reason: "Waiting, because " + lacks}, nil
}
