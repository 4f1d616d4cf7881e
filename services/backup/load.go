package backup

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"

	"drover/models"
	"drover/services/database"
	"drover/services/database/postgres"
)

// note is what a restore leaves for the first server to start. It has a table of its
// own, so that it fits a backup of any schema.
type note struct {
	Backup models.Backup `json:"backup"`
	Moved  bool          `json:"moved"`
}

// ending commits with the data, so that no restored database is ever unfrozen.
const ending = `
RESET ALL;
UPDATE installation SET epoch = epoch + 1, frozen_at = now(), frozen_by = 'drover', frozen_reason = 'restored from a backup';
CREATE TABLE IF NOT EXISTS restoring (note text NOT NULL);
INSERT INTO restoring VALUES (convert_from(decode('%x', 'hex'), 'UTF8'));
ANALYZE;
COMMIT;
`

// Fits refuses a database that the backup cannot be loaded into.
func (f *File) Fits(ctx context.Context, to postgres.Address) error {
	db, err := database.Open(ctx, to.URL, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	defer db.Close()
	var major int
	var table string
	// What an extension has brought belongs to nobody.
	err = db.Read(ctx).Raw(`
		SELECT current_setting('server_version_num')::int / 10000, COALESCE(min(c.relname), '') FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p', 'v', 'm') AND n.nspname <> 'information_schema' AND NOT starts_with(n.nspname, 'pg_')
			AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')`).Row().Scan(&major, &table)
	switch {
	case err != nil:
		return err
	case table != "":
		return fmt.Errorf("the database is not empty: it has the table %s. Restore into a new one", table)
	case major < f.Postgres:
		return fmt.Errorf("the backup is of PostgreSQL %d, and cannot go into the older %d", f.Postgres, major)
	}
	return nil
}

// Load fills an empty database in one transaction, raises its epoch and freezes it.
// Moved says that nothing has happened since the backup was made.
func (f *File) Load(ctx context.Context, to postgres.Address, moved bool) error {
	restorer, err := postgres.FindClient("pg_restore", f.Dumper)
	if err != nil {
		return err
	}
	info, err := f.file.Stat()
	if err != nil {
		return err
	}
	left, err := json.Marshal(note{here(f.Header, f.file.Name(), info.Size()), moved})
	if err != nil {
		return err
	}
	// pg_restore would commit by itself. So psql runs its script, and gets a COMMIT only after all of that.
	load, err := restorer.Beside("psql").Connect(ctx, to, "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse")
	if err != nil {
		return err
	}
	script, err := load.StdinPipe()
	if err != nil {
		return err
	}
	if err := load.Start(); err != nil {
		return err
	}
	if _, err = io.WriteString(script, "BEGIN;\n"); err == nil {
		err = f.unpack(ctx, restorer, script)
	}
	if err == nil {
		_, err = fmt.Fprintf(script, ending, left)
	}
	_ = script.Close() // psql's status tells
	// If psql gave up, the broken pipe is no news.
	return cmp.Or(postgres.Failure(load, load.Wait()), err)
}

// newerSetting is in the preamble that pg_restore 17 and later write, and older servers refuse it.
const newerSetting = "SET transaction_timeout = 0;\n"

// unpack writes the dump as SQL.
func (f *File) unpack(ctx context.Context, restorer postgres.Client, out io.Writer) error {
	cmd := restorer.Command(ctx, "--no-owner", "--no-privileges", "--no-comments", "--no-tablespaces", "--file=-")
	cmd.Stdin = io.NewSectionReader(f.dump, 0, f.dump.Size())
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	preamble, _ := io.ReadAll(io.LimitReader(pipe, 2048)) // the copy meets any error again
	_, err = io.Copy(out, io.MultiReader(bytes.NewReader(bytes.Replace(preamble, []byte(newerSetting), nil, 1)), pipe))
	_ = pipe.Close() // this ends a pg_restore that nobody reads
	return cmp.Or(err, postgres.Failure(cmd, cmd.Wait()))
}
