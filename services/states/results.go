package states

import (
	"context"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/nodes"
	"drover/services/query"
)

// ReportSchema says how reports are filtered and sorted.
var ReportSchema = query.Schema{
	Fields: []query.Field{
		query.Search("node_name", "configuration", "message"),
		query.Ref("node", "node_id", "node_name"),
		query.Ref("configuration", "configuration_id", "configuration"),
		query.Choice("status", "status", nodes.Statuses...),
		query.Choice("mode", "mode", "Apply", "Monitor"),
		query.Moment("since", "time", ">="),
		query.Moment("until", "time", "<"),
		query.Sorted("time", "time", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "time", Descending: true}},
	Unique: query.ByID,
	Large:  true,
}

// AssignmentSchema says how assignments are filtered and sorted.
var AssignmentSchema = query.Schema{
	Fields: []query.Field{
		query.Ref("node", "node_id", "node_name"),
		query.Ref("configuration", "configuration_id", "configuration"),
		query.Choice("status", "status", nodes.Statuses...),
		query.Flag("online", "online"),
		query.Flag("paused", "(held = 'paused')"),
		query.Flag("overdue", "overdue"),
		query.Flag("restless", "(restless <> '{}')"),
		query.Flag("clash", "(clash <> '')"),
		query.Sorted("checked_at", "COALESCE(checked_at, '-infinity')", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "node"}, {Field: "configuration"}},
	Unique: []query.Key{{SQL: "node_id", Type: "uuid"}, {SQL: "configuration_id", Type: "uuid"}},
}

// Reports returns a page of reports, newest first unless asked otherwise.
func (s *Service) Reports(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Report], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Report]{}, err
	}
	list, err := nodes.ResolveFilter(s.db.Read(ctx), actor, list)
	if err != nil {
		return models.Page[models.Report]{}, err
	}
	return query.Run[models.Report](query.InDomain(s.db.Read(ctx), "reports", actor), ReportSchema, list)
}

// Report returns the report with an id.
func (s *Service) Report(ctx context.Context, actor models.Actor, ref string) (models.Report, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Report{}, err
	}
	id, err := uuid.Parse(ref)
	if err != nil {
		return models.Report{}, query.NotFound("report", ref)
	}
	return query.Take[models.Report](query.InDomain(s.db.Read(ctx), "reports", actor).Where("id = ?", id), "report", ref)
}

// Assignments returns a page of configurations on nodes: why each applies, and its last result.
func (s *Service) Assignments(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Assignment], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Assignment]{}, err
	}
	db := s.db.Read(ctx)
	list, err := nodes.ResolveFilter(db, actor, list)
	if err != nil {
		return models.Page[models.Assignment]{}, err
	}
	rows := db.Raw(`
		SELECT a.*, n.name AS node_name, n.online, c.name AS configuration, c.spec->>'mode' AS mode, c.revision AS latest_revision,
			COALESCE(a.revision IS NOT NULL AND a.overdue_at < now(), false) AS overdue
		FROM assignments a JOIN node_readings n ON n.id = a.node_id JOIN configurations c ON c.id = a.configuration_id
		WHERE c.domain_id = ?`, actor.DomainID)
	return query.Run[models.Assignment](db.Table("(?) AS assignments", rows), AssignmentSchema, list)
}
