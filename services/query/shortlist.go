package query

import (
	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/services/database"
)

// Gauge is what can be told of a list without reading its rows.
type Gauge struct {
	// Matching is how many rows match. Unless it is Exact, it is a guess that is worth showing only above FewRows.
	Matching int64
	Exact    bool
	// Of is how many rows there are, if they are too many to leave the way to the planner. Otherwise it is 0.
	Of int64
}

// FewRows is as many as are quickly found by their filter, and then sorted or counted.
const FewRows = 2000

// shortlist returns the condition for the ids of a page of a large view, so that the other columns are worked out for those rows only.
//
// The planner would walk the order's index until the page is full. That takes too long if few rows match, or if they all
// sort late, as nodes called web do. So the walk gets a few times what it should need, and failing that the filter goes first.
func (g Gauge) shortlist(rest *gorm.DB, condition clause.Expr, keys []sortKey, limit int) (clause.Expr, error) {
	// The view joins its second table only for those who use it. This makes the join one that can start there.
	rest = rest.Where(keys[len(keys)-1].SQL + " IS NOT NULL").Session(&gorm.Session{})
	fresh := rest.Session(&gorm.Session{NewDB: true})
	var ids []uuid.UUID
	var err error
	if keys[0].indexed && g.Matching > FewRows {
		budget := 3 * int64(limit) * g.Of / g.Matching
		err = fresh.Raw("SELECT id FROM (?) walked WHERE ? LIMIT ?", rest.Order(orderOf(keys)).Limit(int(budget)), condition, limit).Scan(&ids).Error
	}
	if err == nil && len(ids) < limit {
		ids = nil
		err = fresh.Raw("SELECT id FROM (? OFFSET 0) matching ORDER BY "+orderOf(keys)+" LIMIT ?", rest.Where(condition), limit).Scan(&ids).Error
	}
	return gorm.Expr("id = ANY (?::uuid[])", database.Array(ids)), err
}
