package query

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/spec"
)

// countLimit is where a Large list stops counting and estimates.
const countLimit = 10_000

var errMarker = spec.Invalid("marker", "this is not the `next` of a page with the same sort order")

// Run returns one page of from, which names a table and has the caller's own conditions.
// A marker holds the last row's sort keys, so it outlives that row and a deep page is no slower.
func Run[T any](from *gorm.DB, schema Schema, list List) (models.Page[T], error) {
	page := models.Page[T]{Items: []T{}}
	condition, err := schema.Condition(list.Filter)
	if err != nil {
		return page, err
	}
	keys, err := schema.sortKeys(list.Sort)
	if err != nil {
		return page, err
	}
	from = from.Session(&gorm.Session{})
	matching, rest := from.Where(condition).Session(&gorm.Session{}), from
	if list.Marker != "" {
		after, err := afterMarker(keys, list.Marker)
		if err != nil {
			return page, err
		}
		rest = rest.Where(after)
	}
	var gauge Gauge
	if schema.Gauge != nil && !list.Uncounted {
		if gauge, err = schema.Gauge(matching, list.Filter); err != nil {
			return page, err
		}
	}

	var rows []struct {
		Item    T `gorm:"embedded"`
		Keyhole string
	}
	limit := min(cmp.Or(list.Limit, DefaultLimit), MaxLimit)
	if gauge.Of > 0 {
		condition, err = gauge.shortlist(rest, condition, keys, limit+1)
		rest = from
	}
	if err == nil {
		err = rest.Where(condition).Select(cmp.Or(schema.Columns, "*") + ", " + keyholeOf(keys) + " AS keyhole").
			Order(orderOf(keys)).Limit(limit + 1).Scan(&rows).Error
	}
	if pg := (*pgconn.PgError)(nil); list.Marker != "" && errors.As(err, &pg) && strings.HasPrefix(pg.Code, "22") {
		return page, errMarker
	} else if err != nil {
		return page, err
	}
	if len(rows) > limit {
		rows = rows[:limit]
		page.Next = marker(keys, rows[limit-1].Keyhole)
	}
	for _, row := range rows {
		page.Items = append(page.Items, row.Item)
	}
	switch {
	case list.Marker == "" && page.Next == "", list.Uncounted:
		page.Total = int64(len(rows))
	case gauge.Exact || gauge.Matching > FewRows:
		page.Total, page.Estimated = gauge.Matching, !gauge.Exact
	default:
		page.Total, page.Estimated, err = count(matching, schema.Large)
	}
	return page, err
}

func orderOf(keys []sortKey) string {
	order := make([]string, len(keys))
	for i, key := range keys {
		order[i] = key.SQL + direction(key, " ASC", " DESC")
	}
	return strings.Join(order, ", ")
}

func direction(key sortKey, ascending, descending string) string {
	if key.descending {
		return descending
	}
	return ascending
}

// keyholeOf is the SQL for a row's sort keys, as one text.
func keyholeOf(keys []sortKey) string {
	texts := make([]string, len(keys))
	for i, key := range keys {
		texts[i] = "(" + key.SQL + ")::text"
	}
	return "json_build_array(" + strings.Join(texts, ", ") + ")::text"
}

func marker(keys []sortKey, keyhole string) string {
	return base64.RawURLEncoding.EncodeToString([]byte(seal(keys) + keyhole))
}

// seal starts a marker, so that one from another order is refused instead of skipping rows.
func seal(keys []sortKey) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Append(nil, keys)))
}

// afterMarker is the condition for the rows that sort after the one that a marker was made from.
func afterMarker(keys []sortKey, marker string) (clause.Expr, error) {
	var values []string
	text, err := base64.RawURLEncoding.DecodeString(marker)
	text, sealed := bytes.CutPrefix(text, []byte(seal(keys)))
	if err != nil || !sealed || json.Unmarshal(text, &values) != nil || len(values) != len(keys) {
		return clause.Expr{}, errMarker
	}
	if !slices.ContainsFunc(keys, func(key sortKey) bool { return key.descending != keys[0].descending }) {
		return afterRow(keys, values), nil
	}
	compare := func(i int, op string) clause.Expr {
		return gorm.Expr(fmt.Sprintf("%s %s ?::text::%s", keys[i].SQL, op, keys[i].Type), values[i])
	}
	last := len(keys) - 1
	after := compare(last, direction(keys[last], ">", "<"))
	for i := last - 1; i >= 0; i-- {
		// The first half is implied by the second, but gives an index somewhere to start.
		after = gorm.Expr("( ? AND ( ? OR ?))", compare(i, direction(keys[i], ">=", "<=")), compare(i, "<>"), after)
	}
	return after, nil
}

// afterRow is afterMarker for keys of one direction. An index starts right there, however many rows share the first key.
func afterRow(keys []sortKey, values []string) clause.Expr {
	columns, casts, vars := make([]string, len(keys)), make([]string, len(keys)), make([]any, len(keys))
	for i, key := range keys {
		columns[i], casts[i], vars[i] = key.SQL, " ?::text::"+key.Type, values[i]
	}
	return gorm.Expr("(("+strings.Join(columns, ", ")+") "+direction(keys[0], ">", "<")+" ("+strings.Join(casts, ",")+"))", vars...)
}

func count(matching *gorm.DB, large bool) (total int64, estimated bool, err error) {
	if !large {
		err = matching.Count(&total).Error
		return total, false, err
	}
	fresh := matching.Session(&gorm.Session{NewDB: true})
	err = fresh.Raw("SELECT count(*) FROM (?) some_rows", matching.Select("1").Limit(countLimit+1)).Scan(&total).Error
	if err != nil || total <= countLimit {
		return total, false, err
	}
	var text string
	if err := fresh.Raw("EXPLAIN (FORMAT JSON) ?", matching.Select("1")).Scan(&text).Error; err != nil {
		return 0, false, err
	}
	var plans [1]struct {
		Plan struct {
			Rows float64 `json:"Plan Rows"`
		}
	}
	err = json.Unmarshal([]byte(text), &plans)
	return max(total, int64(plans[0].Plan.Rows)), true, err
}
