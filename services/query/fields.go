package query

import (
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models/spec"
	"drover/services/database"
)

// Field is something that a list can be filtered or sorted by.
type Field struct {
	Name string
	Help string

	// match returns the condition for one value; nil if the field is no filter.
	match func(value string) (clause.Expr, error)
	// whole says that a comma is part of the value, not a list of alternatives.
	whole bool
	key   *Key
	// indexed is the rest of the index that begins with key, if there is one.
	indexed []Key
	// json is the SQL for its value as jsonb; empty if the field takes no Comparison.
	json  string
	shape Shape
}

// Key is a sort key: an SQL expression that is never null, and its type.
type Key struct{ SQL, Type string }

// IsFilter reports whether the field can be filtered by.
func (f Field) IsFilter() bool { return f.match != nil }

// IsSort reports whether the field can be sorted by.
func (f Field) IsSort() bool { return f.key != nil }

// Describe returns the field with a line for the API reference and the command's help.
func (f Field) Describe(help string) Field {
	f.Help = help
	return f
}

// SortedBy returns the field with another sort key, or with none if that is nil.
func (f Field) SortedBy(key *Key) Field {
	f.key = key
	return f
}

// Indexed says that an index has the field's order, and then unique. That is the schema's Unique as the index's own table spells it.
func (f Field) Indexed(unique []Key) Field {
	f.indexed = unique
	return f
}

// Sorted is a field that only sorts.
func Sorted(name, sql, sqlType string) Field { return Field{Name: name, key: &Key{sql, sqlType}} }

// Text matches a whole value in any letter case, and sorts.
func Text(name, column string) Field {
	return Field{Name: name, Help: "Only those with this " + name, whole: true, key: &Key{"lower(" + column + ")", "text"},
		match: func(value string) (clause.Expr, error) { return gorm.Expr("lower("+column+") = lower(?)", value), nil }}
}

// Exact is Text for a value that must match in its letter case too.
func Exact(name, column string) Field {
	f := Text(name, column)
	f.match = func(value string) (clause.Expr, error) {
		// The first half is implied by the second, but is what the indexes hold.
		return gorm.Expr("(lower("+column+") = lower(?) AND "+column+" = ?)", value, value), nil
	}
	return f
}

// Choice matches one of a few words, and sorts in their order.
func Choice(name, column string, choices ...string) Field {
	return Field{Name: name, Help: "One or more of " + strings.Join(choices, ", "),
		key: &Key{fmt.Sprintf("COALESCE(array_position('{%s}'::text[], %s), 0)", strings.Join(choices, ","), column), "int"},
		match: func(value string) (clause.Expr, error) {
			value, err := spec.Choose(value, choices)
			return gorm.Expr(column+" = ?", value), err
		}}
}

// Flag matches true or false, and sorts.
func Flag(name, column string) Field {
	return Field{Name: name, Help: "true or false", key: &Key{column, "boolean"},
		match: func(value string) (clause.Expr, error) {
			value, err := spec.Choose(value, []string{"true", "false", "yes", "no"})
			// Compared with a parameter, a condition could use neither a join nor a partial index.
			if value == "true" || value == "yes" {
				return gorm.Expr("(" + column + ")"), err
			}
			return gorm.Expr("(NOT (" + column + "))"), err
		}}
}

// Tag matches rows whose array column holds a tag.
func Tag(name, column string) Field {
	return Field{Name: name, Help: "Only those with this tag; repeat it for all of several, or use commas for any",
		match: func(value string) (clause.Expr, error) {
			tag, err := spec.CleanTag(value)
			return gorm.Expr(column+" @> ?::text[]", database.Array([]string{tag})), err
		}}
}

// ID matches a whole id.
func ID(name, column string) Field {
	return Field{Name: name, Help: "Only those of this " + name,
		match: func(value string) (clause.Expr, error) {
			id, err := uuid.Parse(value)
			if err != nil {
				err = fmt.Errorf("%q is not an id", value)
			}
			return gorm.Expr(column+" = ?", id), err
		}}
}

// Ref matches the object that a name, id or short id names. It works on history,
// which keeps both and outlives the object.
func Ref(name, idColumn, nameColumn string) Field {
	return Field{Name: name, Help: "Only those of this " + name + ", by name or id", whole: true,
		key: &Key{"lower(" + nameColumn + ")", "text"},
		match: func(value string) (clause.Expr, error) {
			if id, err := uuid.Parse(value); err == nil {
				return gorm.Expr(idColumn+" = ?", id), nil
			}
			if low, high, ok := idRange(value); ok {
				return gorm.Expr("(lower("+nameColumn+") = lower(?) OR "+idColumn+" BETWEEN ? AND ?)", value, low, high), nil
			}
			return gorm.Expr("lower("+nameColumn+") = lower(?)", value), nil
		}}
}

// Dotted matches a dotted word or its first part, so "node" takes "node.joined".
func Dotted(name, column string) Field {
	return Field{Name: name, Help: "A whole " + name + ", or its part before the dot",
		match: func(value string) (clause.Expr, error) {
			value = strings.ToLower(value)
			return gorm.Expr("("+column+" = ? OR starts_with("+column+", ?))", value, value+"."), nil
		}}
}

// Moment compares a time column, by op, with a time, a date or "this long ago".
func Moment(name, column, op string) Field {
	return Field{Name: name, Help: "An RFC 3339 time, a date in UTC, or how long ago, as in 2h", whole: true,
		match: func(value string) (clause.Expr, error) {
			for _, layout := range []string{time.RFC3339, time.DateOnly} {
				if t, err := time.Parse(layout, value); err == nil {
					return gorm.Expr(column+" "+op+" ?", t), nil
				}
			}
			var written spec.Time
			if written.UnmarshalText([]byte(value)) == nil {
				return gorm.Expr(column+" "+op+" ?", time.Time(written)), nil
			}
			ago, err := spec.ParseDuration(strings.TrimSuffix(value, " ago"))
			if err != nil {
				err = fmt.Errorf("%q is not a time: write one with its zone, as in 2027-03-01T08:00:00Z or 2027-03-01 09:00 Europe/Berlin, or else 2027-03-01 or 2h", value)
			}
			return gorm.Expr(column+" "+op+" now() - make_interval(secs => ?)", ago.Seconds()), err
		}}
}

// Search is the field "q". Each word of its value must be found in one of the columns.
func Search(columns ...string) Field {
	text := "lower(concat_ws(' ', " + strings.Join(columns, ", ") + "))"
	return Field{Name: "q", Help: "Words to search for", whole: true,
		match: func(value string) (clause.Expr, error) {
			var words []clause.Expr
			for _, word := range strings.Fields(value) {
				words = append(words, gorm.Expr("strpos("+text+", lower(?)) > 0", word))
			}
			if len(words) > maxValues {
				return clause.Expr{}, fmt.Errorf("a search has at most %d words", maxValues)
			}
			return join(words, "AND"), nil
		}}
}

// join combines conditions by AND or OR.
func join(parts []clause.Expr, op string) clause.Expr {
	if len(parts) == 0 {
		return gorm.Expr(map[string]string{"AND": "true", "OR": "false"}[op])
	}
	vars := make([]any, len(parts))
	for i, part := range parts {
		vars[i] = part
	}
	// GORM spreads a variable that follows an opening bracket, hence the space.
	return gorm.Expr("( ?"+strings.Repeat(" "+op+" ?", len(parts)-1)+")", vars...)
}
