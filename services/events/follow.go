package events

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

// Cursor is a place in the timeline. It holds on any server and across restarts.
type Cursor string

var errCursor = spec.Invalid("cursor", "this is not a cursor that Drover gave out")

// position is what a Cursor spells. Everything in seen has been read; so has,
// while a backlog is being paged through, everything in goal up to the id after.
type position struct {
	seen, goal database.Snapshot
	after      int64
}

func (p position) cursor() Cursor {
	if p.goal == "" {
		return Cursor(p.seen)
	}
	return Cursor(fmt.Sprintf("%s_%s_%d", p.seen, p.goal, p.after))
}

func (c Cursor) position() (position, bool) {
	parts := strings.Split(string(c), "_")
	p := position{seen: database.Snapshot(parts[0])}
	if len(parts) != 3 {
		return p, len(parts) == 1 && p.seen.Valid()
	}
	var err error
	p.goal = database.Snapshot(parts[1])
	p.after, err = strconv.ParseInt(parts[2], 10, 64)
	return p, err == nil && p.seen.Valid() && p.goal.Valid()
}

// News is what has happened since a cursor.
type News struct {
	// Items come oldest first.
	Items  []models.Event `json:"items" nullable:"false"`
	Cursor Cursor         `json:"cursor"`
	// More says that Cursor has a backlog behind it already.
	More bool `json:"more"`
}

// Follow returns the events after a cursor that pass the list's filter, up to
// its limit. Following each answer's cursor yields every event once.
func (s *Service) Follow(ctx context.Context, actor models.Actor, list query.List, cursor Cursor) (News, error) {
	if err := actor.Need(spec.PermitLogs); err != nil {
		return News{}, err
	}
	p, ok := cursor.position()
	if !ok {
		return News{}, errCursor
	}
	condition, err := Schema.Condition(list.Filter)
	if err != nil {
		return News{}, err
	}
	resumed := p.goal != ""
	if !resumed {
		if p.goal, err = database.TakeSnapshot(s.db.Read(ctx)); err != nil {
			return News{}, err
		}
	}
	news := News{Items: []models.Event{}}
	limit := cmp.Or(list.Limit, query.DefaultLimit)
	_, err = database.Search(ctx, s.db, func(db *gorm.DB) (struct{}, error) {
		return struct{}{}, query.InDomain(db, "events", actor).Select(Schema.Columns).Where(condition).Where(p.seen.Until(p.goal)).Where("id > ?", p.after).
			Order("id").Limit(limit + 1).Scan(&news.Items).Error
	})
	if len(news.Items) > limit {
		news.Items = news.Items[:limit]
		p.after = news.Items[limit-1].ID
		news.Cursor, news.More = p.cursor(), true
	} else {
		// An old goal has been reached, but the present may lie beyond it.
		news.Cursor, news.More = position{seen: p.goal}.cursor(), resumed
	}
	return news, err
}
