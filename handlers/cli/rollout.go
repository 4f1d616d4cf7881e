package cli

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/states"
)

var rolloutNodeTable = table[models.RolloutNode]{"NODE,STATE,BATCH,REVISION,ONLINE,MESSAGE", func(n models.RolloutNode) []string {
	return []string{n.NodeName, string(n.State), numberOrNone(n.Batch), numberOrNone(n.Revision), yesNo(n.Online), n.Message}
}}

// numberOrNone is for a batch or a revision, which count from 1.
func numberOrNone(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func newRolloutCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "rollout CONFIGURATION", Short: "Show a configuration's latest roll-out and its nodes, failures first", Args: arguments(1, 1),
		Long: "With --watch it fails if the roll-out halts or is rolled back, or if a change that went to all nodes at once has failed on one.",
	}
	watch := cmd.Flags().BoolP("watch", "w", false, "first follow it until it is complete or halts")
	cmd.Flags().BoolVar(watch, "wait", false, "the same as --watch")
	schema := states.RolloutNodeSchema
	schema.Large = true
	chosen := declareSelection(cmd, schema)
	return clientCommand(cmd, spec.PermitRead, func(s *session, args []string) error {
		got, err := fetch[models.Configuration](s.client, get(configurationNoun.path(args[0])))
		if err != nil {
			return err
		}
		c := got.value
		if *watch {
			if c, err = watchRollout(s, c); err != nil {
				return err
			}
		}
		page, err := collect[models.RolloutNode](s.client, configurationNoun.path(c.ID.String())+"/rollout/nodes", chosen.query(), chosen.limit)
		if err != nil {
			return err
		}
		err = s.print(struct {
			Rollout models.Rollout                          `json:"rollout"`
			Nodes   models.Page[answer[models.RolloutNode]] `json:"nodes"`
		}{c.Rollout, page}, func(out *screen) {
			if drawRollout(out, c); wentAtOnce(c) {
				return
			}
			if rolloutNodeTable.section(out, values(page.Items)); page.Next != "" {
				out.line("There are more; --limit 0 shows them all.")
			}
		})
		if err != nil || !*watch {
			return err
		}
		return rolloutFault(got.value, c)
	})
}

func wentAtOnce(c models.Configuration) bool { return c.Rollout.Batch == 0 && c.Stable == c.Revision }

func drawRollout(out *screen, c models.Configuration) {
	out.grid(slices.Concat([][]string{{"Configuration:", c.Name}}, rolloutRows(c), [][]string{{"Nodes:", tally(c.Nodes)}})...)
}

func rolloutRows(c models.Configuration) [][]string {
	r := c.Rollout
	rows := [][]string{{"Roll-out:", rolloutLine(r)}}
	if !wentAtOnce(c) {
		rows = append(rows, []string{"Progress:", rolloutCounts(r)})
	}
	if c.Stable != c.Revision && c.Stable != 0 {
		rows = append(rows, []string{"Stable:", fmt.Sprintf("revision %d, which the waiting nodes keep", c.Stable)})
	}
	return rows
}

func rolloutLine(r models.Rollout) string {
	line := fmt.Sprintf("revision %d is %s", r.Revision, r.State)
	if r.RolledBack && r.From != 0 {
		line = fmt.Sprintf("the rollback to revision %d is %s", r.From, r.State)
	}
	return strings.TrimSuffix(line+": "+r.Reason, ": ")
}

func rolloutCounts(r models.Rollout) string {
	return fmt.Sprintf("%d succeeded, %d working, %d failed, %d skipped, %d waiting", r.Succeeded, r.Working, r.Failed, r.Skipped, r.Waiting)
}

// watchRollout tells of each step on standard error, and returns the configuration once its roll-out is not running.
func watchRollout(s *session, c models.Configuration) (models.Configuration, error) {
	var told string
	got, err := poll(s, configurationNoun.path(c.ID.String()), func(c models.Configuration) bool {
		line := rolloutLine(c.Rollout)
		if !wentAtOnce(c) {
			line += " (" + rolloutCounts(c.Rollout) + ")"
		}
		if line != told {
			s.note("%s: %s", c.Name, line)
		}
		told = line
		return c.Rollout.State != models.RolloutRunning
	})
	return got.value, err
}

// rolloutFault says why a roll-out, seen before and after a wait, did not end well.
func rolloutFault(before, c models.Configuration) error {
	switch r := c.Rollout; {
	case r.State == models.RolloutHalted:
		return fmt.Errorf("the roll-out of %s has halted; `drover configuration` has the verbs rollout, resume and rollback", c.Name)
	case r.RolledBack && (!before.Rollout.RolledBack || before.Rollout.Revision != r.Revision):
		return fmt.Errorf("revision %d of %s was rolled back", r.Revision, c.Name)
	case wentAtOnce(c) && c.Nodes.Failed > 0:
		return fmt.Errorf("%s has failed on %s; see `drover configuration nodes %[1]s`", c.Name, models.Count(c.Nodes.Failed, "node"))
	}
	return nil
}

// awaitRollouts watches the configurations among some changes, and those that follow their templates.
// Unchanged ones count too, so that applying a halted change again does not pass for success.
func awaitRollouts(s *session, changes []models.Change) error {
	all, err := collect[models.Configuration](s.client, "/configurations", url.Values{}, 0)
	if err != nil {
		return err
	}
	saved := map[uuid.UUID]bool{}
	for _, change := range changes {
		saved[change.ID] = true
	}
	for _, before := range values(all.Items) {
		if follows := saved[before.TemplateID] && !strings.Contains(before.Spec.Template, "@"); !follows && !saved[before.ID] {
			continue
		}
		after := before
		if before.Rollout.State != models.RolloutComplete {
			if after, err = watchRollout(s, before); err != nil {
				return err
			}
		}
		if err := rolloutFault(before, after); err != nil {
			return err
		}
	}
	return nil
}

func rolloutVerb(verb, short, long string) *cobra.Command {
	cmd := &cobra.Command{Use: verb + " CONFIGURATION", Short: short, Long: long, Args: arguments(1, 1)}
	return clientCommand(cmd, spec.PermitOperate, func(s *session, args []string) error {
		r := request{method: http.MethodPost, path: configurationNoun.path(args[0]) + "/rollout/" + verb}
		return presentThen(s, r, drawRollout, func(s *session, c models.Configuration) error { return awaitRollouts(s, []models.Change{{ID: c.ID}}) })
	})
}
