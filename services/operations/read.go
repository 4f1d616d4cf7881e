package operations

import (
	"cmp"
	"context"
	"fmt"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// Limits on how many different results are returned.
const (
	DefaultResults = 100
	MaxResults     = 1000
)

// Schema says how operations are filtered and sorted.
var Schema = query.Schema{
	Fields: []query.Field{
		query.Search("name", "author", "id"),
		query.Choice("kind", "kind", spec.CommandOperation.Choices()...),
		query.Choice("state", "state", models.OperationRunning.Choices()...),
		query.Flag("open", "(ended_at IS NULL)").Describe("Whether it has yet to end"),
		query.Text("author", "author"),
		query.Moment("since", "created_at", ">="),
		query.Sorted("created_at", "created_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "created_at", Descending: true}},
	Unique: query.ByID,
}

// worstFirst orders nodes by their state.
const worstFirst = "array_position('{failed,excused,working,cancelled,skipped,succeeded,pending}', state)"

// NodeSchema says how an operation's nodes are filtered and sorted.
var NodeSchema = query.Schema{
	Fields: []query.Field{
		query.Search("node_name", "message"),
		query.Text("node", "node_name"),
		query.Choice("state", "state", "failed", "excused", "working", "cancelled", "skipped", "succeeded", "pending").SortedBy(&query.Key{SQL: worstFirst, Type: "integer"}),
		query.Sorted("batch", "batch", "integer"),
	},
	Sort:   []query.Order{{Field: "state"}, {Field: "node"}},
	Unique: []query.Key{{SQL: "node_id", Type: "uuid"}},
}

func read(db *gorm.DB, actor models.Actor, ref string) (models.FleetOperation, error) {
	return query.Get[models.FleetOperation](query.InDomain(db, "operation_readings", actor), "operation", ref)
}

// List returns a page of operations, newest first unless asked otherwise.
func (s *Service) List(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.FleetOperation], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.FleetOperation]{}, err
	}
	return query.Run[models.FleetOperation](query.InDomain(s.db.Read(ctx), "operation_readings", actor), Schema, list)
}

// Get returns one operation.
func (s *Service) Get(ctx context.Context, actor models.Actor, ref string) (models.FleetOperation, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.FleetOperation{}, err
	}
	return read(s.db.Read(ctx), actor, ref)
}

// Nodes returns a page of an operation's nodes, failures first unless asked otherwise.
func (s *Service) Nodes(ctx context.Context, actor models.Actor, ref string, list query.List) (models.Page[models.OperationNode], error) {
	o, err := s.Get(ctx, actor, ref)
	if err != nil {
		return models.Page[models.OperationNode]{}, err
	}
	from := s.db.Read(ctx).Table("(SELECT node_id, node_name, state, batch, message, exit_status, started_at, ended_at FROM operation_nodes WHERE operation_id = ?) AS m", o.ID)
	return query.Run[models.OperationNode](from, NodeSchema, list)
}

// CanSeeResults reports whether an actor may read what commands print. That is a log, but an author could print it anywhere.
func CanSeeResults(actor models.Actor) bool {
	return actor.Can(spec.PermitLogs) || actor.Can(spec.PermitAuthor)
}

// Results groups the nodes that have had their turn by how they stand and what they printed.
// Node, unless it is empty, keeps only the one with that name or id. A limit of 0 is the default.
func (s *Service) Results(ctx context.Context, actor models.Actor, ref, node string, limit int) (models.OperationResults, error) {
	if !CanSeeResults(actor) {
		return models.OperationResults{}, actor.Need(spec.PermitLogs)
	}
	if limit < 0 || limit > MaxResults {
		return models.OperationResults{}, spec.Invalid("limit", "this must be from 1 to %d", MaxResults)
	}
	return database.View(ctx, s.db, func(db *gorm.DB) (results models.OperationResults, err error) {
		o, err := read(db, actor, ref)
		if err != nil {
			return results, err
		}
		which := gorm.Expr("operation_id = ?", o.ID)
		if node != "" {
			id, err := query.Find(db.Table("(SELECT node_id AS id, node_name AS name FROM operation_nodes WHERE ?) AS m", which), "node in this operation", node)
			if err != nil {
				return results, err
			}
			which = gorm.Expr("operation_id = ? AND node_id = ?", o.ID, id)
		}
		var rows []struct {
			models.OperationResult
			Total int
		}
		// Only the output of each group's first node is read.
		err = db.Raw(fmt.Sprintf(`
			SELECT g.*, (SELECT output FROM operation_nodes WHERE (operation_id, node_id) = (?, g.example)) AS output FROM (
				SELECT state, message, exit_status, count(*) OVER () AS total,
					(array_agg(node_id))[1] AS example, row_number() OVER (ORDER BY %s, count(*) DESC, min(lower(node_name)), digest) AS place,
					json_build_object('total', count(*), 'nodes',
						(array_agg(json_build_object('id', node_id, 'name', node_name) ORDER BY lower(node_name), node_id))[1:%d]) AS nodes
				FROM operation_nodes WHERE ? AND state <> 'pending' GROUP BY state, message, exit_status, digest ORDER BY place LIMIT ?) g
			ORDER BY place`, worstFirst, models.MaxReach), o.ID, which, cmp.Or(limit, DefaultResults)).Scan(&rows).Error
		results.Items = make([]models.OperationResult, len(rows))
		for i, row := range rows {
			results.Items[i], results.Total = row.OperationResult, row.Total
		}
		return results, err
	})
}
