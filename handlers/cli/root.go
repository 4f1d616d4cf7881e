// Package cli is the command tree.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Run runs the command that args name and returns its exit status.
func Run(args []string, servers Servers) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop; a second one is not caught.
	context.AfterFunc(ctx, stop)

	root := newRoot()
	root.AddCommand(newServeCommand(servers.Serve), newDemoCommand(servers.Demo))
	root.SetArgs(args)
	err := root.ExecuteContext(ctx)
	var status exitStatus
	switch {
	case err == nil:
		return 0
	case errors.As(err, &status):
		return int(status)
	default:
		fmt.Fprintln(root.ErrOrStderr(), "drover:", err)
		return 1
	}
}

// exitStatus ends a command that has already said all that it has to say.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:               "drover",
		Short:             "Keep machines in their declared state",
		Long:              "Drover keeps machines in their declared state.\n\nEvery flag can also be set in the environment: --database-url is DROVER_DATABASE_URL.",
		SilenceUsage:      true,
		SilenceErrors:     true,
		PersistentPreRunE: flagsFromEnvironment,
	}
	root.AddCommand(
		newStateCommand(),
		newAgentCommand(),
	)
	return root
}

// flagsFromEnvironment fills each flag that was not given from DROVER_<FLAG>.
func flagsFromEnvironment(cmd *cobra.Command, _ []string) error {
	var errs []error
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		name := "DROVER_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !f.Changed {
			if err := cmd.Flags().Set(f.Name, value); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", name, err))
			}
		}
	})
	return errors.Join(errs...)
}
