package events

import (
	"cmp"
	"context"
	"slices"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"drover/models"
	"drover/models/spec"
	"drover/services/database"
	"drover/services/query"
)

const (
	// WindowLines is how many lines one read returns.
	WindowLines = 200
	// ScanLines is how many lines one read tries its filter on. Its window then ends there, however few passed.
	ScanLines = 50_000
	// exportLines is WindowLines for Export.
	exportLines = 2000
)

// Reader reads windows of a filtered log. It holds no state: places and cursors are good on any server, and across restarts.
type Reader struct {
	db  *database.DB
	log Log
	// indexed is the part of the filter that an index answers, and tried the part, if any, that is tried on line after line.
	indexed clause.Expr
	tried   *clause.Expr
}

// Open returns a reader of the lines of a log that pass a filter.
func (s *Service) Open(actor models.Actor, log Log, filter query.Filter) (r Reader, err error) {
	if err := actor.Need(spec.PermitLogs); err != nil {
		return r, err
	}
	log.Topic = cmp.Or(log.Topic, topic(actor.DomainID))
	r = Reader{db: s.db, log: log}
	indexed, tried := filter.Split(func(leaf query.Filter) bool {
		byID := slices.Contains([]string{"node", "subject", "active_model"}, leaf.Field) && len(leaf.Values) == 1 && uuid.Validate(leaf.Values[0]) == nil
		return byID || leaf.Field == "since" || leaf.Field == "until"
	})
	if r.indexed, err = log.Schema.Condition(query.Filter{All: indexed}); err != nil || len(tried) == 0 {
		return r, err
	}
	condition, err := log.Schema.Condition(query.Filter{All: tried})
	r.tried = &condition
	return r, err
}

// Subscribe is the service's Subscribe for the reader's log.
func (r Reader) Subscribe() (<-chan struct{}, func()) { return r.db.Hints.Subscribe(r.log.Topic) }

// Before returns the lines that lead up to a place or, without one, the newest.
func (r Reader) Before(ctx context.Context, place models.Place) (models.LogWindow, error) {
	return r.view(ctx, []models.Place{place}, func(db *gorm.DB, _ database.Snapshot) (models.LogWindow, error) {
		return r.before(db, place, WindowLines)
	})
}

// After returns the lines that follow a place.
func (r Reader) After(ctx context.Context, place models.Place) (models.LogWindow, error) {
	return r.view(ctx, []models.Place{place}, func(db *gorm.DB, _ database.Snapshot) (models.LogWindow, error) {
		return r.after(db, place, "", WindowLines)
	})
}

// Around returns the line at a place, and those on either side.
func (r Reader) Around(ctx context.Context, place models.Place) (models.LogWindow, error) {
	return r.view(ctx, []models.Place{place}, func(db *gorm.DB, _ database.Snapshot) (models.LogWindow, error) {
		w, err := r.before(db, place, WindowLines/2)
		if err != nil {
			return w, err
		}
		rest, err := r.scan(r.rows(db).Where(beside(">=", place)).Order(oldestFirst), WindowLines/2)
		w.Lines, w.To, w.Newer = append(w.Lines, rest.lines...), max(w.To, rest.end), rest.more
		w.Lost = len(rest.lines) == 0 || rest.lines[0].Place() != place
		return w, err
	})
}

// Since returns the lines that were written after a cursor, from one place to another or to the end. A line may
// commit late, and so belong before some that the reader has. If there are too many for a window, the answer has Moved
// and, unless it was to end at a place, is the newest window.
func (r Reader) Since(ctx context.Context, cursor string, from, to models.Place) (models.LogWindow, error) {
	seen := database.Snapshot(cursor)
	if !seen.Valid() {
		return models.LogWindow{}, errCursor
	}
	return r.view(ctx, []models.Place{from, to}, func(db *gorm.DB, now database.Snapshot) (w models.LogWindow, err error) {
		// Asking for an order would tempt the planner to walk the whole log in that order.
		news, err := r.scan(r.rows(db).Where(seen.Until(now)).Where(beside(">=", from)).Where(beside("<=", to)), WindowLines)
		switch {
		case err != nil:
		case !news.more:
			w.Lines = slices.SortedFunc(slices.Values(news.lines), func(a, b models.LogLine) int {
				return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID), cmp.Compare(a.Part, b.Part))
			})
		case to == "":
			w, err = r.before(db, "", WindowLines)
		}
		w.Moved = news.more
		return w, err
	})
}

// Line returns the line at a place.
func (r Reader) Line(ctx context.Context, place models.Place) (models.LogLine, error) {
	w, err := r.view(ctx, []models.Place{place}, func(db *gorm.DB, _ database.Snapshot) (w models.LogWindow, err error) {
		err = r.log.Rows(db).Where(beside(">=", place)).Where(beside("<=", place)).Limit(1).Scan(&w.Lines).Error
		return w, err
	})
	if err != nil || len(w.Lines) == 0 {
		return models.LogLine{}, cmp.Or(err, models.Refuse(models.NotFound, "that line is no longer kept"))
	}
	return w.Lines[0], nil
}

// Export hands take the log as it is now, from its start, a window at a time. It holds no connection while take runs.
func (r Reader) Export(ctx context.Context, take func(models.LogWindow) error) error {
	end, err := database.Search(ctx, r.db, func(db *gorm.DB) (models.Place, error) { return r.first(db, newestFirst) })
	for w := (models.LogWindow{Newer: end != ""}); err == nil && w.Newer; {
		w, err = database.Search(ctx, r.db, func(db *gorm.DB) (models.LogWindow, error) { return r.after(db, w.To, end, exportLines) })
		if err == nil {
			err = take(w)
		}
	}
	return err
}

// view checks the places that a client gave, and reads a window at one moment.
func (r Reader) view(ctx context.Context, places []models.Place, read func(*gorm.DB, database.Snapshot) (models.LogWindow, error)) (models.LogWindow, error) {
	for _, place := range places {
		if _, _, _, ok := place.Split(); !ok && place != "" {
			return models.LogWindow{}, spec.Invalid("line", "%s names no line; the link may have been cut short", spec.Quote(string(place)))
		}
	}
	return database.Search(ctx, r.db, func(db *gorm.DB) (models.LogWindow, error) {
		now, err := database.TakeSnapshot(db)
		if err != nil {
			return models.LogWindow{}, err
		}
		w, err := read(db, now)
		w.Cursor = string(now)
		return w, err
	})
}

const (
	oldestFirst = "time, id, part"
	newestFirst = "time DESC, id DESC, part DESC"
)

func (r Reader) rows(db *gorm.DB) *gorm.DB { return r.log.Rows(db).Where(r.indexed) }

// beside compares a line's place with another, unless that is empty.
func beside(op string, place models.Place) clause.Expr {
	at, id, part, ok := place.Split()
	if !ok {
		return gorm.Expr("true")
	}
	// The first half is implied by the second, but picks the partitions and gives an index somewhere to start.
	return gorm.Expr("(time "+op[:1]+"= ? AND (time, id, part) "+op+" ( ?, ?, ?))", at, at, id, part)
}

func (r Reader) before(db *gorm.DB, place models.Place, limit int) (models.LogWindow, error) {
	found, err := r.scan(r.rows(db).Where(beside("<", place)).Order(newestFirst), limit)
	w := models.LogWindow{Lines: found.lines, Older: found.more}
	if found.more {
		w.From, w.To = found.end, found.end
	}
	if len(w.Lines) > 0 {
		w.To = w.Lines[0].Place()
	}
	slices.Reverse(w.Lines)
	return w, err
}

func (r Reader) after(db *gorm.DB, place, end models.Place, limit int) (models.LogWindow, error) {
	oldest, err := r.first(db, oldestFirst)
	if err != nil {
		return models.LogWindow{}, err
	}
	found, err := r.scan(r.rows(db).Where(beside(">", place)).Where(beside("<=", end)).Order(oldestFirst), limit)
	return models.LogWindow{Lines: found.lines, To: max(place, found.end), Newer: found.more, Lost: place != "" && oldest > place}, err
}

// first returns the place of the first line in an order, whatever the filter. It is empty if there is none.
func (r Reader) first(db *gorm.DB, order string) (models.Place, error) {
	var lines []models.LogLine
	if err := r.log.Rows(db).Select("time, id, part").Order(order).Limit(1).Scan(&lines).Error; err != nil || len(lines) == 0 {
		return "", err
	}
	return lines[0].Place(), nil
}

// stretch is the lines that a scan found, the place at which it ended, and whether there are rows beyond.
type stretch struct {
	lines []models.LogLine
	end   models.Place
	more  bool
}

// scan goes through rows until limit of them have passed the filter, or it has tried ScanLines.
func (r Reader) scan(rows *gorm.DB, limit int) (found stretch, err error) {
	condition, most := gorm.Expr("true"), limit+1
	if r.tried != nil {
		condition, most = *r.tried, ScanLines
	}
	var got []struct {
		Line   models.LogLine `gorm:"embedded"`
		Passes bool
		Tried  int
	}
	// The last row that may be tried comes back in any case, to say where the scan ended.
	err = rows.Session(&gorm.Session{NewDB: true}).Raw(`
		SELECT *, COALESCE( ?, false) AS passes FROM (SELECT *, row_number() OVER () AS tried FROM (?) AS lines) AS lines
		WHERE tried = ? OR ? LIMIT ?`, condition, rows.Limit(most), most, condition, limit+1).Scan(&got).Error
	if err != nil || len(got) == 0 {
		return found, err
	}
	found.more = len(got) > limit || got[len(got)-1].Tried == most
	got = got[:min(len(got), limit)]
	found.end = got[len(got)-1].Line.Place()
	for _, row := range got {
		if row.Passes {
			found.lines = append(found.lines, row.Line)
		}
	}
	return found, nil
}
