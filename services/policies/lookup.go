package policies

import (
	"context"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/nodes"
	"drover/services/query"
)

// findActive returns the active model that ref names: by its id or short id, or as its node is named.
func findActive[T any](db *gorm.DB, actor models.Actor, ref string) (T, error) {
	// Among all nodes: a name that an unbound one shares must not pass for that of the bound one.
	nodeID, err := nodes.Find(db, actor, ref)
	switch {
	case models.Refused(err, models.NotFound):
		return query.Get[T](activeReadings(db, actor), "active model", ref)
	case err != nil:
		return *new(T), err
	}
	return activeOn[T](db, actor, nodeID, ref)
}

func activeOn[T any](db *gorm.DB, actor models.Actor, nodeID uuid.UUID, ref string) (T, error) {
	found, err := query.Take[T](activeReadings(db, actor).Where("node_id = ?", nodeID), "active model", ref)
	if models.Refused(err, models.NotFound) {
		err = models.Refuse(models.NotFound, "node %s has no active model", spec.Quote(ref))
	}
	return found, err
}

// Handle is a way to name an active model that Hanlon's clients use.
type Handle int

// The handles. The first two take any part of an id.
const (
	ByID Handle = iota
	ByNodeID
	ByHardware
)

// Locate returns the id of the one active model that text names.
func (s *Service) Locate(ctx context.Context, actor models.Actor, by Handle, text string) (id uuid.UUID, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return id, err
	}
	db := s.db.Read(ctx)
	switch by {
	case ByNodeID:
		id, err = query.FindByPart(query.InDomain(db, "nodes", actor), "node", text)
	case ByHardware:
		id, err = nodes.FindByHardware(db, actor, text)
	default:
		return query.FindByPart(query.InDomain(db, "active_models", actor), "active model", text)
	}
	if err != nil {
		return id, err
	}
	found, err := activeOn[models.ActiveModel](db, actor, id, text)
	return found.ID, err
}

// rootPolicies is the policies on the table, and the deleted ones that still have active models.
func rootPolicies(db *gorm.DB, actor models.Actor) *gorm.DB {
	return query.InDomain(db, "(SELECT domain_id, id, name FROM policies UNION SELECT domain_id, policy_id, policy FROM active_models) AS roots", actor)
}

// LocatePolicy returns the id of a policy, even a deleted one that has active models, by its name or any part of its id.
func (s *Service) LocatePolicy(ctx context.Context, actor models.Actor, text string) (uuid.UUID, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return uuid.Nil, err
	}
	id, err := query.Find(rootPolicies(s.db.Read(ctx), actor), "policy", text)
	if models.Refused(err, models.NotFound) {
		return query.FindByPart(rootPolicies(s.db.Read(ctx), actor), "policy", text)
	}
	return id, err
}
