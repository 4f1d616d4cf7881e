package cli

import (
	"cmp"
	"fmt"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/schedule"
	"drover/models/spec"
	"drover/services/states"
)

var configurationNoun = noun{"configuration", "configurations", spec.PermitRead, spec.PermitAuthor}

var assignmentTable = table[models.Assignment]{"CONFIGURATION,REVISION,NODE,STATUS,CHECKED,WHY,MESSAGE", func(a models.Assignment) []string {
	return []string{a.Configuration, numberOrNone(a.Revision), a.NodeName, string(a.Status), clockOr(a.CheckedAt, "never"), a.Reason, flagged(a.Message, flagsOf(a))}
}}

func newConfigurationCommand() *cobra.Command {
	n := configurationNoun
	return n.command("Save, roll out and run state configurations",
		listVerb(n, states.ConfigurationSchema, table[models.Configuration]{"ID,NAME,REVISION,TEMPLATE,MODE,COMPLIANT,ROLLOUT,SCHEDULE", func(c models.Configuration) []string {
			return []string{
				shortID(c.ID), c.Name, strconv.Itoa(c.Revision), c.Spec.Template, string(c.Spec.Mode),
				fmt.Sprintf("%d/%d", c.Nodes.Compliant, c.Nodes.Total()), string(c.Rollout.State), cmp.Or(c.Spec.Schedule.Rate, c.Spec.Schedule.Cron),
			}
		}}),
		showDefinitionVerb(n, "Show a configuration and how its nodes are doing", drawConfiguration, func(c models.Configuration) (any, string) { return withYAML(c.Spec) }),
		withWait(withPreview(saveVerb(n, "A new revision is rolled out to its targets.")), waitsForRollouts),
		newRolloutCommand(),
		rolloutVerb("halt", "Stop a roll-out from starting more batches", "The nodes that have the new revision keep it."),
		withWait(rolloutVerb("resume", "Let a halted roll-out go on", "Its failures so far are excused. One that only waits for its start_at starts now."),
			"follow the roll-out to its end, and fail if it halts again"),
		withWait(newRollbackCommand(), "wait until its online nodes have reported, and fail if it has failed on one"), newRunCommand(), newResolveCommand(),
		clientCommand(&cobra.Command{Use: "nodes CONFIGURATION", Short: "List a configuration's nodes, with why each has it and its last result", Args: arguments(1, 1)},
			spec.PermitRead, listConfigurationNodes),
		listCommand(&cobra.Command{Use: "revisions CONFIGURATION", Short: "List a configuration's revisions", Args: arguments(1, 1)}, spec.PermitRead, states.RevisionSchema,
			table[models.Revision]{"REVISION,TEMPLATE,MODE,SAVED,AUTHOR", func(r models.Revision) []string {
				return []string{strconv.Itoa(r.Number), fmt.Sprintf("%s@%d", r.TemplateName, r.TemplateVersion), string(r.Spec.Mode), clock(r.CreatedAt), r.Author}
			}}, func(args []string) string { return n.path(args[0]) + "/revisions" }),
		deleteVerb(n, "A deleted configuration is no longer enforced, and nothing on its nodes is undone."),
	)
}

func listConfigurationNodes(s *session, args []string) error {
	// As a filter, a misspelt name would only give an empty list.
	c, err := fetch[models.Configuration](s.client, get(configurationNoun.path(args[0])))
	if err != nil {
		return err
	}
	page, err := collect[models.Assignment](s.client, "/assignments", url.Values{"configuration": {c.value.ID.String()}}, 0)
	if err != nil {
		return err
	}
	return s.print(page, func(out *screen) { assignmentTable.draw(out, values(page.Items)) })
}

func drawConfiguration(out *screen, c models.Configuration) {
	next := "none"
	if len(c.NextRuns) > 0 {
		next = clock(c.NextRuns[0]) + ", before each node's offset"
	}
	rows := append([][]string{
		{"Name:", c.Name},
		{"ID:", c.ID.String()},
		{"Revision:", fmt.Sprintf("%d, with version %d of its template", c.Revision, c.TemplateVersion)},
	}, rolloutRows(c)...)
	rows = append(rows, []string{"Nodes:", tally(c.Nodes)})
	if c.Withheld > 0 {
		rows = append(rows, []string{"Withheld:", fmt.Sprintf("from %s; `drover configuration nodes %s` says why", models.Count(c.Withheld, "node"), c.Name)})
	}
	if n := len(c.Spec.Overrides); n > 0 {
		rows = append(rows, []string{"Overrides:", fmt.Sprintf("%d; `drover configuration resolve %s NODE` shows what one node gets", n, c.Name)})
	}
	if len(c.Spec.Windows) > 0 {
		rows = append(rows, []string{"Window:", windowState(c.Spec.Windows, time.Now())})
	}
	out.grid(append(rows, []string{"Next run:", next}, []string{"Updated:", clock(c.UpdatedAt)})...)
}

func windowState(given []spec.Window, now time.Time) string {
	windows, err := schedule.ParseWindows(given)
	if err != nil {
		return oneLine(err.Error())
	}
	switch opens, ever := windows.Opens(now); {
	case !ever:
		return "closed, and none opens again"
	case opens.After(now):
		return "closed until " + clock(opens)
	default:
		return "open"
	}
}

func tally(t models.Tally) string {
	return fmt.Sprintf("%d compliant, %d not compliant, %d failed, %d unknown", t.Compliant, t.NotCompliant, t.Failed, t.Unknown)
}
