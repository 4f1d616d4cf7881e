// Package nodes keeps the one record of each machine: its name, facts and tags.
package nodes

import (
	"context"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/jobs"
	"drover/services/query"
)

// Statuses lists the compliance readings from worst to best, which is how they sort.
var Statuses = []string{string(protocol.Failed), string(protocol.NotCompliant), string(protocol.Unknown), string(protocol.Compliant)}

// Schema says how nodes are filtered and sorted.
var Schema = query.Schema{
	Fields: []query.Field{
		Language.Field("A filter such as 'tag:web facts.cpus>8'; bare words are sought in the name, address, system, id and tags"),
		query.ID("id", "id").Describe("Only those with these ids"),
		query.Text("name", "name").Indexed(query.ByID),
		query.Tag("tag", "tags"),
		query.Choice("compliance", "compliance", Statuses...).Indexed(byState),
		query.Flag("online", "online").SortedBy(&query.Key{SQL: "connected", Type: "boolean"}).Indexed(byState),
		query.Flag("enrolled", "enrolled").Describe("Whether the node has an agent, connected or not"),
		query.Flag("bound", isBound).Describe("Whether the node has an active model"),
		query.Flag("paused", "paused"),
		query.Flag("overdue", "overdue"),
		query.Flag("restless", "restless"),
		query.Flag("cloned", isCloned).Describe("Whether another machine has the node's credential"),
		query.Flag("rotating", isRotating).Describe("Whether the node has yet to replace its credential"),
		query.Choice("status", "status", models.NodeActive.Choices()...).Indexed(query.ByID),
		query.Ref("cluster", "cluster_id", "cluster"),
		query.Flag("orphan", isOrphan).Describe("Whether the node is in no cluster"),
		query.Ref("profile", "profile_id", "profile"),
		query.Text("profile_type", "profile_type").Describe("Only those whose profile is of this type"),
		query.Text("role", "role").Indexed(query.ByID),
		query.Sorted("index", "index", "int"),
		query.Sorted("updated_at", "updated_at", "timestamptz").Indexed(query.ByID),
		query.Text("address", "address"),
		query.Text("os", "os").Indexed(query.ByID),
		query.Sorted("presence_at", "COALESCE(presence_at, created_at)", "timestamptz"),
		query.Sorted("created_at", "created_at", "timestamptz").Indexed(query.ByID),
	},
	Sort:     []query.Order{{Field: "name"}},
	Unique:   query.ByID,
	Language: Language,
}

// byState is the id as node_states has it.
var byState = []query.Key{{SQL: "state_id", Type: "uuid"}}

// Service reads and edits nodes.
type Service struct {
	db          *database.DB
	jobs        *jobs.Queue
	enrolments  *database.Batch[protocol.Enrolment, protocol.Enrolled]
	credentials *database.Batch[string, models.Actor]
	keys, tags  *lru.Cache[uuid.UUID, remembered]
}

// New returns the service.
func New(db *database.DB, queue *jobs.Queue) *Service {
	s := &Service{db: db, jobs: queue}
	s.enrolments = database.NewBatch(db, 200, s.enrol)
	s.credentials = database.NewBatch(db, 500, authenticate)
	s.keys, _ = lru.New[uuid.UUID, remembered](rememberedDomains) // it fails only for a size below 1
	s.tags, _ = lru.New[uuid.UUID, remembered](rememberedDomains)
	return s
}

func readings(db *gorm.DB, actor models.Actor) *gorm.DB {
	return db.Table("node_readings").Where("domain_id = ?", actor.DomainID)
}

// Find returns the id of the node that ref names, for services that have checked their own permission.
func Find(db *gorm.DB, actor models.Actor, ref string) (uuid.UUID, error) {
	return query.Find(db.Table("nodes").Where("domain_id = ?", actor.DomainID), "node", ref)
}

// List returns a page of nodes.
func (s *Service) List(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Node], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Node]{}, err
	}
	return page[models.Node](ctx, s, actor, Schema, list)
}

// page reads at one moment, since a large list is found by its ids and then read.
func page[T any](ctx context.Context, s *Service, actor models.Actor, schema query.Schema, list query.List) (models.Page[T], error) {
	return database.View(ctx, s.db, func(db *gorm.DB) (models.Page[T], error) {
		return query.RunView[T](db, "node_readings", actor, gauged(schema, db, actor), list)
	})
}

// Get returns a node with its facts and the sources of its tags.
func (s *Service) Get(ctx context.Context, actor models.Actor, ref string) (models.NodeDetail, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.NodeDetail{}, err
	}
	return database.View(ctx, s.db, func(db *gorm.DB) (models.NodeDetail, error) { return Detail(db, actor, ref) })
}

// Detail is Get for services that have checked their own permission.
func Detail(db *gorm.DB, actor models.Actor, ref string) (node models.NodeDetail, err error) {
	if node.Node, err = query.Get[models.Node](readings(db, actor), "node", ref); err != nil {
		return node, err
	}
	facts, err := FactsOf(db, []uuid.UUID{node.ID})
	if err != nil {
		return node, err
	}
	if node.Facts = facts[node.ID]; node.Facts == nil {
		node.Facts = spec.Values{}
	}
	if node.Pauses, err = pausesOf(db, actor.DomainID, node.ID); err != nil {
		return node, err
	}
	if node.Credential, err = credentialOf(db, node.ID); err != nil {
		return node, err
	}
	node.TagSources, node.RuleFaults = []models.NodeTag{}, []models.RuleFault{}
	err = db.Raw("SELECT r.name AS rule, f.message FROM rule_faults f JOIN tag_rules r ON r.id = f.rule_id WHERE f.node_id = ? ORDER BY 1", node.ID).Scan(&node.RuleFaults).Error
	if err != nil {
		return node, err
	}
	err = db.Where("node_id = ?", node.ID).Order("tag, source").Find(&node.TagSources).Error
	return node, err
}

// WithFacts returns those of the nodes that exist, with their facts and no other detail.
func WithFacts(db *gorm.DB, actor models.Actor, ids []uuid.UUID) (map[uuid.UUID]models.NodeDetail, error) {
	var rows []models.Node
	if err := readings(db, actor).Where("id = ANY (?::uuid[])", database.Array(ids)).Scan(&rows).Error; err != nil {
		return nil, err
	}
	facts, err := FactsOf(db, ids)
	found := make(map[uuid.UUID]models.NodeDetail, len(rows))
	for _, node := range rows {
		found[node.ID] = models.NodeDetail{Node: node, Facts: facts[node.ID]}
	}
	return found, err
}

// LatelyOffline returns the active nodes whose agents went away last, without their total.
func (s *Service) LatelyOffline(ctx context.Context, actor models.Actor, limit int) (found []models.Node, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	err = readings(s.db.Read(ctx), actor).Where("NOT connected AND enrolled AND status = ?", models.NodeActive).
		Order("presence_at DESC NULLS LAST, id").Limit(limit).Scan(&found).Error
	return found, err
}

// Cells returns up to limit nodes, by name, for the overview's map.
func (s *Service) Cells(ctx context.Context, actor models.Actor, limit int) (cells []models.Cell, err error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, err
	}
	err = readings(s.db.Read(ctx), actor).Select("id, name, online, enrolled, compliance, tags").Order("lower(name), id").Limit(limit).Scan(&cells).Error
	return cells, err
}

// ResolveFilter turns the names in a list's "node" filters into ids, so that a
// renamed node keeps its history and an ambiguous name is an error. A name that
// no node has is left, for history outlives its node.
func ResolveFilter(db *gorm.DB, actor models.Actor, list query.List) (query.List, error) {
	var err error
	list.Filter, err = list.Filter.Replace("node", func(ref string) (string, error) {
		id, err := Find(db, actor, ref)
		if models.Refused(err, models.NotFound) {
			return ref, nil
		}
		return id.String(), err
	})
	return list, err
}
