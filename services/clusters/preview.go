package clusters

import (
	"context"
	"crypto/sha256"
	"fmt"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
)

// rehearse runs a request and rolls it back, unless it is meant.
func (s *Service) rehearse(ctx context.Context, actor models.Actor, need spec.Permission, meant bool, ask func(*txn) error) error {
	if err := actor.Need(need); err != nil {
		return err
	}
	_, err := database.Try(ctx, s.db, !meant, func(tx *database.Tx) (none struct{}, err error) {
		if need == spec.PermitAuthor {
			if err := tx.LockDefinitions(actor); err != nil {
				return none, err
			}
		}
		return none, s.within(tx, actor, ask)
	})
	return err
}

// SetSize is Resize for someone who looks first. Without a plan it only says what it would do. Given
// the Plan of that answer it does it, or is refused as Stale, with the new outcome, if that is another by now.
func (s *Service) SetSize(ctx context.Context, actor models.Actor, ref string, size int, plan string) (out models.Resizing, err error) {
	err = s.rehearse(ctx, actor, spec.PermitOperate, plan != "", func(t *txn) error {
		c, err := t.freeCluster(ref)
		if err != nil {
			return err
		}
		out = models.Resizing{Size: size, FirstIndex: c.LastIndex + 1}
		in := spec.Resize{Number: new(float64(size))}
		a := asked(t.clusterAction(models.ClusterResize, c), in)
		if err := t.resize(c, a, in); err != nil {
			return err
		}
		out.Makes, out.Leaves = len(a.Outputs.NodesAdded), models.ReachOf(a.Outputs.NodesRemoved)
		out.Plan = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, size, out.Makes, c.ProfileID, a.Outputs.NodesRemoved)))
		if plan != "" && plan != out.Plan {
			return models.Refuse(models.Stale, "the members of %s have changed since you looked", c.Name)
		}
		return t.launchCluster(a)
	})
	return out, err
}

// PreviewUpdate says what UpdateCluster would do with this profile.
func (s *Service) PreviewUpdate(ctx context.Context, actor models.Actor, ref, profile string) (change models.Change, err error) {
	err = s.rehearse(ctx, actor, spec.PermitAuthor, false, func(t *txn) error {
		c, err := t.cluster(ref)
		if err != nil {
			return err
		}
		c.Spec.Profile = profile
		change, _, err = t.saveCluster(models.Edit[spec.Cluster]{Name: c.Name, Spec: c.Spec}, rollAlways)
		return err
	})
	return change, err
}

// PreviewMove says what it would take to give a node's machine this profile: nothing, if the two are alike.
func (s *Service) PreviewMove(ctx context.Context, actor models.Actor, ref, profile string) (models.PropertyChange, error) {
	n, err := get[node](ctx, s, actor, "node_readings", "node", ref)
	if err != nil {
		return "", err
	}
	db := s.db.Read(ctx)
	p, err := findProfile(db, actor, profile)
	if err != nil {
		return "", err
	}
	had, err := s.supply(db, n.ProfileID)
	if err != nil {
		return "", err
	}
	next, err := s.supply(db, p.ID)
	if err != nil {
		return "", err
	}
	return had.changeTo(next)
}
