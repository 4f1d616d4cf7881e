package nodes

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/query"
)

// MaxMetadata bounds a node's metadata, in bytes of JSON.
const MaxMetadata = 64 << 10

// Update edits a node. If base is set, it refuses unless that is still the node's Version.
func (s *Service) Update(ctx context.Context, actor models.Actor, ref string, in spec.NodeUpdate, base *int) (models.NodeDetail, error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return models.NodeDetail{}, err
	}
	tags, err := cleanUpdate(&in)
	if err != nil {
		return models.NodeDetail{}, err
	}
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (models.NodeDetail, error) {
		node, err := lockOne(tx, actor, ref)
		if err != nil {
			return models.NodeDetail{}, err
		}
		if base != nil && *base != node.Version {
			return models.NodeDetail{}, models.Refuse(models.Stale, "someone else has edited node %s since you opened it", node.Name)
		}
		if err := s.describe(tx, actor, node, in); err != nil {
			return models.NodeDetail{}, err
		}
		if _, err := s.retag(tx, actor, []uuid.UUID{node.ID}, tags); err != nil {
			return models.NodeDetail{}, err
		}
		return Detail(tx.DB, actor, node.ID.String())
	})
}

func cleanUpdate(in *spec.NodeUpdate) (tagEdit, error) {
	var errs spec.Errors
	if in.Name != nil {
		name, err := spec.CleanNodeName(*in.Name)
		errs.Nest("name", err)
		in.Name = &name
	}
	if in.Metadata != nil {
		whole := storable(spec.ObjectValue(*in.Metadata), maxFactDepth)
		if size := len(whole.Text()); size > MaxMetadata {
			errs.Add("metadata", "this takes %d bytes, and the limit is %d", size, MaxMetadata)
		}
		in.Metadata = new(whole.Fields())
	}
	tags, err := cleanTagEdit(in.AddTags, in.RemoveTags)
	errs.Nest("", err)
	return tags, errs.Err()
}

func lockOne(tx *database.Tx, actor models.Actor, ref string) (models.Node, error) {
	id, err := Find(tx.DB, actor, ref)
	if err == nil {
		_, err = Lock(tx, []uuid.UUID{id})
	}
	if err != nil {
		return models.Node{}, err
	}
	return query.Take[models.Node](readings(tx.DB, actor).Where("id = ?", id), "node", ref)
}

func (s *Service) describe(tx *database.Tx, actor models.Actor, node models.Node, in spec.NodeUpdate) error {
	type description struct {
		Name     string      `json:"name"`
		Metadata spec.Values `json:"metadata,omitempty"`
	}
	before := description{node.Name, node.Metadata}
	after := before
	if in.Name != nil {
		after.Name = *in.Name
	}
	if in.Metadata != nil {
		after.Metadata = *in.Metadata
	}
	diff, err := events.Diff("node", &before, &after)
	if err != nil || diff == "" {
		return err
	}
	err = tx.Exec("UPDATE nodes SET name = ?, metadata = ?::json, version = version + 1, updated_at = now() WHERE id = ?",
		after.Name, spec.ObjectValue(after.Metadata).Text(), node.ID).Error
	if err != nil {
		return err
	}
	if err := s.changed(tx, actor.DomainID, []uuid.UUID{node.ID}); err != nil {
		return err
	}
	event := models.Event{Kind: "node.edited", Message: "Metadata edited", Diff: diff}
	if after.Name != before.Name {
		event.Message = fmt.Sprintf("Renamed from %s", before.Name)
	}
	return events.Record(tx, event.On(models.NodeRef{ID: node.ID, Name: after.Name}).By(actor))
}

// Delete forgets a node and shuts its agent out. The machine is left as it is, and its history stays.
func (s *Service) Delete(ctx context.Context, actor models.Actor, ref string) error {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return err
	}
	return s.db.Transact(ctx, func(tx *database.Tx) error {
		node, err := lockOne(tx, actor, ref)
		if err != nil {
			return err
		}
		if err := tx.Exec("DELETE FROM nodes WHERE id = ?", node.ID).Error; err != nil {
			return err
		}
		if err := Notify(tx, []uuid.UUID{node.ID}); err != nil {
			return err
		}
		return events.Record(tx, models.Event{Kind: "node.deleted", Message: "Deleted; the machine is left as it is"}.
			On(models.NodeRef{ID: node.ID, Name: node.Name}).By(actor))
	})
}
