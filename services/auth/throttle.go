package auth

import (
	"context"
	"math"
	"time"

	"gorm.io/gorm"

	"drover/models"
)

// How many sign-ins may fail within AttemptWindow of the first.
const (
	AttemptsPerName    = 10
	AttemptsPerAddress = 50
	AttemptWindow      = 15 * time.Minute
)

// counter counts attempts in the database, so that all servers share it.
type counter struct {
	key   []byte
	limit int
}

// nameCounter exists for any name, so that being refused does not tell that a user has it.
func nameCounter(name string) counter { return counter{Hash("name " + name), AttemptsPerName} }

func addressCounter(ctx context.Context) counter {
	return counter{Hash("address " + Host(callerOf(ctx).Address).String()), AttemptsPerAddress}
}

// spend counts an attempt before its outcome is known, so that many at once cannot pass the limit.
// It reports whether that was the last one allowed.
func (c counter) spend(db *gorm.DB) (last bool, err error) {
	var row struct {
		Attempts int
		Seconds  float64
	}
	err = db.Raw(`
		INSERT INTO sign_in_attempts AS a VALUES ( ?, 1, now() + make_interval(secs => ?))
		ON CONFLICT (key) DO UPDATE SET
			attempts = CASE WHEN a.ends_at <= now() THEN 1 ELSE LEAST(a.attempts, ?) + 1 END,
			ends_at = CASE WHEN a.ends_at <= now() THEN excluded.ends_at ELSE a.ends_at END
		RETURNING attempts, extract(epoch FROM ends_at - now())::float8 AS seconds`, c.key, AttemptWindow.Seconds(), c.limit).Scan(&row).Error
	if err == nil && row.Attempts > c.limit {
		err = Throttle(db.Statement.Context, time.Duration(row.Seconds*float64(time.Second)), "too many sign-ins have failed; try again in %s", models.Count(int(math.Ceil(row.Seconds/60)), "minute"))
	}
	return row.Attempts == c.limit, err
}

// refund takes back an attempt that succeeded.
func (c counter) refund(db *gorm.DB) error {
	return db.Exec("UPDATE sign_in_attempts SET attempts = LEAST(attempts, ?) - 1 WHERE key = ? AND attempts > 0", c.limit, c.key).Error
}

func (c counter) clear(db *gorm.DB) error {
	return db.Exec("DELETE FROM sign_in_attempts WHERE key = ?", c.key).Error
}
