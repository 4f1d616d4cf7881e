package web

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"drover/handlers/cli"
	"drover/models/protocol"
	"drover/services/agent/durable"
	"drover/services/auth"
	"drover/services/backup"
	"drover/services/database"
	"drover/services/database/postgres"
	"drover/services/secrets"
)

const (
	lockFile       = "server.lock"
	postgresFolder = "postgres"
)

var errInUse = errors.New("another server is using")

// dataFolder is the server's --data.
type dataFolder struct {
	path string
	lock *flock.Flock
}

// openDataFolder makes the folder if need be. Servers can share one only if it holds no database.
func openDataFolder(path string, exclusive bool) (*dataFolder, error) {
	path, err := filepath.Abs(path)
	if err == nil {
		err = durable.Mkdir(path)
	}
	if err != nil {
		return nil, fmt.Errorf("make the data folder: %w", err)
	}
	f := &dataFolder{path: path, lock: flock.New(filepath.Join(path, lockFile))}
	if !exclusive {
		return f, nil
	}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the data folder: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("%w %s", errInUse, path)
	}
	return f, nil
}

func (f *dataFolder) close() { _ = f.lock.Close() }

func (f *dataFolder) file(name string) string { return filepath.Join(f.path, name) }

func (f *dataFolder) read(name string) (string, error) {
	text, err := os.ReadFile(f.file(name))
	return strings.TrimSpace(string(text)), err
}

func (f *dataFolder) write(name, text string) error {
	return durable.Write(f.file(name), []byte(strings.TrimSpace(text)+"\n"), 0o600)
}

// openDatabase returns the migrated database, private unless the options name one, and what closes it.
func (f *dataFolder) openDatabase(ctx context.Context, opts cli.ServerOptions) (*database.DB, func(), error) {
	if _, err := os.Lstat(f.file(unfinishedFile)); err == nil {
		return nil, nil, fmt.Errorf("a restore into %s has not finished: wait for it, or run `drover restore` again", f.path)
	}
	at, stop := postgres.Address{URL: opts.DatabaseURL}, func() {}
	if at.URL == "" {
		private, err := postgres.Start(ctx, postgres.Options{Dir: f.file(postgresFolder), Log: opts.Log})
		if err != nil {
			return nil, nil, err
		}
		at, stop = private.Address(), private.Stop
	}
	db, err := database.Open(ctx, at.URL, opts.Log)
	if err != nil {
		stop()
		return nil, nil, err
	}
	closeAll := func() {
		db.Close()
		stop()
	}
	if opts.DatabaseURL == "" {
		var path string
		if path, err = backup.BeforeMigration(ctx, backup.Source{DB: db, Address: at, Dir: f.path, Stopped: true}); path != "" {
			opts.Log.Info("backed the database up before migrating it", "file", path)
		}
	}
	if err == nil {
		err = db.Migrate(ctx)
	}
	if err != nil {
		closeAll()
		return nil, nil, err
	}
	return db, closeAll, nil
}

// furnish leaves what client commands and people need, and reports whether the database was new.
// Whoever can start the server owns it, so a missing admin token is simply made again.
func (f *dataFolder) furnish(ctx context.Context, tokens *auth.Service, authority *secrets.Authority, url string) (bool, error) {
	// A forgotten --database-url must not put an empty Drover in the real one's place, which agents would take for their deletion.
	if known, err := f.read(backup.AuthorityFile); err == nil && !authority.Wrote([]byte(known)) {
		return false, fmt.Errorf("%s belongs to another database: check --database-url, or, to start afresh with this one, delete %s",
			f.path, f.file(backup.AuthorityFile))
	}
	_, err := os.Stat(f.file(cli.AdminTokenFile))
	first, err := tokens.SetUp(ctx, errors.Is(err, fs.ErrNotExist), func(made auth.FirstTokens) error {
		if made.Join != "" {
			if err := f.write(cli.JoinTokenFile, made.Join); err != nil {
				return err
			}
		}
		return f.write(cli.AdminTokenFile, made.Admin)
	})
	if err != nil {
		return false, fmt.Errorf("make the first tokens: %w", err)
	}
	return first, errors.Join(f.write(cli.URLFile, url), f.trust(authority))
}

// trust writes the authority's certificates, and puts their fingerprints on the folder's tokens.
func (f *dataFolder) trust(authority *secrets.Authority) error {
	for _, name := range []string{cli.AdminTokenFile, cli.JoinTokenFile} {
		token, err := f.read(name)
		secret, _ := protocol.SplitToken(token)
		if fresh := protocol.PinToken(secret, authority.Trusted()); secret != "" && fresh != token {
			err = f.write(name, fresh)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return f.write(backup.AuthorityFile, authority.PEM())
}
