package database

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"

	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"

	"drover/models/migrations"
)

// Migrate brings the schema up to date. Servers that start together take turns.
func (db *DB) Migrate(ctx context.Context) error {
	pooled, err := db.Pool.Acquire(ctx)
	if err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	// The lock ends with the connection, whatever else happens.
	conn := pooled.Hijack()
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock(hashtextextended('drover migrations', 0))"); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	if err := db.migrateOwn(ctx); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	queue, err := db.queueMigrator()
	if err == nil {
		_, err = queue.Migrate(ctx, rivermigrate.DirectionUp, nil)
	}
	if err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	if err := db.Transact(ctx, addPartitions); err != nil {
		return err
	}
	return db.Transact(ctx, adoptRestoredRows)
}

func (db *DB) migrateOwn(ctx context.Context) error {
	if _, _, err := db.Schema(ctx); err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db.SQL, migrations.Files)
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}

func (db *DB) queueMigrator() (*rivermigrate.Migrator[*sql.Tx], error) {
	return rivermigrate.New(riverdatabasesql.New(db.SQL), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
}

// Schema returns the number of the database's last migration, or 0, and whether Migrate has any to add.
// It changes nothing, and refuses a database that a newer Drover has migrated.
func (db *DB) Schema(ctx context.Context) (have int64, behind bool, err error) {
	var begun bool
	if err := db.Pool.QueryRow(ctx, "SELECT to_regclass('goose_db_version') IS NOT NULL").Scan(&begun); err != nil || !begun {
		return 0, true, err
	}
	if err := db.Pool.QueryRow(ctx, "SELECT COALESCE(max(version_id), 0) FROM goose_db_version").Scan(&have); err != nil {
		return 0, false, err
	}
	know := migrations.Latest()
	if have > know {
		return have, false, fmt.Errorf("the database is from a newer Drover (schema %d; this one knows %d)", have, know)
	}
	queue, err := db.queueMigrator()
	if err != nil {
		return have, false, err
	}
	applied, err := queue.ExistingVersions(ctx)
	return have, have < know || len(applied) < len(queue.AllVersions()), err
}
