package policies

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/query"
	"drover/services/states"
)

// Remove unbinds nodes, which undoes nothing on them, and has them face the table afresh, ahead of
// any that wait for their places. A dry run says what would then bind and run.
func (s *Service) Remove(ctx context.Context, actor models.Actor, in spec.Removal, dryRun bool) (models.Removal, error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return models.Removal{}, err
	}
	return database.Try(ctx, s.db, dryRun, func(tx *database.Tx) (removal models.Removal, err error) {
		if err := tx.LockDefinitions(actor); err != nil {
			return removal, err
		}
		ids, err := selectNodes(tx, actor, in)
		if err != nil {
			return removal, err
		}
		runs, _, err := lockRuns(tx, actor, ids)
		if err != nil {
			return removal, err
		}
		if err := unbind(tx, actor, runs, ids); err != nil {
			return removal, err
		}
		placed, err := s.bindAll(tx, actor, ids)
		if err != nil {
			return removal, err
		}
		if removal = describeRemoval(runs, placed); in.Plan != "" && in.Plan != removal.Plan {
			return removal, models.Refuse(models.Stale, "what would bind and run has changed since it was shown; look again")
		}
		return removal, nil
	})
}

// Unbind removes the active models of locked nodes, which then face the table afresh. It is a nodes.Follower.
func (s *Service) Unbind(tx *database.Tx, actor models.Actor, ids []uuid.UUID) error {
	runs, _, err := lockRuns(tx, actor, ids)
	if err != nil {
		return err
	}
	return unbind(tx, actor, runs, ids)
}

// selectNodes returns the nodes of the active models that a removal names.
func selectNodes(tx *database.Tx, actor models.Actor, in spec.Removal) (ids []uuid.UUID, err error) {
	switch {
	case in.All == (len(in.ActiveModels) > 0):
		return nil, spec.Invalid("active_models", "either name active models or ask for all")
	case in.Policy != "" && !in.All:
		return nil, spec.Invalid("policy", "this goes only with all")
	case len(in.ActiveModels) > query.MaxLimit:
		return nil, spec.Invalid("active_models", "name at most %d; use all, or all with a policy, for more", query.MaxLimit)
	case in.All:
		chosen := query.InDomain(tx.DB, "active_models", actor)
		if in.Policy != "" {
			policyID, err := query.Find(rootPolicies(tx.DB, actor), "policy", in.Policy)
			if err != nil {
				return nil, err
			}
			chosen = chosen.Where("policy_id = ?", policyID)
		}
		err = chosen.Pluck("node_id", &ids).Error
		return ids, err
	}
	for _, ref := range in.ActiveModels {
		a, err := findActive[models.ActiveModel](tx.DB, actor, ref)
		if err != nil {
			return nil, err
		}
		ids = append(ids, a.NodeID)
	}
	return ids, nil
}

// unbind deletes the active models of locked nodes, with their logs and holds.
func unbind(tx *database.Tx, actor models.Actor, runs []*run, ids []uuid.UUID) error {
	if err := tx.Exec("DELETE FROM active_models WHERE node_id = ANY (?::uuid[])", database.Array(ids)).Error; err != nil {
		return err
	}
	lines := make([]models.Event, len(runs))
	for i, r := range runs {
		lines[i] = models.Event{Kind: "active_model.removed", Message: fmt.Sprintf("Removed the active model %s, which was %s; nothing is undone", r.title(), r.State)}.
			About(r.ID, r.title()).On(models.NodeRef{ID: r.NodeID, Name: r.NodeName}).By(actor)
	}
	if err := events.Record(tx, lines...); err != nil {
		return err
	}
	if err := nodes.CatchUp(tx, actor.DomainID, ids); err != nil {
		return err
	}
	return states.Retarget(tx, actor, ids)
}

func describeRemoval(runs []*run, placed []placement) models.Removal {
	var facts []string
	rebound := make(map[uuid.UUID]bool, len(placed))
	for _, p := range placed {
		rebound[p.node.ID] = true
		facts = append(facts, fmt.Sprint(p.node.ID, p.policy.ID, p.policy.Model.ID, p.policy.Model.Version))
	}
	var removed, left []models.NodeRef
	for _, r := range runs {
		node := models.NodeRef{ID: r.NodeID, Name: r.NodeName}
		if removed, facts = append(removed, node), append(facts, r.ID.String()); !rebound[node.ID] {
			left = append(left, node)
		}
	}
	slices.Sort(facts)
	sum := sha256.Sum256([]byte(strings.Join(facts, "\n")))
	return models.Removal{Removed: models.ReachOf(removed), Unbound: models.ReachOf(left), Binds: bindings(placed), Plan: fmt.Sprintf("%x", sum[:8])}
}
