package policies

import (
	"context"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// PolicySchema says how policies are filtered and sorted.
var PolicySchema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "spec->>'description'", "spec->>'tags'", "spec->>'model'"),
		query.Text("name", "name"),
		query.Ref("model", "model_id", "spec->>'model'"),
		query.Tag("tag", "ARRAY(SELECT json_array_elements_text(spec->'tags'))"),
		query.Flag("enabled", "(spec->>'enabled')::boolean"),
		query.Sorted("position", "position", "bigint"),
	},
	Sort:   []query.Order{{Field: "position"}},
	Unique: query.ByID,
}

// Policies returns a page of the table.
func (s *Service) Policies(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Policy], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Policy]{}, err
	}
	return query.Run[models.Policy](query.InDomain(s.db.Read(ctx), "policy_readings", actor), PolicySchema, list)
}

// Policy returns one policy.
func (s *Service) Policy(ctx context.Context, actor models.Actor, ref string) (models.Policy, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Policy{}, err
	}
	return findPolicy(s.db.Read(ctx), actor, ref)
}

func findPolicy(db *gorm.DB, actor models.Actor, ref string) (models.Policy, error) {
	return query.Get[models.Policy](query.InDomain(db, "policy_readings", actor), "policy", ref)
}

// ExportPolicies returns every policy, by name.
func (s *Service) ExportPolicies(tx *database.Tx, actor models.Actor) ([]models.Edit[spec.Policy], error) {
	return query.Definitions[spec.Policy](tx.DB, "policies", actor)
}
