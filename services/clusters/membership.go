package clusters

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// AddNodes makes members of ACTIVE orphans. It names every fault at once.
func (s *Service) AddNodes(ctx context.Context, actor models.Actor, ref string, in spec.Members) (models.Action, error) {
	return onCluster(ctx, s, actor, ref, models.ClusterAddNodes, in, func(t *txn, c *cluster, a *action) error {
		joining, errs, err := t.named(in.Nodes, c.admits)
		if err != nil {
			return err
		}
		if errs.Nest("nodes", c.room(len(joining))); len(errs) > 0 {
			return errs
		}
		for _, n := range joining {
			if err := t.join(n, c, a, true); err != nil {
				return err
			}
		}
		return t.setSize(c, max(c.DesiredCapacity, c.Members))
	})
}

// RemoveNodes takes members out of a cluster, which shrinks. They become orphans, unless they are to be destroyed.
func (s *Service) RemoveNodes(ctx context.Context, actor models.Actor, ref string, in spec.Members) (models.Action, error) {
	return onCluster(ctx, s, actor, ref, models.ClusterDelNodes, in, func(t *txn, c *cluster, a *action) error {
		leaving, errs, err := t.named(in.Nodes, c.holds)
		if err != nil {
			return err
		} else if len(errs) > 0 {
			return errs
		}
		if err := t.shrinkBy(c, len(leaving)); err != nil {
			return spec.Invalid("nodes", "%s", err)
		}
		for i := 0; i < len(leaving) && err == nil; i++ {
			if in.Destroy {
				_, err = t.delete(leaving[i], c, spec.Deletion{}, a)
			} else {
				err = t.letGo(leaving[i], c, a)
			}
		}
		return err
	})
}

// ReplaceNodes swaps members for orphans. Those that leave become orphans, and the size stays.
func (s *Service) ReplaceNodes(ctx context.Context, actor models.Actor, ref string, in spec.Replacement) (models.Action, error) {
	return onCluster(ctx, s, actor, ref, models.ClusterReplaceNodes, in, func(t *txn, c *cluster, a *action) error {
		old := slices.Sorted(maps.Keys(in.Nodes))
		fresh := make([]string, len(old))
		for i, ref := range old {
			fresh[i] = in.Nodes[ref]
		}
		leaving, errs, err := t.named(old, c.holds)
		if err != nil || len(old) == 0 {
			return cmp.Or(err, errs.Err())
		}
		joining, more, err := t.named(fresh, c.admits)
		if errs = append(errs, more...); err != nil || len(errs) > 0 {
			return cmp.Or(err, errs.Err())
		}
		for i := 0; i < len(leaving) && err == nil; i++ {
			if err = t.letGo(leaving[i], c, a); err == nil {
				err = t.join(joining[i], c, a, true)
			}
		}
		return err
	})
}

// named locks the nodes that a request lists, and returns those that pass a test, with the faults of the others.
func (t *txn) named(refs []string, test func(*node) error) (found []*node, errs spec.Errors, err error) {
	if len(refs) == 0 || len(refs) > MaxMembers {
		errs.Add("nodes", "name from 1 to %d nodes", MaxMembers)
		return nil, errs, nil
	}
	seen := map[uuid.UUID]bool{}
	for _, ref := range refs {
		n, err := t.node(ref)
		switch {
		case models.Refused(err, models.Ambiguous):
			return nil, nil, err
		case err != nil:
			if err := models.NestFaults(&errs, "nodes", err); err != nil {
				return nil, nil, err
			}
		case seen[n.ID]:
			errs.Add("nodes", "%s is named twice", n.Name)
		case test(n) != nil:
			errs.Nest("nodes", test(n))
		default:
			seen[n.ID], found = true, append(found, n)
		}
	}
	return found, errs, nil
}

func (c *cluster) admits(n *node) error { return c.Admits(n.Node) }

func (c *cluster) holds(n *node) error {
	switch {
	case n.ClusterID == nil || *n.ClusterID != c.ID:
		return fmt.Errorf("%s is not a member of cluster %s", n.Name, c.Name)
	case n.Status == models.NodeDeleting:
		return fmt.Errorf("%s is being deleted already", n.Name)
	}
	return nil
}

// join makes a member of a locked orphan, under the next index. It keeps its name and role.
func (t *txn) join(n *node, c *cluster, parent *action, vouched bool) error {
	c.LastIndex, c.Members = c.LastIndex+1, c.Members+1
	if err := t.storeCluster(c); err != nil {
		return err
	}
	if n.ClusterID, n.Index = &c.ID, c.LastIndex; parent != nil {
		parent.Outputs.NodesAdded = append(parent.Outputs.NodesAdded, n.Ref())
	}
	line := models.Event{Kind: "cluster.joined", Message: fmt.Sprintf("Joined cluster %s, with index %d", c.Name, n.Index)}
	return t.move(n, c, vouched, line, t.nodeAction(models.NodeJoin, n, c, stepLabel), parent)
}

// leave makes an orphan of a locked member. The caller sees to the cluster's size.
func (t *txn) leave(n *node, c *cluster, parent *action) error {
	if n.ClusterID, n.Index = nil, models.Orphan; parent != nil {
		parent.Outputs.NodesRemoved = append(parent.Outputs.NodesRemoved, n.Ref())
	}
	line := models.Event{Kind: "cluster.left", Message: "Left cluster " + c.Name + "; the machine is left as it is"}
	return t.move(n, c, false, line, t.nodeAction(models.NodeLeave, n, c, stepLabel), parent)
}

// letGo is leave for a member that a person names. It refuses one whose action, such as a recovery, would go on without the cluster.
func (t *txn) letGo(n *node, c *cluster, parent *action) error {
	if err := t.refuseBusy("node", n.ID); err != nil {
		return err
	}
	return t.leave(n, c, parent)
}

// release is leave for a cluster that is deleted. It cancels an action that has yet to wipe the member's machine.
func (t *txn) release(n *node, c *cluster, parent *action) error {
	open, err := t.openActions("target_id = ?", n.ID)
	if err == nil && len(open) > 0 && wipes(open[0].Plan.Steps[open[0].Done:]) {
		err = t.cancelNode(open[0])
	}
	if err != nil {
		return err
	}
	return t.leave(n, c, parent)
}

// move stores a node's new place, and launches the action that labels its machine if that needs it and is free.
func (t *txn) move(n *node, c *cluster, vouched bool, line models.Event, label, parent *action) error {
	err := t.Exec(`
		WITH health AS (DELETE FROM member_health WHERE node_id = ?)
		UPDATE nodes SET cluster_id = ?, index = ?, cluster_vouched = ?, updated_at = now() WHERE id = ?`, n.ID, n.ClusterID, n.Index, vouched, n.ID).Error
	if err != nil {
		return err
	}
	if err := t.s.nodes.Changed(t.Tx, n.DomainID, []uuid.UUID{n.ID}); err != nil {
		return err
	}
	if err := t.record(line.About(c.ID, c.Name).On(n.Ref())); err != nil || !t.labelled(n) {
		return err
	}
	if open, err := t.openActions("target_id = ?", n.ID); err != nil || len(open) > 0 {
		return err
	}
	return t.launch(label.partOf(parent), n)
}

// keepMember gives a member whose deletion did not happen its place back or, if that has been taken, makes it an orphan.
func (t *txn) keepMember(n *node) error {
	c, err := t.clusterOf(n)
	switch {
	case err != nil || c == nil:
		return err
	case c.room(0) != nil:
		return t.leave(n, c, nil)
	}
	return t.setSize(c, max(c.DesiredCapacity, c.Members))
}

// Join is the model step: it makes a member of a locked node, for a caller that holds Lock, and says
// what it did. It does nothing for a member of any cluster. A Conflict says why the node cannot join now.
func (s *Service) Join(tx *database.Tx, actor models.Actor, nodeID, clusterID uuid.UUID, vouched bool) (result string, err error) {
	err = s.within(tx, actor, func(t *txn) error {
		n, err := t.node(nodeID.String())
		if err != nil {
			return err
		} else if n.ClusterID != nil {
			result = "it is a member of cluster " + n.Cluster + " already"
			return nil
		}
		c, err := t.cluster(clusterID.String())
		if models.Refused(err, models.NotFound) || err == nil && c.Doomed {
			return models.Refuse(models.Conflict, "the cluster has been deleted")
		} else if err != nil {
			return err
		}
		if err := t.refuseBusy("cluster", c.ID); err != nil {
			return err
		}
		for _, refusal := range []error{c.admits(n), c.room(1)} {
			if refusal != nil {
				return models.Refuse(models.Conflict, "%s", refusal)
			}
		}
		if err := t.join(n, c, nil, vouched); err != nil {
			return err
		}
		result = fmt.Sprintf("joined with index %d", n.Index)
		return t.setSize(c, max(c.DesiredCapacity, c.Members))
	})
	return result, err
}
