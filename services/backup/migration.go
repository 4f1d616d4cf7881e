package backup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/services/agent/durable"
)

// keptBeforeMigrations is how many such backups a data folder keeps.
const keptBeforeMigrations = 3

// BeforeMigration backs a database up into the data folder if it is about to be migrated, and returns the file if so.
// The caller holds the folder's lock.
func BeforeMigration(ctx context.Context, from Source) (path string, err error) {
	schema, behind, err := from.DB.Schema(ctx)
	if err != nil || schema == 0 || !behind {
		return "", err
	}
	// A first start that was cut short has neither data nor a key.
	var used bool
	if err := from.DB.Read(ctx).Raw("SELECT set_up_at IS NOT NULL FROM installation").Scan(&used).Error; err != nil || !used {
		return "", err
	}
	dir := filepath.Join(from.Dir, "backups")
	// One name for each schema, so that a migration which keeps failing does not push the others out.
	path = filepath.Join(dir, fmt.Sprintf("schema-%04d.backup", schema))
	if err = durable.Mkdir(dir); err == nil {
		_, _, err = Make(ctx, from, path)
	}
	if err != nil {
		return "", fmt.Errorf("the database is not migrated, because it could not be backed up first: %w", err)
	}
	return path, prune(dir, filepath.Base(path))
}

// prune removes all but the latest backups, and what a killed server left of one.
func prune(dir, newest string) error {
	entries, err := os.ReadDir(dir)
	kept := 1
	for _, entry := range slices.Backward(entries) {
		name := entry.Name()
		if older, _ := filepath.Match("schema-[0-9][0-9][0-9][0-9].backup", name); older && name != newest {
			if kept++; kept <= keptBeforeMigrations {
				continue
			}
		} else if !strings.HasPrefix(name, ".schema-") {
			continue
		}
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return err
}
