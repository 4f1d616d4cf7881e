package states

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/schedule"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/events"
	"drover/services/nodes"
	"drover/services/query"
)

const nextRuns = 5

// ConfigurationSchema says how configurations are filtered and sorted.
var ConfigurationSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "spec->>'template'", "spec->>'description'"),
		query.Text("name", "name"),
		query.Ref("template", "template_id", "split_part(spec->>'template', '@', 1)"),
		query.Choice("mode", "spec->>'mode'", spec.ApplyOnly.Choices()...),
		query.Sorted("updated_at", "updated_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: query.ByID,
}

// RevisionSchema says how a configuration's revisions are sorted.
var RevisionSchema = query.Schema{
	Fields: []query.Field{query.Sorted("number", "number", "int")},
	Sort:   []query.Order{{Field: "number", Descending: true}},
}

// Configurations returns a page of configurations.
func (s *Service) Configurations(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Configuration], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Configuration]{}, err
	}
	return database.View(ctx, s.db, func(db *gorm.DB) (models.Page[models.Configuration], error) {
		page, err := query.Run[models.Configuration](query.InDomain(db, "configurations", actor), ConfigurationSchema, list)
		if err != nil {
			return page, err
		}
		return page, addProgress(db, page.Items)
	})
}

// Configuration returns one configuration.
func (s *Service) Configuration(ctx context.Context, actor models.Actor, ref string) (models.Configuration, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Configuration{}, err
	}
	return database.View(ctx, s.db, func(db *gorm.DB) (models.Configuration, error) {
		c, err := FindConfiguration(db, actor, ref)
		if err != nil {
			return c, err
		}
		one := []models.Configuration{c}
		err = addProgress(db, one)
		return one[0], err
	})
}

// FindConfiguration returns the configuration that ref names, for services that have checked their own permission.
func FindConfiguration(db *gorm.DB, actor models.Actor, ref string) (models.Configuration, error) {
	return query.Get[models.Configuration](query.InDomain(db, "configurations", actor), "configuration", ref)
}

// addProgress fills in what is not stored: next runs, and how the nodes are doing.
func addProgress(db *gorm.DB, configurations []models.Configuration) error {
	ids := make([]uuid.UUID, len(configurations))
	for i := range configurations {
		c := &configurations[i]
		ids[i], c.NextRuns = c.ID, []time.Time{}
		// A schedule that was valid when saved may have no dates left.
		if parsed, err := schedule.Parse(c.Spec.Schedule, time.UTC); err == nil {
			for _, run := range parsed.Upcoming(time.Now().Truncate(time.Second), nextRuns) {
				c.NextRuns = append(c.NextRuns, run.UTC())
			}
		}
	}
	var rows []struct {
		ConfigurationID uuid.UUID
		models.Tally
		Withheld int
	}
	err := db.Raw("SELECT configuration_id, "+nodes.TallyColumns("status")+", "+database.Sum("withheld")+` AS withheld
		FROM assignment_tallies WHERE configuration_id = ANY (?::uuid[]) GROUP BY 1`, database.Array(ids)).Scan(&rows).Error
	if err != nil {
		return err
	}
	for _, row := range rows {
		c := &configurations[slices.Index(ids, row.ConfigurationID)]
		c.Nodes, c.Withheld = row.Tally, row.Withheld
	}
	return addRollouts(db, configurations, ids)
}

// Revisions returns a page of a configuration's history.
func (s *Service) Revisions(ctx context.Context, actor models.Actor, ref string, list query.List) (models.Page[models.Revision], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Revision]{}, err
	}
	c, err := FindConfiguration(s.db.Read(ctx), actor, ref)
	if err != nil {
		return models.Page[models.Revision]{}, err
	}
	return query.Run[models.Revision](s.db.Read(ctx).Table("revisions").Where("configuration_id = ?", c.ID), RevisionSchema, list)
}

// DeleteConfiguration stops managing what a configuration declares. Nothing on its nodes is undone.
func (s *Service) DeleteConfiguration(ctx context.Context, actor models.Actor, ref string) error {
	return database.Delete(ctx, s.db, actor, ref, s.RemoveConfiguration)
}

// RemoveConfiguration is DeleteConfiguration within a transaction. It returns the nodes that this leaves.
func (s *Service) RemoveConfiguration(tx *database.Tx, actor models.Actor, ref string) (models.Reach, error) {
	left := models.ReachOf(nil)
	if err := tx.EditDefinitions(actor); err != nil {
		return left, err
	}
	c, err := FindConfiguration(tx.DB, actor, ref)
	if err != nil {
		return left, err
	}
	if err := query.Unused(query.InDomain(tx.DB, "configuration_uses", actor).Where("configuration_id = ?", c.ID), "configuration "+c.Name); err != nil {
		return left, err
	}
	event := models.Event{Kind: "configuration.deleted", Message: "Deleted configuration " + c.Name}.About(c.ID, c.Name).By(actor)
	if event.Diff, err = events.Diff(c.Name, &c.Spec, nil); err != nil {
		return left, err
	}
	c.Spec.Targets, c.Revision = spec.Targets{}, 0
	moved, err := retargetConfiguration(tx, actor, c)
	if err != nil {
		return left, err
	}
	left = models.ReachOf(moved.left)
	if err := tx.Delete(&c).Error; err != nil {
		return left, err
	}
	if err := dropUnusedContents(tx, actor.DomainID); err != nil {
		return left, err
	}
	return left, events.Record(tx, event)
}

// ExportConfigurations returns every configuration, by name.
func (s *Service) ExportConfigurations(tx *database.Tx, actor models.Actor) ([]models.Edit[spec.Configuration], error) {
	return query.Definitions[spec.Configuration](tx.DB, "configurations", actor)
}
