package cli

import (
	"context"
	"io"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"drover/models/spec"
)

// KeyOptions are the flags of master-key rotate.
type KeyOptions struct {
	DataDir, DatabaseURL string
	// Wait is how long running servers have to get the new key.
	Wait time.Duration
	Out  io.Writer
	Log  *slog.Logger
}

func newMasterKeyCommand(rotate func(context.Context, KeyOptions) error) *cobra.Command {
	var opts KeyOptions
	// It outlasts the lease of a server that has just died.
	wait := spec.Duration(20 * time.Second)
	cmd := &cobra.Command{
		Use: "rotate", Short: "Seal everything anew with a new master key", Args: arguments(0, 0),
		Long: "Replaces master.key, and seals the authority and every secret anew. No node sees a change.\n" +
			"Run it on a server's machine; servers may be running or stopped. If others have their own copies of the\n" +
			"file, it says where to copy it. If it is cut short, run it again: it goes on where it stopped.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			opts.Wait, opts.Out, opts.Log = time.Duration(wait), cmd.OutOrStdout(), slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			return rotate(cmd.Context(), opts)
		},
	}
	cmd.Flags().StringVar(&opts.DataDir, "data", defaultServerData(), "the server's data `folder`")
	cmd.Flags().StringVar(&opts.DatabaseURL, "database-url", "", "the `URL` of the server's PostgreSQL, if that is not the private one")
	cmd.Flags().TextVar(&wait, "timeout", wait, "the `time` that running servers have to get the new key")
	return noun{name: "master-key", plural: "key"}.command("Rotate the key that seals the authority and the secrets", cmd)
}
