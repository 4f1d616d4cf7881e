package cli

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"drover/services/agent"
	"drover/services/agent/facts"
)

// systemAgentData is the data folder of an agent that runs as root.
const systemAgentData = "/var/lib/drover-agent"

func newAgentCommand() *cobra.Command {
	var flags agentFlags
	cmd := &cobra.Command{
		Use:   "agent",
		Short: "Keep this machine in its declared state",
		Long: "Enrols this machine with a server, then keeps it in its declared state, also while the server is away.\n\n" +
			"The token is needed only once and is never stored. --server, --root, --facts-dir, --observe and the --supervisor flags are remembered.",
		Example: "  drover agent --server https://drover.example.com:8420 --join-token TOKEN --tag web",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg := flags.config(cmd)
			var err error
			if cfg.DataDir, err = agentData(cfg.DataDir); err != nil {
				return err
			}
			cfg.OwnProcess = true
			return agent.Run(cmd.Context(), cfg)
		},
	}
	flags.declare(cmd)
	cmd.AddCommand(newAgentStatusCommand(), newAgentPauseCommand(), newAgentResumeCommand(), newAgentInstallCommand(), newAgentRunWithCommand())
	cmd.AddCommand(newAgentRejoinCommand(), newAgentTrustCommand())
	return cmd
}

// agentFlags are those that running and installing an agent share.
type agentFlags struct{ cfg agent.Config }

func (f *agentFlags) declare(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.cfg.Server, "server", "", "the server's `URL`")
	flags.StringVar(&f.cfg.JoinToken, "join-token", "", "the `token` that admits this machine; ignored once enrolled")
	flags.StringVar(&f.cfg.Root, "root", "", "put every managed path under `DIR`")
	flags.StringVar(&f.cfg.Name, "name", "", "the `name` to enrol with (default: the host name)")
	flags.StringArrayVar(&f.cfg.Tags, "tag", nil, "a `tag` to enrol with; may be repeated")
	flags.BoolVar(&f.cfg.Observe, "observe", false, "report drift but change nothing, until run with --observe=false")
	declareSupervisor(cmd, &f.cfg)
	declareFactsDir(cmd, &f.cfg.FactsDir)
	declareAgentData(cmd, &f.cfg.DataDir)
}

func declareFactsDir(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "facts-dir", "", "read custom facts from `DIR` (default: "+facts.SystemFolder+", under --root)")
}

func (f *agentFlags) config(cmd *cobra.Command) agent.Config {
	cfg := f.cfg
	cfg.StopObserving = cmd.Flags().Changed("observe") && !cfg.Observe
	cfg.Log = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	return cfg
}

func declareAgentData(cmd *cobra.Command, dir *string) {
	cmd.Flags().StringVar(dir, "data", "", "keep the agent's own files in `DIR` (default: "+systemAgentData+" as root, else ~/.local/state/drover-agent)")
}

// agentData returns the absolute path of the data folder, given what --data said.
func agentData(dir string) (string, error) {
	if dir != "" || os.Geteuid() == 0 {
		return filepath.Abs(cmp.Or(dir, systemAgentData))
	}
	state := os.Getenv("XDG_STATE_HOME")
	if !filepath.IsAbs(state) {
		home, err := os.UserHomeDir()
		if err != nil {
			return "", fmt.Errorf("%w: give --data", err)
		}
		state = filepath.Join(home, ".local", "state")
	}
	return filepath.Join(state, "drover-agent"), nil
}
