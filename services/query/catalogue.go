package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models/spec"
	"drover/services/database"
)

// Limits on the work for one Query or Stat.
const (
	maxRows     = 100_000
	maxBytes    = 64 << 20
	maxSortKeys = 10
	timeLimit   = 10 * time.Second
)

// Catalogue says what a Query or Stat can ask of one kind of row.
type Catalogue struct {
	// Schema has the Compared fields. Its Unique keys give the order in which rows were made.
	Schema
	// Keywords names the fields in which a keyword is sought, and Minimal those of a minimal row.
	Keywords, Minimal []string
	// TimeLimit replaces the usual one.
	TimeLimit time.Duration
}

// Scope narrows a database handle to the rows that the caller may see.
type Scope func(*gorm.DB) *gorm.DB

// Check returns what is wrong with a query, for a caller that has something to do before it runs one.
func (c Catalogue) Check(q Query) error {
	_, err := c.plan(q, time.Now())
	return err
}

// selection is a query that has been checked.
type selection struct {
	where clause.Expr
	sort  []sorting
	shown []path
}

type sorting struct {
	place
	descending bool
}

func parseSorting(locate locator, orders []Order) ([]sorting, error) {
	if len(orders) > maxSortKeys {
		return nil, refuse(CodeQuery, "sort takes at most %d keys", maxSortKeys)
	}
	return parseEach("sort", orders, func(order Order) (sorting, error) {
		at, err := locate(order.Field)
		return sorting{at, order.Descending}, err
	})
}

func (c Catalogue) plan(q Query, now time.Time) (s selection, err error) {
	switch {
	case q.Unwind || q.Lookup || q.AddFields:
		return s, refuse(CodeQuery, "a list does not take unwind, lookup or add_fields; stat can unwind")
	case q.Page.Start < 0 || q.Page.Limit < 0:
		return s, refuse(CodeQuery, "a page's start and limit cannot be negative")
	}
	tree, err := c.filter(q, now)
	if err != nil {
		return s, err
	}
	if s.where, err = c.Condition(tree); err != nil {
		return s, faultIn(err, "filter")
	}
	if s.sort, err = parseSorting(c.locate, q.Sort); err != nil {
		return s, err
	}
	s.shown, err = parseEach("only", q.Only, func(key string) (path, error) {
		at, err := c.locate(key)
		return at.path, err
	})
	if err != nil {
		return s, err
	}
	for i := 0; i < len(s.sort) && len(q.Only) > 0; i++ {
		s.shown = append(s.shown, s.sort[i].path)
	}
	for i := 0; i < len(c.Minimal) && q.Minimal; i++ {
		s.shown = append(s.shown, path{c.Minimal[i]})
	}
	if len(s.sort) == 0 {
		s.sort, err = parseSorting(c.locate, c.Sort)
	}
	return s, err
}

// bounds returns the indexes of a window's first row, and of the one after its last.
func (w Window) bounds(total int) (from, to int) {
	if w.Limit == 0 {
		return 0, total
	}
	from = min(max(w.Start, 1)-1, total)
	return from, from + min(w.Limit, total-from)
}

// sorted is the statement for columns of the matching rows, which it calls r, in order.
// It sorts values as order does, and a list by the element that comes first.
func (c Catalogue) sorted(columns string, matching *gorm.DB, keys []sorting) clause.Expr {
	sql, vars := "SELECT "+columns+" FROM ( ?) r", []any{matching}
	var order []string
	for i, key := range keys {
		way := direction(sortKey{descending: key.descending}, " ASC", " DESC")
		sql += fmt.Sprintf(` LEFT JOIN LATERAL (SELECT COALESCE(array_position('{number,string,object,array,boolean}', jsonb_typeof(v)), 0) AS sort_kind, %s AS sort_number,
			CASE WHEN jsonb_typeof(v) IN ('string', 'boolean') THEN %s END COLLATE "C" AS sort_text
			FROM ? v ORDER BY 1%[3]s, 2%[3]s, 3%[3]s LIMIT 1) k%d ON true`, asNumber, asText, way, i)
		vars = append(vars, key.site().elements())
		order = append(order, fmt.Sprintf("COALESCE(k%d.sort_kind, 0)%s, k%[1]d.sort_number%[2]s, k%[1]d.sort_text%[2]s", i, way))
	}
	for _, key := range c.Unique {
		order = append(order, key.SQL)
	}
	return gorm.Expr(sql+" ORDER BY "+strings.Join(order, ", "), vars...)
}

// within runs the statements of one request on one moment of the database, whose time it passes on.
// It turns what PostgreSQL finds wrong with the caller's values, and running out of time, into refusals.
func within[T any](ctx context.Context, db *database.DB, c Catalogue, read func(*gorm.DB, time.Time) (T, error)) (T, error) {
	limit := cmp.Or(c.TimeLimit, timeLimit)
	result, err := database.View(ctx, db, func(tx *gorm.DB) (none T, _ error) {
		var now time.Time
		// A cancelled context only drops the connection, and PostgreSQL would work on.
		err := tx.Raw("SELECT now() FROM set_config('statement_timeout', ?, true)", strconv.FormatInt(limit.Milliseconds(), 10)).Scan(&now).Error
		if err != nil {
			return none, err
		}
		return read(tx, now)
	})
	switch pg, ok := errors.AsType[*pgconn.PgError](err); {
	case !ok || ctx.Err() != nil:
	case pg.Code == "57014":
		err = c.tooSlow()
	case strings.HasPrefix(pg.Code, "22"):
		err = refuse(CodeQuery, "a key, value or pattern cannot be used: %s", pg.Message)
	}
	return result, err
}

func (c Catalogue) tooSlow() error {
	return refuse(CodeQuery, "the query was stopped after %s; use fewer or simpler filters, patterns or stages", cmp.Or(c.TimeLimit, timeLimit))
}

// Select answers a query. It gives every row that was asked for, or refuses.
func Select[T any](ctx context.Context, db *database.DB, scope Scope, c Catalogue, q Query) (Found[T], error) {
	return within(ctx, db, c, func(tx *gorm.DB, now time.Time) (found Found[T], _ error) {
		s, err := c.plan(q, now)
		if err != nil {
			return found, err
		}
		found.Items, found.shown = []T{}, s.shown
		for _, p := range s.shown {
			if !slices.Contains(found.Only, p[0]) {
				found.Only = append(found.Only, p[0])
			}
		}
		matching := scope(tx).Where(s.where).Session(&gorm.Session{})
		var total int64
		if err := matching.Count(&total).Error; err != nil {
			return found, err
		}
		found.Total = int(total)
		from, to := q.Page.bounds(found.Total)
		if q.CountOnly || from == to {
			return found, nil
		}
		page := gorm.Expr("? LIMIT ? OFFSET ?", c.sorted("r.*", matching, s.sort), to-from, from)
		if err := checkSize(tx, page, to-from); err != nil {
			return found, err
		}
		err = tx.Raw("?", page).Scan(&found.Items).Error
		return found, err
	})
}

// checkSize refuses a page that is too large to hold.
func checkSize(tx *gorm.DB, page clause.Expr, rows int) error {
	// The limits on what one row holds keep this many well below maxBytes.
	const few = 100
	var size int64
	if rows > few && rows <= maxRows {
		if err := tx.Raw("SELECT sum(octet_length(page::text)) FROM ( ?) page", page).Scan(&size).Error; err != nil {
			return err
		}
	}
	if rows > maxRows || size > maxBytes {
		return refuse(CodeQuery, "an answer has at most %d rows and %d MiB; ask for it in smaller pages", maxRows, maxBytes>>20)
	}
	return nil
}

// Entries returns those entries of a field's mapping that the query asked to see.
func (f Found[T]) Entries(field string, all spec.Values) spec.Values {
	if f.shown == nil {
		return all
	}
	return keep(spec.ObjectValue(spec.Values{field: spec.ObjectValue(all)}), f.shown).Fields()[field].Fields()
}
