package cli

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/handlers/api"
	"drover/models"
	"drover/models/spec"
)

// starting holds the flags of a command that starts an action.
type starting struct {
	wait, dryRun, yes bool
	// destroys says that the command has --yes, and so may destroy a machine.
	destroys bool
}

func declareStart(cmd *cobra.Command) *starting {
	how := &starting{}
	cmd.Flags().BoolVarP(&how.wait, "wait", "w", false, "follow the action to its end, and fail if it does")
	cmd.Flags().BoolVar(&how.dryRun, "dry-run", false, "show what it would do, and change nothing")
	cmd.MarkFlagsMutuallyExclusive("wait", "dry-run")
	return how
}

// declareDestroying is declareStart for a command that may destroy a machine.
func declareDestroying(cmd *cobra.Command) *starting {
	how := declareStart(cmd)
	how.destroys = true
	cmd.Flags().BoolVarP(&how.yes, "yes", "y", false, "do not ask before destroying machines")
	return how
}

// post starts an action with a body that was made from flags.
func (how *starting) post(s *session, path string, body any) error {
	return how.run(s, withJSON(http.MethodPost, path, body))
}

// run starts an action. If it asks first, the server refuses to destroy other machines than those that were named.
func (how *starting) run(s *session, r request) error {
	if how.dryRun || how.destroys && !how.yes {
		foreseen, err := fetch[api.Accepted](s.client, r.with("dry_run", "true"))
		if err != nil {
			return unplaced(err)
		}
		if how.dryRun {
			return s.print(foreseen, func(out *screen) { drawForeseen(out, foreseen.value) })
		}
		if err := s.confirmDestruction(foreseen.value.Outputs.Destroys); err != nil {
			return err
		}
		r = r.with("plan", foreseen.value.Plan)
	}
	started, err := fetch[models.Action](s.client, r)
	if err != nil {
		return unplaced(err)
	}
	return s.conclude(started, how.wait, actionFault)
}

func drawForeseen(out *screen, all ...api.Accepted) {
	for _, a := range all {
		out.grid(append([][]string{{"Action:", string(a.Kind)}, {"Target:", a.Target}}, outputRows(a.Outputs)...)...)
	}
	out.line("This was a dry run: nothing was changed.")
}

// destruction names every machine: unlike in a summary, one that is left out could be the one that matters.
func destruction(nodes []models.NodeRef) string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.Name
	}
	if len(names) == 1 {
		return fmt.Sprintf("This destroys the machine of %s, with all that is on it.", names[0])
	}
	return fmt.Sprintf("This destroys %d machines, with all that is on them: %s.", len(names), strings.Join(names, ", "))
}

func (s *session) confirmDestruction(nodes []models.NodeRef) error {
	if len(nodes) == 0 {
		return nil
	}
	return s.confirm(destruction(nodes) + " Go on?")
}

func checkVerb(n noun, short, long string) *cobra.Command {
	cmd := &cobra.Command{Use: "check " + n.argument(), Short: short, Long: long, Args: arguments(1, 1)}
	how := declareStart(cmd)
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		return how.run(s, request{method: http.MethodPost, path: n.path(args[0]) + "/check"})
	})
}

func recoverVerb(n noun, short, long string) *cobra.Command {
	cmd := &cobra.Command{
		Use: "recover " + n.argument(), Short: short, Args: arguments(1, 1),
		Long:    long + "\nOnly a reboot keeps what is on a machine; the other two ask first.",
		Example: "  drover " + n.name + " recover web --operation reboot --wait",
	}
	var in spec.Recover
	flags := cmd.Flags()
	flags.StringVar((*string)(&in.Operation), "operation", string(spec.Recreate), "the `way`: "+strings.Join(spec.Reboot.Choices(), ", "))
	flags.BoolVar(&in.Soft, "soft", false, "for a reboot, ask the system to shut down in place of cutting its power")
	flags.BoolVar(&in.Check, "check", false, "ask the driver first, and spare what is healthy")
	flags.BoolVar(&in.Force, "force", false, "make a new machine even if the old one cannot be deleted")
	flags.TextVar(&in.DeleteTimeout, "delete-timeout", spec.Duration(0), "the `time` that deleting the old machine may take; 0 is no limit, or 20 seconds with --force")
	how := declareDestroying(cmd)
	refuseBlank(cmd, "operation")
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		if in.Check && !how.yes && !how.dryRun {
			s.note("A machine that its check finds healthy is spared.")
		}
		return how.post(s, n.path(args[0])+"/recover", in)
	})
}

// destroyVerb is deleteVerb for a noun whose deletion is an action.
func destroyVerb(n noun, long, releases string) *cobra.Command {
	cmd := &cobra.Command{
		Use: "delete " + n.argument() + "...", Short: "Delete " + n.plural + ", and destroy their machines", Args: arguments(1, many),
		Long: long + "\nIt finds them all, names the machines that it will destroy and asks. Then it starts each deletion in turn, and stops at the first refusal.",
	}
	release := cmd.Flags().Bool("release", false, releases)
	force := cmd.Flags().Bool("force", false, "first cancel a creation, update or recovery that is under way")
	how := declareDestroying(cmd)
	return clientCommand(cmd, n.edits, func(s *session, refs []string) error {
		objects, err := n.findAll(s, refs)
		if err != nil {
			return err
		}
		deletions := make([]request, len(objects))
		for i, o := range objects {
			deletions[i] = request{method: http.MethodDelete, path: n.path(o.ID)}.with("release", strconv.FormatBool(*release)).with("force", strconv.FormatBool(*force))
		}
		if how.dryRun || !how.yes {
			if err := how.foresee(s, deletions, n.deleteQuestion(objects)); err != nil || how.dryRun {
				return err
			}
		}
		var open []models.Action
		for i, r := range deletions {
			// A node that is gone at once answers with no action.
			switch a, err := fetch[models.Action](s.client, r); {
			case err != nil:
				return err
			case a.raw == nil || a.value.Status == models.ActionSucceeded:
				s.note("Deleted %s %s.", n.name, objects[i].Name)
			default:
				s.note("Deleting %s %s, as action %s.", n.name, objects[i].Name, shortID(a.value.ID))
				open = append(open, a.value)
			}
		}
		for i := 0; how.wait && i < len(open) && err == nil; i++ {
			err = awaitAction(s, open[i].ID)
		}
		return err
	})
}

// foresee prints what some deletions would do or asks about them, and holds each to its plan.
func (how *starting) foresee(s *session, deletions []request, question string) error {
	var all []answer[api.Accepted]
	var destroys []models.NodeRef
	for i, r := range deletions {
		foreseen, err := fetch[api.Accepted](s.client, r.with("dry_run", "true"))
		if err != nil {
			return err
		}
		all, destroys, deletions[i] = append(all, foreseen), append(destroys, foreseen.value.Outputs.Destroys...), r.with("plan", foreseen.value.Plan)
	}
	switch {
	case how.dryRun:
		return s.print(pageOf(all), func(out *screen) { drawForeseen(out, values(all)...) })
	case len(destroys) == 0:
		return s.confirm("No machine is destroyed. " + question)
	}
	return s.confirm(destruction(destroys) + " " + question)
}

func pageOf[T any](items []T) models.Page[T] {
	return models.Page[T]{Items: items, Total: int64(len(items))}
}
