package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"drover/services/agent"
)

func newAgentRejoinCommand() *cobra.Command {
	var flags agentFlags
	cmd := &cobra.Command{
		Use: "rejoin", Short: "Enrol a stopped agent again, with a new credential", Args: cobra.NoArgs,
		Long: "With the token from `drover node revoke` it is the same node again. With a join token it is a new one,\n" +
			"as a cloned machine or that of a deleted node should be. Its settings stay. Start the agent afterwards.",
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			cfg := flags.config(cmd)
			if cfg.DataDir, err = agentData(cfg.DataDir); err != nil {
				return err
			}
			ctx, cancel := context.WithTimeout(cmd.Context(), installPatience)
			defer cancel()
			node, err := agent.Rejoin(ctx, cfg)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Enrolled as %s (%s). Start the agent.\n", inert(node.Name), node.NodeID)
			return err
		},
	}
	cmd.Flags().StringVar(&flags.cfg.JoinToken, "join-token", "", "the `token` that admits this machine")
	cmd.Flags().StringVar(&flags.cfg.Server, "server", "", "the server's `URL` (default: as before)")
	cmd.Flags().StringVar(&flags.cfg.Name, "name", "", "the `name` of a new node (default: the host name)")
	cmd.Flags().StringArrayVar(&flags.cfg.Tags, "tag", nil, "a `tag` of a new node; may be repeated")
	declareAgentData(cmd, &flags.cfg.DataDir)
	return cmd
}

func newAgentTrustCommand() *cobra.Command {
	var data string
	cmd := &cobra.Command{
		Use: "trust FINGERPRINT", Short: "Have a stopped agent know its server by another authority", Args: arguments(1, 1),
		Long: "It is for an agent that missed a rotation of the certificate authority. `drover authority show` prints the fingerprint.",
		RunE: func(cmd *cobra.Command, args []string) error {
			dir, err := agentData(data)
			if err == nil {
				err = agent.Trust(cmd.Context(), dir, args[0])
			}
			if err == nil {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), "Stored. Start the agent.")
			}
			return err
		},
	}
	declareAgentData(cmd, &data)
	return cmd
}
