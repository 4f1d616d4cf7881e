package cli

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"drover/handlers/api"
	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "run CONFIGURATION", Short: "Have a configuration's online nodes run it now", Args: arguments(1, 1),
		Long: "Each runs the revision that it has, as its mode says, even outside its windows. Nodes that answer alike are shown together.\n" +
			"It fails if a node fails or does not answer. Drift is no failure.",
	}
	repair := cmd.Flags().Bool("repair", false, "apply even where the mode only reports drift or runs no more; MonitorOnly still never writes")
	var nodes filterValues
	cmd.Flags().Var(&nodes, "node", "only this `node`; repeat for more")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		run, err := fetch[models.Run](s.client, withJSON(http.MethodPost, configurationNoun.path(args[0])+"/run", spec.Run{Nodes: nodes, Repair: *repair}))
		if err == nil {
			run, err = awaitRun(s, run.value)
		}
		if err != nil {
			return err
		}
		return errors.Join(s.print(run, func(out *screen) { drawRun(out, run.value) }), runFault(run.value))
	})
}

const previewFlag = "preview"

// withPreview lets a command that saves definitions try them on the nodes instead.
func withPreview(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().Bool(previewFlag, false, "have the online targets check the change, show what it would do on each, and save nothing")
	return cmd
}

func (s *session) previewing() bool {
	asked, _ := s.cmd.Flags().GetBool(previewFlag) // a command without the flag never previews
	return asked
}

// previewOnNodes sends the request of a save to its preview.
func previewOnNodes(s *session, save request) error {
	save.method, save.path = http.MethodPost, save.path+"/preview"
	save.query.Del("dry_run")
	got, err := fetch[api.Preview](s.client, save)
	if err != nil {
		return err
	}
	p := got.value
	if p.Run != nil {
		run, err := awaitRun(s, *p.Run)
		if err != nil {
			return err
		}
		p.Run = &run.value
	}
	err = s.print(p, func(out *screen) {
		(&preview{diff: true}).draw(out, p.Changes)
		if out.line(""); p.Run == nil {
			out.line("No configuration would change, so no node was asked.")
		} else {
			drawRun(out, *p.Run)
		}
		out.line("This was a preview: nothing was changed.")
	})
	if err != nil || p.Run == nil {
		return err
	}
	return runFault(*p.Run)
}

func awaitRun(s *session, run models.Run) (answer[models.Run], error) {
	if !run.Done {
		s.note("Waiting for %s, until %s at the latest.", models.Count(run.Asked, "answer"), clock(run.ExpiresAt))
	}
	return poll(s, itemPath("runs", run.ID.String()), func(run models.Run) bool { return run.Done })
}

func drawRun(out *screen, run models.Run) {
	shown := 0
	for _, group := range run.Groups {
		shown += group.Nodes.Total
		out.line("%s on %s: %s", group.Configuration, someNodes(group.Nodes), group.Message)
		var results screen
		drawResults(&results, group.Status, group.Resources)
		for line := range strings.Lines(results.text.String()) {
			out.text.WriteString("  " + line)
		}
		out.line("")
	}
	if shown < run.Answered {
		out.line("%s in smaller groups are not shown.", models.Count(run.Answered-shown, "answer"))
	}
	if run.Silent.Total > 0 {
		out.line("No answer from %s.", someNodes(run.Silent))
	}
	out.line("%d of %s answered.", run.Answered, models.Count(run.Targets, "target"))
	if run.Asked < run.Targets {
		out.line("Not asked: %d, being offline, withheld from or beyond a preview's limit.", run.Targets-run.Asked)
	}
}

func runFault(run models.Run) error {
	if slices.ContainsFunc(run.Groups, func(g models.RunGroup) bool { return g.Status == protocol.Failed }) {
		return fmt.Errorf("the %s failed on some nodes", run.Kind)
	}
	if run.Silent.Total > 0 {
		return fmt.Errorf("%s did not answer", models.Count(run.Silent.Total, "node"))
	}
	return nil
}
