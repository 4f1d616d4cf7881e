package cli

import (
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/handlers/api"
	"drover/models"
	"drover/models/protocol"
	"drover/models/spec"
)

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show how the fleet is doing", Long: "The exit status says only whether the server answered."}
	return clientCommand(cmd, spec.PermitRead, func(s *session, _ []string) error {
		return present(s, get("/overview"), func(out *screen, o api.Overview) {
			active := o.ActiveModels
			out.grid(
				[]string{"Server:", fmt.Sprintf("%s, version %s", s.url, o.Version)},
				[]string{"Domain:", o.Domain},
				[]string{"Nodes:", fmt.Sprintf("%d online, %d offline", o.Nodes.Online, o.Nodes.Offline)},
				[]string{"Compliance:", tally(o.Nodes.Tally)},
				[]string{"Active models:", fmt.Sprintf("%d complete, %d running, %d waiting, %d failed; %s unbound",
					active.Complete, active.Running, active.Waiting, active.Failed, models.Count(active.Unbound, "node"))},
				frozenRow(o.Freeze),
				backupRow(o.LastBackup),
			)
			table[api.OpenRollout]{"ROLL-OUT,REVISION,STATE,SUCCEEDED,WAITING,DETAIL", func(r api.OpenRollout) []string {
				return []string{r.Configuration, strconv.Itoa(r.Revision), string(r.State), strconv.Itoa(r.Succeeded), strconv.Itoa(r.Waiting), r.Reason}
			}}.section(out, o.Rollouts)
			drawNeeds(out, o)
		})
	})
}

// need is some objects that wait for a person, and the command that lists them.
type need struct {
	count         int
	what, command string
}

func drawNeeds(out *screen, o api.Overview) {
	needs := slices.DeleteFunc([]need{
		{o.ActiveModels.Waiting, models.Count(o.ActiveModels.Waiting, "active model") + " waiting for approval", "active-model list --state waiting"},
		{o.ActiveModels.Failed, models.Count(o.ActiveModels.Failed, "failed active model"), "active-model list --state failed"},
		{o.Conflicts, models.Count(o.Conflicts, "machine") + " whose identity is in doubt", "machine conflicts"},
		{o.Cloned, models.Count(o.Cloned, "cloned node"), "node list --cloned true"},
		{o.Strangers, models.Count(o.Strangers, "agent") + " that a restore has forgotten", "stranger list"},
		{o.Supervisors, models.Count(o.Supervisors, "supervisor") + " waiting to be registered", "supervisor list --approved false"},
		{o.Nodes.Restless, models.Count(o.Nodes.Restless, "node") + " where something keeps rewriting a path", "assignment list --restless true"},
		{o.Nodes.Overdue, models.Count(o.Nodes.Overdue, "node") + " with an overdue check", "assignment list --overdue true"},
		{o.Nodes.Paused, models.Count(o.Nodes.Paused, "paused node"), "node pauses"},
	}, func(n need) bool { return n.count == 0 })
	if o.Freeze.Restored {
		needs = append(needs, need{1, "the restore, which has frozen Drover", "review"})
	}
	for _, r := range o.Rollouts {
		if r.State == models.RolloutHalted {
			needs = append(needs, need{1, "the halted roll-out of " + r.Configuration, "configuration rollout " + r.Configuration})
		}
	}
	for _, p := range o.Plugins {
		needs = append(needs, need{1, "plugin " + p.Name + ", which is in trouble", "plugin show " + p.Name})
	}
	for _, c := range o.Held {
		needs = append(needs, need{1, "cluster " + c.Name + ", whose recovery holds back", "cluster show " + c.Name})
	}
	for _, w := range o.Withheld {
		needs = append(needs, need{w.Nodes, w.Configuration + ", withheld from " + models.Count(w.Nodes, "node"), "configuration nodes " + w.Configuration})
	}
	table[need]{"NEEDS A PERSON,SEE", func(n need) []string { return []string{n.what, "drover " + n.command} }}.section(out, needs)
}

func frozenRow(f models.Freeze) []string {
	if !f.Frozen {
		return []string{"Frozen:", "no"}
	}
	return []string{"Frozen:", strings.TrimSuffix(fmt.Sprintf("since %s, by %s: %s", clockOr(f.Since, ""), f.By, f.Reason), ": ")}
}

func drawFreeze(out *screen, f models.Freeze) { out.grid(frozenRow(f)) }

func newFreezeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "freeze", Short: "Send nothing new to any node until resume",
		Long: "It holds for every domain. Agents stay connected, keep enforcing what they have, and report.\nDefinitions can still be edited.",
	}
	reason := cmd.Flags().String("reason", "", "`text` that tells others why")
	return clientCommand(cmd, spec.PermitSystem, func(s *session, _ []string) error {
		return present(s, withJSON(http.MethodPut, "/freeze", api.FreezeRequest{Reason: *reason}), drawFreeze)
	})
}

func newVersionCommand() *cobra.Command {
	var output format
	cmd := &cobra.Command{
		Use: "version", Short: "Print this program's version", Args: arguments(0, 0),
		Long: "Prints this program's version. It calls no server; `drover status` shows the server's.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			build := struct {
				Version  string `json:"version"`
				Platform string `json:"platform"`
			}{protocol.Release, runtime.GOOS + "/" + runtime.GOARCH}
			return output.print(cmd.OutOrStdout(), build, func(out *screen) { out.line("drover %s %s", build.Version, build.Platform) })
		},
	}
	output.declare(cmd)
	return cmd
}
