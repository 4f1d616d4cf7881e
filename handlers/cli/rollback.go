package cli

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
)

func newRollbackCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rollback CONFIGURATION", Short: "Take a configuration's latest change back", Args: arguments(1, 1),
		Long: "The stable revision before it goes at once to the nodes that have another.\n" +
			"It first shows the diff, the nodes and what it does not undo, then asks, and refuses if someone has saved meanwhile.",
	}
	dryRun := cmd.Flags().Bool("dry-run", false, "show what it would do, and change nothing")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	base := cmd.Flags().Uint("if-version", 0, "refuse unless this `number` is still its latest revision")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		asks := !*dryRun && !*yes
		back := request{method: http.MethodPost, path: configurationNoun.path(args[0]) + "/rollback", query: url.Values{"dry_run": {strconv.FormatBool(*dryRun || asks)}}}
		if cmd.Flags().Changed("if-version") {
			back.query.Set("if_version", fmt.Sprint(*base))
		}
		if asks {
			foreseen, err := fetch[models.Rollback](s.client, back)
			if err != nil {
				return err
			}
			if err := asTable.print(cmd.ErrOrStderr(), nil, func(out *screen) { drawRollback(out, foreseen.value) }); err != nil {
				return err
			}
			if err := s.confirm(fmt.Sprintf("Roll back revision %d of %s?", foreseen.value.From, args[0])); err != nil {
				return err
			}
			back.query = url.Values{"if_version": {strconv.Itoa(foreseen.value.From)}}
		}
		return presentThen(s, back, func(out *screen, done models.Rollback) {
			if !asks {
				drawRollback(out, done)
			}
			if *dryRun {
				out.line("This was a dry run: nothing was changed.")
			} else {
				out.line("Rolled back revision %d%s.", done.From, reach("on", done.Reaches))
			}
		}, func(s *session, _ models.Rollback) error { return awaitReports(s, args[0]) })
	})
}

func drawRollback(out *screen, back models.Rollback) {
	if back.To == 0 {
		out.line("Revision %d has no stable one before it, so its nodes stop enforcing it%s", back.From, reach("which reaches", back.Reaches))
	} else {
		out.line("Revision %d goes back to %d%s", back.From, back.To, reach("which reaches", back.Reaches))
	}
	out.block("    ", back.Diff)
	if back.Offline.Total > 0 {
		out.line("Offline, and rolled back only on their return: %s", someNodes(back.Offline))
	}
	table[models.Leftover]{"NOT UNDONE,ON,BECAUSE", func(l models.Leftover) []string {
		return []string{l.Type + " " + l.Resource, someNodes(l.Nodes), l.Reason}
	}}.section(out, back.NotUndone)
	out.line("")
}
