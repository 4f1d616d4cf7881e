package clusters

import (
	"context"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// ActionSchema says how actions are filtered and sorted.
var ActionSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "target", "cluster", "status_reason", "actor", "id"),
		query.ID("id", "id").Describe("Only those with these ids"),
		query.Text("action", "kind"),
		query.Choice("status", "status", models.ActionReady.Choices()...),
		query.Flag("open", "(ended_at IS NULL)").Describe("Whether it has yet to end"),
		query.Ref("target", "target_id", "target").Describe("Only those on this node or cluster, by name or id"),
		query.Ref("cluster", "cluster_id", "cluster").Describe("Only those on this cluster or its members, by name or id"),
		query.ID("parent", "parent_id").Describe("Only the parts of the action with this id"),
		query.Flag("part", "(parent_id IS NOT NULL)").Describe("Whether it is a part of a cluster's action"),
		query.Text("actor", "actor"),
		query.Moment("since", "created_at", ">="),
		query.Sorted("created_at", "created_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "created_at", Descending: true}},
	Unique: query.ByID,
	Large:  true,
}

// Actions returns a page of actions, newest first unless asked otherwise.
func (s *Service) Actions(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Action], error) {
	return page[models.Action](ctx, s, actor, "actions", ActionSchema, list)
}

// Action returns an action with its parts.
func (s *Service) Action(ctx context.Context, actor models.Actor, ref string) (models.ActionDetail, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.ActionDetail{}, err
	}
	return database.View(ctx, s.db, func(db *gorm.DB) (a models.ActionDetail, err error) {
		if a.Action, err = query.Get[models.Action](query.InDomain(db, "actions", actor), "action", ref); err != nil {
			return a, err
		}
		a.Children = []models.Action{}
		err = db.Where("parent_id = ?", a.ID).Order("created_at, id").Find(&a.Children).Error
		return a, err
	})
}

// Cancel asks an action, and its parts, to stop. It ends once no driver is at work on it.
// What it has done stays, but members that a cluster's action has not finished making are deleted.
func (s *Service) Cancel(ctx context.Context, actor models.Actor, ref string) (models.Action, error) {
	return s.request(ctx, actor, spec.PermitOperate, func(t *txn) (*action, error) {
		found, err := query.Get[models.Action](query.InDomain(t.DB, "actions", actor), "action", ref)
		if err != nil {
			return nil, err
		}
		open, err := t.openActions("id = ?", found.ID)
		switch {
		case err != nil:
			return nil, err
		case len(open) == 0:
			return nil, models.Refuse(models.Conflict, "action %s has ended already: it is %s", found.ID.String()[:8], found.Status)
		case found.Kind.OnCluster():
			return open[0], t.cancelCluster(open[0])
		}
		return open[0], t.cancelNode(open[0])
	})
}
