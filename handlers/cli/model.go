package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/policies"
)

var modelNoun = noun{"model", "models", spec.PermitRead, spec.PermitAuthor}

func newModelCommand() *cobra.Command {
	n := modelNoun
	return n.command("Save and show models, the steps that set a node up once",
		listVerb(n, policies.ModelSchema, table[models.Model]{"ID,NAME,VERSION,USED BY,STEPS", func(m models.Model) []string {
			return []string{shortID(m.ID), m.Name, strconv.Itoa(m.Version), commas(m.UsedBy), stepNames(m.Steps)}
		}}),
		showDefinitionVerb(n, "Show a model, with the timeout and attempts of each step", drawModel, func(m models.Model) (any, string) { return withYAML(m.Spec) }),
		saveVerb(n, "Nodes that are bound already keep the steps that they have."),
		deleteVerb(n, "Active models keep their copies of a deleted model."),
	)
}

func stepNames(steps []models.Step) string {
	names := make([]string, len(steps))
	for i, step := range steps {
		names[i] = step.Name
	}
	return strings.Join(names, ", ")
}

func drawModel(out *screen, m models.Model) {
	out.grid(
		[]string{"Name:", m.Name},
		[]string{"ID:", m.ID.String()},
		[]string{"Version:", strconv.Itoa(m.Version)},
		[]string{"Used by:", commas(m.UsedBy)},
		[]string{"Updated:", clock(m.UpdatedAt)},
	)
	drawSteps(out, m.Steps)
}

func drawSteps(out *screen, steps []models.Step) {
	rows := [][]string{{"#", "STEP", "TIMEOUT", "ATTEMPTS", "NOTE"}}
	for i, step := range steps {
		timeout := "none"
		if step.Timeout > 0 {
			timeout = step.Timeout.String()
		}
		rows = append(rows, []string{strconv.Itoa(i + 1), step.Name, timeout, strconv.Itoa(step.Attempts), step.Note})
	}
	out.line("")
	out.grid(rows...)
}
