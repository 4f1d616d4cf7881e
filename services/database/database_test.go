package database_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"drover/services/database"
	"drover/services/database/dbtest"
	"drover/services/fleettest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func must[T any](value T, err error) func(testing.TB) T { return fleettest.Must(value, err) }

func exec(t *testing.T, db *database.DB, sql string, args ...any) {
	t.Helper()
	if err := db.Read(t.Context()).Exec(sql, args...).Error; err != nil {
		t.Fatal(err)
	}
}

func scan[T any](t *testing.T, db *database.DB, sql string, args ...any) (result T) {
	t.Helper()
	if err := db.Read(t.Context()).Raw(sql, args...).Scan(&result).Error; err != nil {
		t.Fatal(err)
	}
	return result
}

func TestServersThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	url := dbtest.EmptyURL(t)
	var servers sync.WaitGroup
	for range 4 {
		db := dbtest.Connect(t, url)
		servers.Go(func() {
			if err := db.Migrate(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	servers.Wait()
	if n := scan[int](t, dbtest.Connect(t, url), "SELECT count(*) FROM domains, installation"); n != 1 {
		t.Errorf("there are %d default domains", n)
	}
}

func TestANewerSchemaIsRefused(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	exec(t, db, "INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
	if err := db.Migrate(t.Context()); err == nil || !strings.Contains(err.Error(), "from a newer Drover") {
		t.Errorf("got %v", err)
	}
}

func TestErrorsDoNotQuoteThePassword(t *testing.T) {
	t.Parallel()
	for _, url := range []string{"postgres://me:hunter2@[bad", "postgres://me:hunter2@/db?host=" + t.TempDir()} {
		if _, err := database.Open(t.Context(), url, dbtest.Quiet); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v", url, err)
		}
	}
}

func TestADatabaseInAnotherEncodingIsRefused(t *testing.T) {
	t.Parallel()
	url := dbtest.EmptyURL(t)
	db := dbtest.Connect(t, url)
	name := scan[string](t, db, "SELECT current_database()")
	exec(t, db, "CREATE DATABASE latin_"+name+" TEMPLATE template0 ENCODING 'LATIN1' LOCALE 'C'")
	latin, err := database.Open(t.Context(), strings.Replace(url, name, "latin_"+name, 1), dbtest.Quiet)
	if err == nil {
		latin.Close()
	}
	if err == nil || !strings.Contains(err.Error(), "UTF8") {
		t.Errorf("got %v", err)
	}
}

// Code that takes a lock and then reads relies on seeing what the lock's last holder wrote.
func TestAStricterDefaultIsolationIsOverridden(t *testing.T) {
	t.Parallel()
	url := dbtest.EmptyURL(t)
	db := dbtest.Connect(t, url)
	exec(t, db, "ALTER DATABASE "+scan[string](t, db, "SELECT current_database()")+" SET default_transaction_isolation = 'repeatable read'")
	if got := scan[string](t, dbtest.Connect(t, url), "SHOW transaction_isolation"); got != "read committed" {
		t.Errorf("the isolation is %s", got)
	}
}

func TestADeadlockedTransactionRunsAgain(t *testing.T) {
	t.Parallel()
	db := dbtest.New(t)
	exec(t, db, "CREATE TABLE done (name text)")
	var holding, both sync.WaitGroup
	holding.Add(2)
	for first, second := range map[string]string{"a": "b", "b": "a"} {
		meet := sync.OnceFunc(func() { holding.Done(); holding.Wait() })
		both.Go(func() {
			err := db.Transact(t.Context(), func(tx *database.Tx) error {
				err := errors.Join(tx.Exec("INSERT INTO done VALUES (?)", first).Error, tx.Lock(first))
				meet()
				return errors.Join(err, tx.Lock(second))
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	both.Wait()
	if got := scan[string](t, db, "SELECT string_agg(name, ' ' ORDER BY name) FROM done"); got != "a b" {
		t.Errorf("committed %q", got)
	}
}
