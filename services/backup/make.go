package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/google/uuid"
	"gorm.io/gorm"

	"drover/models"
	"drover/models/migrations"
	"drover/models/protocol"
	"drover/services/database"
	"drover/services/database/postgres"
	"drover/services/events"
	"drover/services/secrets"
)

// The names of the master key and of the certificates to trust in a data folder.
const (
	KeyFile       = "master.key"
	AuthorityFile = "ca.pem"
)

// FolderFiles are what a backup takes from the data folder, if they are there.
// The server's address is not among them, or commands given the new folder would go to the old server.
var FolderFiles = []string{KeyFile, "admin.token", "join.token", AuthorityFile}

// Source is what is backed up.
type Source struct {
	DB      *database.DB
	Address postgres.Address
	// Dir is the data folder.
	Dir string
	// Stopped says that the caller knows that no server is running.
	Stopped bool
}

// errRotating means that the files changed as the moment was fixed, so that they may not be that moment's.
var errRotating = errors.New("the master key keeps changing; try again once its rotation is over")

// Make writes one moment of a database, with the key that opens it, to a file. Servers can go on meanwhile.
func Make(ctx context.Context, from Source, path string) (h Header, size int64, err error) {
	if err := replaceable(path); err != nil {
		return h, 0, err
	}
	schema, _, err := from.DB.Schema(ctx)
	if err != nil {
		return h, 0, err
	} else if schema == 0 {
		return h, 0, errors.New("the database holds no Drover: check --database-url")
	}
	for range 3 {
		size, err = database.View(ctx, from.DB, func(db *gorm.DB) (int64, error) {
			snapshot, err := from.fix(db, &h)
			if err != nil {
				return 0, err
			}
			dumper, err := postgres.FindClient("pg_dump", h.Postgres)
			if err != nil {
				return 0, err
			}
			h.Release, h.Schema, h.Dumper = protocol.Release, schema, dumper.Major
			return write(path, h, func(out io.Writer) error {
				cmd, err := dumper.Connect(ctx, from.Address, "--format=custom", "--compress=1", "--no-blobs", "--no-unlogged-table-data", "--snapshot="+snapshot)
				if err != nil {
					return err
				}
				cmd.Stdout = out
				return postgres.Failure(cmd, cmd.Run())
			})
		})
		if !errors.Is(err, errRotating) {
			break
		}
	}
	return h, size, err
}

// fix takes a transaction's snapshot, and fills in what the header says of that moment.
func (from Source) fix(db *gorm.DB, h *Header) (snapshot string, err error) {
	// The transaction idles for as long as the dump takes. The lock keeps the snapshot's weeks of history from being dropped.
	for _, statement := range []string{"SET LOCAL idle_in_transaction_session_timeout = 0", "LOCK events, reports IN ACCESS SHARE MODE"} {
		if err := db.Exec(statement).Error; err != nil {
			return "", err
		}
	}
	if h.Files, err = from.files(); err != nil {
		return "", err
	}
	err = db.Raw(`
		SELECT pg_export_snapshot(), now(), current_setting('server_version_num')::int / 10000, ? OR NOT EXISTS (SELECT FROM servers WHERE lease_until > now()),
			(SELECT count(*) FROM nodes), (SELECT count(*) FROM images WHERE state = 'ready')`, from.Stopped).
		Row().Scan(&snapshot, &h.MadeAt, &h.Postgres, &h.Stopped, &h.Nodes, &h.Images)
	if err != nil {
		return "", err
	}
	wrongKey := secrets.Verify(db, filepath.Join(from.Dir, KeyFile))
	if after, err := from.files(); err != nil {
		return "", err
	} else if !maps.Equal(after, h.Files) {
		return "", errRotating
	}
	return snapshot, wrongKey
}

func (from Source) files() (map[string]string, error) {
	files := map[string]string{}
	for _, name := range FolderFiles {
		if text, err := os.ReadFile(filepath.Join(from.Dir, name)); err == nil {
			files[name] = string(text)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

// Record tells the database, and each domain's timeline, of a backup. A database that awaits its migration is not told.
func Record(ctx context.Context, db *database.DB, h Header, path string, size int64) error {
	if h.Schema != migrations.Latest() {
		return nil
	}
	return db.Transact(ctx, func(tx *database.Tx) error {
		if err := setLast(tx, here(h, path, size)); err != nil {
			return err
		}
		return events.Announce(tx, models.System(uuid.Nil), models.Event{Kind: "drover.backed_up", Message: fmt.Sprintf("Backed Drover up, in %s", humanize.IBytes(uint64(size)))})
	})
}

// here describes a backup that is a file on this machine.
func here(h Header, path string, size int64) models.Backup {
	host, _ := os.Hostname() // the path stands alone
	if whole, err := filepath.Abs(path); err == nil {
		path = whole
	}
	return models.Backup{MadeAt: h.MadeAt, Host: models.Text(host, 255), File: models.Text(path, 4096), Bytes: size}
}

func setLast(tx *database.Tx, b models.Backup) error {
	return tx.Exec(`
		INSERT INTO last_backup (made_at, host, file, bytes) VALUES (?, ?, ?, ?)
		ON CONFLICT (only_row) DO UPDATE SET (made_at, host, file, bytes) = (excluded.made_at, excluded.host, excluded.file, excluded.bytes)
		WHERE last_backup.made_at < excluded.made_at`, b.MadeAt, b.Host, b.File, b.Bytes).Error
}
