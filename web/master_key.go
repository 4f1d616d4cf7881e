package web

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"drover/handlers/cli"
	"drover/models"
	"drover/services/backup"
	"drover/services/database"
	"drover/services/database/postgres"
	"drover/services/secrets"
)

// RotateKey replaces the master key of a server on this machine, whether or not it is running.
func RotateKey(ctx context.Context, opts cli.KeyOptions) error {
	dir, err := filepath.Abs(opts.DataDir)
	if err != nil {
		return err
	}
	at := backup.Source{Dir: dir, Address: postgres.Address{URL: opts.DatabaseURL}}
	if opts.DatabaseURL == "" {
		release, err := reachPrivate(ctx, &at, opts.Log)
		if err != nil {
			return err
		}
		defer release()
	}
	db, err := database.Open(ctx, at.Address.URL, opts.Log)
	if err != nil {
		return err
	}
	defer db.Close()
	// This build knows the sealed columns of its own schema only.
	if _, behind, err := db.Schema(ctx); err != nil {
		return err
	} else if behind {
		return errors.New("no server of this version has run on that database: check --database-url, or start one first")
	}
	path := filepath.Join(dir, backup.KeyFile)
	done, err := secrets.RotateKey(ctx, db, path, opts.Wait)
	if err != nil {
		return err
	}
	if done.Resealed > 0 {
		fmt.Fprintf(opts.Out, "Sealed %s with a new key, which is in %s.\n", models.Count(done.Resealed, "value"), path)
	} else {
		fmt.Fprintf(opts.Out, "Everything was sealed with the newest key in %s already, which now has only that.\n", path)
	}
	fmt.Fprintf(opts.Out, "Copy it to any server that has its own copy, and make a backup.\nThe old key is in %s, for older dumps: delete it if you keep none.\n", done.Retired)
	return nil
}
