package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/services/agent"
	"drover/services/agent/systemd"
)

// installPatience is how long an installation tries to reach the server.
const installPatience = time.Minute

func newAgentInstallCommand() *cobra.Command {
	var flags agentFlags
	var prefix string
	cmd := &cobra.Command{
		Use:   "install",
		Short: "Enrol this machine and run the agent as a systemd service",
		Long: "Enrols this machine, copies this program to " + systemd.BinaryPath + ", and enables and starts " + systemd.Name + ".\n" +
			"Where the .deb or the .rpm is installed, it copies nothing and uses the package's program and unit.\n\n" +
			"The token is written nowhere. Repeating the command keeps the node, and replaces the program and the unit.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg := flags.config(cmd)
			service, err := agentService(&cfg, prefix)
			if err != nil {
				return err
			}
			if err := service.Check(); err != nil {
				return err
			}
			self, err := os.Executable()
			if err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), installPatience)
			defer cancel()
			node, err := agent.Enrol(ctx, cfg)
			if err != nil {
				return err
			}
			if err := service.Install(cmd.Context(), self); err != nil {
				return err
			}
			state := "is running: see `drover agent status`"
			if prefix != "" {
				state = "is enabled under " + service.Prefix + ", and not started"
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Enrolled as %s (%s).\n%s %s.\n", node.Name, node.NodeID, systemd.Name, state)
			return err
		},
	}
	flags.declare(cmd)
	cmd.Flags().StringVar(&prefix, "prefix", "", "install into the image at `DIR`, and enable the service without starting it")
	return cmd
}

// agentService describes the unit that runs cfg, and points cfg at the data folder as it is reached from here.
func agentService(cfg *agent.Config, prefix string) (systemd.Service, error) {
	var s systemd.Service
	for _, dir := range []*string{&prefix, &cfg.DataDir, &cfg.Root, &cfg.FactsDir} {
		if *dir != "" {
			var err error
			if *dir, err = filepath.Abs(*dir); err != nil {
				return s, err
			}
		}
	}
	s.Prefix, s.DataDir, cfg.Image = prefix, cfg.DataDir, prefix
	if cfg.DataDir == "" {
		s.DataDir, cfg.DataDir = systemAgentData, filepath.Join(prefix, systemAgentData)
	}
	// The agent remembers these, but one that is running has them changed only by its restart.
	if cfg.Server != "" {
		s.Args = append(s.Args, "--server="+strings.TrimSpace(cfg.Server))
	}
	if cfg.Root != "" {
		s.Args = append(s.Args, "--root="+cfg.Root)
	}
	if cfg.FactsDir != "" {
		s.Args = append(s.Args, "--facts-dir="+cfg.FactsDir)
	}
	if cfg.Observe || cfg.StopObserving {
		s.Args = append(s.Args, "--observe="+strconv.FormatBool(cfg.Observe))
	}
	s.Args = append(s.Args, supervisorArgs(*cfg)...)
	return s, nil
}
