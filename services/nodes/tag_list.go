package nodes

import (
	"context"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

// TagSchema says how tags are filtered and sorted.
var TagSchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "spec->>'description'"),
		query.Text("name", "name"),
		query.Flag("rule", "(id IS NOT NULL)").Describe("Only the tags that have a rule, or only those that have none"),
		query.Sorted("nodes", "nodes", "bigint"),
		query.Sorted("faults", "faults", "bigint"),
	},
	Sort:   []query.Order{{Field: "name"}},
	Unique: []query.Key{{SQL: "name", Type: "text"}},
}

func tagReadings(db *gorm.DB, actor models.Actor) *gorm.DB {
	return db.Table("(?) AS tags", db.Raw(`
		SELECT name, r.id, r.spec, COALESCE(r.version, 0) AS version,
			COALESCE(CASE WHEN r.spec->>'value' IS NULL THEN had.nodes ELSE valued.nodes END, 0) AS nodes,
			(SELECT count(*) FROM rule_faults WHERE rule_id = r.id) AS faults
		FROM (SELECT name, nodes FROM tag_counts WHERE domain_id = ?) had
		FULL JOIN (SELECT * FROM tag_rules WHERE domain_id = ?) r USING (name)
		LEFT JOIN (
			SELECT given_by AS name, count(DISTINCT node_id) AS nodes FROM node_tags t JOIN nodes n ON n.id = t.node_id
			WHERE n.domain_id = ? AND source = 'rule' AND tag <> given_by GROUP BY 1
		) valued USING (name)`, actor.DomainID, actor.DomainID, actor.DomainID))
}

// Tags lists the tags that nodes have, and the rules.
func (s *Service) Tags(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Tag], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Tag]{}, err
	}
	return query.Run[models.Tag](tagReadings(s.db.Read(ctx), actor), TagSchema, list)
}

// Tag returns one of them, by its name or its rule's id.
func (s *Service) Tag(ctx context.Context, actor models.Actor, ref string) (models.Tag, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Tag{}, err
	}
	db := s.db.Read(ctx)
	name, _ := spec.CleanTag(ref) // what cannot be a tag names none
	tag, err := query.Take[models.Tag](tagReadings(db, actor).Where("name = ?", name), "tag", ref)
	if !models.Refused(err, models.NotFound) {
		return tag, err
	}
	id, err := query.Find(query.InDomain(db, "tag_rules", actor), "tag", ref)
	if err != nil {
		return tag, err
	}
	return query.Take[models.Tag](tagReadings(db, actor).Where("id = ?", id), "tag", ref)
}
