package cli

import (
	"context"
	"errors"
	"io"
	"log/slog"

	"github.com/spf13/cobra"
)

// BackupOptions are the argument and flags of backup and restore.
type BackupOptions struct {
	File, DataDir, DatabaseURL string
	// Move says that nothing has happened since the backup was made.
	Move bool
	Out  io.Writer
	Log  *slog.Logger
}

// backupCommand makes cmd one that works on a data folder, and not through the API.
func backupCommand(cmd *cobra.Command, opts *BackupOptions, run func(context.Context, BackupOptions) error) *cobra.Command {
	cmd.Args = arguments(1, 1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if args[0] == "-" {
			return errors.New("a backup is checked as a whole, so it cannot go through a pipe: name a file")
		}
		opts.File, opts.Out, opts.Log = args[0], cmd.OutOrStdout(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
		return run(cmd.Context(), *opts)
	}
	cmd.Flags().StringVar(&opts.DataDir, "data", defaultServerData(), "the server's data `folder`")
	cmd.Flags().StringVar(&opts.DatabaseURL, "database-url", "", "the `URL` of the server's PostgreSQL, if that is not the private one")
	return cmd
}

func newBackupCommand(run func(context.Context, BackupOptions) error) *cobra.Command {
	return backupCommand(&cobra.Command{
		Use: "backup FILE", Short: "Write the database and the master key to one file",
		Long: "Writes one moment of the database, the master key and the first tokens to a file that only you can read.\n" +
			"Run it on the server's machine, as its user; the server may be running or stopped.\n" +
			"It replaces an earlier backup once the new one is whole. The files of images are not in it.",
	}, &BackupOptions{}, run)
}

func newRestoreCommand(run func(context.Context, BackupOptions) error) *cobra.Command {
	var opts BackupOptions
	cmd := backupCommand(&cobra.Command{
		Use: "restore FILE", Short: "Make a data folder and a database out of a backup",
		Long: "Checks a backup, and loads it into an empty data folder and its private database, or an empty outside one.\n" +
			"Run it as the server's user. The server then starts frozen: see `drover review`.",
	}, &opts, run)
	cmd.Flags().BoolVar(&opts.Move, "move", false, "say that no server has run since the backup, so that work under way can go on")
	return cmd
}
