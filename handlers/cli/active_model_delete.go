package cli

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
)

func newActiveModelDeleteCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "delete (ACTIVE-MODEL... | --policy POLICY | --all)", Short: "Remove active models, so that their nodes face the policy table afresh", Args: arguments(0, many),
		Long: "Nothing on the nodes is undone, but one that fits a policy binds again at once, and its model runs again.\n" +
			"It shows what will bind and asks first. It removes all or none, and none if the outcome has changed while it asked.",
	}
	var selection spec.Removal
	cmd.Flags().StringVar(&selection.Policy, "policy", "", "remove every active model of this `policy`")
	cmd.Flags().BoolVar(&selection.All, "all", false, "remove every active model")
	how := declareRemoval(cmd)
	return clientCommand(cmd, spec.PermitOperate, func(s *session, refs []string) error {
		if cmd.Flags().Changed("policy") && strings.TrimSpace(selection.Policy) == "" {
			return errors.New("--policy is empty")
		}
		selection.ActiveModels, selection.All = refs, selection.All || selection.Policy != ""
		if selection.All == (len(refs) > 0) {
			return errors.New("either name active models, or give --policy or --all")
		}
		return how.run(s, selection, func(out *screen, done models.Removal) { drawRemoval(out, "Removed", done) })
	})
}

// removal holds the flags of the commands that remove active models.
type removal struct{ yes, dryRun bool }

func declareRemoval(cmd *cobra.Command) *removal {
	r := &removal{}
	cmd.Flags().BoolVar(&r.dryRun, "dry-run", false, "show what would bind and run again, and change nothing")
	cmd.Flags().BoolVarP(&r.yes, "yes", "y", false, "do not ask")
	return r
}

func (r *removal) run(s *session, selection spec.Removal, drawDone func(*screen, models.Removal)) error {
	const path = "/active-models/remove"
	if r.dryRun || !r.yes {
		rehearsal := withJSON(http.MethodPost, path, selection)
		rehearsal.query = url.Values{"dry_run": {"true"}}
		plan, err := fetch[models.Removal](s.client, rehearsal)
		if err != nil {
			return unplaced(err)
		}
		draw := func(out *screen) { drawRemoval(out, "This removes", plan.value) }
		if r.dryRun || plan.value.Removed.Total == 0 {
			return s.print(plan, draw)
		}
		if err := asTable.print(s.cmd.ErrOrStderr(), nil, draw); err != nil {
			return err
		}
		if err := s.confirm("Remove " + models.Count(plan.value.Removed.Total, "active model") + "?"); err != nil {
			return err
		}
		selection.Plan = plan.value.Plan
	}
	return unplaced(present(s, withJSON(http.MethodPost, path, selection), drawDone))
}

func drawRemoval(out *screen, verb string, r models.Removal) {
	if r.Removed.Total == 0 {
		out.line("There are no active models to remove.")
		return
	}
	noun := "model"
	if r.Removed.Total > 1 {
		noun = "models"
	}
	out.line("%s the active %s of %s.", verb, noun, someNodes(r.Removed))
	for _, b := range r.Binds {
		out.line("Policy %s binds %s, and model %s runs: %s.", b.Policy, someNodes(b.Nodes), b.Model, stepNames(b.Steps))
	}
	if r.Unbound.Total > 0 {
		out.line("That leaves %s unbound.", someNodes(r.Unbound))
	}
}
