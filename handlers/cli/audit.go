package cli

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/events"
)

func newAuditCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "audit", Short: "Show who changed what, from where, and the before and after",
		Long:    "These are the events that people and their tokens caused, oldest first; -o json and -o yaml give the API's list, which is newest first.",
		Example: "  drover audit --actor ada --since 7d --diff\n  drover audit --kind session.failed\n  drover audit --change PermitRootLogin",
	}
	limit := cmd.Flags().UintP("limit", "n", historyLimit, "the `number` of events to show; 0 is all")
	diff := cmd.Flags().Bool("diff", false, "show each before and after under its line")
	chosen := declareFilters(cmd, events.Schema)
	_ = cmd.Flags().MarkHidden("audit") // it fails only for a flag that is not declared
	return clientCommand(cmd, spec.PermitLogs, func(s *session, _ []string) error {
		params := chosen.query()
		params.Set("audit", "true")
		page, err := collect[models.Event](s.client, "/events", params, *limit)
		if err != nil {
			return err
		}
		list := values(page.Items)
		slices.Reverse(list)
		return s.print(page, func(out *screen) {
			// The table is laid out whole, so that the diffs between its rows do not break its columns.
			var whole screen
			auditRows.draw(&whole, list)
			for i, row := range slices.Collect(strings.Lines(whole.text.String())) {
				if out.block("", row); *diff && i > 0 {
					out.block("    ", list[i-1].Diff)
				}
			}
		})
	})
}

var auditRows = table[models.Event]{"TIME,WHO,VIA,TOKEN,FROM,KIND,ON,WHAT", func(e models.Event) []string {
	return []string{clock(e.Time), e.Actor, string(e.Via), e.Credential, e.Address, e.Kind, cmp.Or(e.NodeName, e.SubjectName), e.Message}
}}
