package database

import (
	"context"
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
	queue, err := rivermigrate.New(riverdatabasesql.New(db.SQL), &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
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
	provider, err := goose.NewProvider(goose.DialectPostgres, db.SQL, migrations.Files)
	if err != nil {
		return err
	}
	have, know, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if have > know {
		return fmt.Errorf("the database is from a newer Drover (schema %d; this one knows %d)", have, know)
	}
	_, err = provider.Up(ctx)
	return err
}
