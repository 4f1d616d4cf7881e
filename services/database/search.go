package database

import (
	"context"
	"fmt"
	"time"

	"gorm.io/gorm"

	"drover/models"
)

// SearchTime is how long one statement of a Search may take.
const SearchTime = 10 * time.Second

// Search is View for reads whose cost a user's filter decides. It refuses those that take too long.
func Search[T any](ctx context.Context, db *DB, read func(*gorm.DB) (T, error)) (T, error) {
	result, err := View(ctx, db, func(db *gorm.DB) (none T, err error) {
		if err := db.Exec(fmt.Sprint("SET LOCAL statement_timeout = ", SearchTime.Milliseconds())).Error; err != nil {
			return none, err
		}
		return read(db)
	})
	switch {
	case code(err) == "57014" && ctx.Err() == nil:
		err = models.Refuse(models.Invalid, "the search was stopped after %s: narrow it by time, or use a simpler pattern", SearchTime)
	case code(err) == "2201B":
		err = models.Refuse(models.Invalid, "the pattern is too complex")
	}
	return result, err
}
