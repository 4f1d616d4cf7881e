package database

import (
	"context"
	"database/sql"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/spec"
)

// Tx holds a change, its events and the jobs that follow from it.
// Code that has one must not ask the pool for another connection.
//
// Locks are taken in one order: a domain's definitions, its clusters, tokens, nodes by id, the rest.
type Tx struct {
	*gorm.DB
	topics []Topic
}

const attempts = 4

var errDryRun = errors.New("dry run")

// Transact runs fn in a transaction. A file of several definitions locks nodes in
// several rounds and so can deadlock; fn then runs again, and must allow for that.
func (db *DB) Transact(ctx context.Context, fn func(*Tx) error) error {
	for attempt := 1; ; attempt++ {
		tx := &Tx{}
		err := db.Read(ctx).Transaction(func(orm *gorm.DB) error {
			tx.DB = orm
			// Otherwise the check of a foreign key is planned afresh for every row.
			if err := tx.Exec("SET LOCAL plan_cache_mode = auto").Error; err != nil {
				return err
			}
			return fn(tx)
		})
		if err == nil {
			db.Hints.publish(tx.topics)
			return nil
		}
		if code(err) != "40P01" || attempt == attempts {
			return err
		}
	}
}

// Try is Transact for a call with a result. A dry run does all the work and rolls it back.
func Try[T any](ctx context.Context, db *DB, dryRun bool, fn func(*Tx) (T, error)) (T, error) {
	var result T
	err := db.Transact(ctx, func(tx *Tx) (err error) {
		if result, err = fn(tx); err == nil && dryRun {
			return errDryRun
		}
		return err
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return result, err
}

// View runs reads that must agree with each other, such as a state and the counts behind it. All see one moment.
func View[T any](ctx context.Context, db *DB, read func(*gorm.DB) (T, error)) (result T, err error) {
	err = db.Read(ctx).Transaction(func(orm *gorm.DB) (err error) {
		result, err = read(orm)
		return err
	}, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	return result, err
}

// Saver is the Save method of a definition whose spec is an S.
type Saver[S any] func(*Tx, models.Actor, models.Edit[S]) (models.Change, error)

// Save saves one definition in a transaction of its own.
func Save[S any](ctx context.Context, db *DB, dryRun bool, actor models.Actor, edit models.Edit[S], save Saver[S]) (models.Change, error) {
	return Try(ctx, db, dryRun, func(tx *Tx) (models.Change, error) { return save(tx, actor, edit) })
}

// Delete deletes one definition in a transaction of its own.
func Delete(ctx context.Context, db *DB, actor models.Actor, ref string, remove func(*Tx, models.Actor, string) (models.Reach, error)) error {
	_, err := Try(ctx, db, false, func(tx *Tx) (models.Reach, error) { return remove(tx, actor, ref) })
	return err
}

// Context returns the context that the transaction runs under.
func (tx *Tx) Context() context.Context { return tx.Statement.Context }

// SQL returns the transaction as River takes it.
func (tx *Tx) SQL() *sql.Tx { return tx.Statement.ConnPool.(*sql.Tx) }

// Hint wakes the topic's readers once the transaction has committed.
func (tx *Tx) Hint(topic Topic) { tx.topics = append(tx.topics, topic) }

// Lock holds a named lock until the transaction ends.
func (tx *Tx) Lock(name string) error {
	return tx.Exec("SELECT pg_advisory_xact_lock(hashtextextended(?, 0))", "drover "+name).Error
}

// Share holds a named lock, together with others who share it, until the transaction ends.
func (tx *Tx) Share(name string) error {
	return tx.Exec("SELECT pg_advisory_xact_lock_shared(hashtextextended(?, 0))", "drover "+name).Error
}

// EditDefinitions checks that the actor may edit its domain's definitions, and
// excludes everyone else who edits or follows them. Without that, a node and a
// definition that change at once could each miss the other.
func (tx *Tx) EditDefinitions(actor models.Actor) error {
	if err := actor.Need(spec.PermitAuthor); err != nil {
		return err
	}
	return tx.LockDefinitions(actor)
}

// LockDefinitions is the lock of EditDefinitions, for a caller that has checked its own permission.
func (tx *Tx) LockDefinitions(actor models.Actor) error {
	return tx.Lock("definitions " + actor.DomainID.String())
}

// FollowDefinitions keeps a domain's definitions still while nodes are matched against them.
func (tx *Tx) FollowDefinitions(actor models.Actor) error {
	return tx.Share("definitions " + actor.DomainID.String())
}

// IsDuplicate reports whether err broke a unique constraint.
func IsDuplicate(err error) bool { return code(err) == "23505" }

// IsReferenced reports whether err broke a foreign key.
func IsReferenced(err error) bool { return code(err) == "23503" || code(err) == "23001" }

// IsRefusal reports whether err is PostgreSQL's answer, and not a failure to reach it.
func IsRefusal(err error) bool { return code(err) != "" }

func code(err error) string {
	var pg *pgconn.PgError
	if errors.As(err, &pg) {
		return pg.Code
	}
	return ""
}
