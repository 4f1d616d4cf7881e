package web

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"drover/handlers/cli"
	"drover/models"
	"drover/services/agent/durable"
	"drover/services/backup"
	"drover/services/database"
	"drover/services/database/postgres"
)

// unfinishedFile is in a data folder for as long as a restore is at work on it.
const unfinishedFile = "restore.unfinished"

// Backup writes the database and the master key of a server on this machine to a file, whether or not it is running.
func Backup(ctx context.Context, opts cli.BackupOptions) error {
	dir, err := filepath.Abs(opts.DataDir)
	if err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, backup.KeyFile)); err != nil {
		return fmt.Errorf("cannot read the master key: %w. A backup is made on a server's machine, by its user, with its --data", err)
	}
	from := backup.Source{Dir: dir, Address: postgres.Address{URL: opts.DatabaseURL}}
	if opts.DatabaseURL == "" {
		release, err := reachPrivate(ctx, &from, opts.Log)
		if err != nil {
			return err
		}
		defer release()
	}
	if from.DB, err = database.Open(ctx, from.Address.URL, opts.Log); err != nil {
		return err
	}
	defer from.DB.Close()
	h, size, err := backup.Make(ctx, from, opts.File)
	if err != nil {
		return err
	}
	fmt.Fprintf(opts.Out, "Backed up %s to %s (%s).\nIt holds the master key, so keep it as safe as the server.\n", models.Count(h.Nodes, "node"), opts.File, humanize.IBytes(uint64(size)))
	if h.Images > 0 {
		fmt.Fprintf(opts.Out, "It does not hold the files of %s: copy the folder of images too.\n", models.Count(h.Images, "image"))
	}
	// A database that is full or read-only is when a backup matters most.
	if err := backup.Record(ctx, from.DB, h, opts.File, size); err != nil {
		opts.Log.Warn("the backup is whole, but the console will not show it", "error", err)
	}
	return nil
}

// reachPrivate fills in where a folder's own database is, and runs that if no server does.
func reachPrivate(ctx context.Context, from *backup.Source, log *slog.Logger) (release func(), err error) {
	dir := filepath.Join(from.Dir, postgresFolder)
	if !postgres.Exists(dir) {
		return nil, fmt.Errorf("%s has no private database: give the server's --database-url", from.Dir)
	}
	folder, err := openDataFolder(from.Dir, true)
	if errors.Is(err, errInUse) {
		from.Address, release, err = postgres.Attach(dir)
		return release, err
	} else if err != nil {
		return nil, err
	}
	private, err := postgres.Start(ctx, postgres.Options{Dir: dir, Log: log})
	if err != nil {
		folder.close()
		return nil, err
	}
	from.Address, from.Stopped = private.Address(), true
	return func() {
		private.Stop()
		folder.close()
	}, nil
}

// Restore makes a data folder and a database out of a backup. If it fails, both are left as they were.
func Restore(ctx context.Context, opts cli.BackupOptions) (err error) {
	file, err := backup.Open(opts.File)
	if err != nil {
		return err
	}
	defer file.Close()
	if opts.Move && !file.Stopped {
		return errors.New("--move needs a backup that was made with every server stopped, and one was running: stop it and back up again, or leave --move out")
	}
	_, missing := os.Lstat(opts.DataDir)
	// The first look keeps a lock file out of a folder that is not Drover's.
	if err := vacant(opts.DataDir); err != nil {
		return err
	}
	folder, err := openDataFolder(opts.DataDir, true)
	if err != nil {
		return err
	}
	defer folder.close()
	if err := vacant(folder.path); err != nil {
		return err
	}
	if err := folder.restore(ctx, file, opts); err != nil {
		err = errors.Join(err, folder.clear(), os.Remove(folder.file(lockFile)))
		if missing != nil {
			err = errors.Join(err, os.Remove(folder.path))
		}
		return err
	}
	fmt.Fprintf(opts.Out, "Restored %s as of %s into %s.\n", models.Count(file.Nodes, "node"), file.MadeAt.Local().Format(time.DateTime), folder.path)
	if file.Images > 0 {
		fmt.Fprintf(opts.Out, "A backup does not hold the files of images, of which this one knows %d: copy their folder, or add them again.\n", file.Images)
	}
	fmt.Fprint(opts.Out, "\nMake sure that the old server stays stopped, and start this one at the same address.\n"+
		"It starts frozen: `drover review` shows how the fleet differs, and `drover resume` goes on.\n")
	return nil
}

// restored names what a restore makes in a data folder.
func restored() []string { return append([]string{postgresFolder}, backup.FolderFiles...) }

// vacant refuses a folder that holds anything but images, or what an unfinished restore has left.
func vacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	_, noRestore := os.Lstat(filepath.Join(dir, unfinishedFile))
	for _, entry := range entries {
		name := entry.Name()
		if !slices.Contains([]string{"images", "lost+found", lockFile, unfinishedFile}, name) && (noRestore != nil || !leftByRestore(name)) {
			return fmt.Errorf("%s is not empty: it holds %s. Move it away, or give --data another folder", dir, name)
		}
	}
	return err
}

// leftByRestore also knows the temporary file of a write that was cut short.
func leftByRestore(name string) bool {
	return slices.ContainsFunc(restored(), func(made string) bool { return name == made || strings.HasPrefix(name, "."+made) })
}

func (f *dataFolder) restore(ctx context.Context, file *backup.File, opts cli.BackupOptions) error {
	if err := f.clear(); err != nil {
		return err
	}
	marker, err := os.Create(f.file(unfinishedFile))
	if err != nil {
		return err
	}
	if err := errors.Join(marker.Close(), durable.SyncDir(f.path)); err != nil {
		return err
	}
	to := postgres.Address{URL: opts.DatabaseURL}
	if to.URL == "" {
		private, err := postgres.Start(ctx, postgres.Options{Dir: f.file(postgresFolder), Log: opts.Log})
		if err != nil {
			return err
		}
		defer private.Stop()
		to = private.Address()
	}
	if err := file.Fits(ctx, to); err != nil {
		return err
	}
	for name, text := range file.Files {
		if err := f.write(name, text); err != nil {
			return err
		}
	}
	if err := file.Load(ctx, to, opts.Move); err != nil {
		return err
	}
	return errors.Join(os.Remove(f.file(unfinishedFile)), durable.SyncDir(f.path))
}

// clear removes what an unfinished restore has made, and its mark last.
func (f *dataFolder) clear() error {
	entries, err := os.ReadDir(f.path)
	for _, entry := range entries {
		if leftByRestore(entry.Name()) {
			err = errors.Join(err, os.RemoveAll(f.file(entry.Name())))
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(f.file(unfinishedFile))
}
