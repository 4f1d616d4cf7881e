package query

import (
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/spec"
)

// Schema says what one list can be filtered and sorted by.
type Schema struct {
	// Columns is the select list.
	Columns string
	Fields  []Field
	// Sort is the order when none is asked for.
	Sort []Order
	// Unique ends every order, so that each row has one place in it.
	Unique []Key
	// Large says that counting every row may be too costly.
	Large bool
	// Gauge, if set, tells how many rows match a filter without counting them. The rows must have an id, and be read at one moment.
	Gauge func(matching *gorm.DB, filter Filter) (Gauge, error)
	// Language, if the list has one, reads its terms, and lets it sort by the entries of a trait.
	Language *Language
}

// ByID is the Unique of a table whose key is the uuid "id".
var ByID = []Key{{"id", "uuid"}}

// SortKeys names the fields that the list can be sorted by.
func (s Schema) SortKeys() []string { return s.names(Field.IsSort) }

func (s Schema) names(usable func(Field) bool) (names []string) {
	for _, f := range s.Fields {
		if usable(f) {
			names = append(names, f.Name)
		}
	}
	return names
}

func (s Schema) field(name string, usable func(Field) bool) (Field, error) {
	name, err := spec.Choose(name, s.names(usable))
	if err != nil {
		return Field{}, err
	}
	return s.Fields[slices.IndexFunc(s.Fields, func(f Field) bool { return f.Name == name })], nil
}

// Condition returns a filter as SQL.
func (s Schema) Condition(filter Filter) (clause.Expr, error) {
	var errs spec.Errors
	var parts []clause.Expr
	if filter.Field != "" {
		leaf, err := s.leaf(filter)
		errs.Nest(filter.Field, err)
		parts = append(parts, leaf)
	}
	if filter.Is != nil {
		part, err := s.comparison(*filter.Is)
		errs.Nest("", err)
		parts = append(parts, part)
	}
	if filter.Term != nil {
		part, err := s.Language.condition(*filter.Term)
		errs.Nest("", err)
		parts = append(parts, part)
	}
	each := func(branch []Filter) (parts []clause.Expr) {
		for _, inner := range branch {
			part, err := s.Condition(inner)
			errs.Nest("", err)
			parts = append(parts, part)
		}
		return parts
	}
	parts = append(parts, each(filter.All)...)
	if len(filter.Any) > 0 {
		parts = append(parts, join(each(filter.Any), "OR"))
	}
	if filter.Not {
		// A comparison with a missing value is null, and its opposite must hold.
		return gorm.Expr("( ? IS NOT TRUE)", join(parts, "AND")), errs.Err()
	}
	return join(parts, "AND"), errs.Err()
}

func (s Schema) leaf(filter Filter) (clause.Expr, error) {
	field, err := s.field(filter.Field, Field.IsFilter)
	if err != nil {
		return clause.Expr{}, fmt.Errorf("there is no such filter: %w", err)
	}
	values := field.alternatives(filter.Values)
	if len(values) > maxValues {
		return clause.Expr{}, fmt.Errorf("a filter takes at most %d values", maxValues)
	}
	parts := make([]clause.Expr, len(values))
	for i, value := range values {
		if parts[i], err = field.match(models.Text(value, maxValueLength)); err != nil {
			return clause.Expr{}, err
		}
	}
	return join(parts, "OR"), nil
}

func (f Field) alternatives(given []string) []string {
	if f.whole {
		return given
	}
	return splitList(strings.Join(given, ","))
}

// maxValueLength is longer than anything that a filter or a look-up could match.
const maxValueLength = 4096

type sortKey struct {
	Key
	descending bool
	// indexed says that an index has the whole order which this key begins.
	indexed bool
}

func (s Schema) sortKeys(orders []Order) ([]sortKey, error) {
	if len(orders) == 0 {
		orders = s.Sort
	}
	if len(orders) > len(s.Fields) {
		return nil, spec.Invalid("sort", "there are more sort keys than fields")
	}
	var keys []sortKey
	unique := s.Unique
	for _, order := range orders {
		if s.Language != nil && strings.Contains(order.Field, ".") {
			at, err := s.Language.named(order.Field)
			if err != nil {
				return nil, spec.Invalid("sort", "%s", err)
			}
			for _, key := range at.sortKeys() {
				keys = append(keys, sortKey{Key: key, descending: order.Descending})
			}
			continue
		}
		field, err := s.field(order.Field, Field.IsSort)
		if err != nil {
			return nil, spec.Invalid("sort", "%s", err)
		}
		indexed := field.indexed != nil && len(orders) == 1
		if keys = append(keys, sortKey{*field.key, order.Descending, indexed}); indexed {
			unique = field.indexed
		}
	}
	// Ties follow the last key's direction, so that one index serves both ways.
	descending := keys[len(keys)-1].descending
	for _, key := range unique {
		keys = append(keys, sortKey{Key: key, descending: descending})
	}
	return keys, nil
}
