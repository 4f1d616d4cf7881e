package cli

import (
	"log/slog"

	"github.com/spf13/cobra"

	"drover/services/agent/beside"
)

func newAgentRunWithCommand() *cobra.Command {
	var cfg beside.Config
	cmd := &cobra.Command{
		Use:   "run-with [-- COMMAND...]",
		Short: "Run a container's command with an agent beside it",
		Long: "Runs a command and an agent, as the first process of a container. Drover starts the containers that it makes this way.\n\n" +
			"Signals go to the command, and the exit status is the command's. With no command, it runs until it is stopped.\n" +
			"The agent must be enrolled already, or have an invitation in its data folder.",
		Example: "  drover agent run-with --user www-data -- httpd -f",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if cfg.DataDir, err = agentData(cfg.DataDir); err != nil {
				return err
			}
			cfg.Command, cfg.Log = args, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
			return exitStatus(beside.Run(cfg))
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().StringVar(&cfg.User, "user", "", "run the command as `USER[:GROUP]`, by name or id")
	declareAgentData(cmd, &cfg.DataDir)
	return cmd
}
