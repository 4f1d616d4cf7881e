package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"drover/models/spec"
	"drover/services/agent"
)

func newAgentStatusCommand() *cobra.Command {
	var data, format string
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the agent's checkpoint, timers and last results",
		Long:  "Shows the agent's checkpoint, timers and last results. It reads the data folder, so it also works when the agent is stopped or offline.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := agentData(data)
			if err != nil {
				return err
			}
			status, err := agent.ReadStatus(dir)
			if err != nil {
				return err
			}
			out := cmd.OutOrStdout()
			switch strings.ToLower(strings.TrimSpace(format)) {
			case "table":
				return printAgentStatus(out, status)
			case "json":
				enc := json.NewEncoder(out)
				enc.SetIndent("", "  ")
				return enc.Encode(status)
			case "yaml":
				text, err := spec.YAML(status)
				if err == nil {
					_, err = out.Write(text)
				}
				return err
			default:
				return fmt.Errorf("--output is table, json or yaml, not %q", format)
			}
		},
	}
	declareAgentData(cmd, &data)
	cmd.Flags().StringVarP(&format, "output", "o", "table", "the `format`: table, json or yaml")
	return cmd
}

func printAgentStatus(out io.Writer, s agent.Status) error {
	state := "stopped"
	switch {
	case s.Connected:
		state = "running, connected"
	case s.Running:
		state = "running, not connected"
	}
	if s.Observe {
		state += ", observing only"
	}
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(w, "Agent:\t%s\n", state)
	if s.Problem != "" {
		fmt.Fprintf(w, "Problem:\t%s\n", s.Problem)
	}
	fmt.Fprintf(w, "Node:\t%s (%s)\nServer:\t%s\nRoot:\t%s\n", s.Name, s.NodeID, s.Server, s.Root)
	fmt.Fprintf(w, "Checkpoint:\t%s\nQueued reports:\t%d\n\n", cmp.Or(s.Checkpoint, "none yet"), s.QueuedReports)

	if len(s.Configurations) == 0 {
		fmt.Fprintln(w, "No configuration applies to this node.")
		return w.Flush()
	}
	fmt.Fprintln(w, "CONFIGURATION\tREVISION\tMODE\tNEXT RUN\tLAST RUN\tLAST RESULT")
	for _, c := range s.Configurations {
		next, last, result := "-", "-", "-"
		if c.NextRun != nil {
			next = c.NextRun.Local().Format(time.DateTime)
		}
		if c.Last != nil {
			last, result = humanize.Time(c.Last.Time), c.Last.String()
		}
		fmt.Fprintf(w, "%s\t%d\t%s\t%s\t%s\t%s\n", c.Name, c.Revision, c.Mode, next, last, result)
	}
	return w.Flush()
}
