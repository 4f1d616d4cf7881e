// Package dbtest gives each test a database of its own on a real PostgreSQL.
package dbtest

import (
	"context"
	"flag"
	"fmt"
	"log"
	"log/slog"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"drover/models"
	"drover/services/database"
	"drover/services/database/postgres"
)

const pattern = "migrated"

var (
	server    *postgres.Server
	folder    string
	databases atomic.Int64
	// Quiet is the logger for services under test.
	Quiet = slog.New(slog.DiscardHandler)
)

// Main runs a package's tests with PostgreSQL around them. Call it from TestMain.
func Main(m *testing.M) {
	// Fuzz tests use no database, and each of their workers would start one.
	if flag.Parse(); flag.Lookup("test.fuzz").Value.String() != "" && flag.Lookup("test.run").Value.String() == "^$" {
		m.Run()
		return
	}
	if err := run(m); err != nil {
		log.Fatal(err)
	}
}

func run(m *testing.M) error {
	ctx := context.Background()
	var err error
	if folder, err = os.MkdirTemp("", "drover-db-"); err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if server, err = postgres.Start(ctx, postgres.Options{Dir: folder, Disposable: true, Log: Quiet}); err != nil {
		return err
	}
	defer server.Stop()
	if err := create(ctx, pattern, "template1"); err != nil {
		return err
	}
	db, err := database.Open(ctx, server.URL(pattern), Quiet)
	if err != nil {
		return err
	}
	err = db.Migrate(ctx)
	db.Close()
	if err == nil {
		m.Run()
	}
	return err
}

func create(ctx context.Context, name, from string) error {
	conn, err := pgx.Connect(ctx, server.URL("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, "CREATE DATABASE "+name+" TEMPLATE "+from)
	return err
}

// URL returns the address of a new, migrated database.
func URL(t testing.TB) string { return copyOf(t, pattern) }

// EmptyURL returns the address of a new database with no schema.
func EmptyURL(t testing.TB) string { return copyOf(t, "template1") }

func copyOf(t testing.TB, from string) string {
	t.Helper()
	name := fmt.Sprintf("test%d", databases.Add(1))
	if err := create(t.Context(), name, from); err != nil {
		t.Fatal(err)
	}
	return reachable(name)
}

// reachable names the socket by its real path, so that a child process can use the address too.
func reachable(database string) string {
	return "postgres:///" + database + "?" + url.Values{"host": {folder}, "port": {"5432"}, "user": {"drover"}}.Encode()
}

// Connect opens a database, as one more server would, until the test ends.
func Connect(t testing.TB, url string) *database.DB {
	t.Helper()
	db, err := database.Open(t.Context(), url, Quiet)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(db.Close)
	Background(t, db.Hints.Run)
	return db
}

// New returns a new, migrated database.
func New(t testing.TB) *database.DB { return Connect(t, URL(t)) }

// Background runs a service's loop until the test ends.
func Background(t testing.TB, run func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		if err := run(ctx); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
}

// Admin returns an actor who may do anything, in the default domain.
func Admin(t testing.TB, db *database.DB) models.Actor {
	t.Helper()
	var domain models.Domain
	if err := db.Read(t.Context()).Take(&domain, "name = ?", models.DefaultDomain).Error; err != nil {
		t.Fatal(err)
	}
	return models.System(domain.ID)
}
