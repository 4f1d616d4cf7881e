package clusters

import (
	"context"
	"time"

	"github.com/google/uuid"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// Senlin reads what Senlin's API shows, by Senlin's filters and sort keys.
type Senlin struct{ s *Service }

// Senlin returns the service as that API reads it.
func (s *Service) Senlin() Senlin { return Senlin{s} }

// SenlinCluster is a cluster with the ids of its nodes, by index.
type SenlinCluster struct {
	models.Cluster
	NodeIDs models.Strings `gorm:"column:node_ids"`
}

// SenlinAction is an action with its worker and the ids of its parts.
type SenlinAction struct {
	models.Action
	Owner   *uuid.UUID
	PartIDs models.Strings `gorm:"column:part_ids"`
}

// SenlinEvent is the start or the end of an action.
type SenlinEvent struct {
	ID, ActionID, TargetID      uuid.UUID
	ClusterID                   *uuid.UUID
	Kind                        models.ActionKind
	Target, TargetType, Actor   string
	Status, StatusReason, Level string
	CreatedAt                   time.Time
}

// SenlinLevels are those of an event, from the lowest.
var SenlinLevels = []string{"DEBUG", "INFO", "WARN", "ERROR", "CRITICAL"}

// senlinStatus sorts as text. It also takes statuses that only Senlin has, which match nothing.
func senlinStatus(own []string, more ...string) query.Field {
	return query.Choice("status", "status", append(own, more...)...).SortedBy(&query.Key{SQL: "status", Type: "text"})
}

func senlinTime(name, sql string) query.Field { return query.Sorted(name, sql, "timestamptz") }

var (
	// Senlin's created_at is when a node or a cluster was first built. Null is the lowest value.
	senlinBuilt = senlinTime("created_at", "COALESCE(built_at, '-infinity')")
	byTargetID  = &query.Key{SQL: "target_id", Type: "uuid"}

	senlinNodes = query.Schema{
		Fields: []query.Field{
			query.Exact("name", "name"),
			senlinStatus(models.NodeActive.Choices(), "WARNING"),
			query.ID("cluster_id", "cluster_id"),
			query.Sorted("index", "index", "int"),
			senlinTime("init_at", "created_at"), senlinBuilt, senlinTime("updated_at", "updated_at"),
		},
		Sort: []query.Order{{Field: "init_at"}}, Unique: query.ByID, Large: true,
	}
	senlinClusters = query.Schema{
		Columns: "*, ARRAY(SELECT n.id::text FROM nodes n WHERE n.cluster_id = cluster_readings.id ORDER BY n.index) AS node_ids",
		Fields: []query.Field{
			query.Exact("name", "name"),
			senlinStatus(models.ClusterActive.Choices(), "INIT", "CRITICAL"),
			senlinTime("init_at", "created_at"), senlinBuilt, senlinTime("updated_at", "updated_at"),
		},
		Sort: []query.Order{{Field: "init_at"}}, Unique: query.ByID,
	}
	senlinProfiles = query.Schema{
		Fields: []query.Field{
			query.Exact("name", "name"), query.Exact("type", "type"),
			senlinTime("created_at", "created_at"), senlinTime("updated_at", "updated_at"),
		},
		Sort: []query.Order{{Field: "created_at"}}, Unique: query.ByID,
	}
	senlinActions = query.Schema{
		Columns: "*, ARRAY(SELECT p.id::text FROM actions p WHERE p.parent_id = actions.id ORDER BY p.created_at, p.id) AS part_ids",
		Fields: []query.Field{
			query.Exact("name", "name"), query.Text("action", "kind"),
			senlinStatus(models.ActionReady.Choices(), "SUSPENDED", "WAITING_LIFECYCLE_COMPLETION"),
			query.Ref("target", "target_id", "target").SortedBy(byTargetID),
			query.Ref("cluster_id", "cluster_id", "cluster").SortedBy(nil),
			senlinTime("created_at", "created_at"),
		},
		Sort: []query.Order{{Field: "created_at"}}, Unique: query.ByID, Large: true,
	}
	senlinEvents = query.Schema{
		Fields: []query.Field{
			query.Ref("oid", "target_id", "target").SortedBy(byTargetID),
			query.Exact("oname", "target"), query.Text("otype", "target_type"), query.Text("action", "kind"),
			query.Choice("level", "level", SenlinLevels...),
			query.Ref("cluster_id", "cluster_id", "cluster").SortedBy(&query.Key{SQL: "COALESCE(cluster_id::text, '')", Type: "text"}),
			query.Sorted("status", "status", "text"), senlinTime("timestamp", "created_at"),
		},
		Sort: []query.Order{{Field: "timestamp"}}, Unique: query.ByID, Large: true,
	}
)

// Nodes returns a page of nodes. A cluster that does not exist is a fault in the filter.
func (v Senlin) Nodes(ctx context.Context, actor models.Actor, list query.List) (none models.Page[models.Node], err error) {
	list.Filter, err = list.Filter.Replace("cluster_id", func(ref string) (string, error) {
		id, err := v.findCluster(ctx, actor, ref)
		return id.String(), inBody("cluster_id", err)
	})
	if err != nil {
		return none, err
	}
	return page[models.Node](ctx, v.s, actor, "node_readings", senlinNodes, list)
}

// Node returns one node.
func (v Senlin) Node(ctx context.Context, actor models.Actor, ref string) (models.Node, error) {
	return get[models.Node](ctx, v.s, actor, "node_readings", "node", ref)
}

// Clusters returns a page of clusters.
func (v Senlin) Clusters(ctx context.Context, actor models.Actor, list query.List) (models.Page[SenlinCluster], error) {
	return page[SenlinCluster](ctx, v.s, actor, "cluster_readings", senlinClusters, list)
}

// Cluster returns one cluster.
func (v Senlin) Cluster(ctx context.Context, actor models.Actor, ref string) (none SenlinCluster, err error) {
	id, err := v.findCluster(ctx, actor, ref)
	if err != nil {
		return none, err
	}
	return query.Take[SenlinCluster](v.s.db.Read(ctx).Table("cluster_readings").Select(senlinClusters.Columns).Where("id = ?", id), "cluster", ref)
}

func (v Senlin) findCluster(ctx context.Context, actor models.Actor, ref string) (uuid.UUID, error) {
	c, err := get[models.NodeRef](ctx, v.s, actor, "clusters", "cluster", ref)
	return c.ID, err
}

// Profiles returns a page of profiles.
func (v Senlin) Profiles(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Profile], error) {
	return page[models.Profile](ctx, v.s, actor, "profile_readings", senlinProfiles, list)
}

// CreateProfile stores a profile under a name that is free, unless this is a dry run, and returns it.
func (v Senlin) CreateProfile(ctx context.Context, actor models.Actor, name string, in spec.Profile, dryRun bool) (models.Profile, error) {
	return database.Try(ctx, v.s.db, dryRun, func(tx *database.Tx) (none models.Profile, err error) {
		change, err := v.s.SaveProfile(tx, actor, models.Edit[spec.Profile]{Name: name, Spec: in, Base: new(0)})
		if err != nil {
			return none, err
		}
		return query.Take[models.Profile](tx.Table("profile_readings").Where("id = ?", change.ID), "profile", name)
	})
}

// Actions returns a page of actions.
func (v Senlin) Actions(ctx context.Context, actor models.Actor, list query.List) (models.Page[SenlinAction], error) {
	return history[SenlinAction](ctx, v, actor, "actions", senlinActions, list)
}

// Action returns one action.
func (v Senlin) Action(ctx context.Context, actor models.Actor, ref string) (none SenlinAction, err error) {
	a, err := get[models.NodeRef](ctx, v.s, actor, "actions", "action", ref)
	if err != nil {
		return none, err
	}
	return query.Take[SenlinAction](v.s.db.Read(ctx).Table("actions").Select(senlinActions.Columns).Where("id = ?", a.ID), "action", ref)
}

// Events returns a page of events.
func (v Senlin) Events(ctx context.Context, actor models.Actor, list query.List) (none models.Page[SenlinEvent], err error) {
	if err := actor.Need(spec.PermitLogs); err != nil {
		return none, err
	}
	return history[SenlinEvent](ctx, v, actor, "action_events", senlinEvents, list)
}

// Event returns one event.
func (v Senlin) Event(ctx context.Context, actor models.Actor, ref string) (none SenlinEvent, err error) {
	if err := actor.Need(spec.PermitLogs); err != nil {
		return none, err
	}
	return get[SenlinEvent](ctx, v.s, actor, "action_events", "event", ref)
}

// history is page for rows that outlive their cluster. A name means the cluster
// that has it now or, if none does, those that had it at the time.
func history[T any](ctx context.Context, v Senlin, actor models.Actor, view string, schema query.Schema, list query.List) (none models.Page[T], err error) {
	list.Filter, err = list.Filter.Replace("cluster_id", func(ref string) (string, error) {
		id, err := v.findCluster(ctx, actor, ref)
		if models.Refused(err, models.NotFound) {
			return ref, nil
		}
		return id.String(), err
	})
	if err != nil {
		return none, err
	}
	return page[T](ctx, v.s, actor, view, schema, list)
}
