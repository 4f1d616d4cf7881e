package clusters

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/nodes"
	"drover/services/query"
)

// onCluster makes a request of a cluster that has no action in progress. Ask gives the action its parts.
func onCluster[T any](ctx context.Context, s *Service, actor models.Actor, ref string, kind models.ActionKind, in T, ask func(*txn, *cluster, *action) error) (models.Action, error) {
	return s.request(ctx, actor, spec.PermitOperate, func(t *txn) (*action, error) {
		find := t.freeCluster
		if kind == models.ClusterCheck || kind == models.ClusterOperation || kind == models.ClusterDelNodes {
			// These may serve to finish a deletion that failed, so they must not bring the deleted members back.
			find = t.idleCluster
		}
		c, err := find(ref)
		if err != nil {
			return nil, err
		}
		a := asked(t.clusterAction(kind, c), in)
		if err := ask(t, c, a); err != nil {
			return nil, err
		}
		return a, t.launchCluster(a)
	})
}

// Resize changes a cluster's size or limits. The new members are there, and those that go are marked, when it returns.
func (s *Service) Resize(ctx context.Context, actor models.Actor, ref string, in spec.Resize) (models.Action, error) {
	return onCluster(ctx, s, actor, ref, models.ClusterResize, in, func(t *txn, c *cluster, a *action) error { return t.resize(c, a, in) })
}

// ScaleOut adds members.
func (s *Service) ScaleOut(ctx context.Context, actor models.Actor, ref string, in spec.Scale) (models.Action, error) {
	return s.scale(ctx, actor, ref, models.ClusterScaleOut, in, 1)
}

// ScaleIn deletes members, the least well first. Hosts only leave the cluster.
func (s *Service) ScaleIn(ctx context.Context, actor models.Actor, ref string, in spec.Scale) (models.Action, error) {
	return s.scale(ctx, actor, ref, models.ClusterScaleIn, in, -1)
}

func (s *Service) scale(ctx context.Context, actor models.Actor, ref string, kind models.ActionKind, in spec.Scale, sign int) (models.Action, error) {
	return onCluster(ctx, s, actor, ref, kind, in, func(t *txn, c *cluster, a *action) error {
		count := *cmp.Or(in.Count, new(1))
		switch {
		case count < 1 || count > MaxMembers:
			return spec.Invalid("count", "this must be from 1 to %d", MaxMembers)
		case sign > 0 && c.ProfileType == models.HostType:
			return spec.Invalid("count", "Drover cannot make hosts; add nodes to the cluster instead")
		}
		if err := withinLimits(c.Spec, c.DesiredCapacity+sign*count); err != nil {
			return spec.Invalid("count", "%s", err)
		}
		return t.resize(c, a, spec.Resize{AdjustmentType: spec.ChangeInCapacity, Number: new(float64(sign * count))})
	})
}

func (t *txn) resize(c *cluster, a *action, in spec.Resize) error {
	after, err := resized(c.Spec, in)
	if err != nil {
		return err
	}
	if _, err := t.amend(c, after); err != nil {
		return err
	}
	return t.fit(c, a, true)
}

// fit deletes members or, if it may grow, makes them, until the cluster has its desired size. Parent may be nil.
func (t *txn) fit(c *cluster, parent *action, grow bool) error {
	if lacking := c.DesiredCapacity - c.Members; lacking >= 0 {
		if !grow || lacking == 0 || c.ProfileType == models.HostType {
			return nil
		}
		blanks := make([]nodes.Blank, lacking)
		for i := range blanks {
			blanks[i] = nodes.Blank{ID: uuid.New(), ProfileID: c.ProfileID}
		}
		_, err := t.create(blanks, c.Spec.Tags, c, parent)
		return err
	}
	members, err := t.members(c)
	if err != nil {
		return err
	}
	for _, m := range firstToGo(members)[:len(members)-c.DesiredCapacity] {
		if c.Members--; c.ProfileType == models.HostType {
			err = t.leave(&m.Node, c, parent)
		} else {
			_, err = t.delete(&m.Node, c, spec.Deletion{}, parent)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachMember gives an action a part for each member that is free and chosen, and returns how many were chosen.
func (t *txn) eachMember(c *cluster, a *action, chosen func(*member) bool, do func(target) error) (int, error) {
	typ, err := t.s.typeOf(c.ProfileType)
	if err != nil {
		return 0, err
	}
	members, err := t.members(c)
	count, skipped := 0, 0
	for i := 0; i < len(members) && err == nil; i++ {
		if m := members[i]; !chosen(m) {
			continue
		} else if count++; m.Busy != "" {
			skipped++
		} else {
			err = do(target{&m.Node, c, typ})
		}
	}
	if skipped > 0 {
		a.Plan.Note = fmt.Sprintf("left out %s with an action in progress", models.Count(skipped, "member"))
	}
	return count, err
}

// CheckCluster checks every member.
func (s *Service) CheckCluster(ctx context.Context, actor models.Actor, ref string) (models.Action, error) {
	return onCluster(ctx, s, actor, ref, models.ClusterCheck, struct{}{}, func(t *txn, c *cluster, a *action) error {
		_, err := t.eachMember(c, a, func(*member) bool { return true }, func(n target) error {
			_, err := t.check(n, a)
			return err
		})
		return err
	})
}

// RecoverCluster recovers the members that are not ACTIVE or, with Check, those that a check finds sick.
// It also makes up a shortfall, and gives recovery that had stopped its attempts again.
func (s *Service) RecoverCluster(ctx context.Context, actor models.Actor, ref string, in spec.Recover) (models.Action, error) {
	return onCluster(ctx, s, actor, ref, models.ClusterRecover, in, func(t *txn, c *cluster, a *action) error {
		typ, err := s.typeOf(c.ProfileType)
		if err != nil {
			return err
		}
		if in, err = cleanRecover(typ, in); err != nil {
			return err
		}
		_, err = t.eachMember(c, a, func(m *member) bool { return in.Check || m.Node.Status != models.NodeActive }, func(n target) error {
			return t.launch(t.recovery(n.node, c, in).partOf(a), n.node)
		})
		if err != nil {
			return err
		}
		if err := t.forgive(c); err != nil {
			return err
		}
		return t.fit(c, a, true)
	})
}

// forgive starts the count of each member's recoveries afresh.
func (t *txn) forgive(c *cluster) error {
	return t.Exec("UPDATE member_health SET recoveries = 0 WHERE node_id IN (SELECT id FROM nodes WHERE cluster_id = ?)", c.ID).Error
}

// OperateCluster runs an operation on the members that fit its filters.
func (s *Service) OperateCluster(ctx context.Context, actor models.Actor, ref string, in spec.ClusterOperation) (models.Action, error) {
	return onCluster(ctx, s, actor, ref, models.ClusterOperation, struct{}{}, func(t *txn, c *cluster, a *action) error {
		typ, err := s.typeOf(c.ProfileType)
		if err != nil {
			return err
		}
		_, shown, err := cleanOperation(typ, in.Operation)
		if err != nil {
			return err
		}
		asked(a, spec.ClusterOperation{Operation: shown, Filters: in.Filters})
		fits := func(wanted string, has ...string) bool {
			wanted = strings.TrimSpace(wanted)
			return wanted == "" || strings.EqualFold(wanted, has[0]) || strings.EqualFold(wanted, has[len(has)-1])
		}
		count, err := t.eachMember(c, a, func(m *member) bool {
			f, n := in.Filters, m.Node
			return fits(f.Name, n.Name) && fits(f.Role, n.Role) && fits(f.Status, string(n.Status)) && fits(f.Profile, n.Profile, n.ProfileID.String())
		}, func(n target) error {
			_, err := t.operate(n, in.Operation, a)
			return err
		})
		if err == nil && count == 0 {
			return spec.Invalid("filters", "no member of %s fits", c.Name)
		}
		return err
	})
}

// DeleteCluster deletes a cluster and its members. With Release, and for hosts, the members stay as orphans.
func (s *Service) DeleteCluster(ctx context.Context, actor models.Actor, ref string, in spec.Deletion) (models.Action, error) {
	return s.request(ctx, actor, spec.PermitAuthor, func(t *txn) (*action, error) {
		c, err := t.cluster(ref)
		if err != nil {
			return nil, err
		}
		return t.deleteCluster(c, in)
	})
}

func (t *txn) deleteCluster(c *cluster, in spec.Deletion) (*action, error) {
	if err := query.Unused(t.Table("cluster_uses").Where("cluster_id = ?", c.ID), "cluster "+c.Name); err != nil {
		return nil, err
	}
	open, err := t.openActions("target_id = ?", c.ID)
	if err != nil {
		return nil, err
	}
	if err := refuseUnforced("cluster", open, in); err != nil {
		return nil, err
	}
	if c.Status != models.ClusterDeleting {
		if err := query.Bury(t.DB, "cluster_readings", c.ID); err != nil {
			return nil, err
		}
	}
	for _, other := range open {
		if other.Kind == models.ClusterDelete && !other.Cancelling {
			if other.Plan.Release != in.Release {
				return nil, busy("cluster", other, "wait for it, or cancel it")
			}
			return other, nil
		}
		// Each member's deletion cancels, and waits for, what is being done to that member.
		if err := t.ended(other, models.ActionCancelled, "Cancelled by "+t.actor.Name+", to delete the cluster"); err != nil {
			return nil, err
		}
	}
	c.Doomed, c.Held = true, ""
	if err := t.storeCluster(c); err != nil {
		return nil, err
	}
	a := asked(t.clusterAction(models.ClusterDelete, c), in)
	a.Plan.Release = in.Release
	members, err := t.members(c)
	for i := 0; i < len(members) && err == nil; i++ {
		if n := &members[i].Node; in.Release || c.ProfileType == models.HostType {
			err = t.release(n, c, a)
		} else {
			_, err = t.delete(n, c, spec.Deletion{}, a)
		}
	}
	if err != nil {
		return nil, err
	}
	return a, t.launchCluster(a)
}
