package cli

import (
	"time"

	"github.com/spf13/cobra"

	"drover/models/spec"
	"drover/services/agent/supervisor/demoplugin"
)

func newDemoPluginCommand() *cobra.Command {
	var cfg demoplugin.Config
	var every spec.Duration
	cmd := &cobra.Command{
		Use:    "demo-plugin",
		Short:  "Be a small plugin",
		Long:   "Serves its version and pid as JSON on $HOST:$PORT, and prints a line for each request but those for " + demoplugin.HealthPath + ".",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg.Every = time.Duration(every)
			return exitStatus(demoplugin.Run(cmd.Context(), cfg, cmd.OutOrStdout()))
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&cfg.Version, "version", "1.0", "the `version` to answer with")
	flags.StringVar(&cfg.Message, "message", "", "print this `text` first, with $NAME replaced from the environment")
	flags.IntVar(&cfg.Crash, "crash", 0, "exit at once with this `status`")
	flags.BoolVar(&cfg.Deaf, "deaf", false, "never listen")
	flags.TextVar(&every, "every", every, "print a line this often, as in `3s`")
	return cmd
}
