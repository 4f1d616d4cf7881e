// Package database opens PostgreSQL and gives the other services transactions,
// locks, batches, wake-up hints and a cursor that never skips a row.
package database

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"
)

const (
	poolSize     = 20
	oldestServer = 14
)

// settings hold on every connection, whatever the server's defaults.
const settings = `
	SET jit = off; -- Compiling costs more than any of these queries.
	SET random_page_cost = 1.1; -- The default is that of a spinning disk, and has small batches read whole tables.
	SET plan_cache_mode = force_custom_plan; -- A list's best plan depends on its filter's values.
	SET default_transaction_isolation = 'read committed'; -- Whoever waits for a lock must then see what its last holder wrote.
	SET idle_in_transaction_session_timeout = '2min' -- A server that hangs, or is cut off, would keep its locks for hours.
`

// DB is one pool, shared by GORM, goose and River.
type DB struct {
	Pool *pgxpool.Pool
	SQL  *sql.DB
	// Hints wakes readers, on every server, after a commit.
	Hints *Hints

	orm *gorm.DB
}

// Open connects to the database at url. It does not migrate it.
func Open(ctx context.Context, url string, log *slog.Logger) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx's message quotes the URL, and cannot always find the password in a bad one.
		return nil, errors.New("the database URL is not of the form postgres://user:password@host/database")
	}
	// Each connection is a process of several megabytes, which a quiet fleet has no use for.
	config.MaxConns, config.MaxConnIdleTime, config.HealthCheckPeriod = poolSize, 20*time.Second, 10*time.Second
	config.ConnConfig.RuntimeParams["timezone"] = "UTC"
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 10 * time.Second
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		conn.TypeMap().RegisterType(&pgtype.Type{
			Name: "timestamptz", OID: pgtype.TimestamptzOID, Codec: &pgtype.TimestamptzCodec{ScanLocation: time.UTC},
		})
		_, err := conn.Exec(ctx, settings)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	db := &DB{Pool: pool, SQL: stdlib.OpenDBFromPool(pool), Hints: newHints(pool, log)}
	if err := db.start(ctx); err != nil {
		db.Close()
		return nil, fmt.Errorf("open the database: %w", err)
	}
	return db, nil
}

func (db *DB) start(ctx context.Context) (err error) {
	var major int
	var encoding string
	err = db.Pool.QueryRow(ctx, "SELECT current_setting('server_version_num')::int / 10000, current_setting('server_encoding')").Scan(&major, &encoding)
	if err != nil {
		return err
	}
	if major < oldestServer {
		return fmt.Errorf("it runs PostgreSQL %d, and Drover needs %d or later", major, oldestServer)
	}
	if encoding != "UTF8" {
		return fmt.Errorf("its encoding is %s, and Drover needs UTF8: make one with `createdb --encoding UTF8 --template template0`", encoding)
	}
	db.orm, err = gorm.Open(postgres.New(postgres.Config{Conn: db.SQL}), &gorm.Config{
		// GORM's log would print the values in a statement.
		Logger:                 logger.Discard,
		SkipDefaultTransaction: true,
		CreateBatchSize:        1000,
	})
	return err
}

// Close ends every connection.
func (db *DB) Close() {
	_ = db.SQL.Close()
	db.Pool.Close()
}

// Read returns a handle for statements outside a transaction.
func (db *DB) Read(ctx context.Context) *gorm.DB { return db.orm.WithContext(ctx) }
