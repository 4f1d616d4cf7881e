package cli

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"drover/models"
	"drover/models/spec"
	"drover/services/supervisors"
)

var supervisorNoun = noun{"supervisor", "supervisors", spec.PermitRead, spec.PermitOperate}

var supervisorTable = table[models.Supervisor]{"ID,NAME,STATE,RUNTIME,PUBLIC,PRIORITY,ACTIVE,LABELS,DETAIL", func(s models.Supervisor) []string {
	return []string{
		s.SupervisorID, s.Name, string(s.State), string(s.Runtime), yesNo(s.IsPublic), strconv.Itoa(s.Priority),
		fmt.Sprintf("%d/%d", s.Active, s.Instances), labelText(s.Labels), supervisorDetail(s),
	}
}}

func newSupervisorCommand() *cobra.Command {
	n := supervisorNoun
	return n.command("Approve and steer the supervisors that run plugins",
		listVerb(n, supervisors.SupervisorSchema, supervisorTable),
		clientCommand(n.showCommand("Show a supervisor with its instances"), n.reads, showSupervisor),
		editSupervisorCommand("register", "Approve a supervisor, which may then be given plugins and their secrets", http.MethodPost, "/register"),
		editSupervisorCommand("update", "Edit a supervisor", http.MethodPatch, ""),
		switchSupervisorCommand("enable", "Let a supervisor start and remove instances again"),
		switchSupervisorCommand("disable", "Leave what runs on a supervisor running, and have nothing on it started or removed"),
		deregisterCommand(),
	)
}

func labelText(labels spec.Labels) string {
	var all []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		all = append(all, strings.TrimSuffix(key+"="+labels[key], "="))
	}
	return commas(all)
}

func supervisorDetail(s models.Supervisor) string {
	switch {
	case !s.Approved:
		return "waits to be registered"
	case s.NodeID != nil && !s.Online:
		return "its agent is offline"
	}
	return oneLine(s.Fault)
}

func showSupervisor(s *session, args []string) error {
	got, err := fetch[models.Supervisor](s.client, get(supervisorNoun.path(args[0])))
	if err != nil {
		return err
	}
	instances, err := collect[models.Instance](s.client, "/plugin-instances", url.Values{"supervisor": {got.value.ID.String()}}, 0)
	if err != nil {
		return err
	}
	return s.print(got, func(out *screen) {
		drawSupervisor(out, got.value)
		instanceTable.section(out, values(instances.Items))
	})
}

func drawSupervisor(out *screen, s models.Supervisor) {
	out.grid(
		[]string{"Name:", s.Name},
		[]string{"ID:", s.SupervisorID},
		[]string{"State:", strings.TrimSuffix(string(s.State)+"; "+supervisorDetail(s), "; ")},
		[]string{"Host name:", s.Hostname},
		[]string{"Runtime:", string(s.Runtime)},
		[]string{"Node:", s.Node},
		[]string{"Public:", yesNo(s.IsPublic)},
		[]string{"Priority:", strconv.Itoa(s.Priority)},
		[]string{"Labels:", labelText(s.Labels)},
		[]string{"Tags:", strings.TrimPrefix(spec.ObjectValue(s.Tags).Text(), "{}")},
		[]string{"Last seen:", lastSeen(s)},
	)
}

func editSupervisorCommand(verb, short, method, suffix string) *cobra.Command {
	cmd := &cobra.Command{
		Use: verb + " SUPERVISOR", Short: short, Args: arguments(1, 1),
		Long:    "--label and --tag add to those that it has. --public and --public=false need the managed permission.",
		Example: "  drover supervisor " + verb + " build-1 --label zone=eu --priority 10",
	}
	flags := cmd.Flags()
	name, priority, public := flags.String("name", "", "its new `name`"), flags.Int("priority", 0, "its `priority`; the highest is given plugins first"), flags.Bool("public", false, "let it run every domain's plugins")
	labels, tags := flags.StringArray("label", nil, "a label, as `KEY=VALUE` or KEY; may be repeated"), spec.Values{}
	flags.Var(pairs(tags), "tag", "a note, as `KEY=VALUE`; may be repeated")
	unlabel, untag := flags.StringArray("remove-label", nil, "the `key` of a label to remove"), flags.StringArray("remove-tag", nil, "the `key` of a note to remove")
	return clientCommand(cmd, supervisorNoun.edits, func(s *session, args []string) error {
		got, err := fetch[models.Supervisor](s.client, get(supervisorNoun.path(args[0])))
		if err != nil {
			return err
		}
		sup := got.value
		maps.Copy(sup.Labels, spec.ParseLabels(*labels))
		for key := range spec.ParseLabels(*unlabel) {
			delete(sup.Labels, key)
		}
		maps.Copy(sup.Tags, tags)
		maps.DeleteFunc(sup.Tags, func(key string, _ spec.Value) bool { return slices.Contains(*untag, key) })
		r := withJSON(method, supervisorNoun.path(sup.ID.String())+suffix, spec.SupervisorUpdate{
			Name: given(cmd, "name", name), Priority: given(cmd, "priority", priority), IsPublic: given(cmd, "public", public), Labels: &sup.Labels, Tags: &sup.Tags,
		})
		if method == http.MethodPatch {
			r.query = url.Values{"if_version": {strconv.Itoa(sup.Version)}}
		}
		return unplaced(present(s, r, drawSupervisor))
	})
}

func switchSupervisorCommand(verb, short string) *cobra.Command {
	return clientCommand(&cobra.Command{Use: verb + " SUPERVISOR", Short: short, Args: arguments(1, 1)}, supervisorNoun.edits, func(s *session, args []string) error {
		return present(s, request{method: http.MethodPost, path: supervisorNoun.path(args[0]) + "/" + verb}, drawSupervisor)
	})
}

func deregisterCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "deregister SUPERVISOR", Aliases: []string{"delete"}, Short: "Forget a supervisor", Args: arguments(1, 1),
		Long: "One that goes on offering itself comes back as PENDING.",
	}
	force := cmd.Flags().Bool("force", false, "deregister it although it has instances: it stops them, and they are placed elsewhere")
	yes := cmd.Flags().BoolP("yes", "y", false, "do not ask")
	return clientCommand(cmd, supervisorNoun.edits, func(s *session, args []string) error {
		got, err := fetch[models.Supervisor](s.client, get(supervisorNoun.path(args[0])))
		if err != nil {
			return err
		}
		question := "Deregister supervisor " + got.value.Name + "?"
		if *force {
			question = "Every instance on it stops. " + question
		}
		if !*yes {
			if err := s.confirm(question); err != nil {
				return err
			}
		}
		if _, err := s.send(request{method: http.MethodDelete, path: supervisorNoun.path(got.value.ID.String()), query: url.Values{"force": {strconv.FormatBool(*force)}}}); err != nil {
			return err
		}
		s.note("Deregistered supervisor %s.", got.value.Name)
		return nil
	})
}

func lastSeen(s models.Supervisor) string {
	if s.Online {
		return "now; connected since " + clock(s.LastSeenAt)
	}
	return clock(s.LastSeenAt)
}
