package cli

import (
	"errors"
	"net/http"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
)

func newNodeRotateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rotate [NODE...]", Short: "Have agents replace their credentials", Args: arguments(0, many),
		Long: "A node that is offline does so when it returns; `drover node list --rotating true` shows which have yet to.\n" +
			"Whoever is connected gets the new credential, so for one that was stolen use `drover node revoke`.",
		Example: "  drover node rotate --all\n  drover node rotate web-1 --settle",
	}
	var in spec.CredentialRotation
	cmd.Flags().StringVar(&in.Targets.Filter, "filter", "", "the nodes that match a `filter`, such as 'tag:web facts.cpus>8'")
	cmd.Flags().BoolVar(&in.Targets.All, "all", false, "all nodes")
	cmd.Flags().BoolVar(&in.Settle, "settle", false, "include cloned nodes: the machine that holds each keeps it, and its copies are shut out")
	return clientCommand(cmd, spec.PermitAdmin, func(s *session, args []string) error {
		if in.Targets.Nodes = args; in.Targets.Check() != nil {
			return errors.New("name some nodes, or give --filter or --all: one of the three")
		}
		return present(s, withJSON(http.MethodPost, "/credential-rotations", in), func(out *screen, r models.CredentialRotation) {
			if out.line("%s", r.Summary()); len(r.Cloned) > 0 {
				out.line("To shut out the copies of %s, add --settle.", someNodes(models.ReachOf(r.Cloned)))
			}
		})
	})
}

func newNodeRevokeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "revoke NODE", Short: "Shut out whoever has a node's credential", Args: arguments(1, 1),
		Long: "Its agent stops enforcing and leaves the machine as it is. The node keeps its tags and history.\n" +
			"A one-time token for `drover agent rejoin` is printed, and nothing else, on standard output.",
	}
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	return clientCommand(cmd, spec.PermitAdmin, func(s *session, args []string) error {
		node, err := fetch[models.Node](s.client, get(nodeNoun.path(args[0])))
		if err == nil && !*yes {
			err = s.confirm("Revoke the credential of " + node.value.Name + "? Its agent is shut out until someone rejoins it on the machine.")
		}
		if err != nil {
			return err
		}
		return present(s, request{method: http.MethodPost, path: nodeNoun.path(node.value.ID.String()) + "/revoke"}, func(out *screen, t models.IssuedToken) {
			s.note("On the machine, stop the agent, run `drover agent rejoin --join-token TOKEN` and start it. The token works once, until %s.", expiry(t.Token))
			out.line("%s", t.Secret)
		})
	})
}

func credentialState(n models.NodeDetail) string {
	switch c := n.Credential; {
	case !n.Enrolled:
		return "none"
	case c.RevokedAt != nil:
		return "revoked " + clock(*c.RevokedAt)
	case c.AskedAt != nil:
		return "to be rotated, asked " + clock(*c.AskedAt)
	case c.RotatedAt != nil:
		return "rotated " + clock(*c.RotatedAt)
	}
	return "never rotated"
}

func drawCopies(out *screen, n models.NodeDetail) {
	table[models.NodeCopy]{"REFUSED COPY,NOTICED", func(c models.NodeCopy) []string { return []string{c.Label(), clock(c.NoticedAt)} }}.section(out, n.Credential.Copies)
	if len(n.Credential.Copies) > 0 {
		out.line("Keep the machine that holds the node with `drover node rotate %s --settle`, or choose another with `drover node revoke %[1]s`.", shortID(n.ID))
	}
}
