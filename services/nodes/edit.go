package nodes

import (
	"cmp"
	"context"
	"fmt"
	"strings"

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
	return database.Try(ctx, s.db, false, func(tx *database.Tx) (models.NodeDetail, error) { return s.Edit(tx, actor, ref, in, base) })
}

// Edit is Update within a transaction.
func (s *Service) Edit(tx *database.Tx, actor models.Actor, ref string, in spec.NodeUpdate, base *int) (none models.NodeDetail, err error) {
	if err := actor.Need(spec.PermitOperate); err != nil {
		return none, err
	}
	tags, err := cleanUpdate(&in)
	if err != nil {
		return none, err
	}
	node, err := lockOne(tx, actor, ref)
	if err != nil {
		return none, err
	}
	if base != nil && *base != node.Version {
		return none, models.Refuse(models.Stale, "someone else has edited node %s since you opened it", node.Name)
	}
	if err := s.describe(tx, actor, node, in); err != nil {
		return none, err
	}
	if _, err := s.retag(tx, actor, []uuid.UUID{node.ID}, tags); err != nil {
		return none, err
	}
	return Detail(tx.DB, actor, node.ID.String())
}

func cleanUpdate(in *spec.NodeUpdate) (tagEdit, error) {
	var errs spec.Errors
	if in.Name != nil {
		name, err := spec.CleanNodeName(*in.Name)
		errs.Nest("name", err)
		in.Name = &name
	}
	if in.Role != nil {
		role, err := CleanRole(*in.Role)
		errs.Nest("role", err)
		in.Role = &role
	}
	if in.Metadata != nil {
		metadata, err := CleanMetadata(*in.Metadata)
		errs.Nest("metadata", err)
		in.Metadata = &metadata
	}
	tags, err := cleanTagEdit(in.AddTags, in.RemoveTags)
	errs.Nest("", err)
	return tags, errs.Err()
}

// CleanRole returns a role as it is stored: blank, or written like a node's name.
func CleanRole(role string) (string, error) {
	if strings.TrimSpace(role) == "" {
		return "", nil
	}
	return spec.CleanNodeName(role)
}

// CleanMetadata returns notes as they are stored.
func CleanMetadata(given spec.Values) (spec.Values, error) {
	whole := storable(spec.ObjectValue(given), maxFactDepth)
	if size := len(whole.Text()); size > MaxMetadata {
		return nil, fmt.Errorf("this takes %d bytes, and the limit is %d", size, MaxMetadata)
	}
	return whole.Fields(), nil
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
		Role     string      `json:"role,omitempty"`
		Tainted  bool        `json:"tainted,omitempty"`
		Metadata spec.Values `json:"metadata,omitempty"`
	}
	before := description{node.Name, node.Role, node.Tainted, node.Metadata}
	after := description{*cmp.Or(in.Name, &node.Name), *cmp.Or(in.Role, &node.Role), *cmp.Or(in.Tainted, &node.Tainted), *cmp.Or(in.Metadata, &node.Metadata)}
	diff, err := events.Diff("node", &before, &after)
	if err != nil || diff == "" {
		return err
	}
	err = tx.Exec("UPDATE nodes SET name = ?, role = ?, tainted = ?, metadata = ?::json, version = version + 1, updated_at = now() WHERE id = ?",
		after.Name, after.Role, after.Tainted, spec.ObjectValue(after.Metadata).Text(), node.ID).Error
	if err != nil {
		return err
	}
	if err := s.Changed(tx, actor.DomainID, []uuid.UUID{node.ID}); err != nil {
		return err
	}
	event := models.Event{Kind: "node.edited", Message: "Metadata edited", Diff: diff}
	switch {
	case after.Name != before.Name:
		event.Message = fmt.Sprintf("Renamed from %s", before.Name)
	case after.Role != before.Role || after.Tainted != before.Tainted:
		event.Message = "Edited"
	}
	return events.Record(tx, event.On(models.NodeRef{ID: node.ID, Name: after.Name}).By(actor))
}
