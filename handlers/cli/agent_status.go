package cli

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"drover/models"
	"drover/services/agent"
)

func newAgentStatusCommand() *cobra.Command {
	var data string
	var output format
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
			return output.print(cmd.OutOrStdout(), status, func(out *screen) { drawAgentStatus(out, status) })
		},
	}
	declareAgentData(cmd, &data)
	output.declare(cmd)
	return cmd
}

func drawAgentStatus(out *screen, s agent.Status) {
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
	rows := [][]string{{"Agent:", state}}
	if s.Problem != "" {
		rows = append(rows, []string{"Problem:", s.Problem})
	}
	rows = append(rows,
		[]string{"Node:", fmt.Sprintf("%s (%s)", s.Name, s.NodeID)},
		[]string{"Server:", s.Server},
		[]string{"Root:", s.Root},
		[]string{"Checkpoint:", cmp.Or(s.Checkpoint, "none yet")},
		[]string{"Queued reports:", strconv.Itoa(s.QueuedReports)},
	)
	rows = append(rows, localSupervisorRows(s.Supervisor)...)
	for _, fault := range s.FactErrors {
		rows = append(rows, []string{"Fact error:", fault})
	}
	out.grid(rows...)
	localPauseTable.section(out, s.Pauses)
	drawLocalPlugins(out, s)
	out.line("")

	if len(s.Configurations) == 0 {
		out.line("No configuration applies to this node.")
		return
	}
	rows = [][]string{{"CONFIGURATION", "REVISION", "MODE", "NEXT RUN", "LAST RUN", "LAST RESULT"}}
	for _, c := range s.Configurations {
		var last, result string
		if c.Last != nil {
			last, result = humanize.Time(c.Last.Time), flagged(c.Last.String(), flagsOf(models.Assignment{Held: c.Last.Held, Restless: c.Last.Restless}))
		}
		rows = append(rows, []string{c.Name, strconv.Itoa(c.Revision), string(c.Mode), clockOr(c.NextRun, ""), last, result})
	}
	out.grid(rows...)
}
