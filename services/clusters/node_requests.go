package clusters

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters/driver"
	"drover/services/nodes"
	"drover/services/query"
	"drover/services/secrets"
)

// CreateNode makes a node, whose machine an action then makes. In a cluster, its place is taken at once.
func (s *Service) CreateNode(ctx context.Context, actor models.Actor, in spec.NewNode) (models.Action, error) {
	return s.request(ctx, actor, spec.PermitOperate, func(t *txn) (*action, error) {
		var errs spec.Errors
		blank, err := cleanBlank(in.Name, in.Role, in.Metadata)
		errs.Nest("", err)
		tags, err := spec.CleanTags(in.Tags)
		if errs.Nest("tags", err); len(errs) > 0 {
			return nil, errs
		}
		p, err := findProfile(t.DB, actor, in.Profile)
		if err != nil {
			return nil, err
		}
		if typ, err := s.typeOf(p.Type); err != nil {
			return nil, err
		} else if !typ.Makes {
			return nil, spec.Invalid("profile", "Drover cannot make a machine of type %s: start an agent on it with a join token", p.Type)
		}
		blank.ProfileID = p.ID
		var c *cluster
		if in.Cluster != "" {
			if c, err = t.clusterForNew(in.Cluster, p); err != nil {
				return nil, err
			}
			tags = append(tags, c.Spec.Tags...)
			slices.Sort(tags)
		}
		made, err := t.create([]nodes.Blank{blank}, slices.Compact(tags), c, nil)
		if err != nil {
			return nil, err
		}
		if len(made) == 0 {
			return nil, models.Refuse(models.Conflict, "no free machine has the tags of the profile %s", p.Name)
		}
		return made[0], nil
	})
}

func cleanBlank(name, role string, metadata spec.Values) (blank nodes.Blank, err error) {
	var errs spec.Errors
	blank.ID, blank.Index = uuid.New(), models.Orphan
	blank.Name, err = spec.CleanNodeName(name)
	errs.Nest("name", err)
	blank.Role, err = nodes.CleanRole(role)
	errs.Nest("role", err)
	blank.Metadata, err = nodes.CleanMetadata(metadata)
	errs.Nest("metadata", err)
	return blank, errs.Err()
}

// clusterForNew returns a cluster with room made in it for one more member, of this profile.
func (t *txn) clusterForNew(ref string, p profile) (*cluster, error) {
	c, err := t.freeCluster(ref)
	switch {
	case err != nil:
		return nil, inBody("cluster", err)
	case c.ProfileType != p.Type:
		return nil, spec.Invalid("profile", "the members of %s are of type %s, and %s is of type %s", c.Name, c.ProfileType, p.Name, p.Type)
	}
	if err := c.room(1); err != nil {
		return nil, spec.Invalid("cluster", "%s", err)
	}
	return c, t.setSize(c, max(c.DesiredCapacity, c.Members+1))
}

// create stores new nodes, as members of c unless that is nil, and launches the actions that make their machines.
func (t *txn) create(blanks []nodes.Blank, tags []string, c *cluster, parent *action) (made []*action, err error) {
	if p, err := readProfile(t.DB, blanks[0].ProfileID); err != nil {
		return nil, err
	} else if p.Type == models.MetalType {
		return t.claim(p, blanks, tags, c, parent)
	}
	for i := range blanks {
		b := &blanks[i]
		if b.Status, b.StatusReason = models.NodeInit, "About to be made"; c != nil {
			c.LastIndex, c.Members = c.LastIndex+1, c.Members+1
			b.ClusterID, b.Index, b.ClusterVouched = &c.ID, c.LastIndex, true
			b.Name = cmp.Or(b.Name, memberName(c.nameFormat(), b.Index))
		}
	}
	if err := t.s.nodes.Add(t.Tx, t.actor, blanks, tags); err != nil {
		return nil, err
	}
	for _, b := range blanks {
		n := &node{Node: models.Node{ID: b.ID, DomainID: b.DomainID, Name: b.Name, ProfileID: b.ProfileID}}
		a := t.nodeAction(models.NodeCreate, n, c, stepVerify, stepCreate, stepAwait).partOf(parent)
		if err := t.launch(a, n); err != nil {
			return nil, err
		}
		if made = append(made, a); parent != nil {
			parent.Outputs.NodesAdded = append(parent.Outputs.NodesAdded, n.Ref())
		}
	}
	if c != nil {
		err = t.storeCluster(c)
	}
	return made, err
}

// target is a free node that a person asks something of.
type target struct {
	*node
	// cluster is nil for an orphan.
	cluster *cluster
	typ     driver.Type
}

// onNode makes a request that needs a node, and its cluster, to have no action in progress.
func (s *Service) onNode(ctx context.Context, actor models.Actor, ref string, ask func(*txn, target) (*action, error)) (models.Action, error) {
	return s.request(ctx, actor, spec.PermitOperate, func(t *txn) (*action, error) {
		n, err := t.freeNode(ref)
		if err != nil {
			return nil, err
		}
		return ask(t, n)
	})
}

func (t *txn) freeNode(ref string) (n target, err error) {
	if n.node, err = t.node(ref); err != nil {
		return n, err
	}
	if err := t.refuseBusy("node", n.ID); err != nil {
		return n, err
	}
	if n.cluster, err = t.clusterOf(n.node); err != nil {
		return n, err
	} else if n.cluster != nil {
		if err := t.refuseBusy("its cluster", n.cluster.ID); err != nil {
			return n, err
		}
	}
	n.typ, err = t.s.typeOf(n.ProfileType)
	return n, err
}

// CheckNode asks the driver how a node's machine is, and sets the node's status by the answer.
func (s *Service) CheckNode(ctx context.Context, actor models.Actor, ref string) (models.Action, error) {
	return s.onNode(ctx, actor, ref, func(t *txn, n target) (*action, error) { return t.check(n, nil) })
}

func (t *txn) check(n target, parent *action) (*action, error) {
	if n.typ.Makes {
		a := t.nodeAction(models.NodeCheck, n.node, n.cluster, stepInspect, stepCheck).partOf(parent)
		return a, t.launch(a, n.node)
	}
	a := t.nodeAction(models.NodeCheck, n.node, n.cluster).partOf(parent)
	if n.Online {
		return a, t.finishNode(a, n.node, models.ActionSucceeded, "Its agent is online")
	}
	return a, t.finishNode(a, n.node, models.ActionFailed, "Cannot tell how the machine is, because its agent is offline")
}

// RecoverNode reboots, rebuilds or recreates a node's machine. The node keeps its id, name, index and timeline.
func (s *Service) RecoverNode(ctx context.Context, actor models.Actor, ref string, in spec.Recover) (models.Action, error) {
	return s.onNode(ctx, actor, ref, func(t *txn, n target) (*action, error) {
		in, err := cleanRecover(n.typ, in)
		if err != nil {
			return nil, err
		}
		if n.PhysicalID == "" && in.Operation != spec.Recreate {
			return nil, models.Refuse(models.Conflict, "node %s has no machine to %s; recover it by recreate", n.Name, in.Operation)
		}
		if err := t.Exec("UPDATE member_health SET recoveries = 0 WHERE node_id = ?", n.ID).Error; err != nil {
			return nil, err
		}
		a := t.recovery(n.node, n.cluster, in)
		return a, t.launch(a, n.node)
	})
}

func cleanRecover(typ driver.Type, in spec.Recover) (spec.Recover, error) {
	if in.Operation == "" && !typ.Recovers(spec.Recreate) && typ.Recovers(spec.Reboot) {
		in.Operation = spec.Reboot
	}
	in.Operation = cmp.Or(in.Operation, spec.Recreate)
	return in, refuseRecovery(typ, "operation", in.Operation)
}

func refuseRecovery(typ driver.Type, path string, how spec.Recovery) error {
	switch {
	case typ.Recovers(how):
		return nil
	case len(typ.Recoveries) == 0:
		return spec.Invalid(path, "Drover cannot recover a machine of type %s", typ.Name)
	}
	offered := make([]string, len(typ.Recoveries))
	for i, r := range typ.Recoveries {
		offered[i] = string(r)
	}
	return spec.Invalid(path, "%s cannot be recovered by %s: %s", typ.Name, how, spec.Offer(offered))
}

func (t *txn) recovery(n *node, c *cluster, in spec.Recover) *action {
	a := asked(t.nodeAction(models.NodeRecover, n, c, recoverySteps(in)...), in)
	a.Plan.Recover = in
	return a
}

// OperateNode runs one of the operations of a node's profile type.
func (s *Service) OperateNode(ctx context.Context, actor models.Actor, ref string, in spec.Operation) (models.Action, error) {
	return s.onNode(ctx, actor, ref, func(t *txn, n target) (*action, error) { return t.operate(n, in, nil) })
}

// cleanOperation returns an operation as its driver takes it, and as it may be shown.
func cleanOperation(typ driver.Type, in spec.Operation) (clean, shown spec.Operation, err error) {
	offered := make([]string, len(typ.Operations))
	for i, op := range typ.Operations {
		offered[i] = op.Name
	}
	if len(offered) == 0 {
		return clean, shown, spec.Invalid("name", "%s has no operations", typ.Name)
	}
	if clean.Name, err = spec.Choose(in.Name, offered); err != nil {
		return clean, shown, spec.Invalid("name", "%s has no such operation: %s", typ.Name, err)
	}
	declared := typ.Operations[slices.Index(offered, clean.Name)].Parameters
	var errs spec.Errors
	clean.Parameters, err = driver.Clean(declared, in.Parameters)
	errs.Nest("parameters", err)
	shown.Name, clean.Parameters = clean.Name, driver.WithDefaults(declared, clean.Parameters)
	shown.Parameters, _ = hide(declared, clean.Parameters)
	return clean, shown, errs.Err()
}

func (t *txn) operate(n target, in spec.Operation, parent *action) (*action, error) {
	clean, shown, err := cleanOperation(n.typ, in)
	if err != nil {
		return nil, err
	}
	if clean.Name == string(spec.Rebuild) {
		// Only a recovery gives the new system its token, and starts the model again.
		a := t.recovery(n.node, n.cluster, spec.Recover{Operation: spec.Rebuild}).partOf(parent)
		return a, t.launch(a, n.node)
	}
	text, err := json.Marshal(clean)
	if err != nil {
		return nil, err
	}
	a := asked(t.nodeAction(models.NodeOperation, n.node, n.cluster, stepOperate, stepSettle), shown).partOf(parent)
	if a.Sealed, err = t.s.key.Seal(t.Tx, secrets.Operations.Of(a.ID), text); err != nil {
		return nil, err
	}
	return a, t.launch(a, n.node)
}

// UpdateNode edits a node's record at once and, given another profile, has an action move its machine to that.
func (s *Service) UpdateNode(ctx context.Context, actor models.Actor, ref string, in spec.NodeRevision) (models.Action, error) {
	return s.request(ctx, actor, spec.PermitOperate, func(t *txn) (*action, error) {
		edited, err := s.nodes.Edit(t.Tx, actor, ref, in.NodeUpdate, nil)
		if err != nil {
			return nil, err
		}
		next := profile{ID: edited.ProfileID}
		if in.Profile != "" {
			if next, err = findProfile(t.DB, actor, in.Profile); err != nil {
				return nil, err
			}
		}
		if next.ID == edited.ProfileID {
			c, err := t.clusterOf(&node{Node: edited.Node})
			if err != nil {
				return nil, err
			}
			a := asked(t.newAction(models.NodeUpdate, edited.Ref(), c), in)
			return a, t.noted(a, "Its record is edited")
		}
		n, err := t.freeNode(edited.ID.String())
		if err != nil {
			return nil, err
		}
		a, err := t.update(n.node, n.cluster, next.ID, nil)
		if err != nil {
			return nil, err
		}
		return a, t.launch(a, n.node)
	})
}

// noted stores an action that was over at once, and whose own event is on the timeline already.
func (t *txn) noted(a *action, reason string) error {
	a.Status, a.StatusReason, a.StartedAt, a.EndedAt = models.ActionSucceeded, reason, &t.clock.Now, &t.clock.Now
	return t.save(a)
}

// update returns the action that moves a node to another profile, or finishes the update that failed to, unless that is nil.
func (t *txn) update(n *node, c *cluster, profileID uuid.UUID, failed *action) (*action, error) {
	had, err := t.s.supply(t.DB, n.ProfileID)
	if err != nil {
		return nil, err
	}
	next, err := t.s.supply(t.DB, profileID)
	if err != nil {
		return nil, err
	}
	change, err := had.changeTo(next)
	if err != nil {
		return nil, err
	}
	cause := "from profile " + had.Name + " to " + next.Name
	if failed != nil {
		change, cause = failed.changeLeft(n), "to profile "+next.Name+" again"
	}
	a := t.nodeAction(models.NodeUpdate, n, c, updateSteps(n, change)...)
	a.Plan.ProfileID, a.Inputs["profile"] = &profileID, spec.StringValue(next.Name)
	a.Inputs["cause"] = spec.StringValue(cause)
	return a, nil
}

// DeleteNode destroys a node's machine, unless that is released or Drover did not supply it, and then forgets the node.
// A member's cluster shrinks by one.
func (s *Service) DeleteNode(ctx context.Context, actor models.Actor, ref string, in spec.Deletion) (models.Action, error) {
	return s.request(ctx, actor, spec.PermitOperate, func(t *txn) (*action, error) {
		n, err := t.node(ref)
		if err != nil {
			return nil, err
		}
		open, err := t.openActions("target_id = ?", n.ID)
		if err != nil {
			return nil, err
		}
		if err := refuseUnforced("node", open, in); err != nil {
			return nil, err
		}
		c, err := t.clusterOf(n)
		if err != nil {
			return nil, err
		}
		if c != nil && n.Status != models.NodeDeleting && !c.Doomed {
			if err := t.shrinkBy(c, 1); err != nil {
				return nil, models.Refuse(models.Conflict, "node %s cannot be deleted: %s", n.Name, err)
			}
		}
		return t.delete(n, c, in, nil)
	})
}

// delete launches a node's deletion, or queues it behind what it cancels. The caller has seen to the cluster's size.
func (t *txn) delete(n *node, c *cluster, in spec.Deletion, parent *action) (*action, error) {
	if n.Status != models.NodeDeleting {
		if err := query.Bury(t.DB, "node_readings", n.ID); err != nil {
			return nil, err
		}
	}
	open, err := t.openActions("target_id = ?", n.ID)
	if err != nil {
		return nil, err
	}
	for _, other := range open {
		if other.Kind == models.NodeDelete && !other.Cancelling && (other.Plan.Release == in.Release || other.Status == models.ActionQueued) {
			if other.Plan.Release != in.Release {
				return nil, busy("node", other, "wait for it, or cancel it")
			}
			return other, nil
		}
	}
	p, err := readProfile(t.DB, n.ProfileID)
	if err != nil {
		return nil, err
	}
	var steps []stepName
	switch {
	case n.ProfileType == models.HostType:
	case n.ProfileType == models.MetalType && p.Spec.Properties["erase"].Text() != "true":
	case !in.Release:
		steps = []stepName{stepDestroy}
	case c != nil && t.labelled(n):
		steps = []stepName{stepLabel}
	}
	a := asked(t.nodeAction(models.NodeDelete, n, c, steps...), in).partOf(parent)
	if a.Plan.Release = in.Release; parent != nil {
		parent.Outputs.NodesRemoved = append(parent.Outputs.NodesRemoved, n.Ref())
	}
	if len(open) == 0 {
		return a, t.launch(a, n)
	}
	if err := t.cancelNode(open[0]); err != nil {
		return nil, err
	}
	a.Status, a.StatusReason = models.ActionQueued, "Waits for the action before it to stop"
	n.Status, n.StatusReason = models.NodeDeleting, a.StatusReason
	if err := t.storeNode(n); err != nil {
		return nil, err
	}
	return a, t.save(a)
}

// labelled reports whether a node's machine carries its cluster and index.
func (t *txn) labelled(n *node) bool {
	su, _ := t.s.supply(t.DB, n.ProfileID) // without a driver there is nothing to label with
	_, ok := su.Driver.(driver.Labeller)
	return ok && n.PhysicalID != ""
}

// JoinToken makes the one-time token with which an agent comes up as a node that has none, such as an adopted one.
func (s *Service) JoinToken(ctx context.Context, actor models.Actor, ref string) (token models.IssuedToken, err error) {
	// Its holder gets the node's secrets, as does that of any join token.
	if err := actor.Need(spec.PermitAdmin); err != nil {
		return token, err
	}
	err = s.transact(ctx, actor, func(t *txn) error {
		n, err := t.freeNode(ref)
		if err != nil {
			return err
		} else if n.Enrolled {
			return models.Refuse(models.Conflict, "node %s has an agent already", n.Name)
		}
		su, err := s.supply(t.DB, n.ProfileID)
		if err != nil {
			return err
		}
		if token, err = s.auth.NodeToken(t.Tx, actor, n.Ref(), 24*time.Hour, su.serverURL); err != nil {
			return err
		}
		return t.record(models.Event{Kind: "node.invited", Message: "Made a one-time token for its agent"}.On(n.Ref()))
	})
	return token, err
}
