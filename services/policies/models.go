package policies

import (
	"context"
	"fmt"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
	"drover/services/database"
	"drover/services/events"
	"drover/services/netboot"
	"drover/services/query"
	"drover/services/states"
)

// MaxModels is how many models a domain holds.
const MaxModels = 1000

var modelKind = events.Kind{Name: models.KindModel, Noun: "model", Table: "models", Limit: MaxModels}

// ModelSchema says how models are filtered and sorted.
var ModelSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "spec->>'description'"),
		query.Text("name", "name"),
		query.Sorted("updated_at", "updated_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

func modelReadings(db *gorm.DB, actor models.Actor) *gorm.DB {
	return query.InDomain(db, "(SELECT *, ARRAY(SELECT p.name FROM policies p WHERE p.model_id = m.id ORDER BY 1) AS used_by FROM models m) AS models", actor)
}

// Models returns a page of models.
func (s *Service) Models(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Model], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Model]{}, err
	}
	return query.Run[models.Model](modelReadings(s.db.Read(ctx), actor), ModelSchema, list)
}

// Model returns one model.
func (s *Service) Model(ctx context.Context, actor models.Actor, ref string) (models.Model, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Model{}, err
	}
	return query.Get[models.Model](modelReadings(s.db.Read(ctx), actor), "model", ref)
}

// SaveModel stores a model for the nodes that bind from now on.
func (s *Service) SaveModel(tx *database.Tx, actor models.Actor, edit models.Edit[spec.Model]) (change models.Change, err error) {
	if err := tx.EditDefinitions(actor); err != nil {
		return change, err
	}
	steps, err := cleanModel(finder{
		configuration: func(ref string) (models.Configuration, error) { return states.FindConfiguration(tx.DB, actor, ref) },
		cluster:       func(ref string) (models.Cluster, error) { return clusters.Find(tx.DB, actor, ref) },
		image:         func(ref string) (models.Image, error) { return netboot.FindImage(tx.DB, actor, ref) },
	}, &edit)
	if err != nil {
		return change, err
	}
	change, err = events.Define(tx, actor, modelKind, edit, events.Column{Name: "steps", Value: database.JSON(steps)})
	if err != nil || change.Action != models.Updated {
		return change, err
	}
	var behind int64
	err = query.InDomain(tx.DB, "active_model_readings", actor).Where("model->>'id' = ? AND model_changed", change.ID.String()).Count(&behind).Error
	if behind > 0 {
		change.Warnings = append(change.Warnings, fmt.Sprintf("The old steps stay with %s. To run the new ones on a node, remove its active model.", models.Count(int(behind), "bound node")))
	}
	return change, err
}

// CheckModel returns the faults that saving a model would, but for what it refers to.
func CheckModel(edit models.Edit[spec.Model]) error {
	_, err := cleanModel(finder{
		configuration: func(ref string) (models.Configuration, error) { return models.Configuration{Name: ref}, nil },
		cluster:       func(ref string) (models.Cluster, error) { return models.Cluster{Name: ref}, nil },
		image:         func(ref string) (models.Image, error) { return models.Image{Name: ref}, nil },
	}, &edit)
	return err
}

func cleanModel(find finder, edit *models.Edit[spec.Model]) (steps []models.Step, err error) {
	var errs spec.Errors
	edit.Name, err = spec.CleanName(edit.Name)
	errs.Nest("name", err)
	given := edit.Spec.Steps
	edit.Spec = spec.Model{Description: models.Description(edit.Spec.Description)}
	if len(given) == 0 || len(given) > MaxSteps {
		errs.Add("steps", "a model has from 1 to %d steps", MaxSteps)
		return nil, errs
	}
	for i, in := range given {
		step, err := freezeStep(find, &in)
		if err := models.NestFaults(&errs, fmt.Sprintf("steps[%d]", i), err); err != nil {
			return nil, err
		}
		steps, edit.Spec.Steps = append(steps, step), append(edit.Spec.Steps, in)
	}
	return steps, errs.Err()
}

// DeleteModel removes a model that no policy uses. Active models keep their copies.
func (s *Service) DeleteModel(ctx context.Context, actor models.Actor, ref string) error {
	return database.Delete(ctx, s.db, actor, ref, s.RemoveModel)
}

// RemoveModel is DeleteModel within a transaction. It returns the nodes that this leaves.
func (s *Service) RemoveModel(tx *database.Tx, actor models.Actor, ref string) (models.Reach, error) {
	left := models.ReachOf(nil)
	if err := tx.EditDefinitions(actor); err != nil {
		return left, err
	}
	model, err := query.Get[models.Model](modelReadings(tx.DB, actor), "model", ref)
	if err != nil {
		return left, err
	}
	if err := query.Unused(tx.Table("(SELECT 'policy ' || name AS used_by FROM policies WHERE model_id = ?) AS uses", model.ID), "model "+model.Name); err != nil {
		return left, err
	}
	return left, events.Undefine(tx, actor, modelKind, model.ID, model.Name, model.Spec)
}

// ExportModels returns every model, by name.
func (s *Service) ExportModels(tx *database.Tx, actor models.Actor) ([]models.Edit[spec.Model], error) {
	return query.Definitions[spec.Model](tx.DB, "models", actor)
}
