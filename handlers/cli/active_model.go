package cli

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/policies"
)

var activeModelNoun = noun{"active-model", "active-models", spec.PermitRead, spec.PermitOperate}

var activeModelTable = table[models.ActiveModel]{"ID,POLICY,NUMBER,NODE,MODEL,STATE,STEP,NOTES", func(a models.ActiveModel) []string {
	return []string{shortID(a.ID), a.Policy, strconv.Itoa(a.Number), a.NodeName, a.ModelName, string(a.State), stepOf(a), notes(a)}
}}

func newActiveModelCommand() *cobra.Command {
	cmd := activeModelNoun.command("Watch, approve, retry and remove the models that are bound to nodes", activeModelVerbs()...)
	cmd.Long = cmd.Short + ".\n\nAn active model is named by its id, or by its node."
	return cmd
}

func activeModelVerbs() []*cobra.Command {
	n := activeModelNoun
	return []*cobra.Command{
		listVerb(n, policies.ActiveModelSchema, activeModelTable),
		showVerb(n, "Show an active model with its steps and its log", drawActiveModel),
		newModelLogCommand(),
		clientCommand(&cobra.Command{
			Use: "wait " + n.argument(), Short: "Follow an active model until it is complete, and fail if it does", Args: arguments(1, 1),
			Long: "It tells of each step and of an install's progress, and waits through a step that needs approval.",
		}, n.reads, func(s *session, args []string) error {
			got, err := fetch[models.ActiveModel](s.client, get(n.path(args[0])))
			if err != nil {
				return err
			}
			return awaitModel(s, got.value)
		}),
		withWait(decisionCommand("approve", "Let an active model that waits for a person go on"), waitsForModel),
		decisionCommand("reject", "Fail an active model that waits for a person; its node stays bound"),
		clientCommand(withWait(&cobra.Command{Use: "retry " + n.argument(), Short: "Start a failed active model again at the step that failed", Args: arguments(1, 1)}, waitsForModel), n.edits,
			func(s *session, args []string) error {
				return presentThen(s, request{method: http.MethodPost, path: n.path(args[0]) + "/retry"}, drawActiveRow, awaitModel)
			}),
		newActiveModelDeleteCommand(),
	}
}

func decisionCommand(verb, short string) *cobra.Command {
	n := activeModelNoun
	cmd := &cobra.Command{Use: verb + " " + n.argument(), Short: short, Args: arguments(1, 1)}
	var decision spec.Decision
	cmd.Flags().StringVar(&decision.Comment, "comment", "", "`text` for the log")
	cmd.Flags().IntVar(&decision.Step, "step", 0, "refuse unless it waits at the step with this `number`")
	return clientCommand(cmd, n.edits, func(s *session, args []string) error {
		return presentThen(s, withJSON(http.MethodPost, n.path(args[0])+"/"+verb, decision), drawActiveRow, awaitModel)
	})
}

func drawActiveRow(out *screen, a models.ActiveModel) {
	activeModelTable.draw(out, []models.ActiveModel{a})
}

func stepOf(a models.ActiveModel) string {
	if a.Step == "" {
		return ""
	}
	return fmt.Sprintf("%d/%d %s", a.StepNumber, a.StepCount, a.Step)
}

// notes says what an active model waits for or why it failed, and how it has fallen behind.
func notes(a models.ActiveModel) string {
	var all []string
	for _, note := range []struct {
		applies bool
		text    string
	}{{a.Reason != "", a.Reason}, {!a.Fits, "the node no longer fits"}, {a.ModelChanged, "the model has changed"}, {a.PolicyDeleted, "the policy is deleted"}} {
		if note.applies {
			all = append(all, note.text)
		}
	}
	return strings.Join(all, "; ")
}

func drawActiveModel(out *screen, a models.ActiveModelDetail) {
	state := string(a.State)
	if more := notes(a.ActiveModel); more != "" {
		state += ": " + more
	}
	rows := [][]string{
		{"State:", state},
		{"Active model:", a.Title()},
		{"ID:", a.ID.String()},
		{"Node:", fmt.Sprintf("%s (%s)", a.NodeName, shortID(a.NodeID))},
		{"Model:", fmt.Sprintf("%s, version %d", a.Model.Name, a.Model.Version)},
		{"Bound:", clock(a.CreatedAt)},
	}
	if a.Step != "" {
		rows = append(rows, []string{"Step:", fmt.Sprintf("%s, attempt %d", stepOf(a.ActiveModel), a.Attempt)})
	}
	if a.Deadline != nil {
		rows = append(rows, []string{"Times out:", clock(*a.Deadline)})
	}
	out.grid(rows...)
	drawSteps(out, a.Model.Steps)
	transitionTable.section(out, a.Log)
}
