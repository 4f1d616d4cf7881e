package nodes

import (
	"context"
	"errors"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// Select returns the nodes that a selection stands for, by name.
func (s *Service) Select(ctx context.Context, actor models.Actor, in spec.Selection) ([]models.Node, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	return database.View(ctx, s.db, func(db *gorm.DB) ([]models.Node, error) { return Select(db, actor, in) })
}

// Select is the method of that name for services that have checked their own permission.
// It refuses a selection of no nodes, of more than spec.MaxSelected, or of others than its digest says.
func Select(db *gorm.DB, actor models.Actor, in spec.Selection) (found []models.Node, err error) {
	if err := in.Check(); err != nil {
		return nil, err
	}
	from := readings(db, actor)
	if len(in.Nodes) > 0 {
		ids, err := findAll(db, actor, in.Nodes)
		if err != nil {
			return nil, err
		}
		from = from.Where("id = ANY (?::uuid[])", database.Array(ids))
	} else if !in.All {
		matches, err := Schema.Condition(query.Filter{Field: "q", Values: []string{in.Filter}})
		if faults, ok := errors.AsType[spec.Errors](err); ok {
			for i := range faults {
				faults[i].Path = "filter"
			}
		}
		if err != nil {
			return nil, err
		}
		from = from.Where(matches)
	}
	switch err := from.Order("lower(name), id").Limit(spec.MaxSelected + 1).Scan(&found).Error; {
	case err != nil:
		return nil, err
	case len(found) > spec.MaxSelected:
		return nil, models.Refuse(models.Conflict, "more than %d nodes match; narrow the filter", spec.MaxSelected)
	case len(found) == 0:
		return nil, models.Refuse(models.NotFound, "no node matches")
	case in.Digest != "" && in.Digest != models.DigestOf(found):
		return nil, models.Refuse(models.Conflict, "nothing was done, because the nodes that match have changed since they were shown; look at them again")
	}
	return found, nil
}

// findAll is Find for many references. Those that are ids cost one statement together.
func findAll(db *gorm.DB, actor models.Actor, refs []string) ([]uuid.UUID, error) {
	ids := make([]uuid.UUID, len(refs))
	for i, ref := range refs {
		ids[i], _ = uuid.Parse(ref) // a name is looked up below
	}
	var existing []uuid.UUID
	err := query.InDomain(db, "nodes", actor).Where("id = ANY (?::uuid[])", database.Array(ids)).Pluck("id", &existing).Error
	exists := make(map[uuid.UUID]bool, len(existing))
	for _, id := range existing {
		exists[id] = true
	}
	for i := 0; i < len(refs) && err == nil; i++ {
		if !exists[ids[i]] {
			ids[i], err = Find(db, actor, refs[i])
		}
	}
	return ids, err
}
