package nodes

import (
	"context"
	"io"
	"strings"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

// exported are the columns of an export that names none.
const exported = "id,name,status,compliance,online,cluster,profile,tag,address,os"

// Rows is List with each node's values in some columns, which are keys of Language.
func (s *Service) Rows(ctx context.Context, actor models.Actor, list query.List, columns []string) (none models.Page[models.NodeRow], _ error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return none, err
	}
	schema, err := Schema.Showing(columns)
	if err != nil {
		return none, err
	}
	return page[models.NodeRow](ctx, s, actor, schema, list)
}

// Grouped counts the nodes of a list by their values at a key of Language.
func (s *Service) Grouped(ctx context.Context, actor models.Actor, list query.List, by string) (models.Page[models.Grouping], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Grouping]{}, err
	}
	return query.Groups(readings(s.db.Read(ctx), actor), Schema, list, by)
}

// Export returns all the nodes of a list as CSV, as query.Export does. The caller closes it.
func (s *Service) Export(ctx context.Context, actor models.Actor, list query.List, columns []string, by string) (io.ReadCloser, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	keys, err := Language.Columns(columns)
	if err != nil {
		return nil, err
	}
	if by = strings.TrimSpace(by); len(keys) == 0 && by == "" {
		keys = []string{exported}
	}
	return query.Export(readings(s.db.Read(ctx), actor), Schema, list, keys, by)
}

// Suggest returns ways to go on with the start of a filter.
func (s *Service) Suggest(ctx context.Context, actor models.Actor, typed string) ([]models.Suggestion, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	return Language.Suggest(readings(s.db.Read(ctx), actor), typed)
}

// SuggestColumns returns ways to go on with a list of columns, or with the key to group by.
func (s *Service) SuggestColumns(ctx context.Context, actor models.Actor, typed string) ([]models.Suggestion, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	return Language.SuggestColumns(readings(s.db.Read(ctx), actor), typed)
}
