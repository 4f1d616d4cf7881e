package cli

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/clusters"
)

var actionNoun = noun{"action", "actions", spec.PermitRead, spec.PermitOperate}

var actionTable = table[models.Action]{"ID,ACTION,TARGET,STATUS,DONE,ASKED,BY,REASON", func(a models.Action) []string {
	return []string{shortID(a.ID), string(a.Kind), a.Target, string(a.Status), fmt.Sprintf("%d/%d", a.Done, a.Total), clock(a.CreatedAt), a.Actor, a.StatusReason}
}}

func newActionCommand() *cobra.Command {
	n := actionNoun
	wait := &cobra.Command{
		Use: "wait ACTION", Short: "Follow an action to its end", Args: arguments(1, 1),
		Long: "It fails unless the action succeeds. Interrupting it does not stop the action.",
	}
	cancel := &cobra.Command{
		Use: "cancel ACTION", Short: "Ask an action to stop", Args: arguments(1, 1),
		Long: "What it has done stays, but members that a cluster's action has not finished making are deleted.",
	}
	untilEnd := cancel.Flags().BoolP("wait", "w", false, "wait until it has stopped")
	return n.command("Follow and cancel the work on nodes and clusters",
		listVerb(n, clusters.ActionSchema, actionTable),
		showVerb(n, "Show an action with its parts", drawAction),
		clientCommand(wait, n.reads, func(s *session, args []string) error {
			// Unlike a poll, this does not wait out a wrong address.
			got, err := fetch[models.Action](s.client, get(n.path(args[0])))
			if err != nil {
				return err
			}
			return s.conclude(got, true, actionFault)
		}),
		clientCommand(cancel, n.edits, func(s *session, args []string) error {
			got, err := fetch[models.Action](s.client, request{method: http.MethodPost, path: n.path(args[0]) + "/cancel"})
			if err != nil {
				return err
			}
			return s.conclude(got, *untilEnd, func(models.Action) error { return nil })
		}),
	)
}

func drawAction(out *screen, a models.ActionDetail) {
	rows := [][]string{
		{"ID:", a.ID.String()},
		{"Action:", string(a.Kind)},
		{"Target:", a.Target + ", " + a.TargetID.String()},
		{"Status:", string(a.Status) + ": " + a.StatusReason},
		{"Done:", fmt.Sprintf("%d of %d", a.Done, a.Total)},
		{"Asked:", clock(a.CreatedAt) + ", by " + a.Actor},
		{"Ended:", clockOr(a.EndedAt, "not yet; its timeout is "+a.Timeout.String())},
	}
	if a.ParentID != nil {
		rows = append(rows, []string{"Part of:", shortID(*a.ParentID) + ", on cluster " + a.Cluster})
	}
	out.grid(append(rows, outputRows(a.Outputs)...)...)
	valueTable("INPUT", a.Inputs).section(out, a.Inputs.Names())
	actionTable.section(out, a.Children)
}

func outputRows(o models.ActionOutputs) (rows [][]string) {
	add := func(heading string, nodes []models.NodeRef) {
		if len(nodes) > 0 {
			rows = append(rows, []string{heading, someNodes(models.ReachOf(nodes))})
		}
	}
	add("Adds:", o.NodesAdded)
	add("Removes:", o.NodesRemoved)
	add("Destroys:", o.Destroys)
	return rows
}

// conclude prints an action, after following it if that is asked for, and returns what judge makes of it.
func (s *session) conclude(a answer[models.Action], wait bool, judge func(models.Action) error) (err error) {
	if wait {
		if a, err = watchAction(s, a.value.ID); err != nil {
			return err
		}
	}
	if err := s.print(a, func(out *screen) { actionTable.draw(out, []models.Action{a.value}) }); err != nil {
		return err
	}
	if !a.value.Status.Final() && s.format == asTable {
		s.note("`drover action wait %s` follows it.", shortID(a.value.ID))
	}
	return judge(a.value)
}

// actionFault says why an action has ended badly, if it has.
func actionFault(a models.Action) error {
	if !a.Status.Final() || a.Status == models.ActionSucceeded {
		return nil
	}
	return fmt.Errorf("action %s on %s is %s: %s", shortID(a.ID), a.Target, a.Status, a.StatusReason)
}

func progress(a models.Action) string {
	if !a.Status.Final() {
		return a.Target + ": " + a.StatusReason
	}
	return fmt.Sprintf("%s: %s %s: %s", a.Target, strings.ToLower(a.Kind.Title()), strings.ToLower(string(a.Status)), a.StatusReason)
}

// fewParts is how many parts an action may have for each of their steps to be told.
const fewParts = 10

// watchAction tells of each step on standard error, and returns the action once it has ended.
func watchAction(s *session, id uuid.UUID) (answer[models.Action], error) {
	told := map[uuid.UUID]string{}
	tell := func(indent string, a models.Action) {
		line := progress(a)
		if told[a.ID] != line {
			s.note("%s%s", indent, line)
		}
		told[a.ID] = line
	}
	got, err := poll(s, actionNoun.path(id.String()), func(a models.ActionDetail) bool {
		for _, part := range a.Children {
			if len(a.Children) <= fewParts || part.Status.Final() {
				tell("  ", part)
			}
		}
		// The caller tells of the end.
		if !a.Status.Final() {
			tell("", a.Action)
		}
		return a.Status.Final()
	})
	return answer[models.Action]{got.value.Action, got.raw}, err
}

func awaitAction(s *session, id uuid.UUID) error {
	a, err := watchAction(s, id)
	if err != nil {
		return err
	}
	if a.value.Status == models.ActionSucceeded {
		s.note("%s", progress(a.value))
	}
	return actionFault(a.value)
}
