package inventory

import (
	"context"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/nodes"
	"drover/services/query"
)

// maxBounds is how many comparisons one search has.
const maxBounds = 20

// Schema says how items are filtered and sorted.
var Schema = query.Schema{
	Fields: append([]query.Field{
		query.Search("name", "version", "(SELECT string_agg(value, ' ') FROM jsonb_each_text(details - '{summary,publisher,url}'::text[]))").
			Describe("Words to find, or a package with a comparison, as in openssl < 3.0.15"),
		query.Text("name", "name"),
		query.Choice("kind", "kind", kinds...),
		query.Ref("node", "node_id", "node_name"),
		query.Tag("tag", "tags"),
	}, boundFields()...),
	Columns: "id, node_id, node_name, kind, name, version, manager, details",
	Sort:    []query.Order{{Field: "name"}, {Field: "node"}},
	Unique:  []query.Key{{SQL: "node_id", Type: "uuid"}, {SQL: "id", Type: "uuid"}},
	Large:   true,
}

func boundFields() (fields []query.Field) {
	for _, r := range relations {
		fields = append(fields, query.Own(r.filter, "Only packages "+r.help+" this version"))
	}
	return fields
}

// SummarySchema says how the summaries of nodes' inventories are filtered and sorted.
var SummarySchema = query.Schema{
	Fields: []query.Field{
		query.Ref("node", "node_id", "node_name"),
		query.Choice("kind", "kind", kinds...),
		query.Flag("partial", "(note <> '')").Describe("Whether a limit or something else kept items out"),
		query.Sorted("changed_at", "changed_at", "timestamptz"),
	},
	Sort:   []query.Order{{Field: "node"}, {Field: "kind"}},
	Unique: []query.Key{{SQL: "node_id", Type: "uuid"}, {SQL: "kind", Type: "text"}},
}

// Summaries returns a page of what each node has sent of each kind.
func (s *Service) Summaries(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.Inventory], error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return models.Page[models.Inventory]{}, err
	}
	db := s.db.Read(ctx)
	list, err := nodes.ResolveFilter(db, actor, list)
	if err != nil {
		return models.Page[models.Inventory]{}, err
	}
	rows := db.Raw("SELECT v.*, n.name AS node_name FROM inventories v JOIN nodes n ON n.id = v.node_id WHERE n.domain_id = ?", actor.DomainID)
	return query.Run[models.Inventory](db.Table("(?) AS inventories", rows), SummarySchema, list)
}

// Search returns a page of the things that nodes have.
func (s *Service) Search(ctx context.Context, actor models.Actor, list query.List) (models.Page[models.InventoryItem], error) {
	from, list, err := s.narrow(ctx, actor, list)
	if err != nil {
		return models.Page[models.InventoryItem]{}, err
	}
	return query.Run[models.InventoryItem](from, Schema, list)
}

// narrow returns the rows within a list's bounds on versions, and the list without those.
func (s *Service) narrow(ctx context.Context, actor models.Actor, list query.List) (*gorm.DB, query.List, error) {
	if err := actor.Need(spec.PermitRead); err != nil {
		return nil, list, err
	}
	db := s.db.Read(ctx)
	list, bounds, err := takeBounds(list)
	if err == nil {
		list, err = nodes.ResolveFilter(db, actor, list)
	}
	if err != nil {
		return nil, list, err
	}
	from := db.Table("(?) AS inventory", db.Raw(`
		SELECT i.*, l.node_id, n.name AS node_name, n.tags
		FROM inventory_items i JOIN node_items l ON l.item_id = i.id JOIN nodes n ON n.id = l.node_id WHERE i.domain_id = ?`, actor.DomainID))
	if len(bounds) == 0 {
		return from, list, nil
	}
	ids, err := within(db, actor, list.Filter, bounds)
	return from.Where("id = ANY (?::uuid[])", database.Array(ids)), list, err
}

func takeBounds(list query.List) (_ query.List, bounds []bound, _ error) {
	var errs spec.Errors
	var texts []string
	for _, r := range relations {
		list.Filter, texts = list.Filter.Take(r.filter)
		for _, text := range texts {
			b, err := newBound(r, text)
			errs.Nest(r.filter, err)
			bounds = append(bounds, b)
		}
	}
	list.Filter, texts = list.Filter.Take("q")
	for _, text := range texts {
		name, more, err := parseSearch(text)
		if errs.Nest("q", err); len(more) > 0 {
			list, bounds = list.Where("name", name), append(bounds, more...)
		} else {
			list = list.Where("q", text)
		}
	}
	if len(bounds) > maxBounds {
		errs.Add("q", "a search has at most %d comparisons", maxBounds)
	}
	return list, bounds, errs.Err()
}

// within returns the packages in the catalogue that pass a filter and all bounds. However large the fleet, they are few.
func within(db *gorm.DB, actor models.Actor, filter query.Filter, bounds []bound) (ids []uuid.UUID, err error) {
	filter, _ = filter.Take("node")
	filter, _ = filter.Take("tag")
	condition, err := Schema.Condition(filter)
	if err != nil {
		return nil, err
	}
	var packages []item
	err = query.InDomain(db, "inventory_items", actor).Select("id, manager, version").Where("manager <> ''").Where(condition).Scan(&packages).Error
	for _, p := range packages {
		if !slices.ContainsFunc(bounds, func(b bound) bool { return !b.admits(p.Manager, p.Version) }) {
			ids = append(ids, p.ID)
		}
	}
	return ids, err
}
