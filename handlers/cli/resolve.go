package cli

import (
	"cmp"
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
)

func newResolveCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "resolve CONFIGURATION NODE", Short: "Show a configuration as one node gets it, and where each value came from", Args: arguments(2, 2),
		Long: "The server works it out from the node's last facts, with each secret masked. The node need not be online, or a target.",
	}
	return clientCommand(cmd, spec.PermitRead, func(s *session, args []string) error {
		r := get(configurationNoun.path(args[0]) + "/resolution")
		r.query = url.Values{"node": {args[1]}}
		return present(s, r, drawResolution)
	})
}

func drawResolution(out *screen, r models.Resolution) {
	out.grid(
		[]string{"Node:", r.Node.Name},
		[]string{"Configuration:", fmt.Sprintf("%s, revision %d, with %s", r.Configuration, r.Revision, r.Template)},
		[]string{"Target:", cmp.Or(r.Reason, "no; this is what it would get")},
	)
	var rows [][]string
	for _, p := range r.Parameters {
		rows = append(rows, []string{p.Name, p.Value.Text(), p.Source})
		for _, hidden := range p.Hides {
			rows = append(rows, []string{"  in place of", hidden.Value.Text(), hidden.Source})
		}
	}
	table[[]string]{"PARAMETER,VALUE,FROM", func(row []string) []string { return row }}.section(out, rows)
	if out.line(""); r.Fault != "" {
		out.line("It cannot be resolved for this node:")
		out.block("    ", r.Fault)
		return
	}
	_, text := withYAML(struct{ States []spec.State }{r.States})
	out.block("", text)
}
