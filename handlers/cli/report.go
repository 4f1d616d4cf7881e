package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
	"drover/services/states"
)

func newReportCommand() *cobra.Command {
	n := noun{name: "report", plural: "reports", reads: spec.PermitRead}
	return n.command("Show what runs found and changed",
		listVerb(n, states.ReportSchema, table[models.Report]{"ID,TIME,NODE,CONFIGURATION,STATUS,MESSAGE", func(r models.Report) []string {
			return []string{r.ID.String(), clock(r.Time), r.NodeName, r.Configuration, string(r.Status), r.Message}
		}}),
		showVerb(n, "Show the report with this whole id, and its diffs", drawReport),
	)
}

func drawReport(out *screen, r models.Report) {
	out.grid(
		[]string{"Node:", r.NodeName},
		[]string{"Configuration:", fmt.Sprintf("%s, revision %d", r.Configuration, r.Revision)},
		[]string{"Time:", fmt.Sprintf("%s, for %s", clock(r.Time), time.Duration(r.DurationMS)*time.Millisecond)},
		[]string{"Mode:", string(r.Mode)},
		[]string{"Message:", flagged(r.Message, flagsOf(models.Assignment{Held: r.Held, Restless: r.Restless, Clash: r.Clash}))},
	)
	out.line("")
	drawResults(out, r.Status, r.Resources)
}

// drawResults shows the resources that differed, and counts all.
func drawResults(out *screen, status protocol.Status, resources []protocol.ResourceResult) {
	counts := map[protocol.Result]int{}
	for _, resource := range resources {
		counts[resource.Result]++
		if resource.Result != protocol.ResultUnchanged && resource.Result != protocol.ResultSkipped {
			out.line("%-8s  %s: %s", resource.Result, resource.Name, resource.Message)
			out.block("    ", resource.Diff)
			out.block("    | ", resource.Output)
		}
	}
	var parts []string
	for _, result := range []protocol.Result{
		protocol.ResultRepaired, protocol.ResultDrifted, protocol.ResultFailed, protocol.ResultSkipped, protocol.ResultUnchanged,
	} {
		if counts[result] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[result], result))
		}
	}
	out.line("%s", strings.TrimSuffix(string(status)+": "+strings.Join(parts, ", "), ": "))
}
